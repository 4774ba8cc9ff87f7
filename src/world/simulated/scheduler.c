/* Decides what happens next: which ready event is delivered, which thread goes on, or whether time passes first. */
#include "world/simulated/processes/processes.h"
#include "world/simulated/simulation.h"

enum {
    /* Fairness: nothing is passed over more often, so a program that spins until it happens does end. */
    MOST_PASSES = 1000,
    QUIET_SECONDS = 60,
};

/* One of the things that could happen. With no event, the thread goes on from where it stands. */
typedef struct Action {
    SimThread *thread;
    SimEvent *event;
    uint64_t birth;
} Action;

/* In the default order: oldest first. One place is kept free for waiting. */
typedef struct Actions {
    Action items[MOST_OPTIONS];
    size_t count;
    bool overflowed;
} Actions;

void scheduler_add_event(World *owner, SimEvent *event)
{
    Link *ready = &simulation_of(owner)->ready, *position = ready;
    if (!list_is_empty(ready) && CONTAINER_OF(ready->previous, SimEvent, link)->birth > event->birth) {
        for (position = ready->next; CONTAINER_OF(position, SimEvent, link)->birth <= event->birth;)
            position = position->next;
    }
    event->owner = owner;
    event->passes = 0;
    list_append(position, &event->link);
}

void sim_event_ready(World *owner, SimEvent *event)
{
    if (list_is_linked(&event->link))
        return;
    /* The next of a series may have come with the one before it. */
    uint64_t arriving = simulation_of(owner)->arriving;
    event->birth = event->ready_since = arriving ? arriving : schedule_stamp(owner->schedule);
    event->poll = event->joins_poll ? 0 : thread_of(owner)->poll + 1;
    event->was_outwaited = false;
    /* It then goes ahead of the end of the phase, as if it had been ready all along. */
    if (event->joins_poll && thread_of(owner)->state == THREAD_RUNNING)
        thread_of(owner)->birth = schedule_stamp(owner->schedule);
    scheduler_add_event(owner, event);
}

void sim_event_ready_since(World *owner, SimEvent *event, uint64_t stamp)
{
    Simulation *simulation = simulation_of(owner);
    uint64_t arriving = simulation->arriving;
    simulation->arriving = stamp;
    sim_event_ready(owner, event);
    simulation->arriving = arriving;
}

void sim_event_cancel(SimEvent *event)
{
    if (list_is_linked(&event->link))
        list_remove(&event->link);
}

static void add_action(Actions *actions, Action action)
{
    size_t i = actions->count;
    if (i == MOST_OPTIONS - 1) {
        actions->overflowed = true;
        if (actions->items[--i].birth < action.birth)
            return;
    } else {
        actions->count++;
    }
    for (; i > 0 && actions->items[i - 1].birth > action.birth; i--)
        actions->items[i] = actions->items[i - 1];
    actions->items[i] = action;
}

/* One that is suspended waits for nothing of its own. */
static bool is_waiting(const SimThread *thread)
{
    if (thread->process->is_suspended)
        return false;
    return thread->state == THREAD_POLLING || thread->state == THREAD_BLOCKED || thread->state == THREAD_STALLED ||
           thread->state == THREAD_STARTING;
}

static bool can_go_on(const SimThread *thread)
{
    if (is_waiting(thread))
        return (thread->woken && thread->state != THREAD_STALLED && thread->state != THREAD_STARTING) ||
               thread->deadline <= thread->simulation->now;
    return !thread->process->is_suspended &&
           (thread->state == THREAD_NEW || thread->state == THREAD_YIELDED || thread->state == THREAD_PREEMPTED);
}

static void gather(Simulation *simulation, Actions *actions)
{
    actions->count = actions->overflowed = 0;
    bool wants_all = schedule_is_steered(simulation->schedule);
    LIST_EACH (link, &simulation->ready) {
        SimEvent *event = CONTAINER_OF(link, SimEvent, link);
        SimThread *owner = thread_of(event->owner);
        if (owner->state != THREAD_POLLING || owner->process->is_suspended ||
            (event->ready_since > owner->horizon && !event->joins_poll))
            continue;
        add_action(actions, (Action){owner, event, event->birth});
        if (actions->overflowed || !wants_all)
            break;
    }
    LIST_EACH (link, &simulation->threads) {
        SimThread *thread = CONTAINER_OF(link, SimThread, link);
        if (can_go_on(thread))
            add_action(actions, (Action){thread, NULL, thread->birth});
    }
}

/* The waiting thread whose deadline comes first, or NULL. */
static SimThread *first_to_time_out(Simulation *simulation)
{
    SimThread *first = NULL;
    LIST_EACH (link, &simulation->threads) {
        SimThread *thread = CONTAINER_OF(link, SimThread, link);
        if (is_waiting(thread) && thread->deadline > simulation->now &&
            thread->deadline < (first ? first->deadline : NEVER))
            first = thread;
    }
    return first;
}

static bool expects_something(Simulation *simulation)
{
    LIST_EACH (link, &simulation->threads) {
        SimThread *thread = CONTAINER_OF(link, SimThread, link);
        const Loop *loop = thread->world.loop;
        if (is_waiting(thread) && thread->state != THREAD_POLLING && thread->deadline != NEVER)
            return true;
        if (is_waiting(thread) && thread->state == THREAD_POLLING &&
            (loop->timers.referenced || loop_backlog(loop).is_timed))
            return true;
    }
    return false;
}

/* Nothing can happen now, so the clock jumps to the next deadline, or the run ends. */
static void pass_time(Simulation *simulation)
{
    SimThread *first = first_to_time_out(simulation);
    if (simulation->awaits_server && server_hand_over(&simulation->main.world, first))
        return;
    if (expects_something(simulation))
        simulation->quiet_since = NEVER;
    else if (simulation->quiet_since == NEVER)
        simulation->quiet_since = simulation->now;

    if (first && first->deadline - simulation->quiet_since <= (int64_t)QUIET_SECONDS * 1000 * NS_PER_MS) {
        simulation->now = first->deadline;
        simulation->spins = 0;
    } else if (simulation->main.state == THREAD_POLLING) {
        simulation_end(simulation, END_IDLE,
                       "the program went idle: it waits for something that nothing in it will bring about.");
    } else {
        simulation_end(simulation, END_STUCK,
                       "the program is stuck: its main thread waits, and no thread will wake it.");
    }
}

static Cause name_of(Simulation *simulation, const Action *action)
{
    if (action->event)
        return action->event->cause;
    SimThread *thread = action->thread;
    if (thread->resumption)
        return thread->resumption;
    thread->resumption =
        schedule_moment(simulation->schedule, thread->state == THREAD_POLLING ? "poll" : "thread", NULL);
    Description *description = names_description(&simulation->schedule->names, thread->resumption);
    if (description)
        description->process = thread->process->name;
    return thread->resumption;
}

static uint32_t *passes_of(const Action *action)
{
    return action->event ? &action->event->passes : &action->thread->passes;
}

/* On one machine, what is written to a socket is there for the reader's next poll. Whether taking this action would
 * leave such data for a later one. */
static bool makes_loopback_late(const Actions *actions, const Action *action)
{
    const SimThread *thread = action->thread;
    bool leaves_phase = action->event ? action->event->poll > thread->poll : thread->state == THREAD_POLLING;
    for (const Action *other = actions->items; leaves_phase && other < action; other++) {
        if (other->thread == thread && other->event && other->event->is_loopback && other->event->poll <= thread->poll)
            return true;
    }
    return false;
}

/* What it takes for all of the actions to wait until `time`. A timer that is due within the jitter can have run just
 * before the poll, but only before one. */
static Need need_of_waiting(const Simulation *simulation, const Actions *actions, int64_t time)
{
    bool is_brief = time != NEVER && clock_is_within_jitter(simulation, time);
    for (const Action *action = actions->items; action < actions->items + actions->count; action++) {
        if (action->event && action->event->is_loopback && (!is_brief || action->event->was_outwaited))
            return NEED_NETWORK;
    }
    return is_brief ? NEED_ORDER : NEED_TIME;
}

static bool is_allowed(Simulation *simulation, Need need)
{
    bool is_barred = need == NEED_NETWORK && simulation->options.bounds.local_network;
    if (is_barred)
        schedule_leave_alone(simulation->schedule, CHANCE_NETWORK);
    return !is_barred;
}

static void offer_waiting(Simulation *simulation, const Actions *actions, Choice *choice, int64_t time)
{
    Need need = need_of_waiting(simulation, actions, time);
    if (!is_allowed(simulation, need))
        return;
    if (!clock_may_delay(simulation, time)) {
        schedule_leave_alone(simulation->schedule, CHANCE_LATENCY);
        return;
    }
    Cause cause = schedule_moment(simulation->schedule, "wait", NULL);
    choice->options[choice->count++] =
        (Option){.cause = cause, .operation = cause, .sort = HAPPENING_MOMENT, .need = need, .delays = true};
}

static void outwait(Simulation *simulation, const Actions *actions, int64_t time)
{
    for (const Action *action = actions->items; action < actions->items + actions->count; action++) {
        ++*passes_of(action);
        if (action->event && action->event->is_loopback) {
            action->event->was_outwaited = true;
            action->event->poll = action->thread->poll + 1;
        }
    }
    clock_delay(simulation, time, false);
}

/* CHOICE: any of the actions; or, if all of them can be slow, none until the next deadline. */
static Action choose(Simulation *simulation, Actions *actions)
{
    Choice choice;
    choice_begin(&choice, DEPARTURE_HOLD, 0);
    Action *offered[MOST_OPTIONS];
    bool may_wait = true;
    for (Action *action = actions->items; action < actions->items + actions->count; action++) {
        Cause cause = name_of(simulation, action);
        Need need = makes_loopback_late(actions, action) ? NEED_NETWORK : NEED_ORDER;
        if (is_allowed(simulation, need)) {
            offered[choice.count] = action;
            Cause operation = action->event && action->event->operation ? action->event->operation : cause;
            choice.options[choice.count++] = (Option){.cause = cause,
                                                      .operation = operation,
                                                      .subject = action->event ? action->event->subject : 0,
                                                      .sort = action->event ? HAPPENING_DELIVERY : HAPPENING_MOMENT,
                                                      .need = need};
        }
        may_wait &= action->event || action->thread->state == THREAD_NEW || action->thread->state == THREAD_STARTING ||
                    action->thread->state == THREAD_PREEMPTED;
        if (*passes_of(action) >= MOST_PASSES) {
            may_wait = false;
            break;
        }
    }
    size_t immediate_count = choice.count;
    SimThread *first = may_wait ? first_to_time_out(simulation) : NULL;
    if (first)
        offer_waiting(simulation, actions, &choice, first->deadline);
    simulation->schedule->findings.facts.truncated |= actions->overflowed;

    size_t chosen = schedule_choose(simulation->schedule, &choice);
    if (first && chosen == immediate_count) {
        outwait(simulation, actions, first->deadline);
        return (Action){first};
    }
    assert(chosen < immediate_count);
    for (size_t i = 0; i < chosen; i++)
        ++*passes_of(offered[i]);
    Need need = may_wait ? need_of_waiting(simulation, actions, NEVER) : NEED_ORDER;
    bool is_open = simulation->unseen.until > simulation->now && simulation->unseen.need < need;
    if (may_wait && !is_open && is_allowed(simulation, need)) {
        simulation->unseen.until = first ? first->deadline : NEVER;
        simulation->unseen.operation = choice.options[chosen].cause;
        simulation->unseen.need = need;
    }
    return *offered[chosen];
}

static Action next_action(Simulation *simulation)
{
    while (!simulation->ended) {
        Actions actions;
        gather(simulation, &actions);
        if (actions.count == 0) {
            pass_time(simulation);
            continue;
        }
        Action first = actions.items[0];
        bool only_ends_poll = actions.count == 1 && !first.event && first.thread->state == THREAD_POLLING;
        return only_ends_poll || !schedule_is_steered(simulation->schedule) ? first : choose(simulation, &actions);
    }
    return (Action){&simulation->main};
}

SimEvent *scheduler_wait(SimThread *self, ThreadState state, int64_t deadline)
{
    self->state = state;
    self->deadline = deadline;
    self->handed = NULL;
    /* A thread that is being joined only runs to its end. */
    Action action = !self->joiner           ? next_action(self->simulation)
                    : state == THREAD_ENDED ? (Action){self->joiner}
                                            : (Action){self};
    if (action.event) {
        list_remove(&action.event->link);
        if (action.event->poll > action.thread->poll)
            action.thread->poll = action.event->poll;
    } else {
        action.thread->resumption = 0;
        action.thread->passes = 0;
    }
    action.thread->handed = action.event;
    if (action.thread != self)
        fiber_switch(&self->fiber, &action.thread->fiber);
    self->state = THREAD_RUNNING;
    self->has_acted = false;
    self->world.schedule->names.process = self->process->name;
    return self->handed;
}

static void deliver(Simulation *simulation, SimEvent *event)
{
    names_introduce(&simulation->schedule->names, cause_next(event->cause), NULL, event->cause, NULL);
    event->deliver(event);
}

/* Whether the program could tell if the poll phase ended here: something else would run before the next one. */
static bool boundary_matters(const Simulation *simulation, const Loop *loop)
{
    Backlog backlog = loop_backlog(loop);
    return simulation->options.bounds.no_pruning || backlog.is_ready || backlog.rides_along ||
           timers_next_deadline(&loop->timers) <= simulation->now / NS_PER_MS || !loop_is_alive(loop);
}

/* Returns false if there is nothing to poll for. */
static bool begin_poll(SimThread *self, int64_t deadline)
{
    Simulation *simulation = self->simulation;
    clock_count_turn(simulation);
    self->poll += self->left_unseen != simulation->schedule->timeline.callbacks + 1;
    self->left_unseen = 0;
    if (simulation->schedule->timeline.callbacks > simulation->options.bounds.callback_limit) {
        char message[160];
        snprintf(message, sizeof message,
                 "the run was ended after %llu callbacks. If it needs more, raise --max-callbacks.",
                 (unsigned long long)simulation->options.bounds.callback_limit);
        simulation_end(simulation, END_LIMIT, message);
        return false;
    }
    if (deadline == 0 && list_is_empty(&simulation->ready) && simulation->live_threads == 1)
        return false;

    self->birth = schedule_stamp(simulation->schedule);
    self->horizon = UINT64_MAX;
    self->yields = 0;
    self->resumption = 0;
    return true;
}

static SimEvent *next_event(SimThread *self, int64_t deadline)
{
    return scheduler_wait(self, THREAD_POLLING, deadline > NEVER / NS_PER_MS ? NEVER : deadline * NS_PER_MS);
}

static void end_poll(SimThread *self)
{
    self->woken = false;
    self->passes = 0;
    if (self->simulation->live_threads > 1)
        clock_offer_stall(&self->world, "it left its poll phase", NULL);
}

void scheduler_poll(World *world, int64_t deadline)
{
    SimThread *self = thread_of(world);
    Simulation *simulation = self->simulation;
    if (!begin_poll(self, deadline))
        return;
    for (SimEvent *event; (event = next_event(self, deadline)); deadline = 0) {
        /* The phase takes what is ready by its first callback. What the callbacks start waits for a later one. */
        if (self->horizon == UINT64_MAX) {
            self->horizon = simulation->schedule->timeline.stamps;
            self->birth = schedule_stamp(simulation->schedule);
        }
        deliver(simulation, event);
        /* Ending the phase only adds to what may come next, so where it cannot be seen it is no choice. */
        if (world->loop->stopped || !boundary_matters(simulation, world->loop)) {
            self->left_unseen = simulation->schedule->timeline.callbacks + 1;
            break;
        }
    }
    end_poll(self);
}

/* All that matters of an arrival is its place in the queue, which is chosen as late as can be. By default it goes ahead
 * of the rival if it was ready before the callback that queued the rival began. */
void scheduler_poll_for_task(World *world, int64_t deadline, const Age *rival)
{
    SimThread *self = thread_of(world);
    Simulation *simulation = self->simulation;
    if (!begin_poll(self, deadline))
        return;
    if (rival) {
        self->horizon = rival->stamp;
        self->birth = rival->parent_stamp;
    }
    for (SimEvent *event; (event = next_event(self, deadline)); deadline = 0) {
        simulation->arriving = event->birth;
        deliver(simulation, event);
        simulation->arriving = 0;
        if (!rival || world->loop->stopped || loop_backlog(world->loop).is_ready)
            break;
    }
    end_poll(self);
}

/* A report says what the host would have waited for: the oldest arrival, if there is one. */
static Cause name_wait(Simulation *simulation)
{
    Cause cause = schedule_moment(simulation->schedule, "wait", NULL);
    Description *description = names_description(&simulation->schedule->names, cause);
    if (description && !list_is_empty(&simulation->ready))
        description->other = CONTAINER_OF(simulation->ready.next, SimEvent, link)->cause;
    return cause;
}

/* A user's pause takes any time, but the page's server does not stand still for it: the pause ends at the next deadline
 * of another thread, and holding back what is under way there draws on the latency. */
static Candidate beside_server(Simulation *simulation, Candidate candidate)
{
    if (!candidate.is_pause || !candidate.not_before || !simulation->last_pid)
        return candidate;
    const SimThread *first = first_to_time_out(simulation);
    if (first && first->deadline / NS_PER_MS < candidate.not_before)
        candidate.not_before = (first->deadline + NS_PER_MS - 1) / NS_PER_MS;
    candidate.is_pause = list_is_empty(&simulation->ready);
    LIST_EACH (link, &simulation->threads)
        candidate.is_pause &= !can_go_on(CONTAINER_OF(link, SimThread, link));
    return candidate;
}

size_t scheduler_choose(World *world, const Candidate *candidates, size_t count)
{
    Simulation *simulation = simulation_of(world);
    if (!schedule_is_steered(simulation->schedule))
        return 0;
    Choice choice;
    choice_begin(&choice, DEPARTURE_HOLD, 0);
    size_t indices[MOST_OPTIONS];
    for (size_t i = 0; i < count && i < MOST_OPTIONS; i++) {
        Candidate candidate = beside_server(simulation, candidates[i]);
        int64_t time = candidate.not_before * NS_PER_MS;
        bool delays = time > simulation->now;
        if (delays && !candidate.is_pause && !clock_may_delay(simulation, time))
            continue;
        Cause cause = candidates[i].cause ? candidates[i].cause : name_wait(simulation);
        indices[choice.count] = i;
        choice.options[choice.count++] =
            (Option){.cause = cause,
                     .operation = cause,
                     .sort = candidates[i].cause ? HAPPENING_DELIVERY : HAPPENING_MOMENT,
                     .need = delays && !clock_is_within_jitter(simulation, time) ? NEED_TIME : NEED_ORDER,
                     .delays = delays || candidates[i].is_pause};
        /* The first is the one that has waited longest. */
        if (thread_of(world)->task_passes >= MOST_PASSES)
            break;
    }
    size_t chosen = indices[schedule_choose(simulation->schedule, &choice)];
    thread_of(world)->task_passes = chosen ? thread_of(world)->task_passes + 1 : 0;
    Candidate taken = beside_server(simulation, candidates[chosen]);
    clock_delay(simulation, taken.not_before * NS_PER_MS, taken.is_pause);
    if (taken.not_before < candidates[chosen].not_before) {
        thread_of(world)->birth = schedule_stamp(simulation->schedule);
        scheduler_wait(thread_of(world), THREAD_PREEMPTED, NEVER);
    }
    return chosen;
}
