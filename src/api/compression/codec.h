/* One stream of compression or decompression, and what each format does for it. */
#pragma once

#include "api/late_library.h"

/* The numbers of `zlib.constants`. */
typedef enum Mode {
    DEFLATE = 1,
    INFLATE,
    GZIP,
    GUNZIP,
    DEFLATE_RAW,
    INFLATE_RAW,
    UNZIP,
    BROTLI_DECODE,
    BROTLI_ENCODE,
    ZSTD_COMPRESS,
    ZSTD_DECOMPRESS,
} Mode;

/* A key is the format's own number for a parameter. */
typedef struct Parameter {
    double key, value;
} Parameter;

typedef struct Fault {
    const char *message; /* NULL if all is well. */
    int number;          /* The format's own. */
} Fault;

typedef struct Codec {
    Mode mode;
    const void *library;
    void *state;
    Bytes parameters; /* Of Parameter. */
    Bytes dictionary;
    bool has_new_parameters;
    bool stops_at_end; /* Another member of a gzip file is left unread. */
    const uint8_t *input;
    size_t input_left;
    uint8_t *output;
    size_t output_left;
    int flush;
    bool is_unfinished; /* The input has ended within the compressed data. */
    Fault fault;
} Codec;

/* None of its functions touches script, so they may run on the thread pool. */
typedef struct Format {
    const LateLibrary *library;
    size_t state_size; /* About what the library allocates for a stream. */
    /* Sets `state`, maybe even if it fails. Returns NULL, or why it failed. */
    const char *(*open)(Codec *codec);
    /* Goes on until the input is used up, the output is full, the data ends or `fault` is set. */
    void (*convert)(Codec *codec);
    void (*close)(Codec *codec);
} Format;

extern const Format deflate_format, inflate_format, brotli_encode_format, brotli_decode_format, zstd_compress_format,
    zstd_decompress_format;

#define CODEC_NOT_OPENED "Initialization failed"

static inline const Parameter *codec_parameters(const Codec *codec, size_t *count)
{
    *count = BYTES_COUNT(&codec->parameters, Parameter);
    return BYTES_ITEMS(&codec->parameters, Parameter);
}

uint32_t deflate_crc32(const void *library, uint32_t start, const uint8_t *bytes, size_t length);
