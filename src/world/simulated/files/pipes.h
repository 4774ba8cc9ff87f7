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
    uint64_t changed_at; /* The schedule's stamp when the last of the input came. */
    bool input_ended, output_ended, was_reset;
    /* A thread in a synchronous call takes the input as fast as it comes. It wakes at the end, or past this much. */
    World *collector;
    size_t collects;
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

/* Tells those who use the end, which may be NULL, of its state. */
void pipe_update(PipeEnd *end);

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
int pipe_stream_send_descriptor(NetStream *stream, int descriptor, char byte);
int pipe_stream_shutdown(NetStream *stream);
void pipe_stream_close(NetStream *stream);
