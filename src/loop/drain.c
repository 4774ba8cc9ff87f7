/* Ticks and microtasks, and the drain that runs them. */
#include "loop/door.h"
#include "loop/rejections.h"

bool loop_queue_tick(Loop *loop, int argc, JSValueConst *argv)
{
    if (!calls_add(&loop->ticks, loop->ctx, loop->engine.context, calls_apply, argc, argv))
        return false;
    if (js_unlikely(loop->observer != NULL))
        loop->observer->tick_queued(loop, argv[0]);
    return true;
}

bool loop_queue_microtask(Loop *loop, JSValueConst function)
{
    return calls_add(&loop->engine.microtasks, loop->ctx, loop->engine.context, calls_apply, 1, &function);
}

/* Returns false if it threw. */
static bool run_first_call(Loop *loop, Calls *calls)
{
    if (js_unlikely(calls->find_label != NULL) && !loop->observer)
        loop_enter_origin(loop, calls_first(calls)->label);
    if (js_likely(calls_run_first(calls)))
        return true;
    loop_report_exception(loop);
    return false;
}

void loop_run_microtasks(Loop *loop)
{
    Calls *microtasks = &loop->engine.microtasks;
    while (microtasks->length && !loop->stopped) {
        if (js_unlikely(loop->observer != NULL))
            loop->observer->microtask_begin(loop, calls_first(microtasks)->label);
        run_first_call(loop, microtasks);
        if (js_unlikely(loop->observer != NULL))
            loop->observer->microtask_end(loop);
    }
}

void loop_run_finalizers(Loop *loop)
{
    while (loop->engine.finalizers.length && !loop->stopped) {
        loop_begin_task(loop, loop_cause(loop, "finalizer", 0), JS_UNDEFINED);
        run_first_call(loop, &loop->engine.finalizers);
        loop_end_task(loop);
        loop_drain(loop);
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
    loop->engine.checkpoints++;
}
