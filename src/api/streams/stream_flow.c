/* What the steps of a stream are written with: its queues, its callbacks, and its ways into script. */
#include "api/streams/streams.h"
#include "api/text/buffer.h"
#include "api/text/text.h"
#include "engine/library.h"

JSClassID side_class;
static JSClassID callback_class;

/* --- Rings --- */

bool ring_add(JSContext *ctx, Ring *ring, JSValue value, bool in_front)
{
    if (JS_IsException(value))
        return false;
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

/* --- Callbacks. A transform makes one for each chunk, and an object of a callable class costs far less than a
 * function, which has a name and a length of its own. --- */

Later *flow_callback_of(JSValueConst function)
{
    return JS_GetOpaque(function, callback_class);
}

static JSValue call_callback(JSContext *ctx, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv,
                             int flags)
{
    Later *callback = flow_callback_of(function);
    Side *side = JS_GetOpaque(callback->state, side_class);
    Flow flow = {ctx,
                 side->streams->rules,
                 callback->stream,
                 callback->state,
                 JS_UNDEFINED,
                 side,
                 callback,
                 {argc > 0 ? argv[0] : JS_UNDEFINED, argc > 1 ? argv[1] : JS_UNDEFINED, JS_UNDEFINED}};
    /* The step may drop the last other reference. */
    JS_DupValue(ctx, function);
    bool is_done = callback->step(&flow);
    JS_FreeValue(ctx, flow.twin);
    JS_FreeValue(ctx, function);
    return is_done ? JS_UNDEFINED : JS_EXCEPTION;
}

static void mark_callback(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    const Later *callback = flow_callback_of(value);
    if (!callback)
        return;
    JS_MarkValue(rt, callback->stream, mark);
    JS_MarkValue(rt, callback->state, mark);
    JS_MarkValue(rt, callback->held[0], mark);
    JS_MarkValue(rt, callback->held[1], mark);
}

static void finalize_callback(JSRuntime *rt, JSValue value)
{
    Later *callback = flow_callback_of(value);
    if (!callback)
        return;
    JS_FreeValueRT(rt, callback->stream);
    JS_FreeValueRT(rt, callback->state);
    JS_FreeValueRT(rt, callback->held[0]);
    JS_FreeValueRT(rt, callback->held[1]);
    js_free_rt(rt, callback);
}

bool flow_define_callbacks(JSContext *ctx)
{
    static const JSClassDef definition = {"Function", finalize_callback, mark_callback, call_callback};
    static const JSCFunctionListEntry length = JS_PROP_INT32_DEF("length", 1, JS_PROP_CONFIGURABLE);
    JSValue prototype = values_define_class(ctx, &callback_class, &definition, &length, 1);
    JSValue functions = JS_GetPrototype(ctx, engine_of(ctx)->binding);
    bool is_done = !JS_IsException(prototype) && JS_SetPrototype(ctx, prototype, functions) >= 0;
    values_free(ctx, (JSValue[]){prototype, functions}, 2);
    return is_done;
}

JSValue flow_new_callback(Flow *flow, Step *step, JSValueConst first, JSValueConst second)
{
    JSContext *ctx = flow->ctx;
    JSValue function = JS_NewObjectClass(ctx, (int)callback_class);
    Later *callback = JS_IsException(function) ? NULL : js_malloc(ctx, sizeof *callback);
    if (!callback) {
        JS_FreeValue(ctx, function);
        return JS_EXCEPTION;
    }
    *callback = (Later){step,
                        JS_DupValue(ctx, flow->stream),
                        JS_DupValue(ctx, flow->state),
                        {JS_DupValue(ctx, first), JS_DupValue(ctx, second)},
                        0};
    JS_SetOpaque(function, callback);
    return function;
}

bool flow_soon_with(Flow *flow, Step *step, JSValueConst first, JSValueConst second)
{
    JSValue tick = flow_new_callback(flow, step, first, second);
    bool is_queued = !JS_IsException(tick) && loop_queue_tick(loop_of(flow->ctx), 1, &tick);
    return flow_drop(flow, tick) && is_queued;
}

bool flow_call_soon(Flow *flow, JSValueConst function, JSValueConst argument)
{
    return JS_IsNull(function) ||
           loop_queue_tick(loop_of(flow->ctx), 1 + !JS_IsUndefined(argument), (JSValue[]){function, argument});
}

/* --- Looking at the stream. A getter that throws counts as a missing property. --- */

JSValue flow_get(Flow *flow, JSValueConst object, Name name)
{
    JSValue value = values_get(flow->ctx, object, flow->side->streams->atoms[name]);
    if (!JS_IsException(value))
        return value;
    JS_FreeValue(flow->ctx, JS_GetException(flow->ctx));
    return JS_UNDEFINED;
}

Side *flow_twin(Flow *flow)
{
    if (JS_IsUndefined(flow->twin))
        flow->twin = flow_get(flow, flow->stream, flow->side->is_output ? NAME_READABLE_STATE : NAME_WRITABLE_STATE);
    if (JS_IsUndefined(flow->twin))
        flow->twin = JS_NULL;
    Side *twin = JS_GetOpaque(flow->twin, side_class);
    return twin ? twin : flow->side;
}

bool flow_on_twin(Flow *flow, Step *step)
{
    Side *twin = flow_twin(flow);
    return twin == flow->side || step(&(Flow){flow->ctx, flow->rules, flow->stream, flow->twin, flow->state, twin});
}

bool flow_has_method(Flow *flow, Name name)
{
    JSValue method = flow_get(flow, flow->stream, name);
    bool has = JS_IsFunction(flow->ctx, method);
    return flow_drop(flow, method) && has;
}

bool flow_is_heard(Flow *flow, Name event)
{
    JSValue events = flow_get(flow, flow->stream, NAME_EVENTS), listeners = flow_get(flow, events, event);
    values_free(flow->ctx, (JSValue[]){events, listeners}, 2);
    return !JS_IsUndefined(listeners);
}

/* --- Errors --- */

JSValue flow_error(Flow *flow, const char *name, JSValueConst detail)
{
    return library_call(flow->ctx, "node/stream/errors", name, 1, &detail);
}

bool flow_refuse(Flow *flow, const char *name, JSValueConst detail)
{
    JSValue error = flow_error(flow, name, detail);
    bool is_done = !JS_IsException(error) && flow->rules->fail(flow, error, false);
    return flow_drop(flow, error) && is_done;
}

bool flow_catch(Flow *flow, JSValue *error)
{
    if (loop_of(flow->ctx)->stopped)
        return false;
    *error = JS_GetException(flow->ctx);
    return true;
}

bool flow_attempt(Flow *flow, Name method, const JSValue *argument, JSValue done)
{
    JSValue arguments[] = {argument ? *argument : done, done}, error = JS_UNDEFINED;
    bool is_done = !JS_IsException(done) &&
                   (flow_drop(flow, flow_invoke(flow, flow->stream, method, argument ? 2 : 1, arguments)) ||
                    (flow_catch(flow, &error) && flow_call(flow, done, &error)));
    values_free(flow->ctx, (JSValue[]){done, error}, 2);
    return is_done;
}

/* --- Chunks --- */

bool flow_measure(Flow *flow, JSValueConst chunk, double *size)
{
    *size = 1;
    if (flow->side->object_mode)
        return true;
    JSValue length = values_get(flow->ctx, chunk, flow->side->streams->atoms[NAME_LENGTH]);
    int status = JS_IsException(length) ? -1 : JS_ToFloat64(flow->ctx, size, length);
    JS_FreeValue(flow->ctx, length);
    return status == 0;
}

JSValue flow_encode(Flow *flow, JSValueConst text, JSValueConst encoding)
{
    JSContext *ctx = flow->ctx;
    bool is_utf8 = JS_StrictEq(ctx, encoding, flow->side->streams->strings[NAME_UTF8]);
    TextBytes bytes;
    if (!text_or_bytes(ctx, text, is_utf8 ? JS_UNDEFINED : encoding, &bytes))
        return JS_EXCEPTION;
    JSValue buffer = buffer_new(ctx, bytes.data, bytes.length);
    text_bytes_free(ctx, &bytes);
    return buffer;
}

JSValue flow_as_buffer(Flow *flow, JSValueConst value)
{
    /* The class is compared first, since a proxy's prototype is script's to say. */
    const Streams *streams = flow->side->streams;
    bool is_bytes = JS_IsObject(value) && JS_GetClassID(value) == streams->buffer_class;
    JSValue prototype = is_bytes ? JS_GetPrototype(flow->ctx, value) : JS_NULL;
    JS_FreeValue(flow->ctx, prototype);
    if (JS_IsObject(prototype) && JS_VALUE_GET_PTR(prototype) == JS_VALUE_GET_PTR(streams->buffer_prototype))
        return JS_DupValue(flow->ctx, value);
    return library_call(flow->ctx, "node/stream/base", "asBuffer", 1, &value);
}
