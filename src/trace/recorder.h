/* Listens to one thread's loop, and turns what it hears into events. It holds no object of the program alive. */
#pragma once

#include "trace/dom.h"
#include "trace/errors.h"
#include "trace/heap.h"
#include "trace/operations.h"
#include "trace/recording.h"

/* Give it to LoopSetup, with a Recording as its data. */
extern const LoopObserver recorder_observer;

typedef struct Recorder {
    Recording *recording;
    Loop *loop; /* NULL once it has detached. */
    uint32_t thread;
    bool detailed; /* Statements are being recorded. */

    Operations operations;
    Cause last_cause;           /* That of the task which began last, */
    size_t last_task, previous; /* its operation, and the one that the next to be queued goes on from. */
    Table of_system; /* Operations by cause, for watches and signals, which go on long after they have run. */
    Bytes ticks;     /* Of size_t: the operations of ticks, from `next_tick` on. */
    size_t next_tick;
    Table origins; /* In a replay: by its label, the place in the user's code that led to each microtask. */
    Table kinds;   /* The text of each kind, by the top bits of its causes. */
    Table sorts;   /* How many operations there have been of each kind and function. */
    uint64_t spent_sort;

    Bytes unfinished[2]
                    [2]; /* The start of a character that a write has ended in, by stream and by whether handed on. */

    int64_t time;
    Phase phase;
    bool phase_is_new;
    uint64_t turns;

    JSValue probes;
    Bytes stack;     /* Of struct Frame *. */
    Link delegating; /* The frames that are suspended in a `yield*`. */
    uint32_t frame_count;
    Heap heap;
    Errors errors;
    Outline outline;
} Recorder;

/* NULL if no recorder listens to it. */
static inline Recorder *recorder_of(const Loop *loop)
{
    return loop->observer == &recorder_observer ? loop->observer_data : NULL;
}

/* Returns the event's index in the run. */
uint64_t recorder_add(Recorder *recorder, Event event, const uint64_t *fields, size_t count);

/* Writes down how far the clock has moved. */
void recorder_note_time(Recorder *recorder);

/* No more statements are recorded. */
void recorder_drop_detail(Recorder *recorder);

#define RECORDER_FIELDS(...) (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__}))
