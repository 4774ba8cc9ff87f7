#include "suite/walk.h"

#include <libgen.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/shelf.h"
#include "explore/jobs/restart.h"
#include "explore/jobs/rewind.h"
#include "schedule/explain.h"
#include "schedule/journal.h"

enum { MOST_LAST_WORDS = 4096 };

static const PartType WALK_PART = {sizeof(Walk *)};

Walk *walk_of(JSContext *ctx)
{
    return *(Walk **)parts_get(&engine_of(ctx)->parts, &WALK_PART);
}

void walk_tell(const char *line, size_t length)
{
    if (fwrite(line, 1, length, stdout) != length || putchar('\n') == EOF || fflush(stdout) != 0)
        _exit(2);
}

void walk_add_text(Bytes *json, const char *key, const char *text, size_t length)
{
    bytes_format(json, ", \"%s\": ", key);
    escape_json(json, text, length);
}

static void tell_and_free(Bytes *record)
{
    bytes_append_text(record, "}");
    walk_tell(record->data, record->length);
    bytes_free(record);
}

static int hear_output(void *data, int stream, const void *bytes, size_t length)
{
    Walk *walk = data;
    if (walk->shows_output) {
        Bytes record = {0};
        bytes_format(&record, "{\"type\": \"output\", \"stream\": %d", stream);
        walk_add_text(&record, "text", bytes, length);
        tell_and_free(&record);
    } else if (stream == STDERR_FILENO) {
        if (walk->last_words.length > MOST_LAST_WORDS)
            walk->last_words.length = 0;
        bytes_append(&walk->last_words, bytes, length < MOST_LAST_WORDS ? length : MOST_LAST_WORDS);
    }
    return 0;
}

static const char *read_nothing(void *data, size_t *length)
{
    *length = 0;
    return "";
}

static void add_path(Bytes *record, const Schedule *schedule)
{
    Bytes text = {0};
    const Departure *misfit = schedule_misfit(schedule);
    if (misfit) {
        explain_misfit(&text, schedule, misfit);
    } else {
        Outcome outcome = {.delay = schedule->findings.facts.delay};
        explain_path(&outcome.reasons, schedule);
        for (size_t at = 0; at < outcome.reasons.length; at++)
            outcome.departures += outcome.reasons.data[at] == '\0';
        report_write_cause(&outcome, &text);
        bytes_free(&outcome.reasons);
    }
    walk_add_text(record, misfit ? "misfit" : "cause", text.data, text.length);
    bytes_free(&text);
}

static Bytes *failure_of(Walk *walk, Loop *loop)
{
    Findings *findings = &walk->schedule.findings;
    if (loop->end == END_REFUSED)
        return &loop->failure;
    if (findings->facts.blames_lack)
        return &findings->lack;
    return findings->failures.length ? &findings->failures : loop->failure.length ? &loop->failure : &walk->last_words;
}

static _Noreturn void finish(Loop *loop, void *data)
{
    Walk *walk = data;
    bool is_rondos = loop->end == END_REFUSED || walk->schedule.findings.facts.blames_lack;
    const char *failure = bytes_text(failure_of(walk, loop));
    Bytes record = {0};
    bytes_format(&record, "{\"type\": \"stop\", \"isRondos\": %s, \"exits\": %s, \"status\": %d",
                 is_rondos ? "true" : "false", loop->end == END_EXIT ? "true" : "false", loop->status & 0xff);
    walk_add_text(&record, "failure", failure, strlen(failure));
    if (walk->shows_output)
        add_path(&record, &walk->schedule);
    if (walk->schedule.journal && !journal_close(&walk->schedule))
        _exit(2);
    tell_and_free(&record);
    _exit(0);
}

/* Having this is what makes the run name its operations. */
static void stay(Schedule *schedule)
{
}

static size_t count_alternatives(Schedule *schedule, const Choice *choice)
{
    ((Walk *)schedule->steering.data)->alternatives += choice->count - 1;
    return 0;
}

void walk_run(const WalkOptions *options)
{
    restart_die_with_parent();
    rewind_prepare();
    Walk walk = {.options = options};
    snprintf(walk.folder, sizeof walk.folder, "%s", options->search.subject.program.args[0]);
    dirname(walk.folder);
    char shelf[PATH_MAX];
    snprintf(shelf, sizeof shelf, "%s/shelf", walk.folder);
    walk.schedule.shelf = shelf_open(shelf);
    walk.schedule.shares_shelf = true;
    walk.schedule.steering = (Steering){.before_first_choice = stay, .strategy = count_alternatives, .data = &walk};
    walk.schedule.journal = options->journal;
    RuntimeOptions setup = options->search.subject.runtime;
    if (options->replay && token_read(options->replay, &walk.token, &walk.schedule.names, &walk.last_words)) {
        /* These hold only for the token's own test. */
        Bounds *bounds = &setup.simulation.bounds;
        Bounds given = *bounds;
        *bounds = walk.token.bounds;
        bounds->callback_limit = given.callback_limit;
        bounds->stops = given.stops;
        bounds->must_exit = bounds->must_finish = bounds->awaits = 0;
    }
    setup.real.owns_process = true;
    setup.simulation.schedule = &walk.schedule;
    setup.simulation.write = hear_output;
    setup.simulation.read_input = read_nothing;
    setup.simulation.data = setup.stopped_data = &walk;
    setup.stopped = finish;
    walk.runtime = runtime_new(&setup);
    Walk **slot = walk.runtime ? parts_get(&walk.runtime->loop->engine.parts, &WALK_PART) : NULL;
    if (!slot)
        _exit(2);
    *slot = &walk;
    runtime_start(walk.runtime, &options->search.subject.program);
    rondo_run(walk.runtime);
    /* In an order of a search, this is no longer `finish`. */
    walk.runtime->setup.stopped(walk.runtime->loop, walk.runtime->setup.stopped_data);
    _exit(2);
}
