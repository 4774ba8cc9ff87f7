/* The simulation's threads take turns: how one starts, yields, blocks and ends, and what happens if it does none. */
#include <stdlib.h>
#include <time.h>

#include "world/simulated/simulation.h"
#include "world/simulated/tests.h"

enum {
    /* An interrupt is 10,000 calls or jumps. A callback that is shorter than this many is never cut into. */
    INTERRUPTS_BEFORE_PREEMPTION = 32,
    INTERRUPTS_PER_CLOCK_READING = 16,
    YIELDS_BEFORE_PREEMPTION = 32,
    PATIENCE = 10000,
};

static void run_thread(Fiber *fiber)
{
    SimThread *thread = CONTAINER_OF(fiber, SimThread, fiber);
    thread->state = THREAD_RUNNING;
    thread->world.schedule->names.process = thread->process->name;
    thread->main(&thread->world, thread->data);
    thread->simulation->live_threads--;
    scheduler_wait(thread, THREAD_ENDED, NEVER);
}

static SimThread *new_thread(World *parent, SimProcess *process, size_t stack_size,
                             void (*main)(World *world, void *data), void *data)
{
    stack_size += ENGINE_STACK_SPARE;
    Link *spares = &simulation_of(parent)->spare_threads;
    bool fits = !list_is_empty(spares) && CONTAINER_OF(spares->next, SimThread, link)->fiber.size >= stack_size;
    Link *spare = fits ? list_shift(spares) : NULL;
    SimThread *thread = spare ? CONTAINER_OF(spare, SimThread, link) : calloc(1, sizeof(SimThread));
    if (spare)
        *thread = (SimThread){.fiber = thread->fiber};
    if (!thread || !fiber_init(&thread->fiber, stack_size, run_thread)) {
        free(thread);
        loop_abort(parent->loop, END_REFUSED, 2, "out of memory: the system has no room for another thread's stack.");
        return NULL;
    }
    thread_init(thread, simulation_of(parent), process);
    thread->main = main;
    thread->data = data;
    thread->state = THREAD_NEW;
    thread->birth = schedule_stamp(thread->simulation->schedule);
    return thread;
}

World *sim_thread_start(World *parent, Cause cause, size_t stack_size, void (*main)(World *world, void *data),
                        void *data)
{
    SimThread *thread = new_thread(parent, sim_process(parent), stack_size, main, data);
    if (!thread)
        return NULL;
    thread->resumption = sim_cause(parent, cause, "thread", 0);
    Description *description = names_description(&parent->schedule->names, thread->resumption);
    if (description)
        description->title = "the start of a worker";
    parent->schedule->findings.facts.has_workers = true;
    return &thread->world;
}

World *sim_thread_start_process(World *parent, SimProcess *process, void (*main)(World *world, void *data))
{
    SimThread *thread = new_thread(parent, process, ENGINE_MAIN_STACK, main, process);
    return thread ? &thread->world : NULL;
}

void sim_thread_await_start(World *world, int64_t time)
{
    SimThread *self = thread_of(world), *parent = self->joiner;
    if (sim_thread_is_over(world))
        return;
    self->joiner = NULL;
    self->state = THREAD_STARTING;
    self->deadline = time;
    self->resumption = sim_cause(world, self->process->cause, "process", 0);
    Description *description = names_description(&world->schedule->names, self->resumption);
    if (description) {
        description->title = "the start of";
        description->operand = self->process->name;
        description->process = NULL;
    }
    fiber_switch(&self->fiber, &parent->fiber);
    self->state = THREAD_RUNNING;
    world->schedule->names.process = self->process->name;
}

bool sim_thread_is_over(World *world)
{
    const SimThread *thread = thread_of(world);
    return thread->process->signal || thread->simulation->ended || (world->loop && world->loop->stopped) ||
           (world->loop && world->loop->stop_requested);
}

void sim_thread_join(World *world, World *other)
{
    SimThread *self = thread_of(world), *thread = thread_of(other);
    if (thread->state == THREAD_ENDED)
        return;
    thread->joiner = self;
    thread->handed = NULL;
    self->state = THREAD_JOINING;
    fiber_switch(&self->fiber, &thread->fiber);
    self->state = THREAD_RUNNING;
    world->schedule->names.process = self->process->name;
}

/* Time passes while it computes, and faster as it goes on, so that another thread's timer can come to stop it. */
static void preempt(SimThread *self)
{
    Simulation *simulation = self->simulation;
    for (int i = 0; i < 256; i++)
        clock_count_turn(simulation);
    self->birth = schedule_stamp(simulation->schedule);
    scheduler_wait(self, THREAD_PREEMPTED, NEVER);
}

void sim_thread_yield(World *world)
{
    SimThread *self = thread_of(world);
    if (self->simulation->live_threads == 1 || (world->loop && world->loop->muted))
        return;
    clock_offer_stall(world, "it went on", world->loop ? world->loop->ctx : NULL);
    /* By default it goes straight on, unless it seems to be spinning. */
    if (++self->yields % YIELDS_BEFORE_PREEMPTION == 0) {
        preempt(self);
    } else {
        self->birth = 0;
        self->resumption = schedule_moment(world->schedule, "thread", world->loop ? world->loop->ctx : NULL);
        Description *description = names_description(&world->schedule->names, self->resumption);
        if (description)
            description->title = self->next_call                       ? self->next_call
                                 : &self->world == self->process->main ? "the main thread"
                                                                       : "a worker";
        scheduler_wait(self, THREAD_YIELDED, NEVER);
    }
}

void sim_thread_deny_spinning(World *world)
{
    SimThread *self = thread_of(world);
    self->yields += (self->yields + 1) % YIELDS_BEFORE_PREEMPTION == 0;
}

bool sim_thread_block(World *world, int64_t timeout)
{
    SimThread *self = thread_of(world);
    int64_t now = self->simulation->now;
    self->woken = false;
    self->birth = schedule_stamp(self->simulation->schedule);
    scheduler_wait(self, THREAD_BLOCKED, timeout < NEVER - now ? now + timeout : NEVER);
    bool woken = self->woken || self->joiner || self->simulation->ended;
    self->woken = false;
    return woken;
}

void sim_thread_wake(World *world)
{
    SimThread *thread = thread_of(world);
    thread->woken = true;
    if (thread->state == THREAD_BLOCKED)
        thread->birth = schedule_stamp(thread->simulation->schedule);
}

static int64_t processor_milliseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / NS_PER_MS;
}

/* The one use of real clocks in a simulation. A good part of the time must have been spent computing, so that a process
 * which was suspended does not count as stuck. */
static void check_for_stuck(World *world)
{
    Simulation *simulation = simulation_of(world);
    const SimulationOptions *options = &simulation->options;
    bool is_failure = options->bounds.stuck_after;
    int64_t limit = (int64_t)(is_failure          ? options->bounds.stuck_after
                              : options->patience ? options->patience
                                                  : PATIENCE);
    int64_t now = simulation->outside->core->peek(simulation->outside) / NS_PER_MS;
    if (simulation->interrupts == INTERRUPTS_PER_CLOCK_READING || simulation->computing_since == NEVER) {
        simulation->computing_since = now;
        simulation->processor_time_before = processor_milliseconds();
    }
    if (now - simulation->computing_since < limit ||
        processor_milliseconds() - simulation->processor_time_before < limit / 8)
        return;
    Bytes message = {0}, place = {0};
    /* Nothing tells a long computation from an endless one, unless the user has drawn the line. */
    bytes_format(&message,
                 is_failure
                     ? "the program is stuck: it has not returned to the loop for %g s. If it is only slow, "
                       "raise --stuck-after."
                     : "one callback has computed for %g s, and may be endless or only slow. Give it longer with "
                       "--stuck-after TIME, past which it counts as a failure.",
                 (double)limit / 1000);
    if (values_place(world->loop->ctx, &place))
        bytes_format(&message, "\n    at %s", bytes_text(&place));
    simulation_end(simulation, is_failure ? END_STUCK : END_REFUSED, bytes_text(&message));
    bytes_free(&message);
    bytes_free(&place);
}

void sim_set_patience(World *world, uint64_t milliseconds)
{
    simulation_of(world)->options.patience = milliseconds;
    sim_renew_patience(world);
}

void sim_renew_patience(World *world)
{
    simulation_of(world)->computing_since = NEVER;
}

void threads_interrupt(World *world)
{
    SimThread *self = thread_of(world);
    Simulation *simulation = self->simulation;
    if (simulation->callbacks_at_interrupt != simulation->schedule->timeline.callbacks) {
        simulation->callbacks_at_interrupt = simulation->schedule->timeline.callbacks;
        simulation->interrupts = 0;
    }
    if (++simulation->interrupts % INTERRUPTS_PER_CLOCK_READING == 0)
        check_for_stuck(world);
    if (simulation->interrupts >= INTERRUPTS_BEFORE_PREEMPTION && simulation->live_threads > 1)
        preempt(self);
}
