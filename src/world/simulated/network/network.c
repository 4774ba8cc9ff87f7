/* The simulated network's addresses: a machine with only loopback, and recordings for all that is outside. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/save.h"
#include "loop/loop.h"
#include "world/simulated/faults.h"
#include "world/simulated/files/overlay.h"
#include "world/simulated/files/pipes.h"
#include "world/simulated/files/socket_files.h"
#include "world/simulated/network/streams.h"
#include "world/simulated/process.h"

/* Linux's range of ephemeral ports. */
enum { FIRST_PORT = 32768, PORT_COUNT = 28232 };

/* No server has a port under this, so tests use those to be refused. */
enum { FIRST_SERVICE = 20 };

/* What every recorded name resolves to. RFC 2544 sets it aside for tests. */
#define RECORDED_ADDRESS "198.18.0.1"
#define MAPPED_PREFIX "::ffff:"

typedef struct Network {
    Link listeners, clients;
    uint64_t ports_given;
    Table ports;   /* All that have been listened on. */
    Bytes refused; /* Of int: the others, each time that one has refused a connection. */
    uint64_t named_ports, answers;
} Network;

static void free_network(void *part)
{
    table_free(&((Network *)part)->ports);
    bytes_free(&((Network *)part)->refused);
}

static const PartType network_part = {.size = sizeof(Network), .free = free_network};

static Network *network_of(World *world)
{
    Network *network = sim_part(world, &network_part);
    if (network && !list_is_linked(&network->listeners)) {
        list_init(&network->listeners);
        list_init(&network->clients);
    }
    return network;
}

NetworkState sim_network_state(World *world)
{
    Network *network = network_of(world);
    if (!network)
        return (NetworkState){0};
    NetworkState state = {!list_is_empty(&network->listeners), .answers = network->answers,
                          .named_ports = network->named_ports};
    for (size_t i = BYTES_COUNT(&network->refused, int); i-- > 0;) {
        int port = BYTES_ITEMS(&network->refused, int)[i];
        state.missing_port = table_find(&network->ports, (uint64_t)port) ? state.missing_port : port;
    }
    return state;
}

void sim_network_list_ports(World *world, Bytes *addresses)
{
    Network *network = network_of(world);
    for (Link *link = network ? network->listeners.next : NULL; link && link != &network->listeners;
         link = link->next) {
        const NetAddress *address = &CONTAINER_OF(link, SimStream, link)->local;
        if (address->family)
            bytes_append(addresses, address, sizeof *address);
    }
}

SimStream *sim_network_unanswered(World *world)
{
    Network *network = network_of(world);
    for (Link *link = network ? network->clients.next : NULL; link && link != &network->clients; link = link->next) {
        SimStream *client = CONTAINER_OF(link, SimStream, client_link);
        NetStream *base = &first_holder(client)->base;
        if (holder_of(base)->world == world && client->awaits_answer && base->events && base->events->is_awaited &&
            base->events->is_awaited(base))
            return client;
    }
    return NULL;
}

static NetAddress make_address(int family, const char *prefix, const char *host, int port)
{
    NetAddress address = {.family = family, .port = port};
    snprintf(address.host, sizeof address.host, "%s%.64s", prefix, host);
    return address;
}

/* Spells the address in the one way that the system would, and takes IPv4 out of IPv6. */
static bool normalize(NetAddress *address)
{
    if (!address->family)
        return true;
    struct in6_addr bytes;
    int family = address->family == 4 ? AF_INET : AF_INET6;
    if (inet_pton(family, address->host, &bytes) != 1)
        return false;
    *address = (NetAddress){.family = address->family, .port = address->port};
    if (family == AF_INET || !IN6_IS_ADDR_V4MAPPED(&bytes))
        return inet_ntop(family, &bytes, address->host, sizeof address->host);
    address->family = 4;
    return inet_ntop(AF_INET, bytes.s6_addr + 12, address->host, sizeof address->host);
}

static const char *loopback(int family)
{
    return family == 6 ? "::1" : "127.0.0.1";
}

static bool is_wildcard(const NetAddress *address)
{
    return address->family && strcmp(address->host, address->family == 4 ? "0.0.0.0" : "::") == 0;
}

static bool is_local(const NetAddress *address)
{
    return !address->family || is_wildcard(address) || strncmp(address->host, "127.", 4) == 0 ||
           strcmp(address->host, "::1") == 0;
}

/* A Unix socket that is not abstract. */
static bool is_file(const NetAddress *address)
{
    return !address->family && address->host[0];
}

/* Whether something bound to `bound` gets what is sent to `to`. */
static bool covers(const NetAddress *bound, int flags, const NetAddress *to)
{
    if (bound->port != to->port)
        return false;
    if (bound->family == to->family)
        return is_wildcard(bound) || memcmp(bound->host, to->host, sizeof to->host) == 0;
    return bound->family == 6 && to->family == 4 && is_wildcard(bound) && !(flags & NET_IPV6_ONLY);
}

/* The listener that gets what is sent to the address, or that one bound there would take from. */
static SimStream *find_listener(Network *network, const NetAddress *address, int flags)
{
    LIST_EACH (link, &network->listeners) {
        SimStream *listener = CONTAINER_OF(link, SimStream, link);
        if (covers(&listener->local, listener->flags, address) || covers(address, flags, &listener->local))
            return listener;
    }
    return NULL;
}

/* It is found by its file, whatever that has come to be called. Sets `*error` if there is no such socket. */
static SimStream *find_file_listener(World *world, Network *network, const char *path, int *error)
{
    int64_t file = socket_file_find(world, path);
    *error = file < 0 ? (int)file : -ECONNREFUSED;
    LIST_EACH (link, &network->listeners) {
        SimStream *listener = CONTAINER_OF(link, SimStream, link);
        if (is_file(&listener->local) && listener->file == file)
            return listener;
    }
    return NULL;
}

/* Whether a server of the real machine listens on this file. Reading the table disturbs none. */
static bool is_real_servers(const char *path)
{
    enum { LISTENS = 0x10000 };
    struct stat wanted, listed;
    Bytes table = {0};
    if (stat(path, &wanted) == 0)
        load_file("/proc/net/unix", &table);
    bool found = false;
    /* A line is "number: references protocol flags type state inode path". */
    for (char *rest, *line = strtok_r((char *)bytes_text(&table), "\n", &rest); line && !found;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *name = strchr(line, '/');
        const char *flags = strchr(line, ' ');
        for (int i = 0; flags && i < 2; i++)
            flags = strchr(flags + 1, ' ');
        found = name && flags && strtoul(flags, NULL, 16) & LISTENS && stat(name, &listed) == 0 &&
                listed.st_dev == wanted.st_dev && listed.st_ino == wanted.st_ino;
    }
    bytes_free(&table);
    return found;
}

static int free_port(World *world, Network *network, NetAddress address)
{
    uint64_t start = hash_scramble(sim_options(world)->bounds.seed + 1) % PORT_COUNT;
    for (int tries = 0; tries < PORT_COUNT; tries++) {
        address.port = FIRST_PORT + (int)((start + network->ports_given++) % PORT_COUNT);
        if (!find_listener(network, &address, 0))
            return address.port;
    }
    return -EADDRINUSE;
}

static int stream_listen(World *world, const NetAddress *wanted, int backlog, int flags, NetStream **out)
{
    Network *network = network_of(world);
    NetAddress address = *wanted;
    if (!network || !process_take_turn(world, "a call of listen"))
        return -ENOMEM;
    if (!normalize(&address) || !is_local(&address))
        return -EADDRNOTAVAIL;
    if (address.family && !address.port && (address.port = free_port(world, network, address)) < 0)
        return address.port;
    int64_t file = is_file(&address) ? socket_file_create(world, address.host) : 0;
    if (file < 0)
        return (int)file;
    const SimStream *rival = is_file(&address) ? NULL : find_listener(network, &address, flags);
    if (rival && !(rival->flags & flags & NET_REUSE_PORT))
        return -EADDRINUSE;
    SimStream *listener = sim_stream_new(world);
    if (!listener)
        return -ENOMEM;
    if (address.family)
        table_put(&network->ports, (uint64_t)address.port);
    network->named_ports |= address.family && wanted->port ? sim_port_bit(wanted->port) : 0;
    listener->is_listener = true;
    listener->local = address;
    listener->flags = flags;
    listener->file = file;
    list_append(&network->listeners, &listener->link);
    Holder *holder = first_holder(listener);
    holder->has_bound = true;
    holder->reading = !(flags & NET_BIND_ONLY);
    *out = &holder->base;
    return 0;
}

/* How an address looks to a listener, which may take IPv4 as IPv6. */
static NetAddress seen_by(const SimStream *listener, const NetAddress *address)
{
    bool is_mapped = listener->local.family != address->family;
    return is_mapped ? make_address(6, MAPPED_PREFIX, address->host, address->port) : *address;
}

/* As on Linux, the connection is whole before either side hears of it. */
static int join_listener(SimStream *client, SimStream *listener)
{
    SimStream *server = sim_stream_new(listener->world);
    if (!server)
        return -ENOMEM;
    server->local = seen_by(listener, &client->remote);
    server->remote = seen_by(listener, &client->local);
    server->connection = client->connection;
    server->connected_at = sim_sent(client->world, NULL);
    server->peer = client;
    client->peer = server;
    list_append(&listener->backlog, &server->link);
    sim_stream_update(listener);
    return 0;
}

static int join_recording(SimStream *client)
{
    client->server = calloc(1, sizeof *client->server);
    if (!client->server)
        return -ENOMEM;
    client->server->port = client->remote.port;
    first_holder(client)->base.is_recorded = true;
    return 0;
}

static int join(World *world, Network *network, SimStream *client)
{
    const NetAddress *to = &client->remote;
    int error = -ECONNREFUSED;
    SimStream *listener = is_file(to)    ? find_file_listener(world, network, to->host, &error)
                          : is_local(to) ? find_listener(network, to, 0)
                                         : NULL;
    int sites = FAULT_AT_OPEN | (to->family ? FAULT_AT_CONNECT : 0);
    if ((client->error = sim_fault(world, client->connection, sites, false).error)) {
        client->input_ended = client->output_ended = true;
        return 0;
    }
    if (listener)
        return join_listener(client, listener);
    if (to->family && (strcmp(to->host, RECORDED_ADDRESS) == 0 || recording_has_host(world, to->host, to->port)))
        return join_recording(client);
    if (is_file(to) && error == -ECONNREFUSED && !sim_options(world)->is_replay && is_real_servers(to->host)) {
        sim_refuse(world, "a simulation cannot reach the server at %s; start a stand-in inside the program", to->host);
        return -ENETUNREACH;
    }
    if (is_local(to)) {
        if (to->family && to->port >= FIRST_SERVICE && !table_find(&network->ports, (uint64_t)to->port))
            bytes_append(&network->refused, &to->port, sizeof(int));
        client->error = error;
        client->input_ended = client->output_ended = true;
        return 0;
    }
    char place[sizeof to->host + 32];
    snprintf(place, sizeof place, "%s port %d", to->host, to->port);
    recording_refuse(world, place);
    return -ENETUNREACH;
}

static int give_addresses(World *world, Network *network, SimStream *client, NetAddress to, const NetAddress *from)
{
    NetAddress local = from ? *from : (NetAddress){0};
    if (!normalize(&to) || !normalize(&local) || !is_local(&local))
        return -EADDRNOTAVAIL;
    if (is_wildcard(&to))
        to = make_address(to.family, "", loopback(to.family), to.port);
    if (to.family && (!from || is_wildcard(&local)))
        local = make_address(to.family, "", loopback(to.family), local.port);
    if (to.family && !local.port)
        local.port = free_port(world, network, local);
    client->local = local;
    client->remote = to;
    return local.port < 0 ? -EADDRNOTAVAIL : 0;
}

static int stream_connect(World *world, const NetAddress *to, const NetAddress *from, Cause cause, NetStream **out)
{
    Network *network = network_of(world);
    SimStream *client = network && process_take_turn(world, "a call of connect") ? sim_stream_new(world) : NULL;
    if (!client)
        return -ENOMEM;
    Holder *holder = first_holder(client);
    int status = give_addresses(world, network, client, *to, from);
    client->connection = cause;
    stream_describe_connecting(client);
    if (status == 0)
        status = join(world, network, client);
    if (status < 0) {
        sim_stream_close(&holder->base, false);
        return status;
    }
    /* A page cannot tell a slow connection from a slow answer, so that is no event of its own. */
    holder->connecting = client->error || world->loop->scope == SCOPE_NODE;
    client->awaits_answer = true;
    client->answer_count = &network->answers;
    list_append(&network->clients, &client->client_link);
    holder->base.output_cause = cause;
    sim_stream_update(client);
    *out = &holder->base;
    return holder->connecting ? 0 : NET_CONNECTED;
}

static int stream_set_reading(NetStream *base, bool reading)
{
    return base->descriptor >= 0 ? pipe_stream_set_reading(base, reading) : sim_stream_set_reading(base, reading);
}

static ssize_t stream_write(NetStream *base, const struct iovec *pieces, size_t count)
{
    if (base->descriptor >= 0)
        return pipe_stream_write(base, pieces, count);
    /* A descriptor's holder is used by a file operation, which has had its turn. */
    return !base->events || process_take_turn(holder_of(base)->world, "a write to a socket")
               ? sim_stream_write(base, pieces, count)
               : -EBADF;
}

static int stream_shutdown(NetStream *base)
{
    return base->descriptor >= 0 ? pipe_stream_shutdown(base) : sim_stream_shutdown(base);
}

/* Only a pipe has a descriptor. */
static int start_listening(NetStream *base, int backlog)
{
    return base->descriptor < 0 && holder_of(base)->stream->is_listener ? sim_stream_set_reading(base, true) : -EINVAL;
}

static int lend_descriptor(NetStream *base)
{
    if (base->descriptor >= 0)
        return base->descriptor;
    Holder *holder = holder_of(base), *copy;
    Overlay *overlay = overlay_of(holder->world);
    if (holder->descriptor >= 0)
        return holder->descriptor;
    if (!overlay || !(copy = sim_stream_hold(holder->stream, holder->world)))
        return -ENOMEM;
    OpenFile file = {overlay_new_device(overlay, DEVICE_PIPE), .socket = &copy->base, .flags = O_RDWR};
    if ((holder->descriptor = overlay_add_descriptor(overlay, file, FIRST_DESCRIPTOR)) < 0)
        sim_stream_close(&copy->base, false);
    return holder->descriptor;
}

static int stream_open(World *world, int descriptor, NetStream **out)
{
    Overlay *overlay = overlay_of(world);
    const OpenFile *file = overlay ? overlay_open_file(overlay, descriptor) : NULL;
    if (!file || !file->socket)
        return pipe_stream_open(world, descriptor, out);
    Holder *holder = sim_stream_hold(holder_of(file->socket)->stream, world);
    if (!holder)
        return -ENOMEM;
    holder->descriptor = descriptor;
    *out = &holder->base;
    return 0;
}

static int send_stream(NetStream *channel, NetStream *sent, char byte)
{
    if (channel->descriptor < 0)
        return -ENOTSUP;
    if (sent->descriptor >= 0) {
        sim_refuse(pipe_stream_world(channel), "sending a child's pipe with a message cannot be simulated");
        return -ENOTSUP;
    }
    Holder *copy = sim_stream_hold(holder_of(sent)->stream, holder_of(sent)->world);
    if (!copy)
        return -ENOMEM;
    copy->base.is_recorded = sent->is_recorded;
    int status = pipe_stream_send(channel, &copy->base, byte);
    if (status < 0)
        sim_stream_close(&copy->base, false);
    return status;
}

static int take_stream(NetStream *channel, NetStream **taken)
{
    if (channel->descriptor < 0 || !(*taken = pipe_stream_take(channel)))
        return -EAGAIN;
    holder_of(*taken)->world = pipe_stream_world(channel);
    return 0;
}

static void stream_close(NetStream *base, bool reset)
{
    if (base->descriptor >= 0) {
        pipe_stream_close(base);
        return;
    }
    const Holder *holder = holder_of(base);
    if (holder->descriptor >= 0)
        overlay_close(overlay_of(holder->world), &(FileRequest){.descriptor = holder->descriptor});
    /* libuv removes a listener's file by its name. */
    if (holder->has_bound && is_file(&holder->stream->local) && !holder->world->loop->stopped)
        socket_file_remove(holder->world, holder->stream->local.host);
    sim_stream_close(base, reset);
}

static int stream_address(NetStream *base, bool remote, NetAddress *address)
{
    if (base->descriptor >= 0)
        return -EAFNOSUPPORT;
    const SimStream *stream = holder_of(base)->stream;
    *address = remote ? stream->remote : stream->local;
    return !address->family ? -EAFNOSUPPORT : remote && stream->was_reset ? -ENOTCONN : 0;
}

/* None changes which orders can happen. */
static int stream_set_option(NetStream *stream, NetOption option, int value)
{
    return 0;
}

static bool is_in_domain(const char *name, const char *domain)
{
    size_t length = strlen(name), suffix = strlen(domain);
    return length >= suffix && strcasecmp(name + length - suffix, domain) == 0 &&
           (length == suffix || name[length - suffix - 1] == '.');
}

static void do_nothing(WorldWork *work)
{
}

/* The answer is found at once, so that a refusal can name the call. It still takes its turn in the pool. */
static int start_lookup(World *world, NetLookup *lookup)
{
    NetAddress address = make_address(4, "", RECORDED_ADDRESS, 0);
    if (is_in_domain(lookup->name, "localhost")) {
        address = make_address(lookup->family == 6 ? 6 : 4, "", loopback(lookup->family), 0);
    } else if (recording_has_host(world, lookup->name, 0)) {
        lookup->failure = lookup->family == 6 ? "ENOTFOUND" : NULL;
    } else {
        lookup->failure = "ENOTFOUND";
        if (!is_in_domain(lookup->name, "invalid")) /* RFC 6761: such a name never resolves. */
            recording_refuse(world, lookup->name);
    }
    if (!lookup->failure)
        bytes_append(&lookup->addresses, &address, sizeof address);
    lookup->work.run = do_nothing;
    return world->core->work(world, &lookup->work);
}

const WorldNetwork simulated_network = {
    .listen = stream_listen,
    .connect = stream_connect,
    .open = stream_open,
    .start_listening = start_listening,
    .lend_descriptor = lend_descriptor,
    .send_stream = send_stream,
    .take_stream = take_stream,
    .set_reading = stream_set_reading,
    .write = stream_write,
    .shutdown = stream_shutdown,
    .close = stream_close,
    .address = stream_address,
    .set_option = stream_set_option,
    .lookup = start_lookup,
    .request = recording_request,
    .resume = recording_request_resume,
    .cancel = recording_request_cancel,
};
