/* Timers under HTML's loop, where a timer that is due becomes a task.
 * https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#timer-initialisation-steps */
#include "hosts/browser/browser.h"

enum { UNCLAMPED_LEVELS = 5, CLAMPED_DELAY = 4 };

typedef struct TimerTask {
    Task task;
    Timer *timer;
} TimerTask;

static void restart(Loop *loop, Timer *timer)
{
    if (!browser_start_timer(loop, timer, READING_INTERVAL))
        loop_report_exception(loop);
}

/* CHOICE: with the standard's full freedom, an interval may be set again after its callback. */
static bool follows_standard(Loop *loop, const Timer *timer)
{
    Candidate candidates[] = {{timer->cause, 0}, {0, 0}};
    return loop->setup->any_source && loop->world->core->choose(loop->world, candidates, COUNT_OF(candidates));
}

static void run_timer(Loop *loop, Timer *timer)
{
    /* DEVIATION: like browsers, and unlike the standard, the level lasts through the timer's microtasks, and an
     * interval is set again before its callback. */
    browser_of(loop)->timer_nesting = timer->nesting;
    timer->running = true;
    Cause cause = timer->cause;
    bool restarts_first = timer->repeats && timer->delay > 0 && !follows_standard(loop, timer);
    if (restarts_first)
        restart(loop, timer);
    Cause next = timer->cause;
    timer->cause = cause;
    timer_call(loop, timer);
    if (timer->cause == cause && next != cause) {
        timer->cause = next;
        if (timer->cleared && loop->observer)
            loop->observer->cancelled(loop, next);
    }
    loop_drain(loop);
    if (timer->repeats && !restarts_first && !timer->cleared)
        restart(loop, timer);
    timer->running = false;
    timer->finished |= !timer->repeats && !timer->list;
    browser_of(loop)->timer_nesting = 0;
}

static void run_timer_task(Loop *loop, Task *task)
{
    Timer *timer = CONTAINER_OF(task, TimerTask, task)->timer;
    js_free(loop->ctx, task);
    /* One of the library's may have been refreshed while it waited in the queue. */
    if (!loop->stopped && !timer->cleared && !timer->list)
        run_timer(loop, timer);
    JS_FreeValue(loop->ctx, TIMER_OBJECT(timer));
}

static bool queue_task(Loop *loop, Timer *timer)
{
    TimerTask *task = js_malloc(loop->ctx, sizeof(TimerTask));
    if (!task)
        return false;
    *task = (TimerTask){{.cause = timer->cause, .queue = QUEUE_TIMERS, .run = run_timer_task}, timer};
    JS_DupValue(loop->ctx, TIMER_OBJECT(timer));
    loop_queue_task(loop, &task->task);
    return true;
}

bool browser_start_timer(Loop *loop, Timer *timer, Reading reading)
{
    bool is_deep = browser_of(loop)->timer_nesting > UNCLAMPED_LEVELS;
    double delay = is_deep && timer->delay < CLAMPED_DELAY ? CLAMPED_DELAY : timer->delay;
    timer->nesting = (uint8_t)(browser_of(loop)->timer_nesting + !is_deep);
    if (delay > 0)
        return timers_start_for(loop, timer, timers_read_clock(loop, reading, delay), delay);
    if (loop->observed) {
        /* CHOICE: Chromium queues it ahead of timers that have come due while this task ran, and Firefox behind. */
        int64_t before = loop->world->core->peek(loop->world) / NS_PER_MS;
        if (loop->world->schedule && timers_read_clock(loop, READING_ZERO_DELAY, 0) > before)
            browser_queue_due_timers(loop);
        timer_announce(loop, timer, loop->world->core->peek(loop->world) / NS_PER_MS);
    }
    return queue_task(loop, timer);
}

void browser_queue_due_timers(Loop *loop)
{
    Timers *timers = &loop->timers;
    if (!timers_first(timers))
        return;
    int64_t now = timers_read_clock(loop, READING_TIMERS_PHASE, 0);
    for (TimerList *list; !loop->stopped && (list = timers_first(timers)) && list->expiry <= now;) {
        /* Timers come due by deadline, and then in the order they were set, whatever their lists. */
        Timer *timer = timer_list_head(list);
        int64_t deadline = timer->start + (int64_t)list->delay;
        if (list->expiry != deadline || list->order != timer->id) {
            timers_rearm(timers, list, deadline, timer->id);
            continue;
        }
        timers_take_head(loop, list);
        timers_release(timers, list);
        if (!queue_task(loop, timer))
            loop_report_exception(loop);
        JS_FreeValue(loop->ctx, TIMER_OBJECT(timer));
    }
}
