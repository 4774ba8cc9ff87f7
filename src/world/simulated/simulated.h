/* What the files of the simulated world share. All its threads take turns on one real thread, so it has no locks. */
#pragma once

#include "loop/observer.h"
#include "schedule/schedule.h"
#include "world/simulated/create.h"

extern const struct WorldFiles simulated_files;
extern const struct WorldNetwork simulated_network;
extern const struct WorldThreads simulated_threads;
extern const struct WorldSystem simulated_system;

/* The real world, for reading only: files not yet written, the environment. Use its synchronous calls alone, and keep
 * none of its descriptors open, since a search forks. */
World *sim_outside(World *world);

const SimulationOptions *sim_options(World *world);

/* State that all threads of the simulation share. `world->parts` has what is one thread's own. */
void *sim_part(World *world, const PartType *type);

/* When every run starts: 2027-01-01T00:00:00Z. */
#define SIM_EPOCH ((int64_t)1798761600 * 1000 * NS_PER_MS)

/* Nanoseconds since 1970, without moving the clock. */
int64_t sim_wall_time(World *world);

/* All of standard input, read at first use and the same in every run. */
const char *sim_input(World *world, size_t *length);

/* To the standard output or standard error of the run, whatever the process has on that descriptor. */
int sim_write_outside(World *world, int stream, const void *bytes, size_t length);

/* Stops the run with status 2 and the place of the call, because it cannot be simulated. It may return, and then the
 * caller fails with any error. The message names the cause and the way out. */
void sim_refuse(World *world, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Names something that the world itself brings about. `kind` is a short word for reports, such as "data". */
Cause sim_cause(World *world, Cause parent, const char *kind, uint64_t ordinal);

/* As loop_sent. What a process does once its loop is gone counts as part of its ending. */
Ticket sim_sent(World *world, const char *kind);

/* --- Events: something is ready, and one thread will hear of it in a poll phase. ---
 *
 * CHOICE: ready events come in any order, oldest first by default. To keep a series in order, as for one socket, have
 * only its head ready. Every event multiplies the orders to search, so make none that the program cannot tell. */
typedef struct SimEvent SimEvent;
struct SimEvent {
    Cause cause;                      /* Never the same twice in a run: step a reused event with cause_next. */
    void (*deliver)(SimEvent *event); /* On the owner's thread. It may free the event, or make it ready again. */
    /* It may come in a poll phase that was under way before it was ready, as a thread's message may. */
    bool joins_poll;
    bool is_loopback; /* On one machine it is there for the next poll. */
    Cause operation;  /* Optional: that whose step it is. */
    uint64_t subject; /* Optional: as in SimWork. Both ends of a connection have the same. */
    /* The rest is the simulation's, and starts zeroed. */
    Link link;
    World *owner;
    uint64_t birth, ready_since;
    uint64_t poll; /* The number of the first of its owner's poll phases that can have it. */
    uint32_t passes;
    bool was_outwaited;
};

/* Does nothing if the event is ready already. Events still ready when their owner is freed are unlinked, not freed. */
void sim_event_ready(World *owner, SimEvent *event);

/* The same for one that is as old as this stamp of the schedule's, unless that is 0. */
void sim_event_ready_since(World *owner, SimEvent *event, uint64_t stamp);
void sim_event_cancel(SimEvent *event);

/* Bytes that a read is about to get. */
typedef struct Readable {
    Cause cause; /* The read's event, or 0 for standard input. */
    const uint8_t *bytes;
    size_t length;
    const size_t *write_ends; /* The lengths at which a write ended, in order. */
    size_t write_count;
    Need between_writes, inside_write; /* What a cut there needs. */
} Readable;

/* CHOICE: where the read ends. Returns how many of the bytes it gets: all, by default. */
size_t sim_cut(World *world, const Readable *readable);

/* --- Operations: work that has effects, on the pool or on the calling thread. ---
 *
 * CHOICE: each step takes effect at any time between the operation's start and its callback. Steps are put off until
 * something depends on them, so the search branches only where two operations conflict. */
typedef struct SimWork SimWork;
struct SimWork {
    Cause cause;
    bool (*step)(SimWork *work); /* Makes one system call's worth of change. Returns true if that was the last. */
    /* Whether the order of the two operations' remaining steps can matter. It is asked only of operations that have the
     * same function here; NULL conflicts with nothing. */
    bool (*conflicts)(const SimWork *work, const SimWork *other);
    /* A hash of what the operation is about, such as its path, or 0; and whether it changes that. The random search
     * favours operations whose subject some operation changes. */
    uint64_t subject;
    bool writes;
    const char *title; /* Optional: what a report calls a synchronous call that has yet to begin. */
    bool is_loading;   /* It looks like a step in loading a module, ahead of which no other process gets a turn. */
    /* Optional. Whether a step would show by itself, as to a watcher. It is then an event, and is not put off. */
    bool (*shows)(SimWork *work);
    /* Optional. Whether its next step would block. It keeps its thread, and is asked again in sim_work_review. */
    bool (*must_wait)(SimWork *work);
    void (*describe)(SimWork *work); /* Optional: says what a synchronous call is, once it has a `cause`. */
    void (*done)(SimWork *work);     /* In a poll phase. It may free the operation. */
    /* The rest is the simulation's, and starts zeroed. */
    SimEvent event, next_step;
    Link link;
    uint32_t steps_taken;
    bool started, effective, resolving, is_parked;
};

void sim_work_submit(World *world, SimWork *work);

/* The thread's next operation after `work`, or after NULL its first, that has a pool thread. */
SimWork *sim_work_next_started(World *world, const SimWork *work);

/* The steps of more operations may show by now, or need not wait. */
void sim_work_review(World *world);

/* Has it take effect now. */
void sim_work_complete(World *world, SimWork *work);

/* A synchronous call: runs all of the steps, and does not call `done`. It needs no `cause`. */
void sim_work_run_now(World *world, SimWork *work);

/* --- Threads. Each has its own stack, and one runs at a time. --- */

/* Returns the new thread's world, or NULL. `main` starts at some later choice, on a stack that fits
 * `stack_size`. The world stays valid until it is freed, which any other thread may do after sim_thread_join. */
World *sim_thread_start(World *parent, Cause cause, size_t stack_size, void (*main)(World *world, void *data),
                        void *data);

/* Runs `thread` until its `main` has returned, which it must have been told to do. */
void sim_thread_join(World *world, World *thread);

/* CHOICE: another thread may run here, as before an Atomics call. */
void sim_thread_yield(World *world);

/* Its next yield is no sign that it spins. A loop that starts children then has no choice in it, so a search boots them
 * all only once. */
void sim_thread_deny_spinning(World *world);

/* Blocks until sim_thread_wake, and returns true; or for `timeout` nanoseconds, which may be NEVER. */
bool sim_thread_block(World *world, int64_t timeout);

/* Ends the thread's sim_thread_block or its poll, whichever it is in. */
void sim_thread_wake(World *thread);

/* Whether its process has been killed, or the run has ended. It must then not block again. */
bool sim_thread_is_over(World *world);

/* Threads share memory, whose plain races are not explored. The report says so. */
void sim_note_shared_memory(World *world);

/* --- What the verdict must know. --- */

/* Whether the name ends as that of a script or a page does. */
bool sim_names_script(const char *path);

/* The program has named this file. */
void sim_note_path(World *world, const char *path);

/* What the network is left with when a run ends. */
typedef struct NetworkState {
    bool is_listening;
    uint64_t answers;     /* Bytes that clients have read. */
    uint64_t named_ports; /* As in Baseline. */
    int missing_port;     /* A local one that refused a connection, and on which the program never listened; or 0. */
} NetworkState;

NetworkState sim_network_state(World *world);

/* Appends a NetAddress for each TCP listener, oldest first. */
void sim_network_list_ports(World *world, Bytes *addresses);

/* A client of this thread's that has had no answer to what it last sent, and for which the program waits; or NULL. */
struct SimStream *sim_network_unanswered(World *world);

static inline uint64_t sim_port_bit(int port)
{
    return (uint64_t)1 << hash_scramble((uint64_t)port) % 64;
}
