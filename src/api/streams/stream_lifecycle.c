/* How a stream of any kind starts (`_construct`) and stops (`_destroy`, `error`, `close`), on both of its sides. */
#include "api/streams/streams.h"
#include "engine/library.h"

enum { ERROR, CALLBACK };

void lifecycle_record_error(Flow *flow, JSValueConst error)
{
    if (!flow->rules->errors_stop || !flow_is_truthy(flow, error))
        return;
    Side *sides[] = {flow->side, flow_twin(flow)};
    for (int i = 0; i < 2; i++) {
        if (JS_IsNull(sides[i]->held[HELD_ERRORED]))
            sides[i]->held[HELD_ERRORED] = JS_DupValue(flow->ctx, error);
    }
}

static bool emit_error(Flow *flow, JSValueConst error)
{
    Side *side = flow->side, *twin = flow_twin(flow);
    if (!flow_is_truthy(flow, error) || side->error_emitted || twin->error_emitted)
        return true;
    side->error_emitted = twin->error_emitted = true;
    return flow_emit(flow, NAME_ERROR, &error);
}

static bool emit_held_error(Flow *flow)
{
    return emit_error(flow, flow->callback->held[ERROR]);
}

bool lifecycle_emit_close(Flow *flow)
{
    Side *side = flow->side, *twin = flow_twin(flow);
    if (!emit_held_error(flow))
        return false;
    side->close_emitted = twin->close_emitted = true;
    return !(side->emit_close || twin->emit_close) || flow_emit(flow, NAME_CLOSE, NULL);
}

/* Destroys the stream; or without `autoDestroy` only emits the error. */
bool lifecycle_fail(Flow *flow, JSValueConst error, bool in_tick)
{
    const Side *side = flow->side, *twin = flow_twin(flow);
    if (side->destroyed || twin->destroyed)
        return true;
    if (side->auto_destroy || twin->auto_destroy)
        return flow_tell(flow, NAME_DESTROY, &error);
    lifecycle_record_error(flow, error);
    return in_tick ? flow_soon(flow, emit_held_error, error) : emit_error(flow, error);
}

/* --- Destroying --- */

bool lifecycle_after_destroy(Flow *flow, JSValueConst error, JSValueConst callback, bool is_repeat)
{
    if (is_repeat)
        return flow_call(flow, callback, NULL);
    return flow_call(flow, callback, &error) && flow_soon(flow, lifecycle_emit_close, error);
}

/* What `_destroy` calls. Only the first call counts. */
static bool on_released(Flow *flow)
{
    if (flow->callback->number++ > 0)
        return true;
    lifecycle_record_error(flow, flow->args[0]);
    flow->side->closed = flow_twin(flow)->closed = true;
    return flow->rules->after_destroy(flow, flow->args[0], flow->callback->held[CALLBACK], false);
}

static bool release(Flow *flow, JSValueConst error, JSValueConst callback)
{
    JSValue reason = flow_is_truthy(flow, error) ? error : JS_NULL;
    return flow_attempt(flow, NAME_OWN_DESTROY, &reason, flow_new_callback(flow, on_released, JS_UNDEFINED, callback));
}

/* It is called with the error of `_construct`. */
static bool release_late(Flow *flow)
{
    const JSValue *held = flow->callback->held;
    JSValue error =
        library_call(flow->ctx, "node/stream/errors", "combine", 2, (JSValue[]){flow->args[0], held[ERROR]});
    bool is_done = !JS_IsException(error) && release(flow, error, held[CALLBACK]);
    return flow_drop(flow, error) && is_done;
}

/* (error, callback) */
JSValue lifecycle_destroy(Flow *flow)
{
    Side *side = flow->side, *twin = flow_twin(flow);
    JSValue error = flow->args[ERROR], callback = flow_function_or_null(flow, flow->args[CALLBACK]);
    bool has_waiting = side->is_output && !side->destroyed && side->queue.count + side->end_callbacks.count > 0;
    if (has_waiting && flow->rules->errors_stop && !flow_soon(flow, writing_fail_queued, JS_UNDEFINED))
        return JS_EXCEPTION;
    if (side->destroyed || twin->destroyed)
        return flow_chain(flow, flow->rules->after_destroy(flow, error, callback, true));
    lifecycle_record_error(flow, error);
    side->destroyed = twin->destroyed = true;
    if (side->constructed)
        return flow_chain(flow, release(flow, error, callback));
    JSValue deferred = flow_new_callback(flow, release_late, error, callback);
    return flow_chain(flow,
                      !JS_IsException(deferred) && flow_drop(flow, flow_swap(flow, HELD_DEFERRED_DESTROY, deferred)));
}

static bool revive(Flow *flow)
{
    Side *side = flow->side;
    side->constructed = true;
    side->destroyed = side->closed = side->close_emitted = side->error_emitted = false;
    side->reading = side->final_called = side->prefinished = false;
    side->ended = side->exists == NO;
    side->end_emitted = side->ended && !side->is_output;
    side->ending = side->finished = side->ended && side->is_output;
    return flow_drop(flow, flow_swap(flow, HELD_ERRORED, JS_NULL));
}

/* For a socket that connects again. */
JSValue lifecycle_undestroy(Flow *flow)
{
    return revive(flow) && flow_on_twin(flow, revive) ? JS_UNDEFINED : JS_EXCEPTION;
}

/* --- Constructing --- */

static bool start(Flow *flow)
{
    if (!flow->side->is_output)
        return !flow->side->need_readable || reading_fill_soon(flow);
    return writing_go_on(flow) && flow->rules->try_to_finish(flow, false);
}

static bool constructed(Flow *flow)
{
    Side *side = flow->side, *twin = flow_twin(flow);
    JSValue error = flow->callback->held[ERROR];
    side->constructed = twin->constructed = true;
    JSValue deferred = flow_swap(flow, HELD_DEFERRED_DESTROY, JS_NULL);
    if (!JS_IsNull(deferred)) {
        bool is_done = flow_call(flow, deferred, &error);
        return flow_drop(flow, deferred) && is_done;
    }
    if (flow_is_truthy(flow, error))
        return flow->rules->fail(flow, error, true);
    /* A duplex's flow has its writable side, which goes second. */
    return side->destroyed || twin->destroyed || (flow_on_twin(flow, start) && start(flow));
}

static bool constructed_again(Flow *flow)
{
    return flow_refuse(flow, "multipleCallback", flow->callback->held[ERROR]);
}

/* What `_construct` calls. */
static bool on_constructed(Flow *flow)
{
    return flow_soon(flow, flow->callback->number++ > 0 ? constructed_again : constructed, flow->args[0]);
}

static bool run_construct(Flow *flow)
{
    return flow_attempt(flow, NAME_OWN_CONSTRUCT, NULL,
                        flow_new_callback(flow, on_constructed, JS_UNDEFINED, JS_UNDEFINED));
}

/* Holds reads and writes back until `_construct` has called back. Old code runs two constructors on one stream. */
JSValue lifecycle_construct(Flow *flow)
{
    Side *side = flow->side, *twin = flow_twin(flow);
    bool has_begun = !side->constructed || !twin->constructed;
    side->constructed = twin->constructed = false;
    return flow_chain(flow, has_begun || flow_soon(flow, run_construct, JS_UNDEFINED));
}
