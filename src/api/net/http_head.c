/* The head of an outgoing message: its headers, and those that say when it was sent and how it and the connection end.
 * lib/node/http/outgoing.ts has the properties that this reads and sets. */
#include <time.h>

#include "api/net/http.h"
#include "loop/loop.h"

typedef struct HeadWriter {
    JSContext *ctx;
    Http *http;
    JSValue message;
    FieldLines fields;
    bool has_thrown;
} HeadWriter;

static JSValue get(HeadWriter *writer, HttpName name)
{
    JSValue value =
        writer->has_thrown ? JS_UNDEFINED : values_get(writer->ctx, writer->message, writer->http->names[name]);
    writer->has_thrown |= JS_IsException(value);
    return writer->has_thrown ? JS_UNDEFINED : value;
}

static bool is_set(HeadWriter *writer, HttpName name)
{
    JSValue value = get(writer, name);
    bool truth = JS_ToBool(writer->ctx, value);
    JS_FreeValue(writer->ctx, value);
    return truth;
}

static void set(HeadWriter *writer, HttpName name, bool truth)
{
    if (!writer->has_thrown)
        writer->has_thrown =
            values_put(writer->ctx, writer->message, writer->http->names[name], JS_NewBool(writer->ctx, truth)) < 0;
}

static void add(HeadWriter *writer, const char *text)
{
    bytes_append_text(&writer->fields.lines, text);
}

/* Consumes the value. */
static void add_value(HeadWriter *writer, JSValue value)
{
    size_t length;
    const char *text = writer->has_thrown ? NULL : JS_ToCStringLen(writer->ctx, &length, value);
    if (text)
        bytes_append(&writer->fields.lines, text, length);
    writer->has_thrown = !text;
    JS_FreeCString(writer->ctx, text);
    JS_FreeValue(writer->ctx, value);
}

static void add_date(HeadWriter *writer)
{
    Http *http = writer->http;
    World *world = loop_of(writer->ctx)->world;
    time_t second = world->core->wall_time(world) / (1000 * NS_PER_MS);
    if (second != http->date_second || !http->date_line[0]) {
        /* strftime's names follow an embedder's locale. */
        struct tm now;
        gmtime_r(&second, &now);
        snprintf(http->date_line, sizeof http->date_line, "Date: %.3s, %02d %.3s %d %02d:%02d:%02d GMT\r\n",
                 &"SunMonTueWedThuFriSat"[now.tm_wday * 3], now.tm_mday,
                 &"JanFebMarAprMayJunJulAugSepOctNovDec"[now.tm_mon * 3], now.tm_year + 1900, now.tm_hour, now.tm_min,
                 now.tm_sec);
        http->date_second = second;
    }
    add(writer, http->date_line);
}

static void heed_chunked(HeadWriter *writer)
{
    JSValue status = get(writer, HTTP_STATUS);
    int code = JS_VALUE_GET_TAG(status) == JS_TAG_INT ? JS_VALUE_GET_INT(status) : 0;
    JS_FreeValue(writer->ctx, status);
    /* Such a response has no body, not even a last chunk, and a client might wait for one. */
    if (code == 204 || code == 304)
        set(writer, HTTP_SHOULD_KEEP_ALIVE, false);
    else
        set(writer, HTTP_CHUNKED, true);
}

static void add_connection(HeadWriter *writer)
{
    int found = writer->fields.found;
    if (found & FOUND_CONNECTION) {
        set(writer, found & FOUND_CLOSE ? HTTP_LAST : HTTP_SHOULD_KEEP_ALIVE, true);
    } else if (is_set(writer, HTTP_REMOVED_CONNECTION)) {
        set(writer, HTTP_LAST, !is_set(writer, HTTP_SHOULD_KEEP_ALIVE));
    } else if (!is_set(writer, HTTP_SHOULD_KEEP_ALIVE) ||
               !(found & FOUND_LENGTH || is_set(writer, HTTP_MAY_CHUNK) || is_set(writer, HTTP_AGENT))) {
        set(writer, HTTP_LAST, true);
        add(writer, "Connection: close\r\n");
    } else if (is_set(writer, HTTP_MOST_REQUESTS_REACHED)) {
        add(writer, "Connection: close\r\n");
    } else {
        add(writer, "Connection: keep-alive\r\n");
        if (!(found & FOUND_KEEP_ALIVE))
            add_value(writer, get(writer, HTTP_KEEP_ALIVE_LINE));
    }
}

/* Decides how the end of the body will be known. */
static void add_framing(HeadWriter *writer)
{
    int found = writer->fields.found;
    if (found & (FOUND_LENGTH | FOUND_CODING) || !is_set(writer, HTTP_HAS_BODY))
        return;
    bool may_chunk = is_set(writer, HTTP_MAY_CHUNK);
    JSValue length = get(writer, HTTP_CONTENT_LENGTH);
    if (may_chunk && JS_IsNumber(length) && !(found & FOUND_TRAILER) && !is_set(writer, HTTP_REMOVED_LENGTH)) {
        add(writer, "Content-Length: ");
        add_value(writer, JS_DupValue(writer->ctx, length));
        add(writer, "\r\n");
    } else if (may_chunk && !is_set(writer, HTTP_REMOVED_CODING)) {
        set(writer, HTTP_CHUNKED, true);
        add(writer, "Transfer-Encoding: chunked\r\n");
    } else {
        set(writer, HTTP_LAST, true);
    }
    JS_FreeValue(writer->ctx, length);
}

static void add_fields(HeadWriter *writer, JSValueConst given)
{
    JSValue fields = JS_IsObject(given) ? JS_DupValue(writer->ctx, given) : get(writer, HTTP_FIELDS);
    if (JS_IsObject(fields) && !writer->has_thrown)
        writer->has_thrown = !http_format_fields(&writer->fields, fields, JS_IsObject(given));
    JS_FreeValue(writer->ctx, fields);
}

/* Frees the lines, and returns them as a string if all was `ok`. */
static JSValue finish_lines(FieldLines *formatter, bool ok)
{
    JSContext *ctx = formatter->ctx;
    const char *text = bytes_text(&formatter->lines);
    JSValue result = JS_EXCEPTION;
    if (ok)
        result =
            formatter->lines.failed ? JS_ThrowOutOfMemory(ctx) : JS_NewStringLen(ctx, text, formatter->lines.length);
    bytes_free(&formatter->lines);
    return result;
}

JSValue http_store_head(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    HeadWriter writer = {.ctx = ctx,
                         .http = http_of(ctx),
                         .message = argv[0],
                         .fields = {.ctx = ctx, .is_relaxed = JS_ToBool(ctx, argv[3])}};
    add_value(&writer, JS_DupValue(ctx, argv[1]));
    add_fields(&writer, argv[2]);
    int found = writer.fields.found;
    if (found & FOUND_CHUNKED)
        heed_chunked(&writer);
    if (!(found & FOUND_DATE) && is_set(&writer, HTTP_SEND_DATE))
        add_date(&writer);
    add_connection(&writer);
    add_framing(&writer);
    add(&writer, "\r\n");
    if (found & FOUND_TRAILER && !is_set(&writer, HTTP_CHUNKED) && !writer.has_thrown) {
        values_throw(ctx, "Error", "ERR_HTTP_TRAILER_INVALID", "Trailers are invalid with this transfer encoding");
        writer.has_thrown = true;
    }
    JSValue head = finish_lines(&writer.fields, !writer.has_thrown);
    if (JS_IsException(head) || values_put(ctx, argv[0], writer.http->names[HTTP_HEADER], head) < 0)
        return JS_EXCEPTION;
    return JS_NewBool(ctx, found & FOUND_EXPECT);
}
