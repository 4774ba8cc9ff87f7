/* HTTP/1.1 framing, after RFC 9112. It accepts what Node's parser does, and refuses the rest with its codes.
 *
 * Bytes are fed in, and events are pulled out, so nothing calls back and pausing is simply not pulling. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/bytes.h"

typedef enum HttpEvent {
    HTTP_WAIT, /* All that was fed has been used. */
    HTTP_HEAD, /* `piece` has the header lines. */
    HTTP_BODY, /* `piece` has some of the body. */
    HTTP_END,  /* `piece` has the trailer lines. */
    HTTP_ERROR,
} HttpEvent;

/* It points into the parser, and lasts until the next feed. */
typedef struct HttpSpan {
    const char *data;
    size_t length;
} HttpSpan;

/* What the head of a message says. */
typedef struct HttpHead {
    int method; /* An index into http_methods. */
    int status;
    int major, minor;
    size_t text_start, text_length; /* See http_parser_text. */
    size_t field_count;
    int keep_alive_seconds; /* As a Keep-Alive field has it, if `has_keep_alive_field`. */
    bool keep_alive, upgrade, has_host, has_expect, has_keep_alive_field;
    bool has_length, has_coding, chunked, has_upgrade_field;
    bool says_close, says_keep_alive, says_upgrade;
} HttpHead;

/* Node's `httpValidation`. lib/node/http/validation.ts has the same. */
typedef enum HttpLeniency {
    HTTP_STRICT,
    HTTP_RELAXED,  /* A value may hold control characters. */
    HTTP_INSECURE, /* Also bare line feeds, folded values, any version, and framing that is ambiguous. */
} HttpLeniency;

/* Zeroed, with the first four fields set, it is ready. */
typedef struct HttpParser {
    bool reads_responses;
    size_t head_limit;  /* On the target, the reason, the names and the values, together. */
    size_t field_limit; /* On their number; 0 for none. */
    HttpLeniency leniency;

    HttpHead head;
    HttpSpan piece;
    const char *error_code, *error_reason;

    Bytes input;
    size_t kept;   /* Input before this has been dealt with. */
    size_t cursor; /* Input before this has been looked at. */
    /* Counted from `kept`: where the word at hand starts, and the header lines, the line at hand and its value. */
    size_t word, fields, line, value;
    size_t counted;     /* Against `head_limit`, or against the limit on a chunk's extensions. */
    uint64_t remaining; /* Of the body or the chunk. */
    uint8_t state, after_line;
    bool in_trailers, input_ended;
} HttpParser;

extern const char *const http_methods[];
extern const size_t http_method_count;

/* False if memory ran out. */
bool http_parser_feed(HttpParser *parser, const void *bytes, size_t length);
HttpEvent http_parser_next(HttpParser *parser);

/* Just after HTTP_HEAD: the request's target, or the response's reason. */
HttpSpan http_parser_text(const HttpParser *parser);

/* Just after HTTP_HEAD: whatever it says, the message has no body, as in answer to HEAD. */
void http_parser_skip_body(HttpParser *parser);

/* Gives up the input that has not been looked at, which belongs to another protocol. */
HttpSpan http_parser_take_rest(HttpParser *parser);

/* Whether part of a message has come, and not all of it. */
bool http_parser_is_busy(const HttpParser *parser);

/* Takes the first field off header lines. False if there is none. */
bool http_next_field(HttpSpan *lines, HttpSpan *name, HttpSpan *value);

/* `lower` is in lower case, and the span may be in any. */
bool http_span_spells(HttpSpan span, const char *lower); /* For one of the same length. */

static inline bool http_span_is(HttpSpan span, const char *lower)
{
    return span.length == strlen(lower) && http_span_spells(span, lower);
}
bool http_is_token(HttpSpan span);
bool http_is_field_value(HttpSpan span, bool is_relaxed);
