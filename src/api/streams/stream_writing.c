/* A writable stream's queue: when each write starts, and when its callback and `drain` come. */
#include "api/streams/streams.h"
#include "api/text/text.h"

enum { CHUNK, ENCODING, CALLBACK };

/* --- After a write --- */

/* The stream's own error, or one that says that it was destroyed ahead of this method. */
static JSValue cause_of_loss(Flow *flow, Name method)
{
    return flow_holds(flow, HELD_ERRORED) ? JS_DupValue(flow->ctx, flow->side->held[HELD_ERRORED])
                                          : flow_error(flow, "destroyed", flow->side->streams->strings[method]);
}

static void take_write(Side *side, JSValue *write)
{
    for (int i = 0; i < WRITE_PARTS; i++)
        write[i] = ring_shift(&side->queue);
}

/* Tells all who wait that their writes will not happen. */
bool writing_fail_queued(Flow *flow)
{
    Side *side = flow->side;
    bool is_done = true;
    if (side->writing)
        return true;
    while (is_done && side->queue.count > 0) {
        JSValue write[WRITE_PARTS];
        take_write(side, write);
        double size = 0;
        is_done = flow_measure(flow, write[CHUNK], &size);
        side->length -= size;
        JSValue error = is_done && !JS_IsNull(write[CALLBACK]) ? cause_of_loss(flow, NAME_WRITE) : JS_UNDEFINED;
        is_done = is_done && !JS_IsException(error) && flow_call(flow, write[CALLBACK], &error);
        JS_FreeValue(flow->ctx, error);
        values_free(flow->ctx, write, WRITE_PARTS);
    }
    if (!is_done || side->end_callbacks.count == 0)
        return is_done;
    JSValue error = cause_of_loss(flow, NAME_END);
    is_done = !JS_IsException(error) && finishing_tell_waiting(flow, error);
    return flow_drop(flow, error) && is_done;
}

static bool report_failure(Flow *flow, JSValueConst callback, JSValueConst error)
{
    flow->side->pending_callbacks--;
    return flow_call(flow, callback, &error) && writing_fail_queued(flow) && lifecycle_fail(flow, error, false);
}

static bool report_held_failure(Flow *flow)
{
    return report_failure(flow, flow->callback->held[0], flow->callback->held[1]);
}

/* Settles `count` writes, which have the same callback or none. */
static bool settle(Flow *flow, JSValueConst callback, double count)
{
    Side *side = flow->side;
    side->after_write_scheduled = false;
    if (side->need_drain && side->length == 0 && !side->ending && !side->destroyed) {
        side->need_drain = false;
        if (!flow_emit(flow, NAME_DRAIN, NULL))
            return false;
    }
    for (int64_t left = (int64_t)count; left > 0; left--) {
        side->pending_callbacks--;
        if (!flow_call(flow, callback, (JSValue[]){JS_NULL}))
            return false;
    }
    return (!side->destroyed || writing_fail_queued(flow)) && (!side->ending || finishing_try(flow, true));
}

/* Writes that finish at once and share a callback also share the tick that calls it. Its number counts the extra ones.
 */
static bool settle_batch(Flow *flow)
{
    JSValue callback = flow->callback->held[0];
    if (!JS_IsNull(callback))
        JS_FreeValue(flow->ctx, flow_swap(flow, HELD_BATCH, JS_NULL));
    return settle(flow, callback, 1 + flow->callback->number);
}

static bool join_batch(Flow *flow, JSValueConst callback)
{
    Later *open = flow_callback_of(flow->side->held[HELD_BATCH]);
    if (open && JS_StrictEq(flow->ctx, open->held[0], callback)) {
        open->number++;
        return true;
    }
    JSValue batch = flow_new_callback(flow, settle_batch, callback, JS_UNDEFINED);
    if (JS_IsException(batch))
        return false;
    flow->side->after_write_scheduled = true;
    return flow_drop(flow, flow_swap(flow, HELD_BATCH, batch)) && flow_call_soon(flow, batch, JS_UNDEFINED);
}

bool writing_after_write(Flow *flow, JSValueConst callback, JSValueConst error)
{
    Side *side = flow->side;
    bool was_sync = side->sync;
    if (flow_is_truthy(flow, error)) {
        lifecycle_record_error(flow, error);
        return was_sync ? flow_soon_with(flow, report_held_failure, callback, error)
                        : report_failure(flow, callback, error);
    }
    if (!writing_go_on(flow))
        return false;
    if (!was_sync)
        return settle(flow, callback, 1);
    if (!JS_IsNull(callback))
        return join_batch(flow, callback);
    /* A write with no callback takes a tick only to emit `drain`, though in object mode Node always takes one. */
    if (!side->after_write_scheduled && (side->object_mode || (side->need_drain && side->length == 0))) {
        side->after_write_scheduled = true;
        return flow_soon(flow, settle_batch, JS_NULL);
    }
    side->pending_callbacks--;
    return !side->ending || finishing_try(flow, true);
}

/* What `_write` calls. */
static bool on_write(Flow *flow)
{
    Side *side = flow->side;
    if (!side->writing)
        return flow_refuse(flow, "multipleCallback", JS_UNDEFINED);
    JSValue callback = flow_swap(flow, HELD_WRITE_CALLBACK, JS_NULL);
    side->writing = false;
    side->length -= side->write_length;
    side->write_length = 0;
    bool is_done = flow->rules->after_write(flow, callback, flow->args[0]);
    return flow_drop(flow, callback) && is_done;
}

/* --- Starting a write --- */

/* `_writev` takes no encoding. */
static bool start(Flow *flow, Name method, JSValueConst *write, double size)
{
    JSContext *ctx = flow->ctx;
    Side *side = flow->side;
    /* It is made at the first write, because it ties the stream and its state into a cycle. */
    JSValue done = flow_holds(flow, HELD_ON_WRITE) ? side->held[HELD_ON_WRITE]
                                                   : flow_new_callback(flow, on_write, JS_UNDEFINED, JS_UNDEFINED);
    if (JS_IsException(done))
        return false;
    side->held[HELD_ON_WRITE] = done;
    values_replace(ctx, &side->held[HELD_WRITE_CALLBACK], write[CALLBACK]);
    side->write_length = size;
    side->writing = side->sync = true;
    bool is_single = method == NAME_OWN_WRITE, is_done;
    if (side->destroyed) {
        JSValue error = flow_error(flow, "destroyed", side->streams->strings[NAME_WRITE]);
        is_done = !JS_IsException(error) && flow_call(flow, done, &error);
        JS_FreeValue(ctx, error);
    } else {
        JSValue arguments[] = {write[CHUNK], is_single ? write[ENCODING] : done, done};
        is_done = flow_drop(flow, flow_invoke(flow, flow->stream, method, is_single ? 3 : 2, arguments));
    }
    side->sync &= !is_done;
    return is_done;
}

/* Goes on for as long as the writes finish at once. */
static bool write_in_turn(Flow *flow)
{
    bool is_done;
    do {
        JSValue write[WRITE_PARTS];
        take_write(flow->side, write);
        double size;
        is_done = flow_measure(flow, write[CHUNK], &size) && start(flow, NAME_OWN_WRITE, write, size);
        values_free(flow->ctx, write, WRITE_PARTS);
    } while (is_done && flow->side->queue.count > 0 && !flow->side->writing);
    return is_done;
}

/* The queued writes, as `_writev` and `getBuffer` give them. */
JSValue writing_list(JSContext *ctx, const Ring *queue)
{
    JSValue list = JS_NewArray(ctx);
    for (uint32_t at = 0; at + WRITE_PARTS <= queue->count; at += WRITE_PARTS) {
        JSValue write = JS_NewObject(ctx), callback = *ring_at(queue, at + CALLBACK);
        values_set(ctx, &write, "chunk", JS_DupValue(ctx, *ring_at(queue, at + CHUNK)));
        values_set(ctx, &write, "encoding", JS_DupValue(ctx, *ring_at(queue, at + ENCODING)));
        /* Function.prototype does nothing. */
        values_set(ctx, &write, "callback",
                   JS_IsNull(callback) ? JS_GetPrototype(ctx, engine_of(ctx)->binding) : JS_DupValue(ctx, callback));
        values_set_item(ctx, &list, at / WRITE_PARTS, write);
    }
    return list;
}

/* Its number is the length of the array of callbacks. */
static bool call_each(Flow *flow)
{
    bool is_done = true;
    for (uint32_t i = 0; is_done && i < flow->callback->number; i++) {
        JSValue callback = JS_GetPropertyUint32(flow->ctx, flow->callback->held[0], i);
        is_done = flow_call(flow, callback, flow->args);
        JS_FreeValue(flow->ctx, callback);
    }
    return is_done;
}

static bool write_together(Flow *flow)
{
    JSContext *ctx = flow->ctx;
    Side *side = flow->side;
    JSValue all[WRITE_PARTS] = {writing_list(ctx, &side->queue), JS_UNDEFINED, JS_NULL}, callbacks = JS_NewArray(ctx);
    uint32_t count = 0;
    bool are_buffers = true;
    for (side->pending_callbacks++; side->queue.count > 0; side->pending_callbacks--) {
        JSValue write[WRITE_PARTS];
        take_write(side, write);
        are_buffers &= JS_StrictEq(ctx, write[ENCODING], side->streams->strings[NAME_BUFFER]);
        if (!JS_IsNull(write[CALLBACK]))
            values_set_item(ctx, &callbacks, count++, write[CALLBACK]);
        values_free(ctx, write, CALLBACK);
    }
    values_set(ctx, &all[CHUNK], "allBuffers", JS_NewBool(ctx, are_buffers));
    if (count > 0 && !JS_IsException(all[CALLBACK] = flow_new_callback(flow, call_each, callbacks, JS_UNDEFINED)))
        flow_callback_of(all[CALLBACK])->number = count;
    bool is_done = flow_drop(flow, callbacks) && !JS_IsException(all[CHUNK]) && !JS_IsException(all[CALLBACK]) &&
                   start(flow, NAME_OWN_WRITEV, all, side->length);
    values_free(ctx, all, WRITE_PARTS);
    return is_done;
}

bool writing_go_on(Flow *flow)
{
    Side *side = flow->side;
    if (side->queue.count == 0 || side->writing || side->corked > 0 || side->buffer_processing || side->destroyed ||
        !side->constructed)
        return true;
    side->buffer_processing = true;
    bool is_done = (side->queue.count > WRITE_PARTS && flow_has_method(flow, NAME_OWN_WRITEV) ? write_together
                                                                                              : write_in_turn)(flow);
    side->buffer_processing = false;
    return is_done;
}

JSValue writing_uncork(Flow *flow)
{
    if (!(flow->side->corked > 0))
        return JS_UNDEFINED;
    flow->side->corked--;
    return writing_go_on(flow) ? JS_UNDEFINED : JS_EXCEPTION;
}

/* Returns the error. */
static JSValue refuse(Flow *flow, JSValueConst callback)
{
    const char *reason = flow->side->ending ? "writeAfterEnd" : "destroyed";
    JSValue error = flow_error(flow, reason, flow->side->streams->strings[NAME_WRITE]);
    bool fails_late = flow->rules->errors_stop;
    if (!JS_IsException(error) && (fails_late || flow->rules->fail(flow, error, false)) &&
        flow_call_soon(flow, callback, error) && (!fails_late || flow->rules->fail(flow, error, true)))
        return error;
    JS_FreeValue(flow->ctx, error);
    return JS_EXCEPTION;
}

static JSValue write_or_queue(Flow *flow, JSValueConst *write)
{
    Side *side = flow->side;
    double size;
    if (side->ending || (side->destroyed && flow->rules->errors_stop))
        return refuse(flow, write[CALLBACK]);
    if (!flow_measure(flow, write[CHUNK], &size))
        return JS_EXCEPTION;
    side->pending_callbacks++;
    side->length += size;
    bool was_full = !flow->rules->spares_sync_writes && side->length >= side->high_water_mark;
    side->need_drain |= was_full;
    if (side->writing || side->corked > 0 || flow_holds(flow, HELD_ERRORED) || !side->constructed) {
        for (int i = 0; i < WRITE_PARTS; i++) {
            if (ring_add(flow->ctx, &side->queue, JS_DupValue(flow->ctx, write[i]), false))
                continue;
            while (i-- > 0)
                JS_FreeValue(flow->ctx, *ring_at(&side->queue, --side->queue.count));
            return JS_EXCEPTION;
        }
    } else if (!start(flow, NAME_OWN_WRITE, write, size)) {
        return JS_EXCEPTION;
    }
    if (!flow->rules->spares_sync_writes)
        return JS_NewBool(flow->ctx, !was_full);
    side->need_drain |= !side_has_room(side);
    return JS_NewBool(flow->ctx, side_has_room(side) && !flow_is_dead(flow));
}

/* The chunk as `_write` is to get it. It changes `encoding` to suit. */
static JSValue to_chunk(Flow *flow, JSValueConst chunk, JSValue *encoding)
{
    JSContext *ctx = flow->ctx;
    const Side *side = flow->side;
    JSValue as_bytes = side->streams->strings[NAME_BUFFER];
    if (JS_IsNull(chunk) || side->object_mode)
        return JS_IsNull(chunk) ? flow_error(flow, "throwBadWrite", chunk) : JS_DupValue(ctx, chunk);
    Encoding known;
    if (!flow_is_truthy(flow, *encoding))
        values_replace(ctx, encoding, side->held[HELD_DEFAULT_ENCODING]);
    else if (!JS_IsString(*encoding))
        return flow_error(flow, "throwUnknownEncoding", *encoding);
    else if ((JS_IsString(chunk) || !JS_StrictEq(ctx, *encoding, as_bytes)) && !text_encoding(ctx, *encoding, &known))
        return JS_EXCEPTION;
    if (JS_IsString(chunk) && !side->decode_strings)
        return JS_DupValue(ctx, chunk);
    JSValue buffer = JS_IsString(chunk) ? flow_encode(flow, chunk, *encoding) : flow_as_buffer(flow, chunk);
    values_replace(ctx, encoding, as_bytes);
    return JS_IsUndefined(buffer) ? flow_error(flow, "throwBadWrite", chunk) : buffer;
}

JSValue writing_submit(Flow *flow, JSValueConst chunk, JSValueConst encoding, JSValueConst callback)
{
    JSValue write[WRITE_PARTS] = {JS_UNDEFINED, JS_DupValue(flow->ctx, encoding), callback};
    write[CHUNK] = to_chunk(flow, chunk, &write[ENCODING]);
    JSValue result = JS_IsException(write[CHUNK]) ? JS_EXCEPTION : write_or_queue(flow, write);
    values_free(flow->ctx, write, CALLBACK);
    return result;
}

/* (chunk, encoding, callback), or (chunk, callback) */
JSValue writing_write(Flow *flow)
{
    JSValue *args = flow->args, early = flow_function_or_null(flow, args[ENCODING]);
    JSValue result = JS_IsNull(early) ? writing_submit(flow, args[CHUNK], args[ENCODING],
                                                       flow_function_or_null(flow, args[CALLBACK]))
                                      : writing_submit(flow, args[CHUNK], JS_NULL, early);
    return JS_IsObject(result) && flow_drop(flow, result) ? JS_FALSE : result;
}
