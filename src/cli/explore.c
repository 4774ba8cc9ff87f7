/* `rondo explore`, `rondo merge` and `rondo compare`: the commands that print a report. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/save.h"
#include "cli/commands.h"
#include "cli/pages.h"
#include "explore/jobs/shared_input.h"
#include "trace/own_files.h"

enum { EXPLORE_BUDGET = 10000, COMPARE_BUDGET = 3000, SEARCH_CALLBACK_LIMIT = 100000, CUT_SHORT = 3 };

static volatile sig_atomic_t interruptions;

static void on_interrupt(int number)
{
    interruptions++;
}

bool cli_is_capable_terminal(int descriptor)
{
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool cli_uses_colours(void)
{
    const char *no_colour = getenv("NO_COLOR");
    return cli_is_capable_terminal(STDOUT_FILENO) && !(no_colour && *no_colour);
}

static void show_progress(const Report *report)
{
    fprintf(stderr, "\r\033[K%.1f s: %llu orders, %zu outcomes, %zu failures; complete up to %lld departures",
            report->seconds, (unsigned long long)report->runs, report_count(report), report->failures.count,
            (long long)(report->complete_up_to > 0 ? report->complete_up_to : 0));
}

static uint64_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

SearchOptions cli_prepare_search(const Options *options, uint64_t budget)
{
    SearchOptions search = {
        .subject = {runtime_options_of(options), options->program, shared_input_new(),
                    .saves_no_points = options->no_saved_points},
        .budget = budget,
        .runs = options->runs,
        .jobs = options->jobs ? options->jobs : usable_cores(),
        .shard = options->shard,
        .shards = options->shards,
        .keep_going = options->keep_going,
        .must_agree = options->deterministic,
        .interrupted = &interruptions,
    };
    if (!search.subject.input)
        cli_fail("cannot start the search: %m.");
    Bounds *bounds = &search.subject.runtime.simulation.bounds;
    if (!options->bounds.callback_limit)
        bounds->callback_limit = SEARCH_CALLBACK_LIMIT;
    if (budget)
        search.subject.runtime.simulation.patience = (budget + 1) / 2;
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return search;
}

static void print(Bytes *text)
{
    if (text->failed)
        cli_fail("out of memory while writing the report.");
    if (fwrite(bytes_text(text), 1, text->length, stdout) != text->length || fflush(stdout) != 0)
        cli_fail("cannot write the report: %m.");
    bytes_free(text);
}

static _Noreturn void fail_with(Bytes *problem)
{
    fputs(bytes_text(problem), stderr);
    _exit(2);
}

static int publish(const Options *options, const Report *report)
{
    bool is_cut_short = options->require_complete && !report_is_complete(report);
    int status = report_has_failed(report)                        ? 1
                 : is_cut_short && report->stop != STOP_UNCHECKED ? CUT_SHORT
                 : report->unchecked.length                       ? 2
                                                                  : 0;
    Bytes text = {0};
    if (options->json)
        report_write_json(report, SIZE_MAX, &text);
    else
        report_write_text(report, cli_uses_colours(), &text);
    print(&text);
    if (options->junit) {
        report_write_junit(report, status != 0, &text);
        int saved = text.failed ? -ENOMEM : save_file(options->junit, text.data, text.length);
        if (saved < 0)
            cli_fail("cannot write %s: %s.", options->junit, strerror(-saved));
        bytes_free(&text);
    }
    if (status == 2)
        fprintf(stderr, "rondo: %.*s.\n", (int)report->unchecked.length, report->unchecked.data);
    return status;
}

void cli_refuse_to_overwrite(const char *output, const char *input)
{
    struct stat first, second;
    if (output && input && stat(output, &first) == 0 && stat(input, &second) == 0 && first.st_dev == second.st_dev &&
        first.st_ino == second.st_ino)
        cli_fail("%s is an input of this command, and would be lost. Name another file to write.", output);
}

static void refuse_to_share(const char *option, const char *path, const char *other_option, const char *other_path)
{
    if (path && other_path && strcmp(path, other_path) == 0)
        cli_fail("%s and %s both name %s. Give each a file of its own.", option, other_option, path);
}

static void watch_own_files(void *files, World *world)
{
    own_files_watch(files, world);
}

int command_explore(const Options *options)
{
    cli_refuse_to_overwrite(options->junit, options->program.path);
    cli_refuse_to_overwrite(options->junit, options->har);
    cli_refuse_to_overwrite(options->trace, options->program.path);
    refuse_to_share("--junit", options->junit, "--trace", options->trace);
    refuse_to_share("--junit", options->junit, "--map", options->map);
    refuse_to_share("--trace", options->trace, "--map", options->map);
    page_check_path(options, "--trace", options->trace);
    page_check_path(options, "--map", options->map);
    SearchOptions how = cli_prepare_search(options, options->budget ? options->budget
                                                    : options->runs ? 0
                                                                    : EXPLORE_BUDGET);
    OwnFiles own_files = {0};
    if (options->junit) {
        own_files_init(&own_files, options->junit);
        how.subject.runtime.prepare_world = watch_own_files;
        how.subject.runtime.prepare_data = &own_files;
    }
    how.explains_outputs = !options->json;
    how.keep_going |= options->map != NULL;
    how.plain_outcomes = options->map ? MOST_MAPPED_OUTCOMES : 0;
    how.progress = cli_is_capable_terminal(STDERR_FILENO) ? show_progress : NULL;
    Report report;
    Bytes problem = {0};
    bool searched = search(&how, &report, &problem);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    if (how.progress)
        fputs("\r\033[K", stderr);
    if (!searched)
        fail_with(&problem);

    bytes_append_text(&report.program, options->program.path);
    options_append_program(options, &report.arguments);
    if (options->confirm && !interruptions)
        confirm_failures(options, &report);
    int status = publish(options, &report);
    if (options->trace && page_of_failure(options, &how, &report) != 0)
        status = 2;
    if (options->map && page_of_map(options, &how, &report) != 0)
        status = 2;
    report_free(&report);
    return status == 0 && interruptions ? 128 + SIGINT : status;
}

int command_merge(const Options *options)
{
    Report whole = {0};
    Table seen = {0};
    for (size_t i = 0; i <= options->program.arg_count; i++) {
        const char *path = i == 0 ? options->program.path : options->program.args[i - 1];
        cli_refuse_to_overwrite(options->junit, path);
        Bytes text = {0}, problem = {0};
        int loaded = load_file(path, &text);
        if (loaded < 0)
            cli_fail("cannot read %s: %s.", path, strerror(-loaded));
        Report shard;
        const char *json = bytes_text(&text);
        /* A quote inside a string has a backslash before it, so only a key looks like these. */
        if (i == 0 && strstr(json, "\"tests\"") && !strstr(json, "\"outcomes\""))
            return command_test(options);
        if (options->baseline)
            cli_fail("--baseline is for the reports of 'rondo test'.");
        if (!report_read_json(&shard, json, text.length, &problem) || !report_merge(&whole, &seen, &shard, &problem))
            cli_fail("cannot merge %s: %s. Give the --json reports of one search's shards.", path,
                     bytes_text(&problem));
        report_free(&shard);
        bytes_free(&text);
    }
    report_end_merge(&whole, &seen);
    whole.must_agree |= options->deterministic;
    int status = publish(options, &whole);
    report_free(&whole);
    table_free(&seen);
    return status;
}

int command_compare(const Options *options)
{
    if (host_runs_pages(options->host))
        cli_fail("%s is a page, which only the browser host runs. Compare a script.", options->program.path);
    page_check_path(options, "--trace", options->trace);
    SearchOptions how = cli_prepare_search(options, (options->budget ? options->budget : COMPARE_BUDGET) / 3 + 1);
    how.keep_going = true;
    struct winsize window;
    size_t width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col >= 40 ? window.ws_col : 120;
    Comparison comparison;
    Bytes problem = {0};
    if (!compare_hosts(&how, width, cli_uses_colours(), &comparison, &problem))
        fail_with(&problem);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    print(&comparison.text);
    int status = options->trace ? page_of_hosts(options, &how, &comparison) : 0;
    comparison_free(&comparison);
    return status;
}
