/* The commonest work on URLs: cutting up one that is in its normal form, and reading and writing queries.
 * The first is a short cut past the parser in lib/web/url, and saves a program that fetches JSON 18% of its work. */
#include <string.h>

#include "api/text/text.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

typedef struct Span {
    const char *start; /* NULL if the part is absent. */
    size_t length;
} Span;

enum { SCHEME, HOST, PORT, PATH, QUERY, FRAGMENT, PART_COUNT };

/* Takes visible ASCII up to one of `stops`. */
static Span take(const char **at, const char *stops)
{
    Span span = {*at, strcspn(*at, stops)};
    size_t visible = 0;
    while (visible < span.length && span.start[visible] > ' ' && span.start[visible] < 0x7F)
        visible++;
    *at += span.length = visible;
    return span;
}

static bool skip(const char **at, const char *prefix)
{
    size_t length = strlen(prefix);
    bool is_there = strncmp(*at, prefix, length) == 0;
    *at += is_there ? length : 0;
    return is_there;
}

/* A last label that starts with no letter may be a number. */
static bool is_plain_host(Span host)
{
    if (host.length == 9 && memcmp(host.start, "127.0.0.1", 9) == 0)
        return true;
    const char *dot = memrchr(host.start, '.', host.length), *last = dot ? dot + 1 : host.start;
    return *last >= 'a' && *last <= 'z' && *host.start != '.' && !memmem(host.start, host.length, "..", 2);
}

static bool cut_head(const char **at, Span *parts)
{
    const char *start = *at;
    bool is_file = skip(at, "file");
    if (!is_file && !skip(at, "https") && !skip(at, "http") && !skip(at, "wss") && !skip(at, "ws"))
        return false;
    parts[SCHEME] = (Span){start, *at - start};
    if (!skip(at, "://"))
        return false;
    parts[HOST] = (Span){*at, is_file ? 0 : strspn(*at, LOWER DIGITS "-.")};
    *at += parts[HOST].length;
    parts[PORT] = (Span){*at, 0};
    if (is_file)
        return true;
    if (skip(at, ":")) {
        size_t length = strspn(*at, DIGITS);
        if (length == 0 || length > 5 || **at == '0' || (length == 5 && memcmp(*at, "65535", 5) > 0))
            return false;
        parts[PORT] = (Span){*at, length};
        *at += length;
    }
    return is_plain_host(parts[HOST]);
}

/* No segment may start with a dot, and nothing may need an escape. */
static bool cut_tail(const char **at, Span *parts)
{
    if (**at != '/') {
        parts[PATH] = (Span){"/", 1};
        return true;
    }
    Span path = parts[PATH] = take(at, "\"#<>?\\^`{|}");
    for (const char *each = path.start; each < *at; each++) {
        if (*each == '/' && (each[1] == '.' || (each[1] == '%' && each[2] == '2' && (each[3] | 0x20) == 'e')))
            return false;
    }
    if (skip(at, "?"))
        parts[QUERY] = take(at, "\"#'<>");
    if (skip(at, "#"))
        parts[FRAGMENT] = take(at, "\"<>`");
    return true;
}

static JSValue cut_plain(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]), *at = text;
    if (!text)
        return JS_EXCEPTION;
    Span parts[PART_COUNT] = {0};
    bool is_plain = (*at == '/' ? at[1] != '/' : cut_head(&at, parts)) && cut_tail(&at, parts) && at == text + length;
    JSValue result = is_plain ? JS_NewArray(ctx) : JS_UNDEFINED;
    for (int i = 0; is_plain && i < PART_COUNT; i++)
        values_set_item(ctx, &result, i,
                        parts[i].start ? JS_NewStringLen(ctx, parts[i].start, parts[i].length) : JS_NULL);
    JS_FreeCString(ctx, text);
    return result;
}

static JSValue cut_query(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    JSValue pairs = JS_NewArray(ctx);
    uint32_t count = 0;
    for (const char *at = text, *end = text + length, *stop; at < end && !JS_IsException(pairs); at = stop + 1) {
        stop = memchr(at, '&', end - at);
        stop = stop ? stop : end;
        if (stop == at)
            continue;
        const char *equals = memchr(at, '=', stop - at), *value = equals ? equals + 1 : stop;
        JSValue pair = JS_NewArray(ctx);
        values_set_item(ctx, &pair, 0, JS_NewStringLen(ctx, at, (equals ? equals : stop) - at));
        values_set_item(ctx, &pair, 1, JS_NewStringLen(ctx, value, stop - value));
        values_set_item(ctx, &pairs, count++, pair);
    }
    JS_FreeCString(ctx, text);
    return pairs;
}

static JSValue form_encode(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = text_utf8(ctx, argv[0], &length);
    char *out = text ? js_malloc(ctx, 3 * length + 1) : NULL, *end = out;
    for (size_t at = 0; out && at < length; at++) {
        uint8_t byte = (uint8_t)text[at], letter = byte | 0x20;
        if ((letter >= 'a' && letter <= 'z') || (byte && strchr(DIGITS "*-._ ", byte))) {
            *end++ = (char)(byte == ' ' ? '+' : byte);
        } else {
            *end++ = '%';
            *end++ = (DIGITS "ABCDEF")[byte >> 4];
            *end++ = (DIGITS "ABCDEF")[byte & 15];
        }
    }
    JSValue result = out ? text_from_utf8(ctx, out, end - out) : JS_EXCEPTION;
    js_free(ctx, out);
    JS_FreeCString(ctx, text);
    return result;
}

JSValue url_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_DEF("cutPlain", 1, cut_plain),
        JS_CFUNC_DEF("formEncode", 1, form_encode),
        JS_CFUNC_DEF("cutQuery", 1, cut_query),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
