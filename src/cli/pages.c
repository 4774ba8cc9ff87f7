/* Each order is traced in a child, since only ending its process is sure to stop it. */
#include "cli/pages.h"

#include <errno.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/save.h"
#include "cli/commands.h"
#include "cli/trace_file.h"
#include "explore/jobs/shared_input.h"
#include "trace/export.h"
#include "trace/recorder.h"

/* Past either, a map gets no more leaves. */
enum { MOST_MAP_BYTES = 32 << 20, MOST_MAP_SECONDS = 10 };

typedef struct Page {
    const Options *options;
    const SearchOptions *search;
    const char *path;
    Bytes text;
    size_t runs;
    bool has_failed;
} Page;

typedef struct Replay {
    Trace trace; /* First, as the recorder needs. */
    SharedInput *shared_input;
    Bytes input;
    bool has_input;
    int pipe;
} Replay;

static int discard_output(void *data, int stream, const void *bytes, size_t length)
{
    return 0;
}

/* The search may have read all of the real one. */
static const char *read_input(void *data, size_t *length)
{
    Replay *replay = data;
    int status = replay->has_input ? 0 : shared_input_read(replay->shared_input, &replay->input);
    if (status < 0)
        cli_fail("cannot read standard input: %s.", strerror(-status));
    replay->has_input = true;
    *length = replay->input.length;
    return bytes_text(&replay->input);
}

static int send_run(void *data, Loop *loop, int status)
{
    Replay *replay = data;
    Recording *recording = &replay->trace.recording;
    if (!recording_close(recording))
        cli_fail("out of memory while writing the trace.");
    if (recording->own_files.output_is_own)
        cli_fail(OWN_FILE_REFUSAL, replay->trace.path);
    Bytes run = {0};
    export_run(recording, loop, status, &run);
    FILE *pipe = run.failed ? NULL : fdopen(replay->pipe, "w");
    return pipe && fwrite(run.data, 1, run.length, pipe) == run.length && fclose(pipe) == 0 ? 0 : 2;
}

static _Noreturn void trace_in_child(const Page *page, const Host *host, const char *token, int pipe)
{
    Options run = *page->options;
    run.host = host;
    run.replay = token;
    Replay replay = {.shared_input = page->search->subject.input, .pipe = pipe};
    trace_init(&replay.trace, &run, page->path);
    run_program(&run, &(RunHooks){&recorder_observer, &replay, discard_output, send_run, read_input});
}

static void add_run(Page *page, const Host *host, Bytes *token)
{
    int ends[2];
    if (page->has_failed || (page->has_failed = pipe(ends) != 0))
        return;
    if (page->runs++)
        bytes_append_text(&page->text, ",");
    else
        export_page_start(&page->text);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        trace_in_child(page, host, bytes_text(token), ends[1]);
    }
    close(ends[1]);
    int status = -1;
    bool received = child > 0 && load_descriptor(ends[0], &page->text) == 0;
    close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    page->has_failed = !received || status != 0;
}

/* `more` is as for export_page_end. */
static int finish_page(Page *page, Bytes *more)
{
    export_page_end(&page->text, bytes_text(more));
    page->text.failed |= more->failed;
    if (page->has_failed)
        fprintf(stderr, "rondo: the trace was not written to %s: the orders could not be run again.\n", page->path);
    bool saved = !page->has_failed && trace_save(page->path, &page->text);
    if (saved && page->options->open)
        trace_open_in_browser(page->path);
    bytes_free(&page->text);
    return saved ? 0 : 2;
}

void page_check_path(const Options *options, const char *option, const char *path)
{
    if (!path)
        return;
    if (trace_is_for_perfetto(path))
        cli_fail("%s writes a page. For Perfetto, use `rondo trace --replay TOKEN -o FILE.json`.", option);
    Trace trace;
    trace_init(&trace, options, path);
    if (!trace_check_path(&trace))
        _exit(2);
    recording_free(&trace.recording);
}

int page_of_failure(const Options *options, const SearchOptions *search, Report *report)
{
    Outcome *chosen = (Outcome *)report_disagreement(report);
    for (size_t i = report_count(report); i-- > 0;)
        chosen = report_leads_group(report, report_outcome(report, i)) ? report_outcome(report, i) : chosen;
    if (!chosen) {
        fprintf(stderr, "No order fails or differs, so %s was not written.\n", options->trace);
        return 0;
    }
    Page page = {options, search, options->trace};
    Bytes *default_token = &report_outcome(report, 0)->token;
    add_run(&page, options->host, &chosen->token);
    /* If the default order is the one that fails, there is no other to show. */
    if (strcmp(bytes_text(&chosen->token), bytes_text(default_token)) != 0)
        add_run(&page, options->host, default_token);
    return finish_page(&page, &(Bytes){0});
}

/* As `StoredMap` in viewer/overviews/format.ts. The report's first outcomes are those that have a run. */
static void describe_map(const Report *report, size_t leaves, Bytes *json)
{
    bytes_format(json, ",\"map\":{\"outcomeCount\":%zu,\"notTried\":{", report_count(report));
    for (int bit = 0, written = 0; CHANCE_NAMES[bit].name; bit++) {
        if (report->left_alone >> bit & 1) {
            bytes_format(json, "%s\"%s\":", written++ ? "," : "", CHANCE_NAMES[bit].name);
            escape_json(json, CHANCE_NAMES[bit].words, strlen(CHANCE_NAMES[bit].words));
        }
    }
    bytes_append_text(json, "},\"report\":");
    report_write_json(report, leaves, json);
    bytes_append_text(json, "}");
}

int page_of_map(const Options *options, const SearchOptions *search, Report *report)
{
    if (!report_count(report)) {
        fprintf(stderr, "rondo: no order was run to its end, so %s was not written.\n", options->map);
        return 2;
    }
    Page page = {options, search, options->map};
    size_t printed = 0;
    for (time_t start = time(NULL); !page.has_failed && page.runs < report_count(report);) {
        /* The default order and the first failure are worth any price. */
        if (page.runs >= 2 && (page.runs == MOST_MAPPED_OUTCOMES || page.text.length + printed > MOST_MAP_BYTES ||
                               time(NULL) - start > MOST_MAP_SECONDS))
            break;
        Outcome *outcome = report_outcome(report, page.runs);
        printed += outcome->output.length + outcome->error.length;
        add_run(&page, options->host, &outcome->token);
    }
    Bytes json = {0};
    describe_map(report, page.runs, &json);
    int status = finish_page(&page, &json);
    bytes_free(&json);
    return status;
}

int page_of_hosts(const Options *options, const SearchOptions *search, Comparison *comparison)
{
    Page page = {options, search, options->trace};
    for (size_t i = 0; i < COUNT_OF(comparison->tokens); i++) {
        if (comparison->tokens[i].length)
            add_run(&page, COMPARED_HOSTS[i], &comparison->tokens[i]);
    }
    return finish_page(&page, &comparison->json);
}
