/* Puts a forked process's memory back as it was, which is many times cheaper than forking again: that costs over a
 * millisecond on a virtual machine.
 *
 * A simulated run has no state outside its memory: one thread, no open descriptor, no effect on the system. The pages
 * that it has changed are those that it no longer shares with its parent, which Linux tells. Runs are alike, so soon a
 * run touches no new page, and rewinding is then a copy of the same few pages with no look at the page tables. */
#pragma once

#include <stdbool.h>

/* Keeps the allocators from giving memory back, which could not be undone. Call it early, before the fork. */
void rewind_prepare(void);

/* Call in a child whose parent stays alive. Returns now, and again after each successful rewind_to_mark. */
void rewind_mark(void);

/* Returns only if it cannot: no mark was set, the system lacks the means, or the run has unmapped something. */
void rewind_to_mark(void);
