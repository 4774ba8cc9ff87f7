/* How the layers above make a simulated world. */
#pragma once

#include "world/world.h"

/* The bounds of a run. With the departures they decide it, so a replay token holds them. */
typedef struct Bounds {
    uint64_t seed;
    uint64_t latency;        /* Milliseconds that slow operations may add to one run. */
    uint64_t jitter;         /* Milliseconds that may pass between two readings of the clock. */
    uint64_t callback_limit; /* Past this many callbacks the run ends as `limit`. */
    /* Milliseconds of computing in one callback, after which the run fails as `stuck`. With 0 there is no such rule. */
    uint64_t stuck_after;
    uint64_t stall; /* Milliseconds for which one thread may stand still, once. */
    uint64_t local_network, split_writes, any_source, eager_input;
    /* Input waits for its target, and for no long timer. Only a token that does not say so has it off. */
    uint64_t prompt_input;
    uint64_t is_still; /* A page's CSS starts no transition or animation. Only a token that does not say has this on. */
    /* No element has a size, a hidden one is raced for, and a state such as :hover changes no style. The same holds. */
    uint64_t is_flat;
    uint64_t early_input; /* It races before `load` too. */
    uint64_t faults;      /* The codes with which one operation may fail: see faults_find. */
    uint64_t stops;       /* A WorkerStops. */
    uint64_t no_pruning;  /* Offer even the choices that cannot matter. */
    /* What the default order did, for a replay to hold this one to. */
    uint64_t must_exit;   /* Going idle, or past the limit, is a failure. */
    uint64_t must_finish; /* So is ending in the middle of a test, or with a client unanswered. */
    uint64_t awaits;      /* So is ending while this function waits: see waiting.c. */
} Bounds;

/* Whether a worker lets its parent run after each message, and so can be stopped between two. */
typedef enum WorkerStops {
    STOPS_BY_TEXT, /* A token that does not say: if a script that is loaded by then holds `.terminate`. */
    STOPS_NEVER,
    STOPS_ALWAYS, /* A search turns this on once it has seen the program stop a worker. */
} WorkerStops;

#define DEFAULT_BOUNDS                                                                                                 \
    ((Bounds){.seed = 1, .latency = 1000, .jitter = 4, .callback_limit = 10000000, .stops = STOPS_NEVER})

enum { MOST_JITTER = 20 };

/* The bit for a code such as "EIO", or 0. */
uint64_t faults_find(const char *name, size_t length);

/* Whether a departure at this name is a fault. */
bool faults_include(Cause aside);

/* Appends the codes of these bits, with commas between them. */
void faults_list(uint64_t faults, Bytes *text);

typedef struct SimulationOptions {
    Bounds bounds;
    struct Schedule *schedule; /* Borrowed. */
    /* Without `stuck_after`: milliseconds of computing in one callback, after which rondo gives up. 0 means 10 s. */
    uint64_t patience;
    bool is_replay;
    /* The program's arguments. A search wants to know if it ever looks at those that name files. */
    const char *const *arguments;
    size_t argument_count;
    const char *har_path; /* Answers outside requests; may be NULL. */
    /* Optional. They take the place of the outside world's output and of standard input. */
    int (*write)(void *data, int stream, const void *bytes, size_t length);
    const char *(*read_input)(void *data, size_t *length);
    void *data;
    /* Runs Node, or else the `library` module, as a child process, on that one's main thread, and returns its status.
     */
    int (*run_node)(void *data, World *world, char **arguments, const char *library, Cause cause);
    void *node_data;
    /* The programs that may really run, ending in NULL, and a descriptor from outside_answers_new. Or NULL. */
    const char *const *allowed_programs;
    int answers;
    /* Optional: a file that is on disk, and the text that the program finds in it instead. */
    const char *draft_path;
    const Bytes *draft;
} SimulationOptions;

/* What /proc says that the first process was started with. Each word has its terminator. */
void sim_set_command(World *world, const Bytes *words);

/* `run_node` calls both. Up to the first, which returns false if the process must end at once, it may only prepare.
 * The second comes once no script is left to run, with the reason if rondo could not run it. */
bool sim_process_begin(World *world);
void sim_process_end(World *world, const char *refusal);

/* Runs a Node program beside a page that has yet to start, until it listens and has nothing more to do at once. Appends
 * a NetAddress for each of its ports, oldest first. Without any, the run has ended. */
void sim_start_server(World *world, const char *path, Bytes *addresses);

/* Where the runs of this process and of its forks keep what real programs have answered. Negative with errno set. */
int outside_answers_new(void);

/* Puts the options' draft in place, before the program starts. False if there is no such file, or no memory. */
bool sim_load_draft(World *world);

/* `outside` is a real world, which must outlive the result. NULL if memory ran out. */
World *simulated_world_new(World *outside, const SimulationOptions *options);
