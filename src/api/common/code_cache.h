/* Scripts that a program loads after a search has forked would be parsed again in every order. Their bytecode is kept
 * in memory that the orders of one job share. Those run one at a time, so it has no lock. */
#pragma once

#include "engine/engine.h"

/* As JS_Eval of a global script with JS_EVAL_FLAG_COMPILE_ONLY, and just that outside a search. */
JSValue code_cache_compile(JSContext *ctx, const char *text, size_t length, const char *file);
