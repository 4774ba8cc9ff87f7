/* How a chunk gets from one side of a transform to the other, and from a pipe's source to its destination. */
#include "api/node/streams.h"

enum { STREAM, STATE, DONE, LENGTH_BEFORE, TRANSFORM_DATA };

/* The write is done at once, unless it has filled the readable side: then the next read releases it. */
static JSValue finish_transform(const Flow *input, JSValueConst done, double length_before)
{
    JSContext *ctx = input->ctx;
    const Side *side = input->side;
    if (side->ended)
        return loop_queue_tick(loop_of(ctx), done, 0, NULL) ? JS_UNDEFINED : JS_EXCEPTION;
    if (side->length >= side->high_water_mark && side->length != length_before) {
        Flow output;
        if (!flow_find(&output, ctx, input->stream, NAME_WRITABLE_STATE))
            return JS_EXCEPTION;
        bool is_last = output.side->ended;
        JS_FreeValue(ctx, output.state);
        if (!is_last) {
            JS_FreeValue(ctx, flow_swap(input, HELD_TRANSFORMED, JS_DupValue(ctx, done)));
            return JS_UNDEFINED;
        }
    }
    return JS_Call(ctx, done, JS_UNDEFINED, 0, NULL);
}

/* The callback that `_transform` is given: (error, output). */
static JSValue js_transformed(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    Flow input;
    double length_before;
    if (JS_ToBool(ctx, argv[0]))
        return JS_Call(ctx, data[DONE], JS_UNDEFINED, 1, argv);
    if (!flow_of(&input, ctx, data[STREAM], data[STATE]) || JS_ToFloat64(ctx, &length_before, data[LENGTH_BEFORE]) < 0)
        return JS_EXCEPTION;
    bool has_output = !JS_IsUndefined(argv[1]) && !JS_IsNull(argv[1]);
    if (has_output && !flow_drop(&input, flow_invoke(&input, input.stream, NAME_PUSH, 1, &argv[1])))
        return JS_EXCEPTION;
    return finish_transform(&input, data[DONE], length_before);
}

/* _write(chunk, encoding, done) */
JSValue relay_transform_write(const Flow *flow, JSValueConst *argv)
{
    JSValue data[] = {flow->stream, flow->state, argv[2], JS_NewFloat64(flow->ctx, flow->side->length)};
    JSValue arguments[] = {argv[0], argv[1],
                           JS_NewCFunctionData(flow->ctx, js_transformed, 2, 0, TRANSFORM_DATA, data)};
    bool is_done = !JS_IsException(arguments[2]) &&
                   flow_drop(flow, flow_invoke(flow, flow->stream, NAME_OWN_TRANSFORM, 3, arguments));
    JS_FreeValue(flow->ctx, arguments[2]);
    return is_done ? JS_UNDEFINED : JS_EXCEPTION;
}

JSValue relay_transform_read(const Flow *flow, JSValueConst *argv)
{
    JSValue done = flow_swap(flow, HELD_TRANSFORMED, JS_NULL);
    JSValue result = JS_IsNull(done) ? JS_UNDEFINED : JS_Call(flow->ctx, done, JS_UNDEFINED, 0, NULL);
    JS_FreeValue(flow->ctx, done);
    return result;
}

enum { SOURCE_STATE, DESTINATION, ON_FULL, PIPE_DATA };

static JSValue js_pipe_chunk(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    Flow source;
    if (!flow_of(&source, ctx, self, data[SOURCE_STATE]))
        return JS_EXCEPTION;
    JSValue room = flow_invoke(&source, data[DESTINATION], NAME_WRITE, 1, argv), error = JS_UNDEFINED;
    bool is_full = JS_IsBool(room) && !JS_ToBool(ctx, room);
    bool is_done = flow_drop(&source, room) &&
                   (!is_full || flow_drop(&source, JS_Call(ctx, data[ON_FULL], JS_UNDEFINED, 0, NULL)));
    if (!is_done && flow_catch(ctx, &error))
        is_done = flow_drop(&source, flow_invoke(&source, data[DESTINATION], NAME_DESTROY, 1, &error));
    JS_FreeValue(ctx, error);
    return is_done ? JS_UNDEFINED : JS_EXCEPTION;
}

/* (sourceState, destination, onFull) */
JSValue relay_new_pipe_listener(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewCFunctionData(ctx, js_pipe_chunk, 1, 0, PIPE_DATA, argv);
}
