/* The `timeout` of `vm`. It reads the world's clock, which in a simulation moves on as a script spins. */
#include "loop/loop.h"

typedef struct Deadline {
    World *world;
    int64_t time;
} Deadline;

static bool is_past(void *data)
{
    const Deadline *deadline = data;
    return deadline->world->core->elapsed(deadline->world) >= deadline->time;
}

static JSValue call_within(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    int64_t milliseconds;
    if (JS_ToInt64(ctx, &milliseconds, argv[1]) < 0)
        return JS_EXCEPTION;
    Deadline deadline = {world, world->core->peek(world) + milliseconds * NS_PER_MS};
    JSValue result = engine_call_until(ctx, argv[0], is_past, &deadline);
    return JS_IsUninitialized(result) ? JS_Call(ctx, argv[2], JS_UNDEFINED, 0, NULL) : result;
}

JSValue watchdog_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("callWithin", 3, call_within)};
    return values_new_object(ctx, functions, COUNT_OF(functions));
}
