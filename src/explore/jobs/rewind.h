/* Puts a forked process's memory back as it was, which is many times cheaper than forking again: that costs over a
 * millisecond on a virtual machine.
 *
 * A simulated run has no state outside its memory: one thread, no open descriptor, no effect on the system. The pages
 * that it has changed are those that it no longer shares with its parent, which Linux tells. Runs are alike, so soon a
 * run touches no new page, and rewinding is then a copy of the same few pages with no look at the page tables.
 *
 * Point 0 is the mark. Each of the others holds the pages that differ from the mark's, and depends on no other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_POINTS = 128 };

typedef enum Saving {
    SAVING_REFUSED, /* The process is in a state that cannot be brought back. */
    SAVING_FULL,    /* Another point must be forgotten first. */
    SAVING_DONE,
    SAVING_RESUMED, /* The process has been rewound to here. */
} Saving;

/* Keeps the allocators from giving memory back, which could not be undone. Call it early, before the fork. */
void rewind_prepare(void);

/* Call in a child whose parent stays alive. Returns now, and again after each rewind to point 0. */
void rewind_mark(void);

/* After the mark: saves the present as another point, in place of what it held. Returns again after each rewind to it.
 */
Saving rewind_save(size_t point);

void rewind_forget(size_t point);

/* False for all if no mark was set, or the system lacks the means. */
bool rewind_has(size_t point);

/* How many bytes a rewind copies. */
size_t rewind_size(void);

/* Returns only if it cannot: there is no such point, or the run has unmapped something. */
void rewind_to(size_t point);
