/* What the search asks a job to run, and what it hears back. */
#pragma once

#include <setjmp.h>

#include "runtime/runtime.h"
#include "schedule/schedule.h"

/* A run of bytes that someone else owns. */
typedef struct Span {
    const void *data;
    size_t length;
} Span;

#define SPAN_COUNT(span, Type) ((span).length / sizeof(Type))

static inline Span span_of(const Bytes *bytes)
{
    return (Span){bytes->data, bytes->length};
}

/* A program that is running already, in the default order. Each job is a fork of it, and jumps back to `place`. */
typedef struct Start {
    Runtime *runtime;
    jmp_buf place;
} Start;

/* The program under search. */
typedef struct Subject {
    RuntimeOptions runtime;
    Program program;
    struct SharedInput *input;
    const Baseline *baseline; /* If the default order has been run already. */
    Start *start;             /* Optional. */
    bool saves_no_points;
} Subject;

/* A choice after a run's last pick, where it took the default. */
typedef struct Branch {
    uint32_t options;
    uint32_t free_options; /* As bits: passing over one of these is no new departure. */
    uint32_t barred;       /* As bits: these need more than the order allows. */
} Branch;

typedef enum OrderKind {
    ORDER_PICKS,   /* The payload is Picks, in order. */
    ORDER_STEERED, /* The same, and after them the `holds` wait for as long as they can. */
    ORDER_RANDOM,  /* By `seed`. */
    ORDER_PLAN,    /* The payload is Departures. Those that do not fit are passed over. */
} OrderKind;

typedef struct Held {
    Cause operation;
    uint32_t subject; /* These two are as in its Sighting. */
    uint16_t file;
    bool has_steps; /* They wait too, and not only its callback. */
} Held;

enum { MOST_HELD = 3 };

typedef struct Holds {
    Held items[MOST_HELD];
    size_t count;
} Holds;

typedef struct Order {
    OrderKind kind;
    uint64_t seed;
    Span payload;
    bool ignores_parents; /* As in Names. */
    bool is_bounded;      /* It takes no option that needs more than `most_need`, and branches at none. */
    Need most_need;
    uint32_t shared_choices; /* With Picks: it makes so many as an earlier order did, and may start after them. */
    Holds holds;
} Order;

typedef struct Result {
    int crash_signal; /* If this is not 0, nothing else is set. */
    RunEnd end;
    int status;
    Facts facts;
    uint32_t choices;
    uint64_t output_hash;
    bool output_is_cut, misfits;
    Span output;
    Span refusal;                                /* Why rondo ended the run, as it was printed. */
    Span failures, lack, never_fired, shortfall; /* As in Findings. */
    Span departures;                             /* Of Departure. */
    Span kinds;                                  /* The words for them, each with its terminator. */
    Span picks;                                  /* Of Pick, after a plan or a steered order. */
    Span branches;                               /* Of Branch, after picks. */
    Span history;                                /* Of Past, after a plan: what happened from `first_moment` on. */
    uint64_t first_moment;
    Span trail;   /* Of Sighting, after the default order or a steered one. */
    Span reasons; /* From jobs that describe: see explain_path. */
} Result;

enum {
    MOST_OUTPUT = 2 << 20,
    MOST_BRANCHES = 20000,
    /* More would make a token too long for a command line. */
    MOST_DEPARTURES = 2000,
};
