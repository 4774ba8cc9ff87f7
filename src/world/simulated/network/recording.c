#include "world/simulated/network/recording.h"

#include <errno.h>
#include <stdlib.h>

#include "loop/loop.h"
#include "world/simulated/faults.h"
#include "world/simulated/simulated.h"

enum { HEAD_LIMIT = 1 << 20 };

/* A page's request, whose answer comes as a head and then a body. */
typedef struct Playback {
    SimEvent event;
    World *world;
    NetRequest *request;
    Bytes answer;
    size_t head_length; /* 0 until the head has been delivered. */
    bool is_local;
} Playback;

void recording_refuse(World *world, const char *place)
{
    const char *path = sim_options(world)->har_path;
    if (path)
        sim_refuse(world, "%s has no recording of %s; record it, or run without --simulate", path, place);
    else
        sim_refuse(world, "a simulation cannot reach %s; record the answers and pass --har FILE, or run it for real",
                   place);
}

/* Calls the reader with the file's path as `argv[0]`, and frees the arguments. What it throws ends the run. */
static JSValue ask_reader(World *world, const char *name, int argc, JSValue *argv)
{
    JSContext *ctx = world->loop->ctx;
    argv[0] = JS_NewString(ctx, sim_options(world)->har_path);
    bool ok = true;
    for (int i = 0; i < argc; i++)
        ok &= !JS_IsException(argv[i]);
    JSValue result = ok ? library_call(ctx, "web/fetch/har", name, argc, argv) : JS_EXCEPTION;
    for (int i = 0; i < argc; i++)
        JS_FreeValue(ctx, argv[i]);
    if (!JS_IsException(result))
        return result;
    JSValue thrown = JS_GetException(ctx);
    const char *reason = JS_IsString(thrown) ? JS_ToCString(ctx, thrown) : NULL;
    sim_refuse(world, "cannot use %s as a HAR file: %s", sim_options(world)->har_path,
               reason ? reason : "out of memory");
    JS_FreeCString(ctx, reason);
    JS_FreeValue(ctx, thrown);
    return JS_UNDEFINED;
}

bool recording_has_host(World *world, const char *host, int port)
{
    if (!sim_options(world)->har_path)
        return false;
    JSContext *ctx = world->loop->ctx;
    JSValue argv[] = {JS_UNDEFINED, JS_NewString(ctx, host), JS_NewInt32(ctx, port)};
    return JS_ToBool(ctx, ask_reader(world, "hasHost", COUNT_OF(argv), argv));
}

/* Appends a whole HTTP response. False if there is none: the recorded request failed, or the run has been refused. */
static bool find_answer(World *world, const char *method, const char *url, int port, HttpSpan body, bool is_conditional,
                        Bytes *answer)
{
    JSContext *ctx = world->loop->ctx;
    JSValue found = JS_UNDEFINED;
    if (sim_options(world)->har_path) {
        JSValue argv[] = {JS_UNDEFINED,
                          JS_NewString(ctx, method),
                          JS_NewString(ctx, url),
                          JS_NewInt32(ctx, port),
                          values_new_bytes(ctx, body.length ? body.data : "", body.length),
                          JS_NewBool(ctx, is_conditional)};
        found = ask_reader(world, "answer", COUNT_OF(argv), argv);
    }
    if (JS_IsUndefined(found) && !world->loop->stopped) {
        Bytes place = {0};
        bytes_format(&place, "%s %s", method, url);
        recording_refuse(world, bytes_text(&place));
        bytes_free(&place);
    }
    size_t length;
    const uint8_t *bytes = JS_IsObject(found) ? values_bytes(ctx, found, &length) : NULL;
    bool ok = bytes && bytes_append(answer, bytes, length);
    JS_FreeValue(ctx, found);
    return ok;
}

/* Whether the program itself asks for a 304. */
static bool is_conditional(HttpSpan lines)
{
    HttpSpan name, value;
    while (http_next_field(&lines, &name, &value)) {
        if (http_span_is(name, "if-none-match") || http_span_is(name, "if-modified-since"))
            return true;
    }
    return false;
}

static void note_url(RecordedServer *server)
{
    HttpSpan lines = server->parser.piece, name, value, target = http_parser_text(&server->parser);
    server->url.length = server->body.length = 0;
    while (target.data[0] == '/' && !server->url.length && http_next_field(&lines, &name, &value)) {
        if (http_span_is(name, "host"))
            bytes_format(&server->url, "%s://%.*s", server->port == 443 ? "https" : "http", (int)value.length,
                         value.data);
    }
    bytes_append(&server->url, target.data, target.length);
}

bool recorded_server_receive(World *world, RecordedServer *server, const void *bytes, size_t length, Bytes *answers)
{
    HttpParser *parser = &server->parser;
    parser->head_limit = HEAD_LIMIT;
    if (!http_parser_feed(parser, bytes, length))
        return false;
    for (;;) {
        switch (http_parser_next(parser)) {
        case HTTP_WAIT:
            return true;
        case HTTP_HEAD:
            note_url(server);
            server->is_conditional = is_conditional(parser->piece);
            if (parser->head.has_expect)
                bytes_append_text(answers, "HTTP/1.1 100 Continue\r\n\r\n");
            break;
        case HTTP_BODY:
            bytes_append(&server->body, parser->piece.data, parser->piece.length);
            break;
        case HTTP_END:
            if (!find_answer(world, http_methods[parser->head.method], bytes_text(&server->url), server->port,
                             (HttpSpan){server->body.data, server->body.length}, server->is_conditional, answers) ||
                !parser->head.keep_alive)
                return false;
            break;
        case HTTP_ERROR:
            sim_refuse(world,
                       "the program sent something other than HTTP to the outside, which no HAR file can answer");
            return false;
        }
    }
}

void recorded_server_free(RecordedServer *server)
{
    bytes_free(&server->parser.input);
    bytes_free(&server->url);
    bytes_free(&server->body);
}

void recording_request_cancel(NetRequest *request)
{
    Playback *playback = request->transfer;
    sim_event_cancel(&playback->event);
    bytes_free(&playback->answer);
    free(playback);
}

/* A recorded body comes in one piece, so it never has to wait. */
void recording_request_resume(NetRequest *request)
{
}

/* Returns true if more is to come. */
static bool play_next(Playback *playback)
{
    NetRequest *request = playback->request;
    Bytes *answer = &playback->answer;
    if (answer->length && !playback->head_length) {
        playback->head_length =
            (size_t)((char *)memmem(answer->data, answer->length, "\r\n\r\n", 4) - answer->data) + 4;
        request->head(request, answer->data, playback->head_length - 2);
        return true;
    }
    if (answer->length > playback->head_length)
        request->data(request, answer->data + playback->head_length, answer->length - playback->head_length);
    bool succeeded = answer->length || playback->is_local;
    recording_request_cancel(request);
    request->ended(request, succeeded ? NULL : "the recorded request failed");
    return false;
}

static void await_arrival(Playback *playback)
{
    playback->event.cause = playback->request->cause;
    sim_event_ready(playback->world, &playback->event);
}

static void deliver_playback(SimEvent *event)
{
    Playback *playback = CONTAINER_OF(event, Playback, event);
    NetRequest *request = playback->request;
    int sites = FAULT_AT_TRANSFER | (playback->head_length ? 0 : FAULT_AT_CONNECT);
    int error = request->may_fault ? sim_fault(playback->world, event->cause, sites, false).error : 0;
    if (error) {
        recording_request_cancel(request);
        request->ended(request, strerror(-error));
    } else if (play_next(playback)) {
        await_arrival(playback);
    }
}

int recording_request(World *world, NetRequest *request, bool wait)
{
    Playback *playback = malloc(sizeof *playback);
    if (!playback)
        return -ENOMEM;
    *playback =
        (Playback){.event.deliver = deliver_playback, .world = world, .request = request, .is_local = !request->url};
    playback->event.joins_poll = request->may_be_preloaded;
    request->transfer = playback;
    if (request->url)
        find_answer(world, request->method, request->url, 0, (HttpSpan){request->body, request->body_length},
                    is_conditional((HttpSpan){request->headers, strlen(request->headers)}), &playback->answer);
    if (!wait)
        await_arrival(playback);
    else if (play_next(playback))
        play_next(playback);
    return 0;
}
