/* The thread pool, and the moments at which its operations take effect.
 *
 * An operation's steps are put off until its callback is due, or until another operation that conflicts with it takes a
 * step. Only then is there a choice of who goes first, so the search needs no knowledge of what is to come. */
#include <errno.h>
#include <stdlib.h>

#include "schedule/journal.h"
#include "world/pool_size.h"
#include "world/simulated/simulation.h"

enum {
    /* A synchronous call looks this far into the queue for operations that could have gone ahead of it. */
    MOST_AHEAD = 256,
};

static SimWork *work_at(Link *link)
{
    return CONTAINER_OF(link, SimWork, link);
}

static void offer_step(SimWork *work);

static bool can_step(SimWork *work)
{
    return !work->effective && !(work->must_wait && work->must_wait(work));
}

static void start_queued(SimThread *thread)
{
    if (!thread->pool_size)
        thread->pool_size = (size_t)world_pool_size(&thread->world);
    while (thread->started < thread->pool_size && thread->first_queued != &thread->pool) {
        SimWork *work = work_at(thread->first_queued);
        thread->first_queued = thread->first_queued->next;
        thread->started++;
        work->started = true;
        work->is_parked = !work->effective && !can_step(work);
        if (!work->is_parked)
            scheduler_add_event(&thread->world, &work->event);
        offer_step(work);
    }
}

typedef struct Rivals {
    SimWork *items[MOST_OPTIONS];
    size_t count;
} Rivals;

static void add_rival(Simulation *simulation, Rivals *rivals, SimWork *work, bool has_room)
{
    simulation->schedule->findings.facts.truncated |= !has_room;
    if (!has_room)
        return;
    size_t i = rivals->count++;
    for (; i > 0 && rivals->items[i - 1]->event.birth > work->event.birth; i--)
        rivals->items[i] = rivals->items[i - 1];
    rivals->items[i] = work;
}

/* The operation and those that could take a step first and conflict with it, oldest first. */
static void find_rivals(SimThread *self, SimWork *work, Rivals *rivals)
{
    Simulation *simulation = self->simulation;
    rivals->count = 0;
    LIST_EACH (thread_link, &simulation->threads) {
        SimThread *thread = CONTAINER_OF(thread_link, SimThread, link);
        /* One of the same pool is overtaken by a queued operation when it is held back, which is another choice. */
        size_t most = work->event.owner == &thread->world ? thread->pool_size : MOST_AHEAD;
        Link *link = thread->pool.next;
        for (; link != &thread->pool && most > 0; link = link->next, most--) {
            SimWork *other = work_at(link);
            if (other->resolving || !can_step(other))
                continue;
            if ((work->conflicts && other->conflicts == work->conflicts && work->conflicts(work, other)) ||
                simulation->options.bounds.no_pruning)
                add_rival(simulation, rivals, other, rivals->count < MOST_OPTIONS - 1);
        }
    }
    add_rival(simulation, rivals, work, true);
}

static Cause name_step(SimThread *self, SimWork *work)
{
    Schedule *schedule = self->world.schedule;
    if (!work->event.owner && !work->cause) {
        work->cause = schedule_moment(schedule, "call", self->world.loop ? self->world.loop->ctx : NULL);
        if (work->describe)
            work->describe(work);
    }
    Cause step = (work->cause & ~CAUSE_ID_MASK) | (hash_combine(work->cause, work->steps_taken + 1) & CAUSE_ID_MASK);
    names_introduce(&schedule->names, step, NULL, work->cause, NULL);
    Description *description = names_description(&schedule->names, step);
    if (description)
        description->about = work->cause;
    return step;
}

/* CHOICE: whose step is next. */
static SimWork *choose_rival(SimThread *self, const Rivals *rivals)
{
    if (rivals->count == 1 || !schedule_is_steered(self->world.schedule))
        return rivals->items[0];
    Choice choice;
    choice_begin(&choice, DEPARTURE_HOLD, 0);
    for (; choice.count < rivals->count; choice.count++) {
        SimWork *work = rivals->items[choice.count];
        Cause step = name_step(self, work);
        choice.options[choice.count] =
            (Option){.cause = step, .operation = work->cause, .subject = work->subject, .sort = HAPPENING_STEP};
    }
    return rivals->items[schedule_choose(self->world.schedule, &choice)];
}

static void take_step(SimThread *self, SimWork *work);

static void take_all_steps(SimThread *self, SimWork *work)
{
    while (can_step(work))
        take_step(self, work);
}

/* An operation that is still queued can only have got this far if those ahead of it have. */
static void make_way_for(SimThread *self, SimWork *work)
{
    for (Link *link = thread_of(work->event.owner)->pool.next; link != &work->link; link = link->next) {
        if (!work_at(link)->resolving)
            take_all_steps(self, work_at(link));
    }
}

static void take_step(SimThread *self, SimWork *work)
{
    work->resolving = true;
    Rivals rivals;
    for (SimWork *next; find_rivals(self, work, &rivals), (next = choose_rival(self, &rivals)) != work;) {
        if (!next->started)
            make_way_for(self, next);
        if (can_step(next))
            take_step(self, next);
    }
    /* An operation that takes effect after a synchronous call was not among those that this poll phase found finished.
     */
    for (size_t i = 0; !work->event.owner && i < rivals.count; i++)
        rivals.items[i]->event.ready_since = schedule_stamp(self->simulation->schedule);
    self->simulation->is_stepping = true;
    work->effective = work->step(work);
    self->simulation->is_stepping = false;
    journal_note(&self->world, work->writes ? "write" : "read", work->event.owner ? work->cause : 0);
    work->steps_taken++;
    work->resolving = false;
    sim_event_cancel(&work->next_step);
    offer_step(work);
}

/* What the step brings about is as old as it is, and so by default comes ahead of the operation's callback. */
static void take_shown_step(SimEvent *event)
{
    SimThread *thread = thread_of(event->owner);
    uint64_t arriving = thread->simulation->arriving;
    thread->simulation->arriving = event->birth;
    take_step(thread, CONTAINER_OF(event, SimWork, next_step));
    thread->simulation->arriving = arriving;
}

static void offer_step(SimWork *work)
{
    if (!work->started || work->effective || list_is_linked(&work->next_step.link) || !work->shows ||
        !work->shows(work))
        return;
    World *owner = work->event.owner;
    work->next_step = (SimEvent){.cause = sim_cause(owner, work->cause, "effect", work->steps_taken),
                                 .deliver = take_shown_step,
                                 .joins_poll = true,
                                 .operation = work->cause,
                                 .birth = work->event.birth - 1,
                                 .subject = work->subject};
    Description *description = names_description(&owner->schedule->names, work->next_step.cause);
    if (description)
        description->about = work->cause;
    scheduler_add_event(owner, &work->next_step);
}

void sim_work_review(World *world)
{
    LIST_EACH (link, &simulation_of(world)->threads) {
        World *owner = &CONTAINER_OF(link, SimThread, link)->world;
        for (SimWork *work = NULL; (work = sim_work_next_started(owner, work));) {
            if (work->is_parked && (work->effective || can_step(work))) {
                work->is_parked = false;
                sim_event_ready(owner, &work->event);
            }
            offer_step(work);
        }
    }
}

static void leave_pool(SimThread *thread, SimWork *work)
{
    sim_event_cancel(&work->next_step);
    list_remove(&work->link);
    thread->started--;
    start_queued(thread);
}

static void complete(SimEvent *event)
{
    SimWork *work = CONTAINER_OF(event, SimWork, event);
    SimThread *thread = thread_of(event->owner);
    take_all_steps(thread, work);
    if ((work->is_parked = !work->effective)) {
        event->cause = cause_next(event->cause);
        return;
    }
    leave_pool(thread, work);
    work->done(work);
}

static void prepare(SimThread *thread, SimWork *work, World *owner)
{
    /* The first stamp is for its steps. */
    schedule_stamp(thread->simulation->schedule);
    uint64_t birth = schedule_stamp(thread->simulation->schedule);
    work->event = (SimEvent){.cause = work->cause,
                             .deliver = complete,
                             .owner = owner,
                             .birth = birth,
                             .ready_since = birth,
                             .poll = thread->poll + 1,
                             .subject = work->subject};
    work->steps_taken = 0;
    work->started = work->effective = false;
    Schedule *schedule = thread->world.schedule;
    /* What a program writes before its first choice only sets the scene. */
    if (work->writes && schedule->steering.on_write && (owner || schedule->steering.forked))
        schedule->steering.on_write(schedule, work->subject);
}

void sim_work_submit(World *world, SimWork *work)
{
    SimThread *thread = thread_of(world);
    prepare(thread, work, world);
    list_append(&thread->pool, &work->link);
    if (thread->first_queued == &thread->pool)
        thread->first_queued = &work->link;
    start_queued(thread);
}

SimWork *sim_work_next_started(World *world, const SimWork *work)
{
    SimThread *thread = thread_of(world);
    Link *next = work ? work->link.next : thread->pool.next;
    return next == thread->first_queued ? NULL : work_at(next);
}

void sim_work_complete(World *world, SimWork *work)
{
    take_all_steps(thread_of(world), work);
}

void sim_work_run_now(World *world, SimWork *work)
{
    SimThread *thread = thread_of(world);
    /* Another thread can only tell if one of the two writes. */
    thread->simulation->threads_write |= work->writes && thread->simulation->live_threads > 1;
    work->cause = 0;
    prepare(thread, work, NULL);
    while (!work->effective) {
        if (!thread->simulation->last_pid && thread->simulation->threads_write)
            sim_thread_yield(world);
        else if (work->is_loading && !thread->process->signal)
            thread->has_acted = true;
        else if (!process_take_turn(world, work->title))
            return;
        take_step(thread, work);
    }
}

static void complete_beside_pool(SimEvent *event)
{
    SimWork *work = CONTAINER_OF(event, SimWork, event);
    sim_event_cancel(event);
    list_remove(&work->link);
    work->step(work);
    work->done(work);
}

void sim_pool_settle(World *world)
{
    SimThread *thread = thread_of(world);
    while (!list_is_empty(&thread->beside_pool))
        complete_beside_pool(&work_at(thread->beside_pool.next)->event);
    for (size_t threads_free = thread->pool_size; !list_is_empty(&thread->pool);) {
        SimWork *work = work_at(thread->pool.next);
        bool was_started = threads_free > 0;
        threads_free -= was_started;
        sim_event_cancel(&work->event);
        /* CHOICE: how far a write had got when its process was killed. */
        bool may_be_lost = thread->process->signal && work->writes;
        thread->simulation->is_stepping = true;
        while (can_step(work) && (!may_be_lost || (was_started && !thread->simulation->ended &&
                                                   schedule_ask(world->schedule, "landed", work->cause, 0))))
            work->effective = work->step(work);
        thread->simulation->is_stepping = false;
        /* One that was still queued had no thread unless another had finished. */
        threads_free += work->effective;
        leave_pool(thread, work);
        work->done(work);
    }
}

typedef struct Computation {
    SimWork work;
    WorldWork *given;
} Computation;

static bool compute(SimWork *work)
{
    WorldWork *given = CONTAINER_OF(work, Computation, work)->given;
    given->run(given);
    return true;
}

static void finish_computation(SimWork *work)
{
    WorldWork *given = CONTAINER_OF(work, Computation, work)->given;
    free(work);
    given->done(given);
}

int sim_pool_submit(World *world, WorldWork *given)
{
    Computation *computation = malloc(sizeof(Computation));
    if (!computation)
        return -ENOMEM;
    *computation = (Computation){{.cause = given->cause, .step = compute, .done = finish_computation}, given};
    if (!given->needs_no_thread) {
        sim_work_submit(world, &computation->work);
        return 0;
    }
    computation->work.event = (SimEvent){given->cause, complete_beside_pool};
    list_append(&thread_of(world)->beside_pool, &computation->work.link);
    sim_event_ready(world, &computation->work.event);
    return 0;
}
