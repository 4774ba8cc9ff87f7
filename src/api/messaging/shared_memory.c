/* SharedArrayBuffer and Atomics, across a program's threads. */
#include "api/messaging/thread.h"
#include "api/messaging/waiters.h"
#include "api/natives.h"
#include "engine/clone/shared_block.h"

static JSValue yield_and_call(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    Thread *thread = thread_of(ctx);
    if (!thread)
        return JS_EXCEPTION;
    thread_touch_shared_memory(thread);
    return loop_of(ctx)->stopped ? loop_throw_stop(loop_of(ctx)) : JS_Call(ctx, data[0], self, argc, argv);
}

/* Where threads take turns, another may run ahead of each operation. */
static bool make_operations_yield(JSContext *ctx, JSValueConst atomics)
{
    static const struct {
        const char *name;
        int length;
    } operations[] = {{"add", 3},      {"and", 3},  {"compareExchange", 4},
                      {"exchange", 3}, {"load", 2}, {"or", 3},
                      {"store", 3},    {"sub", 3},  {"xor", 3}};
    bool made = true;
    for (size_t i = 0; made && i < COUNT_OF(operations); i++) {
        const char *name = operations[i].name;
        JSValue own = JS_GetPropertyStr(ctx, atomics, name);
        JSValue wrapper =
            JS_IsException(own) ? own : JS_NewCFunctionData(ctx, yield_and_call, operations[i].length, 0, 1, &own);
        JS_FreeValue(ctx, own);
        made = !JS_IsException(wrapper) && JS_SetPropertyStr(ctx, atomics, name, wrapper) >= 0 &&
               JS_DefinePropertyValueStr(ctx, wrapper, "name", JS_NewString(ctx, name), JS_PROP_CONFIGURABLE) >= 0;
    }
    return made;
}

static bool replace_waiting(JSContext *ctx, JSValueConst atomics)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("wait", 4, waiters_wait),
        JS_CFUNC_DEF("waitAsync", 4, waiters_wait_async),
        JS_CFUNC_DEF("notify", 3, waiters_notify),
    };
    bool deleted = true;
    for (size_t i = 0; deleted && i < COUNT_OF(functions); i++) {
        JSAtom name = JS_NewAtom(ctx, functions[i].name);
        deleted = name && JS_DeleteProperty(ctx, atomics, name, 0) > 0;
        JS_FreeAtom(ctx, name);
    }
    return deleted && JS_SetPropertyFunctionList(ctx, atomics, functions, COUNT_OF(functions)) == 0;
}

bool shared_memory_install(JSContext *ctx)
{
    shared_blocks_enable(ctx);
    JSValue global = JS_GetGlobalObject(ctx);
    JSValue atomics = JS_GetPropertyStr(ctx, global, "Atomics");
    bool installed = !JS_IsException(atomics) && replace_waiting(ctx, atomics) &&
                     (!loop_of(ctx)->world->threads->yield || make_operations_yield(ctx, atomics));
    JS_FreeValue(ctx, atomics);
    JS_FreeValue(ctx, global);
    return installed;
}
