/* Brotli, whose encoder and decoder are two libraries. */
#include <brotli/decode.h>
#include <brotli/encode.h>
#include <stdlib.h>

#include "api/compression/codec.h"

/* clang-format off */
#define ENCODER_FUNCTIONS(X) \
    X(BrotliEncoderCreateInstance) X(BrotliEncoderSetParameter) X(BrotliEncoderPrepareDictionary) \
    X(BrotliEncoderAttachPreparedDictionary) X(BrotliEncoderDestroyPreparedDictionary) X(BrotliEncoderCompressStream) \
    X(BrotliEncoderDestroyInstance)
#define DECODER_FUNCTIONS(X) \
    X(BrotliDecoderCreateInstance) X(BrotliDecoderSetParameter) X(BrotliDecoderAttachDictionary) \
    X(BrotliDecoderDecompressStream) X(BrotliDecoderGetErrorCode) X(BrotliDecoderDestroyInstance)
/* clang-format on */

typedef struct EncoderLibrary {
    ENCODER_FUNCTIONS(DYNAMIC_FIELD)
} EncoderLibrary;

typedef struct DecoderLibrary {
    DECODER_FUNCTIONS(DYNAMIC_FIELD)
} DecoderLibrary;

typedef struct Encoder {
    BrotliEncoderState *state;
    BrotliEncoderPreparedDictionary *dictionary;
} Encoder;

static const char *open_encoder(Codec *codec)
{
    const EncoderLibrary *brotli = codec->library;
    Encoder *encoder = codec->state = calloc(1, sizeof *encoder);
    bool is_open = encoder && (encoder->state = brotli->BrotliEncoderCreateInstance(NULL, NULL, NULL));
    size_t count;
    const Parameter *parameters = codec_parameters(codec, &count);
    for (size_t at = 0; is_open && at < count; at++)
        is_open = brotli->BrotliEncoderSetParameter(encoder->state, (int)parameters[at].key, (int)parameters[at].value);
    if (is_open && codec->dictionary.length) {
        encoder->dictionary = brotli->BrotliEncoderPrepareDictionary(
            BROTLI_SHARED_DICTIONARY_RAW, codec->dictionary.length, (const uint8_t *)codec->dictionary.data,
            BROTLI_MAX_QUALITY, NULL, NULL, NULL);
        is_open =
            encoder->dictionary && brotli->BrotliEncoderAttachPreparedDictionary(encoder->state, encoder->dictionary);
    }
    return is_open ? NULL : CODEC_NOT_OPENED;
}

static void encode(Codec *codec)
{
    const EncoderLibrary *brotli = codec->library;
    const Encoder *encoder = codec->state;
    if (!brotli->BrotliEncoderCompressStream(encoder->state, codec->flush, &codec->input_left, &codec->input,
                                             &codec->output_left, &codec->output, NULL))
        codec->fault = (Fault){"Compression failed", -1};
}

static void close_encoder(Codec *codec)
{
    const EncoderLibrary *brotli = codec->library;
    Encoder *encoder = codec->state;
    brotli->BrotliEncoderDestroyInstance(encoder->state);
    brotli->BrotliEncoderDestroyPreparedDictionary(encoder->dictionary);
    free(encoder);
}

static const char *open_decoder(Codec *codec)
{
    const DecoderLibrary *brotli = codec->library;
    bool is_open = (codec->state = brotli->BrotliDecoderCreateInstance(NULL, NULL, NULL));
    size_t count;
    const Parameter *parameters = codec_parameters(codec, &count);
    for (size_t at = 0; is_open && at < count; at++)
        is_open = brotli->BrotliDecoderSetParameter(codec->state, (int)parameters[at].key, (int)parameters[at].value);
    if (is_open && codec->dictionary.length)
        is_open = brotli->BrotliDecoderAttachDictionary(codec->state, BROTLI_SHARED_DICTIONARY_RAW,
                                                        codec->dictionary.length, (uint8_t *)codec->dictionary.data);
    return is_open ? NULL : CODEC_NOT_OPENED;
}

static void decode(Codec *codec)
{
    const DecoderLibrary *brotli = codec->library;
    BrotliDecoderResult result = brotli->BrotliDecoderDecompressStream(codec->state, &codec->input_left, &codec->input,
                                                                       &codec->output_left, &codec->output, NULL);
    if (result == BROTLI_DECODER_RESULT_ERROR)
        codec->fault = (Fault){"Decompression failed", brotli->BrotliDecoderGetErrorCode(codec->state)};
    codec->is_unfinished = result == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && codec->flush == BROTLI_OPERATION_FINISH;
}

static void close_decoder(Codec *codec)
{
    ((const DecoderLibrary *)codec->library)->BrotliDecoderDestroyInstance(codec->state);
}

static const LateLibrary ENCODER = {
    {sizeof(EncoderLibrary)}, "libbrotlienc.so.1", ENCODER_FUNCTIONS(DYNAMIC_NAME), "Brotli"};
static const LateLibrary DECODER = {
    {sizeof(DecoderLibrary)}, "libbrotlidec.so.1", DECODER_FUNCTIONS(DYNAMIC_NAME), "Brotli"};

const Format brotli_encode_format = {&ENCODER, 1 << 20, open_encoder, encode, close_encoder};
const Format brotli_decode_format = {&DECODER, 256 << 10, open_decoder, decode, close_decoder};
