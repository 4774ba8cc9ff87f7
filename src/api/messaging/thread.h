/* A thread that runs script, as one of a program's threads. */
#pragma once

#include <pthread.h>

#include "loop/loop.h"
#include "world/threads.h"

typedef struct Thread Thread;

/* What the threads of one program share. The main thread owns it. */
typedef struct ThreadGroup {
    Thread *main;
    pthread_mutex_t lock; /* For these four. */
    Table workers;        /* Of Thread, by id. */
    uint64_t broadcasts_sent;
    Table broadcasts; /* The oldest member of each broadcast channel, by the hash of its name. */
    Link waiters;     /* Those in Atomics.wait and waitAsync, oldest first. */
    atomic_uint last_id;
    atomic_bool has_sent_memory; /* Some message has carried a SharedArrayBuffer. */

    /* A page lives on while any worker is busy or any ring is on its way. This counts both. Once it is 0 only the page
     * can raise it, so the page can end with no race. */
    bool counts_activity;
    atomic_size_t activity;
    Bell quiet; /* Tells the page that a worker has brought it to 0. */
} ThreadGroup;

/* It outlasts the thread's loop, and so every finalizer. */
struct Thread {
    World *world;
    ThreadGroup *group;
    Thread *parent;
    uint32_t id;     /* 0 for the main thread. */
    bool is_busy;    /* A worker counts as activity. The page holds its loop open. */
    bool is_closing; /* A page's worker has called close(), and ends after the current task. */
    bool is_ending;  /* Its parent is about to hear of its exit. */
    Ticket ending;   /* For a recorder: the moment at which its loop ended. */
    Cause last_rest;
    uint64_t messages_sent;
};

/* NULL with an exception if memory ran out, which can only happen the first time. */
Thread *thread_of(JSContext *ctx);

/* Sets up a worker's Thread, which is busy from now on. The caller keeps it until the worker has been joined. */
void thread_init_worker(Thread *thread, Thread *parent, Cause cause);

/* From now until it is struck off, other threads can find their way to it. False if memory ran out. */
bool thread_enrol(Thread *thread, uint32_t id);
void thread_strike_off(Thread *thread);

/* The id of the worker of this thread's that is the thread `id`, or has it among its descendants; otherwise 0. */
uint32_t thread_child_towards(Thread *thread, uint32_t id);

/* On the parent, for a worker that could not be started. */
void thread_forget_worker(Thread *thread);

/* Called first on the worker's own thread. False if memory ran out. */
bool thread_enter(Thread *thread, World *world);

/* A worker has something to do, or has nothing. */
void thread_work(Thread *thread);
void thread_rest(Thread *thread);

/* For a call that lets script see how far other threads have got: they may run, and all that they have sent arrives. */
void thread_look_around(Thread *thread);

static inline void thread_touch_shared_memory(Thread *thread)
{
    if (atomic_load_explicit(&thread->group->has_sent_memory, memory_order_relaxed))
        thread_look_around(thread);
}

/* A Bell that also works within one thread, where it is heard at once, and that counts as activity. */
typedef struct Doorbell Doorbell;
struct Doorbell {
    Bell bell;
    Thread *thread;
    void (*heard)(Doorbell *doorbell, size_t rings);
    atomic_size_t unheard;
};

void doorbell_init(Doorbell *doorbell, Thread *thread, void (*heard)(Doorbell *doorbell, size_t rings));
void doorbell_ring(Doorbell *doorbell, Thread *from, Cause cause, bool listens);
void doorbell_silence(Doorbell *doorbell);
