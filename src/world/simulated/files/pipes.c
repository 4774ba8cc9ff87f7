#include "world/simulated/files/pipes.h"

#include <errno.h>
#include <stdlib.h>

#include "world/simulated/files/overlay.h"
#include "world/simulated/simulation.h"

enum { CAPACITY = 208 * 1024, MOST_UNREAD = 1 << 30 };

/* A stream on the end, or with no descriptor a thread that is blocked on it. */
typedef struct User {
    NetStream base;
    Link link;
    World *world;
    PipeEnd *end;
    SimEvent input, output;
    bool reading, blocked, delivering, closed;
} User;

/* How much of what this end has written has not left the pipe. */
static size_t backlog(const PipeEnd *end)
{
    const PipeEnd *peer = end->peer;
    return peer && pipe_unread(peer) > peer->collected ? pipe_unread(peer) - peer->collected : 0;
}

/* How much of that the system has no room for. */
static size_t overflow(const PipeEnd *end)
{
    return backlog(end) > CAPACITY ? backlog(end) - CAPACITY : 0;
}

size_t pipe_room(const PipeEnd *end)
{
    return backlog(end) < CAPACITY ? CAPACITY - backlog(end) : 0;
}

static void update_user(User *user, uint64_t since)
{
    const PipeEnd *end = user->end;
    if (user->delivering)
        return;
    if (!user->reading || !(pipe_unread(end) || end->input_ended)) {
        sim_event_cancel(&user->input);
    } else if (!list_is_linked(&user->input.link)) {
        user->input.cause = user->base.input_cause;
        sim_event_ready_since(user->world, &user->input, since);
        Description *description = names_description(&user->world->schedule->names, user->input.cause);
        if (description)
            *description = (Description){pipe_unread(end) ? "data on" : "the end of", end->name,
                                         .process = description->process, .serial = description->serial};
    }
    if (!user->blocked || overflow(end)) {
        sim_event_cancel(&user->output);
    } else if (!list_is_linked(&user->output.link)) {
        user->output.cause = user->base.output_cause;
        sim_event_ready(user->world, &user->output);
    }
}

void pipe_update(PipeEnd *end)
{
    if (!end)
        return;
    LIST_EACH (link, &end->users) {
        User *user = CONTAINER_OF(link, User, link);
        if (user->base.descriptor >= 0)
            update_user(user, 0);
        else
            sim_thread_wake(user->world);
    }
    if (end->collector && (end->input_ended || pipe_unread(end) > end->collects || (end->peer && overflow(end->peer))))
        sim_thread_wake(end->collector);
}

static void note_input(World *world, PipeEnd *end)
{
    end->changed_at = schedule_stamp(world->schedule);
    pipe_update(end);
    if (end->has_kept_waiting)
        sim_work_review(world);
}

bool pipe_keeps_waiting(PipeEnd *end)
{
    bool is_empty = !pipe_unread(end) && !end->input_ended;
    end->has_kept_waiting |= is_empty;
    return is_empty;
}

bool pipe_pair_new(PipeEnd *ends[2], const char *name)
{
    ends[0] = malloc(sizeof(PipeEnd));
    ends[1] = ends[0] ? malloc(sizeof(PipeEnd)) : NULL;
    if (!ends[1]) {
        free(ends[0]);
        return false;
    }
    for (int i = 0; i < 2; i++) {
        *ends[i] = (PipeEnd){.peer = ends[!i], .name = name};
        list_init(&ends[i]->users);
    }
    return true;
}

void pipe_shut_down(World *world, PipeEnd *end)
{
    end->output_ended = true;
    if (end->peer && !end->peer->input_ended) {
        end->peer->input_ended = true;
        end->peer->ended_at = sim_sent(world, NULL);
        note_input(world, end->peer);
    }
}

void pipe_close(World *world, PipeEnd *end)
{
    PipeEnd *peer = end->peer;
    if (peer) {
        peer->inbox.length -= overflow(end);
        peer->was_reset = pipe_unread(end);
        peer->peer = NULL;
        pipe_shut_down(world, end);
        pipe_update(peer);
    }
    /* The program has closed the descriptor under its stream, which hears no more. */
    for (Link *link; (link = list_shift(&end->users));) {
        User *user = CONTAINER_OF(link, User, link);
        sim_event_cancel(&user->input);
        sim_event_cancel(&user->output);
        user->end = NULL;
    }
    for (size_t i = 0; i < BYTES_COUNT(&end->sockets, NetStream *); i++)
        world->network->close(BYTES_ITEMS(&end->sockets, NetStream *)[i], false);
    bytes_free(&end->sockets);
    bytes_free(&end->inbox);
    free(end);
}

int pipe_put(World *world, PipeEnd *end, const void *bytes, size_t length)
{
    PipeEnd *peer = end->peer;
    if (!peer || end->output_ended)
        return -EPIPE;
    if (pipe_unread(peer) + length > MOST_UNREAD) {
        sim_refuse(world, "a pipe would hold more than the simulation's limit of 1 GiB");
        return -ENOBUFS;
    }
    if (!pipe_unread(peer))
        peer->written_at = sim_sent(world, "data");
    if (!bytes_append(&peer->inbox, bytes, length))
        return -ENOBUFS;
    note_input(world, peer);
    return 0;
}

/* Returns 0 at the end of the input. */
static int64_t take(PipeEnd *end, void *bytes, size_t length)
{
    if (!pipe_unread(end)) {
        bool was_reset = end->was_reset;
        end->was_reset = false;
        return was_reset ? -ECONNRESET : 0;
    }
    length = length < pipe_unread(end) ? length : pipe_unread(end);
    memcpy(bytes, end->inbox.data + end->taken, length);
    end->taken += length;
    if (end->taken >= pipe_unread(end)) {
        end->inbox.length = pipe_unread(end);
        memmove(end->inbox.data, end->inbox.data + end->taken, end->inbox.length);
        end->taken = 0;
    }
    pipe_update(end->peer);
    return (int64_t)length;
}

/* --- Calls that block --- */

/* Until something happens to the end. False if the process or the run is over. */
static bool await_change(World *world, PipeEnd *end)
{
    User user = {.base.descriptor = -1, .world = world, .end = end};
    list_append(&end->users, &user.link);
    sim_thread_block(world, NEVER);
    if (user.end)
        list_remove(&user.link);
    return user.end && !sim_thread_is_over(world);
}

int64_t pipe_read(World *world, PipeEnd *end, void *bytes, size_t length)
{
    while (!pipe_unread(end) && !end->input_ended) {
        if (!await_change(world, end))
            return -EINTR;
    }
    int64_t count = take(end, bytes, length);
    pipe_update(end);
    return count;
}

int64_t pipe_write(World *world, PipeEnd *end, const void *bytes, size_t length)
{
    int status = pipe_put(world, end, bytes, length);
    while (status == 0 && overflow(end) && !simulation_of(world)->is_stepping)
        status = await_change(world, end) ? 0 : -EINTR;
    return status < 0 ? status : (int64_t)length;
}

/* --- Streams --- */

static User *user_of(NetStream *stream)
{
    return CONTAINER_OF(stream, User, base);
}

/* What is left was there for this poll phase if it came in time. */
static void end_delivery(User *user)
{
    user->delivering = false;
    if (user->closed)
        free(user);
    else if (user->end)
        update_user(user, user->end->changed_at);
}

/* A read ends between two writes if it comes between them, so only --split-writes makes a choice here. */
static void deliver_input(SimEvent *event)
{
    User *user = CONTAINER_OF(event, User, input);
    PipeEnd *end = user->end;
    char bytes[NET_READ_SIZE];
    size_t length = pipe_unread(end) < sizeof bytes ? pipe_unread(end) : sizeof bytes;
    if (length && sim_options(user->world)->bounds.split_writes)
        length = sim_cut(user->world, &(Readable){event->cause, (uint8_t *)end->inbox.data + end->taken, length});
    else if (length > 1)
        schedule_leave_alone(user->world->schedule, CHANCE_CUTS);
    loop_received(user->world->loop, user->base.input_cause, length ? end->written_at : end->ended_at);
    user->delivering = true;
    int64_t count = take(end, bytes, length);
    user->reading = count > 0;
    pipe_update(end);
    user->base.events->read(&user->base, count > 0 ? bytes : NULL, count ? count : NET_END);
    end_delivery(user);
}

static void deliver_output(SimEvent *event)
{
    User *user = CONTAINER_OF(event, User, output);
    user->delivering = true;
    user->blocked = false;
    user->base.events->drained(&user->base, user->end->peer || !user->end->was_reset ? 0 : -EPIPE);
    end_delivery(user);
}

int pipe_stream_open(World *world, int descriptor, NetStream **stream)
{
    Overlay *overlay = overlay_of(world);
    const OpenFile *file = overlay ? overlay_open_file(overlay, descriptor) : NULL;
    if (!file || !file->pipe) {
        sim_refuse(world, "a socket on descriptor %d cannot be simulated; run the program for real", descriptor);
        return -EBADF;
    }
    User *user = malloc(sizeof *user);
    if (!user)
        return -ENOMEM;
    *user = (User){.base.descriptor = descriptor,
                   .world = world,
                   .end = file->pipe,
                   .input.deliver = deliver_input,
                   .output.deliver = deliver_output};
    list_append(&file->pipe->users, &user->link);
    *stream = &user->base;
    return 0;
}

int pipe_stream_set_reading(NetStream *stream, bool reading)
{
    User *user = user_of(stream);
    if (!user->end)
        return -EBADF;
    user->reading = reading;
    update_user(user, 0);
    return 0;
}

ssize_t pipe_stream_write(NetStream *stream, const struct iovec *pieces, size_t count)
{
    User *user = user_of(stream);
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].iov_len;
    if ((length && !process_take_turn(user->world, "a write to a pipe")) || !user->end)
        return -EBADF;
    if (length == 0)
        return user->blocked ? (ssize_t)overflow(user->end) + 1 : 0;
    for (size_t i = 0; i < count; i++) {
        int status = pipe_put(user->world, user->end, pieces[i].iov_base, pieces[i].iov_len);
        if (status < 0)
            return status;
    }
    return user->blocked |= overflow(user->end) > 0;
}

int pipe_stream_send(NetStream *stream, NetStream *socket, char byte)
{
    ssize_t status = pipe_stream_write(stream, &(struct iovec){&byte, 1}, 1);
    if (status < 0)
        return (int)status;
    User *user = user_of(stream);
    /* The write of the rest finds out if the pipe is full. */
    user->blocked = false;
    return bytes_append(&user->end->peer->sockets, (void *)&socket, sizeof(NetStream *)) ? 0 : -ENOBUFS;
}

NetStream *pipe_stream_take(NetStream *stream)
{
    PipeEnd *end = user_of(stream)->end;
    if (!end || !end->sockets.length)
        return NULL;
    NetStream *oldest = BYTES_ITEMS(&end->sockets, NetStream *)[0];
    end->sockets.length -= sizeof(NetStream *);
    memmove(end->sockets.data, end->sockets.data + sizeof(NetStream *), end->sockets.length);
    return oldest;
}

World *pipe_stream_world(NetStream *stream)
{
    return user_of(stream)->world;
}

int pipe_stream_shutdown(NetStream *stream)
{
    User *user = user_of(stream);
    if (user->end)
        pipe_shut_down(user->world, user->end);
    return user->end ? 0 : -EBADF;
}

void pipe_stream_close(NetStream *stream)
{
    User *user = user_of(stream);
    sim_event_cancel(&user->input);
    sim_event_cancel(&user->output);
    if (user->end) {
        list_remove(&user->link);
        overlay_close(overlay_of(user->world), &(FileRequest){.descriptor = stream->descriptor});
    }
    user->closed = true;
    if (!user->delivering)
        free(user);
}
