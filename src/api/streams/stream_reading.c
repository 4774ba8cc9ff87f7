/* A readable stream's buffer: when it asks for more, when it announces data, and what a read gets. */
#include <math.h>

#include "api/streams/streams.h"

/* --- Announcing and reading ahead --- */

static bool announce_soon(const Flow *flow)
{
    Side *side = flow->side;
    side->need_readable = false;
    if (side->emitted_readable)
        return true;
    side->emitted_readable = true;
    return flow_schedule(flow, ACTION_ANNOUNCE, JS_UNDEFINED);
}

static bool keep_flowing(const Flow *flow)
{
    while (flow->side->flowing == FLOWING_YES) {
        JSValue chunk = flow_invoke(flow, flow->stream, NAME_READ, 0, NULL);
        if (!flow_drop(flow, chunk) || JS_IsNull(chunk))
            return JS_IsNull(chunk);
    }
    return true;
}

static bool announce(const Flow *flow)
{
    Side *side = flow->side;
    if (!flow_is_dead(flow) && (side->length > 0 || side->ended)) {
        if (!flow_emit(flow, NAME_READABLE, NULL))
            return false;
        side->emitted_readable = false;
    }
    if (side->streams->is_classic)
        side->need_readable = false;
    if (side->flowing != FLOWING_YES && !side->ended && side->length <= side->high_water_mark)
        side->need_readable = true;
    return keep_flowing(flow);
}

static bool fill_soon(const Flow *flow)
{
    Side *side = flow->side;
    if (side->reading_more || (side->reading && !side->streams->is_classic) || !side->constructed)
        return true;
    side->reading_more = true;
    return flow_schedule(flow, ACTION_FILL, JS_UNDEFINED);
}

/* Reads ahead up to the high-water mark, for as long as chunks come at once. */
static bool fill(const Flow *flow)
{
    Side *side = flow->side;
    for (double before = -1; before != side->length && !side->reading && !side->ended;) {
        before = side->length;
        if (!(before < side->high_water_mark || (side->flowing == FLOWING_YES && before == 0)))
            break;
        if (!flow_drop(flow, flow_invoke(flow, flow->stream, NAME_READ, 1, (JSValue[]){JS_NewInt32(flow->ctx, 0)})))
            return false;
    }
    side->reading_more = false;
    return true;
}

/* --- Chunks coming in --- */

/* Once a chunk goes out, no destination of a pipe counts as full any more. */
static void forget_full_destinations(const Flow *flow)
{
    JS_FreeValue(flow->ctx, flow_swap(flow, HELD_DRAIN_WRITERS, JS_NULL));
}

/* Hands the chunk straight to a flowing consumer if nothing is ahead of it, and buffers it otherwise. */
static bool accept_chunk(const Flow *flow, JSValueConst chunk, bool in_front)
{
    Side *side = flow->side;
    if (side->flowing == FLOWING_YES && !side->sync && side->data_listening && side->length == 0) {
        forget_full_destinations(flow);
        side->data_emitted = true;
        return flow_emit(flow, NAME_DATA, &chunk) && fill_soon(flow);
    }
    double size;
    if (!flow_measure(flow, chunk, &size) ||
        !ring_add(flow->ctx, &side->queue, JS_DupValue(flow->ctx, chunk), in_front))
        return false;
    side->length += size;
    return (!side->need_readable || announce_soon(flow)) && fill_soon(flow);
}

/* A chunk of a byte stream as a Buffer, or as a string if it is decoded already. Null if it has failed the stream. */
static JSValue to_chunk(const Flow *flow, JSValueConst *argv)
{
    const Side *side = flow->side;
    if (side->object_mode || flow_is_buffer(flow, argv[0]))
        return JS_DupValue(flow->ctx, argv[0]);
    bool is_plain_text = JS_IsString(argv[0]) && JS_IsUndefined(argv[1]) && !flow_holds(flow, HELD_ENCODING) &&
                         JS_StrictEq(flow->ctx, side->held[HELD_DEFAULT_ENCODING], side->streams->values[NAME_UTF8]);
    return is_plain_text ? flow_encode_utf8(flow, argv[0]) : flow_ask(flow, HOOK_TO_CHUNK, 2, argv);
}

static JSValue push_chunk(const Flow *flow, JSValueConst chunk, bool needs_decoding)
{
    Side *side = flow->side;
    double size;
    if (!flow_measure(flow, chunk, &size))
        return JS_EXCEPTION;
    if (size > 0 && (side->ended || flow_is_dead(flow)))
        return !side->ended || flow_tell(flow, HOOK_REFUSE_PUSH, JS_UNDEFINED) ? JS_FALSE : JS_EXCEPTION;
    side->reading = false;
    bool is_done;
    if (size > 0 && needs_decoding && flow_holds(flow, HELD_DECODER)) {
        JSValue decoder = JS_DupValue(flow->ctx, side->held[HELD_DECODER]);
        JSValue text = flow_invoke(flow, decoder, NAME_WRITE, 1, &chunk);
        is_done = !JS_IsException(text) && flow_measure(flow, text, &size) &&
                  (size > 0 ? accept_chunk(flow, text, false) : fill_soon(flow));
        JS_FreeValue(flow->ctx, text);
        JS_FreeValue(flow->ctx, decoder);
    } else {
        is_done = size > 0 ? accept_chunk(flow, chunk, false) : fill_soon(flow);
    }
    return is_done ? JS_NewBool(flow->ctx, !side->ended && side_has_room(side)) : JS_EXCEPTION;
}

/* push(chunk, encoding) */
JSValue reading_push(const Flow *flow, JSValueConst *argv)
{
    if (JS_IsNull(argv[0]))
        return flow_tell(flow, HOOK_ACCEPT_END, JS_UNDEFINED) ? JS_FALSE : JS_EXCEPTION;
    JSValue chunk = to_chunk(flow, argv);
    if (JS_IsException(chunk) || JS_IsNull(chunk))
        return JS_IsNull(chunk) ? JS_FALSE : chunk;
    JSValue result =
        push_chunk(flow, chunk, flow->side->object_mode ? !JS_ToBool(flow->ctx, argv[1]) : !JS_IsString(chunk));
    JS_FreeValue(flow->ctx, chunk);
    return result;
}

/* --- Chunks going out --- */

/* How much a read of `size`, which is NaN if none was given, can have now. */
static bool count_available(const Flow *flow, double size, double *count)
{
    const Side *side = flow->side;
    const Ring *queue = &side->queue;
    bool takes_one_chunk =
        side->flowing == FLOWING_YES || (!flow_holds(flow, HELD_DECODER) && !side->streams->is_classic);
    if (size <= 0 || (side->length == 0 && side->ended))
        *count = 0;
    else if (side->object_mode)
        *count = 1;
    else if (!isnan(size))
        *count = size <= side->length ? size : side->ended ? side->length : 0;
    else if (queue->count <= 1 || !takes_one_chunk)
        *count = side->length;
    else {
        JSValue first = JS_DupValue(flow->ctx, *ring_at(queue, 0));
        bool is_measured = flow_measure(flow, first, count);
        JS_FreeValue(flow->ctx, first);
        return is_measured;
    }
    return true;
}

/* Null if nothing is buffered. The library cuts and joins chunks. */
static JSValue take(const Flow *flow, double count)
{
    Side *side = flow->side;
    if (!(count > 0) || side->length == 0 || side->queue.count == 0)
        return JS_NULL;
    JSValue first = ring_shift(&side->queue);
    double size;
    bool is_measured = flow_measure(flow, first, &size);
    if (is_measured && size == count)
        return first;
    JSValue chunk =
        is_measured ? flow_ask(flow, HOOK_JOIN, 2, (JSValue[]){first, JS_NewFloat64(flow->ctx, count)}) : JS_EXCEPTION;
    JS_FreeValue(flow->ctx, first);
    return chunk;
}

static bool ask_for_more(const Flow *flow)
{
    Side *side = flow->side;
    side->reading = side->sync = true;
    side->need_readable |= side->length == 0;
    JSValue size = JS_NewFloat64(flow->ctx, side->high_water_mark), error = JS_UNDEFINED;
    bool is_done =
        flow_drop(flow, flow_invoke(flow, flow->stream, NAME_OWN_READ, 1, &size)) ||
        (!side->streams->is_classic && flow_catch(flow->ctx, &error) && flow_tell(flow, HOOK_FAIL_READING, error));
    JS_FreeValue(flow->ctx, error);
    side->sync &= !is_done;
    return is_done;
}

static bool end_soon(const Flow *flow)
{
    return flow_tell(flow, HOOK_END_SOON, JS_UNDEFINED);
}

/* Takes the chunk over. */
static JSValue hand_out(const Flow *flow, JSValue chunk, double count, double size)
{
    Side *side = flow->side;
    if (JS_IsNull(chunk)) {
        count = 0;
        side->need_readable |= side->length <= side->high_water_mark;
    } else {
        side->length -= count;
        forget_full_destinations(flow);
    }
    side->need_readable |= side->length == 0 && !side->ended;
    bool is_done = side->length != 0 || !side->ended || count == size || end_soon(flow);
    if (is_done && !JS_IsNull(chunk) && (side->streams->is_classic || (!side->error_emitted && !side->close_emitted))) {
        side->data_emitted = true;
        is_done = flow_emit(flow, NAME_DATA, &chunk);
    }
    if (is_done)
        return chunk;
    JS_FreeValue(flow->ctx, chunk);
    return JS_EXCEPTION;
}

static bool read_size(const Flow *flow, JSValueConst given, double *size)
{
    bool is_plain = JS_VALUE_GET_TAG(given) == JS_TAG_INT && JS_VALUE_GET_INT(given) <= flow->side->high_water_mark;
    *size = is_plain ? (double)JS_VALUE_GET_INT(given) : NAN;
    if (is_plain || JS_IsUndefined(given))
        return true;
    JSValue number = flow_ask(flow, HOOK_REQUESTED_SIZE, 1, &given);
    return !JS_IsException(number) && JS_ToFloat64(flow->ctx, size, number) == 0;
}

/* read(size) */
JSValue reading_read(const Flow *flow, JSValueConst *argv)
{
    Side *side = flow->side;
    double size, count;
    if (!read_size(flow, argv[0], &size) || !count_available(flow, size, &count))
        return JS_EXCEPTION;
    if (size != 0)
        side->emitted_readable = side->end_unannounced = false;
    else if (side->need_readable && (side->ended || !side_has_room(side)))
        return (side->length == 0 ? end_soon : announce_soon)(flow) ? JS_NULL : JS_EXCEPTION;
    if (side->ended && count == 0)
        return side->length != 0 || end_soon(flow) ? JS_NULL : JS_EXCEPTION;

    bool may_ask =
        !side->ended && !side->reading && side->constructed && (side->streams->is_classic || !flow_is_dead(flow));
    if (may_ask && (side->need_readable || side->length == 0 || side->length - count < side->high_water_mark)) {
        if (!ask_for_more(flow) || (!side->reading && !count_available(flow, size, &count)))
            return JS_EXCEPTION;
    }
    JSValue chunk = take(flow, count);
    return JS_IsException(chunk) ? chunk : hand_out(flow, chunk, count, size);
}

bool reading_act(const Flow *flow, Action action, JSValueConst argument)
{
    switch (action) {
    case ACTION_FILL_SOON:
        return fill_soon(flow);
    case ACTION_FILL:
        return fill(flow);
    case ACTION_ANNOUNCE_SOON:
        return announce_soon(flow);
    case ACTION_ANNOUNCE:
        return announce(flow);
    case ACTION_FLOW:
        return keep_flowing(flow);
    default:
        return accept_chunk(flow, argument, true);
    }
}
