/* A search forks at its first choice. What a program loads after that would be loaded again in every order, and what a
 * test file loads, again for each file. So bytecode is kept on the schedule's shelf. This is in loop/ since the APIs
 * call it. */
#pragma once

#include "loop/loop.h"

/* Whether a fork lies ahead, so that slow preparations are better made now than on first use. */
bool loop_will_fork(const Loop *loop);

/* As JS_Eval with JS_EVAL_FLAG_COMPILE_ONLY. */
JSValue loop_compile(JSContext *ctx, const char *text, size_t length, const char *file, bool is_module);

/* The string that `make` returns, which must depend on nothing but the string `source`. */
JSValue loop_make_once(JSContext *ctx, JSValueConst source, JSValueConst make);

/* What the orders of one job have loaded, in memory that they share. It lasts as long as the process. NULL if there is
 * no room. */
typedef struct Loads Loads;
Loads *loads_new(void);

/* An order notes what it has loaded: a shared library, whose name is a constant, and at its end the library's modules.
 */
void loop_note_library(const Loop *loop, const char *file);
void loop_note_loads(const Loop *loop);

/* At the fork: does the part of that loading which no program can notice, so that later orders need not. */
void loop_load_ahead(Loop *loop);
