#include "hosts/node/phases.h"

#include "hosts/node/immediates.h"
#include "loop/rejections.h"

static void open_phases(Loop *loop)
{
    Phases *phases = phases_of(loop);
    Link *lists[] = {&phases->pending, &phases->closing, &phases->sources, &phases->immediates};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_init(lists[i]);
}

static void add_task(Loop *loop, Task *task)
{
    Phases *phases = phases_of(loop);
    /* libuv calls the handle that was closed last first. */
    list_append(task->queue == QUEUE_CLOSING ? phases->closing.next : &phases->pending, &task->link);
}

static Backlog backlog(const Loop *loop)
{
    const Phases *phases = phases_of(loop);
    bool is_owed =
        phases->referenced_immediates || !list_is_empty(&phases->pending) || !list_is_empty(&phases->closing);
    return (Backlog){
        .is_ready = is_owed || !list_is_empty(&phases->sources),
        .rides_along = !list_is_empty(&phases->immediates),
        .keeps_alive = is_owed,
    };
}

static void release(Loop *loop)
{
    loop_run_tasks(loop, &phases_of(loop)->pending);
    loop_run_tasks(loop, &phases_of(loop)->closing);
    immediates_free(loop);
}

const HostQueues phase_queues = {
    .state_size = sizeof(Phases),
    .open = open_phases,
    .add_task = add_task,
    .backlog = backlog,
    /* Node makes sure of one more turn, for the ticks that the throw left behind. */
    .recover = immediates_queue_empty,
    .release = release,
};

void source_init(Loop *loop, Source *source, void (*serve)(Loop *loop, Source *source))
{
    *source = (Source){.order = ++phases_of(loop)->source_count, .serve = serve};
}

static Source *source_at(Link *link)
{
    return CONTAINER_OF(link, Source, link);
}

void source_ready(Loop *loop, Source *source)
{
    if (list_is_linked(&source->link))
        return;
    Link *sources = &phases_of(loop)->sources, *position = sources;
    /* Sources mostly become ready in the order of their making, or in the reverse. */
    if (!list_is_empty(position) && source->order < source_at(position->next)->order)
        position = position->next;
    while (position->previous != sources && source_at(position->previous)->order > source->order)
        position = position->previous;
    list_append(position, &source->link);
}

void source_cancel(Source *source)
{
    if (list_is_linked(&source->link))
        list_remove(&source->link);
}

static void serve_sources(Loop *loop)
{
    /* A source that is made during the phase waits for the next one. */
    uint64_t last = phases_of(loop)->source_count;
    Link *sources = &phases_of(loop)->sources;
    for (uint64_t served = 0; !loop->stopped;) {
        Link *link = sources->next;
        while (link != sources && source_at(link)->order <= served)
            link = link->next;
        if (link == sources || source_at(link)->order > last)
            return;
        list_remove(link);
        served = source_at(link)->order;
        source_at(link)->serve(loop, source_at(link));
    }
}

void phases_poll(Loop *loop, bool may_wait)
{
    loop_enter_phase(loop, PHASE_POLL);
    int64_t deadline = may_wait ? timers_next_deadline(&loop->timers) : 0;
    if (!loop->stopped)
        loop->world->core->poll(loop->world, loop_poll_deadline(loop, deadline));
    serve_sources(loop);
}

int64_t phases_begin_timers(Loop *loop)
{
    loop_enter_phase(loop, PHASE_TIMERS);
    bool has_textbook_timer = loop->turns == 0 && timers_has_list(&loop->timers, 1);
    return timers_read_clock(loop, has_textbook_timer ? READING_FIRST_PHASE : READING_TIMERS_PHASE, 0);
}

bool phases_fire_timer(Loop *loop, Timer *timer)
{
    assert(!timer->list && !timer->running);
    /* An interval's next period is counted from before its callback, but it rejoins its list only after it. */
    int64_t start =
        timer->repeats ? timers_read_clock(loop, READING_INTERVAL, timer->delay) : loop->timers.last_reading;
    timer->running = true;
    loop->engine.in_interval = timer->repeats;
    phases_of(loop)->firing = timer;
    bool returned = timer_call(loop, timer);
    if (timer->repeats && !timer->cleared && (returned || !loop->rules->throw_stops_interval)) {
        /* This takes the place of a `refresh` in the callback. */
        if (js_unlikely(loop->observer != NULL) && timer->list)
            loop->observer->cancelled(loop, timer->cause);
        if (!timers_start(loop, timer, start))
            loop_report_exception(loop);
    }
    timer->running = loop->engine.in_interval = false;
    phases_of(loop)->firing = NULL;
    timer->finished = !timer->list;
    JS_FreeValue(loop->ctx, TIMER_OBJECT(timer));
    return returned;
}

bool phases_run_dry(Loop *loop)
{
    loop_run_host_event(loop, "beforeExit");
    loop_drain(loop);
    if (loop_is_alive(loop))
        return true;
    loop_run_host_event(loop, "exit");
    loop_run_microtasks(loop);
    if (loop->rules->rejection_is_fatal && rejections_are_waiting(loop))
        rejections_report(loop);
    return false;
}
