/* The loop of a window or a worker.
 * https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model */
#include "hosts/hosts.h"
#include "loop/tasks.h"
#include "schedule/schedule.h"

enum {
    /* How late a frame or an idle period may come, to let a timer go first. */
    MOST_LATENESS = 50,
    /* How long input waits for a page that never goes idle: for what repeats, and for anything. */
    INPUT_PATIENCE = 4000,
    INPUT_DEADLINE = 30000,
    MOST_CANDIDATES = 24,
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

static bool is_oldest_of_source(const Loop *loop, const Task *task)
{
    for (Link *link = task->link.previous; link != &loop->tasks; link = link->previous) {
        if (task_shares_source(CONTAINER_OF(link, Task, link), task))
            return false;
    }
    return true;
}

static bool is_steered(const Loop *loop)
{
    return loop->world->schedule && schedule_is_steered(loop->world->schedule);
}

/* Step 2.1 allows the oldest task of any source. Real browsers take the oldest of all, except that a loose task has no
 * fixed place, and that what the network brings can overtake timers. */
static void offer_tasks(Loop *loop, Candidates *list)
{
    size_t looked_at = 0;
    bool is_behind_timer = false, is_behind_other = false;
    LIST_EACH (link, &loop->tasks) {
        Task *task = CONTAINER_OF(link, Task, link);
        bool is_held = is_behind_other || (is_behind_timer && task->queue != QUEUE_NETWORK);
        bool is_free = loop->setup->any_source || task->is_loose || !is_held;
        if (is_free && is_oldest_of_source(loop, task))
            offer(list, task, 0);
        is_behind_timer |= task->queue == QUEUE_TIMERS;
        is_behind_other |= task->queue != QUEUE_TIMERS && !task->is_loose;
        if (!is_steered(loop) || list->count == MOST_CANDIDATES - 4)
            break;
        if (!loop->setup->any_source && ++looked_at == MOST_OVERTAKEN)
            break;
    }
}

static int64_t frame_deadline(const Loop *loop)
{
    return !loop->frame ? NEVER : loop->frame_follows_input ? 0 : loop->frame_due;
}

/* Idle periods that follow each other are a frame apart. */
static int64_t idle_deadline(const Loop *loop)
{
    return loop->idle ? loop->last_idle + FRAME_INTERVAL : NEVER;
}

/* Input comes once the page is idle. Intervals, animations and chains of timers hold it back only for a while. */
static int64_t input_deadline(const Loop *loop)
{
    if (!loop->input)
        return NEVER;
    if (loop->references || timers_has_timeout_set_before(&loop->timers, loop->input_requested + INPUT_PATIENCE))
        return loop->input_requested + INPUT_DEADLINE;
    bool is_idle = !loop->timers.referenced && !loop->frame && !loop->idle && list_is_empty(&loop->tasks);
    return is_idle ? 0 : loop->input_requested + INPUT_PATIENCE;
}

static int64_t earlier(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static void offer_all(Loop *loop, Candidates *list, int64_t now)
{
    bool frame_is_due = frame_deadline(loop) <= now, input_is_due = input_deadline(loop) <= now;
    bool may_idle = list_is_empty(&loop->tasks) && idle_deadline(loop) <= now;
    /* Frames that take longer than their interval must not starve the tasks. */
    bool frame_is_first = frame_is_due && !loop->frame_ran_last;
    if (frame_is_first)
        offer(list, loop->frame, 0);
    if (input_is_due)
        offer(list, loop->input, 0);
    offer_tasks(loop, list);
    if (frame_is_due && !frame_is_first)
        offer(list, loop->frame, 0);
    if (may_idle && !loop->frame)
        offer(list, loop->idle, 0);

    int64_t next_timer = timers_next_deadline(&loop->timers);
    if (list->count == 0)
        offer(list, NULL, 0);
    else if (list_is_empty(&loop->tasks) && !input_is_due && next_timer <= now + MOST_LATENESS)
        offer(list, NULL, next_timer);

    /* CHOICE: the display's phase is unknown, so a first frame can come between any two tasks. So can the next one,
     * if the last ran late in its interval. */
    bool has_rival = !list_is_empty(&loop->tasks) || next_timer <= loop->frame_due;
    bool may_follow_closely = has_rival && !loop->frame_was_early;
    if (loop->frame && !frame_is_due && (loop->last_frame + FRAME_INTERVAL <= now || may_follow_closely))
        offer(list, loop->frame, 0);
    if (may_idle && loop->frame)
        offer(list, loop->idle, 0);
    if (loop->input && !input_is_due && loop->setup->eager_input)
        offer(list, loop->input, 0);
}

static void run(Loop *loop, Task *task, int64_t now)
{
    bool is_frame = task == loop->frame, is_idle = task == loop->idle, is_input = task == loop->input;
    if (is_frame) {
        loop->frame_was_early = now < loop->frame_due;
        loop->frame = NULL;
        loop->last_frame = now;
    } else if (is_idle) {
        loop->idle = NULL;
        loop->last_idle = now;
    } else if (is_input) {
        loop->input = NULL;
    } else {
        list_remove(&task->link);
    }
    loop_enter_phase(loop, is_frame ? PHASE_RENDER : is_idle ? PHASE_IDLE : PHASE_TASK);
    bool is_user_action = task->queue == QUEUE_INPUT;
    /* Steps 2.3 to 2.8: the task, and then the microtask checkpoint. */
    task->run(loop, task);
    loop->frame_ran_last = is_frame;
    /* Browsers render right after input, ahead of timers. */
    loop->frame_follows_input = is_user_action && loop->frame;
}

static bool browser_turn(Loop *loop, bool may_wait)
{
    if (!loop_is_alive(loop))
        return false;
    loop->turning = true;
    timers_queue_due(loop);

    /* Responses and messages turn into tasks here. With nothing to run, they do so in the wait below. */
    bool needs_time = loop->frame || loop->idle || loop->input;
    int64_t now = needs_time ? timers_read_clock(loop, READING_PLAIN, 0) : 0;
    if (!list_is_empty(&loop->tasks) || earlier(frame_deadline(loop), idle_deadline(loop)) <= now)
        loop_poll_world(loop, 0);

    Candidates list;
    list.count = 0;
    offer_all(loop, &list, now);
    size_t chosen = list.count > 1 ? loop->world->core->choose(loop->world, list.candidates, list.count) : 0;
    if (loop->stopped)
        return false;
    if (list.tasks[chosen]) {
        run(loop, list.tasks[chosen], now);
    } else if (!list.candidates[chosen].not_before) {
        int64_t deadline = earlier(timers_next_deadline(&loop->timers), input_deadline(loop));
        deadline = earlier(deadline, loop->frame ? frame_deadline(loop) : idle_deadline(loop));
        loop_enter_phase(loop, PHASE_POLL);
        loop_poll_world(loop, may_wait ? deadline : 0);
    }
    return true;
}

const Host browser_host = {
    .name = "browser",
    .library = "page/host",
    .main_scope = SCOPE_WINDOW,
    .worker_scope = SCOPE_WORKER,
    .turn = browser_turn,
    .rules =
        {
            .has_task_queues = true,
            .whole_delays = true,
            .drains_after_script_throw = true,
            .read_file_steps = 1,
            .write_file_steps = 1,
        },
};
