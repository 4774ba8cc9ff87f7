/* What reports call the events of a socket. Its data is named by the write that sent it. */
#include <ctype.h>

#include "loop/loop.h"
#include "world/files.h"
#include "world/simulated/network/streams.h"

enum { LONGEST_LINE = 120, LONGEST_QUOTE = 24 };

static Description *name_action(SimStream *stream, const char *kind, Cause *name)
{
    Schedule *schedule = stream->world->schedule;
    const Loop *loop = stream->world->loop;
    *name = 0;
    if (!schedule->names.describes || !loop || loop->stopped)
        return NULL;
    *name = cause_make(kind, hash_combine(hash_text(kind), schedule->names.descriptions.count));
    names_introduce(&schedule->names, *name, kind, loop->current, loop->ctx);
    return names_description(&schedule->names, *name);
}

/* The length of "GET /path", if the text begins a request; or 0. */
static size_t measure_request(const char *text)
{
    size_t method = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-");
    if (!method || text[method] != ' ')
        return 0;
    size_t length = method + 1 + strcspn(text + method + 1, " \r\n");
    return length == LONGEST_LINE || strncmp(text + length, " HTTP/1.", strlen(" HTTP/1.")) == 0 ? length : 0;
}

static void describe_bytes(Names *names, Description *write, const char *start, size_t length)
{
    size_t plain = 0;
    while (plain < LONGEST_QUOTE && isprint((unsigned char)start[plain]))
        plain++;
    bool is_whole = plain + strspn(start + plain, "\r\n") == length;
    if (plain && (is_whole || plain >= 4))
        write->title = names_text(names, "the data \"%.*s%s\"", (int)plain, start, is_whole ? "" : "...");
    else
        write->title = names_text(names, "the %zu byte%s written", length, length == 1 ? "" : "s");
}

Cause stream_name_write(SimStream *writer, const struct iovec *pieces, size_t count)
{
    Cause name;
    Description *write = name_action(writer, "sending", &name);
    if (!write)
        return 0;
    char start[LONGEST_LINE + 1] = "";
    size_t length = 0;
    for (size_t i = 0; i < count; length += pieces[i++].iov_len) {
        size_t room = length < LONGEST_LINE ? LONGEST_LINE - length : 0;
        if (room && pieces[i].iov_len)
            memcpy(start + length, pieces[i].iov_base, room < pieces[i].iov_len ? room : pieces[i].iov_len);
    }

    Names *names = &writer->world->schedule->names;
    bool is_client = writer->answer_count;
    size_t request = is_client ? measure_request(start) : 0;
    const char *exchange = request ? names_text(names, "%.*s", (int)request, start) : writer->exchange;
    write->operand = exchange;
    if (request)
        write->title = "the request";
    else if (exchange && strncmp(start, "HTTP/1.", strlen("HTTP/1.")) == 0)
        write->title = "the response to";
    else if (exchange)
        write->title = is_client ? "more of the request" : "more of the response to";
    else
        describe_bytes(names, write, start, length);
    bool switches_protocol = strncmp(start, "HTTP/1.1 101", strlen("HTTP/1.1 101")) == 0;
    writer->exchange = switches_protocol ? NULL : exchange;
    if (writer->peer)
        writer->peer->exchange = writer->exchange;
    return name;
}

Cause stream_name_end(SimStream *closer)
{
    Cause name;
    Description *end = name_action(closer, "ending", &name);
    if (end)
        end->title = closer->answer_count ? "the client's end of the connection" : "the server's end of the connection";
    return name;
}

void stream_describe_input(const Holder *holder)
{
    const SimStream *reader = holder->stream;
    const Names *names = &holder->world->schedule->names;
    Cause source = reader->input_end;
    if (reader->is_listener)
        source = CONTAINER_OF(reader->backlog.next, SimStream, link)->connection;
    else if (reader->taken < reader->inbox.length && reader->writes_passed < BYTES_COUNT(&reader->writes, Write))
        source = BYTES_ITEMS(&reader->writes, Write)[reader->writes_passed].name;
    Description *input = names_description(names, holder->input.cause);
    const Description *sent = names_description(names, source);
    if (input && sent)
        *input = *sent;
    if (input && reader->is_listener)
        input->title = "the server's accepting of the connection";
}

void stream_describe_connecting(SimStream *client)
{
    Names *names = &client->world->schedule->names;
    Description *connecting = names_description(names, client->connection);
    if (connecting)
        connecting->operand = client->remote.family ? names_text(names, "to port %d", client->remote.port)
                                                    : names_text(names, "to %s", file_base_name(client->remote.host));
}
