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
    uint64_t most_departures; /* Or 0. With it the search is only systematic, and stops once it is complete so far. */
    const char *near;         /* Optional: a token, whose order and those like it are tried first. */
    bool keep_going, must_agree;
    bool explains_outputs; /* Failures are explained in any case. */
    size_t plain_outcomes; /* So many of the first outcomes lose each departure that they can do without. */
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
    Subject subject; /* The options', with the bounds that the search has widened. */
    Names names;
    int64_t started, deadline, last_progress; /* Milliseconds. */
    int interruptions;                        /* Those that have been acted on. */
    Table default_failures;                   /* Their groups. */
} Search;

/* The oldest order's result. NULL once the time is up or the user has interrupted. */
const Result *search_await(Search *search, Jobs *jobs);

/* Drops the orders in flight. False if the time is up. */
bool search_clear(Search *search);

/* --- verdict.c --- */

typedef struct Failure {
    Span error;
    uint64_t group;
    FailureKind kind;
} Failure;

typedef struct Verdict {
    Failure failures[MOST_FAILURES];
    size_t count;
    bool is_news; /* They are not the default order's. */
} Verdict;

/* How the run has failed. What the default order does too is left out, if there is anything else. */
void search_judge(const Search *search, const Result *result, Verdict *verdict);

/* Whether the run shows nothing of the program, but a limit of rondo's. */
bool search_is_void(const Result *result);

/* Why it does, as a sentence with no full stop. */
void search_explain_void(Search *search, const Result *result, Bytes *text);

/* Adds a run to the report, if it shows a new outcome or a plainer way to one, and counts it if `counts`. Returns
 * whether that is news of a failure. */
bool search_record(Search *search, const Result *result, bool counts);

/* --- near.c --- */

/* Runs the order of `near` as far as it still fits, and that with each departure changed. Returns whether one fails. */
bool search_near(Search *search);

/* --- shrink.c --- */

/* Cuts each failure that a report shows down to the departures that matter, and puts those in words. */
void search_explain_failures(Search *search);
void search_explain_outputs(Search *search);

/* Sees to the options' `plain_outcomes`. The report must be sorted. */
void search_make_plain(Search *search);
