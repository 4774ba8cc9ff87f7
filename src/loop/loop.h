/* One thread's event loop: its engine, its timers and what keeps it alive. The host has the other queues. */
#pragma once

#include <assert.h>
#include <stdatomic.h>

#include "engine/values.h"
#include "loop/host.h"
#include "loop/observer.h"
#include "loop/timers.h"
#include "world/world.h"

typedef enum RunEnd {
    END_EXIT,
    END_IDLE,    /* Simulated: only listeners and unreferenced timers were left. */
    END_LIMIT,   /* Too many callbacks, or past the embedder's time limit. */
    END_STUCK,   /* Simulated: it never returned to the loop. */
    END_REFUSED, /* rondo's own error, not the program's. */
} RunEnd;

/* What a main thread and its workers have in common. It outlives them all, and does not change. */
typedef struct LoopSetup {
    const Host *host;
    const Library *library;
    bool (*extend_realm)(JSContext *ctx);
    /* As in EngineSetup, for a run that is steered. */
    JSValue (*screen_global)(JSContext *ctx, JSAtom name, JSValueConst value, bool is_getter);
    size_t memory_limit;
    Allowance *allowance;
    bool leaves_files_open; /* Those that a thread has opened stay open when it ends. */
    /* Optional: sees each thread's world before script runs in it. */
    void (*prepare_world)(void *data, World *world);
    void *prepare_data;
    bool any_source, eager_input, prompt_input, early_input, is_still, is_flat, local_network, stops_workers,
        stops_by_text;            /* As in Bounds. */
    bool is_child;                /* Of a simulated child process, whose failures and tests are not the run's. */
    const LoopObserver *observer; /* May be NULL. */
    void *observer_data;
    /* Optional: the main loop has stopped. If the process is rondo's own, this ends it, which is the only sure stop. */
    void (*stopped)(Loop *loop, void *data);
    void *stopped_data;
} LoopSetup;

struct Loop {
    Engine engine;
    JSContext *ctx;
    World *world;
    const LoopSetup *setup;
    const HostRules *rules;
    Scope scope;
    bool is_worker;

    /* Once set, no script runs and no native has any effect. A native that finds it set returns loop_throw_stop. */
    bool stopped;
    atomic_bool stop_requested;
    RunEnd end;
    int status;         /* The exit status so far: `process.exitCode`, or 1 after an uncaught error in a page. */
    Bytes failure;      /* The first uncaught error, or why rondo ended the run, as it was printed. */
    int64_t time_limit; /* In the world's `elapsed`, or NEVER. */

    size_t references; /* Handles and requests that keep the loop alive, apart from timers and the host's queues. */
    int depth;         /* The program's callbacks on the stack. The library's own do not count. */
    int reports;       /* How many uncaught errors are being reported, one within another. */
    bool draining;
    bool turning; /* False in the timers phase that Node runs ahead of its turns. */
    uint64_t turns;

    Calls ticks;
    Bytes rejections, handled_rejections; /* Of Rejection: not yet reported. */
    Table unreported;                     /* Their places in `rejections`. */
    Timers timers;

    /* Naming, which is on in a search, in a replay and under a recorder. */
    bool observed;
    Cause current;
    uint64_t names;
    Table siblings; /* How many causes of each kind and key the current callback has made. */
    const LoopObserver *observer;
    void *observer_data;
    int muted; /* While above 0 the recorder's own script is running, which the world must not notice. */

    /* Optional. Takes this thread's output, as a Node worker's goes through its parent. */
    int (*redirect)(Loop *loop, int stream, const void *bytes, size_t length);

    max_align_t host_state[]; /* See HostQueues. */
};

/* Call on the thread that will run it. A worker passes the cause of its creation. NULL if memory ran out. */
Loop *loop_new(const LoopSetup *setup, World *world, bool is_worker, Cause cause, size_t stack_size);

/* Ends its work and closes its handles, and keeps its memory. */
void loop_close(Loop *loop);

/* Closes it too. Leaves the world for the caller to free. */
void loop_free(Loop *loop);

static inline Loop *loop_of(JSContext *ctx)
{
    return JS_GetContextOpaque(ctx);
}

/* Runs an export of a library module as the main script, and then drains. Follow it with loop_turn until false. */
void loop_start(Loop *loop, const char *module, const char *name, int argc, JSValueConst *argv);

bool loop_turn(Loop *loop, bool may_wait);

static inline void loop_ref(Loop *loop)
{
    loop->references++;
}

static inline void loop_unref(Loop *loop)
{
    assert(loop->references > 0);
    loop->references--;
}

static inline Backlog loop_backlog(const Loop *loop)
{
    return loop->setup->host->queues->backlog(loop);
}

static inline bool loop_is_alive(const Loop *loop)
{
    return loop->references || loop->timers.referenced || loop_backlog(loop).keeps_alive;
}

/* How long a poll may wait, in loop time, for a host that has nothing due before `deadline`. */
int64_t loop_poll_deadline(const Loop *loop, int64_t deadline);

/* The program has come to its end. Returns its status, which a simulation raises if a test has failed or hung. */
int loop_conclude(Loop *loop, int status);

/* Ends the run, with no further event. On the main thread of rondo's own process it does not return. */
void loop_stop(Loop *loop, RunEnd end, int status);

/* The same, after printing `rondo: ` and the message, which names the cause and the way out. */
void loop_abort(Loop *loop, RunEnd end, int status, const char *format, ...) __attribute__((format(printf, 4, 5)));

void loop_abort_for_memory(Loop *loop);

/* Stops the loop if that has been requested, or if its time is up. */
void loop_check_limits(Loop *loop);

/* From any thread: the loop stops at its next callback or interrupt, with status 1. The caller wakes its poll. */
static inline void loop_request_stop(Loop *loop)
{
    atomic_store(&loop->stop_requested, true);
}

/* Unwinds the script after a stop. */
JSValue loop_throw_stop(Loop *loop);

/* The program's standard output (1) or standard error (2). Returns 0 or a negative errno. */
int loop_write(Loop *loop, int stream, const void *bytes, size_t length);

static inline void loop_enter_phase(Loop *loop, Phase phase)
{
    if (js_unlikely(loop->observer != NULL))
        loop->observer->phase(loop, phase);
}

/* For a recorder: see LoopObserver. `loop` may be NULL. */
static inline Ticket loop_sent(Loop *loop, const char *kind, Cause script)
{
    return js_unlikely(loop && loop->observer) ? loop->observer->sent(loop, kind, script) : 0;
}

static inline void loop_received(Loop *loop, Cause cause, Ticket ticket)
{
    if (js_unlikely(ticket && loop->observer))
        loop->observer->received(loop, cause, ticket);
}
