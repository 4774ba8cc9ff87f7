/* Compression, a step at a time. A stream keeps its own copy of the input, which script therefore cannot move. */
#include "api/compression/codec.h"
#include "api/pool_work.h"
#include "api/text/buffer.h"

enum { FIRST_ROOM = 16384 };

typedef struct Stream {
    PoolWork work;
    JSValue self; /* Held during a step. */
    const Format *format;
    Mode first_mode; /* UNZIP turns into what it finds. */
    Codec codec;
    bool is_busy, is_closing;
    Bytes input, output;
    Claim claim;
    size_t room; /* The most that this step may put out. */
} Stream;

static JSClassID stream_class;

static bool compresses(Mode mode)
{
    return mode == DEFLATE || mode == GZIP || mode == DEFLATE_RAW || mode == BROTLI_ENCODE || mode == ZSTD_COMPRESS;
}

static const Format *format_of(Mode mode)
{
    if (mode >= ZSTD_COMPRESS)
        return compresses(mode) ? &zstd_compress_format : &zstd_decompress_format;
    if (mode >= BROTLI_DECODE)
        return compresses(mode) ? &brotli_encode_format : &brotli_decode_format;
    return compresses(mode) ? &deflate_format : &inflate_format;
}

static void close_codec(Stream *stream)
{
    if (stream->codec.state)
        stream->format->close(&stream->codec);
    stream->codec.state = NULL;
}

static void release(Stream *stream)
{
    close_codec(stream);
    bytes_free(&stream->input);
    bytes_free(&stream->codec.parameters);
    bytes_free(&stream->codec.dictionary);
    claim_release(&stream->claim);
}

static void finalize(JSRuntime *rt, JSValue value)
{
    Stream *stream = JS_GetOpaque(value, stream_class);
    if (stream)
        release(stream);
    js_free_rt(rt, stream);
}

static bool open_codec(JSContext *ctx, Stream *stream)
{
    stream->codec.mode = stream->first_mode;
    stream->codec.fault = (Fault){0};
    const char *failure = stream->format->open(&stream->codec);
    if (failure) {
        release(stream);
        values_throw(ctx, "Error", "ERR_ZLIB_INITIALIZATION_FAILED", "%s", failure);
    }
    return !failure;
}

static void run_step(PoolWork *work)
{
    Stream *stream = (Stream *)work;
    Codec *codec = &stream->codec;
    Bytes *output = &stream->output;
    codec->fault = (Fault){0};
    do {
        size_t size = output->length > FIRST_ROOM ? output->length : FIRST_ROOM;
        size = size < stream->room - output->length ? size : stream->room - output->length;
        if (!(codec->output = bytes_extend(output, size)))
            return;
        codec->output_left = size;
        codec->is_unfinished = false;
        stream->format->convert(codec);
        output->length -= codec->output_left;
    } while (!codec->fault.message && codec->output_left == 0 && output->length < stream->room);
}

static JSValue finish_step(JSContext *ctx, PoolWork *work)
{
    Stream *stream = (Stream *)work;
    const Codec *codec = &stream->codec;
    JSValue step = stream->output.failed ? JS_ThrowOutOfMemory(ctx) : JS_NewObject(ctx);
    values_set(ctx, &step, "output", buffer_new(ctx, stream->output.data, stream->output.length));
    values_set(ctx, &step, "unread", JS_NewUint32(ctx, codec->input_left));
    values_set(ctx, &step, "isUnfinished", JS_NewBool(ctx, codec->is_unfinished && codec->output_left > 0));
    values_set(ctx, &step, "status", JS_NewInt32(ctx, codec->fault.number));
    values_set(ctx, &step, "fault", codec->fault.message ? JS_NewString(ctx, codec->fault.message) : JS_UNDEFINED);
    bytes_free(&stream->output);
    stream->is_busy = false;
    if (stream->is_closing)
        release(stream);
    values_free(ctx, (JSValue[]){work->lent, stream->self}, 2);
    return step;
}

/* Call it once no more script can run. */
static Stream *idle_stream(JSContext *ctx, JSValueConst self, const char *verb)
{
    Stream *stream = JS_GetOpaque2(ctx, self, stream_class);
    if (!stream || (stream->codec.state && !stream->is_busy))
        return stream;
    if (stream->is_busy)
        values_throw(ctx, "Error", NULL, "Cannot %s zlib stream while a write is in progress", verb);
    else
        values_throw(ctx, "Error", "ERR_INTERNAL_ASSERTION", "zlib binding closed");
    return NULL;
}

static JSValue method_step(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t flush;
    uint32_t room;
    if (JS_ToInt32(ctx, &flush, argv[1]) < 0 || JS_ToUint32(ctx, &room, argv[2]) < 0)
        return JS_EXCEPTION;
    Stream *stream = idle_stream(ctx, self, "use");
    if (!stream)
        return JS_EXCEPTION;
    Codec *codec = &stream->codec;
    if (!JS_IsUndefined(argv[0])) {
        codec->input_left = 0;
        if (!pool_work_copy(ctx, argv[0], &stream->input))
            return JS_EXCEPTION;
        codec->input_left = stream->input.length;
        codec->input = (const uint8_t *)stream->input.data;
    }
    if (codec->input_left == 0)
        codec->input = (const uint8_t *)"";
    codec->flush = flush;
    /* Output of the heap's whole size is refused when it is copied there. */
    stream->room = room < engine_of(ctx)->memory_limit ? room : engine_of(ctx)->memory_limit;
    stream->is_busy = true;
    stream->self = JS_DupValue(ctx, self);
    stream->work.lent = JS_DupValue(ctx, argv[0]);
    stream->work.copy = JS_IsObject(argv[0]) ? &stream->input : NULL;
    return pool_work_start(ctx, &stream->work, argv[3], compresses(codec->mode) ? "deflate" : "inflate");
}

static JSValue method_set_parameters(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Stream *stream = idle_stream(ctx, self, "change");
    if (!stream || !pool_work_copy(ctx, argv[0], &stream->codec.parameters))
        return JS_EXCEPTION;
    stream->codec.has_new_parameters = true;
    return JS_UNDEFINED;
}

static JSValue method_reset(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Stream *stream = idle_stream(ctx, self, "reset");
    if (!stream)
        return JS_EXCEPTION;
    close_codec(stream);
    return open_codec(ctx, stream) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue method_close(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Stream *stream = JS_GetOpaque2(ctx, self, stream_class);
    if (!stream)
        return JS_EXCEPTION;
    stream->is_closing = true;
    if (!stream->is_busy)
        release(stream);
    return JS_UNDEFINED;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t mode;
    if (JS_ToInt32(ctx, &mode, argv[0]) < 0)
        return JS_EXCEPTION;
    const Format *format = format_of(mode);
    const void *library = late_library_load(ctx, format->library);
    JSValue object = library ? JS_NewObjectClass(ctx, (int)stream_class) : JS_EXCEPTION;
    Stream *stream = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *stream);
    if (stream) {
        *stream = (Stream){.work = {.run = run_step, .finish = finish_step},
                           .format = format,
                           .first_mode = mode,
                           .codec = {.library = library, .stops_at_end = JS_ToBool(ctx, argv[3])}};
        JS_SetOpaque(object, stream);
    }
    if (stream && claim_grow(ctx, &stream->claim, format->state_size) &&
        pool_work_copy(ctx, argv[1], &stream->codec.parameters) &&
        (JS_IsUndefined(argv[2]) || pool_work_copy(ctx, argv[2], &stream->codec.dictionary)) && open_codec(ctx, stream))
        return object;
    JS_FreeValue(ctx, object);
    return JS_EXCEPTION;
}

static JSValue checksum(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint32_t start;
    size_t length;
    const void *zlib = JS_ToUint32(ctx, &start, argv[1]) < 0 ? NULL : late_library_load(ctx, deflate_format.library);
    const uint8_t *bytes = zlib ? values_bytes(ctx, argv[0], &length) : NULL;
    return bytes ? JS_NewUint32(ctx, deflate_crc32(zlib, start, bytes, length)) : JS_EXCEPTION;
}

JSValue zlib_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry METHODS[] = {
        JS_CFUNC_DEF("step", 4, method_step),
        JS_CFUNC_DEF("setParameters", 1, method_set_parameters),
        JS_CFUNC_DEF("reset", 0, method_reset),
        JS_CFUNC_DEF("close", 0, method_close),
    };
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("create", 4, create),
                                                     JS_CFUNC_DEF("crc32", 2, checksum)};
    JSValue prototype =
        values_define_class(ctx, &stream_class, &(JSClassDef){"Zlib", finalize}, METHODS, COUNT_OF(METHODS));
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? JS_EXCEPTION : values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
