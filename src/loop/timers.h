/* Pending timers: one first-in, first-out list for each delay, and a heap of the lists. The hosts run them. */
#pragma once

#include "base/cause.h"
#include "base/list.h"
#include "engine/engine.h"

typedef struct Loop Loop;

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
} Timer;

typedef struct Timers {
    Table by_delay;
    Bytes heap;
    TimerList *last_used;
    uint64_t next_order;
    size_t referenced;
    Table by_id;
    uint32_t last_id;
    int64_t last_reading;
} Timers;

#define TIMER_OBJECT(timer) JS_MKPTR(JS_TAG_OBJECT, (timer)->object)
#define TIMER_FUNCTION(timer) JS_MKPTR(JS_TAG_OBJECT, (timer)->function)
