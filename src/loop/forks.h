/* A search forks at its first choice. What a program loads after that would be loaded again in every order, so its
 * bytecode is kept in shared memory, which neither a fork nor a rewind undoes. This is in loop/ since the APIs call it.
 */
#pragma once

#include "loop/loop.h"

typedef struct Shelf Shelf;

/* For a schedule's `shelf`. It lasts as long as the process. NULL if there is no room. */
Shelf *shelf_new(void);

/* Whether a fork lies ahead, so that slow preparations are better made now than on first use. */
bool loop_will_fork(const Loop *loop);

/* As JS_Eval of a global script with JS_EVAL_FLAG_COMPILE_ONLY. After a fork, the bytecode is kept in memory that the
 * orders of one job share. Those run one at a time, so it has no lock. */
JSValue loop_compile_script(JSContext *ctx, const char *text, size_t length, const char *file);

/* An order notes what it has loaded: a shared library, whose name is a constant, and at its end the library's modules.
 */
void loop_note_library(const Loop *loop, const char *file);
void loop_note_loads(const Loop *loop);

/* At the fork: does the part of that loading which no program can notice, so that later orders need not. */
void loop_load_ahead(Loop *loop);

/* For those who keep bytecode elsewhere. It stays empty if the text had to be revised, which is more than compiling. */
uint64_t loop_script_key(const char *text, size_t length, const char *file);
JSValue loop_compile_to_keep(JSContext *ctx, const char *text, size_t length, const char *file, Bytes *bytecode);
