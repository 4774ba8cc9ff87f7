/* A page's HTTP requests, and the moments at which its own files arrive. */
#include "api/text/text.h"
#include "loop/door.h"
#include "world/network.h"

/* How much of a body may be waiting for a reader. */
enum { READ_AHEAD = 1 << 20 };

/* While the world has it, it holds `self`, its callback and its label. */
typedef struct Request {
    NetRequest exchange;
    Link link;
    Loop *loop;
    JSValue self;
    Callback callback;
    const char *kind;
    const char *label; /* For reports. It is the engine's string. */
    JSValue *events;   /* Where a request that is waited for collects them. */
    uint32_t event_count;
    size_t unconsumed;
} Request;

typedef struct Requests {
    Link active;
} Requests;

static JSClassID request_class;

/* Causes keep a pointer to their kind, so these are the only ones. */
static const char *const kinds[] = {"load",   "fetch",  "body",   "XMLHttpRequest",
                                    "script", "worker", "import", "EventSource"};

/* A page cannot be blamed for failing without its own scripts and styles. */
static bool is_programs(const char *kind)
{
    return strcmp(kind, "fetch") == 0 || strcmp(kind, "XMLHttpRequest") == 0 || strcmp(kind, "EventSource") == 0;
}

static void describe(const Request *request)
{
    bool is_body = strcmp(request->kind, "body") == 0;
    loop_describe(request->loop, request->callback.cause, is_body ? "the body" : "the response",
                  is_body ? "of " : "to ", request->label);
}

static void forget_names(Request *request)
{
    callback_free(request->loop->engine.rt, &request->callback);
    JS_FreeCString(request->loop->ctx, request->label);
}

static void release(Request *request)
{
    list_remove(&request->link);
    if (!request->exchange.is_full)
        loop_unref(request->loop);
    forget_names(request);
    JS_FreeValue(request->loop->ctx, request->self);
}

static void cancel(Request *request)
{
    request->loop->world->network->cancel(&request->exchange);
    release(request);
}

static void cancel_all(void *part)
{
    Link *active = &((Requests *)part)->active;
    while (!list_is_empty(active))
        cancel(CONTAINER_OF(active->next, Request, link));
}

static const PartType requests_part = {.size = sizeof(Requests), .close = cancel_all};

/* Consumes `event`. Only HTML's loop has these requests, and there a delivery just queues a task. */
static void report(Request *request, JSValue event, bool is_last)
{
    Loop *loop = request->loop;
    if (request->events) {
        values_set_item(loop->ctx, request->events, request->event_count++, event);
        return;
    }
    loop_deliver(loop, &request->callback, QUEUE_NETWORK, JS_UNDEFINED, 1, &event);
    JS_FreeValue(loop->ctx, event);
    if (is_last) {
        request->callback.cause = 0; /* It waits in a queue, and so has not been cancelled. */
        release(request);
    } else {
        callback_renew(loop, &request->callback, QUEUE_NETWORK, request->kind);
        request->exchange.cause = request->callback.cause;
        describe(request);
    }
}

static void on_head(NetRequest *exchange, const char *text, size_t length)
{
    Request *request = CONTAINER_OF(exchange, Request, exchange);
    report(request, text_from_bytes(request->loop->ctx, (const uint8_t *)text, length, ENCODING_LATIN1), false);
}

static void on_data(NetRequest *exchange, const char *bytes, size_t length)
{
    Request *request = CONTAINER_OF(exchange, Request, exchange);
    report(request, values_new_bytes(request->loop->ctx, bytes, length), false);
    request->unconsumed += length;
    /* A body that nobody reads does not keep its page alive. */
    if (!request->events && request->unconsumed >= READ_AHEAD) {
        exchange->is_full = true;
        loop_unref(request->loop);
    }
}

static void on_ended(NetRequest *exchange, const char *failure)
{
    Request *request = CONTAINER_OF(exchange, Request, exchange);
    JSContext *ctx = request->loop->ctx;
    JSValue event = failure ? JS_NewArray(ctx) : JS_NULL;
    if (failure)
        values_set_item(ctx, &event, 0, JS_NewString(ctx, failure));
    report(request, event, true);
}

enum { METHOD, URL, HEADERS, BODY, PART_COUNT, USES_COOKIES = PART_COUNT };

/* Copies the parts of an `OutsideRequest`. */
static bool read_parts(JSContext *ctx, JSValueConst description, Bytes *parts)
{
    for (uint32_t i = 0; i < PART_COUNT; i++) {
        JSValue value = JS_GetPropertyUint32(ctx, description, i);
        TextBytes text = {0};
        bool is_absent = i == BODY && JS_IsNull(value);
        bool ok =
            is_absent || (!JS_IsException(value) && (i == BODY ? text_or_bytes(ctx, value, JS_UNDEFINED, &text)
                                                               : text_to_bytes(ctx, value, ENCODING_LATIN1, &text)));
        if (ok && !is_absent && !(bytes_append(&parts[i], text.data, text.length) && bytes_extend(&parts[i], 0))) {
            JS_ThrowOutOfMemory(ctx);
            ok = false;
        }
        text_bytes_free(ctx, &text);
        JS_FreeValue(ctx, value);
        if (!ok)
            return false;
    }
    return true;
}

/* False with an exception. */
static bool send_request(Request *request, JSValueConst description)
{
    Loop *loop = request->loop;
    NetRequest *exchange = &request->exchange;
    *exchange = (NetRequest){.cause = request->callback.cause, .head = on_head, .data = on_data, .ended = on_ended};
    exchange->may_be_preloaded = request->kind && strcmp(request->kind, "script") == 0;
    exchange->may_fault = request->kind && is_programs(request->kind);
    Bytes parts[PART_COUNT] = {0};
    bool ok = JS_IsUndefined(description) || read_parts(loop->ctx, description, parts);
    if (ok && !JS_IsUndefined(description)) {
        exchange->method = bytes_text(&parts[METHOD]);
        exchange->url = bytes_text(&parts[URL]);
        exchange->headers = bytes_text(&parts[HEADERS]);
        exchange->body = parts[BODY].data;
        exchange->body_length = parts[BODY].length;
        exchange->uses_cookies = JS_ToBool(loop->ctx, JS_GetPropertyUint32(loop->ctx, description, USES_COOKIES));
    }
    if (ok && loop->stopped) {
        loop_throw_stop(loop);
        ok = false;
    }
    int status = ok ? loop->world->network->request(loop->world, exchange, request->events != NULL) : 0;
    if (status < 0)
        JS_ThrowInternalError(loop->ctx, "cannot start a request: %s", strerror(-status));
    for (int i = 0; i < PART_COUNT; i++)
        bytes_free(&parts[i]);
    return ok && status == 0;
}

static bool name_request(Request *request, JSValueConst kind_value, JSValueConst key_value, JSValueConst function)
{
    JSContext *ctx = request->loop->ctx;
    const char *kind = JS_ToCString(ctx, kind_value), *key = kind ? JS_ToCString(ctx, key_value) : NULL;
    if (key) {
        request->kind = kinds[0];
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            if (strcmp(kind, kinds[i]) == 0)
                request->kind = kinds[i];
        }
        callback_init(request->loop, &request->callback, function, QUEUE_NETWORK, request->kind, hash_text(key));
        request->label = key;
        describe(request);
    }
    JS_FreeCString(ctx, kind);
    return key != NULL;
}

static JSValue js_start(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    if (loop->scope == SCOPE_NODE)
        return JS_ThrowTypeError(ctx, "only a page and its workers make such requests");
    JSValue value = JS_NewObjectClass(ctx, (int)request_class);
    Request *request = JS_IsException(value) ? NULL : js_mallocz(ctx, sizeof *request);
    if (request) {
        request->loop = loop;
        JS_SetOpaque(value, request);
        if (name_request(request, argv[0], argv[1], argv[2]) && send_request(request, argv[3])) {
            request->self = JS_DupValue(ctx, value);
            list_append(&((Requests *)engine_part(ctx, &requests_part))->active, &request->link);
            loop_ref(loop);
            return value;
        }
        forget_names(request);
    }
    JS_FreeValue(ctx, value);
    return JS_EXCEPTION;
}

static JSValue js_wait(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue events = JS_NewArray(ctx);
    Request request = {.loop = loop_of(ctx), .events = &events};
    if (JS_IsException(events) || send_request(&request, argv[0]))
        return events;
    JS_FreeValue(ctx, events);
    return JS_EXCEPTION;
}

static JSValue request_cancel(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Request *request = JS_GetOpaque2(ctx, self, request_class);
    if (!request)
        return JS_EXCEPTION;
    if (list_is_linked(&request->link))
        cancel(request);
    return JS_UNDEFINED;
}

static JSValue request_consumed(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Request *request = JS_GetOpaque2(ctx, self, request_class);
    uint64_t length;
    if (!request || JS_ToIndex(ctx, &length, argv[0]))
        return JS_EXCEPTION;
    request->unconsumed -= length < request->unconsumed ? length : request->unconsumed;
    if (list_is_linked(&request->link) && request->exchange.is_full && request->unconsumed < READ_AHEAD / 2) {
        request->exchange.is_full = false;
        loop_ref(request->loop);
        request->loop->world->network->resume(&request->exchange);
    }
    return JS_UNDEFINED;
}

static void finalize_request(JSRuntime *rt, JSValue value)
{
    js_free_rt(rt, JS_GetOpaque(value, request_class));
}

JSValue requests_binding(JSContext *ctx)
{
    static const JSClassDef definition = {"Request", .finalizer = finalize_request};
    static const JSCFunctionListEntry members[] = {JS_CFUNC_DEF("cancel", 0, request_cancel),
                                                   JS_CFUNC_DEF("consumed", 1, request_consumed)};
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("start", 4, js_start),
                                                     JS_CFUNC_DEF("wait", 1, js_wait)};
    Requests *requests = engine_part(ctx, &requests_part);
    if (!requests)
        return JS_EXCEPTION;
    list_init(&requests->active);
    JSValue prototype = values_define_class(ctx, &request_class, &definition, members, COUNT_OF(members));
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? prototype : values_new_object(ctx, functions, COUNT_OF(functions));
}
