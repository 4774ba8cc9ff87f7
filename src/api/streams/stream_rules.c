/* All that Node 10's streams do otherwise. lib/node/stream/classic.ts has the same for what is built on them. */
#include "api/streams/streams.h"

static bool try_to_finish(Flow *flow, bool in_tick);

/* An error is emitted at once, each time, and leaves no mark. */
static bool fail(Flow *flow, JSValueConst error, bool in_tick)
{
    if (flow->side->auto_destroy || flow_twin(flow)->auto_destroy)
        return lifecycle_fail(flow, error, in_tick);
    return !flow_is_truthy(flow, error) || flow_emit(flow, NAME_ERROR, &error);
}

static bool emit_held_error(Flow *flow)
{
    return flow_emit(flow, NAME_ERROR, flow->callback->held);
}

/* Each error that no callback takes is emitted, but only the first if the stream is writable. */
static bool after_destroy(Flow *flow, JSValueConst error, JSValueConst callback, bool is_repeat)
{
    Side *side = flow->side;
    if (JS_IsNull(callback) && flow_is_truthy(flow, error) && !(side->is_output && side->error_emitted)) {
        side->error_emitted |= side->is_output;
        if (!flow_soon(flow, emit_held_error, error))
            return false;
    }
    if (is_repeat)
        return flow_call(flow, callback, NULL);
    return flow_soon(flow, lifecycle_emit_close, JS_NULL) && flow_call(flow, callback, &error);
}

static bool on_final(Flow *flow)
{
    flow->side->pending_callbacks--;
    return (!flow_is_truthy(flow, flow->args[0]) || fail(flow, flow->args[0], false)) && finishing_prefinish(flow) &&
           try_to_finish(flow, false);
}

static bool run_final(Flow *flow)
{
    JSValue done = flow_new_callback(flow, on_final, JS_UNDEFINED, JS_UNDEFINED);
    bool is_done = !JS_IsException(done) && flow_tell(flow, NAME_OWN_FINAL, &done);
    return flow_drop(flow, done) && is_done;
}

/* `_final` waits for a tick, but `finish` does not. */
static bool try_to_finish(Flow *flow, bool in_tick)
{
    Side *side = flow->side;
    if (!finishing_is_written_out(side))
        return true;
    if (!side->final_called) {
        bool has_final = !side->destroyed && flow_has_method(flow, NAME_OWN_FINAL);
        side->final_called = true;
        side->pending_callbacks += has_final;
        if (!(has_final ? flow_soon(flow, run_final, JS_UNDEFINED) : finishing_prefinish(flow)))
            return false;
    }
    return side->pending_callbacks != 0 || side->finished || finishing_finish(flow);
}

static bool try_again(Flow *flow)
{
    return try_to_finish(flow, false);
}

static bool settle(Flow *flow, JSValueConst callback, bool was_last)
{
    Side *side = flow->side;
    if (!was_last && side->need_drain && side->length == 0) {
        side->need_drain = false;
        if (!flow_emit(flow, NAME_DRAIN, NULL))
            return false;
    }
    side->pending_callbacks--;
    return flow_call(flow, callback, NULL) && try_again(flow);
}

static bool settle_held(Flow *flow)
{
    return settle(flow, flow->callback->held[0], JS_VALUE_GET_BOOL(flow->callback->held[1]));
}

/* Every write takes a tick of its own if it finished at once, and a failure does not stop those after it. */
static bool after_write(Flow *flow, JSValueConst callback, JSValueConst error)
{
    Side *side = flow->side;
    bool was_sync = side->sync;
    if (!flow_is_truthy(flow, error)) {
        bool was_last = finishing_is_written_out(side) || side->destroyed;
        return writing_go_on(flow) &&
               (was_sync ? flow_soon_with(flow, settle_held, callback, JS_NewBool(flow->ctx, was_last))
                         : settle(flow, callback, was_last));
    }
    side->pending_callbacks--;
    if (!(was_sync ? flow_call_soon(flow, callback, error) && flow_soon(flow, try_again, JS_UNDEFINED)
                   : flow_call(flow, callback, &error)))
        return false;
    side->error_emitted = true;
    return fail(flow, error, false) && (was_sync || try_again(flow));
}

/* The callback of the first `end` is one more listener of `finish`. That of a later one is dropped. */
static bool after_end(Flow *flow, JSValueConst callback, JSValueConst refusal, bool was_ending)
{
    if (was_ending || flow->side->finished)
        return was_ending || flow_call_soon(flow, callback, JS_UNDEFINED);
    JSValue arguments[] = {flow->side->streams->strings[NAME_FINISH], callback};
    return flow_drop(flow, flow_invoke(flow, flow->stream, NAME_ONCE, 2, arguments));
}

const StreamRules *stream_rules_of(const HostRules *host)
{
    static const StreamRules current = {
        .errors_stop = true,
        .reads_one_chunk = true,
        .skips_idle_ticks = true,
        .keeps_need_readable = true,
        .remembers_pause = true,
        .spares_sync_writes = true,
        .half_closes_late = true,
        .after_write = writing_after_write,
        .try_to_finish = finishing_try,
        .after_end = finishing_after_end,
        .fail = lifecycle_fail,
        .after_destroy = lifecycle_after_destroy,
    };
    static const StreamRules classic = {
        .after_write = after_write,
        .try_to_finish = try_to_finish,
        .after_end = after_end,
        .fail = fail,
        .after_destroy = after_destroy,
    };
    return host->classic_streams ? &classic : &current;
}
