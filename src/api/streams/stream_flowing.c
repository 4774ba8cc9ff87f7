/* Whether a readable stream hands out its chunks by itself, which its listeners decide as much as `pause` does. */
#include "api/streams/streams.h"

bool flowing_go_on(Flow *flow)
{
    while (flow->side->flowing == YES) {
        JSValue chunk = flow_invoke(flow, flow->stream, NAME_READ, 0, NULL);
        if (!flow_drop(flow, chunk) || JS_IsNull(chunk))
            return JS_IsNull(chunk);
    }
    return true;
}

static bool read_nothing(Flow *flow)
{
    JSValue nothing = JS_NewInt32(flow->ctx, 0);
    return flow_tell(flow, NAME_READ, &nothing);
}

static bool start(Flow *flow)
{
    Side *side = flow->side;
    if (!side->reading && !read_nothing(flow))
        return false;
    side->resume_scheduled = false;
    return flow_emit(flow, NAME_RESUME, NULL) && flowing_go_on(flow) &&
           (side->flowing != YES || side->reading || read_nothing(flow));
}

JSValue flowing_resume(Flow *flow)
{
    Side *side = flow->side;
    if (side->destroyed)
        return flow_chain(flow, true);
    bool needs_tick = side->flowing != YES && !side->resume_scheduled;
    if (side->flowing != YES)
        side->flowing = side->readable_listening ? NO : YES;
    side->paused = false;
    side->resume_scheduled |= needs_tick;
    return flow_chain(flow, !needs_tick || flow_soon(flow, start, JS_UNDEFINED));
}

JSValue flowing_pause(Flow *flow)
{
    Side *side = flow->side;
    if (side->destroyed)
        return flow_chain(flow, true);
    bool stops = side->flowing != NO;
    side->flowing = NO;
    bool is_done = !stops || flow_emit(flow, NAME_PAUSE, NULL);
    side->paused = true;
    return flow_chain(flow, is_done);
}

JSValue flowing_is_paused(Flow *flow)
{
    return JS_NewBool(flow->ctx, (flow->side->paused && flow->rules->remembers_pause) || flow->side->flowing == NO);
}

static bool is_event(Flow *flow, Name event)
{
    return JS_StrictEq(flow->ctx, flow->args[0], flow->side->streams->strings[event]);
}

static bool listen_for_readable(Flow *flow)
{
    Side *side = flow->side;
    side->readable_listening = side->need_readable = true;
    side->flowing = NO;
    side->emitted_readable = false;
    if ((side->length > 0 || side->end_unannounced) && !reading_announce_soon(flow))
        return false;
    if (side->length > 0)
        return true;
    side->end_unannounced = false;
    return side->reading || flow_soon(flow, read_nothing, JS_UNDEFINED);
}

/* (type) */
JSValue flowing_listener_added(Flow *flow)
{
    Side *side = flow->side;
    if (is_event(flow, NAME_READABLE))
        return flow_chain(flow, side->end_emitted || side->readable_listening || listen_for_readable(flow));
    if (!is_event(flow, NAME_DATA))
        return flow_chain(flow, true);
    side->data_listening = true;
    side->readable_listening |= flow_is_heard(flow, NAME_READABLE);
    return flow_chain(flow, side->flowing == NO || flow_tell(flow, NAME_RESUME, NULL));
}

/* A tick after a `readable` listener has gone, the stream flows again if something else wants that. */
static bool reconsider(Flow *flow)
{
    Side *side = flow->side;
    side->readable_listening = flow_is_heard(flow, NAME_READABLE);
    if (side->resume_scheduled && !side->paused)
        side->flowing = YES;
    else if (side->data_listening)
        return flow_tell(flow, NAME_RESUME, NULL);
    else if (!side->readable_listening && flow->rules->remembers_pause)
        side->flowing = UNSET;
    return true;
}

/* ('readable' or 'data') */
JSValue flowing_listener_removed(Flow *flow)
{
    if (is_event(flow, NAME_READABLE))
        return flow_chain(flow, flow_soon(flow, reconsider, JS_UNDEFINED));
    flow->side->data_listening &= flow_is_heard(flow, NAME_DATA);
    return flow_chain(flow, true);
}

enum { DESTINATION, ON_FULL };

static bool pipe_chunk(Flow *flow)
{
    const JSValue *held = flow->callback->held;
    JSValue room = flow_invoke(flow, held[DESTINATION], NAME_WRITE, 1, flow->args), error = JS_UNDEFINED;
    bool is_full = JS_IsBool(room) && !JS_VALUE_GET_BOOL(room);
    bool is_done =
        (flow_drop(flow, room) && (!is_full || flow_call(flow, held[ON_FULL], NULL))) ||
        (flow_catch(flow, &error) && flow_drop(flow, flow_invoke(flow, held[DESTINATION], NAME_DESTROY, 1, &error)));
    return flow_drop(flow, error) && is_done;
}

/* (destination, onFull) */
JSValue flowing_new_pipe_listener(Flow *flow)
{
    return flow_new_callback(flow, pipe_chunk, flow->args[DESTINATION], flow->args[ON_FULL]);
}
