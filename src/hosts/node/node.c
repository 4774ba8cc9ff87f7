/* Node's loop since libuv 1.45, in which timers end each turn. https://docs.libuv.org/en/v1.x/design.html */
#include "hosts/hosts.h"
#include "hosts/node/immediates.h"
#include "hosts/node/phases.h"

enum { PENDING_ROUNDS = 8 };

/* Runs every head that is due, even ahead of older timers in other lists. The drain that a timer owes is held just
 * before the next callback, so by then its list has been freed or set again; a throw cancels it. */
static void run_list(Loop *loop, TimerList *list, int64_t now, bool *owes_drain)
{
    list->running = true;
    for (Timer *timer; !loop->stopped && (timer = timer_list_head(list));) {
        if (!timer_is_due(timer, now)) {
            timers_rearm(&loop->timers, list, timer->start + (int64_t)list->delay, loop->timers.next_order++);
            break;
        }
        if (*owes_drain && loop->rules->drains_between_callbacks) {
            *owes_drain = false;
            loop_drain(loop);
            continue;
        }
        timers_take_head(loop, list);
        *owes_drain = phases_fire_timer(loop, timer);
    }
    timers_release(&loop->timers, list);
}

static void run_timers(Loop *loop)
{
    Timers *timers = &loop->timers;
    if (!timers_first(timers))
        return;
    /* One reading serves the whole phase, so a timer that is started in it never runs in it. */
    int64_t now = phases_begin_timers(loop);
    if (timers_next_deadline(timers) > now)
        return;
    bool owes_drain = false;
    for (TimerList *list; !loop->stopped && (list = timers_first(timers)) && list->expiry <= now;) {
        if (owes_drain) {
            owes_drain = false;
            loop_drain(loop);
        } else {
            run_list(loop, list, now, &owes_drain);
        }
    }
    timers->earliest_phase = timers->last_reading + 1;
    loop_drain(loop);
}

static bool node_turn(Loop *loop, bool may_wait)
{
    Phases *phases = phases_of(loop);
    if (!loop->turning) {
        if (!loop_is_alive(loop))
            return phases_run_dry(loop);
        run_timers(loop);
    }
    phases_run(loop, PHASE_PENDING, &phases->pending);
    phases_poll(loop, may_wait);
    for (int round = 0; round < PENDING_ROUNDS && !list_is_empty(&phases->pending); round++)
        phases_run(loop, PHASE_PENDING, &phases->pending);
    immediates_run(loop);
    phases_run(loop, PHASE_CLOSE, &phases->closing);
    run_timers(loop);
    loop->turning = loop_is_alive(loop);
    return true;
}

const Host node_host = {
    .name = "node",
    .library = "node/host",
    .worker_library = "node/worker_threads/inside",
    .main_scope = SCOPE_NODE,
    .worker_scope = SCOPE_NODE,
    .turn = node_turn,
    .queues = &phase_queues,
    .rules =
        {
            .throw_skips_drain = true,
            .rethrows_listener_errors = true,
            .ports_are_handles = true,
            .workers_report_to_parent = true,
            .timer_objects = true,
            .drains_between_callbacks = true,
            .whole_delays = true,
            .warns_of_small_delays = true,
            .throw_defers_ticks = true,
            .drains_after_script_throw = true,
            .rejection_is_fatal = true,
            .has_exception_monitor = true,
            .announces_spawn = true,
            .read_file_steps = 1,
            .write_file_steps = 1,
            .bad_callback_code = "ERR_INVALID_ARG_TYPE",
        },
};
