/* Ports, channels and structuredClone for lib/web/messaging/index.ts. */
#include "api/messaging/worker.h"
#include "api/webidl.h"

typedef enum Method { START, CLOSE, REF, UNREF, HAS_REF, IS_OPEN, IS_CLOSING } Method;

static Port *this_port(JSContext *ctx, JSValueConst value)
{
    Port *port = port_of(value);
    if (!port)
        idl_throw_illegal_invocation(ctx);
    return port;
}

static JSValue call_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int method)
{
    Port *port = this_port(ctx, self);
    if (!port)
        return JS_EXCEPTION;
    if (method == HAS_REF)
        return JS_NewBool(ctx, port->has_reference);
    if (method == IS_OPEN)
        return JS_NewBool(ctx, port->receiver.endpoint != NULL);
    if (method == IS_CLOSING)
        return JS_NewBool(ctx, port->is_closing);
    if (method == START)
        port_start(port);
    else if (method == CLOSE)
        port_close(port);
    else
        port_reference(port, method == REF);
    return JS_UNDEFINED;
}

/* The library turns a call's second argument into an array. */
static JSValue transfer_list(JSContext *ctx, const char *reader, int argc, JSValueConst *argv)
{
    if (argc < 2 || JS_IsUndefined(argv[1]))
        return JS_UNDEFINED;
    return library_call(ctx, "web/messaging/transfer-list", reader, 1, &argv[1]);
}

/* Takes the list and the outcome of cloning with it, and returns the outcome. */
static JSValue settle_list(JSContext *ctx, JSValue list, JSValue outcome)
{
    JSValue settle = JS_IsObject(list) ? JS_GetPropertyStr(ctx, list, "settle") : JS_UNDEFINED;
    JS_FreeValue(ctx, list);
    if (JS_IsUndefined(settle))
        return outcome;
    JSValue error = JS_IsException(outcome) ? JS_GetException(ctx) : JS_UNDEFINED;
    JSValue result = JS_IsException(settle) ? settle : JS_Call(ctx, settle, JS_UNDEFINED, 0, NULL);
    values_free(ctx, (JSValue[]){settle, result}, 2);
    if (!JS_IsException(result))
        return JS_IsException(outcome) ? JS_Throw(ctx, error) : outcome;
    values_free(ctx, (JSValue[]){error, outcome}, 2);
    return JS_EXCEPTION;
}

static JSValue throw_missing(JSContext *ctx, const char *function)
{
    return values_throw(ctx, "TypeError", "ERR_MISSING_ARGS", "Not enough arguments to %s", function);
}

static JSValue post_message(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Port *port = this_port(ctx, self);
    if (!port)
        return JS_EXCEPTION;
    if (argc == 0)
        return throw_missing(ctx, "MessagePort.postMessage");
    JSValue transfer = transfer_list(ctx, "fromListOrOptions", argc, argv);
    bool posted =
        !JS_IsException(transfer) && port_post(port, argv[0], transfer, NULL) && worker_pause_after_posting(ctx);
    JSValue result = !port->loop->rules->ports_are_handles || port->is_closing ? JS_UNDEFINED : JS_TRUE;
    return settle_list(ctx, transfer, posted ? result : JS_EXCEPTION);
}

static JSValue structured_clone(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    if (argc == 0)
        return throw_missing(ctx, "structuredClone");
    JSValue transfer = transfer_list(ctx, "fromOptions", argc, argv);
    Thread *thread = JS_IsException(transfer) ? NULL : thread_of(ctx);
    JSValue copy = JS_EXCEPTION;
    if (thread) {
        Clone clone;
        copy = clone_here(ctx, &clone, argv[0], transfer, &port_transferable);
        channel_drop_clone(&clone, thread);
    }
    return settle_list(ctx, transfer, copy);
}

static JSValue new_pair(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Endpoint *ends[2];
    Thread *thread = thread_of(ctx);
    if (!thread || !channel_new(loop_of(ctx), "close", ends))
        return JS_ThrowOutOfMemory(ctx);
    JSValue pair = JS_NewArray(ctx);
    for (uint32_t i = 0; i < 2; i++)
        values_set_item(ctx, &pair, i, port_adopt(ctx, ends[i]));
    return pair;
}

static JSValue join_broadcast(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    Thread *thread = thread_of(ctx);
    const char *name = thread ? JS_ToCStringLen(ctx, &length, argv[0]) : NULL;
    if (!name)
        return JS_EXCEPTION;
    Endpoint *endpoint = channel_join(thread, name, length);
    JS_FreeCString(ctx, name);
    JSValue object = endpoint ? port_adopt(ctx, endpoint) : JS_ThrowOutOfMemory(ctx);
    if (!JS_IsException(object) && !loop_of(ctx)->rules->ports_are_handles)
        port_of(object)->queue = QUEUE_DOM;
    return object;
}

static JSValue forward(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Port *port = this_port(ctx, argv[0]);
    if (!port)
        return JS_EXCEPTION;
    JSValue *fields[] = {&port->recipient, &port->details, &port->companion};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        JS_FreeValue(ctx, *fields[i]);
        *fields[i] = JS_DupValue(ctx, argv[i + 1]);
    }
    return JS_UNDEFINED;
}

static JSValue receive(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Port *port = this_port(ctx, argv[0]);
    Message *message = port ? port_receive(port) : NULL;
    if (!message)
        return port ? JS_UNDEFINED : JS_EXCEPTION;
    JSValue value = message_open(ctx, message, NULL);
    if (JS_IsException(value))
        return value;
    JSValue result = JS_NewObject(ctx);
    values_set(ctx, &result, "message", value);
    return result;
}

static JSValue is_port(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewBool(ctx, port_of(argv[0]) != NULL);
}

static JSValue mark(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int which)
{
    return clone_mark(ctx, argv[0], which) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static JSValue is_marked(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int which)
{
    int marked = clone_is_marked(ctx, argv[0], which);
    return marked < 0 ? JS_EXCEPTION : JS_NewBool(ctx, marked);
}

JSValue ports_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry entries[] = {
        JS_CFUNC_DEF("postMessage", 1, post_message),
        JS_CFUNC_MAGIC_DEF("start", 0, call_method, START),
        JS_CFUNC_MAGIC_DEF("close", 0, call_method, CLOSE),
        JS_CFUNC_MAGIC_DEF("ref", 0, call_method, REF),
        JS_CFUNC_MAGIC_DEF("unref", 0, call_method, UNREF),
        JS_CFUNC_MAGIC_DEF("hasRef", 0, call_method, HAS_REF),
        JS_CFUNC_MAGIC_DEF("isOpen", 0, call_method, IS_OPEN),
        JS_CFUNC_MAGIC_DEF("isClosing", 0, call_method, IS_CLOSING),
        JS_CFUNC_DEF("structuredClone", 1, structured_clone),
        JS_CFUNC_DEF("newPair", 0, new_pair),
        JS_CFUNC_DEF("joinBroadcast", 1, join_broadcast),
        JS_CFUNC_DEF("forward", 4, forward),
        JS_CFUNC_DEF("receive", 1, receive),
        JS_CFUNC_DEF("isPort", 1, is_port),
        JS_CFUNC_MAGIC_DEF("markAsUncloneable", 1, mark, MARK_UNCLONEABLE),
        JS_CFUNC_MAGIC_DEF("markAsUntransferable", 1, mark, MARK_UNTRANSFERABLE),
        JS_CFUNC_MAGIC_DEF("isMarkedAsUntransferable", 1, is_marked, MARK_UNTRANSFERABLE),
    };
    return values_new_object(ctx, entries, COUNT_OF(entries));
}
