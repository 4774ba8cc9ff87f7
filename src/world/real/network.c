/* Streams and name lookup, on libuv. */
#include "world/network.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "world/real/real.h"
#include "world/real/requests.h"

typedef struct RealStream {
    NetStream base;
    size_t queued_writes;
    uv_connect_t connecting;
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_tcp_t tcp;
        uv_pipe_t pipe;
    };
} RealStream;

typedef struct QueuedWrite {
    uv_write_t request;
    char bytes[];
} QueuedWrite;

/* Each read is used up before the next, so a thread needs one buffer. */
static const PartType read_buffer_part = {.size = NET_READ_SIZE};

static RealStream *real_stream(NetStream *stream)
{
    return CONTAINER_OF(stream, RealStream, base);
}

static size_t path_length(const NetAddress *address)
{
    return 1 + strlen(address->host + 1);
}

static int to_socket_address(const NetAddress *address, struct sockaddr_storage *out)
{
    return address->family == 4 ? uv_ip4_addr(address->host, address->port, (struct sockaddr_in *)out)
                                : uv_ip6_addr(address->host, address->port, (struct sockaddr_in6 *)out);
}

static int from_socket_address(const struct sockaddr *address, NetAddress *out)
{
    if (address->sa_family != AF_INET && address->sa_family != AF_INET6)
        return -EAFNOSUPPORT;
    out->family = address->sa_family == AF_INET ? 4 : 6;
    out->port = ntohs(out->family == 4 ? ((const struct sockaddr_in *)address)->sin_port
                                       : ((const struct sockaddr_in6 *)address)->sin6_port);
    return uv_ip_name(address, out->host, sizeof out->host);
}

static void free_stream(uv_handle_t *handle)
{
    free(handle->data);
}

static void stream_close(NetStream *base, bool reset)
{
    RealStream *stream = real_stream(base);
    real_flush(stream->handle.loop->data);
    if (reset && stream->handle.type == UV_TCP) {
        struct linger at_once = {.l_onoff = 1};
        setsockopt(base->descriptor, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    }
    uv_close(&stream->handle, free_stream);
}

static int new_stream(World *world, bool is_tcp, RealStream **out)
{
    uv_loop_t *uv = real_uv(world);
    if (!uv)
        return -errno;
    real_flush(world);
    RealStream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return -ENOMEM;
    /* Neither makes a socket yet, so neither fails. */
    if (is_tcp)
        uv_tcp_init(uv, &stream->tcp);
    else
        uv_pipe_init(uv, &stream->pipe, 0);
    stream->handle.data = stream;
    *out = stream;
    return 0;
}

/* Hands the stream over, or closes it if `status` is an error. */
static int finish_stream(RealStream *stream, int status, NetStream **out)
{
    if (status < 0) {
        stream_close(&stream->base, false);
        return status;
    }
    if (uv_fileno(&stream->handle, &stream->base.descriptor) < 0)
        stream->base.descriptor = -1;
    *out = &stream->base;
    return 0;
}

static void on_connection(uv_stream_t *handle, int status)
{
    RealStream *listener = handle->data, *client;
    NetStream *accepted = NULL;
    if (status == 0)
        status = new_stream(handle->loop->data, handle->type == UV_TCP, &client);
    if (status == 0)
        status = finish_stream(client, uv_accept(handle, &client->stream), &accepted);
    listener->base.events->accepted(&listener->base, status, accepted);
}

static int bind_stream(RealStream *stream, const NetAddress *address, int flags)
{
    if (!address->family)
        return uv_pipe_bind2(&stream->pipe, address->host, path_length(address), 0);
    struct sockaddr_storage storage;
    int status = to_socket_address(address, &storage);
    unsigned options = (flags & NET_IPV6_ONLY && address->family == 6 ? UV_TCP_IPV6ONLY : 0) |
                       (flags & NET_REUSE_PORT ? UV_TCP_REUSEPORT : 0);
    return status < 0 ? status : uv_tcp_bind(&stream->tcp, (struct sockaddr *)&storage, options);
}

static int stream_listen(World *world, const NetAddress *address, int backlog, int flags, NetStream **listener)
{
    RealStream *stream;
    int status = new_stream(world, address->family, &stream);
    if (status < 0)
        return status;
    status = bind_stream(stream, address, flags);
    if (status == 0 && !(flags & NET_BIND_ONLY))
        status = uv_listen(&stream->stream, backlog, on_connection);
    else if (status == 0 && address->family) /* libuv keeps EADDRINUSE for the next call. */
        status = uv_tcp_getsockname(&stream->tcp, &(struct sockaddr){0}, &(int){sizeof(struct sockaddr)});
    return finish_stream(stream, status, listener);
}

static int stream_start_listening(NetStream *stream, int backlog)
{
    return uv_listen(&real_stream(stream)->stream, backlog, on_connection);
}

static void on_connect(uv_connect_t *request, int status)
{
    RealStream *stream = request->handle->data;
    if (!uv_is_closing(&stream->handle))
        stream->base.events->connected(&stream->base, status);
}

static int start_connecting(RealStream *stream, const NetAddress *to, const NetAddress *from)
{
    if (!to->family)
        return uv_pipe_connect2(&stream->connecting, &stream->pipe, to->host, path_length(to), 0, on_connect);
    struct sockaddr_storage storage;
    int status = to_socket_address(to, &storage);
    if (status == 0 && from)
        status = bind_stream(stream, from, 0);
    return status < 0 ? status
                      : uv_tcp_connect(&stream->connecting, &stream->tcp, (struct sockaddr *)&storage, on_connect);
}

static int stream_connect(World *world, const NetAddress *to, const NetAddress *from, Cause cause, NetStream **out)
{
    RealStream *stream;
    int status = new_stream(world, to->family, &stream);
    return status < 0 ? status : finish_stream(stream, start_connecting(stream, to, from), out);
}

static int stream_open(World *world, int descriptor, NetStream **out)
{
    /* libuv aborts on what epoll will not watch. */
    uv_handle_type type = uv_guess_handle(descriptor);
    if (type != UV_TCP && type != UV_NAMED_PIPE && type != UV_TTY)
        return -EINVAL;
    RealStream *stream;
    int status = new_stream(world, type == UV_TCP, &stream);
    if (status < 0)
        return status;
    status = type == UV_TCP ? uv_tcp_open(&stream->tcp, descriptor) : uv_pipe_open(&stream->pipe, descriptor);
    return finish_stream(stream, status, out);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    World *world = handle->loop->data;
    *buffer = uv_buf_init(parts_get(&world->parts, &read_buffer_part), NET_READ_SIZE);
}

static void on_read(uv_stream_t *handle, ssize_t length, const uv_buf_t *buffer)
{
    RealStream *stream = handle->data;
    if (length < 0)
        uv_read_stop(handle);
    if (length != 0)
        stream->base.events->read(&stream->base, buffer->base, length);
}

static int stream_set_reading(NetStream *base, bool reading)
{
    uv_stream_t *stream = &real_stream(base)->stream;
    return reading ? uv_read_start(stream, lend_buffer, on_read) : uv_read_stop(stream);
}

static void on_written(uv_write_t *request, int status)
{
    RealStream *stream = request->handle->data;
    free(request);
    if (--stream->queued_writes == 0 && !uv_is_closing(&stream->handle))
        stream->base.events->drained(&stream->base, status);
}

/* Script may change or detach its buffers at any time, so what has to wait is copied. */
static ssize_t queue_write(RealStream *stream, const struct iovec *pieces, size_t count, size_t skipped, size_t length)
{
    QueuedWrite *write = malloc(sizeof *write + length);
    if (!write)
        return -ENOMEM;
    char *end = write->bytes;
    for (size_t i = 0; i < count; i++) {
        size_t gone = skipped < pieces[i].iov_len ? skipped : pieces[i].iov_len;
        skipped -= gone;
        end = mempcpy(end, (const char *)pieces[i].iov_base + gone, pieces[i].iov_len - gone);
    }
    uv_buf_t buffer = {.base = write->bytes, .len = length};
    int status = uv_write(&write->request, &stream->stream, &buffer, 1, on_written);
    if (status < 0) {
        free(write);
        return status;
    }
    stream->queued_writes++;
    return (ssize_t)length;
}

static ssize_t stream_write(NetStream *base, const struct iovec *pieces, size_t count)
{
    RealStream *stream = real_stream(base);
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].iov_len;
    if (length == 0)
        return stream->queued_writes ? (ssize_t)uv_stream_get_write_queue_size(&stream->stream) + 1 : 0;
    real_flush(stream->handle.loop->data);
    /* libuv documents that uv_buf_t is laid out as an iovec. */
    int sent = stream->queued_writes ? 0 : uv_try_write(&stream->stream, (const uv_buf_t *)pieces, (unsigned)count);
    if (sent == UV_EAGAIN)
        sent = 0;
    if (sent < 0)
        return sent;
    return (size_t)sent == length ? 0 : queue_write(stream, pieces, count, (size_t)sent, length - (size_t)sent);
}

static int stream_shutdown(NetStream *stream)
{
    real_flush(real_stream(stream)->handle.loop->data);
    return shutdown(stream->descriptor, SHUT_WR) < 0 ? -errno : 0;
}

static int stream_address(NetStream *stream, bool remote, NetAddress *address)
{
    struct sockaddr_storage storage = {0};
    struct sockaddr *found = (struct sockaddr *)&storage;
    socklen_t length = sizeof storage;
    if (remote ? getpeername(stream->descriptor, found, &length) : getsockname(stream->descriptor, found, &length))
        return -errno;
    return from_socket_address(found, address);
}

static int set_socket_option(const NetStream *stream, int level, int name, int value)
{
    return setsockopt(stream->descriptor, level, name, &value, sizeof value) < 0 ? -errno : 0;
}

static int stream_set_option(NetStream *base, NetOption option, int value)
{
    RealStream *stream = real_stream(base);
    if (option == NET_TAKES_DESCRIPTORS && stream->handle.type == UV_NAMED_PIPE)
        stream->pipe.ipc = value;
    if (option == NET_TAKES_DESCRIPTORS || stream->handle.type != UV_TCP)
        return 0;
    switch (option) {
    case NET_NO_DELAY:
        return uv_tcp_nodelay(&stream->tcp, value);
    case NET_KEEP_ALIVE:
        return value ? uv_tcp_keepalive(&stream->tcp, value > 0, (unsigned)value)
                     : set_socket_option(base, SOL_SOCKET, SO_KEEPALIVE, 1);
    case NET_PROBE_INTERVAL:
        return set_socket_option(base, IPPROTO_TCP, TCP_KEEPINTVL, value);
    case NET_PROBE_COUNT:
        return set_socket_option(base, IPPROTO_TCP, TCP_KEEPCNT, value);
    default:
        /* An IPv6 socket has both, and an IPv4 socket refuses the first. */
        set_socket_option(base, IPPROTO_IPV6, IPV6_TCLASS, value);
        return set_socket_option(base, IPPROTO_IP, IP_TOS, value);
    }
}

static int stream_lend_descriptor(NetStream *stream)
{
    return stream->descriptor;
}

static int stream_send(NetStream *stream, NetStream *sent, char byte)
{
    int descriptor = sent->descriptor;
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof descriptor)];
    } control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    real_flush(real_stream(stream)->handle.loop->data);
    return sendmsg(stream->descriptor, &message, MSG_NOSIGNAL) < 0 ? -errno : 0;
}

static int stream_take(NetStream *base, NetStream **taken)
{
    RealStream *channel = real_stream(base), *carrier;
    if (channel->handle.type != UV_NAMED_PIPE || uv_pipe_pending_count(&channel->pipe) == 0)
        return -EAGAIN;
    int status = new_stream(channel->handle.loop->data, uv_pipe_pending_type(&channel->pipe) == UV_TCP, &carrier);
    return status < 0 ? status : finish_stream(carrier, uv_accept(&channel->stream, &carrier->stream), taken);
}

static void resolve_name(WorldWork *work)
{
    NetLookup *lookup = CONTAINER_OF(work, NetLookup, work);
    int family = lookup->family == 4 ? AF_INET : lookup->family == 6 ? AF_INET6 : AF_UNSPEC;
    struct addrinfo *found, hints = {.ai_family = family, .ai_socktype = SOCK_STREAM, .ai_flags = lookup->hints};
    int status = getaddrinfo(lookup->name, NULL, &hints, &found);
    if (status != 0) {
        bool is_unknown = status == EAI_NONAME || status == EAI_NODATA || status == EAI_ADDRFAMILY;
        lookup->failure = is_unknown ? "ENOTFOUND" : status == EAI_AGAIN ? "EAI_AGAIN" : "EAI_FAIL";
        return;
    }
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        NetAddress address;
        if (from_socket_address(each->ai_addr, &address) == 0)
            bytes_append(&lookup->addresses, &address, sizeof address);
    }
    freeaddrinfo(found);
}

static int start_lookup(World *world, NetLookup *lookup)
{
    real_flush(world);
    lookup->work.run = resolve_name;
    return world->core->work(world, &lookup->work);
}

const WorldNetwork real_network = {
    .listen = stream_listen,
    .connect = stream_connect,
    .open = stream_open,
    .start_listening = stream_start_listening,
    .lend_descriptor = stream_lend_descriptor,
    .send_stream = stream_send,
    .take_stream = stream_take,
    .set_reading = stream_set_reading,
    .write = stream_write,
    .shutdown = stream_shutdown,
    .close = stream_close,
    .address = stream_address,
    .set_option = stream_set_option,
    .lookup = start_lookup,
    .request = real_request,
    .resume = real_request_resume,
    .cancel = real_request_cancel,
};
