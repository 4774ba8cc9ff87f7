/* A writable stream from `end()` to `finish`. */
#include "api/streams/streams.h"

bool finishing_tell_waiting(Flow *flow, JSValueConst error)
{
    bool is_done = true;
    for (uint32_t left = flow->side->end_callbacks.count; is_done && left > 0; left--) {
        JSValue callback = ring_shift(&flow->side->end_callbacks);
        is_done = JS_IsUndefined(callback) || flow_call(flow, callback, &error);
        JS_FreeValue(flow->ctx, callback);
    }
    return is_done;
}

bool finishing_is_written_out(const Side *side)
{
    bool is_queue_empty = side->queue.count == 0 && !side->buffer_processing;
    return side->ending && side->length == 0 && !side->writing && is_queue_empty && side->constructed &&
           !side->finished;
}

static bool can_finish(Flow *flow)
{
    const Side *side = flow->side;
    return finishing_is_written_out(side) && !flow_is_dead(flow) && !side->error_emitted && !side->close_emitted;
}

bool finishing_prefinish(Flow *flow)
{
    flow->side->prefinished = true;
    return flow_emit(flow, NAME_PREFINISH, NULL);
}

bool finishing_finish(Flow *flow)
{
    Side *side = flow->side;
    side->finished = true;
    if (!finishing_tell_waiting(flow, JS_NULL) || !flow_emit(flow, NAME_FINISH, NULL))
        return false;
    const Side *input = flow_twin(flow);
    bool is_input_done = input == side || (input->auto_destroy && (input->end_emitted || input->exists == NO));
    return !side->auto_destroy || !is_input_done || flow_tell(flow, NAME_DESTROY, NULL);
}

static bool finish_after_final(Flow *flow)
{
    flow->side->pending_callbacks--;
    return finishing_finish(flow);
}

static bool finish_if_able(Flow *flow)
{
    flow->side->pending_callbacks--;
    return !can_finish(flow) || finishing_finish(flow);
}

/* What `_final` calls. */
static bool on_final(Flow *flow)
{
    Side *side = flow->side;
    JSValue error = flow->args[0];
    if (side->prefinished)
        return flow_refuse(flow, "multipleCallback", error);
    side->pending_callbacks--;
    if (flow_is_truthy(flow, error))
        return finishing_tell_waiting(flow, error) && lifecycle_fail(flow, error, side->sync);
    if (!can_finish(flow))
        return true;
    if (!finishing_prefinish(flow))
        return false;
    side->pending_callbacks++;
    return flow_soon(flow, finish_after_final, JS_UNDEFINED);
}

static bool run_final(Flow *flow)
{
    Side *side = flow->side;
    side->final_called = true;
    if (!flow_has_method(flow, NAME_OWN_FINAL))
        return finishing_prefinish(flow);
    side->pending_callbacks++;
    side->sync = true;
    bool is_done =
        flow_attempt(flow, NAME_OWN_FINAL, NULL, flow_new_callback(flow, on_final, JS_UNDEFINED, JS_UNDEFINED));
    side->sync = false;
    return is_done;
}

bool finishing_try(Flow *flow, bool in_tick)
{
    Side *side = flow->side;
    if (!can_finish(flow))
        return true;
    if (!side->final_called && !side->prefinished && !run_final(flow))
        return false;
    if (side->pending_callbacks != 0)
        return true;
    side->pending_callbacks++;
    return in_tick ? flow_soon(flow, finish_if_able, JS_UNDEFINED) : finish_if_able(flow);
}

bool finishing_after_end(Flow *flow, JSValueConst callback, JSValueConst refusal, bool was_ending)
{
    Side *side = flow->side;
    if (JS_IsNull(refusal) && !flow_holds(flow, HELD_ERRORED) && !side->finished)
        return ring_add(flow->ctx, &side->end_callbacks, JS_DupValue(flow->ctx, callback), false);
    return flow_call_soon(flow, callback, JS_IsNull(refusal) ? side->held[HELD_ERRORED] : refusal);
}

/* Null, or why the stream cannot be ended, if that is an error that somebody hears of. */
static JSValue begin_ending(Flow *flow, bool is_heard)
{
    Side *side = flow->side;
    if (side->ending || flow_holds(flow, HELD_ERRORED)) {
        if (!is_heard || (!side->finished && !side->destroyed))
            return JS_NULL;
        return flow_error(flow, side->finished ? "alreadyFinished" : "destroyed", side->streams->strings[NAME_END]);
    }
    side->ending = true;
    if (!flow->rules->try_to_finish(flow, true))
        return JS_EXCEPTION;
    side->ended = true;
    return JS_NULL;
}

/* (chunk, encoding, callback), where the callback may come early. */
JSValue finishing_end(Flow *flow)
{
    Side *side = flow->side;
    JSValue *args = flow->args, callback = JS_NULL;
    for (int i = 0; i < 3; i++) {
        if (JS_IsNull(callback))
            callback = flow_function_or_null(flow, args[i]);
        if (!JS_IsNull(callback))
            args[i] = JS_NULL;
    }
    bool was_ending = side->ending, has_chunk = !JS_IsUndefined(args[0]) && !JS_IsNull(args[0]);
    JSValue refusal = has_chunk ? writing_submit(flow, args[0], args[1], JS_NULL) : JS_TRUE;
    bool is_done = !JS_IsException(refusal);
    if (is_done && side->corked > 0) {
        side->corked = 1;
        is_done = flow_tell(flow, NAME_UNCORK, NULL);
    }
    if (is_done && JS_IsBool(refusal))
        is_done = !JS_IsException(refusal = begin_ending(flow, !JS_IsNull(callback)));
    is_done = is_done && (JS_IsNull(callback) || flow->rules->after_end(flow, callback, refusal, was_ending));
    JS_FreeValue(flow->ctx, refusal);
    return flow_chain(flow, is_done);
}
