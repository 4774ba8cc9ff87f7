/* What the files of the `http` binding share, with each other and with sockets. */
#pragma once

#include "base/http_parser.h"
#include "engine/values.h"

/* Whether it is a parser, with an exception if not. */
bool http_check_parser(JSContext *ctx, JSValueConst value);

/* False, with an exception, if memory ran out. */
bool http_feed(JSContext *ctx, JSValueConst parser, const void *bytes, size_t length);

/* Adds the functions that read and write header lines. */
bool http_define_fields(JSContext *ctx, JSValueConst binding);
