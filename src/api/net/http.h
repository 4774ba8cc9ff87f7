/* What the files of the `http` binding share, with each other and with sockets. */
#pragma once

#include "base/http_parser.h"
#include "engine/values.h"

/* The properties of messages that C reads or sets. */
typedef enum HttpName {
    HTTP_LINES,
    HTTP_URL,
    HTTP_METHOD,
    HTTP_STATUS,
    HTTP_REASON,
    HTTP_MAJOR,
    HTTP_MINOR,
    HTTP_VERSION,
    HTTP_READABLE_STATE,
    HTTP_FIELDS,
    HTTP_HEADER,
    HTTP_SEND_DATE,
    HTTP_SHOULD_KEEP_ALIVE,
    HTTP_KEEP_ALIVE_LINE,
    HTTP_MOST_REQUESTS_REACHED,
    HTTP_LAST,
    HTTP_AGENT,
    HTTP_HAS_BODY,
    HTTP_CONTENT_LENGTH,
    HTTP_MAY_CHUNK,
    HTTP_CHUNKED,
    HTTP_REMOVED_CONNECTION,
    HTTP_REMOVED_LENGTH,
    HTTP_REMOVED_CODING,
    HTTP_NAME_COUNT,
} HttpName;

typedef struct Http {
    JSContext *ctx;
    JSAtom names[HTTP_NAME_COUNT];
    char date_line[96];
    int64_t date_second;
} Http;

/* The binding has made it. */
Http *http_of(JSContext *ctx);

JSValue http_latin1(JSContext *ctx, HttpSpan span);

/* Whether it is a parser, with an exception if not. */
bool http_check_parser(JSContext *ctx, JSValueConst value);

/* False, with an exception, if memory ran out. */
bool http_feed(JSContext *ctx, JSValueConst parser, const void *bytes, size_t length);

/* Adds the functions that read and write header lines. */
bool http_define_fields(JSContext *ctx, JSValueConst binding);

/* What formatting came across. */
enum {
    FOUND_CONNECTION = 1,
    FOUND_CLOSE = 2,
    FOUND_CODING = 4,
    FOUND_CHUNKED = 8,
    FOUND_LENGTH = 16,
    FOUND_DATE = 32,
    FOUND_EXPECT = 64,
    FOUND_TRAILER = 128,
    FOUND_KEEP_ALIVE = 256,
};

typedef struct FieldLines {
    JSContext *ctx;
    Bytes lines; /* In the engine's UTF-8. */
    int found;
    bool is_relaxed; /* Values may hold control characters. */
} FieldLines;

/* Appends a `HeaderStore`; or, if `is_plain`, an object of values or an array of names and values in turn. */
bool http_format_fields(FieldLines *formatter, JSValueConst fields, bool is_plain);

JSValue http_store_head(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
