/* Ticks and microtasks, and the drain that runs them. */
#include "loop/door.h"
#include "loop/rejections.h"

enum { CALL_HEADER = 3, FIRST_CAPACITY = 256 };

static bool make_room(Loop *loop, Calls *calls, size_t needed)
{
    /* Moving them to the front is enough when half of the room has been used up by calls that have run. */
    size_t capacity = calls->capacity ? calls->capacity : FIRST_CAPACITY;
    while (capacity < 2 * (calls->length + needed))
        capacity *= 2;
    if (capacity != calls->capacity) {
        JSValue *values = js_realloc(loop->ctx, calls->values, capacity * sizeof(JSValue));
        if (!values)
            return false;
        calls->values = values;
        calls->capacity = capacity;
    }
    memmove(calls->values, calls->values + calls->head, calls->length * sizeof(JSValue));
    calls->head = 0;
    return true;
}

static inline bool add_call(Loop *loop, Calls *calls, JSValueConst function, int argc, JSValueConst *argv)
{
    size_t needed = CALL_HEADER + (size_t)argc;
    if (js_unlikely(calls->head + calls->length + needed > calls->capacity) && !make_room(loop, calls, needed))
        return false;
    JSValue *call = calls->values + calls->head + calls->length;
    calls->length += needed;
    call[0] = JS_NewInt32(loop->ctx, argc);
    call[1] = JS_DupValue(loop->ctx, loop->context);
    call[2] = JS_DupValue(loop->ctx, function);
    for (int i = 0; i < argc; i++)
        call[CALL_HEADER + i] = JS_DupValue(loop->ctx, argv[i]);
    return true;
}

/* Returns false if it threw. */
static bool run_first_call(Loop *loop, Calls *calls)
{
    if (js_unlikely(loop->follow_context != NULL))
        loop->follow_context(loop, false);
    const JSValue *call = calls->values + calls->head;
    int argc = JS_VALUE_GET_INT(call[0]);
    assert(calls->length >= CALL_HEADER + (size_t)argc);
    /* The queue may move during the call. The engine allows at most 65,535 arguments. */
    JSValue function = call[2], argv[argc + 1];
    for (int i = 0; i < argc; i++)
        argv[i] = call[CALL_HEADER + i];
    JSValue previous = loop->context;
    loop->context = call[1];
    calls->head += CALL_HEADER + (size_t)argc;
    calls->length -= CALL_HEADER + (size_t)argc;
    JS_FreeValue(loop->ctx, previous);

    JSValue result = loop_call(loop, function, JS_UNDEFINED, argc, argv);
    values_free(loop->ctx, argv, (size_t)argc);
    JS_FreeValue(loop->ctx, function);
    JS_FreeValue(loop->ctx, result);
    return !JS_IsUninitialized(result);
}

void loop_free_calls(Loop *loop)
{
    Calls *ticks = &loop->ticks;
    if (ticks->values)
        values_free(loop->ctx, ticks->values + ticks->head, ticks->length);
    js_free(loop->ctx, ticks->values);
}

bool loop_queue_tick(Loop *loop, JSValueConst function, int argc, JSValueConst *argv)
{
    if (!add_call(loop, &loop->ticks, function, argc, argv))
        return false;
    if (js_unlikely(loop->observer != NULL))
        loop->observer->tick_queued(loop, function);
    return true;
}

static JSValue run_microtask(JSContext *ctx, int argc, JSValueConst *argv)
{
    loop_set_context(loop_of(ctx), argv[1]);
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

bool loop_queue_microtask(Loop *loop, JSValueConst function)
{
    return JS_EnqueueJob(loop->ctx, run_microtask, 2, (JSValue[]){function, loop->context}) >= 0;
}

void loop_run_microtasks(Loop *loop)
{
    while (!loop->stopped) {
        if (js_unlikely(loop->follow_context != NULL))
            loop->follow_context(loop, true);
        JSContext *ctx;
        int status = js_unlikely(loop->observer != NULL) ? loop->observer->run_microtask(loop)
                                                         : JS_ExecutePendingJob(loop->engine.rt, &ctx);
        if (status == 0)
            break;
        if (js_unlikely(status < 0))
            loop_report_exception(loop);
    }
}

/* Returns false if the rest must wait for the next drain. */
static bool run_ticks(Loop *loop)
{
    while (loop->ticks.length && !loop->stopped) {
        if (js_unlikely(loop->observer != NULL))
            loop->observer->tick_begin(loop);
        bool returned = run_first_call(loop, &loop->ticks);
        if (js_unlikely(loop->observer != NULL))
            loop->observer->tick_end(loop);
        if (!returned && loop->rules->throw_defers_ticks)
            return false;
    }
    return !loop->stopped;
}

void loop_drain(Loop *loop)
{
    if (loop->draining)
        return;
    loop->draining = true;
    while (run_ticks(loop)) {
        loop_run_microtasks(loop);
        if (!loop->ticks.length && !(rejections_are_waiting(loop) && rejections_report(loop)))
            break;
    }
    loop->draining = false;
}
