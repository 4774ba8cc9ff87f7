/* What every binding needs to pass values between C and script. Parameters are borrowed, and results owned. */
#pragma once

#include "base/list.h"
#include "engine/engine.h"

static inline void values_free(JSContext *ctx, JSValue *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        JS_FreeValue(ctx, values[i]);
}

/* Stores a new reference before it drops the old one, whose finalizer may look at the slot. */
static inline void values_replace(JSContext *ctx, JSValue *slot, JSValueConst value)
{
    JSValue previous = *slot;
    *slot = JS_DupValue(ctx, value);
    JS_FreeValue(ctx, previous);
}

/* As JS_GetProperty, JS_SetProperty, JS_DefinePropertyValue and JS_NewObjectProtoClass, but by the short ways of
 * fast/objects.c. */
JSValue values_get(JSContext *ctx, JSValueConst object, JSAtom name);
int values_put(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value);
int values_define(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value, int flags);
JSValue values_new_instance(JSContext *ctx, JSValueConst prototype, JSClassID class);

/* An object's own data property or element, if a look at its shape finds that. Otherwise JS_UNINITIALIZED. */
JSValue values_plain_own(JSValueConst object, JSAtom name);

/* As JS_GetOwnPropertyNames for an object's enumerable strings, but off the shape where that has them in order. */
int values_keys(JSContext *ctx, JSValueConst object, JSPropertyEnum **keys, uint32_t *count);

/* For building an object or an array with one check at the end. Both consume `value`. If that or `*target` is an
 * exception, or the definition fails, `*target` is freed and becomes JS_EXCEPTION. */
void values_set(JSContext *ctx, JSValue *target, const char *name, JSValue value);
void values_set_item(JSContext *ctx, JSValue *target, uint32_t index, JSValue value);

/* A plain object that holds these functions: the usual result of NAME_binding. */
JSValue values_new_object(JSContext *ctx, const JSCFunctionListEntry *entries, size_t count);

/* Registers a class with this engine, gives it a prototype that holds `members`, and returns the prototype.
 * `id` is a static of the caller's: QuickJS numbers classes once for the whole process, under its own lock. */
JSValue values_define_class(JSContext *ctx, JSClassID *id, const JSClassDef *definition,
                            const JSCFunctionListEntry *members, size_t count);

/* The bytes of a typed array, a DataView or a buffer; NULL with an exception for anything else or if detached.
 * Any script that runs may move or free them, so convert all other arguments first. Never runs script itself. */
uint8_t *values_bytes(JSContext *ctx, JSValueConst value, size_t *length);

/* A string that holds a copy of Latin-1 bytes, or of 16-bit units if `is_wide`. There must be fewer than 2^30. */
JSValue values_new_string(JSContext *ctx, const void *units, size_t count, bool is_wide);

/* What all closures of one function have in common. Borrowed; undefined unless it was written in script. */
JSValue values_code_of(JSValueConst function);

/* A Uint8Array that holds a copy. */
JSValue values_new_bytes(JSContext *ctx, const void *data, size_t length);

/* A Uint8Array that takes over `data`, which came from malloc. `data` is freed on failure too. */
JSValue values_adopt_bytes(JSContext *ctx, void *data, size_t length);

/* Throws a "TypeError", a "RangeError" or an "Error" that has Node's `code`. */
JSValue values_throw(JSContext *ctx, const char *type, const char *code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Appends "file:line" of the innermost running frame of the program, as opposed to rondo's library. A frame outside
 * node_modules is preferred. Returns false if there is none. */
bool values_place(JSContext *ctx, Bytes *place);
