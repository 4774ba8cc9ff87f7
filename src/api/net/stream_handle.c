#include "api/net/stream_handle.h"

#include <errno.h>

#include "api/net/http.h"
#include "api/text/buffer.h"
#include "api/text/text.h"

/* While it is open it holds `self`, unmarked. It marks and frees its other values. */
typedef struct Handle {
    Link link;
    Loop *loop;
    NetStream *stream; /* NULL once closed. */
    JSValue self, owner, on_drained, parser;
    JSValue lent;           /* The buffer of the write that `output` waits for, or undefined. */
    JSValue context;        /* Reads run in the async context that the handle was made in. */
    Callback input, output; /* Each is set while it is waited for. */
    uint64_t bytes_read, bytes_written;
    bool referenced, holds_loop, reads_again, is_delivering, is_writing;
} Handle;

typedef struct OpenHandles {
    Link list;
} OpenHandles;

static JSClassID handle_class;

static const WorldNetwork *network_of(const Handle *handle)
{
    return handle->loop->world->network;
}

static bool is_set(const Callback *callback)
{
    return JS_IsObject(callback->function);
}

/* As in libuv, a connect or a write in flight keeps the loop alive even if the handle is unreferenced. */
static void update_hold(Handle *handle)
{
    bool holds = is_set(&handle->output) || (handle->referenced && is_set(&handle->input));
    if (holds && !handle->holds_loop)
        loop_ref(handle->loop);
    else if (!holds && handle->holds_loop)
        loop_unref(handle->loop);
    handle->holds_loop = holds;
}

static void end_wait(Handle *handle, Callback *callback)
{
    callback_free(handle->loop->engine.rt, callback);
    update_hold(handle);
}

static void close_handle(Handle *handle, bool reset)
{
    network_of(handle)->close(handle->stream, reset);
    handle->stream = NULL;
    list_remove(&handle->link);
    end_wait(handle, &handle->input);
    end_wait(handle, &handle->output);
    JS_FreeValue(handle->loop->ctx, handle->self);
}

static void close_all(void *part)
{
    OpenHandles *open = part;
    while (list_is_linked(&open->list) && !list_is_empty(&open->list))
        close_handle(CONTAINER_OF(open->list.next, Handle, link), false);
}

static const PartType open_part = {.size = sizeof(OpenHandles), .close = close_all};

static void mark_handle(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    Handle *handle = JS_GetOpaque(value, handle_class);
    if (!handle)
        return;
    JS_MarkValue(rt, handle->owner, mark);
    JS_MarkValue(rt, handle->on_drained, mark);
    JS_MarkValue(rt, handle->parser, mark);
    JS_MarkValue(rt, handle->lent, mark);
    JS_MarkValue(rt, handle->context, mark);
}

static void finalize_handle(JSRuntime *rt, JSValue value)
{
    Handle *handle = JS_GetOpaque(value, handle_class);
    if (!handle)
        return;
    JS_FreeValueRT(rt, handle->owner);
    JS_FreeValueRT(rt, handle->on_drained);
    JS_FreeValueRT(rt, handle->parser);
    JS_FreeValueRT(rt, handle->lent);
    JS_FreeValueRT(rt, handle->context);
    js_free_rt(rt, handle);
}

/* --- What the world reports --- */

/* Consumes `argument`. */
static void deliver(Handle *handle, const Callback *callback, JSValue argument)
{
    JSContext *ctx = handle->loop->ctx;
    JSValue owner = JS_DupValue(ctx, handle->owner);
    loop_deliver(handle->loop, callback, QUEUE_NETWORK, owner, 1, &argument);
    JS_FreeValue(ctx, owner);
    JS_FreeValue(ctx, argument);
}

/* The callback is over before it runs, so that it can start the next wait. */
static void deliver_last(Handle *handle, Callback *slot, int status)
{
    Loop *loop = handle->loop;
    Callback callback = *slot;
    *slot = (Callback){JS_UNDEFINED, JS_UNDEFINED, 0};
    update_hold(handle);
    deliver(handle, &callback, JS_NewInt32(loop->ctx, status));
    callback_free(loop->engine.rt, &callback);
}

static void deliver_input(Handle *handle, JSValue argument, const char *kind)
{
    JSContext *ctx = handle->loop->ctx;
    JSValue self = JS_DupValue(ctx, handle->self);
    handle->is_delivering = true;
    do {
        Cause cause = handle->input.cause;
        handle->reads_again = false;
        deliver(handle, &handle->input, argument);
        argument = JS_UNDEFINED;
        if (is_set(&handle->input) && handle->input.cause == cause) {
            callback_renew(handle->loop, &handle->input, QUEUE_NETWORK, kind);
            handle->stream->input_cause = handle->input.cause;
        }
    } while (handle->reads_again && is_set(&handle->input));
    handle->is_delivering = false;
    JS_FreeValue(ctx, self);
}

static void on_output(NetStream *stream, int status)
{
    Handle *handle = stream->owner;
    values_replace(handle->loop->ctx, &handle->lent, JS_UNDEFINED);
    deliver_last(handle, &handle->output, status);
}

static void on_accepted(NetStream *listener, int status, NetStream *client)
{
    Handle *handle = listener->owner;
    Loop *loop = handle->loop;
    loop_set_context(loop, handle->context);
    deliver_input(handle, client ? stream_handle_new(loop, client) : JS_NewInt32(loop->ctx, status), "connection");
}

static void on_read(NetStream *stream, const char *bytes, ssize_t length)
{
    Handle *handle = stream->owner;
    JSContext *ctx = handle->loop->ctx;
    if (length < 0) {
        deliver_last(handle, &handle->input, (int)length);
        return;
    }
    handle->bytes_read += (size_t)length;
    if (JS_IsObject(handle->parser))
        deliver_input(handle, http_feed(ctx, handle->parser, bytes, (size_t)length) ? JS_UNDEFINED : JS_EXCEPTION,
                      "data");
    else
        deliver_input(handle, buffer_new(ctx, bytes, (size_t)length), "data");
}

static bool has_listener(JSContext *ctx, JSValueConst emitter, const char *event)
{
    JSValue count = JS_GetPropertyStr(ctx, emitter, "listenerCount"), name = JS_NewString(ctx, event);
    JSValue result = JS_IsFunction(ctx, count) ? JS_Call(ctx, count, emitter, 1, &name) : JS_TRUE;
    bool has = JS_ToBool(ctx, result) > 0;
    values_free(ctx, (JSValue[]){count, name, result, JS_GetException(ctx)}, 4);
    return has;
}

static bool is_awaited(NetStream *stream)
{
    const Handle *handle = stream->owner;
    JSContext *ctx = handle->loop->ctx;
    return handle->referenced && is_set(&handle->input) &&
           (JS_IsObject(handle->parser) || has_listener(ctx, handle->owner, "data") ||
            has_listener(ctx, handle->owner, "readable"));
}

static const uint8_t *lent(NetStream *stream, size_t *length)
{
    const Handle *handle = stream->owner;
    const uint8_t *bytes = JS_IsObject(handle->lent) ? values_bytes(handle->loop->ctx, handle->lent, length) : NULL;
    if (!bytes)
        JS_FreeValue(handle->loop->ctx, JS_GetException(handle->loop->ctx));
    return bytes;
}

static const NetStreamEvents events = {.connected = on_output,
                                       .accepted = on_accepted,
                                       .read = on_read,
                                       .drained = on_output,
                                       .lent = lent,
                                       .is_awaited = is_awaited};

/* --- Making one --- */

JSValue stream_handle_new(Loop *loop, NetStream *stream)
{
    JSContext *ctx = loop->ctx;
    JSValue value = JS_NewObjectClass(ctx, (int)handle_class);
    Handle *handle = JS_IsException(value) ? NULL : js_malloc(ctx, sizeof *handle);
    if (!handle) {
        loop->world->network->close(stream, false);
        JS_FreeValue(ctx, value);
        return JS_EXCEPTION;
    }
    *handle = (Handle){.loop = loop,
                       .stream = stream,
                       .self = JS_DupValue(ctx, value),
                       .owner = JS_UNDEFINED,
                       .on_drained = JS_UNDEFINED,
                       .context = JS_DupValue(ctx, loop->engine.context),
                       .referenced = true};
    list_append(&((OpenHandles *)engine_part(ctx, &open_part))->list, &handle->link);
    stream->events = &events;
    stream->owner = handle;
    JS_SetOpaque(value, handle);
    return value;
}

static void await_input(Handle *handle, JSValueConst function, const char *kind)
{
    callback_init(handle->loop, &handle->input, function, QUEUE_NETWORK, kind, 0);
    values_replace(handle->loop->ctx, &handle->input.context, handle->context);
    handle->stream->input_cause = handle->input.cause;
    update_hold(handle);
}

JSValue stream_handle_new_listener(Loop *loop, NetStream *stream, JSValueConst on_accepted)
{
    JSValue value = stream_handle_new(loop, stream);
    if (!JS_IsException(value))
        await_input(stream->owner, on_accepted, "connection");
    return value;
}

JSValue stream_handle_new_connecting(Loop *loop, NetStream *stream, Callback *on_connected)
{
    JSValue value = stream_handle_new(loop, stream);
    if (JS_IsException(value)) {
        callback_free(loop->engine.rt, on_connected);
        return value;
    }
    Handle *handle = stream->owner;
    handle->output = *on_connected;
    update_hold(handle);
    return value;
}

/* --- Methods --- */

/* The handle, if it is open and may be used. Otherwise NULL, and `*result` is what the method returns. */
static Handle *usable(JSContext *ctx, JSValueConst self, JSValue *result)
{
    Handle *handle = JS_GetOpaque2(ctx, self, handle_class);
    if (!handle)
        *result = JS_EXCEPTION;
    else if (handle->loop->stopped)
        *result = loop_throw_stop(handle->loop);
    else if (handle->is_writing) /* A simulation runs script to find a recorded answer. */
        *result = JS_ThrowTypeError(ctx, "the socket is in use");
    else if (!handle->stream)
        *result = JS_NewInt32(ctx, -EBADF);
    else
        return handle;
    return NULL;
}

static JSValue handle_start_reading(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue result;
    Handle *handle = usable(ctx, self, &result);
    if (!handle)
        return result;
    if (!JS_IsFunction(ctx, argv[0]))
        return JS_ThrowTypeError(ctx, "not a function");
    if (is_set(&handle->input))
        return JS_NewInt32(ctx, 0);
    await_input(handle, argv[0], "data");
    int status = network_of(handle)->set_reading(handle->stream, true);
    if (status < 0)
        end_wait(handle, &handle->input);
    return JS_NewInt32(ctx, status);
}

static JSValue send_pieces(Handle *handle, const struct iovec *pieces, size_t count, JSValueConst last)
{
    handle->is_writing = true;
    ssize_t waiting = network_of(handle)->write(handle->stream, pieces, count);
    handle->is_writing = false;
    for (size_t i = 0; i < count && waiting >= 0; i++)
        handle->bytes_written += pieces[i].iov_len;
    if (waiting > 0 && count && pieces[count - 1].iov_len)
        values_replace(handle->loop->ctx, &handle->lent, last);
    if (waiting > 0 && !is_set(&handle->output)) {
        callback_init(handle->loop, &handle->output, handle->on_drained, QUEUE_NETWORK, "write", 0);
        handle->stream->output_cause = handle->output.cause;
        update_hold(handle);
    }
    return JS_NewInt64(handle->loop->ctx, waiting);
}

/* Runs no script, so earlier pieces stay where they are. */
static bool read_piece(JSContext *ctx, JSValueConst data, JSValueConst encoding, TextBytes *text, struct iovec *piece)
{
    if (!text_or_bytes(ctx, data, JS_IsString(encoding) ? encoding : JS_UNDEFINED, text))
        return false;
    *piece = (struct iovec){(void *)text->data, text->length};
    return true;
}

static JSValue handle_write(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue result = JS_EXCEPTION;
    Handle *handle = usable(ctx, self, &result);
    TextBytes head = {0}, body;
    bool has_head = JS_IsString(argv[2]);
    if (!handle || (has_head && !text_to_bytes(ctx, argv[2], ENCODING_LATIN1, &head)))
        return result;
    struct iovec pieces[2] = {{(void *)head.data, head.length}};
    if (read_piece(ctx, argv[0], argv[1], &body, &pieces[has_head])) {
        result = send_pieces(handle, pieces, 1 + (has_head && body.length), argv[0]);
        text_bytes_free(ctx, &body);
    }
    text_bytes_free(ctx, &head);
    return result;
}

static JSValue write_pairs(JSContext *ctx, JSValueConst self, JSValueConst *pairs, size_t count)
{
    JSValue result = JS_EXCEPTION;
    Handle *handle = usable(ctx, self, &result);
    struct iovec *pieces = handle ? js_malloc(ctx, count * (sizeof(struct iovec) + sizeof(TextBytes)) + 1) : NULL;
    if (!pieces)
        return result;
    TextBytes *texts = (TextBytes *)(pieces + count);
    size_t read = 0;
    while (read < count && read_piece(ctx, pairs[2 * read], pairs[2 * read + 1], &texts[read], &pieces[read]))
        read++;
    if (read == count)
        result = send_pieces(handle, pieces, count, count ? pairs[2 * count - 2] : JS_UNDEFINED);
    while (read > 0)
        text_bytes_free(ctx, &texts[--read]);
    js_free(ctx, pieces);
    return result;
}

static JSValue handle_writev(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint32_t length, read = 0;
    JSValue value = JS_GetPropertyStr(ctx, argv[0], "length");
    JSValue *pairs = JS_ToUint32(ctx, &length, value) ? NULL : js_malloc(ctx, length * sizeof(JSValue) + 1);
    JS_FreeValue(ctx, value);
    if (!pairs)
        return JS_EXCEPTION;
    while (read < length && !JS_IsException(pairs[read] = JS_GetPropertyUint32(ctx, argv[0], read)))
        read++;
    JSValue result = read == length ? write_pairs(ctx, self, pairs, length / 2) : JS_EXCEPTION;
    values_free(ctx, pairs, read);
    js_free(ctx, pairs);
    return result;
}

static JSValue describe_address(Handle *handle, bool remote)
{
    JSContext *ctx = handle->loop->ctx;
    NetAddress address;
    if (network_of(handle)->address(handle->stream, remote, &address) < 0)
        return JS_UNDEFINED;
    JSValue result = JS_NewObject(ctx);
    values_set(ctx, &result, "address", JS_NewString(ctx, address.host));
    values_set(ctx, &result, "family", JS_NewString(ctx, address.family == 4 ? "IPv4" : "IPv6"));
    values_set(ctx, &result, "port", JS_NewInt32(ctx, address.port));
    return result;
}

static JSValue handle_set_keep_alive(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int delay, interval, count;
    if (JS_ToInt32(ctx, &delay, argv[1]) || JS_ToInt32(ctx, &interval, argv[2]) || JS_ToInt32(ctx, &count, argv[3]))
        return JS_EXCEPTION;
    JSValue result;
    Handle *handle = usable(ctx, self, &result);
    if (!handle)
        return result;
    const WorldNetwork *network = network_of(handle);
    int status = network->set_option(handle->stream, NET_KEEP_ALIVE, JS_ToBool(ctx, argv[0]) ? delay : -1);
    if (status == 0 && interval > 0)
        status = network->set_option(handle->stream, NET_PROBE_INTERVAL, interval);
    if (status == 0 && count > 0)
        status = network->set_option(handle->stream, NET_PROBE_COUNT, count);
    return JS_NewInt32(ctx, status);
}

enum { LEND_DESCRIPTOR, EXPECT_HANDLES, SEND_HANDLE, TAKE_HANDLE };

static JSValue pass_handle(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int step)
{
    int byte;
    if (JS_ToInt32(ctx, &byte, argv[1]))
        return JS_EXCEPTION;
    JSValue result;
    Handle *handle = usable(ctx, self, &result);
    if (!handle)
        return result;
    const WorldNetwork *network = network_of(handle);
    if (step == LEND_DESCRIPTOR)
        return JS_NewInt32(ctx, network->lend_descriptor(handle->stream));
    if (step == EXPECT_HANDLES)
        return JS_NewInt32(ctx, network->set_option(handle->stream, NET_TAKES_DESCRIPTORS, 1));
    if (step == SEND_HANDLE) {
        const Handle *sent = usable(ctx, argv[0], &result);
        return sent ? JS_NewInt32(ctx, network->send_stream(handle->stream, sent->stream, (char)byte)) : result;
    }
    NetStream *taken;
    int status = network->take_stream(handle->stream, &taken);
    return status < 0 ? JS_NewInt32(ctx, status) : stream_handle_new(handle->loop, taken);
}

static JSValue handle_listen(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int backlog;
    if (JS_ToInt32(ctx, &backlog, argv[0]))
        return JS_EXCEPTION;
    JSValue result;
    Handle *handle = usable(ctx, self, &result);
    if (!handle)
        return result;
    if (!JS_IsFunction(ctx, argv[1]))
        return JS_ThrowTypeError(ctx, "not a function");
    if (is_set(&handle->input))
        return JS_NewInt32(ctx, 0);
    await_input(handle, argv[1], "connection");
    int status = network_of(handle)->start_listening(handle->stream, backlog);
    if (status < 0)
        end_wait(handle, &handle->input);
    return JS_NewInt32(ctx, status);
}

enum { ADOPT, STOP_READING, READ_AGAIN, CONSUME, SHUTDOWN, CLOSE, REF, UNREF, NO_DELAY, SERVICE, ADDRESS };

static JSValue handle_operation(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation)
{
    int service = 0;
    if (operation == SERVICE && JS_ToInt32(ctx, &service, argv[0]))
        return JS_EXCEPTION;
    JSValue result;
    Handle *handle = usable(ctx, self, &result);
    if (!handle)
        return operation == ADDRESS && !JS_IsException(result) ? JS_UNDEFINED : result;
    const WorldNetwork *network = network_of(handle);
    switch (operation) {
    case ADOPT:
        values_replace(ctx, &handle->owner, argv[0]);
        values_replace(ctx, &handle->on_drained, argv[1]);
        break;
    case STOP_READING:
        network->set_reading(handle->stream, false);
        end_wait(handle, &handle->input);
        break;
    case READ_AGAIN:
        handle->reads_again = true;
        return JS_NewBool(ctx, handle->is_delivering);
    case CONSUME:
        if (!JS_IsNull(argv[0]) && !http_check_parser(ctx, argv[0]))
            return JS_EXCEPTION;
        values_replace(ctx, &handle->parser, argv[0]);
        break;
    case SHUTDOWN:
        return JS_NewInt32(ctx, network->shutdown(handle->stream));
    case CLOSE:
        close_handle(handle, JS_ToBool(ctx, argv[0]));
        break;
    case REF:
    case UNREF:
        handle->referenced = operation == REF;
        update_hold(handle);
        break;
    case NO_DELAY:
        return JS_NewInt32(ctx, network->set_option(handle->stream, NET_NO_DELAY, JS_ToBool(ctx, argv[0])));
    case SERVICE:
        return JS_NewInt32(ctx, network->set_option(handle->stream, NET_TYPE_OF_SERVICE, service));
    default:
        return describe_address(handle, JS_ToBool(ctx, argv[0]));
    }
    return JS_UNDEFINED;
}

enum { DESCRIPTOR, BYTES_READ, BYTES_WRITTEN, IS_RECORDED, IS_WAITING };

static JSValue handle_fact(JSContext *ctx, JSValueConst self, int fact)
{
    const Handle *handle = JS_GetOpaque2(ctx, self, handle_class);
    if (!handle)
        return JS_EXCEPTION;
    if (fact == DESCRIPTOR)
        return JS_NewInt32(ctx, handle->stream ? handle->stream->descriptor : -1);
    if (fact == IS_WAITING)
        return JS_NewBool(ctx, is_set(&handle->output));
    if (fact == IS_RECORDED)
        return JS_NewBool(ctx, handle->stream && handle->stream->is_recorded);
    return JS_NewInt64(ctx, (int64_t)(fact == BYTES_READ ? handle->bytes_read : handle->bytes_written));
}

static const JSCFunctionListEntry members[] = {
    JS_CFUNC_DEF("startReading", 1, handle_start_reading),
    JS_CFUNC_DEF("write", 3, handle_write),
    JS_CFUNC_DEF("writev", 1, handle_writev),
    JS_CFUNC_MAGIC_DEF("adopt", 2, handle_operation, ADOPT),
    JS_CFUNC_MAGIC_DEF("stopReading", 0, handle_operation, STOP_READING),
    JS_CFUNC_MAGIC_DEF("readAgain", 0, handle_operation, READ_AGAIN),
    JS_CFUNC_MAGIC_DEF("consume", 1, handle_operation, CONSUME),
    JS_CFUNC_MAGIC_DEF("shutdown", 0, handle_operation, SHUTDOWN),
    JS_CFUNC_MAGIC_DEF("close", 1, handle_operation, CLOSE),
    JS_CFUNC_MAGIC_DEF("ref", 0, handle_operation, REF),
    JS_CFUNC_MAGIC_DEF("unref", 0, handle_operation, UNREF),
    JS_CFUNC_MAGIC_DEF("setNoDelay", 1, handle_operation, NO_DELAY),
    JS_CFUNC_DEF("setKeepAlive", 4, handle_set_keep_alive),
    JS_CFUNC_MAGIC_DEF("setTypeOfService", 1, handle_operation, SERVICE),
    JS_CFUNC_MAGIC_DEF("address", 1, handle_operation, ADDRESS),
    JS_CFUNC_DEF("listen", 2, handle_listen),
    JS_CFUNC_MAGIC_DEF("lendDescriptor", 2, pass_handle, LEND_DESCRIPTOR),
    JS_CFUNC_MAGIC_DEF("expectHandles", 2, pass_handle, EXPECT_HANDLES),
    JS_CFUNC_MAGIC_DEF("sendHandle", 2, pass_handle, SEND_HANDLE),
    JS_CFUNC_MAGIC_DEF("takeHandle", 2, pass_handle, TAKE_HANDLE),
    JS_CGETSET_MAGIC_DEF("fd", handle_fact, NULL, DESCRIPTOR),
    JS_CGETSET_MAGIC_DEF("bytesRead", handle_fact, NULL, BYTES_READ),
    JS_CGETSET_MAGIC_DEF("bytesWritten", handle_fact, NULL, BYTES_WRITTEN),
    JS_CGETSET_MAGIC_DEF("isRecorded", handle_fact, NULL, IS_RECORDED),
    JS_CGETSET_MAGIC_DEF("isWaiting", handle_fact, NULL, IS_WAITING),
};

JSValue stream_handle_list(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    OpenHandles *open = engine_part(ctx, &open_part);
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    for (Link *link = open->list.next; link != &open->list; link = link->next) {
        const Handle *handle = CONTAINER_OF(link, Handle, link);
        JSValue facts = JS_NewObject(ctx);
        values_set(ctx, &facts, "handle", JS_DupValue(ctx, handle->self));
        values_set(ctx, &facts, "owner", JS_DupValue(ctx, handle->owner));
        values_set(ctx, &facts, "isReferenced", JS_NewBool(ctx, handle->referenced));
        values_set(ctx, &facts, "isWaiting", JS_NewBool(ctx, is_set(&handle->output)));
        values_set_item(ctx, &list, count++, facts);
    }
    return list;
}

bool stream_handle_define(JSContext *ctx)
{
    static const JSClassDef definition = {"StreamHandle", .finalizer = finalize_handle, .gc_mark = mark_handle};
    OpenHandles *open = engine_part(ctx, &open_part);
    if (!open)
        return false;
    list_init(&open->list);
    JSValue prototype = values_define_class(ctx, &handle_class, &definition, members, COUNT_OF(members));
    JS_FreeValue(ctx, prototype);
    return !JS_IsException(prototype);
}
