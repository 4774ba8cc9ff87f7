/* Opens streams and looks up names. */
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "api/net/stream_handle.h"
#include "api/resources.h"

typedef struct Lookup {
    NetLookup question;
    Loop *loop;
    Callback callback;
    char name[];
} Lookup;

static int ip_version(const char *text, size_t length)
{
    struct in6_addr bytes;
    char address[INET6_ADDRSTRLEN];
    size_t end = strcspn(text, "%");
    if (strlen(text) != length || end >= sizeof address || end + 1 == length)
        return 0;
    if (inet_pton(AF_INET, text, &bytes) == 1)
        return 4;
    for (size_t i = end + 1; i < length; i++) {
        if (!isalnum((unsigned char)text[i]) && !strchr("-.:", text[i]))
            return 0;
    }
    *(char *)mempcpy(address, text, end) = '\0';
    return inet_pton(AF_INET6, address, &bytes) == 1 ? 6 : 0;
}

static JSValue js_ip_version(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    int version = ip_version(text, length);
    JS_FreeCString(ctx, text);
    return JS_NewInt32(ctx, version);
}

enum { THROWN = 1 };

/* Returns 0, a negative errno, or THROWN. */
static int read_address(JSContext *ctx, JSValueConst host, JSValueConst port, NetAddress *address)
{
    *address = (NetAddress){0};
    size_t length;
    const char *text = JS_ToInt32(ctx, &address->port, port) ? NULL : JS_ToCStringLen(ctx, &length, host);
    if (!text)
        return THROWN;
    bool fits = length > 0 && length < sizeof address->host && address->port <= UINT16_MAX;
    if (fits)
        memcpy(address->host, text, length);
    address->family = address->port < 0 ? 0 : ip_version(text, length);
    JS_FreeCString(ctx, text);
    return fits && (address->family || address->port < 0) ? 0 : -EINVAL;
}

/* False with an exception. */
static bool may_start(Loop *loop, JSValueConst callback)
{
    if (loop->stopped)
        loop_throw_stop(loop);
    else if (!JS_IsFunction(loop->ctx, callback))
        JS_ThrowTypeError(loop->ctx, "not a function");
    else
        return true;
    return false;
}

static JSValue js_listen(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    NetAddress address;
    int backlog, flags, status = read_address(ctx, argv[0], argv[1], &address);
    if (status == THROWN || JS_ToInt32(ctx, &backlog, argv[2]) || JS_ToInt32(ctx, &flags, argv[3]) ||
        !may_start(loop, argv[4]))
        return JS_EXCEPTION;
    NetStream *stream = NULL;
    if (status == 0)
        status = loop->world->network->listen(loop->world, &address, backlog, flags, &stream);
    return status < 0 ? JS_NewInt32(ctx, status) : stream_handle_new_listener(loop, stream, argv[4]);
}

static JSValue js_connect(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    NetAddress to, from;
    bool is_bound = !JS_IsUndefined(argv[3]);
    int status = read_address(ctx, argv[0], argv[1], &to);
    if (status == 0 && is_bound)
        status = read_address(ctx, argv[3], argv[4], &from);
    if (status == THROWN || !may_start(loop, argv[2]))
        return JS_EXCEPTION;
    if (status < 0)
        return JS_NewInt32(ctx, status);
    Callback callback;
    NetStream *stream;
    callback_init(loop, &callback, argv[2], QUEUE_NETWORK, "connect", 0);
    status = loop->world->network->connect(loop->world, &to, is_bound ? &from : NULL, callback.cause, &stream);
    if (status == 0)
        return stream_handle_new_connecting(loop, stream, &callback);
    callback_free(loop->engine.rt, &callback);
    return status == NET_CONNECTED ? stream_handle_new(loop, stream) : JS_NewInt32(ctx, status);
}

static JSValue js_open(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    int descriptor;
    if (JS_ToInt32(ctx, &descriptor, argv[0]))
        return JS_EXCEPTION;
    if (loop->stopped)
        return loop_throw_stop(loop);
    NetStream *stream;
    int status = loop->world->network->open(loop->world, descriptor, &stream);
    return status < 0 ? JS_NewInt32(ctx, status) : stream_handle_new(loop, stream);
}

static void free_lookup(Lookup *lookup)
{
    callback_free(lookup->loop->engine.rt, &lookup->callback);
    bytes_free(&lookup->question.addresses);
    free(lookup);
}

static void finish_lookup(WorldWork *work)
{
    Lookup *lookup = CONTAINER_OF(work, Lookup, question.work);
    JSContext *ctx = lookup->loop->ctx;
    const Bytes *found = &lookup->question.addresses;
    const char *failure = found->failed ? "EAI_MEMORY" : lookup->question.failure;
    JSValue result = failure ? JS_NewString(ctx, failure) : JS_NewArray(ctx);
    for (uint32_t i = 0; !failure && i < BYTES_COUNT(found, NetAddress); i++)
        values_set_item(ctx, &result, i, JS_NewString(ctx, BYTES_ITEMS(found, NetAddress)[i].host));
    resource_release(lookup->loop, RESOURCE_LOOKUP);
    loop_deliver(lookup->loop, &lookup->callback, QUEUE_POOL, JS_UNDEFINED, 1, &result);
    JS_FreeValue(ctx, result);
    free_lookup(lookup);
}

static JSValue js_lookup(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    int family, hints;
    if (JS_ToInt32(ctx, &family, argv[1]) || JS_ToInt32(ctx, &hints, argv[2]) || !may_start(loop, argv[3]))
        return JS_EXCEPTION;
    size_t length;
    const char *name = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!name)
        return JS_EXCEPTION;
    Lookup *lookup = calloc(1, sizeof *lookup + length + 1);
    if (lookup)
        memcpy(lookup->name, name, length);
    JS_FreeCString(ctx, name);
    if (!lookup)
        return JS_ThrowOutOfMemory(ctx);
    lookup->loop = loop;
    callback_init(loop, &lookup->callback, argv[3], QUEUE_POOL, "lookup", 0);
    lookup->question = (NetLookup){.work = {.cause = lookup->callback.cause, .done = finish_lookup},
                                   .name = lookup->name,
                                   .family = family,
                                   .hints = hints};
    int status = loop->world->network->lookup(loop->world, &lookup->question);
    if (status < 0) {
        free_lookup(lookup);
        return JS_ThrowInternalError(ctx, "cannot look up a name: %s", strerror(-status));
    }
    resource_hold(loop, RESOURCE_LOOKUP);
    return JS_UNDEFINED;
}

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_DEF("listen", 5, js_listen),
    JS_CFUNC_DEF("connect", 5, js_connect),
    JS_CFUNC_DEF("open", 1, js_open),
    JS_CFUNC_DEF("lookup", 4, js_lookup),
    JS_CFUNC_DEF("ipVersion", 1, js_ip_version),
    JS_CFUNC_DEF("list", 0, stream_handle_list),
};

JSValue sockets_binding(JSContext *ctx)
{
    return stream_handle_define(ctx) ? values_new_object(ctx, functions, COUNT_OF(functions)) : JS_EXCEPTION;
}
