/* A thread with a loop of its own: what Node's workers and a page's have in common.
 *
 * Two channels join it to its parent. One carries the program's messages. The other is the library's, and its closing
 * is how the parent hears that the thread has ended. */
#pragma once

#include "api/messaging/port.h"

enum { CONTROL_PORT, MESSAGE_PORT, WORKER_PORT_COUNT };

/* What a Node worker has written to one stream, and its parent has not been sent. */
typedef struct HeldOutput {
    bool awaits_parent; /* The parent has yet to take the last that it was sent. */
    Bytes chunks;       /* Each is a size_t and that many bytes. */
    Claim claim;
} HeldOutput;

typedef struct WorkerOptions {
    size_t memory_limit; /* 0 for the parent's. */
    size_t stack_size;
    bool leaves_files_open;
} WorkerOptions;

typedef struct Worker {
    Thread thread;
    World *world;
    uint32_t id;
    Cause cause;
    LoopSetup setup;
    size_t stack_size;
    int64_t time_limit;
    bool pauses_after_posting; /* Only in a simulation. */
    Message *payload;
    Endpoint *ends[WORKER_PORT_COUNT]; /* Its own, while no port has them. */

    pthread_mutex_t lock; /* For these two. */
    Loop *loop;
    bool must_stop;
    atomic_bool is_expected; /* Somebody listens for the news that it has started. */

    /* Its own thread's, until it has been joined. */
    Port *control;
    HeldOutput output[2];
    RunEnd end;
    int status;
    bool ran_out_of_memory;
    Bytes failure;
} Worker;

/* Takes the payload. Returns 0 with the parent's ends of the two channels, or a negative errno. */
int worker_start(Thread *parent, Message *payload, WorkerOptions options, Worker **worker, Endpoint **ends);

/* Interrupts whatever it is doing. */
void worker_stop(Worker *worker);

/* CHOICE: the parent may answer a message with `terminate` before the worker gets any further. False with an exception
 * if it has. */
bool worker_pause_after_posting(JSContext *ctx);

/* Waits for its thread, which has ended or has been told to. */
void worker_join(Worker *worker);
void worker_free(Worker *worker);

/* The worker that this engine runs in, or NULL. */
Worker *worker_current(JSContext *ctx);

static inline bool worker_is_out_of_memory(const Loop *loop)
{
    return loop->engine.refused_memory || loop->engine.heap_size > loop->engine.memory_limit;
}

/* worker_output.c */
int worker_output_write(Loop *loop, int stream, const void *bytes, size_t length);
/* The parent has taken what it was sent, so it gets what has been held since. False with an exception. */
bool worker_output_resume(Worker *worker, int stream);
/* An array of Uint8Arrays. It leaves nothing held. */
JSValue worker_output_take(JSContext *ctx, HeldOutput *output);
