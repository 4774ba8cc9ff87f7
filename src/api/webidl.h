/* Web IDL's conventions for interfaces that are written in C. */
#pragma once

#include "engine/values.h"

/* Unlike those of the language's classes, members are enumerable. */
#define IDL_METHOD(NAME, LENGTH, FUNCTION, MAGIC)                                                                      \
    {                                                                                                                  \
        .name = (NAME), .prop_flags = JS_PROP_C_W_E, .def_type = JS_DEF_CFUNC, .magic = (MAGIC),                       \
        .u.func = {(LENGTH), JS_CFUNC_generic_magic, {.generic_magic = (FUNCTION)}},                                   \
    }

#define IDL_ATTRIBUTE(NAME, GET, SET, MAGIC)                                                                           \
    {                                                                                                                  \
        .name = (NAME), .prop_flags = JS_PROP_CONFIGURABLE | JS_PROP_ENUMERABLE, .def_type = JS_DEF_CGETSET_MAGIC,     \
        .magic = (MAGIC), .u.getset = {.get.getter_magic = (GET), .set.setter_magic = (SET)},                          \
    }

/* A constructor for `prototype`, which it takes over. */
JSValue idl_new_constructor(JSContext *ctx, const char *name, int length, JSCFunction *construct, JSValue prototype);

/* The atom of the value as a string. JS_ATOM_NULL with an exception. */
JSAtom idl_to_atom(JSContext *ctx, JSValueConst value);

/* Reads booleans from a dictionary, and sets bit `bits[i]` of the result for `names[i]`. -1 with an exception. */
int idl_read_flags(JSContext *ctx, JSValueConst dictionary, const char *const *names, const int *bits, size_t count);

JSValue idl_throw_illegal_invocation(JSContext *ctx);

/* Node's ERR_INVALID_ARG_TYPE, which is a TypeError. */
JSValue idl_throw_wrong_type(JSContext *ctx, const char *name, const char *expected, JSValueConst actual);

/* False with a TypeError if there are fewer than `needed`. */
bool idl_has_arguments(JSContext *ctx, int argc, int needed);

/* Throws a DOMException with a name such as "NotFoundError". */
JSValue idl_throw(JSContext *ctx, const char *name, const char *format, ...) __attribute__((format(printf, 3, 4)));
