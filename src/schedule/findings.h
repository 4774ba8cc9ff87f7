/* What a simulated run has shown, for its verdict. world/simulated/ending/ending.c completes it. */
#pragma once

#include "base/bytes.h"
#include "schedule/choice.h"

/* Kinds of chance that a run has met and no choice has covered, as bits. */
typedef enum Chance {
    CHANCE_LATENCY = 1 << 0,       /* An operation could have been slower than the bound. */
    CHANCE_STALL = 1 << 1,         /* A thread could have stood still. */
    CHANCE_NETWORK = 1 << 2,       /* Data on a socket could have been late. */
    CHANCE_CUTS = 1 << 3,          /* A read could have ended inside a write. */
    CHANCE_TASK_SOURCES = 1 << 4,  /* The standard would have let a younger task go first. */
    CHANCE_INPUT = 1 << 5,         /* Input waited for the page. */
    CHANCE_RANDOM = 1 << 6,        /* Random values. */
    CHANCE_DATE = 1 << 7,          /* The date, and the time of day. */
    CHANCE_FAULTS = 1 << 8,        /* A file or a socket could have failed. */
    CHANCE_SHARED_MEMORY = 1 << 9, /* Plain reads and writes of it. */
    CHANCE_STOP = 1 << 10,         /* A worker was stopped, and could have been stopped earlier. */
    CHANCE_EARLY_INPUT = 1 << 11,  /* Input that raced waited for `load`. */
    CHANCE_HIDDEN_INPUT = 1 << 12, /* Its target was hidden, so it did not race. */
} Chance;

/* The part that needs no memory of its own. */
typedef struct Facts {
    Need need;
    uint32_t left_alone; /* Of Chance. */
    uint64_t delay;      /* Milliseconds that slow operations, stalls and pauses have added. */
    bool truncated;      /* There were more options or choices than are followed. */
    bool has_workers, has_tests, has_motion;
    uint32_t tests_run, tests_passed;
    bool blames_lack; /* What the run has found may be rondo's doing: see `lack`. */
    /* Its last failure is that it left something undone. A token needs the rest to say so again: see Bounds. */
    bool hangs, must_exit, must_finish;
    uint64_t awaits;
} Facts;

enum { MOST_FINISHED = 8192 };

/* What the default order did, against which a search judges the others. */
typedef struct Baseline {
    bool is_known, exits;
    uint64_t callbacks, bytes_answered;
    uint64_t lack;  /* A hash of its Findings' text. */
    uint64_t ports; /* Those that it listened on by number, as a Bloom filter. */
    size_t finished_count;
    uint64_t finished[MOST_FINISHED]; /* The functions that waited on a promise, and did not at its end. */
} Baseline;

typedef struct Findings {
    Facts facts;
    Bytes failures;      /* Each uncaught error and each failed test as it was printed, with a terminator. */
    Bytes unfinished;    /* The name of the test that is running, or is next. */
    Bytes lack;          /* The first thing that the program asked for, and that rondo or the simulation lacks. */
    Bytes never_fired;   /* The events that a page listens for in vain, with commas between them. */
    Bytes bundles;       /* Scripts in which nothing tells a package's code from the app's, one to a line. */
    Bytes shortfall;     /* Why the run has checked nothing. */
    bool ends_with_test; /* The run was one test's, and is cut off as that ends. */
    bool test_failed, reads_arguments;
    bool ran_dry, ran_dry_in_test; /* The loop has had nothing left to do, before anything had failed. */
    /* In a search. The default order fills it in, and the others find it known. */
    Baseline *baseline;
} Findings;

void findings_add_failure(Findings *findings, const char *text, size_t length);
void findings_free(Findings *findings);

static inline void findings_need(Findings *findings, Need need)
{
    if (need > findings->facts.need)
        findings->facts.need = need;
}
