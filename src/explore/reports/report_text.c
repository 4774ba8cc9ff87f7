/* The report for people: the verdict and its coverage, then the failures, then the outputs that pass. */
#include "explore/reports/lines.h"
#include "explore/reports/report.h"

enum { MOST_LINES = 24, MOST_ERROR_LINES = 40, MOST_REASONS = 12, CONTEXT_LINES = 2, WIDTH = 200 };

typedef enum Style { BOLD = 1, DIM = 2, RED = 31, GREEN = 32, YELLOW = 33 } Style;

const char *const KIND_WORDS[] = {
    [KIND_ALWAYS] = "it needs no other order",
    [KIND_RACE] = "it needs only another order",
    [KIND_SLOW] = "it needs something to be slow",
    [KIND_HANG] = "it leaves undone what the default order finishes",
    [KIND_NETWORK] =
        "it needs data on a socket, or a mock's answer, to be late or cut, which --network local rules out",
    [KIND_FAULT] = "it needs an operation to fail",
};

typedef struct Writer {
    const Report *report;
    Bytes *out;
    bool colours;
} Writer;

static void begin(const Writer *writer, Style style)
{
    if (writer->colours)
        bytes_format(writer->out, "\033[%dm", style);
}

static void end(const Writer *writer)
{
    bytes_append_text(writer->out, writer->colours ? "\033[0m" : "");
}

static void styled(const Writer *writer, Style style, const char *text)
{
    begin(writer, style);
    bytes_append_text(writer->out, text);
    end(writer);
}

static void write_number(Bytes *out, uint64_t number)
{
    if (number >= 1000)
        write_number(out, number / 1000);
    bytes_format(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static void write_count(Bytes *out, uint64_t count, const char *noun)
{
    write_number(out, count);
    bytes_format(out, " %s%s", noun, count == 1 ? "" : "s");
}

static void write_time(Bytes *out, uint64_t milliseconds)
{
    bool in_seconds = milliseconds && milliseconds % 1000 == 0;
    bytes_format(out, "%llu %s", (unsigned long long)(in_seconds ? milliseconds / 1000 : milliseconds),
                 in_seconds ? "s" : "ms");
}

static void write_coverage(const Report *report, Bytes *out)
{
    if (report->stop == STOP_MISSING_SHARDS) {
        bytes_append_text(out, "; not complete, because some shards are missing");
    } else if (report->stop == STOP_UNCHECKED || report->complete_up_to < 0) {
        bytes_append_text(out, "; not complete");
    } else if (report->hit_limit) {
        bytes_append_text(out, "; not complete, because a run was ended at the limit of callbacks");
    } else if (report->truncated) {
        bytes_append_text(out, "; not complete, because a run had more choices than the search follows");
    } else if (report->stop == STOP_FINISHED) {
        bytes_append_text(out, "; every order was run, but not every outcome was kept");
    } else {
        bytes_append_text(out, "; complete up to ");
        write_count(out, (uint64_t)report->complete_up_to, "departure");
    }
}

void report_write_verdict(const Report *report, Bytes *out)
{
    bool is_complete = report_is_complete(report);
    uint64_t orders = is_complete ? report->orders : report->runs;
    if (report_has_failed(report)) {
        if (report->failures.count)
            write_count(out, report->failures.count, "failure");
        else
            bytes_append_text(out, "the output depends on the order:");
        bytes_append_text(out, is_complete && orders > 1 ? " found in all " : " found in ");
        write_count(out, orders, "order");
    } else if (report->unchecked.length) {
        bytes_append_text(out, "no verdict");
        return;
    } else if (is_complete && orders == 1) {
        bytes_append_text(out, "the only order passes");
    } else {
        bytes_append_text(out, is_complete ? "all " : "no failure in ");
        write_count(out, orders, "order");
        bytes_append_text(out, is_complete ? " pass" : "");
        size_t outputs = report_count_outputs(report);
        if (outputs > 1) {
            bytes_append_text(out, report->runs_not_kept ? ", with over " : ", with ");
            write_count(out, outputs, "different output");
        } else if (orders > 1) {
            bytes_append_text(out, ", with 1 output");
        }
    }
    if (!is_complete && report->stop != STOP_FAILURE)
        write_coverage(report, out);
    if (report->shards > 1)
        bytes_format(out, " (shard %llu of %llu)", (unsigned long long)report->shard,
                     (unsigned long long)report->shards);
}

static void write_note(const Writer *writer, const char *before, const Bytes *note, const char *after)
{
    if (!note->length)
        return;
    begin(writer, YELLOW);
    bytes_append_text(writer->out, before);
    const char *line_end = memchr(note->data, '\n', note->length);
    lines_write(writer->out, (Span){note->data, line_end ? (size_t)(line_end - note->data) : note->length}, SIZE_MAX);
    end(writer);
    bytes_append_text(writer->out, after);
}

void report_write_bounds(const Bounds *bounds, Bytes *out)
{
    bytes_append_text(out, "latency ");
    write_time(out, bounds->latency);
    bytes_append_text(out, ", jitter ");
    write_time(out, bounds->jitter);
    if (bounds->stall) {
        bytes_append_text(out, ", stall ");
        write_time(out, bounds->stall);
    }
    if (bounds->faults) {
        bytes_append_text(out, ", fault ");
        faults_list(bounds->faults, out);
    }
    bytes_format(out, "%s%s%s%s, seed %llu", bounds->local_network ? ", local network" : "",
                 bounds->split_writes ? ", split writes" : "", bounds->any_source ? ", any source" : "",
                 bounds->early_input   ? ", early input"
                 : bounds->eager_input ? ", eager input"
                                       : "",
                 (unsigned long long)bounds->seed);
}

static void write_bounds(const Writer *writer)
{
    static const char *const stops[] = {
        [STOP_FAILURE] = "Stopped at the first failure; --keep-going looks for more.\n",
        [STOP_BUDGET] = "Stopped when the time was up; --budget gives more.\n",
        [STOP_RUNS] = "Stopped at the number of runs that --runs gave.\n",
        [STOP_INTERRUPTED] = "Interrupted.\n",
        [STOP_MISSING_SHARDS] = "",
        [STOP_UNCHECKED] = "",
        [STOP_FINISHED] = "",
    };
    const Report *report = writer->report;
    Bytes *out = writer->out;
    begin(writer, DIM);
    bytes_format(out, "Bounds: host %.*s, ", (int)report->host.length, report->host.data);
    report_write_bounds(&report->bounds, out);
    bytes_append_text(out, ".\n");
    for (int bit = 0, written = 0; CHANCE_NAMES[bit].name; bit++) {
        if (report->left_alone >> bit & 1)
            bytes_format(out, "%s%s", written++ ? "; " : "Not tried: ", CHANCE_NAMES[bit].words);
    }
    bytes_format(out, "%s%s", report->left_alone ? ".\n" : "", stops[report->stop]);
    end(writer);
    write_note(writer, "Not checked: ", &report->unchecked, ".\n");
    write_note(writer, "The program went on without something that it asked for: ", &report->lack, ".\n");
    write_note(writer, "The page listens for events that never fire here: ", &report->never_fired, ".\n");
    if (report_count(report) && report_outcome(report, 0)->end == END_IDLE && !report->unchecked.length)
        styled(writer, YELLOW, "The default order does not exit: it goes idle, still listening.\n");
}

static void write_line(const Writer *writer, const char *margin, Span line)
{
    bytes_append_text(writer->out, margin);
    lines_write(writer->out, line, WIDTH);
}

static void write_lines(const Writer *writer, const char *margin, Span text, size_t most)
{
    Bytes lines = {0};
    lines_split(text, &lines);
    size_t count = BYTES_COUNT(&lines, Span);
    while (count && !BYTES_ITEMS(&lines, Span)[count - 1].length)
        count--;
    for (size_t i = 0; i < count && i < most; i++) {
        write_line(writer, BYTES_ITEMS(&lines, Span)[i].length ? margin : "", BYTES_ITEMS(&lines, Span)[i]);
        bytes_append_text(writer->out, "\n");
    }
    if (count > most)
        bytes_format(writer->out, "%s(%zu more lines)\n", margin, count - most);
    bytes_free(&lines);
}

static bool is_near_change(const DiffLine *lines, size_t count, size_t index)
{
    for (size_t i = index > CONTEXT_LINES ? index - CONTEXT_LINES : 0; i < count && i <= index + CONTEXT_LINES; i++) {
        if (lines[i].change != LINE_KEPT)
            return true;
    }
    return false;
}

/* Marks what differs from the default order's output. */
static void write_difference(const Writer *writer, const Outcome *outcome)
{
    Bytes diff = {0};
    lines_diff(span_of(&report_outcome(writer->report, 0)->output), span_of(&outcome->output), &diff);
    const DiffLine *lines = BYTES_ITEMS(&diff, DiffLine);
    size_t count = BYTES_COUNT(&diff, DiffLine), written = 0;
    bool was_shown = true;
    for (size_t i = 0; i < count; i++) {
        bool is_shown = written < MOST_LINES && is_near_change(lines, count, i);
        if (is_shown) {
            Change change = lines[i].change;
            begin(writer, change == LINE_KEPT ? DIM : change == LINE_ADDED ? GREEN : RED);
            write_line(writer, change == LINE_KEPT ? "    " : change == LINE_ADDED ? "  + " : "  - ", lines[i].text);
            end(writer);
            bytes_append_text(writer->out, "\n");
            written++;
        } else if (was_shown) {
            styled(writer, DIM, "    ...\n");
        }
        was_shown = is_shown;
    }
    bytes_free(&diff);
}

static void write_cause(const Writer *writer, const Outcome *outcome)
{
    Bytes *out = writer->out;
    if (outcome->departures == 0) {
        bytes_append_text(out, "  It happens in the default order.\n");
        return;
    }
    bytes_append_text(out, "  It takes ");
    write_count(out, outcome->departures, "departure");
    bytes_append_text(out, " from the default order");
    if (outcome->delay) {
        bytes_append_text(out, ", and a delay of ");
        write_time(out, outcome->delay);
    }
    bytes_append_text(out, outcome->reasons.length ? ":\n" : ".\n");
    size_t number = 0;
    for (size_t at = 0; at < outcome->reasons.length && number < MOST_REASONS;
         at += strlen(outcome->reasons.data + at) + 1) {
        bytes_format(out, "    %zu. ", ++number);
        begin(writer, YELLOW);
        lines_write(out, (Span){outcome->reasons.data + at, strlen(outcome->reasons.data + at)}, (size_t)2 * WIDTH);
        end(writer);
        bytes_append_text(out, "\n");
    }
    if (number && number < outcome->departures)
        bytes_format(out, "    (and %llu more)\n", (unsigned long long)(outcome->departures - number));
}

void report_write_cause(const Outcome *outcome, Bytes *out)
{
    write_cause(&(Writer){.out = out}, outcome);
}

static void write_replay(const Writer *writer, const Outcome *outcome)
{
    const Bytes *arguments = &writer->report->arguments;
    bytes_append_text(writer->out, "  Replay it with:\n    ");
    begin(writer, BOLD);
    bytes_append_text(writer->out, "rondo run --replay ");
    bytes_append(writer->out, outcome->token.data, outcome->token.length);
    bytes_append(writer->out, arguments->data, arguments->length);
    end(writer);
    bytes_append_text(writer->out, "\n");
}

void report_write_failure(const Report *report, const Outcome *outcome, bool colours, Bytes *out)
{
    const Writer writer = {report, out, colours};
    begin(&writer, RED);
    begin(&writer, BOLD);
    bytes_format(out, "Failure (%s): %s\n", KIND_NAMES[outcome->kind], KIND_WORDS[outcome->kind]);
    end(&writer);
    bytes_append_text(out, "\n");
    if (outcome->error.length)
        write_lines(&writer, "  ", span_of(&outcome->error), MOST_ERROR_LINES);
    else
        bytes_format(out, "  The exit status is %d.\n", outcome->status);
    /* A runner's output would only repeat the error. */
    if (outcome->output_hash != report_outcome(report, 0)->output_hash &&
        !failure_test(span_of(&outcome->error)).data) {
        bytes_append_text(out, "\n  Its output, against the default order's:\n");
        write_difference(&writer, outcome);
    }
    bytes_append_text(out, "\n");
    write_cause(&writer, outcome);
    if (outcome->confirmation.length)
        bytes_format(out, "  It is %.*s.\n", (int)outcome->confirmation.length, outcome->confirmation.data);
    write_replay(&writer, outcome);
}

static void write_outputs(const Writer *writer)
{
    const Report *report = writer->report;
    size_t count = 0;
    for (size_t i = 0; i < report_count(report); i++)
        count += !report_outcome(report, i)->failed;
    if (count < 2)
        return;
    Bytes *out = writer->out;
    for (size_t i = 0, shown = 0; i < report_count(report) && shown < MOST_SHOWN_OUTPUTS; i++) {
        const Outcome *outcome = report_outcome(report, i);
        if (outcome->failed)
            continue;
        begin(writer, BOLD);
        bytes_format(out, "\nOutput %zu of ", ++shown);
        write_number(out, count);
        bytes_format(out, "%s%s\n", i == 0 ? ", in the default order" : "",
                     outcome->end == END_EXIT ? "" : " (it does not exit)");
        end(writer);
        if (i == 0) {
            write_lines(writer, "    ", outcome->output.length ? span_of(&outcome->output) : (Span){"(nothing)", 9},
                        MOST_LINES);
        } else {
            write_difference(writer, outcome);
            write_cause(writer, outcome);
            write_replay(writer, outcome);
        }
    }
    if (count > MOST_SHOWN_OUTPUTS) {
        bytes_append_text(out, "\n--json lists the other ");
        write_count(out, count - MOST_SHOWN_OUTPUTS, "output");
        bytes_append_text(out, ".\n");
    }
}

void report_write_text(const Report *report, bool colours, Bytes *out)
{
    const Writer writer = {report, out, colours};
    bool has_failed = report_has_failed(report);
    begin(&writer, has_failed ? RED : report_is_complete(report) ? GREEN : YELLOW);
    begin(&writer, BOLD);
    lines_write(out, span_of(&report->program), WIDTH);
    bytes_append_text(out, ": ");
    report_write_verdict(report, out);
    end(&writer);
    bytes_append_text(out, "\n");
    write_bounds(&writer);
    for (size_t i = 0; i < report_count(report); i++) {
        if (report_leads_group(report, report_outcome(report, i))) {
            bytes_append_text(out, "\n");
            report_write_failure(report, report_outcome(report, i), colours, out);
        }
    }
    if (report->stop != STOP_FAILURE || !report->failures.count)
        write_outputs(&writer);
}
