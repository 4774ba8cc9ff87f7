/* The departures that a run is to take, as a replay token or a shrinker gives them. */
#pragma once

#include "base/bytes.h"
#include "base/table.h"
#include "schedule/choice.h"

typedef struct Plan {
    Bytes departures; /* Of Departure. */
    Table pending;    /* The index in `departures` of each subject that has yet to come up. */
    Table awaited;    /* For each `until`, whether it has happened. */
    size_t misfit;    /* One more than the index of a departure that came up and could not be followed. */
} Plan;

/* False if memory ran out. */
bool plan_set(Plan *plan, const Departure *departures, size_t count);

/* The index of the option that the plan takes. */
size_t plan_follow(Plan *plan, Choice *choice);

void plan_note_happening(Plan *plan, Cause cause);
void plan_free(Plan *plan);
