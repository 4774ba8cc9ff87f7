/* Strings to bytes and back, in Node's encodings. The engine's own conversions let lone surrogates through. */
#pragma once

#include "engine/values.h"

typedef enum Encoding {
    ENCODING_UTF8,
    ENCODING_UTF16LE,
    ENCODING_LATIN1,
    ENCODING_ASCII,
    ENCODING_BASE64,
    ENCODING_BASE64URL,
    ENCODING_HEX,
} Encoding;

/* A string's bytes in some encoding. Zeroed is empty. */
typedef struct TextBytes {
    const uint8_t *data;
    size_t length;
    const char *borrowed; /* From the engine, */
    uint8_t *owned;       /* or from js_malloc. */
} TextBytes;

/* As JS_ToCStringLen, with U+FFFD for each lone surrogate. Release it with JS_FreeCString. */
const char *text_utf8(JSContext *ctx, JSValueConst value, size_t *length);

/* As JS_NewStringLen, with U+FFFD for each ill-formed sequence, where the Encoding Standard puts one. */
JSValue text_from_utf8(JSContext *ctx, const void *bytes, size_t length);

/* The length of the longest prefix that is ASCII, or well-formed UTF-8. */
size_t text_ascii_prefix(const uint8_t *bytes, size_t length);
size_t text_utf8_prefix(const uint8_t *bytes, size_t length);

/* Reads a name such as "utf-8" or "HEX". Undefined means UTF-8. False, with ERR_UNKNOWN_ENCODING thrown, if unknown. */
bool text_encoding(JSContext *ctx, JSValueConst name, Encoding *encoding);

/* False with an exception. On success, follow with text_bytes_free. */
bool text_to_bytes(JSContext *ctx, JSValueConst string, Encoding encoding, TextBytes *bytes);
void text_bytes_free(JSContext *ctx, TextBytes *bytes);

/* A string's bytes in the named encoding, or else those of a view or a buffer, on the terms of values_bytes. */
bool text_or_bytes(JSContext *ctx, JSValueConst data, JSValueConst encoding_name, TextBytes *bytes);

JSValue text_from_bytes(JSContext *ctx, const uint8_t *bytes, size_t length, Encoding encoding);
