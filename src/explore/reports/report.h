/* What a search has found, and how much it has covered. */
#pragma once

#include "explore/jobs/order.h"

/* Past these, outcomes are counted but not kept, unless they fail in a new way. */
enum { MOST_OUTCOMES = 20000, MOST_OUTCOME_BYTES = 128 << 20, MOST_FAILURES = 100 };

/* Of the outcomes that pass, the text report shows so many. */
enum { MOST_SHOWN_OUTPUTS = 6 };

/* What a failure takes, in the order in which a report lists them. docs/explore.md defines them. */
typedef enum FailureKind { KIND_ALWAYS, KIND_RACE, KIND_SLOW, KIND_HANG, KIND_NETWORK, KIND_FAULT } FailureKind;

/* The runs that printed the same, and ended in the same way. The other fields are those of the run that needs least. */
typedef struct Outcome {
    Bytes output, error, token;
    Bytes reasons;      /* As from explain_path; only for the outcomes that the text report shows. */
    Bytes confirmation; /* With --confirm: "confirmed on Node 26", or "not confirmed: " and why. */
    bool output_is_cut, failed, is_shrunk;
    int status;
    RunEnd end;
    FailureKind kind;
    Need need;
    uint64_t output_hash, runs, delay, departures;
} Outcome;

typedef enum Stop {
    STOP_FINISHED,
    STOP_FAILURE,
    STOP_BUDGET,
    STOP_RUNS,
    STOP_INTERRUPTED,
    STOP_MISSING_SHARDS,
    STOP_UNCHECKED,
} Stop;

typedef struct Report {
    Bytes program;   /* As the user named it. */
    Bytes arguments; /* The shell words that follow a token on a command line. */
    Bytes host;
    Bounds bounds;
    uint64_t shard, shards;

    uint64_t runs;          /* All that were made, of which some repeat others. */
    uint64_t orders;        /* Those of the systematic search, which are all different. */
    int64_t complete_up_to; /* Departures; -1 if not even the default order has been run. */
    Stop stop;
    bool truncated, hit_limit;
    uint32_t left_alone; /* Of Chance. */
    Bytes lack;          /* What the program asked for and rondo lacks, if it went on without. */
    Bytes never_fired;   /* The events that a page listens for in vain, from the order that has the most. */
    Bytes unchecked;     /* Why the search cannot vouch for the program, if it cannot. */
    bool must_agree;     /* Two outputs are a failure. */
    uint64_t runs_not_kept;
    double seconds;

    Bytes outcomes; /* Of Outcome, the default order's first. */
    Table by_key;
    size_t kept_bytes;
    Table failures; /* The index of the first outcome of each group. */
} Report;

static inline size_t report_count(const Report *report)
{
    return BYTES_COUNT(&report->outcomes, Outcome);
}

static inline Outcome *report_outcome(const Report *report, size_t index)
{
    return &BYTES_ITEMS(&report->outcomes, Outcome)[index];
}

/* Failures are grouped by their test and the place of their error; or, with no error, by their status. */
uint64_t failure_group(int status, Span error);

/* The name of the test that this error is of; empty if there is none. */
Span failure_test(Span error);

/* The outcome that these runs belong to, with its `runs` unchanged. A new one has no token yet, and needs more than any
 * run. NULL if there is no room for it. `error` is NULL for runs that passed. */
Outcome *report_find_outcome(Report *report, const Result *result, const Span *error);

/* Whether the first needs less than the second, or else says more, or else is shorter. */
bool outcome_is_plainer(const Outcome *first, const Outcome *second);

/* The outcome that stands for its group of failures: the plainest. */
bool report_leads_group(const Report *report, const Outcome *outcome);
void report_elect_leaders(Report *report);

/* Puts the failures next after the default order, each group's leader ahead of the rest, and by kind. */
void report_sort(Report *report);

size_t report_count_outputs(const Report *report);
bool report_is_complete(const Report *report);

/* The first outcome whose output is not the first's, or NULL. */
const Outcome *report_disagreement(const Report *report);
bool report_has_failed(const Report *report);

void report_free(Report *report);

extern const char *const END_NAMES[], *const STOP_NAMES[], *const KIND_NAMES[], *const KIND_WORDS[];

/* For each bit of Chance, its name in JSON, and the words for it with the option that covers it. */
typedef struct ChanceName {
    const char *name, *words;
} ChanceName;
extern const ChanceName CHANCE_NAMES[];

void report_write_text(const Report *report, bool colours, Bytes *out);
void report_write_failure(const Report *report, const Outcome *outcome, bool colours, Bytes *out);
void report_write_verdict(const Report *report, Bytes *out);
void report_write_cause(const Outcome *outcome, Bytes *out);
void report_write_bounds(const Bounds *bounds, Bytes *out);
void report_write_bounds_json(const Bounds *bounds, Bytes *out);
void report_write_json(const Report *report, size_t most_outcomes, Bytes *out);

/* `fails` is the verdict, which a search that is incomplete, or has checked nothing, can also earn. */
void report_write_junit(const Report *report, bool fails, Bytes *out);

/* On failure `problem` says why. Free the report either way. */
bool report_read_json(Report *report, const char *text, size_t length, Bytes *problem);

/* Adds a shard's report to those merged so far, which start zeroed. `seen` has the shards' numbers. */
bool report_merge(Report *whole, Table *seen, Report *shard, Bytes *problem);
void report_end_merge(Report *whole, const Table *seen);
