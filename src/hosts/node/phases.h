/* The queues and phases that both of Node's loops are made of. */
#pragma once

#include "loop/tasks.h"

typedef struct Phases {
    Link pending, closing; /* Of Task. */
    Link sources;          /* Of Source: the ready ones, by order of creation. */
    uint64_t source_count;
    Link immediates;
    size_t referenced_immediates;
    const Timer *firing; /* While its callback runs. */
} Phases;

extern const HostQueues phase_queues;

static inline Phases *phases_of(const Loop *loop)
{
    assert(loop->setup->host->queues == &phase_queues);
    return (Phases *)loop->host_state;
}

static inline void phases_run(Loop *loop, Phase phase, Link *tasks)
{
    if (list_is_empty(tasks))
        return;
    loop_enter_phase(loop, phase);
    loop_run_tasks(loop, tasks);
}

/* The poll phase: the world's I/O, then the ready sources. */
void phases_poll(Loop *loop, bool may_wait);

/* Starts a timers phase, and returns its reading of the clock. */
int64_t phases_begin_timers(Loop *loop);

/* Runs a timer that was taken from its list. An interval rejoins it afterwards. False if it threw. */
bool phases_fire_timer(Loop *loop, Timer *timer);

/* How the loop ends. Returns true if a `beforeExit` listener has brought it back to life. */
bool phases_run_dry(Loop *loop);

/* Something that is served in the poll phase, after the world's I/O and in order of creation: a port. */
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
