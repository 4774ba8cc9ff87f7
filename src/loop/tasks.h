/* Callbacks that are ready and wait only for their phase or their turn. The host queues and runs them. */
#pragma once

#include "loop/door.h"

struct Task {
    Link link;
    Cause cause;
    Queue queue;
    /* Runs it through the door, drain included, and releases it. If the loop has stopped, only releases it. */
    void (*run)(Loop *loop, Task *task);

    /* For a host that chooses among task sources. */
    const void *source; /* With `queue`, HTML's task source: each port is one. Tasks of one source keep their order. */
    bool is_loose;      /* Browsers give it no fixed place among the tasks of other sources. */
    bool goes_first;    /* By default it is as far ahead as the order of its own source allows. */
    Age age;
};

/* QUEUE_PENDING and QUEUE_CLOSING are libuv's phases of those names. Under that loop any other queue is served as
 * pending; under HTML's all are task sources. The task keeps the loop alive. */
void loop_queue_task(Loop *loop, Task *task);

/* A task that calls a function of the library. It is not yet queued. NULL with an exception if memory ran out. */
Task *task_new(Loop *loop, const Callback *callback, Queue queue, JSValueConst self, int argc, JSValueConst *argv);

/* The same for a new operation, which `kind` names, and a function that takes nothing. */
Task *task_new_named(Loop *loop, JSValueConst function, Queue queue, const char *kind);

/* Releases a task from either that is in no queue. */
void task_discard(Loop *loop, Task *task);

/* Runs the tasks that are in the list now. */
void loop_run_tasks(Loop *loop, Link *tasks);
