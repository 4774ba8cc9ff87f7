/* The thread pool, and the moments at which its jobs take effect.
 *
 * A job's steps are put off until its callback is due, or until another job that conflicts with it takes a step. Only
 * then is there a choice of who goes first, so the search needs no knowledge of what is to come. */
#include <errno.h>
#include <stdlib.h>

#include "world/simulated/simulation.h"

enum {
    POOL_THREADS = 4,
    /* A synchronous call looks this far into the queue for jobs that could have gone ahead of it. */
    MOST_JOBS_AHEAD = 256,
};

static SimJob *job_at(Link *link)
{
    return CONTAINER_OF(link, SimJob, link);
}

static void start_jobs(SimThread *thread)
{
    while (thread->started_jobs < POOL_THREADS && thread->first_queued != &thread->jobs) {
        SimJob *job = job_at(thread->first_queued);
        thread->first_queued = thread->first_queued->next;
        thread->started_jobs++;
        job->started = true;
        scheduler_add_event(&thread->world, &job->event);
    }
}

typedef struct Rivals {
    SimJob *jobs[MOST_OPTIONS];
    size_t count;
} Rivals;

static void add_rival(Simulation *simulation, Rivals *rivals, SimJob *job, bool has_room)
{
    simulation->schedule->truncated |= !has_room;
    if (!has_room)
        return;
    size_t i = rivals->count++;
    for (; i > 0 && rivals->jobs[i - 1]->event.birth > job->event.birth; i--)
        rivals->jobs[i] = rivals->jobs[i - 1];
    rivals->jobs[i] = job;
}

/* The job and those that could take a step first and conflict with it, oldest first. */
static void find_rivals(SimThread *self, SimJob *job, Rivals *rivals)
{
    Simulation *simulation = self->simulation;
    rivals->count = 0;
    LIST_EACH (thread_link, &simulation->threads) {
        SimThread *thread = CONTAINER_OF(thread_link, SimThread, link);
        /* One of the same pool is overtaken by a queued job when it is held back, which is another choice. */
        size_t most = job->event.owner == &thread->world ? POOL_THREADS : MOST_JOBS_AHEAD;
        Link *link = thread->jobs.next;
        for (; link != &thread->jobs && most > 0; link = link->next, most--) {
            SimJob *other = job_at(link);
            if (other->effective || other->resolving)
                continue;
            if ((job->conflicts && other->conflicts == job->conflicts && job->conflicts(job, other)) ||
                simulation->options.bounds.no_pruning)
                add_rival(simulation, rivals, other, rivals->count < MOST_OPTIONS - 1);
        }
    }
    add_rival(simulation, rivals, job, true);
}

static Cause name_step(SimThread *self, SimJob *job)
{
    Schedule *schedule = self->world.schedule;
    if (!job->event.owner && !job->cause)
        job->cause = schedule_moment(schedule, "call", self->world.loop ? self->world.loop->ctx : NULL);
    Cause step = (job->cause & ~CAUSE_ID_MASK) | (hash_combine(job->cause, job->steps_taken + 1) & CAUSE_ID_MASK);
    schedule_introduce(schedule, step, NULL, job->cause, NULL);
    Description *description = schedule_description(schedule, step);
    if (description && job->event.owner)
        description->aspect = job->steps_taken ? "a later step of" : "the effect of";
    return step;
}

/* CHOICE: whose step is next. */
static SimJob *choose_rival(SimThread *self, const Rivals *rivals)
{
    if (rivals->count == 1 || !schedule_is_steered(self->world.schedule))
        return rivals->jobs[0];
    Choice choice;
    choice.kind = DEPARTURE_HOLD;
    for (choice.count = 0; choice.count < rivals->count; choice.count++) {
        SimJob *job = rivals->jobs[choice.count];
        Cause step = name_step(self, job);
        choice.options[choice.count] =
            (Option){.cause = step, .job = job->cause, .subject = job->subject, .is_step = true};
    }
    return rivals->jobs[schedule_choose(self->world.schedule, &choice)];
}

static void take_step(SimThread *self, SimJob *job);

static void take_all_steps(SimThread *self, SimJob *job)
{
    while (!job->effective)
        take_step(self, job);
}

/* A job that is still queued can only have got this far if those ahead of it have. */
static void make_way_for(SimThread *self, SimJob *job)
{
    for (Link *link = thread_of(job->event.owner)->jobs.next; link != &job->link; link = link->next) {
        if (!job_at(link)->resolving)
            take_all_steps(self, job_at(link));
    }
}

static void take_step(SimThread *self, SimJob *job)
{
    job->resolving = true;
    Rivals rivals;
    for (SimJob *next; find_rivals(self, job, &rivals), (next = choose_rival(self, &rivals)) != job;) {
        if (!next->started)
            make_way_for(self, next);
        if (!next->effective)
            take_step(self, next);
    }
    /* A job that takes effect after a synchronous call was not among those that this poll phase found finished. */
    for (size_t i = 0; !job->event.owner && i < rivals.count; i++)
        rivals.jobs[i]->event.ready_since = ++self->simulation->schedule->stamps;
    job->effective = job->step(job);
    job->steps_taken++;
    job->resolving = false;
}

static void leave_pool(SimThread *thread, SimJob *job)
{
    list_remove(&job->link);
    thread->started_jobs--;
    start_jobs(thread);
}

static void complete(SimEvent *event)
{
    SimJob *job = CONTAINER_OF(event, SimJob, event);
    SimThread *thread = thread_of(event->owner);
    take_all_steps(thread, job);
    leave_pool(thread, job);
    job->done(job);
}

static void prepare(SimThread *thread, SimJob *job, World *owner)
{
    uint64_t birth = ++thread->simulation->schedule->stamps;
    job->event = (SimEvent){.cause = job->cause,
                            .deliver = complete,
                            .owner = owner,
                            .birth = birth,
                            .ready_since = birth,
                            .subject = job->subject};
    job->steps_taken = 0;
    job->started = job->effective = false;
    Schedule *schedule = thread->world.schedule;
    /* What a program writes before its first choice only sets the scene. */
    if (job->writes && schedule->on_write && (owner || schedule->forked))
        schedule->on_write(schedule, job->subject);
}

void sim_job_submit(World *world, SimJob *job)
{
    SimThread *thread = thread_of(world);
    prepare(thread, job, world);
    list_append(&thread->jobs, &job->link);
    if (thread->first_queued == &thread->jobs)
        thread->first_queued = &job->link;
    start_jobs(thread);
}

void sim_job_run_now(World *world, SimJob *job)
{
    SimThread *thread = thread_of(world);
    /* Another thread can only tell if one of the two writes. */
    thread->simulation->threads_write |= job->writes && thread->simulation->live_threads > 1;
    job->cause = 0;
    prepare(thread, job, NULL);
    while (!job->effective) {
        if (thread->simulation->threads_write)
            sim_thread_yield(world);
        take_step(thread, job);
    }
}

void jobs_settle(World *world)
{
    SimThread *thread = thread_of(world);
    while (!list_is_empty(&thread->jobs)) {
        SimJob *job = job_at(thread->jobs.next);
        sim_event_cancel(&job->event);
        while (!job->effective)
            job->effective = job->step(job);
        leave_pool(thread, job);
        job->done(job);
    }
}

typedef struct WorkJob {
    SimJob job;
    WorldWork *work;
} WorkJob;

static bool run_work(SimJob *job)
{
    WorldWork *work = CONTAINER_OF(job, WorkJob, job)->work;
    work->run(work);
    return true;
}

static void finish_work(SimJob *job)
{
    WorldWork *work = CONTAINER_OF(job, WorkJob, job)->work;
    free(job);
    work->done(work);
}

int jobs_submit_work(World *world, WorldWork *work)
{
    WorkJob *job = malloc(sizeof(WorkJob));
    if (!job)
        return -ENOMEM;
    *job = (WorkJob){{.cause = work->cause, .step = run_work, .done = finish_work}, work};
    sim_job_submit(world, &job->job);
    return 0;
}
