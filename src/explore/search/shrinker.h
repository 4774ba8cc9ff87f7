/* Looks for plainer orders that fail in the same way. */
#pragma once

#include "explore/search/search.h"

typedef struct Shrinker {
    Search *search;
    uint64_t group;
    Need need;
    const Outcome *outcome; /* Optional: a run must have this very outcome, which need not be a failure. */
    Bytes best;             /* Of Departure, as the last run that failed took them. */
    Bytes history, picks;   /* Of that run, if it followed a plan. */
    bool ignores_parents;
    uint64_t first_moment;
    Bytes trial;
    int trials;
} Shrinker;

static inline size_t shrinker_count(const Shrinker *shrinker)
{
    return BYTES_COUNT(&shrinker->best, Departure);
}

/* Runs the trial as a plan. NULL if there is no time for it, or the run is void. */
const Result *shrinker_run(Shrinker *shrinker);

/* If the run fails in the same way, and needs no more, it becomes the best. */
bool shrinker_accept(Shrinker *shrinker, const Result *result);

/* Leaves out each departure that the failure can do without. Returns whether there was one. */
bool shrinker_drop_departures(Shrinker *shrinker);

/* What happened at this moment of the best run, or 0. */
Cause shrinker_happened_at(const Shrinker *shrinker, uint64_t moment);

/* Moves each hold downstream, to the last operation that must be late for the failure to come about. */
void shrinker_sharpen(Shrinker *shrinker);
