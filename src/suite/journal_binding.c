/* See lib/bindings/suite/journal.d.ts. */
#include "loop/door.h"
#include "schedule/journal.h"
#include "world/simulated/simulation.h"

static JSValue start(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Loop *loop = loop_of(ctx);
    if (!loop_keeps_journal(loop))
        return JS_UNDEFINED;
    JSValue is_child = JS_NewBool(ctx, loop->setup->is_child);
    return library_call(ctx, "repro/record", "install", 1, &is_child);
}

static JSValue write_line(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    if (!loop_keeps_journal(loop_of(ctx)))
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

/* The library's code is known by its name, and by having no source. */
static JSValue run_as_library(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    JSRuntime *rt = JS_GetRuntime(ctx);
    int stripping = JS_GetStripInfo(rt);
    JS_SetStripInfo(rt, JS_STRIP_SOURCE);
    JSValue result = JS_Eval(ctx, text, length, "rondo:repro/preload", JS_EVAL_TYPE_GLOBAL);
    JS_SetStripInfo(rt, stripping);
    JS_FreeCString(ctx, text);
    return result;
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
