#include "api/text/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/base64.h"
#include "base/utf8.h"

/* Node's limit on a string, which is below the engine's. */
#define MAX_STRING_LENGTH ((size_t)0x1fffffe8)

size_t text_ascii_prefix(const uint8_t *bytes, size_t length)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    while (at < length && bytes[at] < 0x80)
        at++;
    return at;
}

size_t text_utf8_prefix(const uint8_t *bytes, size_t length)
{
    size_t at = 0;
    while ((at += text_ascii_prefix(bytes + at, length - at)) < length) {
        int size = utf8_measure_sequence(bytes + at, length - at);
        if (size < 0)
            break;
        at += size;
    }
    return at;
}

const char *text_utf8(JSContext *ctx, JSValueConst value, size_t *length)
{
    /* Text that is not ASCII is a fresh copy, and a surrogate takes three bytes as U+FFFD does: mend it in place. */
    char *text = (char *)JS_ToCStringLen(ctx, length, value);
    for (char *at = text; at && (at = memchr(at, 0xED, *length - (at - text))); at += 3) {
        if ((uint8_t)at[1] >= 0xA0)
            memcpy(at, UTF8_REPLACEMENT, UTF8_REPLACEMENT_SIZE);
    }
    return text;
}

static JSValue throw_too_long(JSContext *ctx)
{
    return values_throw(ctx, "Error", "ERR_STRING_TOO_LONG", "Cannot create a string longer than 0x%zx characters",
                        MAX_STRING_LENGTH);
}

/* --- Making strings. The engine's constructor takes UTF-8 a byte at a time, so units are drafted, and copied in bulk.
 */

enum { SMALL_DRAFT = 512 };

typedef struct Draft {
    uint8_t *units;
    uint16_t small[SMALL_DRAFT / 2];
} Draft;

static bool draft_begin(JSContext *ctx, Draft *draft, size_t size)
{
    draft->units = size <= SMALL_DRAFT ? (uint8_t *)draft->small : malloc(size);
    if (!draft->units)
        JS_ThrowOutOfMemory(ctx);
    return draft->units != NULL;
}

static JSValue from_units(JSContext *ctx, const void *units, size_t count, bool is_wide)
{
    return count > MAX_STRING_LENGTH ? throw_too_long(ctx) : values_new_string(ctx, units, count, is_wide);
}

static JSValue draft_finish(JSContext *ctx, Draft *draft, size_t count, bool is_wide)
{
    JSValue string = from_units(ctx, draft->units, count, is_wide);
    if (draft->units != (uint8_t *)draft->small)
        free(draft->units);
    return string;
}

/* For a draft of 16-bit units, which take half the room if all of them allow it. */
static JSValue draft_finish_units(JSContext *ctx, Draft *draft, size_t count)
{
    const uint16_t *units = (const uint16_t *)draft->units;
    uint8_t *narrow = draft->units;
    size_t at = 0;
    while (at < count && units[at] <= 0xFF)
        at++;
    for (size_t i = 0; at == count && i < count; i++)
        narrow[i] = (uint8_t)units[i];
    return draft_finish(ctx, draft, count, at < count);
}

/* Returns the number of units, which is at most `length`. */
static size_t decode_utf8(const uint8_t *bytes, size_t length, uint16_t *out)
{
    uint16_t *start = out;
    for (const uint8_t *end = bytes + length; bytes < end;) {
        if (*bytes < 0x80) {
            *out++ = *bytes++;
            continue;
        }
        int size = utf8_measure_sequence(bytes, end - bytes);
        uint32_t point = size < 0 ? 0xFFFD : *bytes & (0x7FU >> size);
        for (int at = 1; at < size; at++)
            point = point << 6 | (bytes[at] & 0x3F);
        if (point > 0xFFFF)
            *out++ = (uint16_t)(0xD800 | (point - 0x10000) >> 10);
        *out++ = (uint16_t)(point > 0xFFFF ? 0xDC00 | (point & 0x3FF) : point);
        bytes += abs(size);
    }
    return out - start;
}

JSValue text_from_utf8(JSContext *ctx, const void *bytes, size_t length)
{
    if (length > MAX_STRING_LENGTH || text_ascii_prefix(bytes, length) == length)
        return from_units(ctx, bytes, length, false);
    Draft draft;
    if (!draft_begin(ctx, &draft, 2 * length))
        return JS_EXCEPTION;
    return draft_finish_units(ctx, &draft, decode_utf8(bytes, length, (uint16_t *)draft.units));
}

/* --- Node's encodings --- */

bool text_encoding(JSContext *ctx, JSValueConst name, Encoding *encoding)
{
    static const struct {
        char name[10];
        uint8_t encoding;
    } NAMES[] = {
        {"utf8", ENCODING_UTF8},       {"utf-8", ENCODING_UTF8},       {"hex", ENCODING_HEX},
        {"base64", ENCODING_BASE64},   {"latin1", ENCODING_LATIN1},    {"ascii", ENCODING_ASCII},
        {"binary", ENCODING_LATIN1},   {"ucs2", ENCODING_UTF16LE},     {"ucs-2", ENCODING_UTF16LE},
        {"utf16le", ENCODING_UTF16LE}, {"utf-16le", ENCODING_UTF16LE}, {"base64url", ENCODING_BASE64URL},
    };
    *encoding = ENCODING_UTF8;
    if (JS_IsUndefined(name))
        return true;
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, name);
    if (!text)
        return false;
    size_t at = 0, count = COUNT_OF(NAMES);
    while (at < count && (strcasecmp(text, NAMES[at].name) != 0 || strlen(text) != length))
        at++;
    if (at < count)
        *encoding = NAMES[at].encoding;
    else
        values_throw(ctx, "TypeError", "ERR_UNKNOWN_ENCODING", "Unknown encoding: %s", text);
    JS_FreeCString(ctx, text);
    return at < count;
}

/* From CESU-8, in which each UTF-16 unit is one sequence. Writes the low `width` bytes of each unit. */
static size_t parse_units(const uint8_t *text, size_t length, int width, uint8_t *out)
{
    uint8_t *start = out;
    for (const uint8_t *end = text + length; text < end;) {
        unsigned unit = *text++;
        if (unit >= 0xE0) {
            unit = (unit & 0x0F) << 12 | (text[0] & 0x3F) << 6 | (text[1] & 0x3F);
            text += 2;
        } else if (unit >= 0x80) {
            unit = (unit & 0x1F) << 6 | (*text++ & 0x3F);
        }
        *out++ = (uint8_t)unit;
        if (width == 2)
            *out++ = (uint8_t)(unit >> 8);
    }
    return out - start;
}

static int hex_digit(uint8_t c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    c |= 0x20;
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Stops at the first pair that is not hexadecimal. */
static size_t parse_hex(const uint8_t *text, size_t length, uint8_t *out)
{
    size_t count = 0;
    for (; count < length / 2; count++) {
        int high = hex_digit(text[2 * count]), low = hex_digit(text[2 * count + 1]);
        if ((high | low) < 0)
            break;
        out[count] = (uint8_t)(high << 4 | low);
    }
    return count;
}

/* Takes both alphabets, skips what is in neither, and stops at padding. */
static size_t parse_base64(const uint8_t *text, size_t length, uint8_t *out)
{
    /* One more than each character's value. */
    static const uint8_t DIGITS[256] = {
        ['A'] = 1, 2,  3,  4,  5,  6,  7,          8,          9,          10,         11,         12, 13,         14,
        15,        16, 17, 18, 19, 20, 21,         22,         23,         24,         25,         26, ['a'] = 27, 28,
        29,        30, 31, 32, 33, 34, 35,         36,         37,         38,         39,         40, 41,         42,
        43,        44, 45, 46, 47, 48, 49,         50,         51,         52,         ['0'] = 53, 54, 55,         56,
        57,        58, 59, 60, 61, 62, ['+'] = 63, ['-'] = 63, ['/'] = 64, ['_'] = 64,
    };
    uint8_t *start = out;
    const uint8_t *end = text + length;
    for (; end - text >= 4; text += 4, out += 3) {
        int a = DIGITS[text[0]] - 1, b = DIGITS[text[1]] - 1, c = DIGITS[text[2]] - 1, d = DIGITS[text[3]] - 1;
        if ((a | b | c | d) < 0)
            break;
        out[0] = (uint8_t)(a << 2 | b >> 4);
        out[1] = (uint8_t)(b << 4 | c >> 2);
        out[2] = (uint8_t)(c << 6 | d);
    }
    for (unsigned bits = 0, count = 0; text < end && *text != '='; text++) {
        if (!DIGITS[*text])
            continue;
        bits = bits << 6 | (DIGITS[*text] - 1U);
        count += 6;
        if (count >= 8) {
            count -= 8;
            *out++ = (uint8_t)(bits >> count);
        }
    }
    return out - start;
}

bool text_to_bytes(JSContext *ctx, JSValueConst string, Encoding encoding, TextBytes *bytes)
{
    size_t length;
    const char *borrowed =
        encoding == ENCODING_UTF8 ? text_utf8(ctx, string, &length) : JS_ToCStringLen2(ctx, &length, string, true);
    if (!borrowed)
        return false;
    const uint8_t *text = (const uint8_t *)borrowed;
    *bytes = (TextBytes){.data = text, .length = length, .borrowed = borrowed};
    if (encoding == ENCODING_UTF8)
        return true;

    int width = encoding == ENCODING_UTF16LE ? 2 : 1;
    uint8_t *out = js_malloc(ctx, length * width + 1);
    if (!out) {
        text_bytes_free(ctx, bytes);
        return false;
    }
    bytes->data = bytes->owned = out;
    if (width == 2 || text_ascii_prefix(text, length) < length) {
        bytes->length = length = parse_units(text, length, width, out);
        text = out;
    }
    /* Both parsers write behind where they read, so they can work in place. */
    if (encoding == ENCODING_HEX)
        bytes->length = parse_hex(text, length, out);
    else if (encoding == ENCODING_BASE64 || encoding == ENCODING_BASE64URL)
        bytes->length = parse_base64(text, length, out);
    else
        bytes->data = text;
    return true;
}

void text_bytes_free(JSContext *ctx, TextBytes *bytes)
{
    JS_FreeCString(ctx, bytes->borrowed);
    js_free(ctx, bytes->owned);
    *bytes = (TextBytes){0};
}

bool text_or_bytes(JSContext *ctx, JSValueConst data, JSValueConst encoding_name, TextBytes *bytes)
{
    Encoding encoding;
    if (JS_IsString(data))
        return text_encoding(ctx, encoding_name, &encoding) && text_to_bytes(ctx, data, encoding, bytes);
    *bytes = (TextBytes){0};
    bytes->data = values_bytes(ctx, data, &bytes->length);
    return bytes->data != NULL;
}

static char *print_hex(const uint8_t *bytes, size_t length, char *out)
{
    for (size_t at = 0; at < length; at++) {
        *out++ = "0123456789abcdef"[bytes[at] >> 4];
        *out++ = "0123456789abcdef"[bytes[at] & 15];
    }
    return out;
}

JSValue text_from_bytes(JSContext *ctx, const uint8_t *bytes, size_t length, Encoding encoding)
{
    if (encoding == ENCODING_UTF8)
        return text_from_utf8(ctx, bytes, length);
    if (length > MAX_STRING_LENGTH)
        return throw_too_long(ctx);
    if (encoding == ENCODING_LATIN1)
        return from_units(ctx, bytes, length, false);

    Draft draft;
    if (!draft_begin(ctx, &draft, 2 * length + 4))
        return JS_EXCEPTION;
    char *text = (char *)draft.units;
    switch (encoding) {
    case ENCODING_UTF16LE:
        memcpy(text, bytes, length);
        return draft_finish_units(ctx, &draft, length / 2);
    case ENCODING_ASCII:
        for (size_t at = 0; at < length; at++)
            text[at] = (char)(bytes[at] & 0x7F);
        return draft_finish(ctx, &draft, length, false);
    case ENCODING_HEX:
        return draft_finish(ctx, &draft, print_hex(bytes, length, text) - text, false);
    default:
        return draft_finish(ctx, &draft, base64_encode(bytes, length, encoding == ENCODING_BASE64URL, text) - text,
                            false);
    }
}
