/* Joins the reports of shards. */
#include "explore/reports/report.h"

enum { MOST_LISTED = 10 };

static bool same_text(const Bytes *first, const Bytes *second)
{
    return first->length == second->length && (!first->length || memcmp(first->data, second->data, first->length) == 0);
}

static void swap(Bytes *first, Bytes *second)
{
    Bytes kept = *first;
    *first = *second;
    *second = kept;
}

static void merge_outcome(Report *whole, Outcome *part)
{
    Result result = {.end = part->end,
                     .status = part->status,
                     .output_hash = part->output_hash,
                     .output_is_cut = part->output_is_cut,
                     .output = span_of(&part->output)};
    Span error = span_of(&part->error);
    Outcome *outcome = report_find_outcome(whole, &result, part->failed ? &error : NULL);
    if (!outcome) {
        whole->runs_not_kept += part->runs;
        return;
    }
    outcome->runs += part->runs;
    if (outcome_is_plainer(part, outcome)) {
        outcome->kind = part->kind;
        outcome->need = part->need;
        outcome->departures = part->departures;
        outcome->delay = part->delay;
        swap(&outcome->token, &part->token);
        swap(&outcome->reasons, &part->reasons);
        swap(&outcome->confirmation, &part->confirmation);
        swap(&outcome->error, &part->error);
    }
}

bool report_merge(Report *whole, Table *seen, Report *shard, Bytes *problem)
{
    if (seen->count) {
        /* How long a callback may compute is no part of what was searched. */
        shard->bounds.stuck_after = whole->bounds.stuck_after;
        /* Shards of which only some have seen a worker stopped have divided different trees. */
        shard->left_alone |= shard->bounds.stops != whole->bounds.stops ? CHANCE_STOP : 0;
        shard->truncated |= shard->bounds.stops != whole->bounds.stops;
        shard->bounds.stops = whole->bounds.stops;
    }
    if (!seen->count) {
        *whole = (Report){.bounds = shard->bounds, .shards = shard->shards, .complete_up_to = INT64_MAX};
        swap(&whole->program, &shard->program);
        swap(&whole->arguments, &shard->arguments);
        swap(&whole->host, &shard->host);
    } else if (!same_text(&whole->arguments, &shard->arguments) || !same_text(&whole->host, &shard->host) ||
               whole->shards != shard->shards || memcmp(&whole->bounds, &shard->bounds, sizeof(Bounds)) != 0) {
        bytes_append_text(problem, "it is of another search: its program, its options or its number of shards differ");
        return false;
    }
    if (table_find(seen, shard->shard) || !table_put(seen, shard->shard)) {
        bytes_format(problem, "shard %llu has been given already", (unsigned long long)shard->shard);
        return false;
    }

    whole->runs += shard->runs;
    whole->orders += shard->orders;
    whole->runs_not_kept += shard->runs_not_kept;
    whole->seconds = shard->seconds > whole->seconds ? shard->seconds : whole->seconds;
    whole->truncated |= shard->truncated;
    whole->hit_limit |= shard->hit_limit;
    whole->left_alone |= shard->left_alone;
    if (!whole->lack.length)
        swap(&whole->lack, &shard->lack);
    if (whole->never_fired.length < shard->never_fired.length)
        swap(&whole->never_fired, &shard->never_fired);
    if (!whole->unchecked.length)
        swap(&whole->unchecked, &shard->unchecked);
    whole->must_agree |= shard->must_agree;
    if (shard->stop != STOP_FINISHED) {
        whole->stop = shard->stop;
        whole->complete_up_to =
            shard->complete_up_to < whole->complete_up_to ? shard->complete_up_to : whole->complete_up_to;
    }
    for (size_t i = 0; i < report_count(shard); i++)
        merge_outcome(whole, report_outcome(shard, i));
    report_elect_leaders(whole);
    return true;
}

void report_end_merge(Report *whole, const Table *seen)
{
    if (seen->count < whole->shards) {
        whole->stop = STOP_MISSING_SHARDS;
        whole->complete_up_to = -1;
        whole->unchecked.length = 0;
        bytes_append_text(&whole->unchecked, "no report was given for shard");
        for (uint64_t number = 1, listed = 0; number <= whole->shards && listed < MOST_LISTED; number++) {
            if (!table_find(seen, number))
                bytes_format(&whole->unchecked, "%s %llu", listed++ ? "," : "", (unsigned long long)number);
        }
        bytes_format(&whole->unchecked, "%s of %llu", whole->shards - seen->count > MOST_LISTED ? " and others" : "",
                     (unsigned long long)whole->shards);
    }
    if (seen->count > 1)
        report_sort(whole);
    whole->shard = whole->shards = 1;
}
