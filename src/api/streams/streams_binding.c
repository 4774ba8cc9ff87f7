/* The objects that hold a stream's state, and the way between the library and the C that moves chunks. */
#include "api/streams/streams.h"
#include "api/text/buffer.h"
#include "api/text/text.h"

static JSClassID side_class;

/* --- What an engine's streams share --- */

static void close_streams(void *part)
{
    Streams *streams = part;
    if (!streams->ctx)
        return;
    for (int i = 0; i < NAME_COUNT; i++)
        JS_FreeAtom(streams->ctx, streams->atoms[i]);
    values_free(streams->ctx, streams->values, NAME_COUNT);
    values_free(streams->ctx, streams->actions, ACTION_COUNT);
    values_free(streams->ctx, streams->methods, METHOD_COUNT);
}

static Streams *streams_of(JSContext *ctx)
{
    static const PartType type = {.size = sizeof(Streams), .close = close_streams};
    return engine_part(ctx, &type);
}

/* --- Rings --- */

bool ring_add(JSContext *ctx, Ring *ring, JSValue value, bool in_front)
{
    if (ring->count == ring->capacity) {
        size_t capacity = ring->capacity ? (size_t)ring->capacity * 2 : 4;
        JSValue *values = js_malloc(ctx, capacity <= INT32_MAX ? capacity * sizeof(JSValue) : SIZE_MAX / 2);
        if (!values) {
            JS_FreeValue(ctx, value);
            return false;
        }
        for (uint32_t i = 0; i < ring->count; i++)
            values[i] = *ring_at(ring, i);
        js_free(ctx, ring->values);
        *ring = (Ring){values, (uint32_t)capacity, 0, ring->count};
    }
    ring->head -= in_front;
    *ring_at(ring, in_front ? 0 : ring->count) = value;
    ring->count++;
    return true;
}

JSValue ring_shift(Ring *ring)
{
    if (ring->count == 0)
        return JS_UNDEFINED;
    JSValue value = *ring_at(ring, 0);
    ring->head++;
    ring->count--;
    return value;
}

/* --- Flows --- */

bool flow_of(Flow *flow, JSContext *ctx, JSValueConst stream, JSValueConst state)
{
    *flow = (Flow){ctx, stream, state, JS_GetOpaque2(ctx, state, side_class)};
    return flow->side != NULL;
}

bool flow_find(Flow *flow, const Streams *streams, JSValueConst stream, Name name)
{
    JSContext *ctx = streams->ctx;
    JSValue state = JS_GetProperty(ctx, stream, streams->atoms[name]);
    if (!JS_IsException(state) && flow_of(flow, ctx, stream, state))
        return true;
    JS_FreeValue(ctx, state);
    return false;
}

JSValue flow_ask(const Flow *flow, Name hook, int argc, JSValueConst *argv)
{
    JSValue arguments[5] = {flow->stream, flow->state};
    memcpy(arguments + 2, argv, argc * sizeof(JSValue));
    return JS_Call(flow->ctx, flow->side->streams->values[hook], JS_UNDEFINED, argc + 2, arguments);
}

bool flow_schedule(const Flow *flow, Action action, JSValueConst argument)
{
    JSValue arguments[] = {flow->stream, flow->state, argument};
    return loop_queue_tick(loop_of(flow->ctx), flow->side->streams->actions[action], 3, arguments);
}

bool flow_measure(const Flow *flow, JSValueConst chunk, double *size)
{
    *size = 1;
    if (flow->side->object_mode)
        return true;
    JSValue length = JS_GetProperty(flow->ctx, chunk, flow->side->streams->atoms[NAME_LENGTH]);
    int status = JS_IsException(length) ? -1 : JS_ToFloat64(flow->ctx, size, length);
    JS_FreeValue(flow->ctx, length);
    return status == 0;
}

bool flow_is_buffer(const Flow *flow, JSValueConst value)
{
    /* The class is compared first, since a proxy's prototype is script's to say. */
    JSValue expected = flow->side->streams->values[HOOK_BUFFER_PROTOTYPE];
    if (!JS_IsObject(value) || JS_GetClassID(value) != flow->side->streams->buffer_class)
        return false;
    JSValue prototype = JS_GetPrototype(flow->ctx, value);
    JS_FreeValue(flow->ctx, prototype);
    return JS_IsObject(prototype) && JS_VALUE_GET_PTR(prototype) == JS_VALUE_GET_PTR(expected);
}

JSValue flow_encode_utf8(const Flow *flow, JSValueConst text)
{
    size_t length;
    const char *bytes = text_utf8(flow->ctx, text, &length);
    JSValue buffer = bytes ? buffer_new(flow->ctx, bytes, length) : JS_EXCEPTION;
    JS_FreeCString(flow->ctx, bytes);
    return buffer;
}

bool flow_catch(JSContext *ctx, JSValue *error)
{
    if (loop_of(ctx)->stopped)
        return false;
    *error = JS_GetException(ctx);
    return true;
}

/* --- States --- */

static void finalize_side(JSRuntime *rt, JSValue value)
{
    Side *side = JS_GetOpaque(value, side_class);
    if (!side)
        return;
    while (side->queue.count > 0)
        JS_FreeValueRT(rt, ring_shift(&side->queue));
    for (int i = 0; i < HELD_COUNT; i++)
        JS_FreeValueRT(rt, side->held[i]);
    js_free_rt(rt, side->queue.values);
    js_free_rt(rt, side);
}

static void mark_side(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    const Side *side = JS_GetOpaque(value, side_class);
    for (uint32_t i = 0; side && i < side->queue.count; i++)
        JS_MarkValue(rt, *ring_at(&side->queue, i), mark);
    for (int i = 0; side && i < HELD_COUNT; i++)
        JS_MarkValue(rt, side->held[i], mark);
}

/* new Side(highWaterMark) */
static JSValue js_new_side(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv)
{
    Streams *streams = streams_of(ctx);
    Side fresh = {.streams = streams, .sync = true, .constructed = true, .decode_strings = true};
    if (JS_ToFloat64(ctx, &fresh.high_water_mark, argv[0]) < 0)
        return JS_EXCEPTION;
    JSValue prototype = JS_GetProperty(ctx, target, streams->atoms[NAME_PROTOTYPE]);
    JSValue object = JS_IsException(prototype) ? JS_EXCEPTION : JS_NewObjectProtoClass(ctx, prototype, side_class);
    JS_FreeValue(ctx, prototype);
    Side *side = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *side);
    if (!side) {
        JS_FreeValue(ctx, object);
        return JS_EXCEPTION;
    }
    *side = fresh;
    for (int i = 0; i < HELD_COUNT; i++)
        side->held[i] = i == HELD_DEFAULT_ENCODING ? JS_DupValue(ctx, streams->values[NAME_UTF8]) : JS_NULL;
    JS_SetOpaque(object, side);
    return object;
}

/* An accessor's magic is the field's offset, with its type above that. */
typedef enum FieldType { FIELD_FLAG, FIELD_NUMBER, FIELD_FLOWING, FIELD_HELD, FIELD_COUNT } FieldType;
enum { OFFSET_BITS = 10 };

static JSValue get_field(JSContext *ctx, JSValueConst self, int magic)
{
    char *side = JS_GetOpaque(self, side_class);
    if (!side)
        return JS_UNDEFINED;
    void *field = side + (magic & ((1 << OFFSET_BITS) - 1));
    switch (magic >> OFFSET_BITS) {
    case FIELD_FLAG:
        return JS_NewBool(ctx, *(bool *)field);
    case FIELD_NUMBER:
        return JS_NewFloat64(ctx, *(double *)field);
    case FIELD_FLOWING:
        return *(Flowing *)field == FLOWING_UNSET ? JS_NULL : JS_NewBool(ctx, *(Flowing *)field == FLOWING_YES);
    case FIELD_HELD:
        return JS_DupValue(ctx, *(JSValue *)field);
    default:
        return JS_NewUint32(ctx, *(uint32_t *)field);
    }
}

static JSValue set_field(JSContext *ctx, JSValueConst self, JSValueConst value, int magic)
{
    char *side = JS_GetOpaque2(ctx, self, side_class);
    if (!side)
        return JS_EXCEPTION;
    void *field = side + (magic & ((1 << OFFSET_BITS) - 1));
    bool is_truthy = JS_ToBool(ctx, value) > 0;
    if (magic >> OFFSET_BITS == FIELD_NUMBER)
        return JS_ToFloat64(ctx, field, value) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
    if (magic >> OFFSET_BITS == FIELD_FLAG) {
        *(bool *)field = is_truthy;
    } else if (magic >> OFFSET_BITS == FIELD_FLOWING) {
        *(Flowing *)field = JS_IsNull(value) ? FLOWING_UNSET : is_truthy ? FLOWING_YES : FLOWING_NO;
    } else {
        values_replace(ctx, (JSValue *)field, is_truthy ? value : JS_NULL);
    }
    return JS_UNDEFINED;
}

static JSValue js_enqueue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Side *side = JS_GetOpaque2(ctx, self, side_class);
    return side && ring_add(ctx, &side->queue, JS_DupValue(ctx, argv[0]), JS_ToBool(ctx, argv[1])) ? JS_UNDEFINED
                                                                                                   : JS_EXCEPTION;
}

static JSValue js_dequeue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Side *side = JS_GetOpaque2(ctx, self, side_class);
    return side ? ring_shift(&side->queue) : JS_EXCEPTION;
}

static JSValue js_copy_queue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Side *side = JS_GetOpaque2(ctx, self, side_class);
    JSValue array = side ? JS_NewArray(ctx) : JS_EXCEPTION;
    for (uint32_t i = 0; !JS_IsException(array) && i < side->queue.count; i++)
        values_set_item(ctx, &array, i, JS_DupValue(ctx, *ring_at(&side->queue, i)));
    return array;
}

#define FIELD(name, type, member)                                                                                      \
    JS_CGETSET_MAGIC_DEF(name, get_field, set_field, (type) << OFFSET_BITS | offsetof(Side, member))

static const JSCFunctionListEntry side_members[] = {
    FIELD("length", FIELD_NUMBER, length),
    FIELD("highWaterMark", FIELD_NUMBER, high_water_mark),
    FIELD("writelen", FIELD_NUMBER, write_length),
    FIELD("pendingcb", FIELD_NUMBER, pending_callbacks),
    FIELD("corked", FIELD_NUMBER, corked),
    FIELD("flowing", FIELD_FLOWING, flowing),
    FIELD("objectMode", FIELD_FLAG, object_mode),
    FIELD("sync", FIELD_FLAG, sync),
    FIELD("ended", FIELD_FLAG, ended),
    FIELD("constructed", FIELD_FLAG, constructed),
    FIELD("destroyed", FIELD_FLAG, destroyed),
    FIELD("errorEmitted", FIELD_FLAG, error_emitted),
    FIELD("closeEmitted", FIELD_FLAG, close_emitted),
    FIELD("reading", FIELD_FLAG, reading),
    FIELD("readingMore", FIELD_FLAG, reading_more),
    FIELD("needReadable", FIELD_FLAG, need_readable),
    FIELD("emittedReadable", FIELD_FLAG, emitted_readable),
    FIELD("endUnannounced", FIELD_FLAG, end_unannounced),
    FIELD("dataListening", FIELD_FLAG, data_listening),
    FIELD("dataEmitted", FIELD_FLAG, data_emitted),
    FIELD("decodeStrings", FIELD_FLAG, decode_strings),
    FIELD("writing", FIELD_FLAG, writing),
    FIELD("bufferProcessing", FIELD_FLAG, buffer_processing),
    FIELD("needDrain", FIELD_FLAG, need_drain),
    FIELD("ending", FIELD_FLAG, ending),
    FIELD("errored", FIELD_HELD, held[HELD_ERRORED]),
    FIELD("defaultEncoding", FIELD_HELD, held[HELD_DEFAULT_ENCODING]),
    FIELD("encoding", FIELD_HELD, held[HELD_ENCODING]),
    FIELD("decoder", FIELD_HELD, held[HELD_DECODER]),
    FIELD("awaitDrainWriters", FIELD_HELD, held[HELD_DRAIN_WRITERS]),
    FIELD("writecb", FIELD_HELD, held[HELD_WRITE_CALLBACK]),
    FIELD("onwrite", FIELD_HELD, held[HELD_ON_WRITE]),
    JS_CGETSET_MAGIC_DEF("queued", get_field, NULL, FIELD_COUNT << OFFSET_BITS | offsetof(Side, queue.count)),
    JS_CFUNC_DEF("enqueue", 2, js_enqueue),
    JS_CFUNC_DEF("dequeue", 0, js_dequeue),
    JS_CFUNC_DEF("copyQueue", 0, js_copy_queue),
};

/* --- Entries --- */

static JSValue js_act(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int action)
{
    Flow flow;
    bool is_done = flow_of(&flow, ctx, argv[0], argv[1]) &&
                   (action < ACTION_WRITE_QUEUED ? reading_act : writing_act)(&flow, action, argv[2]);
    return is_done ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue run_method(const Streams *streams, JSValueConst self, Method method, JSValueConst *argv)
{
    JSContext *ctx = streams->ctx;
    static JSValue (*const methods[])(const Flow *, JSValueConst *) = {
        reading_push, reading_read, relay_transform_write, relay_transform_read, writing_write, writing_write};
    Flow flow;
    if (!flow_find(&flow, streams, self, method < METHOD_WRITE ? NAME_READABLE_STATE : NAME_WRITABLE_STATE))
        return JS_EXCEPTION;
    JSValue result = methods[method](&flow, argv);
    JS_FreeValue(ctx, flow.state);
    if (method != METHOD_WRITE || !JS_IsObject(result))
        return result;
    JS_FreeValue(ctx, result);
    return JS_FALSE;
}

static JSValue js_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int method)
{
    return run_method(streams_of(ctx), self, method, argv);
}

/* METHOD_COUNT if the name has none. */
static Method usual_method(Name name)
{
    switch (name) {
    case NAME_PUSH:
        return METHOD_PUSH;
    case NAME_READ:
        return METHOD_READ;
    case NAME_WRITE:
        return METHOD_WRITE;
    case NAME_OWN_READ:
        return METHOD_TRANSFORM_READ;
    case NAME_OWN_WRITE:
        return METHOD_TRANSFORM_WRITE;
    default:
        return METHOD_COUNT;
    }
}

JSValue flow_invoke(const Flow *flow, JSValueConst object, Name name, int argc, JSValueConst *argv)
{
    const Streams *streams = flow->side->streams;
    JSValue function = JS_GetProperty(flow->ctx, object, streams->atoms[name]), result;
    Method usual = usual_method(name);
    if (usual != METHOD_COUNT && JS_IsObject(function) &&
        JS_VALUE_GET_PTR(function) == JS_VALUE_GET_PTR(streams->methods[usual])) {
        JSValue padded[] = {JS_UNDEFINED, JS_UNDEFINED, JS_UNDEFINED};
        for (int i = 0; i < argc; i++)
            padded[i] = argv[i];
        result = run_method(streams, object, usual, padded);
    } else {
        result = JS_IsException(function) ? function : JS_Call(flow->ctx, function, object, argc, argv);
    }
    JS_FreeValue(flow->ctx, function);
    return result;
}

/* Keeps those of the hooks that the object has. */
static JSValue js_connect(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Streams *streams = streams_of(ctx);
    for (int name = NAME_FIRST_HOOK; name < NAME_COUNT; name++) {
        JSValue hook = JS_GetProperty(ctx, argv[0], streams->atoms[name]);
        if (JS_IsException(hook))
            return hook;
        if (JS_IsUndefined(hook))
            continue;
        JS_FreeValue(ctx, streams->values[name]);
        streams->values[name] = hook;
    }
    return JS_UNDEFINED;
}

static bool intern_names(JSContext *ctx, Streams *streams)
{
    static const char names[NAME_COUNT][16] = {
        "_readableState", "_writableState", "prototype",     "length",       "push",          "read",
        "write",          "destroy",        "_read",         "_write",       "_writev",       "_transform",
        "data",           "readable",       "drain",         "buffer",       "utf8",          "bufferPrototype",
        "failReading",    "toChunk",        "requestedSize", "join",         "acceptEnd",     "refusePush",
        "endSoon",        "toWrite",        "refuseWrite",   "abandonWrite", "writeTogether", "afterOddWrite",
        "failQueued",     "tryToFinish"};
    for (int i = 0; i < NAME_COUNT; i++) {
        streams->atoms[i] = JS_NewAtom(ctx, names[i]);
        if (!streams->atoms[i] || JS_IsException(streams->values[i] = JS_AtomToString(ctx, streams->atoms[i])))
            return false;
    }
    return true;
}

JSValue streams_binding(JSContext *ctx)
{
    static const char actions[ACTION_COUNT][16] = {"fillSoon", "fill",        "announceSoon", "announce",  "flow",
                                                   "unshift",  "writeQueued", "afterWrite",   "afterBatch"};
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("connect", 1, js_connect),
        JS_CFUNC_DEF("newPipeListener", 3, relay_new_pipe_listener),
    };
    static const struct {
        char name[15];
        uint8_t length;
    } methods[METHOD_COUNT] = {{"push", 2},          {"read", 1},  {"transformWrite", 3},
                               {"transformRead", 0}, {"write", 3}, {"writeOrRefuse", 3}};
    static const JSClassDef definition = {"StreamState", .finalizer = finalize_side, .gc_mark = mark_side};
    Streams *streams = streams_of(ctx);
    if (!streams)
        return JS_EXCEPTION;
    close_streams(streams); /* What an attempt that ran out of memory has left. */
    *streams = (Streams){.ctx = ctx, .is_classic = loop_of(ctx)->rules->classic_streams};
    JSValue bytes = intern_names(ctx, streams) && relay_define_class(ctx) ? values_new_bytes(ctx, "", 0) : JS_EXCEPTION;
    if (JS_IsException(bytes))
        return bytes;
    streams->buffer_class = JS_GetClassID(bytes);
    JS_FreeValue(ctx, bytes);

    JSValue prototype = values_define_class(ctx, &side_class, &definition, side_members, COUNT_OF(side_members));
    JSValue side = JS_IsException(prototype) ? JS_EXCEPTION
                                             : JS_NewCFunction2(ctx, js_new_side, "Side", 1, JS_CFUNC_constructor, 0);
    if (!JS_IsException(side))
        JS_SetConstructor(ctx, side, prototype);
    JS_FreeValue(ctx, prototype);
    JSValue binding = values_new_object(ctx, functions, COUNT_OF(functions));
    values_set(ctx, &binding, "Side", side);
    for (int i = 0; i < ACTION_COUNT; i++) {
        streams->actions[i] = JS_NewCFunctionMagic(ctx, js_act, actions[i], 3, JS_CFUNC_generic_magic, i);
        values_set(ctx, &binding, actions[i], JS_DupValue(ctx, streams->actions[i]));
    }
    for (int i = 0; i < METHOD_COUNT; i++) {
        streams->methods[i] =
            JS_NewCFunctionMagic(ctx, js_method, methods[i].name, methods[i].length, JS_CFUNC_generic_magic, i);
        values_set(ctx, &binding, methods[i].name, JS_DupValue(ctx, streams->methods[i]));
    }
    return binding;
}
