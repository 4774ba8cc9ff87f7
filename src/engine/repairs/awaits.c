/* Where async functions and generators take other turns than the host's. tests/cases/node/ticks counts them. */
#include "engine/insides.h"

int dbuf_put(DynBuf *buffer, const uint8_t *data, size_t length);

static bool wraps_promises(const JSContext *ctx)
{
    return ((Engine *)ctx->rt->user_opaque)->setup.await_wraps_promises;
}

/* An await takes a native promise as it is. Node 10's resolves a new one with it. */
JSValue hook_js_promise_resolve(JSContext *ctx, JSValue class, int argc, JSValue *argv, int rejects)
{
    if (js_likely(!wraps_promises(ctx)) || rejects || class_of(argv[0]) != JS_CLASS_PROMISE)
        return real_js_promise_resolve(ctx, class, argc, argv, rejects);
    JSValue resolvers[2], promise = JS_NewPromiseCapability(ctx, resolvers);
    if (JS_IsException(promise))
        return promise;
    /* A pending promise has no use for its result, so that marks it for job_of. */
    object_of(promise)->u.promise_data->promise_result = JS_TRUE;
    JSValue result = JS_Call(ctx, resolvers[0], JS_UNDEFINED, 1, argv);
    values_free(ctx, resolvers, 2);
    if (!JS_IsException(result))
        return promise;
    JS_FreeValue(ctx, promise);
    return result;
}

static void emit(JSFunctionDef *function, uint8_t opcode)
{
    function->last_opcode_pos = (int)function->byte_code.size;
    dbuf_put(&function->byte_code, &opcode, 1);
}

static bool ends_with(const JSFunctionDef *function, const uint8_t *code, size_t length)
{
    const DynBuf *emitted = &function->byte_code;
    return emitted->size >= length && memcmp(emitted->buf + emitted->size - length, code, length) == 0;
}

static void place_label(JSFunctionDef *function, int label)
{
    emit(function, OP_label);
    dbuf_put(&function->byte_code, (const uint8_t *)&label, sizeof label);
    function->label_slots[label].pos = (int)function->byte_code.size;
}

void hook_emit_return(JSParseState *parser, int has_value)
{
    static const uint8_t ENDS_DELEGATION[] = {OP_nip, OP_nip, OP_nip};
    JSFunctionDef *function = parser->cur_func;
    bool is_async_generator = function->func_kind == JS_FUNC_ASYNC_GENERATOR;
    /* Node 10 awaits even the undefined that is returned at the end. */
    if (is_async_generator && !has_value && wraps_promises(parser->ctx)) {
        emit(function, OP_undefined);
        has_value = true;
    }
    /* After `return()` inside `yield*`, V8 does not await the value that the inner iterator ends with. */
    bool skips_await = is_async_generator && ends_with(function, ENDS_DELEGATION, sizeof ENDS_DELEGATION);
    size_t start = function->byte_code.size;
    real_emit_return(parser, has_value);
    if (skips_await && !function->byte_code.error && function->byte_code.buf[start] == OP_await)
        function->byte_code.buf[start] = OP_nop;
}

/* Finds its places in `yield*` by the code that stands ahead of two of its jumps. */
int hook_emit_goto(JSParseState *parser, int opcode, int label)
{
    static const uint8_t YIELDS[] = {OP_get_field, JS_ATOM_value, 0, 0, 0, OP_async_yield_star, OP_dup};
    static const uint8_t CALLS_RETURN[] = {OP_await, OP_iterator_call, 0};
    JSFunctionDef *function = parser->cur_func;
    if (function->func_kind != JS_FUNC_ASYNC_GENERATOR)
        return real_emit_goto(parser, opcode, label);
    if (wraps_promises(parser->ctx) && ends_with(function, YIELDS, sizeof YIELDS)) {
        /* Node 10 awaits each result, and then the value in it. */
        function->byte_code.size -= 2;
        emit(function, OP_await);
        emit(function, OP_async_yield_star);
        emit(function, OP_dup);
    } else if (!wraps_promises(parser->ctx) && ends_with(function, CALLS_RETURN, sizeof CALLS_RETURN) &&
               function->last_opcode_pos == (int)function->byte_code.size - 2) {
        /* If the inner iterator has no `return`, the value is awaited once more after all. */
        int has_method = real_emit_goto(parser, OP_if_false, -1);
        emit(function, OP_await);
        label = real_emit_goto(parser, OP_goto, label);
        if (has_method >= 0)
            place_label(function, has_method);
        return label;
    }
    return real_emit_goto(parser, opcode, label);
}

/* Settling a result looks up its `then`, and a getter there may call the generator, which must only queue that.
 * e7b9f21 */
void hook_js_async_generator_resolve(JSContext *ctx, JSAsyncGeneratorData *generator, JSValue value, int is_done)
{
    unsigned state = generator->state;
    generator->state = JS_ASYNC_GENERATOR_STATE_EXECUTING;
    real_js_async_generator_resolve(ctx, generator, value, is_done);
    generator->state = state;
}

/* Once `return` has ended a generator that was not running, the engine forgets the calls that wait behind it. */
JSValue hook_js_async_generator_resolve_function(JSContext *ctx, JSValue self, int argc, JSValue *argv, int magic,
                                                 JSValue *data)
{
    enum { ENDS_RETURN = 2 };
    JSValue result = real_js_async_generator_resolve_function(ctx, self, argc, argv, magic, data);
    if (magic >= ENDS_RETURN)
        real_js_async_generator_resume_next(ctx, object_of(data[0])->u.async_generator_data);
    return result;
}
