/* Puts a host, its APIs and a world together. A Runtime is the `rondo` of rondo.h, whose rondo_new and rondo_load_file
 * are runtime_new and runtime_start with fewer options. The commands run and free theirs through that header too. */
#pragma once

#include "loop/loop.h"
#include "rondo.h"
#include "world/real/create.h"
#include "world/simulated/create.h"

/* As on the command line: "--type", a selector and a text. `text` may be NULL. */
typedef struct UserInput {
    const char *option, *target, *text;
} UserInput;

/* lib/base/host.ts describes it. */
typedef struct Program {
    const char *path;
    const char *source; /* NULL to read `path`. */
    size_t source_length;
    const char *const *args, *const *exec_args;
    size_t arg_count, exec_arg_count;
    const UserInput *input;
    size_t input_count;
    const char *server, *origin; /* Optional, for a page: as on the command line. */
    const char *library;         /* Optional: the module that starts it, in the place of the host's. */
} Program;

typedef struct RuntimeOptions {
    const Host *host;
    RealOptions real;
    /* The world is simulated if this has a schedule. Its `any_source` and rules of input count in both worlds. */
    SimulationOptions simulation;
    size_t memory_limit; /* 0 for the default. */
    size_t stack_size;
    /* As in LoopSetup. */
    void (*prepare_world)(void *data, World *world);
    void *prepare_data;
    const LoopObserver *observer;
    void *observer_data;
    void (*stopped)(Loop *loop, void *data);
    void *stopped_data;
} RuntimeOptions;

typedef struct rondo {
    LoopSetup setup;
    Allowance allowance;
    World *real, *world; /* The same, unless the world is simulated. */
    Loop *loop;
    Link early_children;         /* Simulated ones that were started ahead of a search's fork. */
    struct Embedding *embedding; /* NULL if the process is rondo's own. */
} Runtime;

/* NULL if there is no host of that name. */
const Host *runtime_find_host(const char *name);

/* NULL if memory ran out. */
Runtime *runtime_new(const RuntimeOptions *options);

/* The last step of rondo_free. */
void runtime_free(Runtime *runtime);

/* Runs the main script. */
void program_start(Loop *loop, const Program *program);

static inline void runtime_start(Runtime *runtime, const Program *program)
{
    program_start(runtime->loop, program);
}

/* A simulation's `run_node`, whose data is the Runtime. */
int runtime_run_child(void *data, World *world, char **arguments, const char *library, Cause cause);

/* As in loop/forks.h, for the first process and for the children that are there at the fork. */
void runtime_note_loads(const Runtime *runtime);
void runtime_load_ahead(Runtime *runtime);
