/* Shared libraries that are loaded on first use, since linking them costs more than all of start-up. */
#pragma once

#include <stddef.h>

/* A table of a library's functions is made from one list, `#define FUNCTIONS(X) X(deflate) X(inflate)`:
 *
 *     typedef struct Zlib { FUNCTIONS(DYNAMIC_FIELD) } Zlib;
 *     const char *failure = dynamic_load("libz.so.1", FUNCTIONS(DYNAMIC_NAME), zlib);
 */
#define DYNAMIC_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define DYNAMIC_NAME(name) #name "\0"

/* Fills `table` with a pointer for each name. Returns NULL, or why it failed. The library is never unloaded. */
const char *dynamic_load(const char *file, const char *names, void *table);
