/* Ticks and microtasks, and the drain that runs them. */
#include "loop/door.h"
#include "loop/rejections.h"

enum { TICK_HEADER = 3, FIRST_TICK_CAPACITY = 64 };

static bool grow_ticks(Loop *loop, size_t needed)
{
    Ticks *ticks = &loop->ticks;
    /* Moving them to the front is enough when half of the room has been used up by ticks that have run. */
    size_t capacity = ticks->capacity ? ticks->capacity : FIRST_TICK_CAPACITY;
    while (capacity < 2 * (ticks->length + needed))
        capacity *= 2;
    if (capacity != ticks->capacity) {
        JSValue *values = js_realloc(loop->ctx, ticks->values, capacity * sizeof(JSValue));
        if (!values)
            return false;
        ticks->values = values;
        ticks->capacity = capacity;
    }
    memmove(ticks->values, ticks->values + ticks->head, ticks->length * sizeof(JSValue));
    ticks->head = 0;
    return true;
}

bool loop_queue_tick(Loop *loop, JSValueConst function, int argc, JSValueConst *argv)
{
    Ticks *ticks = &loop->ticks;
    size_t needed = TICK_HEADER + (size_t)argc;
    if (js_unlikely(ticks->head + ticks->length + needed > ticks->capacity) && !grow_ticks(loop, needed))
        return false;
    JSValue *tick = ticks->values + ticks->head + ticks->length;
    ticks->length += needed;
    tick[0] = JS_NewInt32(loop->ctx, argc);
    tick[1] = JS_DupValue(loop->ctx, loop->context);
    tick[2] = JS_DupValue(loop->ctx, function);
    for (int i = 0; i < argc; i++)
        tick[TICK_HEADER + i] = JS_DupValue(loop->ctx, argv[i]);
    if (js_unlikely(loop->observer != NULL))
        loop->observer->tick_queued(loop, function);
    return true;
}

/* Returns false if it threw. */
static bool run_tick(Loop *loop)
{
    Ticks *ticks = &loop->ticks;
    JSValue *tick = ticks->values + ticks->head;
    int argc = JS_VALUE_GET_INT(tick[0]);
    /* The queue may move while the tick runs. The engine allows at most 65,535 arguments. */
    JSValue call[argc + 1];
    for (int i = 0; i <= argc; i++)
        call[i] = tick[2 + i];
    if (js_unlikely(loop->follow_context != NULL))
        loop->follow_context(loop, false);
    JSValue previous = loop->context;
    loop->context = tick[1];
    ticks->head += TICK_HEADER + (size_t)argc;
    ticks->length -= TICK_HEADER + (size_t)argc;
    JS_FreeValue(loop->ctx, previous);

    if (js_unlikely(loop->observer != NULL))
        loop->observer->tick_begin(loop);
    JSValue result = loop_call(loop, call[0], JS_UNDEFINED, argc, call + 1);
    if (js_unlikely(loop->observer != NULL))
        loop->observer->tick_end(loop);
    values_free(loop->ctx, call, (size_t)argc + 1);
    JS_FreeValue(loop->ctx, result);
    return !JS_IsUninitialized(result);
}

void loop_free_ticks(Loop *loop)
{
    if (loop->ticks.values)
        values_free(loop->ctx, loop->ticks.values + loop->ticks.head, loop->ticks.length);
    js_free(loop->ctx, loop->ticks.values);
}

static JSValue microtask_job(JSContext *ctx, int argc, JSValueConst *argv)
{
    loop_set_context(loop_of(ctx), argc > 1 ? argv[1] : JS_UNDEFINED);
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

bool loop_queue_microtask(Loop *loop, JSValueConst function)
{
    int argc = JS_IsUndefined(loop->context) ? 1 : 2;
    return JS_EnqueueJob(loop->ctx, microtask_job, argc, (JSValue[]){function, loop->context}) >= 0;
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
        if (!run_tick(loop) && loop->rules->throw_defers_ticks)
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
