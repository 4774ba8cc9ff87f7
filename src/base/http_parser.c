#include "base/http_parser.h"

#include <string.h>

#include "base/list.h"

enum {
    EXTENSIONS_LIMIT = 16 * 1024,
    /* Blanks do not count against the limit on a head, so its whole size has a looser one. */
    PADDED_HEAD_FACTOR = 8,
    LARGEST_IDLE_INPUT = 4096,
    MOST_DIGITS = 9, /* That surely fit an int. */
};

typedef enum State {
    STATE_START,
    STATE_METHOD,
    STATE_BEFORE_TARGET,
    STATE_TARGET,
    STATE_BEFORE_VERSION,
    STATE_VERSION,
    STATE_STATUS,
    STATE_REASON,
    STATE_LINE_FEED,
    STATE_FIRST_FIELD,
    STATE_FIELD,
    STATE_NAME,
    STATE_VALUE,
    STATE_FOLDED_VALUE,
    STATE_FIELDS_END,
    /* Up to here the input is kept, to be handed over whole. */
    STATE_CHUNK_START,
    STATE_CHUNK_SIZE,
    STATE_AFTER_CHUNK_SIZE,
    STATE_EXTENSION,
    STATE_EXTENSION_NAME,
    STATE_EXTENSION_VALUE,
    STATE_EXTENSION_QUOTED,
    STATE_EXTENSION_ESCAPE,
    STATE_EXTENSION_UNQUOTED,
    STATE_CHUNK_LINE_FEED,
    STATE_CHUNK_DATA,
    STATE_CHUNK_END,
    STATE_CHUNK_END_LINE_FEED,
    STATE_BODY,
    STATE_BODY_UNTIL_CLOSE,
    STATE_COMPLETE,
    STATE_CLOSED,
    STATE_FAILED,
} State;

/* The common ones come first. */
const char *const http_methods[] = {
    "GET",        "POST",   "PUT",      "DELETE",    "HEAD",     "PATCH",     "OPTIONS",  "CONNECT",     "TRACE",
    "ACL",        "BIND",   "CHECKOUT", "COPY",      "LINK",     "LOCK",      "M-SEARCH", "MERGE",       "MKACTIVITY",
    "MKCALENDAR", "MKCOL",  "MOVE",     "NOTIFY",    "PROPFIND", "PROPPATCH", "PURGE",    "QUERY",       "REBIND",
    "REPORT",     "SEARCH", "SOURCE",   "SUBSCRIBE", "UNBIND",   "UNLINK",    "UNLOCK",   "UNSUBSCRIBE",
};
const size_t http_method_count = COUNT_OF(http_methods);
enum { METHOD_CONNECT = 7 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_token_char(char c)
{
    return is_letter(c) || is_digit(c) || c == '-' || (c && strchr("!#$%&'*+.^_`|~", c));
}

static bool is_value_char(char c)
{
    return ((unsigned char)c >= ' ' && c != 0x7f) || c == '\t';
}

static bool is_relaxed_value_char(char c)
{
    return c && c != '\r' && c != '\n';
}

static bool is_target_char(char c)
{
    return (unsigned char)c > ' ' && (unsigned char)c < 0x7f;
}

static bool all_match(HttpSpan span, bool (*matches)(char c))
{
    for (size_t i = 0; i < span.length; i++) {
        if (!matches(span.data[i]))
            return false;
    }
    return true;
}

bool http_is_token(HttpSpan span)
{
    return span.length > 0 && all_match(span, is_token_char);
}

bool http_is_field_value(HttpSpan span, bool is_relaxed)
{
    return is_relaxed ? all_match(span, is_relaxed_value_char) : all_match(span, is_value_char);
}

bool http_span_spells(HttpSpan span, const char *lower)
{
    for (size_t i = 0; i < span.length; i++) {
        char c = span.data[i];
        if ((is_letter(c) ? c | 0x20 : c) != lower[i])
            return false;
    }
    return true;
}

static HttpSpan trimmed(HttpSpan span)
{
    while (span.length && is_blank(*span.data))
        span = (HttpSpan){span.data + 1, span.length - 1};
    while (span.length && is_blank(span.data[span.length - 1]))
        span.length--;
    return span;
}

/* Takes what is before the first `separator`, or all of it. */
static HttpSpan take_until(HttpSpan *rest, char separator)
{
    const char *found = memchr(rest->data, separator, rest->length);
    HttpSpan taken = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
    size_t used = taken.length + (found != NULL);
    *rest = (HttpSpan){rest->data + used, rest->length - used};
    return taken;
}

bool http_next_field(HttpSpan *lines, HttpSpan *name, HttpSpan *value)
{
    if (!lines->length)
        return false;
    HttpSpan line = take_until(lines, '\n');
    line = take_until(&line, '\r');
    *name = take_until(&line, ':');
    *value = trimmed(line);
    return true;
}

static HttpEvent fail(HttpParser *parser, const char *code, const char *reason)
{
    parser->error_code = code;
    parser->error_reason = reason;
    parser->state = STATE_FAILED;
    return HTTP_ERROR;
}

/* Each step below returns HTTP_WAIT to go on. */
static HttpEvent go(HttpParser *parser, State state, size_t skipped)
{
    parser->state = state;
    parser->cursor += skipped;
    parser->word = parser->cursor - parser->kept;
    return HTTP_WAIT;
}

static bool is_insecure(const HttpParser *parser)
{
    return parser->leniency == HTTP_INSECURE;
}

static bool ends_line(const HttpParser *parser, char c)
{
    return c == '\r' || (c == '\n' && is_insecure(parser));
}

/* The cursor is at a CR or an LF. */
static HttpEvent end_line(HttpParser *parser, State next)
{
    parser->after_line = next;
    return go(parser, STATE_LINE_FEED, parser->input.data[parser->cursor] == '\r');
}

static HttpSpan span_from(const HttpParser *parser, size_t start)
{
    return (HttpSpan){parser->input.data + parser->kept + start, parser->cursor - parser->kept - start};
}

/* Passes the characters that match, and counts them. True if another follows, within the limit on a head. */
static inline bool scan(HttpParser *parser, bool (*matches)(char c))
{
    size_t at = parser->cursor;
    while (at < parser->input.length && matches(parser->input.data[at]))
        at++;
    parser->counted += at - parser->cursor;
    parser->cursor = at;
    return at < parser->input.length && parser->counted < parser->head_limit;
}

static char at_cursor(const HttpParser *parser)
{
    return parser->input.data[parser->cursor];
}

static void keep_text(HttpParser *parser)
{
    parser->head.text_start = parser->word;
    parser->head.text_length = span_from(parser, parser->word).length;
}

HttpSpan http_parser_text(const HttpParser *parser)
{
    return (HttpSpan){parser->piece.data - parser->fields + parser->head.text_start, parser->head.text_length};
}

/* --- The first line --- */

static HttpEvent read_start(HttpParser *parser, char c)
{
    if (c == '\r' || c == '\n') {
        parser->kept = ++parser->cursor;
        return HTTP_WAIT;
    }
    parser->head = (HttpHead){0};
    parser->counted = 0;
    parser->remaining = 0;
    parser->in_trailers = false;
    return go(parser, parser->reads_responses ? STATE_VERSION : STATE_METHOD, 0);
}

static HttpEvent read_method(HttpParser *parser, char c)
{
    HttpSpan word = span_from(parser, 0);
    for (size_t i = (size_t)parser->head.method; i < http_method_count; i++) {
        const char *method = http_methods[i];
        if (strncmp(method, word.data, word.length) != 0)
            continue;
        parser->head.method = (int)i;
        if (!method[word.length])
            return c == ' ' ? go(parser, STATE_BEFORE_TARGET, 1)
                            : fail(parser, "HPE_INVALID_METHOD", "Expected space after method");
        if (method[word.length] == c) {
            parser->cursor++;
            return HTTP_WAIT;
        }
    }
    return fail(parser, "HPE_INVALID_METHOD", "Invalid method encountered");
}

static bool is_authority_char(char c)
{
    return is_letter(c) || is_digit(c) || (c && strchr("-_.!~*'()%;:&=+$,@[]", c));
}

/* Returns why the target is none, or NULL. */
static const char *judge_target(HttpSpan target, bool is_authority)
{
    size_t at = 0;
    if (!is_authority) {
        if (target.length && (target.data[0] == '/' || target.data[0] == '*'))
            return NULL;
        while (at < target.length && is_letter(target.data[at]))
            at++;
        if (at == 0)
            return "Unexpected start char in url";
        if (target.length < at + 3 || memcmp(target.data + at, "://", 3) != 0)
            return at == target.length ? "Invalid characters in url" : "Unexpected char in url schema";
        at += 3;
    }
    while (at < target.length && is_authority_char(target.data[at]))
        at++;
    bool ends_well = at == target.length || target.data[at] == '/' || target.data[at] == '?';
    return ends_well ? NULL : "Unexpected char in url server";
}

static HttpEvent read_target(HttpParser *parser)
{
    if (!scan(parser, is_target_char))
        return HTTP_WAIT;
    keep_text(parser);
    const char *fault = judge_target(span_from(parser, parser->word), parser->head.method == METHOD_CONNECT);
    if (fault)
        return fail(parser, "HPE_INVALID_URL", fault);
    char c = at_cursor(parser);
    if (c == ' ')
        return go(parser, STATE_BEFORE_VERSION, 1);
    if (c != '\r' && c != '\n')
        return fail(parser, "HPE_INVALID_URL",
                    c == '\t' || c == '\f' ? "Invalid characters in url" : "Invalid char in url path");
    parser->head.minor = 9;
    return end_line(parser, STATE_FIRST_FIELD);
}

static HttpEvent read_version(HttpParser *parser, char c)
{
    HttpHead *head = &parser->head;
    size_t at = span_from(parser, parser->word).length;
    if (at < 5 && c != "HTTP/"[at])
        return fail(parser, "HPE_INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/");
    if (at == 6 && c != '.')
        return fail(parser, "HPE_INVALID_VERSION", "Expected dot");
    if (at == 5 || at == 7) {
        if (!is_digit(c))
            return fail(parser, "HPE_INVALID_VERSION", at == 5 ? "Invalid major version" : "Invalid minor version");
        *(at == 5 ? &head->major : &head->minor) = c - '0';
        int version = head->major * 10 + head->minor;
        if (at == 7 && !(version >= 9 && version <= 11) && version != 20 && !is_insecure(parser))
            return fail(parser, "HPE_INVALID_VERSION", "Invalid HTTP version");
    }
    if (at < 8) {
        parser->cursor++;
        return HTTP_WAIT;
    }
    if (parser->reads_responses)
        return c == ' ' ? go(parser, STATE_STATUS, 1)
                        : fail(parser, "HPE_INVALID_VERSION", "Expected space after version");
    return ends_line(parser, c) ? end_line(parser, STATE_FIRST_FIELD)
                                : fail(parser, "HPE_INVALID_VERSION", "Expected CRLF after version");
}

static HttpEvent read_status(HttpParser *parser, char c)
{
    if (span_from(parser, parser->word).length < 3) {
        if (!is_digit(c))
            return fail(parser, "HPE_INVALID_STATUS", "Invalid status code");
        parser->head.status = parser->head.status * 10 + c - '0';
        parser->cursor++;
        return HTTP_WAIT;
    }
    if (c == ' ')
        return go(parser, STATE_REASON, 1);
    return ends_line(parser, c) ? end_line(parser, STATE_FIRST_FIELD)
                                : fail(parser, "HPE_INVALID_STATUS", "Invalid response status");
}

static bool is_reason_char(char c)
{
    return c != '\r' && c != '\n';
}

static HttpEvent read_reason(HttpParser *parser)
{
    if (!scan(parser, is_reason_char))
        return HTTP_WAIT;
    keep_text(parser);
    return ends_line(parser, at_cursor(parser))
               ? end_line(parser, STATE_FIRST_FIELD)
               : fail(parser, "HPE_CR_EXPECTED", "Missing expected CR after response line");
}

/* --- Fields --- */

static HttpEvent note_length(HttpParser *parser, HttpSpan value)
{
    if (!value.length)
        return fail(parser, "HPE_INVALID_CONTENT_LENGTH", "Empty Content-Length");
    if (parser->head.has_length)
        return fail(parser, "HPE_UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length");
    parser->head.has_length = true;
    for (size_t i = 0; i < value.length; i++) {
        if (!is_digit(value.data[i]))
            return fail(parser, "HPE_INVALID_CONTENT_LENGTH", "Invalid character in Content-Length");
        if (__builtin_mul_overflow(parser->remaining, 10, &parser->remaining) ||
            __builtin_add_overflow(parser->remaining, value.data[i] - '0', &parser->remaining))
            return fail(parser, "HPE_INVALID_CONTENT_LENGTH", "Content-Length overflow");
    }
    return HTTP_WAIT;
}

/* Only a last coding of `chunked` frames the body, and in a request nothing may follow that. */
static HttpEvent note_codings(HttpParser *parser, HttpSpan value)
{
    HttpHead *head = &parser->head;
    for (bool more = true; more;) {
        if (head->chunked && !parser->reads_responses && !is_insecure(parser))
            return fail(parser, "HPE_INVALID_TRANSFER_ENCODING", "Invalid `Transfer-Encoding` header value");
        more = memchr(value.data, ',', value.length) != NULL;
        head->has_coding = true;
        head->chunked = http_span_is(trimmed(take_until(&value, ',')), "chunked");
    }
    return HTTP_WAIT;
}

static void note_connection(HttpHead *head, HttpSpan value)
{
    while (value.length) {
        HttpSpan option = trimmed(take_until(&value, ','));
        head->says_close |= http_span_is(option, "close");
        head->says_keep_alive |= http_span_is(option, "keep-alive");
        head->says_upgrade |= http_span_is(option, "upgrade");
    }
}

static void note_keep_alive(HttpHead *head, HttpSpan value)
{
    if (!http_span_is(take_until(&value, '='), "timeout") || !value.length || !is_digit(*value.data))
        return;
    head->has_keep_alive_field = true;
    head->keep_alive_seconds = 0;
    for (size_t i = 0; i < value.length && i < MOST_DIGITS && is_digit(value.data[i]); i++)
        head->keep_alive_seconds = head->keep_alive_seconds * 10 + value.data[i] - '0';
}

static HttpEvent note_field(HttpParser *parser, HttpSpan name, HttpSpan value)
{
    HttpHead *head = &parser->head;
    if (++head->field_count > parser->field_limit && parser->field_limit)
        return fail(parser, "HPE_HEADER_OVERFLOW", "Header overflow");
    if (http_span_is(name, "content-length"))
        return note_length(parser, value);
    if (http_span_is(name, "transfer-encoding"))
        return note_codings(parser, value);
    if (http_span_is(name, "connection") || http_span_is(name, "proxy-connection"))
        note_connection(head, value);
    head->has_upgrade_field |= http_span_is(name, "upgrade") && value.length;
    head->has_host |= http_span_is(name, "host");
    head->has_expect |= http_span_is(name, "expect");
    if (http_span_is(name, "keep-alive"))
        note_keep_alive(head, value);
    return HTTP_WAIT;
}

/* Takes out the line break before the cursor, so that the value goes on. */
static HttpEvent unfold(HttpParser *parser)
{
    char *start = parser->input.data + parser->kept, *end = parser->input.data + parser->cursor;
    size_t gap = end[-2] == '\r' ? 2 : 1;
    memmove(start + gap, start, (size_t)(end - start) - gap);
    parser->kept += gap;
    return go(parser, STATE_FOLDED_VALUE, 0);
}

static HttpEvent read_field(HttpParser *parser, char c)
{
    if (is_blank(c) && is_insecure(parser) && parser->cursor - parser->kept > parser->fields)
        return unfold(parser);
    parser->line = parser->cursor - parser->kept;
    if (ends_line(parser, c))
        return go(parser, STATE_FIELDS_END, c == '\r');
    if (is_token_char(c))
        return go(parser, STATE_NAME, 0);
    if (is_blank(c) && parser->line > parser->fields)
        return fail(parser, "HPE_INVALID_HEADER_TOKEN", "Unexpected whitespace after header value");
    if (c == ' ' && !parser->in_trailers)
        return fail(parser, "HPE_UNEXPECTED_SPACE", "Unexpected space after start line");
    return fail(parser, "HPE_INVALID_HEADER_TOKEN", c == '\n' ? "Invalid header field char" : "Invalid header token");
}

static HttpEvent read_name(HttpParser *parser)
{
    if (!scan(parser, is_token_char))
        return HTTP_WAIT;
    if (at_cursor(parser) != ':')
        return fail(parser, "HPE_INVALID_HEADER_TOKEN", "Invalid header token");
    HttpSpan name = span_from(parser, parser->line);
    if (parser->head.has_coding && http_span_is(name, "content-length") && !is_insecure(parser))
        return fail(parser, "HPE_INVALID_CONTENT_LENGTH", "Content-Length can't be present with Transfer-Encoding");
    if (parser->head.has_length && http_span_is(name, "transfer-encoding") && !is_insecure(parser))
        return fail(parser, "HPE_INVALID_TRANSFER_ENCODING", "Transfer-Encoding can't be present with Content-Length");
    parser->value = parser->line + name.length + 1;
    return go(parser, STATE_VALUE, 1);
}

static HttpEvent read_value(HttpParser *parser, char c)
{
    bool is_folded = parser->state == STATE_FOLDED_VALUE;
    if (is_blank(c) && !is_folded && !span_from(parser, parser->word).length)
        return go(parser, STATE_VALUE, 1);
    if (!(parser->leniency ? scan(parser, is_relaxed_value_char) : scan(parser, is_value_char)))
        return HTTP_WAIT;
    HttpSpan name = {span_from(parser, parser->line).data, parser->value - parser->line - 1};
    HttpSpan value = span_from(parser, parser->word);
    c = at_cursor(parser);
    if (c == '\n' && value.length && !is_insecure(parser))
        return fail(parser, "HPE_CR_EXPECTED", "Missing expected CR after header value");
    if (!ends_line(parser, c))
        return fail(parser, "HPE_INVALID_HEADER_TOKEN", "Invalid header value char");
    if (!is_folded && note_field(parser, name, trimmed(value)) == HTTP_ERROR)
        return HTTP_ERROR;
    return end_line(parser, STATE_FIELD);
}

static HttpEvent end_message(HttpParser *parser)
{
    parser->kept = parser->cursor;
    parser->state = parser->head.keep_alive || is_insecure(parser) ? STATE_START : STATE_CLOSED;
    return HTTP_END;
}

static bool asks_to_keep_alive(const HttpHead *head)
{
    return head->major > 0 && head->minor > 0 ? !head->says_close : head->says_keep_alive;
}

/* RFC 9112, section 6.3. */
static HttpEvent end_head(HttpParser *parser)
{
    HttpHead *head = &parser->head;
    bool is_response = parser->reads_responses;
    if (head->chunked)
        parser->remaining = 0;
    head->upgrade = head->says_upgrade && head->has_upgrade_field && (!is_response || head->status == 101);
    head->upgrade |= !is_response && head->method == METHOD_CONNECT;

    if (is_response && (head->status / 100 == 1 || head->status == 204 || head->status == 304))
        parser->state = STATE_COMPLETE;
    else if (head->chunked)
        parser->state = STATE_CHUNK_START;
    else if (!head->has_coding && (head->has_length || !is_response))
        parser->state = parser->remaining ? STATE_BODY : STATE_COMPLETE;
    else
        parser->state = STATE_BODY_UNTIL_CLOSE;
    head->keep_alive = asks_to_keep_alive(head) && parser->state != STATE_BODY_UNTIL_CLOSE;
    if (is_response && head->status / 100 == 1)
        head->keep_alive = true;
    /* As on Node, the head is reported first. */
    if (!is_response && head->has_coding && !head->chunked && !is_insecure(parser))
        fail(parser, "HPE_INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`");
    parser->kept = parser->cursor;
    return HTTP_HEAD;
}

static HttpEvent end_fields(HttpParser *parser, char c)
{
    if (c != '\n')
        return fail(parser, "HPE_STRICT", "Expected LF after headers");
    parser->piece = (HttpSpan){span_from(parser, parser->fields).data, parser->line - parser->fields};
    parser->cursor++;
    return parser->in_trailers ? end_message(parser) : end_head(parser);
}

static HttpEvent read_line_feed(HttpParser *parser, char c)
{
    if (c == '\n')
        return go(parser, parser->after_line, 1);
    if (parser->after_line == STATE_FIELD)
        return fail(parser, "HPE_LF_EXPECTED", "Missing expected LF after header value");
    return fail(parser, "HPE_STRICT", parser->reads_responses ? "Expected LF after CR" : "Expected CRLF after version");
}

/* --- Bodies --- */

static HttpEvent end_chunk_size(HttpParser *parser, char c)
{
    parser->counted = 0;
    if (c == ';')
        return go(parser, STATE_EXTENSION, 1);
    if (ends_line(parser, c))
        return go(parser, STATE_CHUNK_LINE_FEED, c == '\r');
    if (is_blank(c) && is_insecure(parser))
        return go(parser, STATE_AFTER_CHUNK_SIZE, 1);
    return c == '\n' ? fail(parser, "HPE_CR_EXPECTED", "Missing expected CR after chunk size")
                     : fail(parser, "HPE_INVALID_CHUNK_SIZE", "Invalid character in chunk size");
}

static HttpEvent read_chunk_size(HttpParser *parser, char c)
{
    int digit = is_digit(c) ? c - '0' : is_letter(c) && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
    if (digit >= 0) {
        if (parser->remaining >> 60)
            return fail(parser, "HPE_INVALID_CHUNK_SIZE", "Chunk size overflow");
        parser->remaining = parser->remaining << 4 | (uint64_t)digit;
        return go(parser, STATE_CHUNK_SIZE, 1);
    }
    if (parser->state == STATE_CHUNK_SIZE)
        return end_chunk_size(parser, c);
    return fail(parser, "HPE_INVALID_CHUNK_SIZE", "Invalid character in chunk size");
}

static HttpEvent read_extension(HttpParser *parser, char c)
{
    if (++parser->counted > EXTENSIONS_LIMIT + 1)
        return fail(parser, "HPE_CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow");
    if (parser->state == STATE_EXTENSION_QUOTED || parser->state == STATE_EXTENSION_ESCAPE) {
        if (!is_value_char(c))
            return fail(parser, "HPE_STRICT", "Invalid character in chunk extensions quoted value");
        if (parser->state == STATE_EXTENSION_ESCAPE || (c != '"' && c != '\\'))
            return go(parser, STATE_EXTENSION_QUOTED, 1);
        return go(parser, c == '"' ? STATE_EXTENSION_UNQUOTED : STATE_EXTENSION_ESCAPE, 1);
    }
    State state = parser->state;
    bool is_value = state == STATE_EXTENSION_VALUE, is_closed = state == STATE_EXTENSION_UNQUOTED;
    if (state == STATE_EXTENSION && (c == ' ' || c == '\r'))
        return fail(parser, "HPE_STRICT", "Invalid character in chunk extensions");
    if (ends_line(parser, c))
        return go(parser, STATE_CHUNK_LINE_FEED, c == '\r');
    if (c == '\n')
        return fail(parser, "HPE_CR_EXPECTED",
                    is_value || is_closed ? "Missing expected CR after chunk extension value"
                                          : "Missing expected CR after chunk extension name");
    if (c == ';')
        return go(parser, STATE_EXTENSION, 1);
    if (is_closed)
        return fail(parser, "HPE_STRICT", "Invalid character in chunk extensions quote value");
    if (c == (is_value ? '"' : '='))
        return go(parser, is_value ? STATE_EXTENSION_QUOTED : STATE_EXTENSION_VALUE, 1);
    if (is_token_char(c))
        return go(parser, is_value ? STATE_EXTENSION_VALUE : STATE_EXTENSION_NAME, 1);
    return fail(parser, "HPE_STRICT",
                is_value ? "Invalid character in chunk extensions value"
                         : "Invalid character in chunk extensions name");
}

static HttpEvent start_chunk(HttpParser *parser, char c)
{
    if (c != '\n')
        return fail(parser, "HPE_STRICT", "Missing expected LF after chunk size");
    parser->kept = parser->cursor + 1;
    parser->counted = 0;
    parser->in_trailers = !parser->remaining;
    return go(parser, parser->in_trailers ? STATE_FIRST_FIELD : STATE_CHUNK_DATA, 1);
}

static HttpEvent read_body(HttpParser *parser)
{
    size_t length = parser->input.length - parser->cursor;
    if (parser->state != STATE_BODY_UNTIL_CLOSE) {
        if (length >= parser->remaining) {
            length = (size_t)parser->remaining;
            parser->state = parser->state == STATE_BODY ? STATE_COMPLETE : STATE_CHUNK_END;
        }
        parser->remaining -= length;
    }
    parser->piece = (HttpSpan){parser->input.data + parser->cursor, length};
    parser->kept = parser->cursor += length;
    return HTTP_BODY;
}

static HttpEvent step(HttpParser *parser)
{
    char c = at_cursor(parser);
    switch ((State)parser->state) {
    case STATE_START:
        return read_start(parser, c);
    case STATE_METHOD:
        return read_method(parser, c);
    case STATE_BEFORE_TARGET:
        return c == ' ' ? go(parser, STATE_BEFORE_TARGET, 1) : go(parser, STATE_TARGET, 0);
    case STATE_TARGET:
        return read_target(parser);
    case STATE_BEFORE_VERSION:
        return c == ' ' ? go(parser, STATE_BEFORE_VERSION, 1) : go(parser, STATE_VERSION, 0);
    case STATE_VERSION:
        return read_version(parser, c);
    case STATE_STATUS:
        return read_status(parser, c);
    case STATE_REASON:
        return read_reason(parser);
    case STATE_LINE_FEED:
        return read_line_feed(parser, c);
    case STATE_FIRST_FIELD:
        parser->fields = parser->cursor - parser->kept;
        return go(parser, STATE_FIELD, 0);
    case STATE_FIELD:
        return read_field(parser, c);
    case STATE_NAME:
        return read_name(parser);
    case STATE_VALUE:
    case STATE_FOLDED_VALUE:
        return read_value(parser, c);
    case STATE_FIELDS_END:
        return end_fields(parser, c);
    case STATE_CHUNK_START:
    case STATE_CHUNK_SIZE:
        return read_chunk_size(parser, c);
    case STATE_AFTER_CHUNK_SIZE:
        return end_chunk_size(parser, c);
    case STATE_EXTENSION:
    case STATE_EXTENSION_NAME:
    case STATE_EXTENSION_VALUE:
    case STATE_EXTENSION_QUOTED:
    case STATE_EXTENSION_ESCAPE:
    case STATE_EXTENSION_UNQUOTED:
        return read_extension(parser, c);
    case STATE_CHUNK_LINE_FEED:
        return start_chunk(parser, c);
    case STATE_CHUNK_END:
        if (c == '\r')
            return go(parser, STATE_CHUNK_END_LINE_FEED, 1);
        if (is_insecure(parser))
            return go(parser, STATE_CHUNK_START, c == '\n');
        return c == '\n' ? fail(parser, "HPE_CR_EXPECTED", "Missing expected CR after chunk data")
                         : fail(parser, "HPE_STRICT", "Expected LF after chunk data");
    case STATE_CHUNK_END_LINE_FEED:
        return c == '\n' ? go(parser, STATE_CHUNK_START, 1)
                         : fail(parser, "HPE_STRICT", "Expected LF after chunk data");
    case STATE_CHUNK_DATA:
    case STATE_BODY:
    case STATE_BODY_UNTIL_CLOSE:
        return read_body(parser);
    case STATE_CLOSED:
        if (c == '\r' || c == '\n')
            return go(parser, STATE_CLOSED, 1);
        return fail(parser, "HPE_CLOSED_CONNECTION", "Data after `Connection: close`");
    default:
        return HTTP_ERROR;
    }
}

static bool is_in_head(const HttpParser *parser)
{
    return parser->state > STATE_START && parser->state <= STATE_FIELDS_END;
}

bool http_parser_is_busy(const HttpParser *parser)
{
    return parser->state != STATE_START && parser->state < STATE_CLOSED;
}

HttpEvent http_parser_next(HttpParser *parser)
{
    while (parser->cursor < parser->input.length && parser->state != STATE_COMPLETE) {
        HttpEvent event = step(parser);
        if (event != HTTP_WAIT)
            return event;
        if (!is_in_head(parser))
            parser->kept = parser->cursor;
        else if (parser->counted >= parser->head_limit ||
                 (parser->cursor - parser->kept) / PADDED_HEAD_FACTOR > parser->head_limit)
            return fail(parser, "HPE_HEADER_OVERFLOW", "Header overflow");
    }
    if (parser->state == STATE_FAILED)
        return HTTP_ERROR;
    parser->piece = (HttpSpan){"", 0};
    if (parser->state == STATE_COMPLETE || (parser->input_ended && parser->state == STATE_BODY_UNTIL_CLOSE))
        return end_message(parser);
    if (parser->input_ended && http_parser_is_busy(parser))
        return fail(parser, "HPE_INVALID_EOF_STATE", "Invalid EOF state");
    if (!http_parser_is_busy(parser) && parser->input.capacity > LARGEST_IDLE_INPUT) {
        bytes_free(&parser->input);
        parser->kept = parser->cursor = 0;
    }
    return HTTP_WAIT;
}

bool http_parser_feed(HttpParser *parser, const void *bytes, size_t length)
{
    Bytes *input = &parser->input;
    if (parser->state == STATE_FAILED)
        parser->kept = parser->cursor = input->length;
    if (parser->kept) {
        input->length -= parser->kept;
        memmove(input->data, input->data + parser->kept, input->length);
        parser->cursor -= parser->kept;
        parser->kept = 0;
    }
    return bytes_append(input, bytes, length);
}

void http_parser_skip_body(HttpParser *parser)
{
    if (parser->state <= STATE_FIELDS_END || parser->state >= STATE_COMPLETE)
        return;
    parser->state = STATE_COMPLETE;
    parser->head.keep_alive = asks_to_keep_alive(&parser->head);
}

HttpSpan http_parser_take_rest(HttpParser *parser)
{
    size_t length = parser->input.length - parser->cursor;
    HttpSpan rest = {length ? parser->input.data + parser->cursor : "", length};
    parser->input.length = parser->cursor;
    return rest;
}
