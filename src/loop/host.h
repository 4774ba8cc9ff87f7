/* A host is one turn of its loop and a table of rules. APIs read the rules, never the name. */
#pragma once

#include "engine/library.h"

typedef struct Loop Loop;
typedef struct Task Task;

/* lib/bindings/timers/loop.d.ts has those that the library reads. */
typedef struct HostRules {
    /* I/O and observers queue a task. Otherwise I/O calls back in the poll phase, and observers in an immediate. */
    bool results_wait_as_tasks;
    bool reads_take_a_task;          /* Reading a Blob, or a body that has arrived, takes a task, not microtasks. */
    bool checkpoints_on_empty_stack; /* Microtasks run after each listener that leaves the stack empty. */
    bool throw_skips_drain;          /* A callback that throws leaves its ticks for the next drain. */

    bool rethrows_listener_errors; /* What a listener throws or rejects with is thrown again in a tick. */
    bool has_capture_phase;        /* Otherwise all listeners run in the order of their adding. */
    bool global_is_target;         /* The global object is an EventTarget. */
    bool false_cancels_event;      /* When an `on…` handler returns it. */
    bool follows_web_idl;          /* Web APIs check arguments, word errors and lay out members as browsers do. */
    bool deadlines_keep_alive;     /* Those of AbortSignal.timeout and Atomics.waitAsync. */

    /* A port is served in the poll phase, closes in the close phase, and keeps the loop alive while it is listened to.
     * Otherwise each message is a task. */
    bool ports_are_handles;
    bool idle_workers_wait;        /* A worker with nothing to do waits for messages, and does not end. */
    bool workers_report_to_parent; /* Their output, and their running out of memory, go through the parent. */

    /* Node's timers: Timeout objects, and a least delay of 1 ms. Otherwise numbers, 0 ms and the nesting clamp. */
    bool timer_objects;
    bool drains_between_callbacks; /* Also between the timers of a list, and the immediates of a batch. */
    bool whole_delays;             /* A delay is truncated before it picks its list. */
    bool warns_of_small_delays;    /* A negative or NaN delay emits a warning, once. */
    bool unref_leaves_list;        /* An unreferenced timer waits by itself. */
    bool throw_stops_interval;     /* An interval whose callback throws is not set again. */
    bool throw_defers_ticks;       /* A tick that throws leaves the others for the next drain. */
    bool drains_after_script_throw;
    bool rejection_is_fatal;    /* A rejection that nobody listens for is an uncaught exception, not a warning. */
    bool has_exception_monitor; /* `uncaughtExceptionMonitor` is emitted. */
    bool await_wraps_promises;  /* `await x` is `new Promise((r) => r(x)).then(resume)`. */
    bool announces_spawn;       /* A child process emits `spawn`. */
    bool classic_streams;       /* Streams finish and fail at once, not in a tick, and do not destroy themselves. */
    int read_file_steps;        /* Trips through the pool for a small readFile, */
    int write_file_steps;       /* and for a writeFile. */
    const char *bad_callback_code;
} HostRules;

/* What waits in a host's own queues. */
typedef struct Backlog {
    bool is_ready;    /* A callback waits only for its phase or its turn, so a poll must not block. */
    bool rides_along; /* A callback will run if another turn comes, but does not bring one about. */
    bool is_timed;    /* A callback waits for a time, as a frame's does. */
    bool keeps_alive;
} Backlog;

typedef struct Host {
    const char *name;
    /* The library modules that start programs and report their errors (see lib/base/host.ts), and start workers. */
    const char *library, *worker_library;
    Scope main_scope, worker_scope;
    /* Runs one turn, and returns false if the program has ended. Unless `may_wait`, it never blocks. */
    bool (*turn)(Loop *loop, bool may_wait);
    const struct HostQueues *queues;
    HostRules rules;
} Host;

/* A host keeps its queues in the loop's `host_state`. The loop reaches them only through these. */
typedef struct HostQueues {
    size_t state_size;
    void (*open)(Loop *loop);
    void (*add_task)(Loop *loop, Task *task);
    Backlog (*backlog)(const Loop *loop);
    /* Optional: follows the report of an uncaught error. False, with an exception, if memory ran out. */
    bool (*recover)(Loop *loop);
    /* Under `idle_workers_wait`: blocks until something arrives. */
    void (*wait)(Loop *loop);
    /* Releases all that waits in a loop that has stopped. It may be repeated. */
    void (*release)(Loop *loop);
} HostQueues;

static inline bool host_runs_pages(const Host *host)
{
    return host->main_scope == SCOPE_WINDOW;
}
