/* The rule behind a difference is found by experiment: one host is given a single rule of the other, and runs again. */
#include "explore/compare.h"

#include "base/escape.h"
#include "explore/reports/lines.h"
#include "hosts/hosts.h"

enum { NODE, NODE10, BROWSER, MOST_ROWS = 200, ROWS_BEFORE_DIFFERENCE = 20 };

const Host *const COMPARED_HOSTS[] = {&node_host, &node10_host, &browser_host};

typedef struct Column {
    const Host *host;
    Report report;
    Bytes problem;
    Bytes lines; /* Of Span: the default order's output, and then how it ended if that is news. */
    Bytes ending;
} Column;

typedef struct Rule {
    size_t offset, size; /* In a Host. */
    const char *name;    /* By which viewer/overviews/words-zh.ts translates it. */
    const char *words;
} Rule;

#define RULE(field, words)                                                                                             \
    {                                                                                                                  \
        offsetof(Host, field), sizeof(((Host *)NULL)->field), #field, words                                            \
    }

static const Rule node10_rules[] = {
    RULE(rules.drains_between_callbacks, "node runs ticks and microtasks after each timer and each immediate; node10 "
                                         "only after a whole list of timers or batch of immediates"),
    RULE(rules.await_wraps_promises, "on node, awaiting a promise takes one microtask; on node10 it takes three, "
                                     "because await wraps the promise in another"),
    RULE(rules.read_file_steps, "a small readFile is one trip through the thread pool on node, and four on node10"),
    RULE(rules.write_file_steps, "a writeFile is one trip through the thread pool on node, and three on node10"),
    RULE(rules.whole_delays, "node cuts a delay to whole milliseconds before it picks the timer's list; node10 keeps a "
                             "list for each exact delay"),
    RULE(rules.unref_leaves_list, "on node10, unref() moves a timer out of its list; on node it keeps its place"),
    RULE(rules.rejection_is_fatal,
         "an unhandled rejection is an uncaught exception on node, and only a warning on node10"),
    RULE(rules.throw_stops_interval, "an interval whose callback throws goes on under node, and stops under node10"),
    RULE(rules.throw_defers_ticks,
         "after a tick throws, node leaves the other ticks until after the next callback; node10 runs them at once"),
    RULE(rules.drains_after_script_throw,
         "after the script throws, node runs its ticks as usual; node10 leaves them until after the next callback"),
    RULE(rules.has_exception_monitor, "node10 has no uncaughtExceptionMonitor event"),
    RULE(rules.warns_of_small_delays, "node warns of a negative or NaN delay; node10 does not"),
    RULE(
        rules.bad_callback_code,
        "a callback that is no function has the code ERR_INVALID_ARG_TYPE on node, and ERR_INVALID_CALLBACK on node10"),
    RULE(rules.classic_streams,
         "node's streams finish and fail in a later tick, and destroy themselves; node10's do so at once, and stay"),
    RULE(rules.announces_spawn, "a child process has no spawn event on node10"),
    RULE(turn, "timers end each turn on node, which reads the clock once for the phase; on node10 they open it, and "
               "each list reads the clock again"),
    {0},
};

static const Rule browser_rules[] = {
    RULE(rules.timer_objects, "node's timers are objects and wait at least 1 ms; a browser's are numbers, and wait 0 "
                              "ms until they nest five deep, then 4 ms"),
    RULE(rules.checkpoints_on_empty_stack, "a browser runs microtasks after each listener that leaves the stack empty; "
                                           "node only after the whole dispatch"),
    RULE(rules.rethrows_listener_errors,
         "a browser reports a listener's error at once; node throws it again in a tick"),
    RULE(rules.has_capture_phase,
         "a browser runs capturing listeners first; node runs all in the order of their adding"),
    RULE(rules.false_cancels_event, "a handler that returns false cancels the event in a browser, and not on node"),
    RULE(rules.reads_take_a_task, "reading a Blob or a body takes a task in a browser, and only microtasks on node"),
    RULE(rules.deadlines_keep_alive,
         "node can end before AbortSignal.timeout or Atomics.waitAsync times out; a page waits for them"),
    RULE(rules.follows_web_idl, "the two check the arguments of web APIs, and word their errors, differently"),
    {0},
};

static const Outcome *default_outcome(const Column *column)
{
    return report_count(&column->report) && !column->problem.length ? report_outcome(&column->report, 0) : NULL;
}

static void run_column(Column *column, SearchOptions options, const Host *host)
{
    *column = (Column){.host = host};
    options.subject.runtime.host = host;
    search(&options, &column->report, &column->problem);
    const Outcome *outcome = default_outcome(column);
    if (outcome)
        lines_split(span_of(&outcome->output), &column->lines);
    if (!outcome)
        bytes_append_text(&column->ending, "(cannot run)");
    else if (outcome->end != END_EXIT)
        bytes_format(&column->ending, "(%s)", END_NAMES[outcome->end]);
    else if (outcome->status)
        bytes_format(&column->ending, "(exit status %d)", outcome->status);
    lines_split(span_of(&column->ending), &column->lines);
}

static void free_column(Column *column)
{
    report_free(&column->report);
    bytes_free(&column->problem);
    bytes_free(&column->lines);
    bytes_free(&column->ending);
}

static size_t row_count(const Column *column)
{
    return BYTES_COUNT(&column->lines, Span);
}

static Span line_at(const Column *column, size_t row)
{
    return row < row_count(column) ? BYTES_ITEMS(&column->lines, Span)[row] : (Span){0};
}

static bool rows_differ(const Column *first, const Column *second, size_t row)
{
    return (row < row_count(first)) != (row < row_count(second)) ||
           !lines_equal(line_at(first, row), line_at(second, row));
}

/* SIZE_MAX if there is none. */
static size_t first_difference(const Column *first, const Column *second)
{
    for (size_t row = 0; row < row_count(first) || row < row_count(second); row++) {
        if (rows_differ(first, second, row))
            return row;
    }
    return SIZE_MAX;
}

/* The first rule which, given to `changed`, takes away its difference from `other` at this row; or else moves it. */
static const Rule *find_rule(SearchOptions options, const Rule *rules, const Column *changed, const Column *other,
                             size_t row)
{
    options.runs = options.jobs = 1;
    const Rule *has_effect = NULL;
    for (const Rule *rule = rules; rule->words; rule++) {
        Host host = *changed->host;
        memcpy((char *)&host + rule->offset, (const char *)other->host + rule->offset, rule->size);
        Column trial;
        run_column(&trial, options, &host);
        bool explains = first_difference(&trial, other) > row;
        if (!has_effect && first_difference(&trial, changed) <= row)
            has_effect = rule;
        free_column(&trial);
        if (explains)
            return rule;
    }
    return has_effect;
}

/* The line of an error's text that has its name and its message. */
static Span error_line(const Column *column)
{
    const Outcome *outcome = default_outcome(column);
    Bytes lines = {0};
    lines_split(span_of(outcome ? &outcome->error : &column->problem), &lines);
    Span found = {0};
    for (size_t i = BYTES_COUNT(&lines, Span); i-- > 0;) {
        Span line = BYTES_ITEMS(&lines, Span)[i];
        if (!outcome || memmem(line.data, line.length, "Error: ", strlen("Error: ")))
            found = line;
    }
    bytes_free(&lines);
    return found;
}

static bool lacks_api(const Column *column)
{
    static const char *const signs[] = {"not defined", "Failed to resolve module", "outside a module",
                                        "Unexpected token 'export'", "only valid in async functions"};
    Span line = error_line(column);
    for (size_t i = 0; line.length && i < COUNT_OF(signs); i++) {
        if (memmem(line.data, line.length, signs[i], strlen(signs[i])))
            return true;
    }
    return !default_outcome(column);
}

static void append_json_field(Bytes *json, const char *name, Span text)
{
    bytes_format(json, ",\"%s\":", name);
    escape_json(json, text.length ? text.data : "", text.length);
}

/* Why `other` differs from node, if it does. */
static void explain(const SearchOptions *options, const Column *node, const Column *other, Comparison *comparison)
{
    static const Rule lack = {.name = "lack"}, unknown = {.name = "unknown", "no single rule accounts for it"};
    static const Rule fatal_errors = {
        .name = "fatal_errors",
        "an uncaught error or an unhandled rejection ends a Node program, while a page goes on"};
    static const Rule phases = {.name = "phases",
                                "not by a single rule. A browser runs its oldest task next while Node goes by phases, "
                                "and their APIs differ"};
    size_t row = first_difference(node, other);
    if (row == SIZE_MAX)
        return;
    const Column *lacking = lacks_api(other) ? other : lacks_api(node) ? node : NULL;
    bool is_browser = host_runs_pages(other->host);
    if (lacking && !is_browser && default_outcome(lacking))
        lacking = NULL;
    const Rule *rule = lacking      ? &lack
                       : is_browser ? find_rule(*options, browser_rules, other, node, row)
                                    : find_rule(*options, node10_rules, node, other, row);
    if (!rule)
        rule = !is_browser ? &unknown : default_outcome(node)->failed ? &fatal_errors : &phases;

    Bytes *text = &comparison->text, *json = &comparison->json;
    bytes_format(text, "node and %s first differ at line %zu: ", other->host->name, row + 1);
    bytes_format(json, ",\"difference\":{\"line\":%zu,\"rule\":\"%s\"", row + 1, rule->name);
    if (lacking) {
        bytes_format(text, "the program uses something that %s does not have.\n  ", lacking->host->name);
        lines_write(text, error_line(lacking), SIZE_MAX);
        bytes_append_text(text, "\n");
        bytes_format(json, ",\"lacking\":\"%s\"", lacking->host->name);
    } else {
        bytes_format(text, "%s.\n", rule->words);
    }
    append_json_field(json, "text", lacking ? error_line(lacking) : (Span){rule->words, strlen(rule->words)});
    bytes_append_text(json, "}");
}

static void write_row(const Span *cells, const char *margin, size_t width, Bytes *out)
{
    bytes_append_text(out, margin);
    for (size_t i = 0; i < HOST_COUNT; i++) {
        size_t used = lines_write(out, cells[i], width);
        bytes_format(out, "%*s", (int)(width + 3 - used), "");
    }
    while (out->length && out->data[out->length - 1] == ' ')
        out->length--;
}

static void write_table(const Column *columns, size_t width, bool colours, Bytes *out)
{
    size_t rows = 0, longest = strlen("browser"), first = SIZE_MAX;
    Span cells[HOST_COUNT];
    for (size_t i = 0; i < HOST_COUNT; i++) {
        rows = row_count(&columns[i]) > rows ? row_count(&columns[i]) : rows;
        for (size_t row = 0; row < row_count(&columns[i]); row++)
            longest = line_at(&columns[i], row).length > longest ? line_at(&columns[i], row).length : longest;
        size_t difference = first_difference(&columns[NODE], &columns[i]);
        first = difference < first ? difference : first;
        cells[i] = (Span){columns[i].host->name, strlen(columns[i].host->name)};
    }
    width = (width - 8) / HOST_COUNT < longest ? (width - 8) / HOST_COUNT : longest;
    bytes_append_text(out, colours ? "\033[1m" : "");
    write_row(cells, "  ", width, out);
    bytes_append_text(out, colours ? "\033[0m\n" : "\n");

    size_t start =
        rows > MOST_ROWS && first != SIZE_MAX && first > ROWS_BEFORE_DIFFERENCE ? first - ROWS_BEFORE_DIFFERENCE : 0;
    if (start)
        bytes_format(out, "  (%zu equal lines)\n", start);
    for (size_t row = start; row < rows && row < start + MOST_ROWS; row++) {
        bool differs =
            rows_differ(&columns[NODE], &columns[NODE10], row) || rows_differ(&columns[NODE], &columns[BROWSER], row);
        for (size_t i = 0; i < HOST_COUNT; i++)
            cells[i] = line_at(&columns[i], row);
        bytes_append_text(out, colours && differs ? "\033[33m" : "");
        write_row(cells, differs ? "* " : "  ", width, out);
        bytes_append_text(out, colours && differs ? "\033[0m\n" : "\n");
    }
    if (rows > start + MOST_ROWS)
        bytes_format(out, "  (%zu more lines)\n", rows - start - MOST_ROWS);
}

static void write_freedom(const Column *column, Bytes *out)
{
    const Report *report = &column->report;
    const char *name = column->host->name;
    size_t outputs = report_count_outputs(report);
    if (default_outcome(column) && outputs > 1)
        bytes_format(out,
                     "%s has more than one legal output: %s%zu. The table shows its default; 'rondo explore --host %s' "
                     "shows the others.\n",
                     name, report_is_complete(report) ? "" : "at least ", outputs, name);
    else if (default_outcome(column) && !report_is_complete(report))
        bytes_format(out, "%s showed one output in %llu orders, but has more orders than that.\n", name,
                     (unsigned long long)report->runs);
}

static void write_columns(const SearchOptions *options, const Column *columns, Comparison *comparison)
{
    Bytes *json = &comparison->json;
    size_t before = comparison->text.length;
    bytes_append_text(json, ",\"comparison\":[");
    for (size_t i = 0; i < HOST_COUNT; i++) {
        const Column *column = &columns[i];
        const Outcome *outcome = default_outcome(column);
        if (outcome)
            bytes_append(&comparison->tokens[i], outcome->token.data, outcome->token.length);
        bytes_format(json, "%s{\"host\":\"%s\",\"outputs\":%zu,\"complete\":%s", i ? "," : "", column->host->name,
                     report_count_outputs(&column->report), report_is_complete(&column->report) ? "true" : "false");
        append_json_field(json, "error", error_line(column));
        explain(options, &columns[NODE], column, comparison);
        bytes_append_text(json, "}");
    }
    bytes_append_text(json, "]");
    if (comparison->text.length == before)
        bytes_append_text(&comparison->text, "The three hosts agree.\n");
}

bool compare_hosts(const SearchOptions *options, size_t width, bool colours, Comparison *comparison, Bytes *problem)
{
    *comparison = (Comparison){0};
    Column columns[HOST_COUNT];
    bool some_host_runs = false;
    for (size_t i = 0; i < HOST_COUNT; i++) {
        run_column(&columns[i], *options, COMPARED_HOSTS[i]);
        some_host_runs |= default_outcome(&columns[i]) != NULL;
    }
    if (some_host_runs) {
        write_table(columns, width, colours, &comparison->text);
        bytes_append_text(&comparison->text, "\n");
        write_columns(options, columns, comparison);
    } else if (columns[NODE].problem.length) {
        bytes_append(problem, columns[NODE].problem.data, columns[NODE].problem.length);
    } else {
        bytes_append_text(problem, "rondo: the program did not end in time on any host. Raise --budget.\n");
    }
    for (size_t i = 0; i < HOST_COUNT; i++) {
        write_freedom(&columns[i], &comparison->text);
        free_column(&columns[i]);
    }
    return some_host_runs;
}

void comparison_free(Comparison *comparison)
{
    bytes_free(&comparison->text);
    bytes_free(&comparison->json);
    for (size_t i = 0; i < HOST_COUNT; i++)
        bytes_free(&comparison->tokens[i]);
}
