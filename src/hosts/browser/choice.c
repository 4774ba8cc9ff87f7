/* CHOICE: which task, frame, idle period or input goes next. The standard allows more than browsers do. */
#include "hosts/browser/browser.h"
#include "schedule/schedule.h"

enum {
    /* How late a frame or an idle period may come, to let a timer go first. */
    MOST_LATENESS = 50,
    MOST_CANDIDATES = 25,
    MOST_OVERTAKEN = 64,
};

/* What could go next, the default first. A NULL task stands for waiting. */
typedef struct Candidates {
    Candidate candidates[MOST_CANDIDATES];
    Task *tasks[MOST_CANDIDATES];
    size_t count;
} Candidates;

static void offer(Candidates *list, Task *task, int64_t not_before)
{
    list->candidates[list->count] = (Candidate){task ? task->cause : 0, not_before};
    list->tasks[list->count++] = task;
}

static bool is_oldest_of_source(const Browser *browser, const Task *task)
{
    for (Link *link = task->link.previous; link != &browser->tasks; link = link->previous) {
        if (task_shares_source(CONTAINER_OF(link, Task, link), task))
            return false;
    }
    return true;
}

/* Step 2.1 allows the oldest task of any source. Real browsers take the oldest of all, except that a loose task has no
 * fixed place, and that what the network brings can overtake timers. */
static void offer_tasks(Loop *loop, Candidates *list)
{
    const Browser *browser = browser_of(loop);
    size_t looked_at = 0;
    bool is_behind_timer = false, is_behind_other = false;
    LIST_EACH (link, &browser->tasks) {
        Task *task = CONTAINER_OF(link, Task, link);
        bool is_held = is_behind_other || (is_behind_timer && task->queue != QUEUE_NETWORK);
        bool is_free = loop->setup->any_source || task->is_loose || !is_held;
        if (is_free && is_oldest_of_source(browser, task))
            offer(list, task, 0);
        else if (!is_free && is_oldest_of_source(browser, task))
            schedule_leave_alone(loop->world->schedule, CHANCE_TASK_SOURCES);
        is_behind_timer |= task->queue == QUEUE_TIMERS;
        is_behind_other |= task->queue != QUEUE_TIMERS && !task->is_loose;
        if (!browser_is_steered(loop) || list->count == MOST_CANDIDATES - 5)
            break;
        if (!loop->setup->any_source && ++looked_at == MOST_OVERTAKEN)
            break;
    }
}

int64_t browser_frame_deadline(const Browser *browser)
{
    return !browser->frame.request ? NEVER : browser->frame.follows_input ? 0 : browser->frame.due;
}

/* Idle periods that follow each other are a frame apart. */
int64_t browser_idle_deadline(const Browser *browser)
{
    return browser->idle.request ? browser->idle.last + FRAME_INTERVAL : NEVER;
}

/* The key that is the only task, or NULL. */
static Task *lone_key(const Browser *browser)
{
    Task *task = CONTAINER_OF(browser->tasks.next, Task, link);
    bool is_alone = !list_is_empty(&browser->tasks) && browser->tasks.next == browser->tasks.previous;
    return is_alone && task->queue == QUEUE_INPUT && task->is_loose && !browser->input.request ? task : NULL;
}

/* CHOICE: the user may pause between two keys. The key then leaves the queue, where it would hold arrivals back, and
 * goes by its next name, which no hold among the tasks can mean. */
static bool pauses_before_key(Loop *loop)
{
    Browser *browser = browser_of(loop);
    Task *key = browser_is_steered(loop) ? lone_key(browser) : NULL;
    if (!key || !(loop->timers.referenced || loop->references || browser->streams || browser->frame.request ||
                  browser->idle.request))
        return false;
    Candidate candidates[] = {{loop_name_next(loop, key->cause)}, {.is_pause = true}};
    if (loop->world->core->choose(loop->world, candidates, COUNT_OF(candidates)) == 0)
        return false;
    list_remove(&key->link);
    browser->input.request = key;
    browser->input.since = timers_read_clock(loop, READING_PLAIN, 0);
    browser->input.is_paused_key = true;
    return true;
}

/* The user may pause for as long as the page has anything to do. */
static void offer_longer_pause(Loop *loop, Candidates *list, int64_t now)
{
    const Browser *browser = browser_of(loop);
    int64_t frame = browser_frame_deadline(browser), timer = timers_next_deadline(&loop->timers);
    int64_t until = frame < timer ? frame : timer;
    if (list_is_empty(&browser->tasks) && until > now && browser_input_may_pause_until(loop, until)) {
        offer(list, NULL, until);
        list->candidates[list->count - 1].is_pause = true;
    }
}

static void offer_all(Loop *loop, Candidates *list, int64_t now)
{
    const Browser *browser = browser_of(loop);
    bool frame_is_due = browser_frame_deadline(browser) <= now;
    bool input_is_due = browser->input.is_paused_key || browser_input_deadline(browser) <= now;
    bool may_idle = list_is_empty(&browser->tasks) && browser_idle_deadline(browser) <= now;
    /* Frames that take longer than their interval must not starve the tasks. */
    bool frame_is_first = frame_is_due && !browser->frame.ran_last;
    if (frame_is_first)
        offer(list, browser->frame.request, 0);
    if (input_is_due)
        offer(list, browser->input.request, 0);
    if (browser->input.is_paused_key)
        list->candidates[list->count - 1].cause = cause_next(browser->input.request->cause);
    offer_tasks(loop, list);
    if (frame_is_due && !frame_is_first)
        offer(list, browser->frame.request, 0);
    if (may_idle && !browser->frame.request)
        offer(list, browser->idle.request, 0);

    int64_t next_timer = timers_next_deadline(&loop->timers);
    if (list->count == 0)
        offer(list, NULL, 0);
    else if (list_is_empty(&browser->tasks) && !input_is_due && next_timer <= now + MOST_LATENESS)
        offer(list, NULL, next_timer);

    /* CHOICE: the display's phase is unknown, so a first frame can come between any two tasks. So can the next one,
     * if the last ran late in its interval. */
    bool has_rival = !list_is_empty(&browser->tasks) || next_timer <= browser->frame.due;
    bool may_follow_closely = has_rival && !browser->frame.was_early;
    if (browser->frame.request && !frame_is_due && (browser->frame.last + FRAME_INTERVAL <= now || may_follow_closely))
        offer(list, browser->frame.request, 0);
    if (may_idle && browser->frame.request)
        offer(list, browser->idle.request, 0);
    if (!browser->input.request || !browser_is_steered(loop))
        return;
    if (input_is_due)
        offer_longer_pause(loop, list, now);
    else if (browser->input.may_be_early)
        offer(list, browser->input.request, 0);
}

Next browser_choose(Loop *loop, int64_t now)
{
    if (pauses_before_key(loop))
        return (Next){.time_has_passed = true};
    if (browser_of(loop)->input.request)
        browser_input_look(loop, now);
    Candidates list;
    list.count = 0;
    offer_all(loop, &list, now);
    assert(list.count > 0 && list.count <= MOST_CANDIDATES);
    size_t chosen = list.count > 1 ? loop->world->core->choose(loop->world, list.candidates, list.count) : 0;
    return (Next){list.tasks[chosen], list.candidates[chosen].not_before != 0};
}
