/* Runs the rest of a process again and again from one point, each time with memory as it was there. */
#pragma once

/* Returns in a child process, and again there after each rewind to its mark. The caller's own process stays behind to
 * start another when it exits, and first calls `ended` with the signal that killed it, or 0. SIGUSR1 ends them both.
 * `forks_per_mark` is about how many forks cost as much as a mark. */
void restart_from_here(void (*ended)(void *data, int signal), void *data, unsigned long forks_per_mark);

/* Has this process killed if its parent dies, where the system offers that. */
void restart_die_with_parent(void);
