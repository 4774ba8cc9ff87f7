/* Queues of messages between threads, or within one. Nothing here touches a script value. */
#pragma once

#include "api/messaging/thread.h"
#include "engine/clone/clone.h"
#include "loop/tasks.h"

typedef struct Message {
    Link link;
    Clone clone;
    Claim claim;
    uint64_t sequence; /* Its place among all that its sender has sent, or among all broadcasts. */
    Ticket ticket;
    bool is_end;   /* No message: the other end has closed. */
    bool is_quiet; /* Nobody listens for it, as far as the sender knows. */
    bool is_loose; /* It has no fixed place among the messages of its port's companion. */
    Task task;     /* Only its cause is set, until a port under HTML's loop queues it. */
    struct Port *port;
} Message;

/* One end of a channel. It belongs to one receiver at a time, or to the message that transfers it. */
typedef struct Endpoint Endpoint;

/* The side of an endpoint that is one thread's own. */
typedef struct Receiver Receiver;
struct Receiver {
    Endpoint *endpoint; /* NULL once it has been detached. */
    Link messages;      /* Those that have arrived, as far as this thread can tell. */
    size_t count;
    /* `first`, and all after it, have just been added to `messages`. It must not run script. */
    void (*arrived)(Receiver *receiver, Message *first);
};

/* Each end is told of the other's closing under the name `kind`. False if memory ran out. */
bool channel_new(Loop *loop, const char *kind, Endpoint *ends[2]);

/* One more end of the broadcast channel that has this name. NULL if memory ran out. */
Endpoint *channel_join(Thread *thread, const char *name, size_t length);

/* Whether it transfers the end that it is being sent to, where nobody could ever read it. */
bool channel_would_lose(const Endpoint *from, const Message *message);

/* Takes the message, and sends it to each other end. False if memory ran out. */
bool channel_post(Endpoint *from, Thread *thread, Message *message);

/* Drops the messages that wait in it, and frees it. */
void endpoint_close(Endpoint *endpoint, Thread *thread);

/* Both close the endpoints that it still carries. */
void channel_drop_clone(Clone *clone, Thread *thread);
void message_free(Message *message, Thread *thread);

/* The messages that were waiting arrive at once. */
void receiver_attach(Receiver *receiver, Thread *thread, Endpoint *endpoint);

/* The messages that are left go with the endpoint. */
Endpoint *receiver_detach(Receiver *receiver);

static inline Message *receiver_peek(const Receiver *receiver)
{
    return receiver->count ? CONTAINER_OF(receiver->messages.next, Message, link) : NULL;
}

static inline Message *receiver_take(Receiver *receiver)
{
    receiver->count--;
    return CONTAINER_OF(list_shift(&receiver->messages), Message, link);
}
