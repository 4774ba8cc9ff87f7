/* The choices that a program makes for itself, through the npm package's `late` and `choose`. */
#include "api/natives.h"
#include "api/pool_work.h"

static JSValue pick(JSContext *ctx, const char *call, const char *aside, size_t count)
{
    Loop *loop = loop_of(ctx);
    if (loop->stopped)
        return loop_throw_stop(loop);
    return JS_NewInt32(ctx, (int32_t)loop_pick(loop, aside, loop_cause(loop, call, 0), 0, count));
}

static JSValue is_late(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return pick(ctx, "late", "delayed", 2);
}

static JSValue choose(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int count;
    if (JS_ToInt32(ctx, &count, argv[0]))
        return JS_EXCEPTION;
    return count < 1 || count > MOST_OPTIONS ? JS_ThrowRangeError(ctx, "no choice has %d options", count)
                                             : pick(ctx, "choose", "chosen", (size_t)count);
}

static JSValue later(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return natives_check_callback(loop_of(ctx), argv[0]) ? pool_work_visit(ctx, argv[0], "late", true) : JS_EXCEPTION;
}

/* They hang on Math, since programs list the globals, and test runners replace them. */
bool chance_install(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("isLate", 0, is_late), JS_CFUNC_DEF("later", 1, later), JS_CFUNC_DEF("choose", 1, choose)};
    JSValue global = JS_GetGlobalObject(ctx), symbols = JS_GetPropertyStr(ctx, global, "Symbol");
    JSValue find = JS_GetPropertyStr(ctx, symbols, "for"), name = JS_NewString(ctx, "rondo.simulation");
    JSValue math = JS_GetPropertyStr(ctx, global, "Math");
    JSValue symbol = JS_Call(ctx, find, symbols, 1, &name);
    JSAtom key = JS_IsException(symbol) ? JS_ATOM_NULL : JS_ValueToAtom(ctx, symbol);
    JSValue natives = key ? values_new_object(ctx, functions, COUNT_OF(functions)) : JS_EXCEPTION;
    bool installed = !JS_IsException(natives) && JS_DefinePropertyValue(ctx, math, key, natives, 0) > 0;
    JS_FreeAtom(ctx, key);
    values_free(ctx, (JSValue[]){global, symbols, find, name, math, symbol}, 6);
    return installed;
}
