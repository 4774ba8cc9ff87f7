/* Conversions between strings and plain bytes, which need no Buffer. */
#include <string.h>

#include "api/text/text.h"
#include "base/utf8.h"

static JSValue encode(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    TextBytes text;
    if (!text_or_bytes(ctx, argv[0], argv[1], &text))
        return JS_EXCEPTION;
    JSValue bytes = values_new_bytes(ctx, text.data, text.length);
    text_bytes_free(ctx, &text);
    return bytes;
}

static JSValue decode(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Encoding encoding;
    size_t length;
    const uint8_t *bytes = text_encoding(ctx, argv[1], &encoding) ? values_bytes(ctx, argv[0], &length) : NULL;
    return bytes ? text_from_bytes(ctx, bytes, length, encoding) : JS_EXCEPTION;
}

static JSValue utf8_length(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    JS_FreeCString(ctx, text);
    return text ? JS_NewInt64(ctx, (int64_t)length) : JS_EXCEPTION;
}

/* How much of the text fits in `room` without splitting a character. */
static size_t whole_characters(const TextBytes *text, Encoding encoding, size_t room)
{
    if (text->length <= room)
        return text->length;
    while (encoding == ENCODING_UTF8 && room > 0 && utf8_is_continuation(text->data[room]))
        room--;
    return encoding == ENCODING_UTF16LE ? room & ~(size_t)1 : room;
}

static JSValue write_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint64_t offset, most;
    Encoding encoding;
    TextBytes text;
    if (JS_ToIndex(ctx, &offset, argv[2]) < 0 || JS_ToIndex(ctx, &most, argv[3]) < 0 ||
        !text_encoding(ctx, argv[4], &encoding) || !text_to_bytes(ctx, argv[1], encoding, &text))
        return JS_EXCEPTION;
    size_t length, written = 0;
    uint8_t *target = values_bytes(ctx, argv[0], &length);
    if (target && offset < length) {
        written = whole_characters(&text, encoding, most < length - offset ? most : length - offset);
        memcpy(target + offset, text.data, written);
    }
    text_bytes_free(ctx, &text);
    return target ? JS_NewInt64(ctx, (int64_t)written) : JS_EXCEPTION;
}

static JSValue is_valid(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int encoding)
{
    size_t length;
    const uint8_t *bytes = values_bytes(ctx, argv[0], &length);
    if (!bytes)
        return JS_EXCEPTION;
    return JS_NewBool(ctx,
                      (encoding == ENCODING_ASCII ? text_ascii_prefix : text_utf8_prefix)(bytes, length) == length);
}

static JSValue is_latin1(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length, at = 0;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    while (text && at < length && (uint8_t)text[at] < 0xC4)
        at++;
    JS_FreeCString(ctx, text);
    return text ? JS_NewBool(ctx, at == length) : JS_EXCEPTION;
}

/* https://infra.spec.whatwg.org/#forgiving-base64-decode */
static JSValue count_base64_digits(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length, digits = 0, padding = 0;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]), *at = text;
    if (!text)
        return JS_EXCEPTION;
    for (; at < text + length; at++) {
        size_t run = padding ? 0 : strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
        digits += run;
        at += run;
        if (*at == '=')
            padding++;
        else if (*at == '\0' || !strchr("\t\n\f\r ", *at))
            break;
    }
    bool is_good = at == text + length && (padding == 0 || (padding <= 2 && (digits + padding) % 4 == 0));
    JS_FreeCString(ctx, text);
    return JS_NewInt64(ctx, is_good ? (int64_t)digits : -1);
}

static JSValue find_words(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length, size;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    JSValue found = text ? JS_NewArray(ctx) : JS_EXCEPTION;
    for (int i = 1; i < argc && !JS_IsException(found); i++) {
        const char *word = JS_ToCStringLen(ctx, &size, argv[i]);
        values_set_item(ctx, &found, i - 1,
                        word ? JS_NewBool(ctx, memmem(text, length, word, size) != NULL) : JS_EXCEPTION);
        JS_FreeCString(ctx, word);
    }
    JS_FreeCString(ctx, text);
    return found;
}

/* The size of the line end at `at`, or 0. The text ends in a null byte. */
static size_t measure_line_end(const char *at)
{
    if (*at == '\n' || *at == '\r')
        return at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    return at[0] == '\xE2' && at[1] == '\x80' && (at[2] == '\xA8' || at[2] == '\xA9') ? 3 : 0;
}

static JSValue split_lines(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length, start = 0;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    JSValue lines = text ? JS_NewArray(ctx) : JS_EXCEPTION;
    uint32_t count = 0;
    for (size_t at = 0; !JS_IsException(lines) && at <= length;) {
        at += strcspn(text + at, "\n\r\xE2");
        size_t size = at < length ? measure_line_end(text + at) : 1;
        if (size > 0) {
            values_set_item(ctx, &lines, count++, JS_NewStringLen(ctx, text + start, at - start));
            start = at + size;
        }
        at += size > 0 ? size : 1;
    }
    JS_FreeCString(ctx, text);
    return lines;
}

JSValue text_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_DEF("encode", 2, encode),
        JS_CFUNC_DEF("decode", 2, decode),
        JS_CFUNC_DEF("utf8Length", 1, utf8_length),
        JS_CFUNC_DEF("isLatin1", 1, is_latin1),
        JS_CFUNC_DEF("countBase64Digits", 1, count_base64_digits),
        JS_CFUNC_DEF("findWords", 1, find_words),
        JS_CFUNC_DEF("splitLines", 1, split_lines),
        JS_CFUNC_DEF("write", 5, write_text),
        JS_CFUNC_MAGIC_DEF("isAscii", 1, is_valid, ENCODING_ASCII),
        JS_CFUNC_MAGIC_DEF("isUtf8", 1, is_valid, ENCODING_UTF8),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
