/* How the layers above make a simulated world. */
#pragma once

#include "world/world.h"

/* The bounds of a run. With the departures they decide it, so a replay token holds them. */
typedef struct Bounds {
    uint64_t seed;
    uint64_t latency;        /* Milliseconds that slow operations may add to one run. */
    uint64_t jitter;         /* Milliseconds that may pass between two readings of the clock. */
    uint64_t callback_limit; /* Past this many callbacks the run ends as `limit`. */
    uint64_t stuck_after;    /* Milliseconds of computing in one callback, after which it ends as `stuck`. */
    uint64_t split_writes, any_source, eager_input;
    uint64_t must_exit;  /* The default order exits, so `idle` and `limit` are failures. */
    uint64_t no_pruning; /* Offer even the choices that cannot matter. */
} Bounds;

#define DEFAULT_BOUNDS                                                                                                 \
    ((Bounds){.seed = 1, .latency = 1000, .jitter = 4, .callback_limit = 10000000, .stuck_after = 10000})

enum { MOST_JITTER = 20 };

typedef struct SimulationOptions {
    Bounds bounds;
    struct Schedule *schedule; /* Borrowed. */
    const char *har_path;      /* Answers outside requests; may be NULL. */
    /* Optional. They take the place of the outside world's output and of standard input. */
    int (*write)(void *data, int stream, const void *bytes, size_t length);
    const char *(*read_input)(void *data, size_t *length);
    void *data;
} SimulationOptions;

/* `outside` is a real world, which must outlive the result. NULL if memory ran out. */
World *simulated_world_new(World *outside, const SimulationOptions *options);
