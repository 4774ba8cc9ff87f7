#include "world/simulated/network/streams.h"

#include <errno.h>
#include <stdlib.h>

#include "world/simulated/faults.h"

enum {
    /* About what Linux holds between a writer and a reader that has stopped. */
    TCP_CAPACITY = 2560 * 1024,
    UNIX_CAPACITY = 208 * 1024,
    MOST_WRITES_SEEN = 63,
};

static SimStream *sim_stream(NetStream *stream)
{
    return CONTAINER_OF(stream, SimStream, base);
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

static void set_ready(SimStream *stream, SimEvent *event, Cause cause, bool ready)
{
    if (!ready) {
        sim_event_cancel(event);
    } else if (!list_is_linked(&event->link)) {
        event->cause = cause;
        event->is_loopback = !stream->server;
        sim_event_ready(stream->world, event);
        if (event == &stream->input && stream->world->schedule->names.describes)
            stream_describe_input(stream);
    }
}

void sim_stream_update(SimStream *stream)
{
    if (stream->delivering)
        return;
    bool has_input = stream->is_listener
                         ? !list_is_empty(&stream->backlog)
                         : stream->reading && !stream->connecting && (unread(stream) || stream->input_ended);
    set_ready(stream, &stream->input, stream->base.input_cause, has_input);
    bool has_drained = stream->blocked && !(stream->peer && overflow(stream->peer));
    set_ready(stream, &stream->output, stream->base.output_cause, stream->connecting || has_drained);
}

static void free_stream(SimStream *stream)
{
    if (stream->server)
        recorded_server_free(stream->server);
    free(stream->server);
    bytes_free(&stream->inbox);
    bytes_free(&stream->writes);
    free(stream);
}

static void end_delivery(SimStream *stream)
{
    stream->delivering = false;
    if (stream->closed)
        free_stream(stream);
    else
        sim_stream_update(stream);
}

static int take_error(SimStream *stream, int otherwise)
{
    int error = stream->error;
    stream->error = 0;
    return error ? error : otherwise;
}

static size_t choose_length(SimStream *stream)
{
    size_t ends[MOST_WRITES_SEEN];
    Need need = stream->server ? NEED_ORDER : NEED_NETWORK;
    Readable readable = {
        .cause = stream->input.cause,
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
        writes[kept++] = (Write){writes[i].end - stream->taken, writes[i].name};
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
    if (!held || !writer || writer->was_asked_for_changes || !writer->base.events || !writer->base.events->lent)
        return;
    const uint8_t *now = writer->base.events->lent(&writer->base, &length);
    if (!now)
        return;
    held = held < length ? held : length;
    char *copy = reader->inbox.data + reader->inbox.length - held;
    if (memcmp(copy, now + length - held, held < NET_READ_SIZE ? held : NET_READ_SIZE) == 0)
        return;
    writer->was_asked_for_changes = true;
    if (schedule_ask(reader->world->schedule, "changed", writer->base.output_cause, 0))
        memcpy(copy, now + length - held, held);
}

/* What has already come can still be read. After an orderly end, only writing notices. */
static void receive_reset(SimStream *stream)
{
    stream->error = stream->input_ended ? -EPIPE : -ECONNRESET;
    stream->input_ended = stream->output_ended = stream->was_reset = true;
}

static void deliver_bytes(SimStream *stream)
{
    /* The reader may write to the peer, which may be on this thread, so it gets a copy. */
    char bytes[NET_READ_SIZE];
    if (schedule_is_steered(stream->world->schedule))
        take_changed_buffer(stream);
    size_t length = choose_length(stream);
    memcpy(bytes, stream->inbox.data + stream->taken, length);
    stream->taken += length;
    stream->awaits_answer = false;
    if (stream->answer_count)
        *stream->answer_count += length;
    compact(stream);
    if (stream->peer)
        sim_stream_update(stream->peer);
    stream->base.events->read(&stream->base, bytes, (ssize_t)length);
}

/* CHOICE: the connection breaks, and what was on its way to this end is lost. */
static void offer_fault(SimStream *stream)
{
    if (!stream->local.family || stream->was_reset || !unread(stream))
        return;
    int error = sim_fault(stream->world, stream->input.cause, FAULT_AT_TRANSFER, false).error;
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

static void deliver_input(SimEvent *event)
{
    SimStream *stream = CONTAINER_OF(event, SimStream, input);
    stream->delivering = true;
    offer_fault(stream);
    if (stream->is_listener) {
        SimStream *client = CONTAINER_OF(list_shift(&stream->backlog), SimStream, link);
        stream->base.events->accepted(&stream->base, 0, &client->base);
    } else if (unread(stream)) {
        deliver_bytes(stream);
    } else {
        stream->reading = false;
        stream->base.events->read(&stream->base, NULL, stream->error == -EPIPE ? NET_END : take_error(stream, NET_END));
    }
    end_delivery(stream);
}

static void deliver_output(SimEvent *event)
{
    SimStream *stream = CONTAINER_OF(event, SimStream, output);
    stream->delivering = true;
    if (stream->connecting) {
        stream->connecting = false;
        stream->base.events->connected(&stream->base, take_error(stream, 0));
    } else {
        stream->blocked = false;
        stream->base.events->drained(&stream->base, stream->was_reset ? take_error(stream, -EPIPE) : 0);
    }
    end_delivery(stream);
}

SimStream *sim_stream_new(World *world)
{
    SimStream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    *stream = (SimStream){
        .base.descriptor = -1, .world = world, .input.deliver = deliver_input, .output.deliver = deliver_output};
    list_init(&stream->backlog);
    return stream;
}

int sim_stream_set_reading(NetStream *base, bool reading)
{
    SimStream *stream = sim_stream(base);
    stream->reading = reading;
    sim_stream_update(stream);
    return 0;
}

static int mark_write_end(SimStream *reader, Cause name)
{
    bytes_append(&reader->writes, &(Write){reader->inbox.length, name}, sizeof(Write));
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
    return mark_write_end(stream, answer.iov_len ? stream_name_write(stream, &answer, 1) : 0);
}

ssize_t sim_stream_write(NetStream *base, const struct iovec *pieces, size_t count)
{
    SimStream *stream = sim_stream(base), *peer = stream->peer;
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].iov_len;
    if (length == 0)
        return stream->blocked ? (ssize_t)(peer ? overflow(peer) : 0) + 1 : 0;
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
    int status = mark_write_end(peer, name);
    stream->blocked |= status == 0 && overflow(peer) > 0;
    sim_stream_update(stream);
    return status < 0 ? status : stream->blocked;
}

int sim_stream_shutdown(NetStream *base)
{
    SimStream *stream = sim_stream(base), *reader = stream->server ? stream : stream->peer;
    if (stream->was_reset && stream->local.family)
        return -ENOTCONN;
    stream->output_ended = true;
    if (reader) {
        reader->input_ended = true;
        reader->input_end = stream_name_end(stream);
        sim_stream_update(reader);
    }
    return 0;
}

void sim_stream_close(NetStream *base, bool reset)
{
    SimStream *stream = sim_stream(base), *peer = stream->peer;
    sim_event_cancel(&stream->input);
    sim_event_cancel(&stream->output);
    if (list_is_linked(&stream->link))
        list_remove(&stream->link);
    if (list_is_linked(&stream->client_link))
        list_remove(&stream->client_link);
    for (Link *waiting; (waiting = list_shift(&stream->backlog));)
        sim_stream_close(&CONTAINER_OF(waiting, SimStream, link)->base, true);
    if (peer) {
        peer->peer = stream->peer = NULL;
        peer->inbox.length -= overflow(peer);
        if (reset || unread(stream))
            receive_reset(peer);
        peer->input_ended = true;
        peer->input_end = peer->input_end ? peer->input_end : stream_name_end(stream);
        sim_stream_update(peer);
    }
    stream->closed = true;
    if (!stream->delivering)
        free_stream(stream);
}
