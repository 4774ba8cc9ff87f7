/* Runs the rest of a process again and again from one point, each time with memory as it was there. */
#pragma once

/* Returns in a child process, once for each run. The caller's own process stays behind to start the next, and calls
 * `crashed` whenever a signal has ended one. SIGUSR1 ends them both. `forks_per_mark` is about how many forks cost as
 * much as a mark for rewinding. */
void restart_from_here(void (*crashed)(void *data, int signal), void *data, unsigned long forks_per_mark);

/* Ends this run. */
_Noreturn void restart_again(void);

/* Has this process killed if its parent dies, where the system offers that. */
void restart_die_with_parent(void);
