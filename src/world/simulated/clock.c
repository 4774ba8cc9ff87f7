/* The virtual clock. It moves when the loop waits, by choice, and a little while a program spins. */
#include "world/simulated/simulation.h"

/* In one run the jitter adds up to at most so many times its bound. An interval's period is counted from the last of
 * three readings, so it may slip by all of that. */
enum { JITTERS_IN_A_RUN = 3 };

/* A microsecond at first, and more as the spinning goes on, so that a long busy wait ends soon. */
static int64_t spin_step(uint64_t spins)
{
    enum { SPINS_PER_STEP = 256, LONGEST_STEP = 500 };
    uint64_t microseconds = 1 + spins / SPINS_PER_STEP;
    return (int64_t)(microseconds < LONGEST_STEP ? microseconds : LONGEST_STEP) * 1000;
}

int64_t clock_elapsed(World *world)
{
    Simulation *simulation = simulation_of(world);
    return simulation->now += spin_step(simulation->readings++);
}

void clock_count_turn(Simulation *simulation)
{
    simulation->readings = simulation->program_readings = 0;
    simulation->now += spin_step(simulation->spins++);
}

static uint64_t milliseconds_until(const Simulation *simulation, int64_t time)
{
    return time > simulation->now ? (uint64_t)((time - simulation->now + NS_PER_MS - 1) / NS_PER_MS) : 0;
}

bool clock_may_delay(const Simulation *simulation, int64_t time)
{
    return time != NEVER &&
           simulation->latency_used + milliseconds_until(simulation, time) <= simulation->options.bounds.latency;
}

uint64_t clock_jitter_left(const Simulation *simulation)
{
    return JITTERS_IN_A_RUN * simulation->options.bounds.jitter - simulation->jitter_used;
}

bool clock_is_within_jitter(const Simulation *simulation, int64_t time)
{
    uint64_t step = milliseconds_until(simulation, time);
    return step <= simulation->options.bounds.jitter &&
           simulation->schedule->findings.facts.delay + step <= clock_jitter_left(simulation);
}

void clock_delay(Simulation *simulation, int64_t time, bool is_pause)
{
    uint64_t step = milliseconds_until(simulation, time);
    simulation->schedule->findings.facts.delay += step;
    simulation->latency_used += is_pause ? 0 : step;
    if (time > simulation->now)
        simulation->now = time;
}

/* Bits 1 to `most`. */
static uint64_t up_to(uint64_t most)
{
    return ((uint64_t)2 << most) - 2;
}

/* The loop's next act is to wait for its first timer, which reaches that deadline without any jitter. Node's opening
 * timers phase is not like a later one, since a whole turn follows it whether or not the loop is still alive. */
static bool will_wait(const Simulation *simulation, const Loop *loop, int64_t now)
{
    int64_t deadline = timers_next_deadline(&loop->timers);
    Backlog backlog = loop_backlog(loop);
    return loop->turning && !backlog.is_ready && !backlog.rides_along && loop->timers.referenced && deadline > now &&
           simulation->live_threads == 1 &&
           (list_is_empty(&simulation->ready) || clock_may_delay(simulation, deadline * NS_PER_MS));
}

/* Bit n is set if the passing of n milliseconds just before this reading could change what happens. */
static uint64_t steps_that_matter(Simulation *simulation, Loop *loop, Reading reading, double delay)
{
    const Bounds *bounds = &simulation->options.bounds;
    int64_t now = simulation->now / NS_PER_MS;
    uint64_t left = clock_jitter_left(simulation);
    uint64_t most = left < bounds->jitter ? left : bounds->jitter, slip = reading == READING_INTERVAL ? left : most;
    if (reading == READING_TIMERS_PHASE && !bounds->no_pruning && will_wait(simulation, loop, now))
        return 0;

    uint64_t steps = bounds->no_pruning ? UINT64_MAX : timers_deadlines_from(&loop->timers, now, most);
    if (reading == READING_ZERO_DELAY)
        return (steps | (timers_next_deadline(&loop->timers) <= now ? 2 : 0)) & up_to(most);
    /* A new timer's deadline can meet another's, or pass it. One millisecond can also matter further on. */
    uint64_t meets = delay > 0 ? timers_deadlines_from(&loop->timers, now + (int64_t)delay, slip) : 0;
    steps |= meets << 1 | (reading == READING_TIMER_START ? 2 : 0);
    /* After the main script the default is 1, so 0 is the departure. */
    return (steps & up_to(most)) | (meets & up_to(slip)) | (reading == READING_FIRST_PHASE);
}

/* CHOICE: how much time has passed while code ran. */
int64_t clock_loop_time(World *world, Reading reading, double delay)
{
    Simulation *simulation = simulation_of(world);
    Schedule *schedule = simulation->schedule;
    Loop *loop = world->loop;
    bool is_start = reading == READING_TIMER_START || reading == READING_INTERVAL || reading == READING_ZERO_DELAY;
    if (reading == READING_TIMER_START)
        clock_before_timer(world, delay);
    if (reading == READING_PLAIN || !timers_has_any_but_watchdogs(&loop->timers) || loop->stopped)
        return simulation->now / NS_PER_MS;
    clock_offer_stall(world, is_start ? "a timer was started" : NULL, is_start ? loop->ctx : NULL);

    int64_t now = simulation->now / NS_PER_MS;
    uint64_t usual = reading == READING_FIRST_PHASE && now == loop->timers.last_reading, step = usual;
    uint64_t steps = schedule_is_steered(schedule)
                         ? steps_that_matter(simulation, loop, reading, delay) & ~(uint64_t)(1 << usual)
                         : 0;
    if (steps) {
        Choice choice;
        choice_begin(&choice, DEPARTURE_CLOCK,
                     reading == READING_ZERO_DELAY
                         ? schedule_aside(schedule, "start", 0, 0, loop->ctx)
                         : schedule_moment(schedule, is_start ? "start" : "clock", is_start ? loop->ctx : NULL));
        choice.options[0] = (Option){.value = (uint32_t)usual};
        for (choice.count = 1; steps && choice.count < MOST_OPTIONS; steps &= steps - 1)
            choice.options[choice.count++] = (Option){.value = (uint32_t)__builtin_ctzll(steps)};
        step = choice.options[schedule_choose(schedule, &choice)].value;
    }
    if (step > usual)
        simulation->jitter_used += step;
    if (step)
        simulation->now = (now + (int64_t)step) * NS_PER_MS;
    return now + (int64_t)step;
}
