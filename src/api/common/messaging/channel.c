#include "api/common/messaging/channel.h"

#include <stdlib.h>

typedef struct Channel {
    pthread_mutex_t lock; /* For its list of ends, and all that is in them. */
    Link ends;            /* Oldest first. */
    uint64_t key;         /* In the group's `broadcasts`, or 0 for a pair. */
} Channel;

struct Endpoint {
    Link link;
    Channel *channel;
    Receiver *receiver;
    Link messages; /* Those that its receiver has not heard of. */
    Message *end;  /* Of a pair: what the other is sent when this one closes, made early so that closing cannot fail. */
};

static Channel *new_channel(uint64_t key)
{
    Channel *channel = malloc(sizeof(Channel));
    if (!channel)
        return NULL;
    pthread_mutex_init(&channel->lock, NULL);
    list_init(&channel->ends);
    channel->key = key;
    return channel;
}

static void free_channel(Channel *channel)
{
    pthread_mutex_destroy(&channel->lock);
    free(channel);
}

static void add_end(Channel *channel, Endpoint *endpoint, Message *end)
{
    *endpoint = (Endpoint){.channel = channel, .end = end};
    list_init(&endpoint->messages);
    pthread_mutex_lock(&channel->lock);
    list_append(&channel->ends, &endpoint->link);
    pthread_mutex_unlock(&channel->lock);
}

bool channel_new(Loop *loop, const char *kind, Endpoint *ends[2])
{
    Message *notices[] = {malloc(sizeof(Message)), malloc(sizeof(Message))};
    ends[0] = malloc(sizeof(Endpoint));
    ends[1] = malloc(sizeof(Endpoint));
    Channel *channel = notices[0] && notices[1] && ends[0] && ends[1] ? new_channel(0) : NULL;
    for (size_t i = 0; i < 2; i++) {
        if (channel) {
            *notices[i] = (Message){.sequence = UINT64_MAX, .is_end = true, .task.cause = loop_cause(loop, kind, 0)};
            add_end(channel, ends[i], notices[i]);
        } else {
            free(notices[i]);
            free(ends[i]);
            ends[i] = NULL;
        }
    }
    return channel != NULL;
}

/* The hash stands for the name. Two names in one program agree by chance about once in 2^63. */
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
    uint64_t key = broadcast_key(name, length);
    Endpoint *endpoint = malloc(sizeof(Endpoint));
    if (!endpoint)
        return NULL;
    pthread_mutex_lock(&group->lock);
    TableEntry *entry = table_put(&group->broadcasts, key);
    Channel *channel = !entry ? NULL : entry->pointer ? entry->pointer : (entry->pointer = new_channel(key));
    if (channel)
        add_end(channel, endpoint, NULL);
    pthread_mutex_unlock(&group->lock);
    if (channel)
        return endpoint;
    free(endpoint);
    return NULL;
}

/* With the lock held. Returns the first that it moved, or NULL. */
static Message *move_to_receiver(Endpoint *endpoint, size_t most)
{
    Receiver *receiver = endpoint->receiver;
    Message *first = list_is_empty(&endpoint->messages) ? NULL : CONTAINER_OF(endpoint->messages.next, Message, link);
    for (Link *link; most-- > 0 && (link = list_shift(&endpoint->messages));) {
        list_append(&receiver->messages, link);
        receiver->count++;
    }
    return first;
}

/* With the lock held. Returns the receiver if it is this thread's. It has then got all of its messages, from `first` on,
 * and the caller tells it so. */
static Receiver *enqueue(Endpoint *to, Thread *thread, Message *message, Message **first)
{
    list_append(&to->messages, &message->link);
    Receiver *receiver = to->receiver;
    if (receiver && receiver->doorbell.thread == thread) {
        *first = move_to_receiver(to, SIZE_MAX);
        return receiver;
    }
    if (receiver) {
        bool exit_follows = thread->is_ending && receiver->doorbell.thread == thread->parent;
        doorbell_ring(&receiver->doorbell, thread, message->task.cause, !message->is_quiet && !exit_follows);
    }
    return NULL;
}

static Message *copy_message(const Message *message)
{
    Message *copy = malloc(sizeof(Message));
    if (!copy)
        return NULL;
    *copy = *message;
    if (clone_copy(&copy->clone, &message->clone))
        return copy;
    free(copy);
    return NULL;
}

static bool carries(const Message *message, const Endpoint *endpoint)
{
    for (size_t i = 0; i < message->clone.transfer_count; i++) {
        if (BYTES_ITEMS(&message->clone.attachments, Attachment)[i].data == endpoint)
            return true;
    }
    return false;
}

bool channel_post(Endpoint *from, Thread *thread, Message *message)
{
    Channel *channel = from->channel;
    Cause cause = message->task.cause;
    message->sequence = ++thread->messages_sent;
    bool sent = true;
    pthread_mutex_lock(&channel->lock);
    Link *last = channel->ends.previous == &from->link ? from->link.previous : channel->ends.previous;
    for (Link *link = channel->ends.next; message && link != &channel->ends; link = link->next) {
        Endpoint *to = CONTAINER_OF(link, Endpoint, link);
        /* A port that is sent to itself can never be read, so the channel is lost. */
        if (to == from || carries(message, to))
            continue;
        Message *copy = link == last ? message : copy_message(message), *first;
        if (!(sent = copy != NULL))
            break;
        if (copy == message)
            message = NULL;
        copy->task.cause = cause;
        cause = cause_next(cause);
        Receiver *local = enqueue(to, thread, copy, &first);
        if (local)
            local->arrived(local, first);
    }
    pthread_mutex_unlock(&channel->lock);
    if (message)
        message_free(message, thread);
    return sent;
}

/* Frees the endpoint, and adds the messages that waited in it to `dropped`. */
static void leave_channel(Endpoint *endpoint, Thread *thread, Link *dropped)
{
    Channel *channel = endpoint->channel;
    uint64_t key = channel->key;
    if (key)
        pthread_mutex_lock(&thread->group->lock);
    pthread_mutex_lock(&channel->lock);
    list_remove(&endpoint->link);
    list_splice(dropped, &endpoint->messages);
    bool was_last = list_is_empty(&channel->ends);
    Receiver *local = NULL;
    Message *first;
    if (!was_last && endpoint->end)
        local = enqueue(CONTAINER_OF(channel->ends.next, Endpoint, link), thread, endpoint->end, &first);
    else
        free(endpoint->end);
    pthread_mutex_unlock(&channel->lock);
    if (key && was_last)
        table_remove(&thread->group->broadcasts, key);
    if (key)
        pthread_mutex_unlock(&thread->group->lock);
    if (was_last)
        free_channel(channel);
    free(endpoint);
    /* With no lock held, since the receiver may now be collected, and close its own end. */
    if (local)
        local->arrived(local, first);
}

/* Messages hold endpoints, which hold messages, to any depth. So this works through a list instead of recursing. */
static void drop_messages(Link *dropped, Thread *thread)
{
    for (Link *link; (link = list_shift(dropped));) {
        Message *message = CONTAINER_OF(link, Message, link);
        for (size_t i = 0; i < message->clone.transfer_count; i++) {
            Attachment *attachment = &BYTES_ITEMS(&message->clone.attachments, Attachment)[i];
            if (attachment->kind == ATTACHMENT_OBJECT && attachment->data)
                leave_channel(attachment->data, thread, dropped);
        }
        clone_free(&message->clone);
        free(message);
    }
}

void endpoint_close(Endpoint *endpoint, Thread *thread)
{
    Link dropped;
    list_init(&dropped);
    leave_channel(endpoint, thread, &dropped);
    drop_messages(&dropped, thread);
}

void message_free(Message *message, Thread *thread)
{
    Link dropped;
    list_init(&dropped);
    list_append(&dropped, &message->link);
    drop_messages(&dropped, thread);
}

static void take_in(Receiver *receiver, size_t most)
{
    Endpoint *endpoint = receiver->endpoint;
    pthread_mutex_lock(&endpoint->channel->lock);
    endpoint->receiver = receiver;
    Message *first = move_to_receiver(endpoint, most);
    pthread_mutex_unlock(&endpoint->channel->lock);
    if (first)
        receiver->arrived(receiver, first);
}

static void hear(Doorbell *doorbell, size_t rings)
{
    take_in(CONTAINER_OF(doorbell, Receiver, doorbell), rings);
}

void receiver_attach(Receiver *receiver, Thread *thread, Endpoint *endpoint)
{
    doorbell_init(&receiver->doorbell, thread, hear);
    receiver->endpoint = endpoint;
    list_init(&receiver->messages);
    take_in(receiver, SIZE_MAX);
}

Endpoint *receiver_detach(Receiver *receiver)
{
    Endpoint *endpoint = receiver->endpoint;
    pthread_mutex_lock(&endpoint->channel->lock);
    endpoint->receiver = NULL;
    list_splice(endpoint->messages.next, &receiver->messages);
    pthread_mutex_unlock(&endpoint->channel->lock);
    doorbell_silence(&receiver->doorbell);
    receiver->endpoint = NULL;
    receiver->count = 0;
    return endpoint;
}
