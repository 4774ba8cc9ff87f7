/* Conversions between strings and plain bytes, which need no Buffer. */
#include <errno.h>
#include <iconv.h>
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

/* Appends UTF-8 until the input ends or is at fault. Returns 0, EILSEQ, EINVAL (it was cut short) or ENOMEM. */
static int convert(iconv_t converter, char **input, size_t *left, Bytes *out)
{
    for (;;) {
        char chunk[4096], *end = chunk;
        size_t room = sizeof chunk;
        int status = iconv(converter, input, left, &end, &room) == (size_t)-1 ? errno : 0;
        if (!bytes_append(out, chunk, end - chunk))
            return ENOMEM;
        if (status != E2BIG)
            return status;
    }
}

static JSValue new_result(JSContext *ctx, const Bytes *text, size_t left)
{
    JSValue pair = JS_NewArray(ctx);
    values_set_item(ctx, &pair, 0, text_from_utf8(ctx, text->data, text->length));
    values_set_item(ctx, &pair, 1, JS_NewInt64(ctx, (int64_t)left));
    return pair;
}

static JSValue decode_legacy(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *charset = JS_ToCString(ctx, argv[1]);
    if (!charset)
        return JS_EXCEPTION;
    size_t left;
    char *input = (char *)values_bytes(ctx, argv[0], &left);
    iconv_t converter = input ? iconv_open("UTF-8", charset) : (iconv_t)-1;
    if (input && converter == (iconv_t)-1)
        values_throw(ctx, "RangeError", "ERR_ENCODING_NOT_SUPPORTED", "The \"%s\" encoding is not supported", charset);
    JS_FreeCString(ctx, charset);
    if (converter == (iconv_t)-1)
        return JS_EXCEPTION;

    bool is_fatal = JS_ToBool(ctx, argv[2]), is_single_byte = JS_ToBool(ctx, argv[3]);
    Bytes out = {0};
    int status;
    while ((status = convert(converter, &input, &left, &out)) == EILSEQ && left > 0) {
        /* The web gives the holes at 0x80 to 0x9F in Windows' code pages to the control characters. */
        if (is_single_byte && (uint8_t)*input < 0xA0)
            bytes_append(&out, (char[]){(char)0xC2, *input}, 2);
        else if (is_fatal)
            break;
        else
            bytes_append_text(&out, "\xEF\xBF\xBD");
        input++;
        left--;
    }
    convert(converter, NULL, NULL, &out);
    iconv_close(converter);
    JSValue result = out.failed                     ? JS_ThrowOutOfMemory(ctx)
                     : is_fatal && status == EILSEQ ? JS_NULL
                                                    : new_result(ctx, &out, left);
    bytes_free(&out);
    return result;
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
        JS_CFUNC_DEF("decodeLegacy", 4, decode_legacy),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
