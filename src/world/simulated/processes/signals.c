/* Signals between simulated processes. https://man7.org/linux/man-pages/man7/signal.7.html */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#include "world/simulated/processes/processes.h"
#include "world/simulated/simulation.h"

enum { MOST_PENDING = 4096 };

typedef struct Handler {
    Link link;
    World *world;
    SignalWatch *watch;
    size_t pending;
    /* When the process last sent it to itself. Such a signal is caught before `kill` returns, and so keeps its order.
     */
    uint64_t raised_at;
    bool is_running;
    SimEvent event;
} Handler;

static void offer_pending(SimProcess *process)
{
    LIST_EACH (link, &process->signal_watches) {
        Handler *handler = CONTAINER_OF(link, Handler, link);
        if (!handler->pending || handler->is_running || list_is_linked(&handler->event.link))
            continue;
        bool must_wait = false;
        LIST_EACH (other_link, &process->signal_watches) {
            const Handler *other = CONTAINER_OF(other_link, Handler, link);
            must_wait |= other->pending && other->raised_at && other->raised_at < handler->raised_at;
        }
        if (must_wait)
            continue;
        handler->event.cause = handler->watch->cause;
        sim_event_ready_since(handler->world, &handler->event, handler->raised_at);
    }
}

static Handler *find_handler(SimProcess *process, int signal)
{
    LIST_EACH (link, &process->signal_watches) {
        Handler *handler = CONTAINER_OF(link, Handler, link);
        if (handler->watch->number == signal)
            return handler;
    }
    return NULL;
}

/* The callback may end the watch, and start another. */
static void deliver(SimEvent *event)
{
    Handler *handler = CONTAINER_OF(event, Handler, event);
    SimProcess *process = sim_process(handler->world);
    int signal = handler->watch->number;
    handler->pending--;
    handler->is_running = true;
    handler->watch->heard(handler->watch);
    if ((handler = find_handler(process, signal)))
        handler->is_running = false;
    offer_pending(process);
}

int sim_watch_signal(World *world, SignalWatch *watch)
{
    if (watch->number == SIGKILL || watch->number == SIGSTOP)
        return -EINVAL;
    Handler *handler = watch->handle = malloc(sizeof *handler);
    if (!handler)
        return -ENOMEM;
    process_take_turn(world, "the adding of a signal's listener");
    *handler = (Handler){.world = world, .watch = watch, .event.deliver = deliver};
    list_append(&sim_process(world)->signal_watches, &handler->link);
    return 0;
}

void sim_unwatch_signal(World *world, SignalWatch *watch)
{
    Handler *handler = watch->handle;
    sim_event_cancel(&handler->event);
    list_remove(&handler->link);
    free(handler);
    offer_pending(sim_process(world));
}

/* Node itself ignores SIGPIPE and SIGXFSZ, and keeps SIGUSR1 for its debugger. */
static bool is_ignored(const SimProcess *process, int signal)
{
    return signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH ||
           (!process->file && (signal == SIGPIPE || signal == SIGXFSZ || signal == SIGUSR1));
}

static void set_suspended(World *world, SimProcess *target, bool is_suspended)
{
    if (target->is_suspended == is_suspended || target->signal || target->has_ended)
        return;
    target->is_suspended = is_suspended;
    target->caught_signals = 0;
    if (target->held_signals)
        process_kill(world, target, ffsll((long long)target->held_signals));
    if (target->parent)
        signal_send(world, target->parent, SIGCHLD);
}

static void take_default_action(World *world, SimProcess *target, int signal)
{
    /* The kernel drops a terminal's stops for a group that no shell could continue, as that of a detached child. */
    if (signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU) {
        if (signal == SIGSTOP || target->group == FIRST_PID)
            set_suspended(world, target, true);
    } else if (target->is_suspended && signal != SIGKILL) {
        target->held_signals |= (uint64_t)1 << (signal - 1);
    } else {
        process_kill(world, target, signal);
    }
}

void signal_send(World *world, SimProcess *target, int signal)
{
    if (signal == SIGCONT)
        set_suspended(world, target, false);
    Handler *handler = find_handler(target, signal);
    if (!handler) {
        if (signal && !is_ignored(target, signal))
            take_default_action(world, target, signal);
        return;
    }
    bool is_own = target == sim_process(world);
    Description *description = names_description(&world->schedule->names, handler->watch->cause);
    if (description)
        description->operand = names_text(&world->schedule->names, "%d", signal);
    if (target->is_suspended && target->caught_signals >> (signal - 1) & 1)
        return;
    target->caught_signals |= (uint64_t)target->is_suspended << (signal - 1);
    /* CHOICE: the kernel keeps one of each signal, until the process gets to run. */
    if (handler->pending == MOST_PENDING ||
        (handler->pending && !is_own && schedule_ask(world->schedule, "merged", handler->watch->cause, 0)))
        return;
    if (!handler->pending++)
        handler->raised_at = is_own ? schedule_stamp(world->schedule) : 0;
    offer_pending(target);
}

/* The one with the lowest pid above `after` that `pid` names, as kill(2) takes it. */
static SimProcess *next_target(World *world, int pid, int after)
{
    SimProcess *self = sim_process(world);
    LIST_EACH (link, &simulation_of(world)->processes) {
        SimProcess *process = CONTAINER_OF(link, SimProcess, link);
        bool is_named = pid > 0     ? process->pid == pid
                        : pid == -1 ? process != self
                                    : process->group == (pid ? -(int64_t)pid : self->group);
        if (is_named && process->pid > after)
            return process;
    }
    return NULL;
}

int sim_kill(World *world, int pid, int signal)
{
    if (signal < 0 || signal >= NSIG)
        return -EINVAL;
    if (pid == INIT_PID || pid == FIRST_PID - 1) {
        if (signal)
            sim_refuse(world, "a signal to process %d cannot be simulated: it is outside the run", pid);
        return 0;
    }
    if (!process_take_turn(world, "a call of kill"))
        return 0;
    int last = 0;
    bool names_self = false;
    for (SimProcess *target; (target = next_target(world, pid, last));) {
        last = target->pid;
        names_self |= target == sim_process(world);
        if (target != sim_process(world))
            signal_send(world, target, signal);
    }
    if (names_self)
        signal_send(world, sim_process(world), signal);
    if (sim_process(world)->is_suspended)
        sim_thread_block(world, 0);
    return last ? 0 : -ESRCH;
}
