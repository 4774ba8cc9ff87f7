#include "api/messaging/channel.h"

#include <stdalign.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* Its fields are grouped by who writes them, since threads that share a cache line slow each other down. */
struct Endpoint {
    /* Senders', and its owner's while it changes hands. Receiving needs no lock. */
    pthread_mutex_t lock;
    _Atomic(Thread *) owner; /* NULL while a message carries it. */
    bool is_closed;

    /* Written by both. */
    alignas(CACHE_LINE) _Atomic(Link *) posted; /* Newest first. */
    Doorbell doorbell;

    /* Its owner's. */
    alignas(CACHE_LINE) Receiver *receiver;
    Link unheard; /* Taken from `posted`, but their rings are still on the way. */
    /* One of a pair has these. `end` is what the peer gets when this one closes, made early so that that cannot fail.
     */
    Endpoint *peer;
    Message *end;
    atomic_int references;
    /* One of a broadcast channel has these, under the group's lock. The list is a ring of the members, with no head. */
    uint64_t key;
    Link members;
};

static Endpoint *new_endpoint(void)
{
    Endpoint *endpoint = aligned_alloc(CACHE_LINE, sizeof(Endpoint));
    if (!endpoint)
        return NULL;
    *endpoint = (Endpoint){.references = 1};
    pthread_mutex_init(&endpoint->lock, NULL);
    list_init(&endpoint->unheard);
    list_init(&endpoint->members);
    return endpoint;
}

static void release(Endpoint *endpoint)
{
    if (!endpoint || atomic_fetch_sub(&endpoint->references, 1) > 1)
        return;
    pthread_mutex_destroy(&endpoint->lock);
    free(endpoint);
}

bool channel_new(Loop *loop, const char *kind, Endpoint *ends[2])
{
    Message *notices[] = {malloc(sizeof(Message)), malloc(sizeof(Message))};
    ends[0] = new_endpoint();
    ends[1] = new_endpoint();
    bool made = notices[0] && notices[1] && ends[0] && ends[1];
    for (size_t i = 0; i < 2; i++) {
        if (made) {
            *notices[i] = (Message){.sequence = UINT64_MAX, .is_end = true, .task.cause = loop_cause(loop, kind, 0)};
            ends[i]->end = notices[i];
            ends[i]->peer = ends[1 - i];
            ends[i]->references++;
        } else {
            free(notices[i]);
            release(ends[i]);
            ends[i] = NULL;
        }
    }
    return made;
}

/* The hash stands for the name. Two names agree by chance once in 2^63. */
static uint64_t broadcast_key(const char *name, size_t length)
{
    uint64_t key = length;
    for (size_t i = 0; i < length; i++)
        key = hash_combine(key, (uint8_t)name[i]);
    return key | 1;
}

Endpoint *channel_join(Thread *thread, const char *name, size_t length)
{
    ThreadGroup *group = thread->group;
    Endpoint *endpoint = new_endpoint();
    if (!endpoint)
        return NULL;
    endpoint->key = broadcast_key(name, length);
    pthread_mutex_lock(&group->lock);
    TableEntry *oldest = table_put(&group->broadcasts, endpoint->key);
    if (oldest && oldest->pointer)
        list_append(oldest->pointer, &endpoint->members);
    else if (oldest)
        oldest->pointer = &endpoint->members;
    pthread_mutex_unlock(&group->lock);
    if (oldest)
        return endpoint;
    release(endpoint);
    return NULL;
}

static void leave_broadcast(Endpoint *endpoint, ThreadGroup *group)
{
    pthread_mutex_lock(&group->lock);
    TableEntry *oldest = table_find(&group->broadcasts, endpoint->key);
    if (list_is_empty(&endpoint->members))
        table_remove(&group->broadcasts, endpoint->key);
    else if (oldest->pointer == &endpoint->members)
        oldest->pointer = endpoint->members.next;
    list_remove(&endpoint->members);
    pthread_mutex_unlock(&group->lock);
}

static void take_posted(Endpoint *endpoint)
{
    if (!atomic_load(&endpoint->posted))
        return;
    Link *position = &endpoint->unheard;
    for (Link *link = atomic_exchange(&endpoint->posted, NULL), *older; link; position = link, link = older) {
        older = link->next;
        list_append(position, link);
    }
}

/* This may free the endpoint, if its receiver is collected. */
static void arrive(Endpoint *endpoint, size_t most)
{
    Receiver *receiver = endpoint->receiver;
    Link *last_known = receiver->messages.previous;
    for (Link *link; most-- > 0 && (link = list_shift(&endpoint->unheard)); receiver->count++)
        list_append(&receiver->messages, link);
    if (last_known->next != &receiver->messages)
        receiver->arrived(receiver, CONTAINER_OF(last_known->next, Message, link));
}

static uint64_t next_sequence(Endpoint *endpoint)
{
    take_posted(endpoint);
    Link *unheard = &endpoint->unheard;
    return list_is_empty(unheard) ? UINT64_MAX : CONTAINER_OF(unheard->next, Message, link)->sequence;
}

/* Of this thread's members of the broadcast channel, the one whose next message was sent first. */
static Endpoint *first_in_line(Endpoint *own)
{
    Endpoint *first = own;
    LIST_EACH (link, &own->members) {
        Endpoint *other = CONTAINER_OF(link, Endpoint, members);
        if (other->owner == own->owner && next_sequence(other) < next_sequence(first))
            first = other;
    }
    return first;
}

/* A run of rings is heard at once, but each broadcast must reach all members before the next reaches any. */
static void hear_broadcasts(Endpoint *endpoint, size_t rings)
{
    ThreadGroup *group = endpoint->doorbell.thread->group;
    pthread_mutex_lock(&group->lock);
    while (rings > 0 && next_sequence(endpoint) != UINT64_MAX) {
        Endpoint *first = first_in_line(endpoint);
        arrive(first, 1);
        rings -= first == endpoint;
    }
    pthread_mutex_unlock(&group->lock);
}

static void hear(Doorbell *doorbell, size_t rings)
{
    Endpoint *endpoint = CONTAINER_OF(doorbell, Endpoint, doorbell);
    take_posted(endpoint);
    if (endpoint->peer)
        arrive(endpoint, rings);
    else
        hear_broadcasts(endpoint, rings);
}

/* Returns false, and leaves the message to the caller, if the endpoint is closed. */
static bool enqueue(Endpoint *to, Thread *thread, Message *message)
{
    pthread_mutex_lock(&to->lock);
    Thread *owner = to->owner;
    bool is_open = !to->is_closed;
    if (is_open && owner != thread) {
        Cause cause = message->task.cause;
        bool listens = !message->is_quiet && !(thread->is_ending && owner == thread->parent);
        message->link.next = NULL;
        while (!atomic_compare_exchange_weak(&to->posted, &message->link.next, &message->link)) {
        }
        if (owner)
            doorbell_ring(&to->doorbell, thread, cause, listens);
    }
    pthread_mutex_unlock(&to->lock);
    if (owner == thread) {
        take_posted(to);
        list_append(&to->unheard, &message->link);
        arrive(to, SIZE_MAX);
    }
    return is_open;
}

static bool broadcast(Endpoint *from, Thread *thread, Message *message)
{
    ThreadGroup *group = thread->group;
    bool copied = true;
    pthread_mutex_lock(&group->lock);
    Link *oldest = table_get(&group->broadcasts, from->key), *member = oldest;
    do {
        if (member == &from->members)
            continue;
        message->sequence = ++group->broadcasts_sent;
        Message *copy = malloc(sizeof(Message));
        if (copy)
            *copy = *message;
        if ((copied = copy && clone_copy(&copy->clone, &message->clone))) {
            copy->claim = claim_copy(&message->claim);
            enqueue(CONTAINER_OF(member, Endpoint, members), thread, copy);
        } else {
            free(copy);
        }
        message->task.cause = cause_next(message->task.cause);
    } while (copied && (member = member->next) != oldest);
    pthread_mutex_unlock(&group->lock);
    message_free(message, thread);
    return copied;
}

static bool carries(const Message *message, const Endpoint *endpoint)
{
    for (size_t i = 0; i < message->clone.transfer_count; i++) {
        if (BYTES_ITEMS(&message->clone.attachments, Attachment)[i].data == endpoint)
            return true;
    }
    return false;
}

bool channel_would_lose(const Endpoint *from, const Message *message)
{
    return from->peer && carries(message, from->peer);
}

bool channel_post(Endpoint *from, Thread *thread, Message *message)
{
    message->sequence = ++thread->messages_sent;
    if (!from->peer && !thread->is_closing)
        return broadcast(from, thread, message);
    /* A closing worker's broadcast is dropped. */
    if (!from->peer || channel_would_lose(from, message) || !enqueue(from->peer, thread, message))
        message_free(message, thread);
    return true;
}

/* Adds the messages that waited in it to `dropped`. */
static void close_endpoint(Endpoint *endpoint, Thread *thread, Link *dropped)
{
    if (!endpoint->peer)
        leave_broadcast(endpoint, thread->group);
    pthread_mutex_lock(&endpoint->lock);
    endpoint->is_closed = true;
    pthread_mutex_unlock(&endpoint->lock);
    take_posted(endpoint);
    list_splice(dropped, &endpoint->unheard);
    if (endpoint->peer)
        endpoint->end->ticket = thread->ending ? thread->ending : loop_sent(thread->world->loop, NULL, 0);
    if (endpoint->peer && !enqueue(endpoint->peer, thread, endpoint->end))
        free(endpoint->end);
    release(endpoint->peer);
    release(endpoint);
}

/* Adds the messages that waited in its endpoints to `dropped`. */
static void drop(Clone *clone, Thread *thread, Link *dropped)
{
    for (size_t i = 0; i < clone->transfer_count; i++) {
        Attachment *attachment = &BYTES_ITEMS(&clone->attachments, Attachment)[i];
        if (attachment->kind == ATTACHMENT_OBJECT && attachment->data)
            close_endpoint(attachment->data, thread, dropped);
    }
    clone_free(clone);
}

/* Messages hold endpoints, which hold messages, to any depth. So this works through a list instead of recursing. */
static void drop_all(Link *dropped, Thread *thread)
{
    for (Link *link; (link = list_shift(dropped));) {
        Message *message = CONTAINER_OF(link, Message, link);
        drop(&message->clone, thread, dropped);
        claim_release(&message->claim);
        free(message);
    }
}

void endpoint_close(Endpoint *endpoint, Thread *thread)
{
    Link dropped;
    list_init(&dropped);
    close_endpoint(endpoint, thread, &dropped);
    drop_all(&dropped, thread);
}

void channel_drop_clone(Clone *clone, Thread *thread)
{
    Link dropped;
    list_init(&dropped);
    drop(clone, thread, &dropped);
    drop_all(&dropped, thread);
}

void message_free(Message *message, Thread *thread)
{
    channel_drop_clone(&message->clone, thread);
    claim_release(&message->claim);
    free(message);
}

static void set_owner(Endpoint *endpoint, Thread *owner)
{
    pthread_mutex_lock(&endpoint->lock);
    endpoint->owner = owner;
    pthread_mutex_unlock(&endpoint->lock);
}

void receiver_attach(Receiver *receiver, Thread *thread, Endpoint *endpoint)
{
    receiver->endpoint = endpoint;
    list_init(&receiver->messages);
    endpoint->receiver = receiver;
    doorbell_init(&endpoint->doorbell, thread, hear);
    set_owner(endpoint, thread);
    hear(&endpoint->doorbell, SIZE_MAX);
}

Endpoint *receiver_detach(Receiver *receiver)
{
    Endpoint *endpoint = receiver->endpoint;
    set_owner(endpoint, NULL);
    doorbell_silence(&endpoint->doorbell);
    list_splice(endpoint->unheard.next, &receiver->messages);
    receiver->endpoint = NULL;
    receiver->count = 0;
    return endpoint;
}
