/* Copies values between script and an embedder. */
#pragma once

#include "engine/values.h"
#include "rondo.h"

/* A RONDO_ERROR becomes an Error object, which is not thrown. */
JSValue exchange_to_script(JSContext *ctx, rondo_value value);

/* False with an exception. It may run script. Release the copy with exchange_free. */
bool exchange_from_script(JSContext *ctx, JSValueConst value, rondo_value *copy);

/* The same for what was thrown, which is a RONDO_ERROR whatever it is. */
bool exchange_from_thrown(JSContext *ctx, JSValueConst thrown, rondo_value *copy);

/* Replaces `data` by a copy of its own. False, with no data, if memory ran out. */
bool exchange_keep(rondo_value *value);
void exchange_free(rondo_value *copy);
