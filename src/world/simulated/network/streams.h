/* Byte streams in memory, which behave as Linux's do on loopback. network.c decides who is connected to whom. */
#pragma once

#include "world/simulated/network/recording.h"
#include "world/simulated/simulated.h"

typedef struct Write {
    size_t end; /* In the reader's inbox. */
    Cause name; /* 0 unless the run is described. */
    Ticket ticket;
} Write;

typedef struct SimStream SimStream;

/* One thread's hold on a stream. There are several once it has been sent to another process. */
typedef struct Holder {
    NetStream base;
    Link link;
    SimStream *stream;
    World *world;
    SimEvent input, output;
    bool connecting, reading; /* A listener's is reading while it accepts. */
    bool blocked;             /* It has written more than the system would hold, and waits for `drained`. */
    int descriptor;           /* One that is closed with it, or -1. */
    bool has_bound;           /* It has made the listener. */
    bool delivering, closed;
} Holder;

struct SimStream {
    Link holders; /* It closes with the last. */
    World *world; /* The thread that used it last. */
    NetAddress local, remote;
    Link link;    /* A listener is among the listeners, and a connection that waits to be accepted in a backlog. */
    Link backlog; /* A listener's. */
    int flags;    /* A listener's. */
    int64_t file; /* A listener's on a path: the number of its inode. */

    SimStream *peer;        /* NULL once that has closed. */
    RecordedServer *server; /* Takes the place of a peer. */
    Bytes inbox;            /* What the peer has written, of which `taken` bytes have been read. */
    size_t taken;
    Bytes writes; /* Of Write, of which `writes_passed` have been read. */
    size_t writes_passed;

    /* For reports. */
    Link client_link;              /* Among the open clients, if it is one. */
    Cause connection;              /* The name of the client's connecting, at both ends. */
    Cause input_end;               /* The name of the peer's ending. */
    Ticket connected_at, ended_at; /* For a recorder: those two again. */
    const char *exchange;          /* The method and the path of the HTTP request that is under way, or NULL. */
    bool awaits_answer;            /* A client has read nothing since it last wrote. */
    uint64_t *answer_count;        /* Where a client counts the bytes that it reads. */

    int error; /* For the next call to report. */
    bool is_listener;
    bool input_ended;  /* Nothing more will be added to the inbox. */
    bool output_ended; /* By shutdown or by a reset. */
    bool was_reset, was_asked_for_changes;
};

static inline Holder *holder_of(NetStream *stream)
{
    return CONTAINER_OF(stream, Holder, base);
}

static inline Holder *first_holder(const SimStream *stream)
{
    return CONTAINER_OF(stream->holders.next, Holder, link);
}

/* Each is NULL if memory ran out. A new stream has one holder. */
SimStream *sim_stream_new(World *world);
Holder *sim_stream_hold(SimStream *stream, World *world);

/* Makes its events ready, or withdraws them, to suit its state. */
void sim_stream_update(SimStream *stream);

int sim_stream_set_reading(NetStream *stream, bool reading);
ssize_t sim_stream_write(NetStream *stream, const struct iovec *pieces, size_t count);
int sim_stream_shutdown(NetStream *stream);
void sim_stream_close(NetStream *stream, bool reset);

/* stream_names.c: a run that is described names each write, and each read after what it reads. */
Cause stream_name_write(SimStream *writer, const struct iovec *pieces, size_t count);
Cause stream_name_end(SimStream *closer);
void stream_describe_input(const Holder *holder);
void stream_describe_connecting(SimStream *client);
