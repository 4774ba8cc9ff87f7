/* The objects that hold a stream's state, and the methods that run the machine on them. */
#include "api/streams/streams.h"
#include "api/text/buffer.h"

static void close_streams(void *part)
{
    Streams *streams = part;
    if (!streams->ctx)
        return;
    for (int i = 0; i < NAME_COUNT; i++)
        JS_FreeAtom(streams->ctx, streams->atoms[i]);
    values_free(streams->ctx, streams->strings, NAME_COUNT);
    values_free(streams->ctx, streams->usual, USUAL_COUNT);
    JS_FreeValue(streams->ctx, streams->buffer_prototype);
}

static Streams *streams_of(JSContext *ctx)
{
    static const PartType type = {.size = sizeof(Streams), .close = close_streams};
    return engine_part(ctx, &type);
}

/* --- States --- */

static void finalize_side(JSRuntime *rt, JSValue value)
{
    Side *side = JS_GetOpaque(value, side_class);
    if (!side)
        return;
    while (side->queue.count + side->end_callbacks.count > 0)
        JS_FreeValueRT(rt, ring_shift(side->queue.count > 0 ? &side->queue : &side->end_callbacks));
    for (int i = 0; i < HELD_COUNT; i++)
        JS_FreeValueRT(rt, side->held[i]);
    js_free_rt(rt, side->queue.values);
    js_free_rt(rt, side->end_callbacks.values);
    js_free_rt(rt, side);
}

static void mark_side(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    const Side *side = JS_GetOpaque(value, side_class);
    for (uint32_t i = 0; side && i < side->queue.count; i++)
        JS_MarkValue(rt, *ring_at(&side->queue, i), mark);
    for (uint32_t i = 0; side && i < side->end_callbacks.count; i++)
        JS_MarkValue(rt, *ring_at(&side->end_callbacks, i), mark);
    for (int i = 0; side && i < HELD_COUNT; i++)
        JS_MarkValue(rt, side->held[i], mark);
}

/* new Side(highWaterMark, isOutput, autoDestroy) */
static JSValue js_new_side(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv)
{
    Streams *streams = streams_of(ctx);
    Side fresh = {.streams = streams,
                  .sync = true,
                  .constructed = true,
                  .emit_close = true,
                  .decode_strings = true,
                  .is_output = JS_ToBool(ctx, argv[1]),
                  .auto_destroy = JS_ToBool(ctx, argv[2])};
    if (JS_ToFloat64(ctx, &fresh.high_water_mark, argv[0]) < 0)
        return JS_EXCEPTION;
    JSValue prototype = values_get(ctx, target, streams->atoms[NAME_PROTOTYPE]);
    JSValue object = JS_IsException(prototype) ? JS_EXCEPTION : values_new_instance(ctx, prototype, side_class);
    JS_FreeValue(ctx, prototype);
    Side *side = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *side);
    if (!side) {
        JS_FreeValue(ctx, object);
        return JS_EXCEPTION;
    }
    *side = fresh;
    for (int i = 0; i < HELD_COUNT; i++)
        side->held[i] = i == HELD_DEFAULT_ENCODING ? JS_DupValue(ctx, streams->strings[NAME_UTF8]) : JS_NULL;
    JS_SetOpaque(object, side);
    return object;
}

/* An accessor's magic is the field's offset, with its type above that. */
typedef enum FieldType { FIELD_FLAG, FIELD_NUMBER, FIELD_OR_NULL, FIELD_OR_UNDEFINED, FIELD_HELD } FieldType;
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
    case FIELD_HELD:
        return JS_DupValue(ctx, *(JSValue *)field);
    default:
        if (*(Maybe *)field == UNSET)
            return magic >> OFFSET_BITS == FIELD_OR_NULL ? JS_NULL : JS_UNDEFINED;
        return JS_NewBool(ctx, *(Maybe *)field == YES);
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
    } else if (magic >> OFFSET_BITS == FIELD_HELD) {
        values_replace(ctx, (JSValue *)field, is_truthy ? value : JS_NULL);
    } else {
        *(Maybe *)field = JS_IsNull(value) || JS_IsUndefined(value) ? UNSET : is_truthy ? YES : NO;
    }
    return JS_UNDEFINED;
}

static JSValue count_writes(JSContext *ctx, JSValueConst self)
{
    const Side *side = JS_GetOpaque(self, side_class);
    return side && side->is_output ? JS_NewUint32(ctx, side->queue.count / WRITE_PARTS) : JS_UNDEFINED;
}

static JSValue js_copy_queue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Side *side = JS_GetOpaque2(ctx, self, side_class);
    if (side && side->is_output)
        return writing_list(ctx, &side->queue);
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
    FIELD("flowing", FIELD_OR_NULL, flowing),
    FIELD("readable", FIELD_OR_UNDEFINED, exists),
    FIELD("writable", FIELD_OR_UNDEFINED, exists),
    FIELD("objectMode", FIELD_FLAG, object_mode),
    FIELD("sync", FIELD_FLAG, sync),
    FIELD("ended", FIELD_FLAG, ended),
    FIELD("constructed", FIELD_FLAG, constructed),
    FIELD("autoDestroy", FIELD_FLAG, auto_destroy),
    FIELD("destroyed", FIELD_FLAG, destroyed),
    FIELD("errorEmitted", FIELD_FLAG, error_emitted),
    FIELD("closed", FIELD_FLAG, closed),
    FIELD("emitClose", FIELD_FLAG, emit_close),
    FIELD("closeEmitted", FIELD_FLAG, close_emitted),
    FIELD("reading", FIELD_FLAG, reading),
    FIELD("readingMore", FIELD_FLAG, reading_more),
    FIELD("needReadable", FIELD_FLAG, need_readable),
    FIELD("emittedReadable", FIELD_FLAG, emitted_readable),
    FIELD("dataEmitted", FIELD_FLAG, data_emitted),
    FIELD("endUnannounced", FIELD_FLAG, end_unannounced),
    FIELD("endScheduled", FIELD_FLAG, end_scheduled),
    FIELD("endEmitted", FIELD_FLAG, end_emitted),
    FIELD("dataListening", FIELD_FLAG, data_listening),
    FIELD("readableListening", FIELD_FLAG, readable_listening),
    FIELD("paused", FIELD_FLAG, paused),
    FIELD("resumeScheduled", FIELD_FLAG, resume_scheduled),
    FIELD("multiAwaitDrain", FIELD_FLAG, multi_await_drain),
    FIELD("decodeStrings", FIELD_FLAG, decode_strings),
    FIELD("writing", FIELD_FLAG, writing),
    FIELD("bufferProcessing", FIELD_FLAG, buffer_processing),
    FIELD("needDrain", FIELD_FLAG, need_drain),
    FIELD("ending", FIELD_FLAG, ending),
    FIELD("finalCalled", FIELD_FLAG, final_called),
    FIELD("prefinished", FIELD_FLAG, prefinished),
    FIELD("finished", FIELD_FLAG, finished),
    FIELD("errored", FIELD_HELD, held[HELD_ERRORED]),
    FIELD("defaultEncoding", FIELD_HELD, held[HELD_DEFAULT_ENCODING]),
    FIELD("encoding", FIELD_HELD, held[HELD_ENCODING]),
    FIELD("decoder", FIELD_HELD, held[HELD_DECODER]),
    FIELD("awaitDrainWriters", FIELD_HELD, held[HELD_DRAIN_WRITERS]),
    FIELD("writecb", FIELD_HELD, held[HELD_WRITE_CALLBACK]),
    JS_CGETSET_MAGIC_DEF("onwrite", get_field, NULL, FIELD_HELD << OFFSET_BITS | offsetof(Side, held[HELD_ON_WRITE])),
    JS_CGETSET_DEF("bufferedRequestCount", count_writes, NULL),
    JS_CFUNC_DEF("copyQueue", 0, js_copy_queue),
};

/* --- Methods --- */

/* (error, inTick) */
static JSValue fail(Flow *flow)
{
    return flow_chain(flow, flow->rules->fail(flow, flow->args[0], flow_is_truthy(flow, flow->args[1])));
}

static JSValue flow_on(Flow *flow)
{
    return flow_chain(flow, flowing_go_on(flow));
}

typedef enum Takes { INPUT, OUTPUT, EITHER } Takes;

/* The first ones stand in the order of their names in streams.h. */
static const struct {
    char name[16];
    uint8_t length, takes;
    JSValue (*run)(Flow *flow);
} METHODS[] = {
    {"push", 2, INPUT, reading_push},
    {"read", 1, INPUT, reading_read},
    {"write", 3, OUTPUT, writing_write},
    {"transformRead", 0, INPUT, transform_read},
    {"transformWrite", 3, INPUT, transform_write},
    {"unshift", 2, INPUT, reading_unshift},
    {"decode", 2, INPUT, reading_decode},
    {"pause", 0, INPUT, flowing_pause},
    {"resume", 0, INPUT, flowing_resume},
    {"isPaused", 0, INPUT, flowing_is_paused},
    {"flow", 0, INPUT, flow_on},
    {"listenerAdded", 1, INPUT, flowing_listener_added},
    {"listenerRemoved", 1, INPUT, flowing_listener_removed},
    {"newPipeListener", 2, INPUT, flowing_new_pipe_listener},
    {"uncork", 0, OUTPUT, writing_uncork},
    {"end", 3, OUTPUT, finishing_end},
    {"construct", 0, EITHER, lifecycle_construct},
    {"destroy", 2, EITHER, lifecycle_destroy},
    {"undestroy", 0, EITHER, lifecycle_undestroy},
    {"fail", 2, EITHER, fail},
};

JSValue streams_run(const Streams *streams, int index, JSValueConst self, int argc, JSValueConst *argv)
{
    JSContext *ctx = streams->ctx;
    Takes takes = METHODS[index].takes;
    JSValue state = values_get(ctx, self, streams->atoms[takes == INPUT ? NAME_READABLE_STATE : NAME_WRITABLE_STATE]);
    if (takes == EITHER && !JS_IsException(state) && !JS_GetOpaque(state, side_class)) {
        JS_FreeValue(ctx, state);
        state = values_get(ctx, self, streams->atoms[NAME_READABLE_STATE]);
    }
    Side *side = JS_IsException(state) ? NULL : JS_GetOpaque2(ctx, state, side_class);
    Flow flow = {
        ctx,
        streams->rules,
        self,
        state,
        JS_UNDEFINED,
        side,
        NULL,
        {argc > 0 ? argv[0] : JS_UNDEFINED, argc > 1 ? argv[1] : JS_UNDEFINED, argc > 2 ? argv[2] : JS_UNDEFINED}};
    JSValue result = side ? METHODS[index].run(&flow) : JS_EXCEPTION;
    JS_FreeValue(ctx, state);
    JS_FreeValue(ctx, flow.twin);
    return result;
}

static JSValue js_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    return streams_run(streams_of(ctx), index, self, argc, argv);
}

static bool intern_names(JSContext *ctx, Streams *streams)
{
    static const char names[NAME_COUNT][16] = {
        "push",           "read",    "write",      "_read",  "_write",        "_readableState",
        "_writableState", "_events", "prototype",  "length", "allowHalfOpen", "writable",
        "_construct",     "_writev", "_transform", "_final", "_destroy",      "uncork",
        "destroy",        "slice",   "clear",      "once",   "data",          "readable",
        "pause",          "resume",  "end",        "drain",  "prefinish",     "finish",
        "error",          "close",   "buffer",     "utf8"};
    for (int i = 0; i < NAME_COUNT; i++) {
        streams->atoms[i] = JS_NewAtom(ctx, names[i]);
        if (!streams->atoms[i] || JS_IsException(streams->strings[i] = JS_AtomToString(ctx, streams->atoms[i])))
            return false;
    }
    return true;
}

JSValue streams_binding(JSContext *ctx)
{
    static const JSClassDef definition = {"StreamState", .finalizer = finalize_side, .gc_mark = mark_side};
    Streams *streams = streams_of(ctx);
    if (!streams)
        return JS_EXCEPTION;
    close_streams(streams); /* What an attempt that ran out of memory has left. */
    *streams = (Streams){.ctx = ctx, .rules = stream_rules_of(loop_of(ctx)->rules)};
    JSValue buffer = intern_names(ctx, streams) && flow_define_callbacks(ctx) ? buffer_new(ctx, "", 0) : JS_EXCEPTION;
    if (JS_IsException(buffer))
        return buffer;
    streams->buffer_class = JS_GetClassID(buffer);
    streams->buffer_prototype = JS_GetPrototype(ctx, buffer);
    JS_FreeValue(ctx, buffer);

    JSValue prototype = values_define_class(ctx, &side_class, &definition, side_members, COUNT_OF(side_members));
    JSValue side = JS_IsException(prototype) ? JS_EXCEPTION
                                             : JS_NewCFunction2(ctx, js_new_side, "Side", 3, JS_CFUNC_constructor, 0);
    if (!JS_IsException(side))
        JS_SetConstructor(ctx, side, prototype);
    JS_FreeValue(ctx, prototype);
    JSValue binding = JS_NewObject(ctx);
    values_set(ctx, &binding, "Side", side);
    for (int i = 0; i < (int)COUNT_OF(METHODS); i++) {
        JSValue method =
            JS_NewCFunctionMagic(ctx, js_method, METHODS[i].name, METHODS[i].length, JS_CFUNC_generic_magic, i);
        if (i < USUAL_COUNT)
            streams->usual[i] = JS_DupValue(ctx, method);
        values_set(ctx, &binding, METHODS[i].name, method);
    }
    return binding;
}
