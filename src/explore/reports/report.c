#include "explore/reports/report.h"

const char *const END_NAMES[] = {"exit", "idle", "limit", "stuck", NULL};
const char *const STOP_NAMES[] = {"finished",    "failure",        "budget",    "runs",
                                  "interrupted", "missing shards", "unchecked", NULL};
const char *const KIND_NAMES[] = {"always", "race", "slow", "hang", "network", "fault", NULL};

const ChanceName CHANCE_NAMES[] = {
    {"latency", "operations that are slower still (--latency)"},
    {"stall", "a thread that stands still (--stall)"},
    {"network", "data that is late or cut on a socket, or the late answer of a mock (--network slow)"},
    {"cuts", "a read that ends anywhere inside a write (--split-writes)"},
    {"taskSources", "a younger task that goes first (--any-source)"},
    {"input", "input that races: it always waited for the page (--expect)"},
    {"random", "other random values (--seed)"},
    {"date", "other dates"},
    {"faults", "a file or a socket that fails (--fault)"},
    {"sharedMemory", "plain reads and writes of shared memory"},
    {"stop", "a worker that is stopped between two messages"},
    {"earlyInput", "input while the page is loading (--early-input)"},
    {"hiddenInput", "input that races on a hidden element"},
    {0},
};

static uint64_t hash_line(const char *start, const char *end)
{
    const char *line_end = memchr(start, '\n', (size_t)(end - start));
    return hash_bytes(start, (size_t)((line_end ? line_end : end) - start));
}

/* An error's text opens with its file and line, or with its test's name. The message may hold values that vary. */
uint64_t failure_group(int status, Span error)
{
    if (!error.length)
        return hash_scramble((uint64_t)status) | 1;
    const char *text = error.data, *frame = memmem(text, error.length, "\n    at ", strlen("\n    at "));
    return hash_combine(hash_line(text, text + error.length), frame ? hash_line(frame + 1, text + error.length) : 0) |
           1;
}

Span failure_test(Span error)
{
    static const char *const openings[] = {"test failed: ", "test unfinished: "};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        size_t length = strlen(openings[i]);
        if (error.length < length || memcmp(error.data, openings[i], length) != 0)
            continue;
        const char *name = (const char *)error.data + length, *end = memchr(name, '\n', error.length - length);
        return (Span){name, end ? (size_t)(end - name) : error.length - length};
    }
    return (Span){0};
}

static uint64_t group_of(const Outcome *outcome)
{
    return failure_group(outcome->status, span_of(&outcome->error));
}

static uint64_t key_of(uint64_t output_hash, RunEnd end, int status, uint64_t group)
{
    return hash_combine(hash_combine(output_hash, group), hash_combine(end, (uint64_t)status)) | 1;
}

Outcome *report_find_outcome(Report *report, const Result *result, const Span *error)
{
    bool failed = error != NULL;
    uint64_t group = failure_group(result->status, failed ? *error : (Span){0});
    uint64_t key = key_of(result->output_hash, result->end, result->status, group);
    TableEntry *entry = table_find(&report->by_key, key);
    if (entry)
        return report_outcome(report, entry->number);

    bool is_new_failure = failed && !table_find(&report->failures, group) && report->failures.count < MOST_FAILURES;
    bool has_room = report_count(report) < MOST_OUTCOMES && report->kept_bytes < MOST_OUTCOME_BYTES;
    Outcome *outcome = has_room || is_new_failure ? bytes_extend(&report->outcomes, sizeof(Outcome)) : NULL;
    if (!outcome)
        return NULL;
    *outcome = (Outcome){.output_is_cut = result->output_is_cut,
                         .failed = failed,
                         .status = result->status,
                         .end = result->end,
                         .output_hash = result->output_hash,
                         .need = NEED_NETWORK,
                         .departures = UINT64_MAX};
    bytes_append(&outcome->output, result->output.data, result->output.length);
    if (failed)
        bytes_append(&outcome->error, error->data, error->length);
    report->kept_bytes += outcome->output.length + outcome->error.length + result->departures.length;
    if ((entry = table_put(&report->by_key, key)))
        entry->number = report_count(report) - 1;
    if (is_new_failure && (entry = table_put(&report->failures, group)))
        entry->number = report_count(report) - 1;
    return outcome;
}

bool outcome_is_plainer(const Outcome *first, const Outcome *second)
{
    if (first->need != second->need)
        return first->need < second->need;
    bool first_is_told = first->reasons.length || !first->departures;
    if (first_is_told != (second->reasons.length || !second->departures))
        return first_is_told;
    return first->departures != second->departures ? first->departures < second->departures
                                                   : first->delay < second->delay;
}

void report_elect_leaders(Report *report)
{
    for (size_t i = 0; i < report_count(report); i++) {
        const Outcome *outcome = report_outcome(report, i);
        TableEntry *entry = outcome->failed ? table_find(&report->failures, group_of(outcome)) : NULL;
        if (entry && outcome_is_plainer(outcome, report_outcome(report, entry->number)))
            entry->number = i;
    }
}

void report_sort(Report *report)
{
    enum { KINDS = KIND_FAULT + 1, PASSES = 2 * KINDS };
    report_elect_leaders(report);
    Bytes sorted = {0}, leads = {0};
    for (int rank = -1; rank <= PASSES; rank++) {
        for (size_t i = 0; i < report_count(report); i++) {
            const Outcome *outcome = report_outcome(report, i);
            if (rank != -1 && (i == 0 || outcome->failed == (rank == PASSES)))
                continue;
            bool is_leader = report_leads_group(report, outcome);
            if (rank == -1 ? i == 0 : rank == PASSES || rank == (int)outcome->kind + (is_leader ? 0 : KINDS)) {
                bytes_append(&sorted, outcome, sizeof *outcome);
                bytes_append(&leads, &is_leader, sizeof is_leader);
            }
        }
    }
    if (!sorted.failed && !leads.failed && sorted.length)
        memcpy(report->outcomes.data, sorted.data, sorted.length);
    for (size_t i = 0; !sorted.failed && !leads.failed && i < report_count(report); i++) {
        const Outcome *outcome = report_outcome(report, i);
        uint64_t group = group_of(outcome);
        TableEntry *entry =
            table_find(&report->by_key, key_of(outcome->output_hash, outcome->end, outcome->status, group));
        if (entry)
            entry->number = i;
        if (BYTES_ITEMS(&leads, bool)[i])
            table_find(&report->failures, group)->number = i;
    }
    bytes_free(&sorted);
    bytes_free(&leads);
}

size_t report_count_outputs(const Report *report)
{
    Table seen = {0};
    for (size_t i = 0; i < report_count(report); i++)
        table_put(&seen, hash_scramble(report_outcome(report, i)->output_hash) | 1);
    size_t count = seen.count;
    table_free(&seen);
    return count;
}

bool report_leads_group(const Report *report, const Outcome *outcome)
{
    TableEntry *entry = outcome->failed ? table_find(&report->failures, group_of(outcome)) : NULL;
    return entry && report_outcome(report, entry->number) == outcome;
}

bool report_is_complete(const Report *report)
{
    return report->stop == STOP_FINISHED && !report->truncated && !report->hit_limit && !report->runs_not_kept;
}

const Outcome *report_disagreement(const Report *report)
{
    for (size_t i = 1; i < report_count(report); i++) {
        if (report_outcome(report, i)->output_hash != report_outcome(report, 0)->output_hash)
            return report_outcome(report, i);
    }
    return NULL;
}

bool report_has_failed(const Report *report)
{
    return report->failures.count > 0 || (report->must_agree && report_disagreement(report));
}

void report_free(Report *report)
{
    for (size_t i = 0; i < report_count(report); i++) {
        Outcome *outcome = report_outcome(report, i);
        Bytes *texts[] = {&outcome->output, &outcome->error, &outcome->token, &outcome->reasons,
                          &outcome->confirmation};
        for (size_t k = 0; k < COUNT_OF(texts); k++)
            bytes_free(texts[k]);
    }
    Bytes *lists[] = {&report->program,     &report->arguments, &report->host,    &report->lack,
                      &report->never_fired, &report->unchecked, &report->outcomes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        bytes_free(lists[i]);
    table_free(&report->by_key);
    table_free(&report->failures);
}
