/* The search of one test. Its jobs are forks of the walk, and go on from where that stands. */
#include "suite/walk.h"

static void add_failure(Bytes *json, const Outcome *outcome)
{
    Bytes cause = {0};
    report_write_cause(outcome, &cause);
    bytes_format(json, ", \"failure\": {\"kind\": \"%s\"", KIND_NAMES[outcome->kind]);
    walk_add_text(json, "error", outcome->error.data, outcome->error.length);
    walk_add_text(json, "cause", cause.data, cause.length);
    walk_add_text(json, "replay", outcome->token.data, outcome->token.length);
    bytes_append_text(json, "}");
    bytes_free(&cause);
}

static void add_report(Bytes *json, const Report *report)
{
    bytes_format(json, ", \"report\": {\"complete\": %s, \"runs\": %llu, \"completeUpTo\": %lld, \"stopped\": \"%s\"",
                 report_is_complete(report) ? "true" : "false", (unsigned long long)report->runs,
                 (long long)report->complete_up_to, STOP_NAMES[report->stop]);
    bytes_append_text(json, ", \"leftAlone\": [");
    for (int bit = 0, written = 0; CHANCE_NAMES[bit].name; bit++) {
        if (report->left_alone >> bit & 1)
            bytes_format(json, "%s\"%s\"", written++ ? ", " : "", CHANCE_NAMES[bit].name);
    }
    bytes_append_text(json, "]}");
    for (size_t i = 0; i < report_count(report); i++) {
        if (report_leads_group(report, report_outcome(report, i))) {
            add_failure(json, report_outcome(report, i));
            break;
        }
    }
}

static __attribute__((noinline)) void search_and_write(const SearchOptions *options, Bytes *json)
{
    Report report = {0};
    Bytes problem = {0};
    bool searched = search(options, &report, &problem);
    bytes_format(json, "{\"milliseconds\": %.0f", report.seconds * 1000);
    if (searched)
        add_report(json, &report);
    else
        walk_add_text(json, "problem", problem.data, problem.length);
    bytes_append_text(json, "}");
    report_free(&report);
    bytes_free(&problem);
}

bool walk_search(Walk *walk, SearchOptions *options, Bytes *json)
{
    Start start = {walk->runtime};
    options->subject.start = &start;
    bool is_walk = false;
    if (setjmp(start.place) == 0) {
        search_and_write(options, json);
        is_walk = true;
    }
    options->subject.start = NULL;
    return is_walk;
}
