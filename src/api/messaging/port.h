/* A port: the script object that delivers an endpoint's messages, under either loop.
 * https://html.spec.whatwg.org/multipage/web-messaging.html#message-ports */
#pragma once

#include "api/events/events.h"
#include "api/messaging/channel.h"
#include "hosts/node/phases.h"

/* It marks and frees its values. */
typedef struct Port Port;
struct Port {
    EventTarget target;
    Link link; /* Among its engine's open ports. */
    Loop *loop;
    Thread *thread;
    Receiver receiver;
    /* Who gets the messages. Undefined for the port itself. The library's own ports have another event target, or a
     * function, which is called with the data, and at last with undefined and true when the other end has closed. */
    JSValue recipient;
    JSValue details; /* The other fields of its events. */
    JSValue context;
    JSValue companion; /* Undefined, or a port from the same sender whose earlier messages go first. */
    Queue queue;
    Source source; /* If ports are handles. */
    Task closing;
    bool is_started, is_listened_to, is_closing;
    bool wants_reference, has_reference;
    bool is_held; /* It has a reference to itself, since a message may yet reach it. */
};

extern const Transferable port_transferable;

/* A new port for the endpoint, which is closed if that fails. */
JSValue port_adopt(JSContext *ctx, Endpoint *endpoint);

/* NULL, with no exception, for other values. */
Port *port_of(JSValueConst value);

/* NULL with an exception. `sender` may be NULL. */
Message *message_new(JSContext *ctx, JSValueConst value, JSValueConst transfer, const Port *sender);

/* Returns its value, and frees it. */
JSValue message_open(JSContext *ctx, Message *message, JSValue *ports);

/* What a worker tells its parent beside its messages. */
typedef struct Notice {
    const char *title; /* For reports. */
    bool is_quiet;
} Notice;

/* A closed port clones the value all the same, and drops it. `notice` is NULL for an ordinary message. */
bool port_post(Port *port, JSValueConst value, JSValueConst transfer, const Notice *notice);

void port_start(Port *port);
void port_close(Port *port);
void port_reference(Port *port, bool wanted);

/* The next message, wherever it has got to, or NULL. */
Message *port_receive(Port *port);

/* Leaves the port closed, with no event. */
Endpoint *port_detach(Port *port);
