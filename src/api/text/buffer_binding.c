/* The parts of Buffer that touch every byte, or that programs call all the time. */
#include <math.h>
#include <string.h>

#include "api/text/buffer.h"
#include "api/text/text.h"
#include "api/webidl.h"
#include "engine/library.h"
#include "loop/loop.h"

typedef struct BufferClass {
    JSContext *ctx; /* NULL until the library has handed over the class. */
    JSValue buffer, uint8_array;
    JSClassID id; /* Uint8Array's. */
} BufferClass;

static void close_class(void *part)
{
    BufferClass *class = part;
    if (!class->ctx)
        return;
    JS_FreeValue(class->ctx, class->buffer);
    JS_FreeValue(class->ctx, class->uint8_array);
    class->ctx = NULL;
}

static const PartType BUFFER_CLASS = {sizeof(BufferClass), close_class};

/* Takes the arguments of Uint8Array's constructor. */
static JSValue construct(JSContext *ctx, int argc, JSValueConst *argv)
{
    BufferClass *class = engine_part(ctx, &BUFFER_CLASS);
    if (!class)
        return JS_EXCEPTION;
    if (!class->ctx) {
        JSValue exports = library_require(ctx, "node/buffer");
        if (JS_IsException(exports))
            return exports;
        JS_FreeValue(ctx, exports);
        if (!class->ctx)
            return JS_ThrowInternalError(ctx, "Buffer is not available");
    }
    return JS_CallConstructor2(ctx, class->uint8_array, class->buffer, argc, argv);
}

/* Takes over `storage`, an ArrayBuffer or an exception. */
static JSValue wrap(JSContext *ctx, JSValue storage)
{
    if (JS_IsException(storage))
        return storage;
    /* A page has no Buffer. */
    JSValue buffer =
        loop_of(ctx)->scope == SCOPE_NODE
            ? construct(ctx, 1, &storage)
            : JS_NewTypedArray(ctx, 3, (JSValue[]){storage, JS_UNDEFINED, JS_UNDEFINED}, JS_TYPED_ARRAY_UINT8);
    JS_FreeValue(ctx, storage);
    return buffer;
}

JSValue buffer_new(JSContext *ctx, const void *data, size_t length)
{
    return wrap(ctx, JS_NewArrayBufferCopy(ctx, length ? data : "", length));
}

JSValue buffer_adopt(JSContext *ctx, void *data, size_t length)
{
    JSValue bytes = values_adopt_bytes(ctx, data, length);
    if (JS_IsException(bytes))
        return bytes;
    JSValue storage = JS_GetTypedArrayBuffer(ctx, bytes, NULL, NULL, NULL);
    JS_FreeValue(ctx, bytes);
    return wrap(ctx, storage);
}

/* A position as a whole number, or `fallback` for undefined. */
static bool to_position(JSContext *ctx, JSValueConst value, double fallback, double *position)
{
    *position = fallback;
    if (JS_IsUndefined(value))
        return true;
    if (JS_ToFloat64(ctx, position, value) < 0)
        return false;
    *position = isnan(*position) ? 0 : trunc(*position);
    return true;
}

static size_t clamp(double position, size_t length)
{
    return position <= 0 ? 0 : position >= (double)length ? length : (size_t)position;
}

/* The bytes of `view` from `from` up to `to`, both clamped. */
static uint8_t *range_of(JSContext *ctx, JSValueConst view, JSValueConst from, JSValueConst to, size_t *length)
{
    double start, end;
    if (!to_position(ctx, from, 0, &start) || !to_position(ctx, to, INFINITY, &end))
        return NULL;
    uint8_t *bytes = values_bytes(ctx, view, length);
    if (!bytes)
        return NULL;
    size_t first = clamp(start, *length), last = clamp(end, *length);
    *length = last > first ? last - first : 0;
    return bytes + first;
}

static JSValue method_to_string(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Encoding encoding;
    size_t length;
    if (!text_encoding(ctx, argv[0], &encoding))
        return JS_EXCEPTION;
    const uint8_t *bytes = range_of(ctx, self, argv[1], argv[2], &length);
    return bytes ? text_from_bytes(ctx, bytes, length, encoding) : JS_EXCEPTION;
}

static JSValue method_subarray(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    double start, end;
    size_t offset, length;
    if (!to_position(ctx, argv[0], 0, &start) || !to_position(ctx, argv[1], INFINITY, &end))
        return JS_EXCEPTION;
    JSValue storage = JS_GetTypedArrayBuffer(ctx, self, &offset, &length, NULL);
    if (JS_IsException(storage))
        return storage;
    size_t first = clamp(start < 0 ? start + (double)length : start, length);
    size_t last = clamp(end < 0 ? end + (double)length : end, length);
    JSValue arguments[] = {storage, JS_NewInt64(ctx, (int64_t)(offset + first)),
                           JS_NewInt64(ctx, last > first ? (int64_t)(last - first) : 0)};
    JSValue view = construct(ctx, 3, arguments);
    JS_FreeValue(ctx, storage);
    return view;
}

static JSValue adopt_class(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    static const JSCFunctionListEntry METHODS[] = {
        IDL_METHOD("toString", 3, method_to_string, 0),
        {"toLocaleString", JS_PROP_C_W_E, JS_DEF_ALIAS, .u.alias = {"toString", -1}},
        IDL_METHOD("subarray", 2, method_subarray, 0),
        IDL_METHOD("slice", 2, method_subarray, 0),
    };
    BufferClass *class = engine_part(ctx, &BUFFER_CLASS);
    JSValue sample = class ? values_new_bytes(ctx, "", 0) : JS_EXCEPTION;
    if (JS_IsException(sample))
        return sample;
    close_class(class);
    *class = (BufferClass){ctx, JS_DupValue(ctx, argv[0]), JS_DupValue(ctx, argv[1]), JS_GetClassID(sample)};
    JS_FreeValue(ctx, sample);
    bool defined = JS_SetPropertyFunctionList(ctx, argv[2], METHODS, COUNT_OF(METHODS)) == 0 &&
                   buffer_define_numbers(ctx, argv[2]);
    return defined ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return construct(ctx, argc, argv);
}

static JSValue from_string(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    TextBytes text;
    if (!text_or_bytes(ctx, argv[0], argv[1], &text))
        return JS_EXCEPTION;
    JSValue buffer = buffer_new(ctx, text.data, text.length);
    text_bytes_free(ctx, &text);
    return buffer;
}

/* Copies as much of each item as fits, if there is a target. Returns the total length, or -1 with an exception. */
static int64_t gather(JSContext *ctx, JSValueConst list, uint32_t count, uint8_t *target, size_t room,
                      JSClassID bytes_class)
{
    size_t total = 0, length;
    for (uint32_t index = 0; index < count; index++) {
        JSValue item = JS_GetPropertyUint32(ctx, list, index);
        const uint8_t *bytes = NULL;
        if (JS_GetClassID(item) == bytes_class) {
            bytes = values_bytes(ctx, item, &length);
        } else if (!JS_IsException(item)) {
            JS_FreeValue(ctx, library_call(ctx, "node/buffer/faults", "refuseListItem", 2,
                                           (JSValue[]){item, JS_NewUint32(ctx, index)}));
        }
        if (bytes && total < room)
            memcpy(target + total, bytes, length < room - total ? length : room - total);
        JS_FreeValue(ctx, item);
        if (!bytes)
            return -1;
        total += length;
    }
    return (int64_t)total;
}

static JSValue concat(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const BufferClass *class = engine_part(ctx, &BUFFER_CLASS);
    uint32_t count;
    int64_t total =
        !class || JS_ToUint32(ctx, &count, argv[1]) < 0 ? -1 : gather(ctx, argv[0], count, NULL, 0, class->id);
    if (total < 0)
        return JS_EXCEPTION;
    JSValue result = construct(ctx, 1, (JSValue[]){JS_IsUndefined(argv[2]) ? JS_NewInt64(ctx, total) : argv[2]});
    size_t room;
    /* Script cannot reach the result yet, so its bytes stay put. */
    uint8_t *target = JS_IsException(result) ? NULL : values_bytes(ctx, result, &room);
    if (target && gather(ctx, argv[0], count, target, room, class->id) >= 0)
        return result;
    JS_FreeValue(ctx, result);
    return JS_EXCEPTION;
}

static JSValue copy(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    double at;
    size_t length, room;
    if (!to_position(ctx, argv[2], 0, &at))
        return JS_EXCEPTION;
    const uint8_t *source = range_of(ctx, argv[0], argv[3], argv[4], &length);
    uint8_t *target = source ? values_bytes(ctx, argv[1], &room) : NULL;
    if (!target)
        return JS_EXCEPTION;
    size_t start = clamp(at, room);
    length = length < room - start ? length : room - start;
    memmove(target + start, source, length);
    return JS_NewInt64(ctx, (int64_t)length);
}

static JSValue compare(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t left_length, right_length;
    const uint8_t *left = values_bytes(ctx, argv[0], &left_length);
    const uint8_t *right = left ? values_bytes(ctx, argv[1], &right_length) : NULL;
    if (!right)
        return JS_EXCEPTION;
    int order = memcmp(left, right, left_length < right_length ? left_length : right_length);
    if (order == 0)
        order = (left_length > right_length) - (left_length < right_length);
    return JS_NewInt32(ctx, (order > 0) - (order < 0));
}

static JSValue fill(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length, done;
    uint8_t *target = range_of(ctx, argv[0], argv[2], argv[3], &length);
    const uint8_t *pattern = target ? values_bytes(ctx, argv[1], &done) : NULL;
    if (!pattern)
        return JS_EXCEPTION;
    done = done < length ? done : length;
    memmove(target, pattern, done);
    for (; done > 0 && done < length; done *= 2)
        memcpy(target + done, target, done < length - done ? done : length - done);
    return JS_UNDEFINED;
}

static JSValue swap(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint32_t size;
    size_t length;
    uint8_t *bytes = JS_ToUint32(ctx, &size, argv[1]) < 0 ? NULL : values_bytes(ctx, argv[0], &length);
    if (!bytes)
        return JS_EXCEPTION;
    for (; size > 0 && length >= size; bytes += size, length -= size) {
        for (uint8_t *low = bytes, *high = bytes + size - 1; low < high; low++, high--) {
            uint8_t byte = *low;
            *low = *high;
            *high = byte;
        }
    }
    return JS_UNDEFINED;
}

/* Only positions that are a multiple of `step` count. */
static int64_t search(const uint8_t *bytes, size_t length, const TextBytes *needle, double from, bool forward,
                      size_t step)
{
    if (from < 0)
        from += (double)length;
    if (needle->length == 0)
        return (int64_t)clamp(from, length);
    if (needle->length > length || (!forward && from < 0))
        return -1;
    size_t last = length - needle->length, at = clamp(from, forward ? length : last);
    at -= at % step;
    if (forward) {
        for (const uint8_t *found;
             at <= last && (found = memmem(bytes + at, length - at, needle->data, needle->length)); at++) {
            at = found - bytes;
            if (at % step == 0)
                return (int64_t)at;
        }
        return -1;
    }
    for (const uint8_t *found = bytes + at + 1; (found = memrchr(bytes, needle->data[0], found - bytes));) {
        if ((found - bytes) % step == 0 && memcmp(found, needle->data, needle->length) == 0)
            return found - bytes;
    }
    return -1;
}

static JSValue index_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    double from;
    Encoding encoding;
    if (!to_position(ctx, argv[2], 0, &from) || !text_encoding(ctx, argv[3], &encoding))
        return JS_EXCEPTION;
    uint8_t byte;
    TextBytes needle = {.data = &byte, .length = 1};
    size_t length, step = encoding == ENCODING_UTF16LE ? 2 : 1;
    if (JS_VALUE_GET_TAG(argv[1]) == JS_TAG_INT) {
        byte = (uint8_t)JS_VALUE_GET_INT(argv[1]);
        step = 1;
    } else if (JS_IsString(argv[1]) ? !text_to_bytes(ctx, argv[1], encoding, &needle)
                                    : !(needle.data = values_bytes(ctx, argv[1], &needle.length))) {
        return JS_EXCEPTION;
    }
    const uint8_t *bytes = values_bytes(ctx, argv[0], &length);
    JSValue result =
        bytes ? JS_NewInt64(ctx, search(bytes, length, &needle, from, JS_ToBool(ctx, argv[4]), step)) : JS_EXCEPTION;
    text_bytes_free(ctx, &needle);
    return result;
}

JSValue buffer_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_DEF("adoptClass", 3, adopt_class),
        JS_CFUNC_DEF("create", 1, create),
        JS_CFUNC_DEF("from", 2, from_string),
        JS_CFUNC_DEF("concat", 3, concat),
        JS_CFUNC_DEF("copy", 5, copy),
        JS_CFUNC_DEF("compare", 2, compare),
        JS_CFUNC_DEF("fill", 4, fill),
        JS_CFUNC_DEF("indexOf", 5, index_of),
        JS_CFUNC_DEF("swap", 2, swap),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
