/* Deflate: raw, with zlib's header, or with gzip's. */
#include <stdlib.h>
#include <zlib.h>

#include "api/compression/codec.h"

/* clang-format off */
#define ZLIB_FUNCTIONS(X) \
    X(deflateInit2_) X(deflate) X(deflateParams) X(deflateSetDictionary) X(deflateEnd) \
    X(inflateInit2_) X(inflate) X(inflateReset) X(inflateSetDictionary) X(inflateEnd) X(crc32_z) X(zError)
/* clang-format on */

typedef struct Zlib {
    ZLIB_FUNCTIONS(DYNAMIC_FIELD)
} Zlib;

/* The keys of the parameters. */
enum { WINDOW_BITS, LEVEL, MEMORY_LEVEL, STRATEGY };

enum { GZIP_WINDOW = 16, DETECTING_WINDOW = 32, GZIP_FIRST_BYTE = 0x1F };

static int parameter(const Codec *codec, int key)
{
    size_t count;
    const Parameter *parameters = codec_parameters(codec, &count);
    for (size_t at = 0; at < count; at++) {
        if (parameters[at].key == key)
            return (int)parameters[at].value;
    }
    return 0;
}

static int window_of(const Codec *codec)
{
    Mode mode = codec->mode;
    int bits = parameter(codec, WINDOW_BITS);
    if (mode == DEFLATE_RAW || mode == INFLATE_RAW)
        return -bits;
    return bits + (mode == GZIP || mode == GUNZIP ? GZIP_WINDOW : mode == UNZIP ? DETECTING_WINDOW : 0);
}

static int set_dictionary(Codec *codec, __typeof__(deflateSetDictionary) *set)
{
    const Bytes *dictionary = &codec->dictionary;
    return dictionary->length ? set(codec->state, (const Bytef *)dictionary->data, (uInt)dictionary->length) : Z_OK;
}

static const char *open_deflate(Codec *codec)
{
    const Zlib *zlib = codec->library;
    bool is_open = (codec->state = calloc(1, sizeof(z_stream))) &&
                   zlib->deflateInit2_(codec->state, parameter(codec, LEVEL), Z_DEFLATED, window_of(codec),
                                       parameter(codec, MEMORY_LEVEL), parameter(codec, STRATEGY), ZLIB_VERSION,
                                       sizeof(z_stream)) == Z_OK &&
                   (codec->mode == GZIP || set_dictionary(codec, zlib->deflateSetDictionary) == Z_OK);
    return is_open ? NULL : CODEC_NOT_OPENED;
}

/* A stream with a header asks for its dictionary when it needs it. */
static const char *open_inflate(Codec *codec)
{
    const Zlib *zlib = codec->library;
    bool is_open = (codec->state = calloc(1, sizeof(z_stream))) &&
                   zlib->inflateInit2_(codec->state, window_of(codec), ZLIB_VERSION, sizeof(z_stream)) == Z_OK &&
                   (codec->mode != INFLATE_RAW || set_dictionary(codec, zlib->inflateSetDictionary) == Z_OK);
    return is_open ? NULL : CODEC_NOT_OPENED;
}

static z_stream *begin(Codec *codec)
{
    z_stream *stream = codec->state;
    stream->next_in = (Bytef *)codec->input;
    stream->avail_in = (uInt)codec->input_left;
    stream->next_out = codec->output;
    stream->avail_out = (uInt)codec->output_left;
    return stream;
}

static void end(Codec *codec, int status)
{
    const Zlib *zlib = codec->library;
    const z_stream *stream = codec->state;
    codec->input = stream->next_in;
    codec->input_left = stream->avail_in;
    codec->output_left = stream->avail_out;
    if (status == Z_OK || status == Z_BUF_ERROR)
        codec->is_unfinished = codec->flush == Z_FINISH;
    else if (status == Z_NEED_DICT)
        codec->fault = (Fault){codec->dictionary.length ? "Bad dictionary" : "Missing dictionary", status};
    else if (status != Z_STREAM_END)
        codec->fault = (Fault){stream->msg ? stream->msg : zlib->zError(status), status};
}

static void convert_deflate(Codec *codec)
{
    const Zlib *zlib = codec->library;
    z_stream *stream = begin(codec);
    /* New parameters may need room, to finish the block that the old ones began. */
    if (codec->has_new_parameters) {
        stream->avail_in = 0;
        codec->has_new_parameters =
            zlib->deflateParams(stream, parameter(codec, LEVEL), parameter(codec, STRATEGY)) == Z_BUF_ERROR;
        stream->avail_in = (uInt)codec->input_left;
    }
    end(codec, zlib->deflate(stream, codec->flush));
}

static void convert_inflate(Codec *codec)
{
    const Zlib *zlib = codec->library;
    z_stream *stream = begin(codec);
    if (codec->mode == UNZIP && stream->avail_in > 0)
        codec->mode = *stream->next_in == GZIP_FIRST_BYTE ? GUNZIP : INFLATE;
    int status = zlib->inflate(stream, codec->flush);
    if (status == Z_NEED_DICT && codec->dictionary.length && set_dictionary(codec, zlib->inflateSetDictionary) == Z_OK)
        status = zlib->inflate(stream, codec->flush);
    /* A gzip file may hold several members, and be padded with zeros. */
    while (status == Z_STREAM_END && codec->mode == GUNZIP && !codec->stops_at_end && stream->avail_in > 0 &&
           *stream->next_in != 0) {
        zlib->inflateReset(stream);
        status = zlib->inflate(stream, codec->flush);
    }
    end(codec, status);
}

static void close_deflate(Codec *codec)
{
    ((const Zlib *)codec->library)->deflateEnd(codec->state);
    free(codec->state);
}

static void close_inflate(Codec *codec)
{
    ((const Zlib *)codec->library)->inflateEnd(codec->state);
    free(codec->state);
}

uint32_t deflate_crc32(const void *library, uint32_t start, const uint8_t *bytes, size_t length)
{
    return (uint32_t)((const Zlib *)library)->crc32_z(start, bytes, length);
}

static const LateLibrary ZLIB = {{sizeof(Zlib)}, "libz.so.1", ZLIB_FUNCTIONS(DYNAMIC_NAME), "Compression"};

const Format deflate_format = {&ZLIB, 256 << 10, open_deflate, convert_deflate, close_deflate};
const Format inflate_format = {&ZLIB, 40 << 10, open_inflate, convert_inflate, close_inflate};
