/* rondo.h: calls between script and the embedder's C. */
#include <stdlib.h>

#include "loop/door.h"
#include "runtime/embedding.h"
#include "runtime/exchange.h"

typedef struct Exposed {
    rondo_function *function;
    void *data;
} Exposed;

struct rondo_reply {
    Runtime *runtime;
    JSValue result;
    bool is_thrown;
};

/* Consumes `result`. An exception is taken at once, since the embedder may yet replace it. */
static void set_result(rondo_reply *reply, JSValue result, bool is_error)
{
    JSContext *ctx = reply->runtime->loop->ctx;
    JS_FreeValue(ctx, reply->result);
    reply->is_thrown = is_error || JS_IsException(result);
    reply->result = JS_IsException(result) ? JS_GetException(ctx) : result;
}

void rondo_return(rondo_reply *reply, rondo_value value)
{
    set_result(reply, exchange_to_script(reply->runtime->loop->ctx, value), value.type == RONDO_ERROR);
}

rondo_promise *rondo_return_promise(rondo_reply *reply)
{
    rondo_promise *promise;
    set_result(reply, inbox_promise(reply->runtime->embedding->inbox, &promise), false);
    return promise;
}

static JSValue call_exposed(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *index)
{
    Loop *loop = loop_of(ctx);
    Runtime *runtime = CONTAINER_OF(loop->setup, Runtime, setup);
    rondo_value *args = calloc((size_t)argc + 1, sizeof *args);
    if (!args)
        return JS_ThrowOutOfMemory(ctx);
    int count = 0;
    while (count < argc && exchange_from_script(ctx, argv[count], &args[count]))
        count++;

    rondo_reply reply = {.runtime = runtime, .result = count == argc ? JS_UNDEFINED : JS_EXCEPTION};
    if (count == argc && !loop->stopped) {
        Exposed exposed = BYTES_ITEMS(&runtime->embedding->exposed, Exposed)[JS_VALUE_GET_INT(*index)];
        exposed.function(&reply, args, (size_t)count, exposed.data);
    }
    while (count > 0)
        exchange_free(&args[--count]);
    free(args);
    if (!loop->stopped)
        return reply.is_thrown ? JS_Throw(ctx, reply.result) : reply.result;
    JS_FreeValue(ctx, reply.result);
    return loop_throw_stop(loop);
}

bool rondo_expose(rondo *runtime, const char *name, rondo_function *function, void *data)
{
    JSContext *ctx = runtime->loop->ctx;
    Bytes *exposed = &runtime->embedding->exposed;
    JSValue index = JS_NewInt32(ctx, (int)BYTES_COUNT(exposed, Exposed));
    if (!bytes_append(exposed, &(Exposed){function, data}, sizeof(Exposed)))
        return false;
    JSValue wrapper = JS_NewCFunctionData(ctx, call_exposed, 0, 0, 1, &index);
    JSValue global = JS_GetGlobalObject(ctx);
    values_set(ctx, &global, name, wrapper);
    bool is_defined = !JS_IsException(global);
    JS_FreeValue(ctx, is_defined ? global : JS_GetException(ctx));
    return is_defined;
}

static JSValue call_global(JSContext *ctx, const char *name, const rondo_value *args, size_t count)
{
    JSValue *values = calloc(count + 1, sizeof *values);
    if (!values)
        return JS_ThrowOutOfMemory(ctx);
    size_t made = 0;
    while (made < count && !JS_IsException(values[made] = exchange_to_script(ctx, args[made])))
        made++;
    JSValue global = JS_GetGlobalObject(ctx);
    JSValue function = made == count ? JS_GetPropertyStr(ctx, global, name) : JS_EXCEPTION;
    JSValue result = JS_EXCEPTION;
    if (JS_IsFunction(ctx, function))
        result = JS_Call(ctx, function, JS_UNDEFINED, (int)count, values);
    else if (!JS_IsException(function))
        JS_ThrowTypeError(ctx, "there is no global function named %s", name);
    values_free(ctx, (JSValue[]){global, function}, 2);
    values_free(ctx, values, made);
    free(values);
    return result;
}

/* False if not even an error could be copied. */
static bool copy_outcome(JSContext *ctx, JSValue result, rondo_value *copy)
{
    bool is_copied = !JS_IsException(result) && exchange_from_script(ctx, result, copy);
    JS_FreeValue(ctx, result);
    if (is_copied)
        return true;
    JSValue thrown = JS_GetException(ctx);
    is_copied = exchange_from_thrown(ctx, thrown, copy);
    JS_FreeValue(ctx, thrown);
    JS_FreeValue(ctx, JS_GetException(ctx));
    return is_copied;
}

rondo_value rondo_call(rondo *runtime, const char *name, const rondo_value *args, size_t count)
{
    const char *const ended = "the program has ended";
    Loop *loop = runtime->loop;
    Embedding *embedding = runtime->embedding;
    if (!embedding_enter(runtime))
        return rondo_text(RONDO_ERROR, embedding->is_entered ? "the runtime is running script already" : ended);

    rondo_value outcome = {0};
    loop_begin_task(loop, loop_cause(loop, "embedder", 0), JS_UNDEFINED);
    loop->depth++;
    bool is_copied = !loop->stopped && copy_outcome(loop->ctx, call_global(loop->ctx, name, args, count), &outcome);
    loop->depth--;
    loop_end_task(loop);
    if (loop->engine.refused_memory)
        loop_abort_for_memory(loop);
    bool was_cut_short = loop->stopped;
    loop_drain(loop);
    embedding_leave(runtime);

    /* Only now, since the arguments may have pointed into the last result. */
    exchange_free(&embedding->result);
    embedding->result = outcome;
    if (was_cut_short)
        return rondo_text(RONDO_ERROR, ended);
    return is_copied ? outcome : rondo_text(RONDO_ERROR, "the function threw something that has no message");
}
