/* The virtual clock. It moves when the loop waits, by choice, and a little while a program spins. */
#include "world/simulated/simulation.h"

/* An interval's period is counted from the last of three readings, each of which may be late. */
enum { INTERVAL_SLIP = 3 };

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
    simulation->readings = 0;
    simulation->now += spin_step(simulation->spins++);
}

static uint64_t milliseconds_until(const Simulation *simulation, int64_t time)
{
    return time > simulation->now ? (uint64_t)((time - simulation->now + NS_PER_MS - 1) / NS_PER_MS) : 0;
}

bool clock_may_delay(const Simulation *simulation, int64_t time)
{
    return time != NEVER &&
           simulation->schedule->delay + milliseconds_until(simulation, time) <= simulation->options.bounds.latency;
}

void clock_delay(Simulation *simulation, int64_t time)
{
    simulation->schedule->delay += milliseconds_until(simulation, time);
    if (time > simulation->now)
        simulation->now = time;
}

/* Bits 1 to `most`. */
static uint64_t up_to(uint64_t most)
{
    return ((uint64_t)2 << most) - 2;
}

/* The loop's next act is to wait for its first timer, which reaches that deadline without any jitter. */
static bool will_wait(const Simulation *simulation, const Loop *loop, int64_t now)
{
    return !simulation->options.bounds.no_pruning && !loop_is_busy(loop) && list_is_empty(&loop->immediates) &&
           loop->timers.referenced && timers_next_deadline(&loop->timers) > now;
}

/* Bit n is set if the passing of n milliseconds just before this reading could change what happens. */
static uint64_t steps_that_matter(Simulation *simulation, Loop *loop, Reading reading, double delay, uint64_t most)
{
    int64_t now = simulation->now / NS_PER_MS;
    if (simulation->options.bounds.no_pruning && reading != READING_INTERVAL)
        return up_to(most);
    if (reading == READING_TIMERS_PHASE || reading == READING_FIRST_PHASE) {
        bool is_pruned = will_wait(simulation, loop, now) &&
                         (list_is_empty(&simulation->ready) ||
                          clock_may_delay(simulation, timers_next_deadline(&loop->timers) * NS_PER_MS));
        return is_pruned ? 0 : timers_deadlines_from(&loop->timers, now, most) & up_to(most);
    }
    /* The new timer's deadline can meet another's, or pass it. One millisecond can also matter further on. */
    uint64_t slip = reading == READING_INTERVAL ? INTERVAL_SLIP * simulation->options.bounds.jitter : 0;
    uint64_t meets = timers_deadlines_from(&loop->timers, now + (int64_t)delay, slip > most ? slip : most);
    uint64_t steps = meets | meets << 1 | timers_deadlines_from(&loop->timers, now, most);
    steps = (steps | (reading == READING_TIMER_START ? 2 : 0)) & up_to(most);
    if (clock_may_delay(simulation, simulation->now + (int64_t)slip * NS_PER_MS))
        steps |= meets & up_to(slip);
    return steps;
}

/* CHOICE: how much time has passed while code ran. */
int64_t clock_loop_time(World *world, Reading reading, double delay)
{
    Simulation *simulation = simulation_of(world);
    Schedule *schedule = simulation->schedule;
    Loop *loop = world->loop;
    int64_t now = simulation->now / NS_PER_MS;
    bool fresh = reading == READING_FIRST_PHASE && now == loop->timers.last_reading;
    if (reading == READING_PLAIN || !timers_first(&loop->timers) || loop->stopped)
        return now;

    uint64_t most = simulation->options.bounds.jitter - simulation->jitter_used;
    uint64_t steps = 0;
    if (fresh) {
        bool is_alone = will_wait(simulation, loop, now) && list_is_empty(&simulation->ready) && simulation->live_threads == 1;
        steps = (timers_deadlines_from(&loop->timers, now, most) & up_to(most) & ~(uint64_t)2) | !is_alone;
    } else if (schedule_is_steered(schedule)) {
        steps = steps_that_matter(simulation, loop, reading, delay, most);
    }

    uint64_t step = fresh;
    if (steps) {
        Choice choice;
        choice.kind = DEPARTURE_CLOCK;
        choice.subject = schedule_moment(schedule, delay > 0 ? "start" : "clock", delay > 0 ? loop->ctx : NULL);
        choice.options[0] = (Option){.value = fresh};
        for (choice.count = 1; steps && choice.count < MOST_OPTIONS; steps &= steps - 1)
            choice.options[choice.count++] = (Option){.value = (uint32_t)__builtin_ctzll(steps)};
        step = choice.options[schedule_choose(schedule, &choice)].value;
    }
    if (step > most && step > fresh)
        schedule->delay += step;
    else if (step > fresh)
        simulation->jitter_used += step;
    if (step)
        simulation->now = (now + (int64_t)step) * NS_PER_MS;
    return now + (int64_t)step;
}
