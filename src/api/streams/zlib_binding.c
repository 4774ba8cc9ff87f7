/* Deflate and inflate, a step at a time. A codec keeps its own copy of the input, which script therefore cannot move.
 */
#include <zlib.h>

#include "api/pool_job.h"
#include "api/text/buffer.h"
#include "base/dynamic.h"

/* clang-format off */
#define ZLIB_FUNCTIONS(X) \
    X(deflateInit2_) X(deflate) X(deflateParams) X(deflateReset) X(deflateSetDictionary) X(deflateEnd) \
    X(inflateInit2_) X(inflate) X(inflateReset) X(inflateSetDictionary) X(inflateEnd) X(crc32_z) X(zError)
/* clang-format on */

typedef struct Zlib {
    ZLIB_FUNCTIONS(DYNAMIC_FIELD)
} Zlib;

/* The order of `zlib.constants`. */
typedef enum Mode { DEFLATE = 1, INFLATE, GZIP, GUNZIP, DEFLATE_RAW, INFLATE_RAW, UNZIP } Mode;

enum { GZIP_WINDOW = 16, DETECTING_WINDOW = 32, GZIP_FIRST_BYTE = 0x1F, FIRST_ROOM = 16384 };

/* About what zlib allocates for a stream, by its zconf.h. */
enum { DEFLATE_STATE = 256 * 1024, INFLATE_STATE = 40 * 1024 };

typedef struct Codec {
    PoolJob job;
    JSValue self; /* Held during a step. */
    Zlib zlib;
    z_stream stream;
    Mode mode;
    bool is_open, is_busy, is_closing;
    Bytes input, dictionary, output;
    Claim claim;
    int flush, status;
    size_t room; /* The most that this step may put out. */
    bool has_new_params;
    int level, strategy;
} Codec;

static JSClassID codec_class;

static const Zlib *load_zlib(JSContext *ctx)
{
    static const PartType type = {sizeof(Zlib)};
    Zlib *zlib = engine_part(ctx, &type);
    if (!zlib || zlib->zError)
        return zlib;
    const char *failure = dynamic_load("libz.so.1", ZLIB_FUNCTIONS(DYNAMIC_NAME), zlib);
    if (failure)
        values_throw(ctx, "Error", "ERR_RONDO_UNSUPPORTED", "Compression needs the zlib library: %s", failure);
    return failure ? NULL : zlib;
}

static bool compresses(const Codec *codec)
{
    return codec->mode == DEFLATE || codec->mode == GZIP || codec->mode == DEFLATE_RAW;
}

static void release(Codec *codec)
{
    if (codec->is_open)
        (compresses(codec) ? codec->zlib.deflateEnd : codec->zlib.inflateEnd)(&codec->stream);
    codec->is_open = false;
    bytes_free(&codec->input);
    bytes_free(&codec->dictionary);
    claim_release(&codec->claim);
}

static void finalize(JSRuntime *rt, JSValue value)
{
    Codec *codec = JS_GetOpaque(value, codec_class);
    if (codec)
        release(codec);
    js_free_rt(rt, codec);
}

static int set_dictionary(Codec *codec)
{
    return (compresses(codec) ? codec->zlib.deflateSetDictionary : codec->zlib.inflateSetDictionary)(
        &codec->stream, (const Bytef *)codec->dictionary.data, (uInt)codec->dictionary.length);
}

/* A zlib stream asks for its dictionary when it needs it, and gzip has none. */
static int preset_dictionary(Codec *codec)
{
    bool is_preset = codec->mode == DEFLATE || codec->mode == DEFLATE_RAW || codec->mode == INFLATE_RAW;
    return is_preset && codec->dictionary.length ? set_dictionary(codec) : Z_OK;
}

static int deflate_some(Codec *codec)
{
    /* New parameters may need room, to finish the block that the old ones began. */
    if (codec->has_new_params) {
        uInt waiting = codec->stream.avail_in;
        codec->stream.avail_in = 0;
        codec->has_new_params = codec->zlib.deflateParams(&codec->stream, codec->level, codec->strategy) == Z_BUF_ERROR;
        codec->stream.avail_in = waiting;
    }
    return codec->zlib.deflate(&codec->stream, codec->flush);
}

static int inflate_some(Codec *codec)
{
    z_stream *stream = &codec->stream;
    if (codec->mode == UNZIP && stream->avail_in > 0)
        codec->mode = *stream->next_in == GZIP_FIRST_BYTE ? GUNZIP : INFLATE;
    int status = codec->zlib.inflate(stream, codec->flush);
    if (status == Z_NEED_DICT && codec->dictionary.length && set_dictionary(codec) == Z_OK)
        status = codec->zlib.inflate(stream, codec->flush);
    /* A gzip file may hold several members, and be padded with zeros. */
    while (status == Z_STREAM_END && codec->mode == GUNZIP && stream->avail_in > 0 && *stream->next_in != 0) {
        codec->zlib.inflateReset(stream);
        status = codec->zlib.inflate(stream, codec->flush);
    }
    return status;
}

static void run_step(PoolJob *job)
{
    Codec *codec = (Codec *)job;
    Bytes *output = &codec->output;
    do {
        size_t size = output->length > FIRST_ROOM ? output->length : FIRST_ROOM;
        size = size < codec->room - output->length ? size : codec->room - output->length;
        if (!(codec->stream.next_out = bytes_extend(output, size)))
            return;
        codec->stream.avail_out = (uInt)size;
        codec->status = compresses(codec) ? deflate_some(codec) : inflate_some(codec);
        output->length -= codec->stream.avail_out;
    } while ((codec->status == Z_OK || codec->status == Z_BUF_ERROR) && codec->stream.avail_out == 0 &&
             output->length < codec->room);
}

/* NULL if the step went well. */
static const char *describe_fault(const Codec *codec)
{
    if (codec->status == Z_NEED_DICT)
        return codec->dictionary.length ? "Bad dictionary" : "Missing dictionary";
    if (codec->status == Z_OK || codec->status == Z_BUF_ERROR)
        return codec->flush == Z_FINISH && codec->stream.avail_out > 0 ? "unexpected end of file" : NULL;
    if (codec->status == Z_STREAM_END)
        return NULL;
    return codec->stream.msg ? codec->stream.msg : codec->zlib.zError(codec->status);
}

static JSValue finish_step(JSContext *ctx, PoolJob *job)
{
    Codec *codec = (Codec *)job;
    const char *fault = describe_fault(codec);
    JSValue step = codec->output.failed ? JS_ThrowOutOfMemory(ctx) : JS_NewObject(ctx);
    values_set(ctx, &step, "output", buffer_new(ctx, codec->output.data, codec->output.length));
    values_set(ctx, &step, "unread", JS_NewUint32(ctx, codec->stream.avail_in));
    values_set(ctx, &step, "status", JS_NewInt32(ctx, codec->status));
    values_set(ctx, &step, "fault", fault ? JS_NewString(ctx, fault) : JS_UNDEFINED);
    bytes_free(&codec->output);
    codec->is_busy = false;
    if (codec->is_closing)
        release(codec);
    JS_FreeValue(ctx, codec->self);
    return step;
}

/* Call it once no more script can run. */
static Codec *idle_codec(JSContext *ctx, JSValueConst self)
{
    Codec *codec = JS_GetOpaque2(ctx, self, codec_class);
    if (!codec || (codec->is_open && !codec->is_busy))
        return codec;
    values_throw(ctx, "Error", "ERR_INVALID_STATE", "Invalid state: the zlib stream is %s",
                 codec->is_open ? "busy" : "closed");
    return NULL;
}

static JSValue method_step(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t flush;
    uint32_t room;
    Codec *codec =
        JS_ToInt32(ctx, &flush, argv[1]) < 0 || JS_ToUint32(ctx, &room, argv[2]) < 0 ? NULL : idle_codec(ctx, self);
    if (!codec)
        return JS_EXCEPTION;
    if (!JS_IsUndefined(argv[0])) {
        codec->stream.avail_in = 0;
        if (!pool_job_copy(ctx, argv[0], &codec->input))
            return JS_EXCEPTION;
        codec->stream.next_in = (Bytef *)codec->input.data;
        codec->stream.avail_in = (uInt)codec->input.length;
    }
    codec->flush = flush;
    /* Output of the heap's whole size is refused when it is copied there. */
    codec->room = room < engine_of(ctx)->memory_limit ? room : engine_of(ctx)->memory_limit;
    codec->is_busy = true;
    codec->self = JS_DupValue(ctx, self);
    return pool_job_start(ctx, &codec->job, argv[3], compresses(codec) ? "deflate" : "inflate");
}

static JSValue method_set_params(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t level, strategy;
    Codec *codec =
        JS_ToInt32(ctx, &level, argv[0]) < 0 || JS_ToInt32(ctx, &strategy, argv[1]) < 0 ? NULL : idle_codec(ctx, self);
    if (!codec)
        return JS_EXCEPTION;
    codec->has_new_params = true;
    codec->level = level;
    codec->strategy = strategy;
    return JS_UNDEFINED;
}

static JSValue method_reset(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Codec *codec = idle_codec(ctx, self);
    if (!codec)
        return JS_EXCEPTION;
    (compresses(codec) ? codec->zlib.deflateReset : codec->zlib.inflateReset)(&codec->stream);
    preset_dictionary(codec);
    return JS_UNDEFINED;
}

static JSValue method_close(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Codec *codec = JS_GetOpaque2(ctx, self, codec_class);
    if (!codec)
        return JS_EXCEPTION;
    codec->is_closing = true;
    if (!codec->is_busy)
        release(codec);
    return JS_UNDEFINED;
}

static int open_codec(Codec *codec, int window, int level, int memory_level, int strategy)
{
    Mode mode = codec->mode;
    if (mode == DEFLATE_RAW || mode == INFLATE_RAW)
        window = -window;
    else
        window += mode == GZIP || mode == GUNZIP ? GZIP_WINDOW : mode == UNZIP ? DETECTING_WINDOW : 0;
    int status = compresses(codec) ? codec->zlib.deflateInit2_(&codec->stream, level, Z_DEFLATED, window, memory_level,
                                                               strategy, ZLIB_VERSION, sizeof(z_stream))
                                   : codec->zlib.inflateInit2_(&codec->stream, window, ZLIB_VERSION, sizeof(z_stream));
    codec->is_open = status == Z_OK;
    return codec->is_open ? preset_dictionary(codec) : status;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t numbers[5];
    for (size_t at = 0; at < COUNT_OF(numbers); at++) {
        if (JS_ToInt32(ctx, &numbers[at], argv[at]) < 0)
            return JS_EXCEPTION;
    }
    const Zlib *zlib = load_zlib(ctx);
    JSValue object = zlib ? JS_NewObjectClass(ctx, (int)codec_class) : JS_EXCEPTION;
    Codec *codec = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *codec);
    if (codec) {
        *codec = (Codec){.job = {.run = run_step, .finish = finish_step}, .zlib = *zlib, .mode = numbers[0]};
        JS_SetOpaque(object, codec);
    }
    if (codec && claim_grow(ctx, &codec->claim, compresses(codec) ? DEFLATE_STATE : INFLATE_STATE) &&
        (JS_IsUndefined(argv[5]) || pool_job_copy(ctx, argv[5], &codec->dictionary))) {
        if (open_codec(codec, numbers[1], numbers[2], numbers[3], numbers[4]) == Z_OK)
            return object;
        values_throw(ctx, "Error", "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
    }
    JS_FreeValue(ctx, object);
    return JS_EXCEPTION;
}

static JSValue checksum(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint32_t start;
    size_t length;
    const Zlib *zlib = JS_ToUint32(ctx, &start, argv[1]) < 0 ? NULL : load_zlib(ctx);
    const uint8_t *bytes = zlib ? values_bytes(ctx, argv[0], &length) : NULL;
    return bytes ? JS_NewUint32(ctx, (uint32_t)zlib->crc32_z(start, bytes, length)) : JS_EXCEPTION;
}

JSValue zlib_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry METHODS[] = {
        JS_CFUNC_DEF("step", 4, method_step),
        JS_CFUNC_DEF("setParams", 2, method_set_params),
        JS_CFUNC_DEF("reset", 0, method_reset),
        JS_CFUNC_DEF("close", 0, method_close),
    };
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("create", 6, create),
                                                     JS_CFUNC_DEF("crc32", 2, checksum)};
    JSValue prototype =
        values_define_class(ctx, &codec_class, &(JSClassDef){"Zlib", finalize}, METHODS, COUNT_OF(METHODS));
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? JS_EXCEPTION : values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
