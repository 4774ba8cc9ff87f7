/* What each chunk of a Node stream passes through. What happens once for a stream is in lib/node/stream, and
 * lib/bindings/streams/streams.d.ts explains the fields. A function that returns false has thrown. */
#pragma once

#include "api/events/emitter.h"
#include "loop/door.h"

/* Property and event names. Those from NAME_FIRST_HOOK on are also the library's functions that C calls. */
typedef enum Name {
    NAME_READABLE_STATE,
    NAME_WRITABLE_STATE,
    NAME_PROTOTYPE,
    NAME_LENGTH,
    NAME_PUSH,
    NAME_READ,
    NAME_WRITE,
    NAME_DESTROY,
    NAME_OWN_READ,
    NAME_OWN_WRITE,
    NAME_OWN_WRITEV,
    NAME_OWN_TRANSFORM,
    NAME_DATA,
    NAME_READABLE,
    NAME_DRAIN,
    NAME_BUFFER,
    NAME_UTF8,
    HOOK_BUFFER_PROTOTYPE,
    HOOK_FAIL_READING,
    HOOK_TO_CHUNK,
    HOOK_REQUESTED_SIZE,
    HOOK_JOIN,
    HOOK_ACCEPT_END,
    HOOK_REFUSE_PUSH,
    HOOK_END_SOON,
    HOOK_TO_WRITE,
    HOOK_REFUSE_WRITE,
    HOOK_ABANDON_WRITE,
    HOOK_WRITE_TOGETHER,
    HOOK_AFTER_ODD_WRITE,
    HOOK_FAIL_QUEUED,
    HOOK_TRY_TO_FINISH,
    NAME_COUNT,
    NAME_FIRST_HOOK = HOOK_BUFFER_PROTOTYPE,
} Name;

/* Functions of a stream and one of its states, which are called by the library or in a tick. */
typedef enum Action {
    ACTION_FILL_SOON,
    ACTION_FILL,
    ACTION_ANNOUNCE_SOON,
    ACTION_ANNOUNCE,
    ACTION_FLOW,
    ACTION_UNSHIFT,
    ACTION_WRITE_QUEUED,
    ACTION_AFTER_WRITE,
    ACTION_AFTER_BATCH,
    ACTION_COUNT,
} Action;

/* The methods that are written in C. */
typedef enum Method {
    METHOD_PUSH,
    METHOD_READ,
    METHOD_TRANSFORM_WRITE,
    METHOD_TRANSFORM_READ,
    METHOD_WRITE,
    METHOD_WRITE_OR_REFUSE,
    METHOD_COUNT,
} Method;

typedef struct Streams {
    JSContext *ctx;
    bool is_classic;
    JSClassID buffer_class;
    JSAtom atoms[NAME_COUNT];
    JSValue values[NAME_COUNT]; /* Each name as a string, or the hook. */
    JSValue actions[ACTION_COUNT];
    JSValue methods[METHOD_COUNT];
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
    HELD_BATCH,
    HELD_COUNT,
} Held;

typedef enum Flowing { FLOWING_UNSET, FLOWING_NO, FLOWING_YES } Flowing;

/* A `_readableState` or a `_writableState`. It does not hold its stream, so that an unused one is freed at once. */
typedef struct Side {
    Streams *streams;
    double length, high_water_mark, write_length, pending_callbacks, corked;
    Flowing flowing;
    bool object_mode, sync, ended, constructed, destroyed, error_emitted, close_emitted;
    bool reading, reading_more, need_readable, emitted_readable, end_unannounced, data_listening, data_emitted;
    bool decode_strings, writing, buffer_processing, after_write_scheduled, need_drain, ending;
    Ring queue;               /* Chunks to read; or for each write its chunk, its encoding and its callback. */
    JSValue held[HELD_COUNT]; /* Each is null when there is none. */
} Side;

/* A stream with one of its states, all borrowed. */
typedef struct Flow {
    JSContext *ctx;
    JSValue stream, state;
    Side *side;
} Flow;

/* --- streams_binding.c --- */

bool flow_of(Flow *flow, JSContext *ctx, JSValueConst stream, JSValueConst state);

/* Finds the state under `name`. On success, free `flow->state` afterwards. */
bool flow_find(Flow *flow, const Streams *streams, JSValueConst stream, Name name);

/* Calls a method with at most three arguments, without going through the engine if it is the usual one in C. */
JSValue flow_invoke(const Flow *flow, JSValueConst object, Name name, int argc, JSValueConst *argv);

/* Calls a hook with the stream, the state, and at most three more arguments. */
JSValue flow_ask(const Flow *flow, Name hook, int argc, JSValueConst *argv);

/* Runs the action in a tick. `argument` is its third. */
bool flow_schedule(const Flow *flow, Action action, JSValueConst argument);

/* A chunk's share of `length`. */
bool flow_measure(const Flow *flow, JSValueConst chunk, double *size);
bool flow_is_buffer(const Flow *flow, JSValueConst value);
JSValue flow_encode_utf8(const Flow *flow, JSValueConst text);

/* The pending exception, as the program's own error. False, leaving it pending, if the run has stopped. */
bool flow_catch(JSContext *ctx, JSValue *error);

static inline JSValue *ring_at(const Ring *ring, uint32_t index)
{
    return &ring->values[(ring->head + index) & (ring->capacity - 1)];
}

/* Takes the value over, even on failure. */
bool ring_add(JSContext *ctx, Ring *ring, JSValue value, bool in_front);
/* Undefined if it is empty. */
JSValue ring_shift(Ring *ring);

/* Frees the result of a call, and says whether the call returned. */
static inline bool flow_drop(const Flow *flow, JSValue result)
{
    JS_FreeValue(flow->ctx, result);
    return !JS_IsException(result);
}

static inline bool flow_tell(const Flow *flow, Name hook, JSValueConst argument)
{
    return flow_drop(flow, flow_ask(flow, hook, 1, &argument));
}

/* `value` may be NULL. */
static inline bool flow_emit(const Flow *flow, Name type, const JSValue *value)
{
    JSValue arguments[] = {flow->side->streams->values[type], value ? *value : JS_UNDEFINED};
    return flow_drop(
        flow, emitter_invoke(flow->ctx, flow->stream, flow->side->streams->atoms[type], value ? 2 : 1, arguments));
}

static inline bool flow_holds(const Flow *flow, Held which)
{
    return !JS_IsNull(flow->side->held[which]);
}

/* Takes `value` over, and returns what was held. */
static inline JSValue flow_swap(const Flow *flow, Held which, JSValue value)
{
    JSValue old = flow->side->held[which];
    flow->side->held[which] = value;
    return old;
}

static inline bool flow_is_dead(const Flow *flow)
{
    return flow->side->destroyed || flow_holds(flow, HELD_ERRORED);
}

static inline bool side_has_room(const Side *side)
{
    return side->length < side->high_water_mark || side->length == 0;
}

/* --- stream_reading.c and stream_writing.c --- */

bool reading_act(const Flow *flow, Action action, JSValueConst argument);
JSValue reading_push(const Flow *flow, JSValueConst *argv);
JSValue reading_read(const Flow *flow, JSValueConst *argv);

bool writing_act(const Flow *flow, Action action, JSValueConst argument);
/* True or false, for whether there is room; or the error, if the stream takes no more. */
JSValue writing_write(const Flow *flow, JSValueConst *argv);

/* --- stream_relays.c --- */

bool relay_define_class(JSContext *ctx);
JSValue relay_transform_write(const Flow *flow, JSValueConst *argv);
JSValue relay_transform_read(const Flow *flow, JSValueConst *argv);
JSValue relay_new_pipe_listener(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
