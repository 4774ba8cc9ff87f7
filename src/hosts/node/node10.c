/* Node 10's loop, on libuv 1.39: timers open each turn, and nothing is drained inside a list or a batch. */
#include "hosts/hosts.h"
#include "hosts/node/immediates.h"
#include "hosts/node/phases.h"

/* Each list is a libuv timer of its own, and reads the clock afresh. */
static void run_list(Loop *loop, TimerList *list)
{
    Timers *timers = &loop->timers;
    int64_t now = timers_read_clock(loop, READING_LIST, 0);
    list->running = true;
    for (Timer *timer; !loop->stopped && (timer = timer_list_head(list));) {
        if (!timer_is_due(timer, now)) {
            int64_t earliest = timers_read_clock(loop, READING_LIST, 1) + 1;
            int64_t due = timer->start + (int64_t)list->delay;
            timers_rearm(timers, list, due > earliest ? due : earliest, timers->next_order++);
            break;
        }
        timers_take_head(loop, list);
        phases_fire_timer(loop, timer);
    }
    timers->closed_a_list |= list_is_empty(&list->timers);
    timers_release(timers, list);
    loop_drain(loop);
}

/* The phase goes by the latest reading, so a timer that is started in it can run in it. */
static void run_timers(Loop *loop)
{
    Timers *timers = &loop->timers;
    if (!timers_first(timers))
        return;
    phases_begin_timers(loop);
    for (TimerList *list; !loop->stopped && (list = timers_first(timers)) && list->expiry <= timers->last_reading;)
        run_list(loop, list);
}

static bool node10_turn(Loop *loop, bool may_wait)
{
    Phases *phases = phases_of(loop);
    /* Until the close phase, an emptied list's timer is a closing handle. */
    if (!loop_is_alive(loop) && !loop->timers.closed_a_list)
        return phases_run_dry(loop);
    loop->turning = true;
    run_timers(loop);
    phases_run(loop, PHASE_PENDING, &phases->pending);
    phases_poll(loop, may_wait && !(loop->timers.closed_a_list && !list_is_empty(&phases->immediates)));
    immediates_run(loop);
    loop->timers.closed_a_list = false;
    phases_run(loop, PHASE_CLOSE, &phases->closing);
    return true;
}

const Host node10_host = {
    .name = "node10",
    .library = "node/host",
    .worker_library = "node/worker_threads/inside",
    .main_scope = SCOPE_NODE,
    .worker_scope = SCOPE_NODE,
    .turn = node10_turn,
    .queues = &phase_queues,
    .rules =
        {
            .throw_skips_drain = true,
            .rethrows_listener_errors = true,
            .ports_are_handles = true,
            .workers_report_to_parent = true,
            .timer_objects = true,
            .unref_leaves_list = true,
            .throw_stops_interval = true,
            .await_wraps_promises = true,
            .classic_streams = true,
            .read_file_steps = 4,
            .write_file_steps = 3,
            .bad_callback_code = "ERR_INVALID_CALLBACK",
        },
};
