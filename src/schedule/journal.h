/* What a replay did, a line of JSON for each thing, from which lib/repro makes a preload for Node.
 * lib/repro/journal.ts describes the lines. */
#pragma once

#include "schedule/schedule.h"
#include "world/world.h"

/* `type` is "named" or "task"; "read" or "write" for a step, or "data" inside one that reads bytes. A synchronous
 * call's have no cause. */
void journal_write(World *world, const char *type, Cause cause);

static inline void journal_note(World *world, const char *type, Cause cause)
{
    if (world->schedule->journal)
        journal_write(world, type, cause);
}

/* Starts a line, for the caller to add its keys to and to close. */
void journal_begin_line(World *world);

/* The departures, and the end. False if some of the journal could not be written. */
bool journal_close(Schedule *schedule);
