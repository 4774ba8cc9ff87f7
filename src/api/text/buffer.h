/* Node's Buffer, for bindings that return one. The class is loaded on first use. */
#pragma once

#include "engine/values.h"

/* A Buffer that holds a copy. */
JSValue buffer_new(JSContext *ctx, const void *data, size_t length);

/* A Buffer that takes over `data`, which came from malloc. `data` is freed on failure too. */
JSValue buffer_adopt(JSContext *ctx, void *data, size_t length);

/* Adds readUInt8, writeDoubleBE and their kin to the prototype. */
bool buffer_define_numbers(JSContext *ctx, JSValueConst prototype);
