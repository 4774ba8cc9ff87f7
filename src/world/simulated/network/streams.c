#include "world/simulated/network/streams.h"

#include <errno.h>
#include <stdlib.h>

#include "loop/loop.h"
#include "world/simulated/faults.h"

enum {
    /* About what Linux holds between a writer and a reader that has stopped. */
    TCP_CAPACITY = 2560 * 1024,
    UNIX_CAPACITY = 208 * 1024,
    MOST_WRITES_SEEN = 63,
};

static SimStream *use(Holder *holder)
{
    holder->stream->world = holder->world;
    return holder->stream;
}

static size_t unread(const SimStream *stream)
{
    return stream->inbox.length - stream->taken;
}

/* How much of the inbox is past what the system holds, and so is really still with the writer. */
static size_t overflow(const SimStream *stream)
{
    size_t capacity = stream->local.family ? TCP_CAPACITY : UNIX_CAPACITY;
    return unread(stream) > capacity ? unread(stream) - capacity : 0;
}

static void set_ready(Holder *holder, SimEvent *event, Cause cause, bool ready)
{
    if (!ready) {
        sim_event_cancel(event);
    } else if (!list_is_linked(&event->link)) {
        event->cause = cause;
        event->is_loopback = !holder->stream->server;
        event->subject = (uint64_t)holder->stream->local.port * holder->stream->remote.port;
        sim_event_ready(holder->world, event);
        if (event == &holder->input && holder->world->schedule->names.describes)
            stream_describe_input(holder);
    }
}

void sim_stream_update(SimStream *stream)
{
    bool has_input = stream->is_listener ? !list_is_empty(&stream->backlog) : unread(stream) || stream->input_ended;
    LIST_EACH (link, &stream->holders) {
        Holder *holder = CONTAINER_OF(link, Holder, link);
        if (holder->delivering)
            continue;
        set_ready(holder, &holder->input, holder->base.input_cause,
                  has_input && holder->reading && !holder->connecting);
        bool has_drained = holder->blocked && !(stream->peer && overflow(stream->peer));
        set_ready(holder, &holder->output, holder->base.output_cause, holder->connecting || has_drained);
    }
}

static void end_delivery(Holder *holder)
{
    holder->delivering = false;
    if (holder->closed)
        free(holder);
    else
        sim_stream_update(holder->stream);
}

static int take_error(SimStream *stream, int otherwise)
{
    int error = stream->error;
    stream->error = 0;
    return error ? error : otherwise;
}

static size_t choose_length(SimStream *stream, Cause cause)
{
    size_t ends[MOST_WRITES_SEEN];
    Need need = stream->server ? NEED_ORDER : NEED_NETWORK;
    Readable readable = {
        .cause = cause,
        .bytes = (const uint8_t *)stream->inbox.data + stream->taken,
        .length = unread(stream) < NET_READ_SIZE ? unread(stream) : NET_READ_SIZE,
        .write_ends = ends,
        /* Another thread may simply not have made its next write yet. */
        .between_writes = stream->peer && stream->peer->world != stream->world ? NEED_ORDER : need,
        .inside_write = need,
    };
    const Write *writes = BYTES_ITEMS(&stream->writes, Write);
    for (size_t i = stream->writes_passed;
         i < BYTES_COUNT(&stream->writes, Write) && readable.write_count < MOST_WRITES_SEEN &&
         writes[i].end - stream->taken < readable.length;
         i++)
        ends[readable.write_count++] = writes[i].end - stream->taken;
    return sim_cut(stream->world, &readable);
}

/* Drops what has been read, once that is most of the inbox. */
static void compact(SimStream *stream)
{
    Write *writes = BYTES_ITEMS(&stream->writes, Write);
    size_t count = BYTES_COUNT(&stream->writes, Write), kept = 0;
    while (stream->writes_passed < count && writes[stream->writes_passed].end <= stream->taken)
        stream->writes_passed++;
    if (stream->taken < unread(stream))
        return;
    for (size_t i = stream->writes_passed; i < count; i++)
        writes[kept++] = (Write){writes[i].end - stream->taken, writes[i].name, writes[i].ticket};
    stream->writes.length = kept * sizeof(Write);
    stream->inbox.length = unread(stream);
    memmove(stream->inbox.data, stream->inbox.data + stream->taken, stream->inbox.length);
    stream->taken = stream->writes_passed = 0;
}

/* CHOICE: what the system has no room for is still in the writer's buffer, which the program may have changed. This
 * looks at the part that the next read makes room for. */
static void take_changed_buffer(SimStream *reader)
{
    SimStream *writer = reader->peer;
    size_t held = overflow(reader), length;
    NetStream *lender = held && writer && !writer->was_asked_for_changes ? &first_holder(writer)->base : NULL;
    const uint8_t *now =
        lender && lender->events && lender->events->lent ? lender->events->lent(lender, &length) : NULL;
    if (!now)
        return;
    held = held < length ? held : length;
    char *copy = reader->inbox.data + reader->inbox.length - held;
    if (memcmp(copy, now + length - held, held < NET_READ_SIZE ? held : NET_READ_SIZE) == 0)
        return;
    writer->was_asked_for_changes = true;
    if (schedule_ask(reader->world->schedule, "changed", lender->output_cause, 0))
        memcpy(copy, now + length - held, held);
}

/* What has already come can still be read. After an orderly end, only writing notices. */
static void receive_reset(SimStream *stream)
{
    stream->error = stream->input_ended ? -EPIPE : -ECONNRESET;
    stream->input_ended = stream->output_ended = stream->was_reset = true;
}

static void deliver_bytes(Holder *holder)
{
    SimStream *stream = holder->stream;
    /* The reader may write to the peer, which may be on this thread, so it gets a copy. */
    char bytes[NET_READ_SIZE];
    if (schedule_is_steered(stream->world->schedule))
        take_changed_buffer(stream);
    size_t length = choose_length(stream, holder->input.cause);
    memcpy(bytes, stream->inbox.data + stream->taken, length);
    stream->taken += length;
    stream->awaits_answer = false;
    if (stream->answer_count)
        *stream->answer_count += length;
    compact(stream);
    if (stream->peer)
        sim_stream_update(stream->peer);
    sim_stream_update(stream);
    holder->base.events->read(&holder->base, bytes, (ssize_t)length);
}

/* CHOICE: the connection breaks, and what was on its way to this end is lost. */
static void offer_fault(SimStream *stream, Cause cause)
{
    if (!stream->local.family || stream->was_reset || !unread(stream))
        return;
    int error = sim_fault(stream->world, cause, FAULT_AT_TRANSFER, false).error;
    if (!error)
        return;
    SimStream *peer = stream->peer;
    stream->inbox.length = stream->taken;
    stream->peer = NULL;
    receive_reset(stream);
    stream->error = error;
    if (peer) {
        peer->peer = NULL;
        receive_reset(peer);
        sim_stream_update(peer);
    }
}

static Ticket ticket_of_input(const SimStream *stream)
{
    if (stream->is_listener)
        return CONTAINER_OF(stream->backlog.next, SimStream, link)->connected_at;
    bool has_write = unread(stream) && stream->writes_passed < BYTES_COUNT(&stream->writes, Write);
    return has_write ? BYTES_ITEMS(&stream->writes, Write)[stream->writes_passed].ticket : stream->ended_at;
}

static void deliver_input(SimEvent *event)
{
    Holder *holder = CONTAINER_OF(event, Holder, input);
    SimStream *stream = use(holder);
    holder->delivering = true;
    offer_fault(stream, event->cause);
    loop_received(holder->world->loop, holder->base.input_cause, ticket_of_input(stream));
    if (stream->is_listener) {
        SimStream *client = CONTAINER_OF(list_shift(&stream->backlog), SimStream, link);
        client->world = first_holder(client)->world = holder->world;
        sim_stream_update(stream);
        holder->base.events->accepted(&holder->base, 0, &first_holder(client)->base);
    } else if (unread(stream)) {
        deliver_bytes(holder);
    } else {
        holder->reading = false;
        holder->base.events->read(&holder->base, NULL, stream->error == -EPIPE ? NET_END : take_error(stream, NET_END));
    }
    end_delivery(holder);
}

static void deliver_output(SimEvent *event)
{
    Holder *holder = CONTAINER_OF(event, Holder, output);
    SimStream *stream = use(holder);
    holder->delivering = true;
    if (holder->connecting) {
        holder->connecting = false;
        holder->base.events->connected(&holder->base, take_error(stream, 0));
    } else {
        holder->blocked = false;
        holder->base.events->drained(&holder->base, stream->was_reset ? take_error(stream, -EPIPE) : 0);
    }
    end_delivery(holder);
}

Holder *sim_stream_hold(SimStream *stream, World *world)
{
    Holder *holder = malloc(sizeof *holder);
    if (!holder)
        return NULL;
    *holder = (Holder){.base.descriptor = -1,
                       .descriptor = -1,
                       .stream = stream,
                       .world = world,
                       .input.deliver = deliver_input,
                       .output.deliver = deliver_output};
    list_append(&stream->holders, &holder->link);
    return holder;
}

SimStream *sim_stream_new(World *world)
{
    SimStream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    *stream = (SimStream){.world = world};
    list_init(&stream->holders);
    list_init(&stream->backlog);
    if (sim_stream_hold(stream, world))
        return stream;
    free(stream);
    return NULL;
}

int sim_stream_set_reading(NetStream *base, bool reading)
{
    holder_of(base)->reading = reading;
    sim_stream_update(use(holder_of(base)));
    return 0;
}

static int mark_write_end(SimStream *reader, const SimStream *writer, Cause name)
{
    bytes_append(&reader->writes, &(Write){reader->inbox.length, name, sim_sent(writer->world, "data")}, sizeof(Write));
    sim_stream_update(reader);
    return reader->inbox.failed || reader->writes.failed ? -ENOBUFS : 0;
}

static int write_to_server(SimStream *stream, const struct iovec *pieces, size_t count)
{
    /* Finding an answer runs script, which must not happen while the pieces are still needed. */
    Bytes request = {0};
    for (size_t i = 0; i < count; i++)
        bytes_append(&request, pieces[i].iov_base, pieces[i].iov_len);
    size_t before = stream->inbox.length;
    if (!stream->input_ended)
        stream->input_ended = request.failed || !recorded_server_receive(stream->world, stream->server, request.data,
                                                                         request.length, &stream->inbox);
    bytes_free(&request);
    if (stream->inbox.length == before && !stream->input_ended)
        return 0;
    struct iovec answer = {stream->inbox.data + before, stream->inbox.length - before};
    return mark_write_end(stream, stream, answer.iov_len ? stream_name_write(stream, &answer, 1) : 0);
}

ssize_t sim_stream_write(NetStream *base, const struct iovec *pieces, size_t count)
{
    Holder *holder = holder_of(base);
    SimStream *stream = use(holder), *peer = stream->peer;
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].iov_len;
    if (length == 0)
        return holder->blocked ? (ssize_t)(peer ? overflow(peer) : 0) + 1 : 0;
    if (stream->output_ended)
        return take_error(stream, -EPIPE);
    stream->awaits_answer = true;
    stream->was_asked_for_changes = false;
    Cause name = stream_name_write(stream, pieces, count);
    if (stream->server)
        return write_to_server(stream, pieces, count);
    if (!peer) {
        /* TCP finds out that the other end has gone only by sending to it. */
        receive_reset(stream);
        return stream->local.family ? 0 : -EPIPE;
    }
    for (size_t i = 0; i < count; i++)
        bytes_append(&peer->inbox, pieces[i].iov_base, pieces[i].iov_len);
    int status = mark_write_end(peer, stream, name);
    holder->blocked |= status == 0 && base->events && overflow(peer) > 0;
    sim_stream_update(stream);
    return status < 0 ? status : holder->blocked;
}

int sim_stream_shutdown(NetStream *base)
{
    SimStream *stream = use(holder_of(base)), *reader = stream->server ? stream : stream->peer;
    if (stream->was_reset && stream->local.family)
        return -ENOTCONN;
    stream->output_ended = true;
    if (reader) {
        reader->input_ended = true;
        reader->input_end = stream_name_end(stream);
        reader->ended_at = sim_sent(stream->world, NULL);
        sim_stream_update(reader);
    }
    return 0;
}

static void close_stream(SimStream *stream, bool reset)
{
    SimStream *peer = stream->peer;
    if (list_is_linked(&stream->link))
        list_remove(&stream->link);
    if (list_is_linked(&stream->client_link))
        list_remove(&stream->client_link);
    for (Link *waiting; (waiting = list_shift(&stream->backlog));)
        sim_stream_close(&first_holder(CONTAINER_OF(waiting, SimStream, link))->base, true);
    if (peer) {
        peer->peer = stream->peer = NULL;
        peer->inbox.length -= overflow(peer);
        if (reset || unread(stream))
            receive_reset(peer);
        peer->input_ended = true;
        peer->input_end = peer->input_end ? peer->input_end : stream_name_end(stream);
        peer->ended_at = peer->ended_at ? peer->ended_at : sim_sent(stream->world, NULL);
        sim_stream_update(peer);
    }
    if (stream->server)
        recorded_server_free(stream->server);
    free(stream->server);
    bytes_free(&stream->inbox);
    bytes_free(&stream->writes);
    free(stream);
}

void sim_stream_close(NetStream *base, bool reset)
{
    Holder *holder = holder_of(base);
    SimStream *stream = use(holder);
    sim_event_cancel(&holder->input);
    sim_event_cancel(&holder->output);
    list_remove(&holder->link);
    holder->closed = true;
    if (!holder->delivering)
        free(holder);
    if (list_is_empty(&stream->holders))
        close_stream(stream, reset);
    else
        use(first_holder(stream));
}
