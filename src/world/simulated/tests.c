#include "world/simulated/tests.h"

#include "world/simulated/simulation.h"

void sim_begin_test(World *world, const char *id, bool is_inside)
{
    Simulation *simulation = simulation_of(world);
    Timeline *timeline = &world->schedule->timeline;
    world->loop->current = timeline->last_event = cause_make("test", hash_text(id));
    timeline->moments_since_event = timeline->asides_since_event = 0;
    table_clear(&world->loop->siblings);
    simulation->has_begun_test = true;
    if (is_inside)
        return;
    timeline->callbacks = 0;
    simulation->has_read_clock = false;
    simulation->unseen.until = 0;
    findings_free(&world->schedule->findings);
    world->schedule->findings = (Findings){0};
}

void sim_end_test(World *world, const char *error, size_t length)
{
    Findings *findings = &world->schedule->findings;
    findings->failures.length = findings->unfinished.length = 0;
    findings->facts.has_tests = false;
    findings->ends_with_test = true;
    if (length)
        findings_add_failure(findings, error, length);
    loop_stop(world->loop, END_EXIT, length > 0);
}

void sim_set_bounds(World *world, const Bounds *bounds)
{
    simulation_of(world)->options.bounds = *bounds;
}

void sim_ignore_readings_in(World *world, const char *folder)
{
    bytes_append(&simulation_of(world)->runner_folders, folder, strlen(folder) + 1);
}
