/* What Node gives a child for a pipe: a pair of Unix sockets. Several processes can hold one end, each by a descriptor.
 */
#pragma once

#include "world/network.h"
#include "world/simulated/simulated.h"

typedef struct PipeEnd PipeEnd;
struct PipeEnd {
    PipeEnd *peer; /* NULL once that has closed. */
    Bytes inbox;   /* What the peer has written, of which `taken` bytes have been read. */
    size_t taken;
    Bytes sockets;               /* Of NetStream *: those that have been sent with the bytes. */
    uint64_t changed_at;         /* The schedule's stamp when the last of the input came. */
    Ticket written_at, ended_at; /* For a recorder: the first write that is unread, and the peer's ending. */
    bool input_ended, output_ended, was_reset, has_kept_waiting;
    /* A thread in a synchronous call leaves the input here, and counts what it has `collected`. It wakes at the end,
     * when the pipe is full, or once there is more than it `collects`. */
    World *collector;
    size_t collected, collects;
    const char *name; /* For reports. */
    Link users;
};

/* False if memory ran out. */
bool pipe_pair_new(PipeEnd *ends[2], const char *name);
void pipe_shut_down(World *world, PipeEnd *end);
void pipe_close(World *world, PipeEnd *end);

/* Both block the thread, as a child's standard streams do. They return a count or a negative errno. */
int64_t pipe_read(World *world, PipeEnd *end, void *bytes, size_t length);
int64_t pipe_write(World *world, PipeEnd *end, const void *bytes, size_t length);

/* Whether an asynchronous read would block. If so, sim_work_review is called once it would not. */
bool pipe_keeps_waiting(PipeEnd *end);

/* Tells those who use the end, which may be NULL, of its state. */
void pipe_update(PipeEnd *end);

/* How much more can be written to the end before the pipe is full. */
size_t pipe_room(const PipeEnd *end);

/* Takes no notice of how full the pipe is. */
int pipe_put(World *world, PipeEnd *end, const void *bytes, size_t length);

static inline size_t pipe_unread(const PipeEnd *end)
{
    return end->inbox.length - end->taken;
}

/* A stream on a descriptor. The functions of WorldNetwork come here for one that has a descriptor. */
int pipe_stream_open(World *world, int descriptor, NetStream **stream);
int pipe_stream_set_reading(NetStream *stream, bool reading);
ssize_t pipe_stream_write(NetStream *stream, const struct iovec *pieces, size_t count);
int pipe_stream_send(NetStream *stream, NetStream *socket, char byte); /* If it succeeds, it owns the socket. */
NetStream *pipe_stream_take(NetStream *stream);                        /* The oldest socket, or NULL. */
World *pipe_stream_world(NetStream *stream);
int pipe_stream_shutdown(NetStream *stream);
void pipe_stream_close(NetStream *stream);
