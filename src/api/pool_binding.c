/* An empty trip through the thread pool, for work that hosts do there and that is quicker done at once. */
#include <string.h>

#include "api/pool_work.h"

static JSValue visit(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    if (!name)
        return JS_EXCEPTION;
    /* The kind must outlast the operation. */
    const char *kind = strcmp(name, "wasm") == 0 ? "wasm" : "crypto";
    JS_FreeCString(ctx, name);
    return pool_work_visit(ctx, argv[1], kind, false);
}

JSValue pool_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("visit", 2, visit)};
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
