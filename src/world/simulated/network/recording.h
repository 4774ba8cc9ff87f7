/* The outside, as the file given to `--har` recorded it. lib/web/fetch/har.ts reads the file. */
#pragma once

#include "base/http_parser.h"
#include "world/network.h"

/* Whether the file has requests to the host; on that port, unless it is 0. */
bool recording_has_host(World *world, const char *host, int port);

/* Stops the run, because it tried to reach `place` and no recording stands in. */
void recording_refuse(World *world, const char *place);

/* The far end of a connection to a recorded server. Zeroed, with `port` set, it is ready. */
typedef struct RecordedServer {
    int port;
    HttpParser parser;
    Bytes url, body;
    bool is_conditional;
} RecordedServer;

/* Appends the answers to the requests that `bytes` complete. False if the server then closes the connection. */
bool recorded_server_receive(World *world, RecordedServer *server, const void *bytes, size_t length, Bytes *answers);
void recorded_server_free(RecordedServer *server);

int recording_request(World *world, NetRequest *request, bool wait);
void recording_request_cancel(NetRequest *request);
void recording_request_resume(NetRequest *request);
