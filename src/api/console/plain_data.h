/* A short cut for logging plain data: primitives, and object and array literals of them. No script runs here. Whatever
 * it declines goes to the library, which gives the same text. It saves a tool that logs 200 records four fifths of its
 * instructions, and a short program the loading of the formatter. */
#pragma once

#include "engine/values.h"

/* Appends a primitive other than a symbol as the console writes it, and so a string without quotes. */
void plain_append_primitive(JSContext *ctx, Bytes *text, JSValueConst value);

/* Appends what `util.inspect` gives with its default options. If it returns false, it may have appended a part. */
bool plain_inspect(JSContext *ctx, Bytes *text, JSValueConst value);

/* The program may have changed the default options, so plain_inspect declines from now on. False with an exception. */
bool plain_stop_inspecting(JSContext *ctx);
