/* `rondo repro`, and `explore --confirm`. Both are lib/suite/repro-program.ts, which starts this program again with
 * --journal. */
#include <sys/wait.h>
#include <unistd.h>

#include "base/save.h"
#include "cli/commands.h"
#include "explore/token.h"

FILE *cli_open_journal(const Options *options)
{
    FILE *journal = options->journal ? fopen(options->journal, "we") : NULL;
    if (options->journal && !journal)
        cli_fail("cannot write %s: %m.", options->journal);
    return journal;
}

/* With no output, it runs the preload and prints the verdict. */
static _Noreturn void run_library(const Options *options, const char *text, const char *output)
{
    const Program *program = &options->program;
    Token token;
    Names names = {0};
    Bytes json = {0}, own = {0}, problem = {0};
    if (!token_read(text, &token, &names, &problem))
        cli_fail("the replay token is damaged: %s. Copy it whole from the report.", bytes_text(&problem));
    bytes_free(&token.departures);
    names_free(&names);
    for (const char **name = BYTES_ITEMS(&options->allowed_programs, const char *); name && *name; name++)
        bytes_append(&own, (const void *)(const char *[]){"--allow-run", *name}, 2 * sizeof *name);
    bytes_append_text(&json, "{");
    cli_add_text(&json, "output", output);
    cli_add_text(&json, "token", text);
    cli_add_text(&json, "host", token.host);
    cli_add_text(&json, "path", options->code ? NULL : program->path);
    cli_add_words(&json, "own", NULL, BYTES_ITEMS(&own, const char *), BYTES_COUNT(&own, const char *));
    cli_add_words(&json, "execArgv", NULL, program->exec_args, program->exec_arg_count);
    cli_add_words(&json, "args", NULL, program->args, program->arg_count);
    bytes_format(&json, "\"hasRecording\": %s}", options->har ? "true" : "false");
    bytes_free(&own);
    const char *argument = bytes_text(&json);
    Options command = {COMMAND_RUN,
                       {"[repro]", .library = "suite/repro-program", .args = &argument, .arg_count = 1},
                       runtime_find_host("node"),
                       .stack_size = options->stack_size};
    run_program(&command, &(RunHooks){0});
}

int command_repro(const Options *options)
{
    if (!options->output || !options->replay)
        cli_fail("repro needs -o OUT.cjs and --replay TOKEN. See 'rondo --help'.");
    if (strncmp(options->replay, "t1:", strlen("t1:")) == 0)
        cli_fail("that token is a test's. Use 'rondo test --replay TOKEN --repro OUT.cjs'.");
    cli_refuse_to_overwrite(options->output, options->program.path);
    run_library(options, options->replay, options->output);
}

static void confirm(const Options *options, Outcome *outcome)
{
    int ends[2], status = 0;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        cli_fail("cannot start the run on Node: %m.");
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        close(ends[0]);
        close(ends[1]);
        run_library(options, bytes_text(&outcome->token), NULL);
    }
    close(ends[1]);
    load_descriptor(ends[0], &outcome->confirmation);
    close(ends[0]);
    waitpid(child, &status, 0);
    if (status != 0 || !outcome->confirmation.length) {
        outcome->confirmation.length = 0;
        bytes_append_text(&outcome->confirmation, "not confirmed: the attempt was cut short");
    }
}

void confirm_failures(const Options *options, Report *report)
{
    for (size_t i = 0; i < report_count(report); i++) {
        if (report_leads_group(report, report_outcome(report, i)))
            confirm(options, report_outcome(report, i));
    }
}
