/* Byte streams, listeners, name lookup, and a page's requests to the outside. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include "world/world.h"

/* What `read` reports at the end of a stream. It is no errno. */
enum { NET_END = -4095 };

/* What `connect` returns if the stream is whole already, and `connected` will not be called. */
enum { NET_CONNECTED = 1 };

/* The most that one read gives. */
enum { NET_READ_SIZE = 64 * 1024 };

typedef struct NetAddress {
    int family;     /* 4 or 6, or 0 for a Unix socket. */
    int port;       /* 0 asks for any. */
    char host[108]; /* A numeric address, or a path. A path that starts with a NUL is abstract. */
} NetAddress;

typedef struct NetStream NetStream;

/* The owner may close the stream in any of these. None is called after that. */
typedef struct NetStreamEvents {
    void (*connected)(NetStream *stream, int status);
    /* The owner adopts `client`, by setting its first fields, or closes it. It is NULL if `status` is an error. */
    void (*accepted)(NetStream *listener, int status, NetStream *client);
    /* A negative length is an errno or NET_END, and stops the reading. */
    void (*read)(NetStream *stream, const char *bytes, ssize_t length);
    /* All that `write` had queued has gone, or never will. */
    void (*drained)(NetStream *stream, int status);
    /* Optional. The program's buffer that ended the write which waits for `drained`, as it is now; or NULL. */
    const uint8_t *(*lent)(NetStream *stream, size_t *length);
    /* Optional. Whether the program is staying up to hear what the stream brings. It may run script. */
    bool (*is_awaited)(NetStream *stream);
} NetStreamEvents;

/* A connection or a listener: the start of the world's own record. */
struct NetStream {
    const NetStreamEvents *events;
    void *owner;
    /* The owner keeps these current: the names of the next `accepted` or `read`, and of the next `drained`. */
    Cause input_cause, output_cause;
    /* The other end is a recording, which is in the clear whatever the port. */
    bool is_recorded;
    int descriptor; /* -1 if it has none. */
};

typedef enum NetOption {
    NET_NO_DELAY,       /* 0 or 1. */
    NET_KEEP_ALIVE,     /* Seconds before the first probe: 0 for the system's default, and -1 for no probes. */
    NET_PROBE_INTERVAL, /* Seconds. */
    NET_PROBE_COUNT,
    NET_TYPE_OF_SERVICE,
    NET_TAKES_DESCRIPTORS, /* 1 makes a Unix socket keep those that come with its bytes. */
} NetOption;

enum { NET_IPV6_ONLY = 1, NET_REUSE_PORT = 2, NET_BIND_ONLY = 4 };

/* The caller fills in the question, `work.cause` and `work.done`, and frees `addresses`. */
typedef struct NetLookup {
    WorldWork work;
    const char *name;
    int family, hints;   /* 0, 4 or 6, and getaddrinfo's flags. */
    const char *failure; /* Such as "ENOTFOUND"; NULL if there are addresses. */
    Bytes addresses;     /* Of NetAddress. */
} NetLookup;

/* One HTTP exchange with the outside. Redirects are not followed. The caller keeps it until `ended` or `cancel`. */
typedef struct NetRequest NetRequest;
struct NetRequest {
    Cause cause;                        /* Of the next callback. The caller keeps it current. */
    const char *method, *url, *headers; /* Each header is a line that ends in CRLF. These need only last the call. */
    const void *body;                   /* NULL if there is none. */
    size_t body_length;
    bool uses_cookies;     /* It sends those that earlier such requests were given. */
    bool is_full;          /* The caller takes no more of the body until it has cleared this, and called `resume`. */
    bool may_be_preloaded; /* A browser may have asked for it before the page did. */
    bool may_fault;        /* The program has made it, and so must be ready for it to fail. */
    /* `head` gets the status line and the headers. The body is no longer compressed. None may run script. */
    void (*head)(NetRequest *request, const char *text, size_t length);
    void (*data)(NetRequest *request, const char *bytes, size_t length);
    void (*ended)(NetRequest *request, const char *failure); /* NULL for success. */
    void *transfer;                                          /* The world's. */
};

typedef struct WorldNetwork {
    /* These three make a stream, whose first fields the caller then sets. `from` may be NULL. */
    int (*listen)(World *world, const NetAddress *address, int backlog, int flags, NetStream **listener);
    int (*connect)(World *world, const NetAddress *to, const NetAddress *from, Cause cause, NetStream **stream);
    /* Takes over a pipe or a socket that the process has open. */
    int (*open)(World *world, int descriptor, NetStream **stream);
    /* Makes a listener of a stream from `open` or `take_stream`. */
    int (*start_listening)(NetStream *stream, int backlog);

    /* A descriptor for a child to inherit, which is closed with the stream. */
    int (*lend_descriptor)(NetStream *stream);
    /* Sends another process a copy of a stream, with one byte; call it with nothing queued. */
    int (*send_stream)(NetStream *channel, NetStream *sent, char byte);
    /* The oldest that has come, whose first fields the caller then sets. */
    int (*take_stream)(NetStream *channel, NetStream **taken);

    int (*set_reading)(NetStream *stream, bool reading);
    /* Returns 0 if all has gone. Otherwise the world has queued the rest, and `drained` follows. For an empty write the
     * result then falls as the queue does. */
    ssize_t (*write)(NetStream *stream, const struct iovec *pieces, size_t count);
    /* Ends the output at once, so call it with nothing queued. */
    int (*shutdown)(NetStream *stream);
    /* Frees it. With `reset`, the other end sees ECONNRESET. */
    void (*close)(NetStream *stream, bool reset);
    int (*address)(NetStream *stream, bool remote, NetAddress *address);
    int (*set_option)(NetStream *stream, NetOption option, int value);

    int (*lookup)(World *world, NetLookup *lookup);

    /* With `wait`, all of the callbacks come before it returns. A request with no `url` is one that the caller answers
     * itself, as from a file: it only ends, at a moment when a response could have arrived. */
    int (*request)(World *world, NetRequest *request, bool wait);
    void (*resume)(NetRequest *request);
    void (*cancel)(NetRequest *request);
} WorldNetwork;
