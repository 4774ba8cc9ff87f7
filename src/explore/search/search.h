/* Tries the legal orders of a program. */
#pragma once

#include <signal.h>

#include "explore/jobs/jobs.h"
#include "explore/reports/report.h"

typedef struct SearchOptions {
    Subject subject;
    uint64_t budget; /* Milliseconds, or 0. */
    uint64_t runs;   /* Or 0. */
    uint64_t jobs, shard, shards;
    bool keep_going, must_agree;
    bool explains_outputs;                    /* Failures are explained in any case. */
    const volatile sig_atomic_t *interrupted; /* A count. */
    void (*progress)(const Report *report);   /* Optional. Called a few times a second. */
} SearchOptions;

/* Fills in all of the report but `program` and `arguments`. If the program cannot be searched, returns false, and
 * `problem` has the whole message. */
bool search(const SearchOptions *options, Report *report, Bytes *problem);

/* The rest is for the search's own files. */
typedef struct Search {
    const SearchOptions *options;
    Report *report;
    Bytes *problem;
    Jobs *jobs;
    Schedule names;
    int64_t started, deadline, last_progress; /* Milliseconds. */
    int interruptions;                        /* Those that have been acted on. */
    bool default_exits;
} Search;

/* The oldest order's result. NULL once the time is up or the user has interrupted. */
const Result *search_await(Search *search, Jobs *jobs);

/* Gives the run its status and its verdict, which depend on the default order. Returns whether it has failed. */
bool search_judge(const Search *search, Result *result);

/* Adds a run to the report, if it shows a new outcome or a shorter way to one. NULL if there is no room. */
Outcome *search_record(Search *search, const Result *result);

/* Cuts the outcomes that a report shows down to their fewest departures, and puts those in words. */
void search_explain(Search *search);
