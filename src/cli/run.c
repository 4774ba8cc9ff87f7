/* `rondo run`: one run of a program, in this process. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "world/system.h"

typedef struct Run {
    const RunHooks *hooks;
    Runtime *runtime;
} Run;

static int finish(Run *run)
{
    Loop *loop = run->runtime->loop;
    World *real = run->runtime->real;
    int status = loop->status;
    real->system->restore_descriptors(real);
    int lost = real_flush(real);
    if (lost < 0) {
        fprintf(stderr, "rondo: output was lost: %s.\n", strerror(-lost));
        status = status ? status : 2;
    }
    return run->hooks->finish ? run->hooks->finish(run->hooks->data, loop, status) : status;
}

/* Promises can catch any error that is meant to stop script, so only ending the process is sure. */
static void on_stopped(Loop *loop, void *data)
{
    _exit(finish(data));
}

void run_program(const Options *options, const RunHooks *hooks)
{
    Run run = {.hooks = hooks};
    RuntimeOptions setup = {
        .host = options->host,
        .real = {.write = hooks->write, .write_data = hooks->data, .owns_process = true},
        .simulation = {.bounds = options->bounds, .har_path = options->har},
        .memory_limit = options->max_memory,
        .stack_size = options->stack_size,
        .observer = hooks->observer,
        .observer_data = hooks->data,
        .stopped = on_stopped,
        .stopped_data = &run,
    };
    static Schedule schedule;
    Bounds *bounds = &setup.simulation.bounds;
    bounds->callback_limit = bounds->callback_limit ? bounds->callback_limit : DEFAULT_BOUNDS.callback_limit;
    bounds->stuck_after = bounds->stuck_after ? bounds->stuck_after : DEFAULT_BOUNDS.stuck_after;
    if (options->simulate)
        setup.simulation.schedule = &schedule;
    if (!(run.runtime = runtime_new(&setup)))
        cli_fail("out of memory before the program started. Raise --max-memory.");
    runtime_start(run.runtime, &options->program);
    runtime_run(run.runtime);
    int status = finish(&run);
#ifdef RONDO_SYSTEM_MALLOC
    /* Under a sanitizer everything is freed, so that a leak fails the test. */
    if (!hooks->observer) {
        runtime_free(run.runtime);
        exit(status);
    }
#endif
    _exit(status);
}

int command_run(const Options *options)
{
    run_program(options, &(RunHooks){0});
}
