/* The simulation's own state: its clock, its threads and what is ready. */
#pragma once

#include "loop/loop.h"
#include "schedule/schedule.h"
#include "world/simulated/fiber.h"
#include "world/simulated/process.h"
#include "world/simulated/simulated.h"

typedef struct Simulation Simulation;

typedef enum ThreadState {
    THREAD_RUNNING,
    THREAD_NEW,
    THREAD_YIELDED,   /* At a choice of its own. */
    THREAD_PREEMPTED, /* It has computed for long, and the others get their turn. */
    THREAD_POLLING,
    THREAD_BLOCKED,
    THREAD_STALLED,  /* Nothing but time can end this. */
    THREAD_STARTING, /* The same for a new process, which may also take longer. */
    THREAD_JOINING,
    THREAD_ENDED,
} ThreadState;

typedef struct SimThread SimThread;
struct SimThread {
    World world;
    Simulation *simulation;
    SimProcess *process;
    Link link;
    Fiber fiber;
    void (*main)(World *world, void *data);
    void *data;
    SimThread *joiner;

    ThreadState state;
    Cause resumption; /* The name of its going on from where it stands. */
    uint64_t birth;   /* When it came to stand there. */
    uint32_t passes, task_passes, yields;
    int64_t deadline; /* In nanoseconds: it can go on by itself then. */
    bool woken;
    const char *next_call; /* What it has yielded ahead of, if that is known. */
    bool has_acted;        /* See process_take_turn. */
    uint64_t horizon;      /* A poll phase delivers only what was ready by then. */
    SimEvent *handed;      /* What it is to deliver now that it runs, if anything. */
    uint64_t poll;         /* The number of the poll phase that it is in, or was in last. */
    /* One more than the count of callbacks when it left that phase at a point where nobody could tell, or 0. */
    uint64_t left_unseen;

    Link pool;                 /* Not yet called back, in order of submission. The first few have started. */
    size_t started, pool_size; /* The size is 0 until there is work. */
    Link *first_queued;
    Link beside_pool; /* Operations that need no thread. */
};

struct Simulation {
    SimulationOptions options;
    World *outside;
    Schedule *schedule;
    Parts parts;
    uint64_t random;
    Bytes command; /* The first process's arguments, each with its terminator. */
    Bytes input;
    bool has_input;

    int64_t now; /* Nanoseconds. */
    uint64_t jitter_used, latency_used, readings, spins;
    /* The last operation to complete could have taken until then, and no reading of the clock has yet shown if it did.
     */
    struct {
        int64_t until;
        Cause operation;
        Need need;
    } unseen;
    uint32_t program_readings; /* In this turn. */
    bool has_read_clock, has_ticked, has_shown_delay, has_stalled, has_faulted, has_cut_character;
    uint64_t last_output; /* The count of callbacks when the program last printed. */
    Table named_files;    /* The arguments, counted from 1, that the program has named as files. */
    Bytes runner_folders; /* See sim_ignore_readings_in. Each has its terminator. */
    int64_t quiet_since;
    uint64_t interrupts, callbacks_at_interrupt;
    int64_t computing_since, processor_time_before; /* Real milliseconds. */

    SimProcess first_process;
    Link processes;   /* By pid. */
    Link reaped;      /* Those that are gone, but for their memory. */
    int last_pid;     /* 0 until there has been a child. */
    bool is_stepping; /* An operation is taking a step, during which no other thread may run. */

    SimThread main;
    Link threads;
    Link spare_threads; /* Freed ones, kept for their stacks: mapping one is slow, and a search cannot undo an
                           unmapping. */
    size_t live_threads;
    Link ready;         /* Of SimEvent, by birth. */
    uint64_t arriving;  /* The birth of the event that a browser's loop is being handed, or 0. */
    bool threads_write; /* A file has been changed by a synchronous call while there were several threads. */
    bool awaits_server; /* The page has yet to start. */
    bool has_begun_test, ended, concluded;
};

static inline SimThread *thread_of(World *world)
{
    return CONTAINER_OF(world, SimThread, world);
}

static inline Simulation *simulation_of(World *world)
{
    return thread_of(world)->simulation;
}

void thread_init(SimThread *thread, Simulation *simulation, SimProcess *process);

/* The main thread of a new process. The caller joins it, which lasts until it calls sim_thread_await_start. */
World *sim_thread_start_process(World *parent, SimProcess *process, void (*main)(World *world, void *data));
void sim_thread_await_start(World *world, int64_t time);

/* The value of TZ, or an empty text. */
const char *sim_time_zone(World *world);

/* Ends the run for every thread. */
void simulation_end(Simulation *simulation, RunEnd end, const char *message);

int64_t clock_elapsed(World *world);
int64_t clock_loop_time(World *world, Reading reading, double delay);
void clock_count_turn(Simulation *simulation);

/* Milliseconds, for the rest of the run. */
uint64_t clock_jitter_left(const Simulation *simulation);

/* CHOICE: how much time has passed unseen, now that the program reads the clock or starts a timer. */
void clock_before_reading(World *world);
void clock_before_timer(World *world, double delay);

uint32_t clock_choose_lateness(World *world, const char *title, LateSource source);

/* CHOICE: under --stall, the thread may stand still here. `title` ends a sentence that begins "just before". */
void clock_offer_stall(World *world, const char *title, JSContext *ctx);

/* Whether the latency bound allows everything else to wait until `time`. */
bool clock_may_delay(const Simulation *simulation, int64_t time);

/* Whether waiting until then is no more than the jitter could bring about. */
bool clock_is_within_jitter(const Simulation *simulation, int64_t time);

/* Moves the clock to `time`. Unless it is the user's pause, that draws on the latency. */
void clock_delay(Simulation *simulation, int64_t time, bool is_pause);

/* The run is over. Notes what it has left undone, and returns its status. `message` says why rondo has ended it. */
int ending_conclude(Simulation *simulation, RunEnd end, int status, const char *message);
int ending_conclude_thread(World *world, int status);

/* Notes the functions that still wait as this thread ends. In a run that is cut off, only those that have for long. */
void waiting_collect(Simulation *simulation, Loop *loop, RunEnd end);
void waiting_set_baseline(Simulation *simulation, Baseline *baseline);

/* Adds a line for each that the default order took to its end. Returns what a token needs to find the first, or 0. */
uint64_t waiting_describe(Simulation *simulation, const Baseline *baseline, Bytes *text);

/* Like sim_event_ready, for an event whose place in the default order was fixed earlier. */
void scheduler_add_event(World *owner, SimEvent *event);

/* Runs other threads until this one is chosen. Returns the event that it is to deliver, or NULL if it just goes on. */
SimEvent *scheduler_wait(SimThread *self, ThreadState state, int64_t deadline);
void scheduler_poll(World *world, int64_t deadline);
void scheduler_poll_for_task(World *world, int64_t deadline, const Age *rival);
size_t scheduler_choose(World *world, const Candidate *candidates, size_t count);

int sim_pool_submit(World *world, WorldWork *work);
void sim_pool_settle(World *world);

void threads_interrupt(World *world);
