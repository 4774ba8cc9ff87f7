#include "engine/values.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>

static void define(JSContext *ctx, JSValue *target, JSAtom key, JSValue value)
{
    if (key == JS_ATOM_NULL || JS_IsException(*target) || JS_IsException(value) ||
        JS_DefinePropertyValue(ctx, *target, key, JS_DupValue(ctx, value), JS_PROP_C_W_E | JS_PROP_THROW) < 0) {
        JS_FreeValue(ctx, *target);
        *target = JS_EXCEPTION;
    }
    JS_FreeValue(ctx, value);
    JS_FreeAtom(ctx, key);
}

void values_set(JSContext *ctx, JSValue *target, const char *name, JSValue value)
{
    define(ctx, target, JS_NewAtom(ctx, name), value);
}

void values_set_item(JSContext *ctx, JSValue *target, uint32_t index, JSValue value)
{
    define(ctx, target, JS_NewAtomUInt32(ctx, index), value);
}

JSValue values_new_object(JSContext *ctx, const JSCFunctionListEntry *entries, size_t count)
{
    JSValue object = JS_NewObject(ctx);
    if (JS_IsException(object) || JS_SetPropertyFunctionList(ctx, object, entries, (int)count) >= 0)
        return object;
    JS_FreeValue(ctx, object);
    return JS_EXCEPTION;
}

JSValue values_define_class(JSContext *ctx, JSClassID *id, const JSClassDef *definition,
                            const JSCFunctionListEntry *members, size_t count)
{
    JSRuntime *rt = JS_GetRuntime(ctx);
    JSClassID class_id = JS_NewClassID(id);
    if (!JS_IsRegisteredClass(rt, class_id) && JS_NewClass(rt, class_id, definition) < 0)
        return JS_ThrowOutOfMemory(ctx);
    JSValue prototype = values_new_object(ctx, members, count);
    if (!JS_IsException(prototype))
        JS_SetClassProto(ctx, class_id, JS_DupValue(ctx, prototype));
    return prototype;
}

/* The engine does not export its class numbers, so they are read off samples. */
typedef struct ByteClasses {
    JSClassID first_typed_array, data_view;
    JSValue view_getters[3];
    JSContext *ctx;
} ByteClasses;

static void close_byte_classes(void *part)
{
    ByteClasses *classes = part;
    values_free(classes->ctx, classes->view_getters, COUNT_OF(classes->view_getters));
    memset(classes->view_getters, 0, sizeof classes->view_getters);
}

static ByteClasses *byte_classes(JSContext *ctx)
{
    static const PartType type = {sizeof(ByteClasses), close_byte_classes};
    static const char *const getters[] = {"buffer", "byteOffset", "byteLength"};
    ByteClasses *classes = engine_part(ctx, &type);
    if (!classes || classes->data_view)
        return classes;
    JSValue sample = JS_NewTypedArray(ctx, 1, (JSValue[]){JS_NewInt32(ctx, 0)}, JS_TYPED_ARRAY_UINT8C);
    if (JS_IsException(sample))
        return NULL;
    classes->ctx = engine_of(ctx)->ctx;
    classes->first_typed_array = JS_GetClassID(sample);
    classes->data_view = classes->first_typed_array + JS_TYPED_ARRAY_FLOAT64 + 1;
    JS_FreeValue(ctx, sample);

    JSValue prototype = JS_GetClassProto(ctx, classes->data_view);
    for (size_t i = 0; i < COUNT_OF(getters); i++) {
        JSAtom name = JS_NewAtom(ctx, getters[i]);
        JSPropertyDescriptor property;
        if (JS_GetOwnProperty(ctx, &property, prototype, name) > 0) {
            classes->view_getters[i] = property.getter;
            values_free(ctx, (JSValue[]){property.value, property.setter}, 2);
        }
        JS_FreeAtom(ctx, name);
    }
    JS_FreeValue(ctx, prototype);
    return classes;
}

bool values_init(JSContext *ctx)
{
    return byte_classes(ctx) != NULL;
}

/* Through the getters as they were before any script ran. */
static JSValue data_view_buffer(JSContext *ctx, ByteClasses *classes, JSValueConst view, size_t *offset, size_t *length)
{
    size_t *results[] = {offset, length};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        uint64_t number;
        JSValue value = JS_Call(ctx, classes->view_getters[i + 1], view, 0, NULL);
        if (JS_IsException(value) || JS_ToIndex(ctx, &number, value) < 0)
            return JS_EXCEPTION;
        *results[i] = number;
    }
    return JS_Call(ctx, classes->view_getters[0], view, 0, NULL);
}

uint8_t *values_bytes(JSContext *ctx, JSValueConst value, size_t *length)
{
    ByteClasses *classes = byte_classes(ctx);
    JSClassID class_id = JS_GetClassID(value);
    if (class_id < classes->first_typed_array || class_id > classes->data_view)
        return JS_GetArrayBuffer(ctx, length, value);

    size_t offset, size;
    JSValue buffer = class_id == classes->data_view ? data_view_buffer(ctx, classes, value, &offset, length)
                                                    : JS_GetTypedArrayBuffer(ctx, value, &offset, length, NULL);
    uint8_t *data = JS_IsException(buffer) ? NULL : JS_GetArrayBuffer(ctx, &size, buffer);
    JS_FreeValue(ctx, buffer);
    if (!data)
        return NULL;
    /* A view that follows a resizable buffer's length reports the length that it was made with. */
    offset = offset < size ? offset : size;
    *length = *length < size - offset ? *length : size - offset;
    return data + offset;
}

/* Consumes `buffer`. */
static JSValue view_of(JSContext *ctx, JSValue buffer)
{
    if (JS_IsException(buffer))
        return buffer;
    JSValue view = JS_NewTypedArray(ctx, 3, (JSValue[]){buffer, JS_UNDEFINED, JS_UNDEFINED}, JS_TYPED_ARRAY_UINT8);
    JS_FreeValue(ctx, buffer);
    return view;
}

JSValue values_new_bytes(JSContext *ctx, const void *data, size_t length)
{
    return view_of(ctx, JS_NewArrayBufferCopy(ctx, data, length));
}

/* The engine's `ArrayBuffer#transfer` keeps this function for the new buffer, but not its argument. */
static void free_adopted(JSRuntime *rt, void *unused, void *data)
{
    /* The engine calls again, with NULL, when it finalizes a buffer that was detached. */
    if (data)
        ((Engine *)JS_GetRuntimeOpaque(rt))->heap_size -= malloc_usable_size(data);
    free(data);
}

JSValue values_adopt_bytes(JSContext *ctx, void *data, size_t length)
{
    if (length == 0) {
        free(data);
        return values_new_bytes(ctx, NULL, 0);
    }
    JSValue buffer = JS_NewArrayBuffer(ctx, data, length, free_adopted, NULL, false);
    if (JS_IsException(buffer))
        free(data);
    else
        engine_of(ctx)->heap_size += malloc_usable_size(data);
    return view_of(ctx, buffer);
}

JSValue values_throw(JSContext *ctx, const char *type, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message;
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        return JS_ThrowOutOfMemory(ctx);

    JSValue global = JS_GetGlobalObject(ctx);
    JSValue constructor = JS_GetPropertyStr(ctx, global, type);
    JSValue text = JS_NewStringLen(ctx, message, (size_t)length);
    free(message);
    JSValue error = JS_IsException(text) || JS_IsException(constructor)
                        ? JS_EXCEPTION
                        : JS_CallConstructor(ctx, constructor, 1, &text);
    if (code)
        values_set(ctx, &error, "code", JS_NewString(ctx, code));
    values_free(ctx, (JSValue[]){global, constructor, text}, 3);
    return JS_IsException(error) ? error : JS_Throw(ctx, error);
}

/* A line of the engine's backtrace ends in "(file:line:column)". Returns the length of "file:line", or 0. */
static size_t frame_place(const char *line, const char *end, const char **place)
{
    const char *open = memmem(line, (size_t)(end - line), " (", 2);
    const char *column = memrchr(line, ':', (size_t)(end - line));
    if (!open || !column || column < open || strncmp(open + 2, "rondo:", strlen("rondo:")) == 0)
        return 0;
    *place = open + 2;
    return (size_t)(column - *place);
}

bool values_place(JSContext *ctx, Bytes *place)
{
    JSValue pending = JS_HasException(ctx) ? JS_GetException(ctx) : JS_UNINITIALIZED;
    /* The engine adds a backtrace by itself only while bytecode unwinds, but its constructors always do. */
    JSValue error = JS_CallConstructor(ctx, engine_of(ctx)->error_constructor, 0, NULL);
    JSValue stack = JS_IsException(error) ? error : JS_GetPropertyStr(ctx, error, "stack");
    const char *text = JS_IsString(stack) ? JS_ToCString(ctx, stack) : NULL;

    const char *best = NULL;
    size_t best_length = 0;
    for (const char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        const char *start;
        size_t length = frame_place(line, end, &start);
        bool is_own = length && !memmem(start, length, "/node_modules/", strlen("/node_modules/"));
        if (is_own || (length && !best)) {
            best = start;
            best_length = length;
        }
        if (is_own)
            break;
    }
    if (best)
        bytes_append(place, best, best_length);
    JS_FreeCString(ctx, text);
    values_free(ctx, (JSValue[]){error, stack, JS_GetException(ctx)}, 3);
    if (!JS_IsUninitialized(pending))
        JS_Throw(ctx, pending);
    return best != NULL;
}
