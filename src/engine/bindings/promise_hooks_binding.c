/* Tells the library of the life of each promise, for `v8.promiseHooks`. */
#include "engine/insides.h"
#include "engine/microtasks.h"

enum { INIT, BEFORE, AFTER, SETTLED };

static bool is_heard(const JSContext *ctx)
{
    return js_unlikely(JS_IsObject(((Engine *)ctx->rt->user_opaque)->promise_listener));
}

/* The listener throws only when the stack or the heap is full, and the engine cannot fail at these places. */
static void tell(JSContext *ctx, int event, JSValueConst promise, JSValueConst parent)
{
    Engine *engine = engine_of(ctx);
    JSValue listener = JS_DupValue(ctx, engine->promise_listener);
    JSValue result = JS_Call(ctx, listener, JS_UNDEFINED, 3, (JSValue[]){JS_NewInt32(ctx, event), promise, parent});
    values_free(ctx, (JSValue[]){listener, JS_IsException(result) ? JS_GetException(ctx) : result}, 2);
}

int hook_js_create_resolving_functions(JSContext *ctx, JSValue *resolvers, JSValue promise)
{
    if (is_heard(ctx)) {
        JSValue parent = engine_of(ctx)->promise_parent;
        engine_of(ctx)->promise_parent = JS_UNDEFINED;
        tell(ctx, INIT, promise, JS_IsObject(parent) ? parent : JS_UNDEFINED);
    }
    return real_js_create_resolving_functions(ctx, resolvers, promise);
}

JSValue hook_js_promise_then(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    if (!is_heard(ctx))
        return real_js_promise_then(ctx, self, argc, argv);
    engine_of(ctx)->promise_parent = self;
    JSValue result = real_js_promise_then(ctx, self, argc, argv);
    engine_of(ctx)->promise_parent = JS_UNDEFINED;
    return result;
}

void hook_fulfill_or_reject_promise(JSContext *ctx, JSValue promise, JSValue value, int rejects)
{
    if (is_heard(ctx))
        tell(ctx, SETTLED, promise, JS_UNDEFINED);
    if (js_unlikely(rejects) && engine_of(ctx)->on_rejection)
        engine_of(ctx)->on_rejection(ctx, value);
    real_fulfill_or_reject_promise(ctx, promise, value, rejects);
}

/* The first argument resolves the promise that `then` gave. An `await` has none. */
JSValue hook_promise_reaction_job(JSContext *ctx, int argc, JSValue *argv)
{
    if (microtasks_resume(ctx, argv))
        return JS_UNDEFINED;
    if (!is_heard(ctx) || class_of(argv[0]) != JS_CLASS_PROMISE_RESOLVE_FUNCTION)
        return real_promise_reaction_job(ctx, argc, argv);
    JSValueConst promise = object_of(argv[0])->u.promise_function_data->promise;
    tell(ctx, BEFORE, promise, JS_UNDEFINED);
    JSValue result = real_promise_reaction_job(ctx, argc, argv);
    if (is_heard(ctx) && !JS_IsException(result))
        tell(ctx, AFTER, promise, JS_UNDEFINED);
    return result;
}

static JSValue listen_to_promises(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    values_replace(ctx, &engine_of(ctx)->promise_listener, argv[0]);
    return JS_UNDEFINED;
}

JSValue promise_hooks_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("listen", 1, listen_to_promises)};
    return values_new_object(ctx, functions, COUNT_OF(functions));
}
