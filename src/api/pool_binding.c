/* An empty trip through the thread pool, for work that hosts do there and that is quicker done at once. */
#include <string.h>

#include "api/pool_work.h"

static void do_nothing(PoolWork *work)
{
}

static JSValue finish_trip(JSContext *ctx, PoolWork *work)
{
    js_free(ctx, work);
    return JS_UNDEFINED;
}

static JSValue visit(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    if (!name)
        return JS_EXCEPTION;
    /* The kind must outlast the operation. */
    const char *kind = strcmp(name, "wasm") == 0 ? "wasm" : "crypto";
    JS_FreeCString(ctx, name);
    PoolWork *work = js_malloc(ctx, sizeof *work);
    if (!work)
        return JS_EXCEPTION;
    *work = (PoolWork){.run = do_nothing, .finish = finish_trip};
    return pool_work_start(ctx, work, argv[1], kind);
}

JSValue pool_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("visit", 2, visit)};
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
