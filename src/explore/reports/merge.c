/* Joins the reports of shards. */
#include "explore/reports/report.h"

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
                     .output = span_of(&part->output),
                     .failure = span_of(&part->error)};
    Outcome *outcome = report_find_outcome(whole, &result, part->failed);
    if (!outcome) {
        whole->runs_not_kept += part->runs;
        return;
    }
    outcome->runs += part->runs;
    if (part->departures < outcome->departures ||
        (part->departures == outcome->departures && !outcome->reasons.length)) {
        outcome->departures = part->departures;
        outcome->delay = part->delay;
        swap(&outcome->token, &part->token);
        swap(&outcome->reasons, &part->reasons);
        swap(&outcome->error, &part->error);
    }
}

bool report_merge(Report *whole, Table *seen, Report *shard, Bytes *problem)
{
    /* How long a callback may compute follows each shard's budget, and is no part of what was searched. */
    shard->bounds.stuck_after = seen->count ? whole->bounds.stuck_after : shard->bounds.stuck_after;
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
    whole->shares_memory |= shard->shares_memory;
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
    }
    whole->shard = whole->shards = 1;
}
