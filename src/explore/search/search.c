#include "explore/search/search.h"

#include <errno.h>
#include <time.h>

#include "explore/search/planner.h"

enum {
    PROGRESS_MILLISECONDS = 100,
    LEAST_TIME_TO_EXPLAIN = 1000,
    /* So many orders are spent on looking for a failure that needs less than the one that was found. */
    ORDERS_FOR_LESSER_NEED = 256,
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

bool search_clear(Search *search)
{
    jobs_cancel(search->jobs);
    while (jobs_in_flight(search->jobs) && search_await(search, search->jobs)) {
    }
    return !jobs_in_flight(search->jobs);
}

/* NULL if there is none, or no time. */
static const Result *next_result(Search *search, Planner *planner)
{
    for (Order order; jobs_in_flight(search->jobs) < ORDERS_IN_FLIGHT && planner_next(planner, &order);)
        jobs_submit(search->jobs, &order);
    return jobs_in_flight(search->jobs) ? search_await(search, search->jobs) : NULL;
}

/* Returns whether the run has brought a failure at which the search may stop. */
static bool take_result(Search *search, Planner *planner, const Result *result)
{
    Report *report = search->report;
    bool is_default = report->runs++ == 0;
    if (planner_learn(planner, result, &report->orders)) {
        report->complete_up_to = (int64_t)planner->frontier.level - !frontier_is_done(&planner->frontier);
        report->truncated |= result->facts.truncated || planner->frontier.lost_orders;
    }
    report->hit_limit |= result->end == END_LIMIT;
    report->left_alone |= result->facts.left_alone;
    if (!report->lack.length)
        bytes_append(&report->lack, result->lack.data, result->lack.length);
    if (report->never_fired.length < result->never_fired.length) {
        report->never_fired.length = 0;
        bytes_append(&report->never_fired, result->never_fired.data, result->never_fired.length);
    }
    if (is_default && result->status == 0)
        bytes_append(&report->unchecked, result->shortfall.data, result->shortfall.length);
    /* A test that always fails must not hide a race in another. */
    return search_record(search, result, true) && !(is_default && result->facts.tests_passed);
}

/* Returns why it has stopped. */
static Stop run_orders(Search *search, Planner *planner)
{
    const SearchOptions *options = search->options;
    Report *report = search->report;
    for (;;) {
        const Result *result = next_result(search, planner);
        if (!result)
            return !jobs_in_flight(search->jobs) ? STOP_RUNS : *options->interrupted ? STOP_INTERRUPTED : STOP_BUDGET;
        if (search_is_void(result)) {
            search_explain_void(search, result, search->problem);
            return STOP_UNCHECKED;
        }
        bool has_failed = take_result(search, planner, result);
        if (report->unchecked.length || (report->left_alone & CHANCE_STOP && !has_failed && options->runs != 1))
            return STOP_UNCHECKED;
        if (frontier_is_done(&planner->frontier))
            return STOP_FINISHED;
        has_failed = has_failed || (options->near && planner->taken == 1 && search_near(search));
        if (has_failed && !options->keep_going)
            return STOP_FAILURE;
        if (options->most_departures && report->complete_up_to >= (int64_t)options->most_departures)
            return STOP_RUNS;
    }
}

/* False if its processes could not be started. */
static bool search_within_bounds(Search *search)
{
    const SearchOptions *options = search->options;
    Report *report = search->report;
    *report = (Report){.bounds = search->subject.runtime.simulation.bounds,
                       .shard = options->shard,
                       .shards = options->shards,
                       .complete_up_to = -1,
                       .must_agree = options->must_agree};
    bytes_append_text(&report->host, search->subject.runtime.host->name);
    if (!(search->jobs = jobs_start(&search->subject, options->jobs, false))) {
        bytes_format(search->problem, "cannot start the search's processes: %s", strerror(errno));
        return false;
    }
    Planner planner = {
        .most_orders = options->runs, .seed = report->bounds.seed, .is_only_systematic = options->most_departures};
    planner_init(&planner, (uint32_t)options->shard - 1, (uint32_t)options->shards);
    report->stop = run_orders(search, &planner);
    planner_free(&planner);
    if (report->runs == 0 && report->stop == STOP_BUDGET)
        bytes_append_text(&report->unchecked, "the default order did not end within the budget. Raise --budget");
    return true;
}

/* The most that any failure in the report needs; and the least, of those that take a departure. */
static void find_needs(const Report *report, Need *least, Need *most)
{
    *least = NEED_NETWORK;
    *most = NEED_ORDER;
    for (size_t i = 0; i < report_count(report); i++) {
        const Outcome *outcome = report_outcome(report, i);
        if (outcome->departures && report_leads_group(report, outcome)) {
            *least = outcome->need < *least ? outcome->need : *least;
            *most = outcome->need > *most ? outcome->need : *most;
        }
    }
}

/* A race is likelier than a slow operation, and that than a slow network. So those are looked for as well, among orders
 * that need no more. Returns whether one was found. */
static bool look_for_lesser_need(Search *search, Need need)
{
    Planner planner = {.bounds = {.is_bounded = true, .most_need = need},
                       .most_orders = ORDERS_FOR_LESSER_NEED,
                       .seed = search->report->bounds.seed,
                       .is_only_systematic = search->options->most_departures};
    planner_init(&planner, 0, 1);
    uint64_t orders = 0;
    bool found = false;
    for (const Result *result; !found && !frontier_is_done(&planner.frontier) &&
                               (result = next_result(search, &planner)) && !search_is_void(result);) {
        planner_learn(&planner, result, &orders);
        found = result->status != 0 && result->departures.length && search_record(search, result, false);
    }
    planner_free(&planner);
    return found;
}

static void explain(Search *search)
{
    const SearchOptions *options = search->options;
    Report *report = search->report;
    /* A failure is worth a little time beyond the budget. A second interrupt skips it. */
    int64_t extra = options->budget / 4 > LEAST_TIME_TO_EXPLAIN ? (int64_t)options->budget / 4 : LEAST_TIME_TO_EXPLAIN;
    int64_t least_deadline = milliseconds() + extra;
    search->deadline = search->deadline > least_deadline && !*options->interrupted ? search->deadline : least_deadline;
    search->interruptions = *options->interrupted;
    search->subject.baseline = jobs_baseline(search->jobs);

    search_explain_failures(search);
    Need least, most;
    find_needs(report, &least, &most);
    for (Need need = NEED_ORDER; report->stop == STOP_FAILURE && need < least && need < most; need++) {
        if (search_clear(search) && look_for_lesser_need(search, need)) {
            search_explain_failures(search);
            break;
        }
    }
    if (options->plain_outcomes) {
        report_sort(report);
        search_make_plain(search);
    }
    if (options->explains_outputs && (report->stop != STOP_FAILURE || !report->failures.count))
        search_explain_outputs(search);
    report_sort(report);
}

bool search(const SearchOptions *options, Report *report, Bytes *problem)
{
    Bytes why = {0};
    Search search = {options, report, &why, .subject = options->subject, .started = milliseconds()};
    search.last_progress = search.started + PROGRESS_MILLISECONDS;
    search.deadline = options->budget ? search.started + (int64_t)options->budget : NEVER;
    bool has_started = search_within_bounds(&search);
    /* Letting a worker be stopped at each message multiplies the orders, so that waits until one is seen stopped. */
    if (has_started && report->stop == STOP_UNCHECKED && !why.length && !report->unchecked.length) {
        jobs_stop(search.jobs);
        report_free(report);
        table_clear(&search.default_failures);
        search.subject.runtime.simulation.bounds.stops = STOPS_ALWAYS;
        has_started = search_within_bounds(&search);
    }

    /* What was found before a limit of rondo's was met still stands. */
    bool has_report = has_started && (!why.length || report_has_failed(report));
    if (has_report) {
        bytes_append(&report->unchecked, why.data, why.length);
        explain(&search);
    } else {
        bytes_format(problem, "rondo: %s%s\n", bytes_text(&why), strchr(bytes_text(&why), '\n') ? "" : ".");
    }
    if (has_started)
        jobs_stop(search.jobs);
    bytes_free(&why);
    names_free(&search.names);
    table_free(&search.default_failures);
    report->seconds = (double)(milliseconds() - search.started) / 1000;
    return has_report;
}
