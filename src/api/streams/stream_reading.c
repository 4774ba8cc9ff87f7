/* A readable stream's buffer: when it asks for more, when it announces data, what a read gets, and when it ends. */
#include <math.h>

#include "api/streams/streams.h"
#include "engine/library.h"

enum { LARGEST_READ = 1 << 30 };

/* --- Announcing and reading ahead --- */

static bool announce(Flow *flow)
{
    Side *side = flow->side;
    if (!flow_is_dead(flow) && (side->length > 0 || side->ended)) {
        if (!flow_emit(flow, NAME_READABLE, NULL))
            return false;
        side->emitted_readable = false;
    }
    side->need_readable &= flow->rules->keeps_need_readable;
    side->need_readable |= side->flowing != YES && !side->ended && side->length <= side->high_water_mark;
    return flowing_go_on(flow);
}

bool reading_announce_soon(Flow *flow)
{
    Side *side = flow->side;
    side->need_readable = false;
    if (side->emitted_readable)
        return true;
    side->emitted_readable = true;
    return flow_soon(flow, announce, JS_UNDEFINED);
}

/* Reads ahead up to the high-water mark, for as long as chunks come at once. */
static bool fill(Flow *flow)
{
    Side *side = flow->side;
    JSValue nothing = JS_NewInt32(flow->ctx, 0);
    for (double before = -1; before != side->length && !side->reading && !side->ended;) {
        before = side->length;
        if (!(before < side->high_water_mark || (side->flowing == YES && before == 0)))
            break;
        if (!flow_tell(flow, NAME_READ, &nothing))
            return false;
    }
    side->reading_more = false;
    return true;
}

bool reading_fill_soon(Flow *flow)
{
    Side *side = flow->side;
    if (side->reading_more || (side->reading && flow->rules->skips_idle_ticks) || !side->constructed)
        return true;
    side->reading_more = true;
    return flow_soon(flow, fill, JS_UNDEFINED);
}

/* Once a chunk goes out, no destination of a pipe counts as full any more. */
static bool forget_full_destinations(Flow *flow)
{
    if (!flow_holds(flow, HELD_DRAIN_WRITERS))
        return true;
    if (!flow->side->multi_await_drain)
        return flow_drop(flow, flow_swap(flow, HELD_DRAIN_WRITERS, JS_NULL));
    JSValue writers = JS_DupValue(flow->ctx, flow->side->held[HELD_DRAIN_WRITERS]);
    bool is_done = flow_drop(flow, flow_invoke(flow, writers, NAME_CLEAR, 0, NULL));
    return flow_drop(flow, writers) && is_done;
}

/* --- Chunks coming in --- */

static bool buffer_chunk(Flow *flow, JSValueConst chunk, bool in_front)
{
    double size;
    bool is_added = flow_measure(flow, chunk, &size) &&
                    ring_add(flow->ctx, &flow->side->queue, JS_DupValue(flow->ctx, chunk), in_front);
    flow->side->length += is_added ? size : 0;
    return is_added;
}

/* Hands the chunk straight to a flowing consumer if nothing is ahead of it, and buffers it otherwise. */
static bool accept_chunk(Flow *flow, JSValueConst chunk, bool in_front)
{
    Side *side = flow->side;
    if (side->flowing == YES && !side->sync && side->data_listening && side->length == 0) {
        side->data_emitted = true;
        return forget_full_destinations(flow) && flow_emit(flow, NAME_DATA, &chunk) && reading_fill_soon(flow);
    }
    return buffer_chunk(flow, chunk, in_front) && (!side->need_readable || reading_announce_soon(flow)) &&
           reading_fill_soon(flow);
}

/* The decoder's `write`, or its `end`. */
static JSValue ask_decoder(Flow *flow, Name method, const JSValue *chunk)
{
    JSValue decoder = JS_DupValue(flow->ctx, flow->side->held[HELD_DECODER]);
    JSValue text = flow_invoke(flow, decoder, method, chunk != NULL, (JSValue *)chunk);
    JS_FreeValue(flow->ctx, decoder);
    return text;
}

/* Takes the text over, which may be an exception. */
static bool buffer_unless_empty(Flow *flow, JSValue text)
{
    bool is_done = JS_IsException(text) || !flow_is_truthy(flow, text) || buffer_chunk(flow, text, false);
    return flow_drop(flow, text) && is_done;
}

static bool accept_end(Flow *flow)
{
    Side *side = flow->side;
    side->reading = false;
    if (side->ended)
        return true;
    if (flow_holds(flow, HELD_DECODER) && !buffer_unless_empty(flow, ask_decoder(flow, NAME_END, NULL)))
        return false;
    side->ended = true;
    if (!side->sync) {
        side->need_readable = false;
        if (side->emitted_readable && !flow->rules->keeps_need_readable)
            return true;
        side->emitted_readable = true;
        return announce(flow);
    }
    side->end_unannounced = flow->rules->skips_idle_ticks && side->flowing != YES && !side->need_readable &&
                            !flow_is_heard(flow, NAME_READABLE);
    return side->end_unannounced || reading_announce_soon(flow);
}

/* The arguments of `push` as a Buffer, or as a string if it is decoded already. Null if they have failed the stream. */
static JSValue to_chunk(Flow *flow)
{
    const Side *side = flow->side;
    JSValue chunk = flow->args[0];
    if (side->object_mode)
        return JS_DupValue(flow->ctx, chunk);
    if (JS_IsString(chunk)) {
        JSValue encoding = flow_is_truthy(flow, flow->args[1]) ? flow->args[1] : side->held[HELD_DEFAULT_ENCODING];
        bool is_decoded = JS_StrictEq(flow->ctx, encoding, side->held[HELD_ENCODING]);
        return is_decoded ? JS_DupValue(flow->ctx, chunk)
                          : flow_encode(flow, chunk, JS_IsString(encoding) ? encoding : JS_UNDEFINED);
    }
    JSValue buffer = JS_IsUndefined(chunk) ? JS_NewString(flow->ctx, "") : flow_as_buffer(flow, chunk);
    if (!JS_IsUndefined(buffer))
        return buffer;
    return flow_refuse(flow, "badChunk", chunk) ? JS_NULL : JS_EXCEPTION;
}

static JSValue report_room(Flow *flow, bool is_done)
{
    return is_done ? JS_NewBool(flow->ctx, !flow->side->ended && side_has_room(flow->side)) : JS_EXCEPTION;
}

static JSValue push_chunk(Flow *flow, JSValueConst chunk, double size)
{
    Side *side = flow->side;
    if (size > 0 && (side->ended || flow_is_dead(flow)))
        return !side->ended || flow_refuse(flow, "pushAfterEnd", JS_UNDEFINED) ? JS_FALSE : JS_EXCEPTION;
    side->reading = false;
    if (!(size > 0))
        return report_room(flow, reading_fill_soon(flow));
    if (!flow_holds(flow, HELD_DECODER) ||
        (side->object_mode ? flow_is_truthy(flow, flow->args[1]) : JS_IsString(chunk)))
        return report_room(flow, accept_chunk(flow, chunk, false));
    JSValue text = ask_decoder(flow, NAME_WRITE, &chunk);
    bool is_done = !JS_IsException(text) && flow_measure(flow, text, &size) &&
                   (size > 0 ? accept_chunk(flow, text, false) : reading_fill_soon(flow));
    JS_FreeValue(flow->ctx, text);
    return report_room(flow, is_done);
}

static JSValue unshift_chunk(Flow *flow, JSValueConst chunk, double size)
{
    const Side *side = flow->side;
    if (!(size > 0) || side->end_emitted)
        return report_room(flow, !(size > 0) || flow_refuse(flow, "unshiftAfterEnd", JS_UNDEFINED));
    if (flow_is_dead(flow))
        return JS_FALSE;
    /* Text goes back as text, in the stream's own encoding. */
    bool is_text = !side->object_mode && JS_IsString(flow->args[0]) && flow_holds(flow, HELD_ENCODING);
    JSValue pair[] = {chunk, side->held[HELD_ENCODING]};
    JSValue value =
        is_text ? library_call(flow->ctx, "node/stream/base", "asText", 2, pair) : JS_DupValue(flow->ctx, chunk);
    bool is_done = !JS_IsException(value) && accept_chunk(flow, value, true);
    return report_room(flow, flow_drop(flow, value) && is_done);
}

/* (chunk, encoding) */
static inline JSValue add(Flow *flow, JSValue (*add_chunk)(Flow *, JSValueConst, double))
{
    if (JS_IsNull(flow->args[0]))
        return accept_end(flow) ? JS_FALSE : JS_EXCEPTION;
    JSValue chunk = to_chunk(flow);
    if (JS_IsException(chunk) || JS_IsNull(chunk))
        return JS_IsNull(chunk) ? JS_FALSE : chunk;
    double size;
    JSValue result = flow_measure(flow, chunk, &size) ? add_chunk(flow, chunk, size) : JS_EXCEPTION;
    JS_FreeValue(flow->ctx, chunk);
    return result;
}

JSValue reading_push(Flow *flow)
{
    return add(flow, push_chunk);
}

JSValue reading_unshift(Flow *flow)
{
    return add(flow, unshift_chunk);
}

/* (decoder, text): from now on chunks are decoded, and `text` is all that was buffered. */
JSValue reading_decode(Flow *flow)
{
    Side *side = flow->side;
    values_replace(flow->ctx, &side->held[HELD_DECODER], flow->args[0]);
    while (side->queue.count > 0)
        JS_FreeValue(flow->ctx, ring_shift(&side->queue));
    side->length = 0;
    return flow_chain(flow, buffer_unless_empty(flow, JS_DupValue(flow->ctx, flow->args[1])));
}

/* --- The end --- */

/* Whether the stream is a duplex whose writable side is open, and is to end with its readable side. */
static bool closes_half(Flow *flow)
{
    JSValue allows = flow_get(flow, flow->stream, NAME_ALLOW_HALF_OPEN);
    bool refuses = JS_IsBool(allows) && !flow_is_truthy(flow, allows);
    JSValue writable = refuses ? flow_get(flow, flow->stream, NAME_WRITABLE) : JS_FALSE;
    bool is_open = flow_is_truthy(flow, writable);
    values_free(flow->ctx, (JSValue[]){allows, writable}, 2);
    return is_open;
}

static bool end_other_side(Flow *flow)
{
    return !closes_half(flow) || flow_twin(flow)->ending || flow->side->destroyed || flow_tell(flow, NAME_END, NULL);
}

/* Since it was scheduled, the stream may have failed or had a chunk put back. */
static bool end(Flow *flow)
{
    Side *side = flow->side;
    side->end_scheduled = false;
    if (side->end_emitted || side->length > 0 ||
        (flow->rules->errors_stop && (flow_holds(flow, HELD_ERRORED) || side->close_emitted)))
        return true;
    side->end_emitted = true;
    bool closes_early = !flow->rules->half_closes_late && closes_half(flow);
    if ((closes_early && !flow_soon(flow, end_other_side, JS_UNDEFINED)) || !flow_emit(flow, NAME_END, NULL))
        return false;
    if (closes_half(flow))
        return flow_soon(flow, end_other_side, JS_UNDEFINED);
    const Side *output = flow_twin(flow);
    bool is_output_done = output == side || (output->auto_destroy && (output->finished || output->exists == NO));
    return !side->auto_destroy || !is_output_done || flow_tell(flow, NAME_DESTROY, NULL);
}

static bool end_soon(Flow *flow)
{
    Side *side = flow->side;
    if (side->end_emitted || (side->end_scheduled && flow->rules->skips_idle_ticks))
        return true;
    side->end_scheduled = true;
    return flow_soon(flow, end, JS_UNDEFINED);
}

/* --- Chunks going out --- */

/* How much a read of `size`, which is NaN if none was given, can have now. */
static bool count_available(Flow *flow, double size, double *count)
{
    const Side *side = flow->side;
    const Ring *queue = &side->queue;
    if (size <= 0 || (side->length == 0 && side->ended))
        *count = 0;
    else if (side->object_mode)
        *count = 1;
    else if (!isnan(size))
        *count = size <= side->length ? size : side->ended ? side->length : 0;
    else if (queue->count <= 1 ||
             (side->flowing != YES && (flow_holds(flow, HELD_DECODER) || !flow->rules->reads_one_chunk)))
        *count = side->length;
    else {
        JSValue first = JS_DupValue(flow->ctx, *ring_at(queue, 0));
        bool is_measured = flow_measure(flow, first, count);
        return flow_drop(flow, first) && is_measured;
    }
    return true;
}

/* The next chunk, or its first `most` bytes or characters. */
static JSValue take_piece(Flow *flow, double most, double *size)
{
    JSContext *ctx = flow->ctx;
    JSValue chunk = ring_shift(&flow->side->queue), piece = JS_EXCEPTION;
    bool is_measured = flow_measure(flow, chunk, size);
    if (is_measured && *size <= most)
        return chunk;
    JSValue range[] = {JS_NewInt32(ctx, 0), JS_NewFloat64(ctx, most)};
    if (is_measured && ring_add(ctx, &flow->side->queue, flow_invoke(flow, chunk, NAME_SLICE, 1, range + 1), true))
        piece = flow_invoke(flow, chunk, NAME_SLICE, 2, range);
    JS_FreeValue(ctx, chunk);
    *size = most;
    return piece;
}

/* Null if nothing is buffered. */
static JSValue take(Flow *flow, double count)
{
    JSContext *ctx = flow->ctx;
    Side *side = flow->side;
    if (!(count > 0) || side->length == 0 || side->queue.count == 0)
        return JS_NULL;
    double size;
    JSValue first = take_piece(flow, count, &size);
    if (JS_IsException(first) || size == count)
        return first;
    JSValue details[] = {JS_NewArray(ctx), JS_NewBool(ctx, flow_holds(flow, HELD_DECODER))};
    values_set_item(ctx, details, 0, first);
    for (uint32_t i = 1; !JS_IsException(details[0]) && (count -= size) > 0 && side->queue.count > 0; i++)
        values_set_item(ctx, details, i, take_piece(flow, count, &size));
    JSValue whole =
        JS_IsException(details[0]) ? JS_EXCEPTION : library_call(ctx, "node/stream/base", "join", 2, details);
    JS_FreeValue(ctx, details[0]);
    return whole;
}

static bool ask_for_more(Flow *flow)
{
    Side *side = flow->side;
    side->reading = side->sync = true;
    side->need_readable |= side->length == 0;
    JSValue size = JS_NewFloat64(flow->ctx, side->high_water_mark), error = JS_UNDEFINED;
    bool is_done = flow_tell(flow, NAME_OWN_READ, &size) ||
                   (flow->rules->errors_stop && flow_catch(flow, &error) && flow->rules->fail(flow, error, false));
    JS_FreeValue(flow->ctx, error);
    side->sync &= !is_done;
    return is_done;
}

/* Takes the chunk over. */
static JSValue hand_out(Flow *flow, JSValue chunk, double count, double size)
{
    Side *side = flow->side;
    bool is_done = true;
    if (JS_IsNull(chunk)) {
        count = 0;
        side->need_readable |= side->length <= side->high_water_mark;
    } else {
        side->length -= count;
        is_done = forget_full_destinations(flow);
    }
    side->need_readable |= side->length == 0 && !side->ended;
    is_done = is_done && (side->length != 0 || !side->ended || count == size || end_soon(flow));
    if (is_done && !JS_IsNull(chunk) && !(flow->rules->errors_stop && (side->error_emitted || side->close_emitted))) {
        side->data_emitted = true;
        is_done = flow_emit(flow, NAME_DATA, &chunk);
    }
    if (is_done)
        return chunk;
    JS_FreeValue(flow->ctx, chunk);
    return JS_EXCEPTION;
}

/* Turns the argument of `read` into a whole number or NaN, and raises the mark to hold that much. */
static bool read_size(Flow *flow, double *size)
{
    JSValue given = flow->args[0];
    *size = JS_VALUE_GET_TAG(given) == JS_TAG_INT ? (double)JS_VALUE_GET_INT(given) : NAN;
    if (isnan(*size) && !JS_IsUndefined(given)) {
        JSValue number = library_call(flow->ctx, "node/stream/base", "asInteger", 1, &given);
        if (JS_IsException(number) || JS_ToFloat64(flow->ctx, size, number) < 0)
            return false;
    }
    if (!(*size > flow->side->high_water_mark))
        return true;
    if (*size > LARGEST_READ)
        return flow_drop(flow, flow_error(flow, "throwReadTooLarge", JS_NewFloat64(flow->ctx, *size)));
    flow->side->high_water_mark = exp2(ceil(log2(*size)));
    return true;
}

/* (size) */
JSValue reading_read(Flow *flow)
{
    Side *side = flow->side;
    double size, count;
    if (!read_size(flow, &size) || !count_available(flow, size, &count))
        return JS_EXCEPTION;
    if (size != 0)
        side->emitted_readable = side->end_unannounced = false;
    else if (side->need_readable && (side->ended || !side_has_room(side)))
        return (side->length == 0 ? end_soon : reading_announce_soon)(flow) ? JS_NULL : JS_EXCEPTION;
    if (side->ended && count == 0)
        return side->length != 0 || end_soon(flow) ? JS_NULL : JS_EXCEPTION;

    bool may_ask =
        !side->ended && !side->reading && side->constructed && !(flow->rules->errors_stop && flow_is_dead(flow));
    if (may_ask && (side->need_readable || side->length == 0 || side->length - count < side->high_water_mark)) {
        if (!ask_for_more(flow) || (!side->reading && !count_available(flow, size, &count)))
            return JS_EXCEPTION;
    }
    JSValue chunk = take(flow, count);
    return JS_IsException(chunk) ? chunk : hand_out(flow, chunk, count, size);
}
