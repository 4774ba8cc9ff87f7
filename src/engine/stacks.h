/* The running frames: captured as an error is made, and formatted by lib/loader/stack.ts when `stack` is first read. */
#pragma once

#include "engine/realm.h"

/* A script's name may end in this and a number, to tell it from others of the same name. */
#define SCRIPT_SERIAL_MARK '\x01'

bool stacks_install(Realm *realm);

/* At most `limit` frames from the caller of `above` on, in the form that stack.ts takes. */
JSValue stacks_describe_running(JSContext *ctx, JSValueConst above, int limit);

/* A hash of the running frames, which is the same wherever their code was loaded. `file` is set to a number for the
 * file of the program's innermost frame, if there is one. It runs no script, and is cheap. */
uint64_t stacks_fingerprint(JSContext *ctx, uint64_t *file);

/* Appends "file:line" of a function's start. False if it is native or the library's. */
bool stacks_place_of(JSContext *ctx, JSValueConst function, Bytes *place);

/* The same for an offset in its code. */
bool stacks_place_at(JSContext *ctx, JSValueConst function, int offset, Bytes *place);

/* The same for where an error was made. False once its `stack` has been read. It runs none of the program's code. */
bool stacks_place_of_error(JSContext *ctx, JSValueConst error, Bytes *place);

/* Identifies the call of the function that has called the running native, also across its suspensions. */
const void *stacks_caller(JSContext *ctx);
bool stacks_is_running(JSContext *ctx, const void *call);
