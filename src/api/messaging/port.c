#include "api/messaging/port.h"

#include <stdlib.h>

#include "api/resources.h"

#define PORT_LIBRARY "web/messaging"
#define PORT_OBJECT(port) TARGET_OBJECT(&(port)->target)

/* A port of libuv's loop delivers at least this many at a time, new arrivals included. */
enum { LEAST_BATCH = 1000 };

typedef struct Ports {
    JSContext *ctx;
    Thread *thread;
    Link open;
    JSValue prototype;
    JSAtom message;
} Ports;

static void disentangle(Port *port);

static void close_ports(void *part)
{
    Ports *ports = part;
    if (!ports->ctx)
        return;
    while (!list_is_empty(&ports->open))
        disentangle(CONTAINER_OF(ports->open.next, Port, link));
    JS_FreeValue(ports->ctx, ports->prototype);
    JS_FreeAtom(ports->ctx, ports->message);
}

static const PartType ports_type = {sizeof(Ports), close_ports};

static Ports *ports_of(JSContext *ctx)
{
    Ports *ports = engine_part(ctx, &ports_type);
    if (!ports || ports->ctx)
        return ports;
    Thread *thread = thread_of(ctx);
    JSValue prototype = thread ? library_export(ctx, PORT_LIBRARY, "portPrototype") : JS_EXCEPTION;
    if (JS_IsException(prototype))
        return NULL;
    *ports = (Ports){loop_of(ctx)->ctx, thread, .prototype = prototype, .message = JS_NewAtom(ctx, "message")};
    list_init(&ports->open);
    return ports;
}

static bool is_handle(const Port *port)
{
    return port->loop->rules->ports_are_handles;
}

/* Under HTML's loop only the library hears of the other end's closing. */
static bool can_deliver(const Port *port, const Message *message)
{
    if (!message->is_end)
        return port->is_started;
    return is_handle(port) || (port->is_started && JS_IsFunction(port->loop->ctx, port->recipient));
}

/* Brings what the port keeps alive, the loop and itself, into line with its state. This may free it. */
static void update(Port *port)
{
    bool is_open = port->receiver.endpoint != NULL;
    bool needs_reference = is_open && port->wants_reference && is_handle(port);
    if (needs_reference != port->has_reference)
        (needs_reference ? resource_hold : resource_release)(port->loop, RESOURCE_PORT);
    port->has_reference = needs_reference;

    /* Node keeps a port until it is closed. HTML keeps it only while it could fire an event. */
    const Message *next = receiver_peek(&port->receiver);
    bool needs_hold = is_open && (is_handle(port) || (next ? can_deliver(port, next) : port->is_started));
    if (needs_hold == port->is_held)
        return;
    port->is_held = needs_hold;
    if (needs_hold)
        JS_DupValue(port->loop->ctx, PORT_OBJECT(port));
    else
        JS_FreeValue(port->loop->ctx, PORT_OBJECT(port));
}

static void withdraw(Port *port, Message *message)
{
    if (list_is_linked(&message->task.link))
        list_remove(&message->task.link);
    if (js_unlikely(port->loop->observer != NULL))
        port->loop->observer->cancelled(port->loop, message->task.cause);
}

Endpoint *port_detach(Port *port)
{
    LIST_EACH (link, &port->receiver.messages)
        withdraw(port, CONTAINER_OF(link, Message, link));
    source_cancel(&port->source);
    list_remove(&port->link);
    Endpoint *endpoint = receiver_detach(&port->receiver);
    update(port);
    return endpoint;
}

static void disentangle(Port *port)
{
    Thread *thread = port->thread;
    if (port->receiver.endpoint)
        endpoint_close(port_detach(port), thread);
}

static void finish_closing(Loop *loop, Task *task)
{
    Port *port = CONTAINER_OF(task, Port, closing);
    JSValue object = PORT_OBJECT(port);
    disentangle(port);
    if (!loop->stopped && JS_IsUndefined(port->recipient)) {
        loop_begin_task(loop, task->cause, port->context);
        JSValue result = library_call(loop->ctx, PORT_LIBRARY, "fireClose", 1, &object);
        if (JS_IsException(result))
            loop_report_exception(loop);
        JS_FreeValue(loop->ctx, result);
        loop_end_task(loop);
        loop_drain(loop);
    }
    JS_FreeValue(loop->ctx, object);
}

/* On Node a port is a handle, which closes in the close phase. Only then does the other end hear of it. */
void port_close(Port *port)
{
    Loop *loop = port->loop;
    if (port->is_closing)
        return;
    port->is_closing = true;
    if (!is_handle(port) || !JS_IsUndefined(port->recipient)) {
        disentangle(port);
        return;
    }
    source_cancel(&port->source);
    JS_DupValue(loop->ctx, PORT_OBJECT(port));
    port->closing = (Task){.cause = loop_cause(loop, "close", 0), .queue = QUEUE_CLOSING, .run = finish_closing};
    if (js_unlikely(loop->observer != NULL))
        loop->observer->queued(loop, port->closing.cause, QUEUE_CLOSING, "close", JS_UNDEFINED, NEVER);
    loop_queue_task(loop, &port->closing);
}

Message *message_new(JSContext *ctx, JSValueConst value, JSValueConst transfer, const Port *sender)
{
    Loop *loop = loop_of(ctx);
    Thread *thread = sender ? sender->thread : thread_of(ctx);
    Message *message = thread ? malloc(sizeof(Message)) : NULL;
    if (!message) {
        JS_ThrowOutOfMemory(ctx);
        return NULL;
    }
    *message = (Message){0};
    if (!clone_write(ctx, &message->clone, value, transfer, &port_transferable, sender)) {
        free(message);
        return NULL;
    }
    if (js_unlikely(loop->stopped)) {
        message_free(message, thread);
        loop_throw_stop(loop);
        return NULL;
    }
    if (!claim_grow(ctx, &message->claim, sizeof(Message) + clone_size(&message->clone))) {
        message_free(message, thread);
        return NULL;
    }
    if (js_unlikely(clone_shares_memory(&message->clone)))
        atomic_store(&thread->group->has_sent_memory, true);
    return message;
}

JSValue message_open(JSContext *ctx, Message *message, JSValue *ports)
{
    Thread *thread = thread_of(ctx);
    if (js_unlikely(clone_shares_memory(&message->clone)) && thread->world->threads->share_memory &&
        thread->group->last_id)
        thread->world->threads->share_memory(thread->world);
    JSValue value = clone_read(ctx, &message->clone, ports);
    message_free(message, thread);
    return value;
}

static void describe(Loop *loop, Cause cause, JSValueConst value, const Notice *notice)
{
    const char *text = !notice && (JS_IsString(value) || JS_IsNumber(value)) ? JS_ToCString(loop->ctx, value) : NULL;
    char quoted[64];
    bool is_short = text && !strchr(text, '\n') && strlen(text) < sizeof quoted / 2;
    if (is_short)
        snprintf(quoted, sizeof quoted, JS_IsString(value) ? "\"%s\"" : "%s", text);
    loop_describe(loop, cause, notice ? notice->title : "the message", "", is_short ? quoted : NULL);
    JS_FreeCString(loop->ctx, text);
}

bool port_post(Port *port, JSValueConst value, JSValueConst transfer, const Notice *notice)
{
    Message *message = message_new(port->loop->ctx, value, transfer, port);
    if (!message)
        return false;
    if (!port->receiver.endpoint || port->is_closing) {
        message_free(message, port->thread);
        return true;
    }
    message->is_quiet = notice && notice->is_quiet;
    message->is_loose = notice && !notice->is_quiet;
    message->task.cause = loop_cause(port->loop, "message", 0);
    if (loop_describes(port->loop))
        describe(port->loop, message->task.cause, value, notice);
    message->ticket = loop_sent(port->loop, notice ? "notice" : "message", 0);
    JSContext *ctx = port->loop->ctx;
    bool warns = is_handle(port) && channel_would_lose(port->receiver.endpoint, message);
    JSValue outcome = !channel_post(port->receiver.endpoint, port->thread, message) ? JS_ThrowOutOfMemory(ctx)
                      : warns ? library_call(ctx, PORT_LIBRARY, "warnOfLostChannel", 0, NULL)
                              : JS_UNDEFINED;
    return !JS_IsException(outcome);
}

/* Returns false with an exception. */
static bool hand_over(Port *port, JSValueConst data, JSValueConst ports)
{
    JSContext *ctx = port->loop->ctx;
    JSValueConst recipient = JS_IsUndefined(port->recipient) ? PORT_OBJECT(port) : port->recipient;
    if (JS_IsException(data)) {
        JSValue arguments[] = {recipient, JS_GetException(ctx)};
        JSValue result = library_call(ctx, PORT_LIBRARY, "fireMessageError", 2, arguments);
        JS_FreeValue(ctx, arguments[1]);
        return !JS_IsException(result);
    }
    EventTarget *target = JS_IsUndefined(port->recipient) ? &port->target : event_target_of(ctx, recipient);
    if (!target) {
        JSValue result = JS_Call(ctx, recipient, JS_UNDEFINED, 1, &data);
        JS_FreeValue(ctx, result);
        return !JS_IsException(result);
    }
    if (loop_keeps_journal(port->loop) &&
        JS_IsException(library_call(ctx, "repro/record", "noteMessage", 1, &recipient)))
        return false;
    if (JS_IsUndefined(ports))
        return event_fire_message(ctx, target, data, port->details) >= 0;
    JSValue details = library_call(ctx, PORT_LIBRARY, "withPorts", 2, (JSValue[]){port->details, ports});
    bool fired = !JS_IsException(details) && event_fire_message(ctx, target, data, details) >= 0;
    JS_FreeValue(ctx, details);
    return fired;
}

/* Runs the next message as a task, drain included. The caller holds the port. */
static void deliver(Port *port)
{
    Loop *loop = port->loop;
    JSContext *ctx = loop->ctx;
    Message *message = receiver_take(&port->receiver);
    loop_begin_task(loop, message->task.cause, port->context);
    if (message->is_end) {
        message_free(message, port->thread);
        port_close(port);
        if (JS_IsFunction(ctx, port->recipient))
            JS_FreeValue(ctx, loop_call(loop, port->recipient, JS_UNDEFINED, 2, (JSValue[]){JS_UNDEFINED, JS_TRUE}));
    } else {
        JSValue ports, data = message_open(ctx, message, &ports);
        if (!hand_over(port, data, ports))
            loop_report_exception(loop);
        JS_FreeValue(ctx, data);
        JS_FreeValue(ctx, ports);
    }
    loop_end_task(loop);
    loop_drain(loop);
}

static Message *next_deliverable(const Port *port)
{
    Message *next = receiver_peek(&port->receiver);
    return next && can_deliver(port, next) && !port->loop->stopped ? next : NULL;
}

/* The port whose message goes next: this one, or its companion. NULL if this one has none. */
static Port *next_in_line(Port *port)
{
    Message *own = next_deliverable(port);
    Port *companion = own ? port_of(port->companion) : NULL;
    Message *other = companion ? next_deliverable(companion) : NULL;
    if (!other)
        return own ? port : NULL;
    /* CHOICE: on Node the two are separate handles, each of which takes what arrives while it is being served. */
    bool is_own_older = own->sequence <= other->sequence; /* Their two ends are a tie. */
    const Message *older = is_own_older ? own : other, *younger = is_own_older ? other : own;
    bool swaps = own->is_loose && loop_ask(port->loop, "overtaken", older->task.cause, younger->task.cause);
    return is_own_older != swaps ? port : companion;
}

/* Like Node's, it goes on to the end of its batch even if a listener closes the port. */
static void serve(Loop *loop, Source *source)
{
    Port *port = CONTAINER_OF(source, Port, source), *next;
    JS_DupValue(loop->ctx, PORT_OBJECT(port));
    size_t left = port->receiver.count > LEAST_BATCH ? port->receiver.count : LEAST_BATCH;
    for (; left > 0 && (next = next_in_line(port)); left--)
        deliver(next);
    if (next_deliverable(port) && !port->is_closing)
        source_ready(loop, source);
    else
        source_cancel(source);
    JS_FreeValue(loop->ctx, PORT_OBJECT(port));
}

static void run_message_task(Loop *loop, Task *task)
{
    if (loop->stopped)
        return;
    Port *port = CONTAINER_OF(task, Message, task)->port;
    /* A simulation can put an arrival ahead of older tasks. The port keeps its order, so the two change places. */
    Task *oldest = &receiver_peek(&port->receiver)->task;
    if (oldest != task) {
        task->age = oldest->age;
        list_append(&oldest->link, &task->link);
        list_remove(&oldest->link);
    }
    JS_DupValue(loop->ctx, PORT_OBJECT(port));
    deliver(port);
    update(port);
    JS_FreeValue(loop->ctx, PORT_OBJECT(port));
}

/* Lets the loop know of the messages from `first` on. */
static void schedule(Port *port, Link *first)
{
    Loop *loop = port->loop;
    if (loop->stopped)
        return;
    if (is_handle(port)) {
        if (next_deliverable(port) && !port->is_closing)
            source_ready(loop, &port->source);
        return;
    }
    for (Link *link = first; link != &port->receiver.messages; link = link->next) {
        Message *message = CONTAINER_OF(link, Message, link);
        if (!can_deliver(port, message))
            break;
        message->port = port;
        message->task.queue = port->queue;
        message->task.source = port->queue == QUEUE_MESSAGES ? port : NULL;
        message->task.is_loose = port->queue == QUEUE_DOM; /* A broadcast travels through another process. */
        message->task.run = run_message_task;
        loop_queue_task(loop, &message->task);
    }
    update(port);
}

static void on_arrival(Receiver *receiver, Message *first)
{
    Port *port = CONTAINER_OF(receiver, Port, receiver);
    Loop *loop = port->loop;
    for (Link *link = &first->link; js_unlikely(loop->observer != NULL) && link != &receiver->messages;
         link = link->next) {
        Message *message = CONTAINER_OF(link, Message, link);
        if (message->is_end && !can_deliver(port, message))
            continue;
        loop->observer->queued(loop, message->task.cause, port->queue, message->is_end ? "close" : "message",
                               JS_UNDEFINED, NEVER);
        loop_received(loop, message->task.cause, message->ticket);
    }
    schedule(port, &first->link);
}

void port_start(Port *port)
{
    if (port->is_started || !port->receiver.endpoint)
        return;
    port->is_started = true;
    schedule(port, port->receiver.messages.next);
}

void port_reference(Port *port, bool wanted)
{
    port->wants_reference = wanted;
    update(port);
}

Message *port_receive(Port *port)
{
    if (!port->receiver.count)
        thread_look_around(port->thread);
    Message *message = receiver_peek(&port->receiver);
    if (!message)
        return NULL;
    withdraw(port, receiver_take(&port->receiver));
    if (!message->is_end) {
        if (is_handle(port))
            schedule(port, NULL);
        return message;
    }
    message_free(message, port->thread);
    port_close(port);
    return NULL;
}

/* On Node a port delivers, and keeps the loop alive, from its first `message` listener until its last is gone. */
static void on_listeners_changed(JSContext *ctx, EventTarget *target, JSAtom type, size_t count)
{
    Port *port = (Port *)target;
    if (!is_handle(port) || type != ports_of(ctx)->message || port->is_listened_to == (count > 0))
        return;
    port->is_listened_to = count > 0;
    if (port->is_listened_to)
        port_start(port);
    else
        port->is_started = false;
    port_reference(port, port->is_listened_to);
}

static void mark_port(JSRuntime *rt, EventTarget *target, JS_MarkFunc *mark)
{
    Port *port = (Port *)target;
    JSValue values[] = {port->recipient, port->details, port->context, port->companion};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        JS_MarkValue(rt, values[i], mark);
}

static void finalize_port(JSRuntime *rt, EventTarget *target)
{
    Port *port = (Port *)target;
    disentangle(port);
    JSValue values[] = {port->recipient, port->details, port->context, port->companion};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        JS_FreeValueRT(rt, values[i]);
}

static const TargetType port_type = {mark_port, finalize_port, on_listeners_changed};

Port *port_of(JSValueConst value)
{
    return event_target_as(value, &port_type);
}

static JSValue new_port(JSContext *ctx, void *endpoint)
{
    Ports *ports = ports_of(ctx);
    Port *port = ports ? event_target_new(ctx, ports->prototype, &port_type, sizeof(Port)) : NULL;
    if (!port)
        return JS_EXCEPTION;
    Loop *loop = port->loop = loop_of(ctx);
    port->thread = ports->thread;
    port->recipient = port->details = port->companion = JS_UNDEFINED;
    port->context = JS_DupValue(ctx, loop->engine.context);
    port->queue = QUEUE_MESSAGES;
    port->receiver.arrived = on_arrival;
    list_append(&ports->open, &port->link);
    if (is_handle(port))
        source_init(loop, &port->source, serve);
    receiver_attach(&port->receiver, port->thread, endpoint);
    update(port);
    return PORT_OBJECT(port);
}

JSValue port_adopt(JSContext *ctx, Endpoint *endpoint)
{
    JSValue object = new_port(ctx, endpoint);
    if (JS_IsException(object))
        endpoint_close(endpoint, thread_of(ctx));
    return object;
}

static bool is_port(JSValueConst value)
{
    return port_of(value) != NULL;
}

static const char *object_to_transfer(JSValueConst value, const void *sender)
{
    const Port *port = port_of(value);
    if (port == sender)
        return "Transfer list contains source port";
    return port->is_closing || !port->receiver.endpoint ? "MessagePort in transfer list is already detached" : NULL;
}

static void *detach_for_transfer(JSContext *ctx, JSValueConst value)
{
    Port *port = port_of(value);
    Endpoint *endpoint = port_detach(port);
    port_close(port);
    return endpoint;
}

const Transferable port_transferable = {is_port, object_to_transfer, detach_for_transfer, new_port};
