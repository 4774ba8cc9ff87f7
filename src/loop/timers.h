/* Pending timers: one first-in, first-out list for each delay, and a heap of the lists, as Node has them. That is
 * what makes an overdue list run whole. The browser host takes timers from the same lists by deadline. */
#pragma once

#include "base/cause.h"
#include "base/list.h"
#include "engine/engine.h"
#include "world/world.h"

/* What few timers and immediates have, and so is kept apart. */
typedef struct Extras {
    JSValue context;
    int argc;
    JSValue argv[];
} Extras;

typedef struct TimerList {
    Link timers;
    double delay;
    int64_t expiry;
    uint64_t order; /* Breaks a tie between expiries. */
    size_t heap_index;
    bool alone;   /* It holds one timer that left its list, and is not found by delay. */
    bool running; /* The host is running it, and will release it if it is empty afterwards. */
} TimerList;

/* A timer or an immediate. A script object owns it, and the loop holds a reference to that while it waits. */
typedef struct Timer {
    Link link;
    TimerList *list; /* NULL unless it is a timer that waits. */
    void *object, *function;
    Extras *extras;
    Cause cause;
    int64_t start;
    double delay;
    uint32_t id; /* 0 until the program needs a number for it. */
    uint8_t nesting;
    bool repeats : 1, referenced : 1, cleared : 1, running : 1, finished : 1;
    bool alone : 1;       /* It has left the list of its delay for good. */
    bool internal : 1;    /* The library's own. */
    bool is_watchdog : 1; /* A test runner's time-out, which waits alone. */
} Timer;

typedef struct Timers {
    Table by_delay;
    Bytes heap;
    uint64_t next_order;
    size_t referenced;
    Table by_id;
    uint32_t last_id;
    int64_t last_reading;
    int64_t earliest_phase; /* No timers phase runs anything before this. */
    bool closed_a_list;
    bool warned_of_negative, warned_of_nan;
    JSValue timeout_prototype, immediate_prototype;
} Timers;

#define TIMER_OBJECT(timer) JS_MKPTR(JS_TAG_OBJECT, (timer)->object)
#define TIMER_FUNCTION(timer) JS_MKPTR(JS_TAG_OBJECT, (timer)->function)

/* A Timeout or an Immediate that is not yet queued, or NULL with an exception. The caller owns one reference to its
 * object. */
Timer *timer_new(Loop *loop, JSValueConst prototype, JSValueConst function, int argc, JSValueConst *argv);

/* NULL if the value is neither. */
Timer *timer_of(JSValueConst value);

/* Gives the timer a number, by which timer_by_id finds it until it has finished. 0 if memory ran out. */
uint32_t timer_id(Loop *loop, Timer *timer);
Timer *timer_by_id(Loop *loop, uint32_t id);

/* If the loop is observed: names its next run, and tells the recorder. An immediate's deadline is NEVER. */
void timer_announce(Loop *loop, Timer *timer, int64_t deadline);

/* Calls it as a task, with no drain. Returns false if it threw. */
bool timer_call(Loop *loop, Timer *timer);

int64_t timers_read_clock(Loop *loop, Reading reading, double delay);

bool timers_has_list(const Timers *timers, double delay);

/* Puts the timer at the tail of the list of `delay`. False, with an exception, if memory ran out. */
bool timers_start_for(Loop *loop, Timer *timer, int64_t start, double delay);

static inline bool timers_start(Loop *loop, Timer *timer, int64_t start)
{
    return timers_start_for(loop, timer, start, timer->delay);
}

/* The caller now owns the loop's reference to the head's object. */
void timers_take_head(Loop *loop, TimerList *list);
void timers_clear(Loop *loop, Timer *timer);
bool timers_set_referenced(Loop *loop, Timer *timer, bool referenced);

/* The list that expires first, or NULL. */
static inline TimerList *timers_first(const Timers *timers)
{
    return timers->heap.length ? BYTES_ITEMS(&timers->heap, TimerList *)[0] : NULL;
}

static inline Timer *timer_list_head(const TimerList *list)
{
    return list_is_empty(&list->timers) ? NULL : CONTAINER_OF(list->timers.next, Timer, link);
}

static inline bool timer_is_due(const Timer *timer, int64_t now)
{
    return (double)(now - timer->start) >= timer->list->delay;
}

void timers_rearm(Timers *timers, TimerList *list, int64_t expiry, uint64_t order);

/* The host is done with a `running` list. It is freed if it is empty. */
void timers_release(Timers *timers, TimerList *list);

bool timers_has_any_but_watchdogs(const Timers *timers);

/* When the next timers phase would run something, or NEVER. */
int64_t timers_next_deadline(const Timers *timers);

/* Whether the head of some list is a timeout of the program's, of at most this delay, that was started before `time`.
 */
bool timers_has_timeout_set_before(const Timers *timers, double longest, int64_t time);

/* Whether a timer of at most this delay keeps the loop alive. */
bool timers_has_referenced(const Timers *timers, double longest);

/* The first time after this one at which a list expires, or NEVER. */
int64_t timers_first_after(const Timers *timers, int64_t time);

/* Bit n of the result is set if some timer comes due at `from` + n, for n up to `most`, which is under 63. */
uint64_t timers_deadlines_from(const Timers *timers, int64_t from, uint64_t most);

bool timers_init(Loop *loop);
void timers_free(Loop *loop);
