/* How processes start, signal each other and end. */
#pragma once

#include "world/simulated/process.h"

/* --- spawn.c --- */

int sim_spawn(World *world, const SpawnOptions *options, Child *child);
void sim_forget_child(World *world, Child *child);
int sim_run_child(World *world, const SpawnOptions *options, ChildRun *run);

/* Kills and frees all but the first, whose loop has gone. */
void processes_free(World *world);

/* --- signals.c --- */

int sim_kill(World *world, int pid, int signal);
void signal_send(World *world, SimProcess *target, int signal);
int sim_watch_signal(World *world, SignalWatch *watch);
void sim_unwatch_signal(World *world, SignalWatch *watch);

/* --- shell.c --- */

/* Appends each word of a shell's command, with its terminator. Returns false if it takes a shell to run it: anything
 * but words, quotes and variables. The words are then only a guess at what it names. */
bool shell_split(const char *command, char *const *environment, Bytes *words);

/* --- outside_programs.c --- */

/* The main thread of a process whose program really runs. Returns its status. */
int outside_program_main(World *world);

/* All threads wait, while the page waits for its server. Returns true if the page, whose world this is, goes on now. */
bool server_hand_over(World *world, bool has_timers);

/* The server has no script left to run. */
void server_end(World *world);
