/* The one door into script. It owns the microtask checkpoint, uncaught errors and the recorder's hooks. */
#pragma once

#include "loop/loop.h"
#include "schedule/schedule.h"

/* A function that the loop will call later. Its holder marks it, if a script object, and frees it. */
typedef struct Callback {
    JSValue function, context;
    Cause cause;
} Callback;

Cause loop_name(Loop *loop, const char *kind, uint64_t key);

/* cause_next, for a series that the loop runs. */
Cause loop_name_next(Loop *loop, Cause cause);

/* Names an operation that the running code starts; 0, at no cost, if nobody is watching. `kind` is the word that a
 * report shows, such as "readFile": letters only, and it lives as long as the loop. `key` tells it from siblings of the
 * same kind, so that adding one does not rename the others: a delay, or a hash of a file's base name. It may be 0. */
static inline Cause loop_cause(Loop *loop, const char *kind, uint64_t key)
{
    return js_unlikely(loop->observed) ? loop_name(loop, kind, key) : 0;
}

/* Captures the function and the async context, names the operation, and tells the recorder that it waits in `queue`. */
void callback_init(Loop *loop, Callback *callback, JSValueConst function, Queue queue, const char *kind, uint64_t key);

/* For a handle that calls back many times: call this after each delivery, or before all but the first. */
void callback_renew(Loop *loop, Callback *callback, Queue queue, const char *kind);

/* Safe in a finalizer, and safe to repeat. */
void callback_free(JSRuntime *rt, Callback *callback);

/* Hands the result of I/O to a function of the library; call it from a world's callback. It runs now, and a drain
 * follows, unless `results_wait_as_tasks`. The callback may be freed while it runs. Does nothing once the loop has
 * stopped. An argument that is JS_EXCEPTION is reported as an uncaught error instead. */
void loop_deliver(Loop *loop, const Callback *callback, Queue queue, JSValueConst self, int argc, JSValueConst *argv);

/* Calls a function of the program from inside a task, as for each listener of an event. What it throws is reported, and
 * the result is then JS_UNINITIALIZED. A checkpoint may follow: see `checkpoints_on_empty_stack`. */
JSValue loop_invoke(Loop *loop, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv);

/* The same with no checkpoint, and without counting as the program's stack. Every callback comes through here. */
JSValue loop_call(Loop *loop, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv);

/* Takes the pending exception, and hands it to the host as uncaught. */
void loop_report_exception(Loop *loop);

/* For a task whose body is C. Between the two, call the program with loop_invoke. */
void loop_begin_task(Loop *loop, Cause cause, JSValueConst context);
void loop_end_task(Loop *loop);

/* Runs one callback as a task, and then drains as the host does. */
void loop_run_and_drain(Loop *loop, const Callback *callback, JSValueConst self, int argc, JSValueConst *argv);

/* Runs an export of the host's library module as a task of its own. No drain follows. */
void loop_run_host_event(Loop *loop, const char *name);

/* Ticks, microtasks and the report of rejections, until none is left: HTML's microtask checkpoint. It never nests. */
void loop_drain(Loop *loop);

/* Microtasks alone. */
void loop_run_microtasks(Loop *loop);

/* Both return false with an exception if memory ran out. */
bool loop_queue_tick(Loop *loop, int argc, JSValueConst *argv); /* The function, and then its arguments. */
bool loop_queue_microtask(Loop *loop, JSValueConst function);

/* Runs the callbacks of FinalizationRegistry that are due, each as a task. */
void loop_run_finalizers(Loop *loop);

static inline void loop_set_context(Loop *loop, JSValueConst context)
{
    values_replace(loop->ctx, &loop->engine.context, context);
}

/* Where a simulation keeps what its verdict needs. NULL in the real world. */
static inline Findings *loop_findings(const Loop *loop)
{
    return loop->world->schedule ? &loop->world->schedule->findings : NULL;
}

/* CHOICE: which way that aside goes; see schedule_pick. In the real world it is 0. */
static inline size_t loop_pick(Loop *loop, const char *kind, Cause about, Cause other, size_t count)
{
    Schedule *schedule = js_unlikely(loop->observed) ? loop->world->schedule : NULL;
    return schedule ? schedule_pick(schedule, kind, about, other, count) : 0;
}

/* CHOICE: whether that aside happens to the operation; see schedule_ask. In the real world it does not. */
static inline bool loop_ask(Loop *loop, const char *kind, Cause about, Cause other)
{
    return loop_pick(loop, kind, about, other, 2);
}

/* Call this ahead of a reading of the clock that the program has asked for. */
static inline void loop_before_reading(Loop *loop)
{
    if (loop->world->core->before_reading)
        loop->world->core->before_reading(loop->world);
}

/* Whether a report will put operations in words. */
static inline bool loop_describes(const Loop *loop)
{
    return js_unlikely(loop->observed) && loop->world->schedule && loop->world->schedule->names.describes;
}

/* Whether the run is being written down for a preload. */
static inline bool loop_keeps_journal(const Loop *loop)
{
    return js_unlikely(loop->world->schedule != NULL) && loop->world->schedule->journal;
}

/* From now on each tick and microtask knows the place in the user's code that led to it, for the names that it makes.
 */
void loop_follow_origins(Loop *loop);
void loop_enter_origin(Loop *loop, uint64_t label);

/* Lets a report say what the operation is, if its kind does not, and what it is about: "of /prices". */
void loop_describe(Loop *loop, Cause cause, const char *title, const char *word, const char *operand);
