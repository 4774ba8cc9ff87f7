/* See lib/bindings/suite/journal.d.ts. */
#include "loop/loop.h"
#include "schedule/journal.h"
#include "world/simulated/simulation.h"

static JSValue start(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Loop *loop = loop_of(ctx);
    if (!loop->world->schedule || !loop->world->schedule->journal)
        return JS_UNDEFINED;
    JSValue is_child = JS_NewBool(ctx, loop->setup->is_child);
    return library_call(ctx, "repro/record", "install", 1, &is_child);
}

static JSValue write_line(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    if (!world->schedule || !world->schedule->journal)
        return JS_UNDEFINED;
    const char *object = JS_ToCString(ctx, argv[0]);
    if (!object)
        return JS_EXCEPTION;
    journal_begin_line(world);
    fprintf(world->schedule->journal, "\"time\": %lld, %s\n", (long long)(simulation_of(world)->now / NS_PER_MS),
            object + (*object == '{'));
    JS_FreeCString(ctx, object);
    return JS_UNDEFINED;
}

/* Bytecode that is read back has no source, which is how the library's own is known. */
static JSValue run_as_library(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    JSValue code = text ? JS_Eval(ctx, text, length, "rondo:repro/preload", JS_EVAL_FLAG_COMPILE_ONLY) : JS_EXCEPTION;
    uint8_t *bytes = JS_IsException(code) ? NULL : JS_WriteObject(ctx, &length, code, JS_WRITE_OBJ_BYTECODE);
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, code);
    code = bytes ? JS_ReadObject(ctx, bytes, length, JS_READ_OBJ_BYTECODE) : JS_EXCEPTION;
    js_free(ctx, bytes);
    return JS_IsException(code) ? code : JS_EvalFunction(ctx, code);
}

JSValue journal_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("start", 0, start),
        JS_CFUNC_DEF("write", 1, write_line),
        JS_CFUNC_DEF("runAsLibrary", 1, run_as_library),
    };
    return values_new_object(ctx, functions, COUNT_OF(functions));
}
