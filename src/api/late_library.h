/* A shared library that an API loads on first use, once for each engine. */
#pragma once

#include "base/dynamic.h"
#include "engine/values.h"

typedef struct LateLibrary {
    PartType table; /* Only its size: that of a struct of DYNAMIC_FIELDs. */
    const char *file, *names;
    const char *purpose; /* Begins the sentence "… needs FILE". */
} LateLibrary;

/* The table of functions, which lasts as long as the engine. NULL with an exception. */
const void *late_library_load(JSContext *ctx, const LateLibrary *library);
