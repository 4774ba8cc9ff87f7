/* Time that passes with no timer to mark it: only a later reading of the clock can show it, so it is chosen there. */
#include "loop/door.h"
#include "world/simulated/simulation.h"

enum {
    /* A program that spins on the clock reads it without end. */
    MOST_READINGS_IN_A_TURN = 4,
    /* The first delay that shows is tried at its longest, and at so many shorter lengths, each a part of the last. */
    SHORTER_DELAYS = 2,
    DELAY_RATIO = 5,
    MOST_STALL_DEADLINES = 8,
};

static void add_value(Choice *choice, uint64_t value, Need need)
{
    if (choice->count == 0 || value > choice->options[choice->count - 1].value)
        choice->options[choice->count++] = (Option){.value = (uint32_t)value, .need = need};
}

/* Returns the milliseconds that pass. */
static uint32_t choose_time(World *world, Choice *choice, const char *kind, const char *title, Cause about, Cause slow,
                            JSContext *ctx)
{
    if (choice->count < 2)
        return 0;
    choice->subject = schedule_aside(world->schedule, kind, about, slow, ctx);
    choice->is_range = true;
    Description *description = names_description(&world->schedule->names, choice->subject);
    if (description)
        description->title = title;
    if (description && simulation_of(world)->live_threads > 1)
        description->operand = world->loop->is_worker     ? "a worker"
                               : sim_process(world)->name ? sim_process(world)->name
                                                          : "the main thread";
    return choice->options[schedule_choose(world->schedule, choice)].value;
}

static void begin_time(Choice *choice)
{
    choice_begin(choice, DEPARTURE_CLOCK, 0);
    add_value(choice, 0, NEED_ORDER);
}

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* The most milliseconds that the last operation can have taken, short of a timer's coming first. */
static uint64_t take_unseen_time(Simulation *simulation)
{
    int64_t room = (simulation->unseen.until - simulation->now) / NS_PER_MS - 1;
    simulation->unseen.until = 0;
    if (room <= 0)
        return 0;
    uint64_t left = simulation->options.bounds.latency - simulation->latency_used;
    if ((uint64_t)room > left)
        schedule_leave_alone(simulation->schedule, CHANCE_LATENCY);
    return smaller(smaller((uint64_t)room, left), UINT32_MAX);
}

static Need need_of_delay(const Simulation *simulation, uint64_t step)
{
    bool is_brief = clock_is_within_jitter(simulation, simulation->now + (int64_t)step * NS_PER_MS);
    return is_brief ? NEED_ORDER : simulation->unseen.need;
}

static bool offer_slow_operation(World *world, uint64_t most, bool tries_shorter, const char *title)
{
    Simulation *simulation = simulation_of(world);
    uint64_t divisor = 1;
    for (int i = 0; tries_shorter && !simulation->has_shown_delay && i < SHORTER_DELAYS; i++)
        divisor *= DELAY_RATIO;
    Choice choice;
    begin_time(&choice);
    for (; divisor; divisor /= DELAY_RATIO)
        add_value(&choice, most / divisor, need_of_delay(simulation, most / divisor));
    uint32_t step = choose_time(world, &choice, "slow", title, 0, simulation->unseen.operation, world->loop->ctx);
    if (!step)
        return false;
    findings_need(&world->schedule->findings, need_of_delay(simulation, step));
    clock_delay(simulation, simulation->now + step * NS_PER_MS, false);
    return simulation->has_shown_delay = true;
}

/* Whether the path of the script that reads the clock holds one of these, each of which has its terminator. */
static bool is_read_in(JSContext *ctx, const char *folders, size_t length)
{
    enum { MOST_WRAPPERS = 4 };
    for (int level = 1; length && level <= MOST_WRAPPERS; level++) {
        JSAtom atom = JS_GetScriptOrModuleName(ctx, level);
        const char *file = atom ? JS_AtomToCString(ctx, atom) : NULL;
        bool is_wrapper = !file || strncmp(file, "rondo:", strlen("rondo:")) == 0, is_in = false;
        for (size_t at = 0; !is_wrapper && !is_in && at < length; at += strlen(folders + at) + 1)
            is_in = strstr(file, folders + at);
        JS_FreeCString(ctx, file);
        JS_FreeAtom(ctx, atom);
        if (!is_wrapper)
            return is_in;
    }
    return false;
}

/* Packages read the clock as they load, and a choice there would have every order load them again. */
static bool is_read_by_own_code(JSContext *ctx)
{
    static const char packages[] = "/node_modules/";
    return is_read_in(ctx, "", 1) && !is_read_in(ctx, packages, sizeof packages);
}

/* Two readings in a row nearly always agree. Once in a run they do not. */
static void offer_tick(World *world, const char *title)
{
    Simulation *simulation = simulation_of(world);
    if (simulation->has_ticked || !is_read_by_own_code(world->loop->ctx))
        return;
    Choice choice;
    begin_time(&choice);
    add_value(&choice, smaller(simulation->options.bounds.jitter, clock_jitter_left(simulation)), NEED_ORDER);
    uint32_t step = choose_time(world, &choice, "reading", title, 0, 0, world->loop->ctx);
    simulation->has_ticked = step;
    simulation->jitter_used += step;
    simulation->now += step * NS_PER_MS;
}

static bool may_choose(const World *world)
{
    return schedule_is_steered(world->schedule) && !world->loop->stopped && !world->loop->muted;
}

void clock_before_reading(World *world)
{
    static const char title[] = "the clock was read";
    Simulation *simulation = simulation_of(world);
    if (!may_choose(world) ||
        is_read_in(world->loop->ctx, simulation->runner_folders.data, simulation->runner_folders.length))
        return;
    bool has_read_before = simulation->has_read_clock;
    simulation->has_read_clock = true;
    bool was_slow = offer_slow_operation(world, take_unseen_time(simulation), true, title);
    if (!has_read_before || simulation->program_readings++ >= MOST_READINGS_IN_A_TURN)
        return;
    if (!was_slow)
        offer_tick(world, title);
    clock_offer_stall(world, title, world->loop->ctx);
}

void clock_before_timer(World *world, double delay)
{
    Simulation *simulation = simulation_of(world);
    if (!may_choose(world))
        return;
    uint64_t most = take_unseen_time(simulation);
    /* Without a reading to compare with, it shows only if the new timer then comes behind another. */
    int64_t deadline = simulation->now / NS_PER_MS + (int64_t)delay;
    if (most &&
        (simulation->has_read_clock || timers_first_after(&world->loop->timers, deadline) <= deadline + (int64_t)most))
        offer_slow_operation(world, most, false, "a timer was started");
}

uint32_t clock_choose_lateness(World *world, const char *title, LateSource source)
{
    if (!may_choose(world))
        return 0;
    Simulation *simulation = simulation_of(world);
    uint64_t most = smaller(simulation->options.bounds.latency - simulation->latency_used, UINT32_MAX);
    Need need = source == LATE_DATABASE ? NEED_TIME : NEED_NETWORK;
    Choice choice;
    begin_time(&choice);
    for (uint64_t divisor = DELAY_RATIO * DELAY_RATIO; divisor; divisor /= DELAY_RATIO)
        add_value(&choice, most / divisor, need);
    Names *names = &world->schedule->names;
    title = names->describes ? names_text(names, "%s", title) : NULL;
    /* Tokens know a test's fetch by its moment. Any other request has a name of its own, which moves no other. */
    Cause request = source == LATE_FETCH && simulation->has_begun_test ? 0 : loop_cause(world->loop, "mock", 0);
    uint32_t lateness = choose_time(world, &choice, "late", title, request, 0, world->loop->ctx);
    if (lateness)
        findings_need(&world->schedule->findings, need);
    simulation->latency_used += lateness;
    world->schedule->findings.facts.delay += lateness;
    return lateness;
}

static void stand_still(SimThread *self, int64_t until)
{
    Simulation *simulation = self->simulation;
    if (simulation->live_threads > 1) {
        self->birth = schedule_stamp(simulation->schedule);
        scheduler_wait(self, THREAD_STALLED, until);
    } else {
        simulation->now = until;
    }
}

void clock_offer_stall(World *world, const char *title, JSContext *ctx)
{
    Simulation *simulation = simulation_of(world);
    uint64_t most = smaller(simulation->options.bounds.stall, UINT32_MAX);
    if (!most)
        schedule_leave_alone(world->schedule, CHANCE_STALL);
    if (!most || simulation->has_stalled || !world->loop || !may_choose(world))
        return;
    Choice choice;
    begin_time(&choice);
    int64_t now = simulation->now / NS_PER_MS, deadline = now;
    while (choice.count <= MOST_STALL_DEADLINES &&
           (deadline = timers_first_after(&world->loop->timers, deadline)) < now + (int64_t)most)
        add_value(&choice, (uint64_t)(deadline - now), NEED_TIME);
    add_value(&choice, most, NEED_TIME);
    uint32_t step = choose_time(world, &choice, "stall", title, 0, 0, ctx);
    if (!step)
        return;
    simulation->has_stalled = true;
    findings_need(&world->schedule->findings, step > simulation->options.bounds.jitter ? NEED_TIME : NEED_ORDER);
    world->schedule->findings.facts.delay += step;
    stand_still(thread_of(world), simulation->now + step * NS_PER_MS);
}
