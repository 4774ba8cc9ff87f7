/* How a chunk gets from one side of a transform to the other, and from a pipe's source to its destination. */
#include "api/streams/streams.h"

enum { STREAM, STATE, DONE, TRANSFORM_DATA };

/* The callback that `_transform` is given. There is one for each chunk, and an object of a callable class costs far
 * less than a function, which has a name and a length of its own. */
typedef struct Transformed {
    JSValue data[TRANSFORM_DATA];
    double length_before;
} Transformed;

static JSClassID transformed_class;

/* The write is done at once, unless it has filled the readable side: then the next read releases it. */
static JSValue finish_transform(const Flow *input, JSValueConst done, double length_before)
{
    JSContext *ctx = input->ctx;
    const Side *side = input->side;
    if (side->ended)
        return loop_queue_tick(loop_of(ctx), done, 0, NULL) ? JS_UNDEFINED : JS_EXCEPTION;
    if (side->length >= side->high_water_mark && side->length != length_before) {
        Flow output;
        if (!flow_find(&output, side->streams, input->stream, NAME_WRITABLE_STATE))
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

/* (error, output) */
static JSValue call_transformed(JSContext *ctx, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv,
                                int flags)
{
    const Transformed *held = JS_GetOpaque(function, transformed_class);
    Flow input;
    if (argc > 0 && JS_ToBool(ctx, argv[0]))
        return JS_Call(ctx, held->data[DONE], JS_UNDEFINED, 1, argv);
    if (!flow_of(&input, ctx, held->data[STREAM], held->data[STATE]))
        return JS_EXCEPTION;
    bool has_output = argc > 1 && !JS_IsUndefined(argv[1]) && !JS_IsNull(argv[1]);
    if (has_output && !flow_drop(&input, flow_invoke(&input, input.stream, NAME_PUSH, 1, &argv[1])))
        return JS_EXCEPTION;
    return finish_transform(&input, held->data[DONE], held->length_before);
}

static void finalize_transformed(JSRuntime *rt, JSValue value)
{
    Transformed *held = JS_GetOpaque(value, transformed_class);
    for (int i = 0; held && i < TRANSFORM_DATA; i++)
        JS_FreeValueRT(rt, held->data[i]);
    js_free_rt(rt, held);
}

static void mark_transformed(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    const Transformed *held = JS_GetOpaque(value, transformed_class);
    for (int i = 0; held && i < TRANSFORM_DATA; i++)
        JS_MarkValue(rt, held->data[i], mark);
}

bool relay_define_class(JSContext *ctx)
{
    static const JSClassDef definition = {"Function", finalize_transformed, mark_transformed, call_transformed};
    JSValue unused = values_define_class(ctx, &transformed_class, &definition, NULL, 0);
    JS_FreeValue(ctx, unused);
    if (JS_IsException(unused))
        return false;
    JS_SetClassProto(ctx, transformed_class, JS_GetPrototype(ctx, engine_of(ctx)->require));
    return true;
}

static JSValue new_transformed(const Flow *flow, JSValueConst done)
{
    JSContext *ctx = flow->ctx;
    JSValue function = JS_NewObjectClass(ctx, (int)transformed_class);
    Transformed *held = JS_IsException(function) ? NULL : js_malloc(ctx, sizeof *held);
    if (!held) {
        JS_FreeValue(ctx, function);
        return JS_EXCEPTION;
    }
    *held = (Transformed){{JS_DupValue(ctx, flow->stream), JS_DupValue(ctx, flow->state), JS_DupValue(ctx, done)},
                          flow->side->length};
    JS_SetOpaque(function, held);
    return function;
}

/* _write(chunk, encoding, done) */
JSValue relay_transform_write(const Flow *flow, JSValueConst *argv)
{
    JSValue arguments[] = {argv[0], argv[1], new_transformed(flow, argv[2])};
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
