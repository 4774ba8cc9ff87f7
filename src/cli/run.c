/* `rondo run`: one run of a program, in this process. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "engine/heap.h"
#include "explore/token.h"
#include "schedule/explain.h"
#include "schedule/journal.h"
#include "world/real/files.h"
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
    real_files_finish(real);
    real->system->restore_descriptors(real);
    int lost = real_flush(real);
    if (lost < 0) {
        fprintf(stderr, "rondo: output was lost: %s.\n", strerror(-lost));
        status = status ? status : 2;
    }
    Schedule *schedule = loop->world->schedule;
    if (schedule && schedule->journal && !journal_close(schedule))
        cli_fail("cannot write the journal: %m.");
    const Departure *misfit = schedule && loop->end != END_REFUSED ? schedule_misfit(schedule) : NULL;
    if (misfit) {
        Bytes where = {0};
        explain_misfit(&where, schedule, misfit);
        fprintf(stderr,
                "rondo: the replay token stops fitting the program at %s. So this was not that order; explore again "
                "for a new token.\n",
                bytes_text(&where));
        bytes_free(&where);
        status = 2;
    }
    return run->hooks->finish ? run->hooks->finish(run->hooks->data, loop, status) : status;
}

/* Promises can catch any error that is meant to stop script, so only ending the process is sure. */
static void on_stopped(Loop *loop, void *data)
{
    _exit(finish(data));
}

RuntimeOptions runtime_options_of(const Options *options)
{
    Bounds bounds = options->bounds;
    bounds.callback_limit = bounds.callback_limit ? bounds.callback_limit : DEFAULT_BOUNDS.callback_limit;
    return (RuntimeOptions){
        .host = options->host,
        .simulation = {.bounds = bounds,
                       .har_path = options->har,
                       .allowed_programs = BYTES_ITEMS(&options->allowed_programs, const char *),
                       .answers = options->answers,
                       .draft_path = options->draft_path ? options->program.path : NULL,
                       .draft = &options->draft},
        .memory_limit = options->max_memory,
        .stack_size = options->stack_size,
    };
}

/* The token decides the host and the bounds. Only the limits that end a run can be given anew. */
static void plan_replay(const Options *options, RuntimeOptions *setup, Schedule *schedule)
{
    Token token;
    Bytes problem = {0};
    if (!token_read(options->replay, &token, &schedule->names, &problem))
        cli_fail("the replay token is damaged: %s. Copy it whole from the report.", bytes_text(&problem));
    if (!(setup->host = runtime_find_host(token.host)))
        cli_fail("the replay token is for the host '%s', which this rondo does not have.", token.host);
    if (setup->host != options->host && (options->host_name || host_runs_pages(options->host)))
        cli_fail("the replay token is for the host %s, not %s.", token.host, options->host->name);
    if (options->bounds.callback_limit)
        token.bounds.callback_limit = options->bounds.callback_limit;
    if (options->bounds.stuck_after)
        token.bounds.stuck_after = options->bounds.stuck_after;
    setup->simulation.bounds = token.bounds;
    setup->simulation.is_replay = true;
    schedule->journal = cli_open_journal(options);
    schedule->names.describes = token.departures.length > 0;
    if (!plan_set(&schedule->plan, BYTES_ITEMS(&token.departures, Departure),
                  BYTES_COUNT(&token.departures, Departure)))
        cli_fail("out of memory.");
    bytes_free(&token.departures);
}

void run_program(const Options *options, const RunHooks *hooks)
{
    heap_prepare_process();
    Run run = {.hooks = hooks};
    RuntimeOptions setup = runtime_options_of(options);
    setup.real = (RealOptions){.write = hooks->write, .write_data = hooks->data, .owns_process = true};
    setup.simulation.read_input = hooks->read_input;
    setup.simulation.data = hooks->data;
    setup.observer = hooks->observer;
    setup.observer_data = hooks->data;
    setup.stopped = on_stopped;
    setup.stopped_data = &run;
    Schedule schedule = {0};
    if (options->replay)
        plan_replay(options, &setup, &schedule);
    if (options->simulate || options->replay)
        setup.simulation.schedule = &schedule;
    if (!(run.runtime = runtime_new(&setup)))
        cli_fail("out of memory before the program started. Raise --max-memory.");
    runtime_start(run.runtime, &options->program);
    rondo_run(run.runtime);
    int status = finish(&run);
#ifdef RONDO_SYSTEM_MALLOC
    /* Under a sanitizer everything is freed, so that a leak fails the test. */
    if (!hooks->observer) {
        rondo_free(run.runtime);
        schedule_free(&schedule);
        exit(status);
    }
#endif
    _exit(status);
}

int command_run(const Options *options)
{
    run_program(options, &(RunHooks){0});
}
