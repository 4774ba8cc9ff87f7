#include "explore/search/search.h"

#include <errno.h>
#include <time.h>

#include "explore/search/frontier.h"
#include "explore/token.h"

enum {
    PROGRESS_MILLISECONDS = 100,
    /* A search that looks this small is finished before random orders could help. */
    SMALL_SEARCH = 8192,
    SMALL_FRONTIER = 16,
    /* With so few choices in a run the systematic search soon gets deep, and only one order in eight is random. */
    FEW_CHOICES = 24,
    LEAST_TIME_TO_EXPLAIN = 1000,
};

static int64_t milliseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / NS_PER_MS;
}

const Result *search_await(Search *search, Jobs *jobs)
{
    for (;;) {
        int64_t now = milliseconds();
        if (now >= search->deadline || *search->options->interrupted > search->interruptions)
            return NULL;
        if (search->options->progress && now >= search->last_progress + PROGRESS_MILLISECONDS) {
            search->last_progress = now;
            search->report->seconds = (double)(now - search->started) / 1000;
            search->options->progress(search->report);
        }
        const Result *result = jobs_next(jobs);
        if (result)
            return result;
    }
}

bool search_judge(const Search *search, Result *result)
{
    if ((result->end == END_IDLE || result->end == END_LIMIT) && search->default_exits)
        result->status = 1;
    return result->status != 0;
}

static void write_token(Search *search, const Result *result, Bytes *text)
{
    for (size_t at = 0; at < result->kinds.length; at += strlen((const char *)result->kinds.data + at) + 1)
        schedule_learn_kind(&search->names, (const char *)result->kinds.data + at);
    Token token = {.bounds = search->report->bounds};
    token.departures = (Bytes){(char *)result->departures.data, result->departures.length};
    snprintf(token.host, sizeof token.host, "%s", search->options->subject.runtime.host->name);
    /* These matter only to a run that they have ended. */
    if (result->end != END_LIMIT)
        token.bounds.callback_limit = DEFAULT_BOUNDS.callback_limit;
    if (result->end != END_STUCK && token.bounds.stuck_after < DEFAULT_BOUNDS.stuck_after)
        token.bounds.stuck_after = DEFAULT_BOUNDS.stuck_after;
    token.bounds.must_exit = search->default_exits && (result->end == END_IDLE || result->end == END_LIMIT);
    text->length = 0;
    token_write(text, &token, &search->names);
}

Outcome *search_record(Search *search, const Result *reported)
{
    Result result = *reported;
    bool failed = search_judge(search, &result);
    Outcome *outcome = report_find_outcome(search->report, &result, failed);
    uint64_t departures = SPAN_COUNT(result.departures, Departure);
    if (!outcome || departures > outcome->departures)
        return outcome;
    if (departures < outcome->departures || result.delay < outcome->delay || result.reasons.length) {
        outcome->departures = departures;
        outcome->delay = result.delay;
        write_token(search, &result, &outcome->token);
        outcome->reasons.length = outcome->error.length = 0;
        bytes_append(&outcome->reasons, result.reasons.data, result.reasons.length);
        bytes_append(&outcome->error, result.failure.data, failed ? result.failure.length : 0);
    }
    return outcome;
}

/* rondo's own errors are never the program's failures: they end the search. */
static bool is_searchable(Search *search, const Result *result)
{
    if (result->crash_signal) {
        bytes_format(search->problem,
                     "rondo: a run was ended by a signal (%s). If memory was not short, this is a bug in rondo.\n",
                     strsignal(result->crash_signal));
    } else if (result->end == END_REFUSED) {
        bytes_append(search->problem, result->failure.data, result->failure.length);
        if (result->departures.length) {
            Bytes token = {0};
            write_token(search, result, &token);
            bytes_format(search->problem, "It happens in the order %s\n", bytes_text(&token));
            bytes_free(&token);
        }
    }
    return !result->crash_signal && result->end != END_REFUSED;
}

/* The product of the default order's options: right if every path is like it. */
static double estimate_size(Span branches)
{
    double size = 1;
    for (size_t i = 0; i < SPAN_COUNT(branches, Branch) && size <= SMALL_SEARCH; i++)
        size *= ((const Branch *)branches.data)[i].options;
    return size;
}

/* The two strategies, and what each order in flight is for. */
typedef struct Planner {
    Frontier frontier;
    Node *nodes[ORDERS_IN_FLIGHT]; /* NULL for a random order. */
    uint64_t submitted, random_orders, systematic_only_until, orders_per_random;
    Bytes picks;
} Planner;

static bool submit_next(Search *search, Planner *planner)
{
    const SearchOptions *options = search->options;
    Frontier *frontier = &planner->frontier;
    bool may_be_random =
        search->report->runs > 0 && planner->submitted >= planner->systematic_only_until &&
        (frontier_size(frontier) > SMALL_FRONTIER || frontier->dropped_later || planner->submitted > SMALL_SEARCH);
    Node *node = may_be_random && planner->submitted % planner->orders_per_random == 1
                     ? NULL
                     : frontier_take(frontier, &planner->picks);
    if (node) {
        jobs_submit(search->jobs, &(Order){ORDER_PICKS, .payload = span_of(&planner->picks)});
    } else if (may_be_random) {
        uint64_t seed =
            hash_combine(search->report->bounds.seed, planner->random_orders++ * options->shards + options->shard);
        jobs_submit(search->jobs, &(Order){ORDER_RANDOM, seed});
    } else {
        return false;
    }
    planner->nodes[planner->submitted++ % ORDERS_IN_FLIGHT] = node;
    return true;
}

/* Returns whether the run has brought a failure. */
static bool take_result(Search *search, Planner *planner, const Result *result)
{
    Report *report = search->report;
    if (report->runs == 0) {
        search->default_exits = result->end == END_EXIT;
        double size = estimate_size(result->branches);
        planner->orders_per_random = SPAN_COUNT(result->branches, Branch) <= FEW_CHOICES ? 8 : 2;
        planner->systematic_only_until = size <= SMALL_SEARCH ? (uint64_t)(2 * size) : 0;
    }
    Node *node = planner->nodes[report->runs++ % ORDERS_IN_FLIGHT];
    if (node) {
        report->orders += frontier_expand(&planner->frontier, node, result->branches);
        report->complete_up_to = (int64_t)planner->frontier.level - !frontier_is_done(&planner->frontier);
        report->truncated |= result->truncated || planner->frontier.lost_orders;
    }
    report->hit_limit |= result->end == END_LIMIT;
    report->shares_memory |= result->shares_memory;
    Outcome *outcome = search_record(search, result);
    ++*(outcome ? &outcome->runs : &report->runs_not_kept);
    return outcome &&
           (outcome->failed || (report->must_agree && outcome->output_hash != report_outcome(report, 0)->output_hash));
}

static bool run_orders(Search *search, Planner *planner)
{
    const SearchOptions *options = search->options;
    Report *report = search->report;
    for (;;) {
        while (jobs_in_flight(search->jobs) < ORDERS_IN_FLIGHT &&
               (!options->runs || planner->submitted < options->runs) && submit_next(search, planner)) {
        }
        const Result *result = jobs_in_flight(search->jobs) ? search_await(search, search->jobs) : NULL;
        if (!result) {
            report->stop = !jobs_in_flight(search->jobs) ? STOP_RUNS
                           : *options->interrupted       ? STOP_INTERRUPTED
                                                         : STOP_BUDGET;
            return true;
        }
        if (!is_searchable(search, result))
            return false;
        bool has_failed = take_result(search, planner, result);
        bool is_done = frontier_is_done(&planner->frontier);
        if (is_done || (has_failed && !options->keep_going)) {
            report->stop = is_done ? STOP_FINISHED : STOP_FAILURE;
            return true;
        }
    }
}

bool search(const SearchOptions *options, Report *report, Bytes *problem)
{
    *report = (Report){.bounds = options->subject.runtime.simulation.bounds,
                       .shard = options->shard,
                       .shards = options->shards,
                       .complete_up_to = -1,
                       .must_agree = options->must_agree};
    bytes_append_text(&report->host, options->subject.runtime.host->name);
    Search search = {options, report, problem, .started = milliseconds()};
    search.last_progress = search.started + PROGRESS_MILLISECONDS;
    search.deadline = options->budget ? search.started + (int64_t)options->budget : NEVER;
    if (!(search.jobs = jobs_start(&options->subject, options->jobs, false))) {
        bytes_format(problem, "rondo: cannot start the search's processes: %s.\n", strerror(errno));
        return false;
    }

    Planner planner = {0};
    frontier_init(&planner.frontier, (uint32_t)options->shard - 1, (uint32_t)options->shards);
    bool searched = run_orders(&search, &planner);
    for (uint64_t number = report->runs; number < planner.submitted; number++)
        frontier_abandon(&planner.frontier, planner.nodes[number % ORDERS_IN_FLIGHT]);
    frontier_free(&planner.frontier);
    bytes_free(&planner.picks);

    if (searched) {
        /* A failure is worth a little time beyond the budget. A second interrupt skips it. */
        int64_t extra =
            options->budget / 4 > LEAST_TIME_TO_EXPLAIN ? (int64_t)options->budget / 4 : LEAST_TIME_TO_EXPLAIN;
        int64_t least = milliseconds() + extra;
        search.deadline = search.deadline > least && !*options->interrupted ? search.deadline : least;
        search.interruptions = *options->interrupted;
        search_explain(&search);
    }
    jobs_stop(search.jobs);
    schedule_free(&search.names);
    report->seconds = (double)(milliseconds() - search.started) / 1000;
    return searched;
}
