#include "explore/reports/report.h"

const char *const END_NAMES[] = {"exit", "idle", "limit", "stuck", NULL};
const char *const STOP_NAMES[] = {"finished", "failure", "budget", "runs", "interrupted", "missing shards", NULL};

static uint64_t hash_line(const char *start, const char *end)
{
    const char *line_end = memchr(start, '\n', (size_t)(end - start));
    return hash_bytes(start, (size_t)((line_end ? line_end : end) - start));
}

/* An error's text opens with its file and line, or with its test's name. The message may hold values that vary. */
uint64_t failure_group(RunEnd end, int status, Span error)
{
    uint64_t group = hash_combine(end, (uint64_t)status);
    if (error.length && end == END_EXIT) {
        const char *text = error.data, *frame = memmem(text, error.length, "\n    at ", strlen("\n    at "));
        group = hash_combine(group, hash_line(text, text + error.length));
        group = hash_combine(group, frame ? hash_line(frame + 1, text + error.length) : 0);
    }
    return group | 1;
}

static uint64_t group_of(const Outcome *outcome)
{
    return failure_group(outcome->end, outcome->status, span_of(&outcome->error));
}

Outcome *report_find_outcome(Report *report, const Result *result, bool failed)
{
    uint64_t group = failure_group(result->end, result->status, failed ? result->failure : (Span){0});
    uint64_t key = hash_combine(result->output_hash, group) | 1;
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
                         .departures = UINT64_MAX};
    bytes_append(&outcome->output, result->output.data, result->output.length);
    bytes_append(&outcome->error, result->failure.data, failed ? result->failure.length : 0);
    report->kept_bytes += outcome->output.length + outcome->error.length + result->departures.length;
    if ((entry = table_put(&report->by_key, key)))
        entry->number = report_count(report) - 1;
    if (is_new_failure && (entry = table_put(&report->failures, group)))
        entry->number = report_count(report) - 1;
    return outcome;
}

void report_elect_leaders(Report *report)
{
    for (size_t i = 0; i < report_count(report); i++) {
        const Outcome *outcome = report_outcome(report, i);
        TableEntry *entry = outcome->failed ? table_find(&report->failures, group_of(outcome)) : NULL;
        const Outcome *leader = entry ? report_outcome(report, entry->number) : NULL;
        if (leader &&
            (outcome->departures < leader->departures ||
             (outcome->departures == leader->departures && outcome->reasons.length && !leader->reasons.length)))
            entry->number = i;
    }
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
        Bytes *texts[] = {&outcome->output, &outcome->error, &outcome->token, &outcome->reasons};
        for (size_t k = 0; k < COUNT_OF(texts); k++)
            bytes_free(texts[k]);
    }
    Bytes *lists[] = {&report->program, &report->arguments, &report->host, &report->outcomes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        bytes_free(lists[i]);
    table_free(&report->by_key);
    table_free(&report->failures);
}
