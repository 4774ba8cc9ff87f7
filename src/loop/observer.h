/* What a recorder hears from a loop. Each function is called on that loop's thread, and must not disturb it. */
#pragma once

#include "base/cause.h"
#include "engine/engine.h"

typedef struct Loop Loop;

/* Where a callback waits. */
typedef enum Queue {
    QUEUE_SCRIPT, /* The main script, `beforeExit` and `exit`, which wait nowhere. */
    QUEUE_TIMERS,
    QUEUE_IMMEDIATES,
    QUEUE_POOL,
    QUEUE_NETWORK,
    QUEUE_SYSTEM, /* Children, signals, standard input, workers. */
    QUEUE_PENDING,
    QUEUE_CLOSING,
    QUEUE_MESSAGES,
    QUEUE_DOM, /* HTML's DOM manipulation task source. */
    QUEUE_INPUT,
    QUEUE_FRAMES,
    QUEUE_IDLE,
} Queue;

typedef enum Phase {
    PHASE_SCRIPT,
    PHASE_TIMERS,
    PHASE_PENDING,
    PHASE_POLL,
    PHASE_CHECK,
    PHASE_CLOSE,
    PHASE_TASK,
    PHASE_RENDER,
    PHASE_IDLE,
    PHASE_EXIT,
} Phase;

/* The moment at which something was sent, for whoever receives it. 0 if nobody listens. */
typedef uint64_t Ticket;

typedef struct LoopObserver {
    /* A loop has its globals and is about to run, or is about to be freed. `loop->observer_data` is free for use. */
    void (*attach)(Loop *loop);
    void (*detach)(Loop *loop);
    void (*phase)(Loop *loop, Phase phase);

    /* The running code has started something that will call back. `deadline` is in loop time, or NEVER. A handle that
     * calls back many times, and an interval, are announced anew each time, under the next name in their series. */
    void (*queued)(Loop *loop, Cause cause, Queue queue, const char *kind, JSValueConst function, int64_t deadline);
    /* The next to be announced goes on from this one, which has just run or is about to. */
    void (*continues)(Loop *loop, Cause previous);
    /* It has sent a message or data, or has started the thread whose script has the cause `script`. With no `kind` it
     * has only closed something or ended; that may be said in a finalizer. */
    Ticket (*sent)(Loop *loop, const char *kind, Cause script);
    /* What has been announced is to deliver what was sent then. */
    void (*received)(Loop *loop, Cause cause, Ticket ticket);
    /* In a browser: it has moved into a task queue. */
    void (*ready)(Loop *loop, Cause cause);
    /* It will not run. This may be said of one that has run already. */
    void (*cancelled)(Loop *loop, Cause cause);
    void (*task_begin)(Loop *loop, Cause cause);
    void (*task_end)(Loop *loop);

    /* Ticks run first in, first out. */
    void (*tick_queued)(Loop *loop, JSValueConst function);
    void (*tick_begin)(Loop *loop);
    void (*tick_end)(Loop *loop);
    /* `label` is what the queue's `find_label` gave. */
    void (*microtask_begin)(Loop *loop, uint64_t label);
    void (*microtask_end)(Loop *loop);

    void (*uncaught)(Loop *loop, JSValueConst error);
    void (*unhandled)(Loop *loop, JSValueConst reason);
    /* If it `is_handed_on`, another thread or a descriptor gets it, and it may never be printed. */
    void (*output)(Loop *loop, int stream, const void *bytes, size_t length, bool is_handed_on);
} LoopObserver;
