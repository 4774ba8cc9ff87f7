/* The loop of a window or a worker.
 * https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model */
#include "hosts/browser/browser.h"

#include "hosts/hosts.h"

static int64_t earlier(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

/* What the standard does in parallel: timers come due, and responses and messages arrive. Returns the time, if a
 * request waits for one. */
static int64_t gather_tasks(Loop *loop, const Browser *browser)
{
    browser_queue_due_timers(loop);
    int64_t now = browser_has_request(browser) ? timers_read_clock(loop, READING_PLAIN, 0) : 0;
    /* With nothing to run, they arrive during the wait. */
    if (!list_is_empty(&browser->tasks) || browser->input.is_paused_key ||
        earlier(browser_frame_deadline(browser), browser_idle_deadline(browser)) <= now)
        browser_poll(loop, 0);
    return now;
}

static void wait_for_task(Loop *loop, const Browser *browser, bool may_wait)
{
    int64_t deadline = earlier(timers_next_deadline(&loop->timers), browser_input_deadline(browser));
    deadline =
        earlier(deadline, browser->frame.request ? browser_frame_deadline(browser) : browser_idle_deadline(browser));
    loop_enter_phase(loop, PHASE_POLL);
    browser_poll(loop, may_wait ? deadline : 0);
}

/* Returns the phase that it runs in. */
static Phase take(Browser *browser, Task *task, int64_t now)
{
    if (task == browser->frame.request) {
        browser->frame.request = NULL;
        browser->frame.was_early = now < browser->frame.due;
        browser->frame.last = now;
        return PHASE_RENDER;
    }
    if (task == browser->idle.request) {
        browser->idle.request = NULL;
        browser->idle.last = now;
        return PHASE_IDLE;
    }
    if (task == browser->input.request) {
        browser->input.request = NULL;
        browser->input.is_paused_key = false;
    } else {
        list_remove(&task->link);
    }
    return PHASE_TASK;
}

static bool browser_turn(Loop *loop, bool may_wait)
{
    Browser *browser = browser_of(loop);
    if (!loop_is_alive(loop))
        return false;
    loop->turning = true;
    int64_t now = gather_tasks(loop, browser);

    /* Step 2.1: choose a queue. Updating the rendering is a task like any other, and step 5's idle period is offered
     * when no task is left. */
    Next next = browser_choose(loop, now);
    if (loop->stopped)
        return false;
    if (!next.task) {
        if (!next.time_has_passed)
            wait_for_task(loop, browser, may_wait);
        return true;
    }

    /* Step 2.3: take its oldest task. */
    assert(browser->timer_nesting == 0);
    Phase phase = take(browser, next.task, now);
    bool is_input = next.task->queue == QUEUE_INPUT;

    /* Steps 2.5 to 2.8: run it, and then hold the microtask checkpoint. */
    loop_enter_phase(loop, phase);
    next.task->run(loop, next.task);

    /* DEVIATION: step 4, which reports long tasks, is left out. Browsers render right after input, ahead of timers. */
    browser->frame.ran_last = phase == PHASE_RENDER;
    browser->frame.follows_input = is_input && browser->frame.request;
    return true;
}

const Host browser_host = {
    .name = "browser",
    .library = "page/host",
    .worker_library = "page/workers/worker-scope",
    .main_scope = SCOPE_WINDOW,
    .worker_scope = SCOPE_WORKER,
    .turn = browser_turn,
    .queues = &browser_queues,
    .rules =
        {
            .results_wait_as_tasks = true,
            .reads_take_a_task = true,
            .checkpoints_on_empty_stack = true,
            .has_capture_phase = true,
            .global_is_target = true,
            .false_cancels_event = true,
            .follows_web_idl = true,
            .deadlines_keep_alive = true,
            .idle_workers_wait = true,
            .whole_delays = true,
            .drains_after_script_throw = true,
            .read_file_steps = 1,
            .write_file_steps = 1,
        },
};
