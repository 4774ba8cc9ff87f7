/* Callbacks that are ready and wait only for their phase or their turn. */
#pragma once

#include "loop/door.h"

typedef struct Task Task;
struct Task {
    Link link;
    Cause cause;
    Queue queue;
    bool is_loose;      /* Browsers give it no fixed place among the tasks of other sources. */
    const void *source; /* With `queue`, HTML's task source: each port is one. Tasks of one source keep their order. */
    /* Runs it through the door, drain included, and releases it. If the loop has stopped, only releases it. */
    void (*run)(Loop *loop, Task *task);
    /* In a simulation: the schedule's stamps when it was queued, and when the callback that queued it began. */
    uint64_t stamp, parent_stamp;
};

/* QUEUE_PENDING and QUEUE_CLOSING are libuv's phases of those names. Under that loop any other queue is served as
 * pending; under HTML's all are task sources. The task keeps the loop alive. */
void loop_queue_task(Loop *loop, Task *task);

static inline bool task_shares_source(const Task *first, const Task *second)
{
    return first->queue == second->queue && first->source == second->source;
}

/* Moves the newest of HTML's tasks as far ahead as the order of its own source allows. */
void task_hurry(Loop *loop, Task *task);

/* A task that calls a function of the library. It is not yet queued. NULL with an exception if memory ran out. */
Task *task_new(Loop *loop, const Callback *callback, Queue queue, JSValueConst self, int argc, JSValueConst *argv);

/* Releases a task from task_new that is in no queue. */
void task_discard(Loop *loop, Task *task);

/* Runs the tasks that are in the list now. */
void loop_run_tasks(Loop *loop, Link *tasks);

/* Something that libuv's loop serves in the poll phase, after the world's I/O and in order of creation: a port. */
typedef struct Source Source;
struct Source {
    Link link;
    uint64_t order;
    void (*serve)(Loop *loop, Source *source); /* It may free the source. */
};

void source_init(Loop *loop, Source *source, void (*serve)(Loop *loop, Source *source));

/* It is served in this poll phase if its place has not been passed, and otherwise in the next. Being ready stops the
 * poll from blocking, but does not keep the loop alive. */
void source_ready(Loop *loop, Source *source);
void source_cancel(Source *source);

/* libuv's poll phase: the world's I/O, then the ready sources. */
void loop_poll(Loop *loop, bool may_wait);

/* The world's part of it: waits until `deadline` in loop time, if the loop has nothing else to do. */
void loop_poll_world(Loop *loop, int64_t deadline);

/* Releases every task of a loop that has stopped. */
void tasks_free(Loop *loop);

static inline void loop_run_phase(Loop *loop, Phase phase, Link *tasks)
{
    if (list_is_empty(tasks))
        return;
    loop_enter_phase(loop, phase);
    loop_run_tasks(loop, tasks);
}
