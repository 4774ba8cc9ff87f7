/* A host is one turn of its loop and a table of rules. APIs read the rules, never the name. */
#pragma once

#include "engine/library.h"

typedef struct Loop Loop;

/* lib/bindings/timers/loop.d.ts has the same table for the library. */
typedef struct HostRules {
    /* HTML's loop: I/O queues tasks, and a microtask checkpoint follows each callback that empties the stack.
     * Otherwise libuv's: I/O calls back in the poll phase, and ticks and microtasks are drained after it. */
    bool has_task_queues;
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

typedef struct Host {
    const char *name;
    /* The library module that starts programs and reports their errors: see lib/base/host.ts. */
    const char *library;
    Scope main_scope, worker_scope;
    /* Runs one turn, and returns false if the program has ended. Unless `may_wait`, it never blocks. */
    bool (*turn)(Loop *loop, bool may_wait);
    HostRules rules;
} Host;
