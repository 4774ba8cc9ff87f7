/* The simulated machine's processes. Each is one or more of the simulation's threads, with descriptors of its own. */
#pragma once

#include "world/simulated/simulated.h"
#include "world/system.h"

enum { FIRST_PID = 4200, INIT_PID = 1, SIM_UPTIME = 3600 /* The seconds before the run began. */ };

typedef struct OpenFile OpenFile;

typedef struct SimProcess SimProcess;
struct SimProcess {
    Link link; /* Among the machine's, until it has ended and been waited for. */
    int pid, group;
    SimProcess *parent; /* NULL for the first process, and for an orphan. */
    World *main;        /* Its main thread. */
    const char *name;   /* For reports. NULL for the first process, and unless the run is described. */
    Cause cause;        /* The name of its exit. */
    Ticket ending;      /* For a recorder: the moment at which its loop ended. */

    int64_t started_at;
    Bytes directory;
    int umask, priority;
    Bytes descriptors; /* Of OpenFile *, which is NULL if the number is free. */
    int first_free;
    char **arguments, **environment; /* Each is one block. NULL for the first process. */
    char *file;                      /* The program, if it is one that really runs. */
    const char *library;             /* The module that is its program, if it is the shell or one of the tools. */

    Link signal_watches;
    int status, signal; /* Once there is a signal, it does nothing more. */
    bool has_ended, is_server, is_suspended;
    /* A bit for each that has come while it is suspended: those that will end it, and those that it listens for. */
    uint64_t held_signals, caught_signals;
    bool drops_handlers; /* Node has run out of work, and lets go of its signals a while before it exits. */

    /* Who waits for it: a thread, with a callback or in a synchronous call. */
    World *waiter;
    Child *child;
    SimEvent exit;
};

SimProcess *sim_process(World *world);

/* NULL once it has ended and been waited for. */
SimProcess *process_find(World *world, long pid);

static inline bool process_is_first(const SimProcess *process)
{
    return process->pid == FIRST_PID;
}

static inline int process_parent_pid(const SimProcess *process)
{
    return process->parent ? process->parent->pid : process_is_first(process) ? FIRST_PID - 1 : INIT_PID;
}

/* The working directory, valid until it changes. Empty if it cannot be told. */
const char *sim_directory(World *world);

/* The value in a list of NAME=VALUE, or NULL. */
const char *environment_find(char *const *environment, const char *name, size_t length);

void process_init(SimProcess *process, int pid);
void process_release(SimProcess *process);

/* Ends it as a signal's default action does. `world` is the thread that is running. */
void process_kill(World *world, SimProcess *process, int signal);

/* CHOICE: another process may run first, if this one has done something that shows since that was last asked. Call it
 * ahead of each such thing. `title` is for reports. Returns false if the process has been killed. */
bool process_take_turn(World *world, const char *title);
