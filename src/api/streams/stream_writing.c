/* A writable stream's queue: when each write starts, and when its callback and `drain` come. */
#include "api/streams/streams.h"

enum { CHUNK, ENCODING, CALLBACK, WRITE_PARTS };

static bool write_queued(const Flow *flow);

/* --- After a write --- */

static bool try_to_finish(const Flow *flow)
{
    return !flow->side->ending || flow_tell(flow, HOOK_TRY_TO_FINISH, JS_TRUE);
}

/* Settles `count` writes, which have the same callback or none. */
static bool after_write(const Flow *flow, JSValueConst callback, uint32_t count)
{
    Side *side = flow->side;
    side->after_write_scheduled = false;
    if (side->need_drain && side->length == 0 && !side->ending && !side->destroyed) {
        side->need_drain = false;
        if (!flow_emit(flow, NAME_DRAIN, NULL))
            return false;
    }
    for (; count > 0; count--) {
        side->pending_callbacks--;
        if (!JS_IsNull(callback) &&
            !flow_drop(flow, JS_Call(flow->ctx, callback, JS_UNDEFINED, 1, (JSValue[]){JS_NULL})))
            return false;
    }
    return (!side->destroyed || flow_tell(flow, HOOK_FAIL_QUEUED, JS_UNDEFINED)) && try_to_finish(flow);
}

/* Writes that finish at once and share a callback also share the tick that calls it. A batch is an array of the
 * callback and their number. */
static bool join_batch(const Flow *flow, JSValueConst callback)
{
    JSContext *ctx = flow->ctx;
    JSValue open = flow->side->held[HELD_BATCH];
    JSValue last = JS_IsNull(open) ? JS_NULL : JS_GetPropertyUint32(ctx, open, 0);
    bool joins = JS_StrictEq(ctx, last, callback);
    JS_FreeValue(ctx, last);
    if (joins) {
        int count = JS_VALUE_GET_INT(JS_GetPropertyUint32(ctx, open, 1));
        return JS_SetPropertyUint32(ctx, open, 1, JS_NewInt32(ctx, count + 1)) >= 0;
    }
    JSValue batch = JS_NewArray(ctx);
    values_set_item(ctx, &batch, 0, JS_DupValue(ctx, callback));
    values_set_item(ctx, &batch, 1, JS_NewInt32(ctx, 1));
    if (JS_IsException(batch))
        return false;
    JS_FreeValue(ctx, flow_swap(flow, HELD_BATCH, batch));
    flow->side->after_write_scheduled = true;
    return flow_schedule(flow, ACTION_AFTER_BATCH, batch);
}

static bool after_batch(const Flow *flow, JSValueConst batch)
{
    JS_FreeValue(flow->ctx, flow_swap(flow, HELD_BATCH, JS_NULL));
    JSValue callback = JS_GetPropertyUint32(flow->ctx, batch, 0);
    bool is_done = after_write(flow, callback, JS_VALUE_GET_INT(JS_GetPropertyUint32(flow->ctx, batch, 1)));
    JS_FreeValue(flow->ctx, callback);
    return is_done;
}

static bool succeed(const Flow *flow, JSValueConst callback)
{
    Side *side = flow->side;
    bool was_sync = side->sync;
    if (!write_queued(flow))
        return false;
    if (!was_sync)
        return after_write(flow, callback, 1);
    if (!JS_IsNull(callback))
        return join_batch(flow, callback);
    /* A write with no callback takes a tick only to emit `drain`, though in object mode Node always takes one. */
    if (!side->after_write_scheduled && (side->object_mode || (side->need_drain && side->length == 0))) {
        side->after_write_scheduled = true;
        return flow_schedule(flow, ACTION_AFTER_WRITE, JS_NULL);
    }
    side->pending_callbacks--;
    return try_to_finish(flow);
}

/* The callback that `_write` is given. */
static JSValue js_on_write(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    Flow flow;
    if (!flow_of(&flow, ctx, data[0], data[1]))
        return JS_EXCEPTION;
    Side *side = flow.side;
    bool was_writing = side->writing;
    JSValue callback = flow_swap(&flow, HELD_WRITE_CALLBACK, JS_NULL);
    side->writing = false;
    side->length -= side->write_length;
    side->write_length = 0;
    bool is_odd = !was_writing || side->streams->is_classic || JS_ToBool(ctx, argv[0]);
    JSValue details[] = {JS_NewBool(ctx, was_writing), callback, argv[0]};
    bool is_done =
        is_odd ? flow_drop(&flow, flow_ask(&flow, HOOK_AFTER_ODD_WRITE, 3, details)) : succeed(&flow, callback);
    JS_FreeValue(ctx, callback);
    return is_done ? JS_UNDEFINED : JS_EXCEPTION;
}

/* --- Starting a write --- */

/* It is made at the first write, because it ties the stream and its state into a cycle. */
static bool make_on_write(const Flow *flow)
{
    if (flow_holds(flow, HELD_ON_WRITE))
        return true;
    JSValue function = JS_NewCFunctionData(flow->ctx, js_on_write, 1, 0, 2, (JSValue[]){flow->stream, flow->state});
    if (!JS_IsException(function))
        flow->side->held[HELD_ON_WRITE] = function;
    return !JS_IsException(function);
}

static bool start(const Flow *flow, JSValueConst *write, double size)
{
    JSContext *ctx = flow->ctx;
    Side *side = flow->side;
    JS_FreeValue(ctx, flow_swap(flow, HELD_WRITE_CALLBACK, JS_DupValue(ctx, write[CALLBACK])));
    side->write_length = size;
    side->writing = side->sync = true;
    JSValue arguments[] = {write[CHUNK], write[ENCODING], JS_DupValue(ctx, side->held[HELD_ON_WRITE])};
    bool is_done = flow_drop(flow, side->destroyed ? flow_ask(flow, HOOK_ABANDON_WRITE, 0, arguments)
                                                   : flow_invoke(flow, flow->stream, NAME_OWN_WRITE, 3, arguments));
    JS_FreeValue(ctx, arguments[2]);
    side->sync &= !is_done;
    return is_done;
}

/* Goes on for as long as the writes finish at once. */
static bool write_in_turn(const Flow *flow)
{
    Side *side = flow->side;
    bool is_done;
    do {
        JSValue write[WRITE_PARTS];
        for (int i = 0; i < WRITE_PARTS; i++)
            write[i] = ring_shift(&side->queue);
        double size;
        is_done = flow_measure(flow, write[CHUNK], &size) && start(flow, write, size);
        values_free(flow->ctx, write, WRITE_PARTS);
    } while (is_done && side->queue.count > 0 && !side->writing);
    return is_done;
}

static bool write_queued(const Flow *flow)
{
    Side *side = flow->side;
    if (side->queue.count == 0 || side->corked > 0 || side->buffer_processing || side->destroyed || !side->constructed)
        return true;
    JSValue writev = side->queue.count > WRITE_PARTS
                         ? JS_GetProperty(flow->ctx, flow->stream, side->streams->atoms[NAME_OWN_WRITEV])
                         : JS_NULL;
    bool has_writev = JS_IsObject(writev);
    side->buffer_processing = true;
    bool is_done = flow_drop(flow, writev) &&
                   (has_writev ? flow_tell(flow, HOOK_WRITE_TOGETHER, JS_UNDEFINED) : write_in_turn(flow));
    side->buffer_processing = false;
    return is_done;
}

static JSValue submit(const Flow *flow, JSValueConst *write)
{
    Side *side = flow->side;
    double size;
    if (side->ending || (side->destroyed && !side->streams->is_classic))
        return flow_ask(flow, HOOK_REFUSE_WRITE, 1, &write[CALLBACK]);
    if (!flow_measure(flow, write[CHUNK], &size) || !make_on_write(flow))
        return JS_EXCEPTION;
    side->pending_callbacks++;
    side->length += size;
    /* Node 10 counts the chunk even if it is written at once. */
    bool is_classic = side->streams->is_classic, was_full = is_classic && side->length >= side->high_water_mark;
    side->need_drain |= was_full;
    if (side->writing || side->corked > 0 || flow_holds(flow, HELD_ERRORED) || !side->constructed) {
        for (int i = 0; i < WRITE_PARTS; i++) {
            if (ring_add(flow->ctx, &side->queue, JS_DupValue(flow->ctx, write[i]), false))
                continue;
            while (i-- > 0)
                JS_FreeValue(flow->ctx, *ring_at(&side->queue, --side->queue.count));
            return JS_EXCEPTION;
        }
    } else if (!start(flow, write, size)) {
        return JS_EXCEPTION;
    }
    if (is_classic)
        return JS_NewBool(flow->ctx, !was_full);
    side->need_drain |= !side_has_room(side);
    return JS_NewBool(flow->ctx, side_has_room(side) && !flow_is_dead(flow));
}

/* Replaces the chunk and the encoding with owned values, as `_write` is to get them. The library has the rare cases. */
static bool normalize(const Flow *flow, JSValue *write)
{
    JSContext *ctx = flow->ctx;
    const Side *side = flow->side;
    JSValue chunk = write[CHUNK], *names = side->streams->values;
    bool is_buffer = flow_is_buffer(flow, chunk), is_named = JS_ToBool(ctx, write[ENCODING]);
    if (side->object_mode && !JS_IsNull(chunk)) {
        JS_DupValue(ctx, chunk);
        JS_DupValue(ctx, write[ENCODING]);
    } else if (!is_named && (is_buffer || (JS_IsString(chunk) &&
                                           JS_StrictEq(ctx, side->held[HELD_DEFAULT_ENCODING], names[NAME_UTF8])))) {
        bool stays_text = !is_buffer && !side->decode_strings;
        write[CHUNK] = is_buffer || stays_text ? JS_DupValue(ctx, chunk) : flow_encode_utf8(flow, chunk);
        write[ENCODING] = JS_DupValue(ctx, names[stays_text ? NAME_UTF8 : NAME_BUFFER]);
    } else {
        JSValue pair = flow_ask(flow, HOOK_TO_WRITE, 2, write);
        for (int i = CHUNK; i <= ENCODING; i++)
            write[i] = JS_IsException(pair) ? pair : JS_GetPropertyUint32(ctx, pair, i);
        JS_FreeValue(ctx, pair);
    }
    return !JS_IsException(write[CHUNK]);
}

/* write(chunk, encoding, callback), or write(chunk, callback) */
JSValue writing_write(const Flow *flow, JSValueConst *argv)
{
    JSValue write[WRITE_PARTS] = {argv[0], argv[1], JS_IsFunction(flow->ctx, argv[2]) ? argv[2] : JS_NULL};
    if (JS_IsFunction(flow->ctx, argv[1])) {
        write[ENCODING] = JS_NULL;
        write[CALLBACK] = argv[1];
    }
    JSValue result = normalize(flow, write) ? submit(flow, write) : JS_EXCEPTION;
    values_free(flow->ctx, write, CALLBACK);
    return result;
}

bool writing_act(const Flow *flow, Action action, JSValueConst argument)
{
    if (action == ACTION_WRITE_QUEUED)
        return write_queued(flow);
    return action == ACTION_AFTER_WRITE ? after_write(flow, argument, 1) : after_batch(flow, argument);
}
