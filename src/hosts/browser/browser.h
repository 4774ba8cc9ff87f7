/* The queues of a window's or a worker's loop. */
#pragma once

#include "loop/tasks.h"

enum { FRAME_INTERVAL = 16 };

/* Times are in loop time. A page has at most one request for a frame, an idle period and input; NULL if none. */
typedef struct Browser {
    Link tasks; /* Of all task sources together, oldest first. */
    struct {
        Task *request;
        int64_t due, last;
        bool follows_input, ran_last, was_early;
    } frame;
    struct {
        Task *request;
        int64_t last;
    } idle;
    struct {
        Task *request;
        JSValue find_target; /* Returns a Target; undefined for the final check, which needs none and never races. */
        int64_t since;
        int64_t deadline; /* As of this turn, like the next. */
        bool may_be_early;
        bool has_started;   /* The page has run the timers that were due when it had loaded. */
        int64_t settled;    /* When the page will have shown what it last waited for. */
        bool awaited_work;  /* In the last turn. */
        bool is_paused_key; /* The request is a key that could have come already. */
    } input;
    int streams; /* Open connections on which a server may speak at any time. */
    int timer_nesting;
} Browser;

extern const HostQueues browser_queues;

static inline Browser *browser_of(const Loop *loop)
{
    assert(loop->setup->host->queues == &browser_queues);
    return (Browser *)loop->host_state;
}

static inline bool browser_is_steered(const Loop *loop)
{
    return loop->world->schedule && schedule_is_steered(loop->world->schedule);
}

static inline bool browser_has_request(const Browser *browser)
{
    return browser->frame.request || browser->idle.request || browser->input.request;
}

static inline bool task_shares_source(const Task *first, const Task *second)
{
    return first->queue == second->queue && first->source == second->source;
}

/* Makes tasks of what has arrived. If the loop has nothing else to do, it waits for that until `deadline`. */
void browser_poll(Loop *loop, int64_t deadline);

/* Makes a task of each timer that is due. */
void browser_queue_due_timers(Loop *loop);

/* HTML's "timer initialization steps", from the clamp on. False, with an exception, if memory ran out. */
bool browser_start_timer(Loop *loop, Timer *timer, Reading reading);

/* When each request comes due, or NEVER. */
int64_t browser_frame_deadline(const Browser *browser);
int64_t browser_idle_deadline(const Browser *browser);

static inline int64_t browser_input_deadline(const Browser *browser)
{
    return browser->input.request ? browser->input.deadline : NEVER;
}

/* Works out when the input is due, and whether it may come sooner. Call it in each turn in which input is requested. */
void browser_input_look(Loop *loop, int64_t now);

/* Whether the user may let this time pass, although the input is due. */
bool browser_input_may_pause_until(const Loop *loop, int64_t time);

/* What goes next: a task or a request. With neither, the loop waits, unless the choice itself has let time pass. */
typedef struct Next {
    Task *task;
    bool time_has_passed;
} Next;

Next browser_choose(Loop *loop, int64_t now);
