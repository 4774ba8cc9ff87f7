/* All that is outside the program: time, chance, output, files, sockets, threads and the system.
 *
 * Each thread that runs script has one World, real or simulated. Functions that can fail return a negative errno.
 * A world calls back only from `poll` or `settle`, on its own thread, never from the call that starts the work. It
 * does not decide what keeps the program alive: the APIs tell the loop that. */
#pragma once

#include <stdbool.h>

#include "base/cause.h"
#include "base/list.h"
#include "base/parts.h"

#define NS_PER_MS ((int64_t)1000000)
#define NEVER INT64_MAX

typedef struct World World;
typedef struct Loop Loop;

/* Why the loop reads its clock. In a simulation each is a chance for time to pass. */
typedef enum Reading {
    READING_PLAIN,        /* No choice is made. */
    READING_TIMER_START,  /* A timer starts, or is refreshed. */
    READING_ZERO_DELAY,   /* A page starts a timer that is due at once. If time passes, others may be due before it. */
    READING_INTERVAL,     /* An interval starts its next period. */
    READING_TIMERS_PHASE, /* To see which timers are due. */
    READING_LIST,         /* Node 10 looks at one list, or sets its timer. */
    READING_FIRST_PHASE,  /* The timers phase after the main script, whose 1 ms timers are due by default. */
} Reading;

/* Something that a host could do next. */
typedef struct Candidate {
    Cause cause;        /* 0 stands for waiting. */
    int64_t not_before; /* In loop time. If it is later than now, choosing this means that the others were slow. */
    bool is_pause;      /* It is the user who takes the time, which no bound on latency limits. */
} Candidate;

/* In a simulation: the schedule's stamps when a task was queued, and when the callback that queued it began. */
typedef struct Age {
    uint64_t stamp, parent_stamp;
} Age;

/* Work for the thread pool. The caller owns it, and keeps it until `done`. */
typedef struct WorldWork WorldWork;
struct WorldWork {
    Cause cause;
    void (*run)(WorldWork *work); /* On a pool thread: it must touch no script value. */
    void (*done)(WorldWork *work);
    bool needs_no_thread; /* In a simulation it then waits for no other work, and none waits for it. */
    Link link;            /* The world's. */
};

/* A mock of `fetch`, a mock of `XMLHttpRequest`, or IndexedDB. */
typedef enum LateSource { LATE_FETCH, LATE_XHR, LATE_DATABASE } LateSource;

typedef struct WorldCore {
    /* Nanoseconds since the main thread's world was made, for the program's own clock readings. */
    int64_t (*elapsed)(World *world);
    /* The same for a recorder: looking does not move a virtual clock. */
    int64_t (*peek)(World *world);
    /* Nanoseconds since 1970. */
    int64_t (*wall_time)(World *world);
    /* The loop's clock, in whole milliseconds. `delay` is that of the timer which is starting, if one is. */
    int64_t (*loop_time)(World *world, Reading reading, double delay);
    /* Fit for keys in the real world, and seeded in a simulation. */
    int (*random)(World *world, void *bytes, size_t length);
    /* Writes all of it to standard output (1) or standard error (2), in order. */
    int (*write)(World *world, int stream, const void *bytes, size_t length);
    int (*work)(World *world, WorldWork *work);
    /* Delivers what has finished. If nothing has, waits for that or until `deadline` in loop time: 0 never waits. */
    void (*poll)(World *world, int64_t deadline);
    /* Optional, in place of `poll`, for a host whose deliveries only queue tasks. CHOICE: delivers what could have come
     * before the task `rival` was queued, until the loop has a task. With no rival it delivers one thing. */
    void (*poll_for_task)(World *world, int64_t deadline, const Age *rival);
    /* CHOICE: returns the index of the candidate that goes next. The first is the default. */
    size_t (*choose)(World *world, const Candidate *candidates, size_t count);
    /* Script has been running for a while. */
    void (*interrupt)(World *world);
    /* The loop has stopped: sees all pool work through to its `done`, and finishes closing handles. */
    void (*settle)(World *world);
    void (*free)(World *world);

    /* These are NULL in the real world. */
    /* CHOICE: the program is about to look at the clock, which shows how long things have taken. */
    void (*before_reading)(World *world);
    /* CHOICE: by how many milliseconds the answer is late, that is made in memory. */
    uint32_t (*choose_lateness)(World *world, const char *title, LateSource source);
    /* The thread's program ends by itself, with this status. Returns the status that the run has earned. */
    int (*conclude)(World *world, int status);
} WorldCore;

struct World {
    const WorldCore *core;
    const struct WorldFiles *files;     /* world/files.h */
    const struct WorldNetwork *network; /* world/network.h */
    const struct WorldThreads *threads; /* world/threads.h */
    const struct WorldSystem *system;   /* world/system.h */
    Loop *loop;                         /* The loop that runs in this world, once there is one. */
    Parts parts;                        /* This thread's state for each of the tables above. */
    struct Schedule *schedule;          /* Makes the choices. NULL in the real world, where chance does. */
};
