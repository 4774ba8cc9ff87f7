/* How a chunk gets from one side of a transform to the other. The flow has the readable side. */
#include "api/streams/streams.h"

/* What `_transform` calls, with an error and an output. The write is done at once, unless it has filled the readable
 * side: then the next read releases it. The callback's number is that side's length before the chunk. */
static bool on_transformed(Flow *flow)
{
    const Side *side = flow->side;
    JSValue done = flow->callback->held[0], *output = &flow->args[1];
    if (flow_is_truthy(flow, flow->args[0]))
        return flow_call(flow, done, flow->args);
    if (!JS_IsUndefined(*output) && !JS_IsNull(*output) && !flow_tell(flow, NAME_PUSH, output))
        return false;
    if (side->ended)
        return flow_call_soon(flow, done, JS_UNDEFINED);
    if (side->length < side->high_water_mark || side->length == flow->callback->number || flow_twin(flow)->ended)
        return flow_call(flow, done, NULL);
    return flow_drop(flow, flow_swap(flow, HELD_TRANSFORMED, JS_DupValue(flow->ctx, done)));
}

/* (chunk, encoding, done) */
JSValue transform_write(Flow *flow)
{
    JSValue done = flow->args[2] = flow_new_callback(flow, on_transformed, flow->args[2], JS_UNDEFINED);
    if (JS_IsException(done))
        return done;
    flow_callback_of(done)->number = flow->side->length;
    bool is_done = flow_drop(flow, flow_invoke(flow, flow->stream, NAME_OWN_TRANSFORM, 3, flow->args));
    return flow_drop(flow, done) && is_done ? JS_UNDEFINED : JS_EXCEPTION;
}

JSValue transform_read(Flow *flow)
{
    JSValue done = flow_swap(flow, HELD_TRANSFORMED, JS_NULL);
    bool is_done = flow_call(flow, done, NULL);
    return flow_drop(flow, done) && is_done ? JS_UNDEFINED : JS_EXCEPTION;
}
