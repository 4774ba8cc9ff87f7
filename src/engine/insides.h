/* QuickJS's private types, and the functions that hooks.txt names. The build reads both off the pinned engine's debug
 * information, so another version fails to compile. Only this folder may include it. */
#pragma once

#include <quickjs-insides.h>

#include "engine/values.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The line of the code at an offset, or of the function itself for -1. */
int real_find_line_num(JSFunctionBytecode *code, uint32_t offset, int *column);

static inline JSObject *object_of(JSValueConst value)
{
    return JS_VALUE_GET_PTR(value);
}

/* 0 for a primitive. */
static inline int class_of(JSValueConst value)
{
    return JS_IsObject(value) ? object_of(value)->class_id : 0;
}

/* NULL unless it is a function that was written in script. */
static inline JSFunctionBytecode *code_of(JSValueConst function)
{
    int class = class_of(function);
    bool has_code = class == JS_CLASS_BYTECODE_FUNCTION || class == JS_CLASS_GENERATOR_FUNCTION ||
                    class == JS_CLASS_ASYNC_FUNCTION || class == JS_CLASS_ASYNC_GENERATOR_FUNCTION;
    return has_code ? object_of(function)->u.func.function_bytecode : NULL;
}

static inline const JSOpCode *instruction_info(const uint8_t *instruction)
{
    /* The compiler's temporary opcodes have the same numbers as the short ones, and come first. */
    return &real_opcode_info[*instruction + (*instruction >= OP_TEMP_START ? OP_TEMP_END - OP_TEMP_START : 0)];
}

/* Whether a function is written in the library, whose file names start with `rondo:`. */
static inline bool code_is_library(const JSRuntime *rt, const JSFunctionBytecode *code)
{
    if (!code->has_debug || code->debug.source || code->debug.filename >> 31)
        return false;
    const JSString *name = rt->atom_array[code->debug.filename];
    return name->len > 6 && memcmp(name->u.str8, "rondo:", 6) == 0;
}

ALWAYS_INLINE const JSShapeProperty *rows_of(const JSShape *shape)
{
    return (const JSShapeProperty *)(shape + 1);
}

/* An own property and its flags, or NULL. */
ALWAYS_INLINE JSProperty *property_find(const JSObject *object, JSAtom name, unsigned *flags)
{
    const JSShape *shape = object->shape;
    const JSShapeProperty *rows = rows_of(shape);
    /* The buckets lie ahead of the shape, and count from 1. */
    size_t place = ((const uint32_t *)shape)[-1 - (ptrdiff_t)(name & shape->prop_hash_mask)];
    for (; place; place = rows[place - 1].hash_next) {
        if (js_likely(rows[place - 1].atom == name)) {
            *flags = rows[place - 1].flags;
            return &object->prop[place - 1];
        }
    }
    return NULL;
}

/* The value of an own data property, or undefined. It runs no script. */
static inline JSValue own_value(JSContext *ctx, JSValueConst object, JSAtom name)
{
    JSPropertyDescriptor property;
    if (!JS_IsObject(object) || object_of(object)->is_exotic || JS_GetOwnProperty(ctx, &property, object, name) <= 0)
        return JS_UNDEFINED;
    values_free(ctx, (JSValue[]){property.getter, property.setter}, 2);
    return property.value;
}

/* The `constructor` of an object's prototype, or undefined. It runs no script. */
static inline JSValue constructor_of(JSContext *ctx, JSValueConst object)
{
    JSObject *prototype = object_of(object)->shape->proto;
    return prototype ? own_value(ctx, JS_MKPTR(JS_TAG_OBJECT, prototype), JS_ATOM_constructor) : JS_UNDEFINED;
}

/* It does not look at the tag, since every store to a property asks. */
static inline bool screening_may_be_global(const JSContext *ctx, JSValueConst object)
{
    return JS_VALUE_GET_PTR(object) == JS_VALUE_GET_PTR(ctx->global_obj);
}

/* As JS_SetPropertyInternal, for such a receiver. */
int screening_set_global(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value, JSValueConst receiver,
                         int flags);
