/* Zstandard. */
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "api/compression/codec.h"

/* clang-format off */
#define ZSTD_FUNCTIONS(X) \
    X(ZSTD_createCCtx) X(ZSTD_CCtx_setParameter) X(ZSTD_CCtx_setPledgedSrcSize) X(ZSTD_CCtx_loadDictionary) \
    X(ZSTD_compressStream2) X(ZSTD_freeCCtx) X(ZSTD_createDCtx) X(ZSTD_DCtx_setParameter) X(ZSTD_DCtx_loadDictionary) \
    X(ZSTD_decompressStream) X(ZSTD_freeDCtx) X(ZSTD_isError) X(ZSTD_getErrorCode) X(ZSTD_getErrorName)
/* clang-format on */

typedef struct Zstd {
    ZSTD_FUNCTIONS(DYNAMIC_FIELD)
} Zstd;

/* The key of the one parameter that the library sets apart. */
enum { PLEDGED_SIZE = -1 };

enum { MAGIC_SIZE = 4 };

typedef struct Compressor {
    ZSTD_CCtx *state;
    double pledged, taken; /* `pledged` is negative if there is no pledge. */
    bool has_ended;
} Compressor;

typedef struct Decompressor {
    ZSTD_DCtx *state;
    bool has_ended;            /* A frame has, and no other has begun. */
    uint8_t magic[MAGIC_SIZE]; /* What has come since, while it may be the start of another. */
    size_t magic_length;
} Decompressor;

static const char NOT_SET[] = "Setting parameter failed";

static bool failed(Codec *codec, size_t result)
{
    const Zstd *zstd = codec->library;
    if (zstd->ZSTD_isError(result))
        codec->fault = (Fault){zstd->ZSTD_getErrorName(result), zstd->ZSTD_getErrorCode(result)};
    return codec->fault.message;
}

static void advance(Codec *codec, size_t read, size_t written)
{
    codec->input += read;
    codec->input_left -= read;
    codec->output += written;
    codec->output_left -= written;
}

static const char *open_compressor(Codec *codec)
{
    const Zstd *zstd = codec->library;
    Compressor *compressor = codec->state = calloc(1, sizeof *compressor);
    if (!compressor || !(compressor->state = zstd->ZSTD_createCCtx()))
        return CODEC_NOT_OPENED;
    compressor->pledged = -1;
    size_t count;
    const Parameter *parameters = codec_parameters(codec, &count);
    for (size_t at = 0; at < count; at++) {
        const Parameter *each = &parameters[at];
        if (each->key == PLEDGED_SIZE)
            compressor->pledged = each->value;
        if (failed(codec, each->key == PLEDGED_SIZE
                              ? zstd->ZSTD_CCtx_setPledgedSrcSize(compressor->state, (uint64_t)each->value)
                              : zstd->ZSTD_CCtx_setParameter(compressor->state, (int)each->key, (int)each->value)))
            return NOT_SET;
    }
    const Bytes *dictionary = &codec->dictionary;
    return failed(codec, zstd->ZSTD_CCtx_loadDictionary(compressor->state, dictionary->data, dictionary->length))
               ? CODEC_NOT_OPENED
               : NULL;
}

static void compress(Codec *codec)
{
    const Zstd *zstd = codec->library;
    Compressor *compressor = codec->state;
    /* It would begin another frame, with nothing in it. */
    if (compressor->has_ended && codec->input_left == 0)
        return;
    ZSTD_inBuffer input = {codec->input, codec->input_left, 0};
    ZSTD_outBuffer output = {codec->output, codec->output_left, 0};
    size_t left = zstd->ZSTD_compressStream2(compressor->state, &output, &input, codec->flush);
    advance(codec, input.pos, output.pos);
    compressor->taken += (double)input.pos;
    compressor->has_ended = !failed(codec, left) && left == 0 && codec->flush == ZSTD_e_end;
    /* The library forgets the pledge if all the input comes in one call. */
    if (compressor->has_ended && compressor->pledged >= 0 && compressor->pledged != compressor->taken)
        failed(codec, -(size_t)ZSTD_error_srcSize_wrong);
    if (compressor->has_ended)
        compressor->pledged = -1;
}

static void close_compressor(Codec *codec)
{
    ((const Zstd *)codec->library)->ZSTD_freeCCtx(((Compressor *)codec->state)->state);
    free(codec->state);
}

static const char *open_decompressor(Codec *codec)
{
    const Zstd *zstd = codec->library;
    Decompressor *decompressor = codec->state = calloc(1, sizeof *decompressor);
    if (!decompressor || !(decompressor->state = zstd->ZSTD_createDCtx()))
        return CODEC_NOT_OPENED;
    size_t count;
    const Parameter *parameters = codec_parameters(codec, &count);
    for (size_t at = 0; at < count; at++) {
        const Parameter *each = &parameters[at];
        if (failed(codec, zstd->ZSTD_DCtx_setParameter(decompressor->state, (int)each->key, (int)each->value)))
            return NOT_SET;
    }
    const Bytes *dictionary = &codec->dictionary;
    return failed(codec, zstd->ZSTD_DCtx_loadDictionary(decompressor->state, dictionary->data, dictionary->length))
               ? CODEC_NOT_OPENED
               : NULL;
}

static bool may_start_frame(const uint8_t *bytes, size_t length)
{
    static const uint8_t FRAME[] = {0x28, 0xB5, 0x2F, 0xFD}, SKIPPABLE[] = {0x50, 0x2A, 0x4D, 0x18};
    return memcmp(bytes, FRAME, length) == 0 ||
           ((bytes[0] & 0xF0) == SKIPPABLE[0] && memcmp(bytes + 1, SKIPPABLE + 1, length - 1) == 0);
}

/* After a frame, anything but another is left unread. Its magic number may be cut across writes. */
static bool next_frame_begins(Codec *codec, Decompressor *decompressor)
{
    size_t known = decompressor->magic_length, wanted = MAGIC_SIZE - known;
    size_t size = codec->input_left < wanted ? codec->input_left : wanted;
    if (size == 0)
        return false;
    memcpy(decompressor->magic + known, codec->input, size);
    if (!may_start_frame(decompressor->magic, known + size) || (size < wanted && codec->flush == ZSTD_e_end))
        return false;
    advance(codec, size, 0);
    decompressor->magic_length = (known + size) % MAGIC_SIZE;
    if (size < wanted)
        return false;
    ZSTD_inBuffer magic = {decompressor->magic, MAGIC_SIZE, 0};
    const Zstd *zstd = codec->library;
    return !failed(codec, zstd->ZSTD_decompressStream(decompressor->state, &(ZSTD_outBuffer){0}, &magic));
}

static void decompress(Codec *codec)
{
    const Zstd *zstd = codec->library;
    Decompressor *decompressor = codec->state;
    while (!decompressor->has_ended || (codec->output_left > 0 && next_frame_begins(codec, decompressor))) {
        ZSTD_inBuffer input = {codec->input, codec->input_left, 0};
        ZSTD_outBuffer output = {codec->output, codec->output_left, 0};
        size_t wanted = zstd->ZSTD_decompressStream(decompressor->state, &output, &input);
        advance(codec, input.pos, output.pos);
        decompressor->has_ended = wanted == 0;
        if (failed(codec, wanted) || wanted > 0)
            break;
    }
    codec->is_unfinished = !decompressor->has_ended && codec->flush == ZSTD_e_end;
}

static void close_decompressor(Codec *codec)
{
    ((const Zstd *)codec->library)->ZSTD_freeDCtx(((Decompressor *)codec->state)->state);
    free(codec->state);
}

static const LateLibrary ZSTD = {{sizeof(Zstd)}, "libzstd.so.1", ZSTD_FUNCTIONS(DYNAMIC_NAME), "Zstandard"};

const Format zstd_compress_format = {&ZSTD, 1 << 20, open_compressor, compress, close_compressor};
const Format zstd_decompress_format = {&ZSTD, 256 << 10, open_decompressor, decompress, close_decompressor};
