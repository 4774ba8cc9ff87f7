/* The state machine of Node's streams. lib/node/stream has the classes, their options, and what is built on their
 * methods; lib/bindings/streams/streams.d.ts explains the fields. A function that returns false has thrown. */
#pragma once

#include "api/events/emitter.h"
#include "loop/door.h"

/* Properties, methods, events and encodings. The first ones are methods that usually are the machine's own. */
typedef enum Name {
    NAME_PUSH,
    NAME_READ,
    NAME_WRITE,
    NAME_OWN_READ,
    NAME_OWN_WRITE,
    NAME_READABLE_STATE,
    NAME_WRITABLE_STATE,
    NAME_EVENTS,
    NAME_PROTOTYPE,
    NAME_LENGTH,
    NAME_ALLOW_HALF_OPEN,
    NAME_WRITABLE,
    NAME_OWN_CONSTRUCT,
    NAME_OWN_WRITEV,
    NAME_OWN_TRANSFORM,
    NAME_OWN_FINAL,
    NAME_OWN_DESTROY,
    NAME_UNCORK,
    NAME_DESTROY,
    NAME_SLICE,
    NAME_CLEAR,
    NAME_ONCE,
    NAME_DATA,
    NAME_READABLE,
    NAME_PAUSE,
    NAME_RESUME,
    NAME_END,
    NAME_DRAIN,
    NAME_PREFINISH,
    NAME_FINISH,
    NAME_ERROR,
    NAME_CLOSE,
    NAME_BUFFER,
    NAME_UTF8,
    NAME_COUNT,
    USUAL_COUNT = NAME_READABLE_STATE,
} Name;

typedef struct Flow Flow;
typedef bool Step(Flow *flow);

/* Where the hosts' streams differ. stream_rules.c has both tables. */
typedef struct StreamRules {
    bool errors_stop;         /* An error stays in `errored`, and a failed or destroyed stream does no more. */
    bool reads_one_chunk;     /* While paused, `read()` gives the first Buffer, and not all of them. */
    bool skips_idle_ticks;    /* No tick is taken for what is under way, or for an end that nobody hears. */
    bool keeps_need_readable; /* `readable` does not withdraw the request for another. */
    bool remembers_pause;     /* `pause()` is told apart from a flow that has only stopped. */
    bool spares_sync_writes;  /* A chunk that is written at once does not count against the mark. */
    bool half_closes_late;    /* Without `allowHalfOpen`, the writable side ends after the listeners of `end` ran. */
    bool (*after_write)(Flow *flow, JSValueConst callback, JSValueConst error);
    bool (*try_to_finish)(Flow *flow, bool in_tick);
    bool (*after_end)(Flow *flow, JSValueConst callback, JSValueConst refusal, bool was_ending);
    bool (*fail)(Flow *flow, JSValueConst error, bool in_tick);
    bool (*after_destroy)(Flow *flow, JSValueConst error, JSValueConst callback, bool is_repeat);
} StreamRules;

typedef struct Streams {
    JSContext *ctx;
    const StreamRules *rules;
    JSClassID buffer_class;
    JSValue buffer_prototype;
    JSAtom atoms[NAME_COUNT];
    JSValue strings[NAME_COUNT];
    JSValue usual[USUAL_COUNT];
} Streams;

typedef struct Ring {
    JSValue *values;
    uint32_t capacity, head, count; /* The capacity is a power of two. */
} Ring;

typedef enum Held {
    HELD_ERRORED,
    HELD_DEFAULT_ENCODING,
    HELD_ENCODING,
    HELD_DECODER,
    HELD_DRAIN_WRITERS,
    HELD_TRANSFORMED, /* The callback of the write that filled a transform's readable side. */
    HELD_WRITE_CALLBACK,
    HELD_ON_WRITE,
    HELD_BATCH,            /* The tick that will settle the latest writes. */
    HELD_DEFERRED_DESTROY, /* The destruction that was asked for during `_construct`. */
    HELD_COUNT,
} Held;

enum { WRITE_PARTS = 3 };

typedef enum Maybe { UNSET, NO, YES } Maybe;

/* A `_readableState` or a `_writableState`. It does not hold its stream, so that an unused one is freed at once. */
typedef struct Side {
    const Streams *streams;
    double length, high_water_mark, write_length, pending_callbacks, corked;
    Maybe flowing, exists;
    bool is_output, object_mode, sync, ended;
    bool constructed, auto_destroy, destroyed, error_emitted, closed, emit_close, close_emitted;
    bool reading, reading_more, need_readable, emitted_readable, data_emitted, end_unannounced, end_scheduled;
    bool end_emitted, data_listening, readable_listening, paused, resume_scheduled, multi_await_drain;
    bool decode_strings, writing, buffer_processing, after_write_scheduled, need_drain;
    bool ending, final_called, prefinished, finished;
    Ring queue;               /* Chunks to read; or for each write its chunk, its encoding and its callback. */
    Ring end_callbacks;       /* Those that were passed to `end()`. */
    JSValue held[HELD_COUNT]; /* Each is null when there is none. */
} Side;

/* A step to take later, as a function: a tick, or what `_write` and its kin call when they are done. */
typedef struct Later {
    Step *step;
    JSValue stream, state, held[2];
    double number; /* The step's own. */
} Later;

/* One call from script into the machine. It borrows all but `twin`. */
struct Flow {
    JSContext *ctx;
    const StreamRules *rules;
    JSValue stream, state, twin;
    Side *side;
    Later *callback; /* If that is what was called. */
    JSValue args[3];
};

/* Runs the method that has this place in the table of streams_binding.c. */
JSValue streams_run(const Streams *streams, int index, JSValueConst self, int argc, JSValueConst *argv);

/* --- stream_flow.c --- */

extern JSClassID side_class;

bool flow_define_callbacks(JSContext *ctx);
JSValue flow_new_callback(Flow *flow, Step *step, JSValueConst first, JSValueConst second);
Later *flow_callback_of(JSValueConst function);

/* Takes the step in a tick, with these held in its callback. */
bool flow_soon_with(Flow *flow, Step *step, JSValueConst first, JSValueConst second);

static inline bool flow_soon(Flow *flow, Step *step, JSValueConst held)
{
    return flow_soon_with(flow, step, held, JS_UNDEFINED);
}

/* Calls the program's function in a tick. */
bool flow_call_soon(Flow *flow, JSValueConst function, JSValueConst argument);

/* The other side of a duplex, or else the flow's own, so that a change can always be made to both. */
Side *flow_twin(Flow *flow);
bool flow_on_twin(Flow *flow, Step *step);

JSValue flow_get(Flow *flow, JSValueConst object, Name name);
bool flow_has_method(Flow *flow, Name name);
bool flow_is_heard(Flow *flow, Name event);

/* Calls a function of lib/node/stream/errors.ts, which returns an error, or throws one if its name says so. */
JSValue flow_error(Flow *flow, const char *name, JSValueConst detail);
/* Fails the stream with that error, now. */
bool flow_refuse(Flow *flow, const char *name, JSValueConst detail);

/* Calls a method of the program's with `done` last, and gives `done` what the method throws. Takes `done` over. */
bool flow_attempt(Flow *flow, Name method, const JSValue *argument, JSValue done);
/* The pending exception, as the program's own error. False, leaving it pending, if the run has stopped. */
bool flow_catch(Flow *flow, JSValue *error);

/* A chunk's share of `length`. */
bool flow_measure(Flow *flow, JSValueConst chunk, double *size);
JSValue flow_encode(Flow *flow, JSValueConst text, JSValueConst encoding);
/* Any view as a Buffer; undefined for what is none. */
JSValue flow_as_buffer(Flow *flow, JSValueConst value);

static inline JSValue *ring_at(const Ring *ring, uint32_t index)
{
    return &ring->values[(ring->head + index) & (ring->capacity - 1)];
}

/* Takes the value over, even on failure or if it is an exception. */
bool ring_add(JSContext *ctx, Ring *ring, JSValue value, bool in_front);
/* Undefined if it is empty. */
JSValue ring_shift(Ring *ring);

/* Frees the result of a call, and says whether the call returned. */
static inline bool flow_drop(Flow *flow, JSValue result)
{
    JS_FreeValue(flow->ctx, result);
    return !JS_IsException(result);
}

/* Going round the engine's call for the machine's own methods saves a stream of small objects a quarter of its time. */
static inline JSValue flow_invoke(Flow *flow, JSValueConst object, Name name, int argc, JSValueConst *argv)
{
    const Streams *streams = flow->side->streams;
    JSValue function = values_get(flow->ctx, object, streams->atoms[name]);
    if (JS_IsException(function))
        return function;
    bool is_usual = name < USUAL_COUNT && JS_IsObject(function) &&
                    JS_VALUE_GET_PTR(function) == JS_VALUE_GET_PTR(streams->usual[name]);
    JSValue result = is_usual ? streams_run(streams, (int)name, object, argc, argv)
                              : JS_Call(flow->ctx, function, object, argc, argv);
    JS_FreeValue(flow->ctx, function);
    return result;
}

/* These three take one argument, or NULL for none. The first calls a method of the stream. */
static inline bool flow_tell(Flow *flow, Name method, const JSValue *argument)
{
    return flow_drop(flow, flow_invoke(flow, flow->stream, method, argument != NULL, (JSValue *)argument));
}

/* Null stands for a function that does nothing. */
static inline bool flow_call(Flow *flow, JSValueConst function, const JSValue *argument)
{
    return JS_IsNull(function) ||
           flow_drop(flow, JS_Call(flow->ctx, function, JS_UNDEFINED, argument != NULL, (JSValue *)argument));
}

static inline bool flow_emit(Flow *flow, Name type, const JSValue *argument)
{
    const Streams *streams = flow->side->streams;
    JSValue arguments[] = {streams->strings[type], argument ? *argument : JS_UNDEFINED};
    return flow_drop(flow, emitter_invoke(flow->ctx, flow->stream, streams->atoms[type], argument ? 2 : 1, arguments));
}

static inline bool flow_is_truthy(Flow *flow, JSValueConst value)
{
    return !JS_IsUndefined(value) && JS_ToBool(flow->ctx, value) > 0;
}

static inline JSValue flow_function_or_null(Flow *flow, JSValueConst value)
{
    return JS_IsObject(value) && JS_IsFunction(flow->ctx, value) ? value : JS_NULL;
}

static inline bool flow_holds(Flow *flow, Held which)
{
    return !JS_IsNull(flow->side->held[which]);
}

/* Takes `value` over, and returns what was held. */
static inline JSValue flow_swap(Flow *flow, Held which, JSValue value)
{
    JSValue old = flow->side->held[which];
    flow->side->held[which] = value;
    return old;
}

static inline bool flow_is_dead(Flow *flow)
{
    return flow->side->destroyed || flow_holds(flow, HELD_ERRORED);
}

static inline bool side_has_room(const Side *side)
{
    return side->length < side->high_water_mark || side->length == 0;
}

/* What most methods return. */
static inline JSValue flow_chain(Flow *flow, bool is_done)
{
    return is_done ? JS_DupValue(flow->ctx, flow->stream) : JS_EXCEPTION;
}

/* --- The machine. Those that return a value are the methods of a stream, and take `flow->args`. --- */

JSValue reading_push(Flow *flow);
JSValue reading_unshift(Flow *flow);
JSValue reading_read(Flow *flow);
JSValue reading_decode(Flow *flow);
bool reading_announce_soon(Flow *flow);
bool reading_fill_soon(Flow *flow);

JSValue flowing_pause(Flow *flow);
JSValue flowing_resume(Flow *flow);
JSValue flowing_is_paused(Flow *flow);
JSValue flowing_listener_added(Flow *flow);
JSValue flowing_listener_removed(Flow *flow);
JSValue flowing_new_pipe_listener(Flow *flow);
bool flowing_go_on(Flow *flow);

JSValue writing_write(Flow *flow);
JSValue writing_uncork(Flow *flow);
/* True or false, for whether there is room; or the error, if the stream takes no more. */
JSValue writing_submit(Flow *flow, JSValueConst chunk, JSValueConst encoding, JSValueConst callback);
JSValue writing_list(JSContext *ctx, const Ring *queue);
bool writing_go_on(Flow *flow);
bool writing_after_write(Flow *flow, JSValueConst callback, JSValueConst error);
bool writing_fail_queued(Flow *flow);

JSValue finishing_end(Flow *flow);
bool finishing_is_written_out(const Side *side);
bool finishing_prefinish(Flow *flow);
bool finishing_finish(Flow *flow);
bool finishing_try(Flow *flow, bool in_tick);
bool finishing_after_end(Flow *flow, JSValueConst callback, JSValueConst refusal, bool was_ending);
bool finishing_tell_waiting(Flow *flow, JSValueConst error);

JSValue transform_write(Flow *flow);
JSValue transform_read(Flow *flow);

JSValue lifecycle_construct(Flow *flow);
JSValue lifecycle_destroy(Flow *flow);
JSValue lifecycle_undestroy(Flow *flow);
void lifecycle_record_error(Flow *flow, JSValueConst error);
bool lifecycle_fail(Flow *flow, JSValueConst error, bool in_tick);
bool lifecycle_after_destroy(Flow *flow, JSValueConst error, JSValueConst callback, bool is_repeat);
bool lifecycle_emit_close(Flow *flow);

const StreamRules *stream_rules_of(const HostRules *host);
