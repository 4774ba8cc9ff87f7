/* Short cuts for plain data: primitives, and object and array literals of them. Most of what programs log and compare
 * is such. No script runs here. Whatever these decline goes to the library, which gives the same results. */
#pragma once

#include "engine/values.h"

/* Appends a primitive other than a symbol as the console writes it, and so a string without quotes. */
void plain_append_primitive(JSContext *ctx, Bytes *text, JSValueConst value);

/* Appends what `util.inspect` gives with its default options. If it returns false, it may have appended a part. */
bool plain_inspect(JSContext *ctx, Bytes *text, JSValueConst value);

/* The program may have changed the default options, so plain_inspect declines from now on. False with an exception. */
bool plain_stop_inspecting(JSContext *ctx);

/* True if they are deeply and strictly equal. False tells nothing. */
bool plain_are_equal(JSContext *ctx, JSValueConst left, JSValueConst right);
