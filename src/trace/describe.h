/* What heap.c needs to know of a single value. None of it runs the program's code, or leaves an exception. */
#pragma once

#include "trace/heap.h"

Shape describe_shape(const Heap *heap, JSValueConst value);

/* JS_UNDEFINED if it throws. */
JSValue describe_call(Heap *heap, Builtin builtin, JSValueConst self);

/* The value of an own data property. JS_UNINITIALIZED if there is none, and JS_EXCEPTION for an accessor. */
JSValue describe_own(Heap *heap, JSValueConst object, JSAtom key);

/* A primitive or a function, as the format's value. */
uint64_t describe_inline(Heap *heap, JSValueConst value);

/* Appends the name of the object's class. Returns whether it is a plain object, or of a class of the program. */
bool describe_class(Heap *heap, JSValueConst object, Bytes *name);

/* Records the text, and frees it. */
uint32_t describe_take_text(Heap *heap, Bytes *text);

void describe_free_labels(Heap *heap);

/* The value of a data property, own or inherited; otherwise JS_UNDEFINED. */
JSValue describe_lookup(Heap *heap, JSValueConst object, const char *name);
