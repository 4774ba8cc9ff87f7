#include "engine/values.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>

#include "engine/insides.h"

static void define(JSContext *ctx, JSValue *target, JSAtom key, JSValue value)
{
    if (key == JS_ATOM_NULL || JS_IsException(*target) || JS_IsException(value) ||
        values_define(ctx, *target, key, JS_DupValue(ctx, value), JS_PROP_C_W_E | JS_PROP_THROW) < 0) {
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

uint8_t *values_bytes(JSContext *ctx, JSValueConst value, size_t *length)
{
    int class = class_of(value);
    if (class < JS_CLASS_UINT8C_ARRAY || class > JS_CLASS_DATAVIEW)
        return JS_GetArrayBuffer(ctx, length, value);

    const JSTypedArray *view = object_of(value)->u.typed_array;
    size_t size;
    uint8_t *data = JS_GetArrayBuffer(ctx, &size, JS_MKPTR(JS_TAG_OBJECT, view->buffer));
    if (!data)
        return NULL;
    /* The buffer may have been resized. */
    bool is_inside = view->offset + (view->track_rab ? 0 : (size_t)view->length) <= size;
    if (!is_inside) {
        JS_ThrowTypeError(ctx, "ArrayBuffer is detached or resized");
        return NULL;
    }
    *length = view->track_rab ? size - view->offset : view->length;
    return data + view->offset;
}

JSValue values_new_string(JSContext *ctx, const void *units, size_t count, bool is_wide)
{
    if (count == 0)
        return JS_AtomToString(ctx, JS_ATOM_empty_string);
    JSString *string = real_js_alloc_string(ctx, (int)count, is_wide);
    if (!string)
        return JS_EXCEPTION;
    uint8_t *copy = memcpy((char *)string + sizeof *string, units, count << is_wide);
    if (!is_wide)
        copy[count] = '\0';
    return JS_MKPTR(JS_TAG_STRING, string);
}

JSValue values_code_of(JSValueConst function)
{
    return code_of(function) ? JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, code_of(function)) : JS_UNDEFINED;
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
