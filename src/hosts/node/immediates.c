#include "hosts/node/immediates.h"

#include "hosts/node/phases.h"

void immediates_add(Loop *loop, Timer *immediate)
{
    JS_DupValue(loop->ctx, TIMER_OBJECT(immediate));
    list_append(&phases_of(loop)->immediates, &immediate->link);
    phases_of(loop)->referenced_immediates++;
    if (js_unlikely(loop->observed))
        timer_announce(loop, immediate, NEVER);
}

void immediates_set_referenced(Loop *loop, Timer *immediate, bool referenced)
{
    if (immediate->finished)
        return;
    phases_of(loop)->referenced_immediates += (size_t)(referenced - immediate->referenced);
    immediate->referenced = referenced;
}

/* The caller now owns the queue's reference. */
static void take(Loop *loop, Timer *immediate)
{
    immediates_set_referenced(loop, immediate, false);
    immediate->finished = true;
    list_remove(&immediate->link);
}

void immediates_clear(Loop *loop, Timer *immediate)
{
    if (immediate->finished)
        return;
    if (loop->observer)
        loop->observer->cancelled(loop, immediate->cause);
    take(loop, immediate);
    JS_FreeValue(loop->ctx, TIMER_OBJECT(immediate));
}

bool immediates_queue_empty(Loop *loop)
{
    Timer *immediate = timer_new(loop, loop->timers.immediate_prototype, JS_UNDEFINED, 0, NULL);
    if (!immediate)
        return false;
    immediates_add(loop, immediate);
    JS_FreeValue(loop->ctx, TIMER_OBJECT(immediate));
    return true;
}

void immediates_run(Loop *loop)
{
    if (list_is_empty(&phases_of(loop)->immediates))
        return;
    loop_enter_phase(loop, PHASE_CHECK);
    Link batch;
    list_init(&batch);
    list_splice(&batch, &phases_of(loop)->immediates);
    while (!list_is_empty(&batch)) {
        Timer *immediate = CONTAINER_OF(batch.next, Timer, link);
        take(loop, immediate);
        bool returned = timer_call(loop, immediate);
        JS_FreeValue(loop->ctx, TIMER_OBJECT(immediate));
        if (returned && (loop->rules->drains_between_callbacks || list_is_empty(&batch)))
            loop_drain(loop);
    }
}

void immediates_free(Loop *loop)
{
    while (!list_is_empty(&phases_of(loop)->immediates))
        immediates_clear(loop, CONTAINER_OF(phases_of(loop)->immediates.next, Timer, link));
    assert(phases_of(loop)->referenced_immediates == 0);
}
