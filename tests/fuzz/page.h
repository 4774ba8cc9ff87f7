/* Gives each input, as a string, to the function `check` of a script on an empty page. It must not throw. */
#pragma once

#include <rondo.h>
#include <stdio.h>
#include <stdlib.h>

static inline int fuzz_page(const char *script, const uint8_t *data, size_t size)
{
    static rondo *runtime;
    if (!runtime) {
        runtime = rondo_new(&(rondo_options){.host = RONDO_HOST_BROWSER});
        rondo_load_source(runtime, "fuzz", script);
    }
    rondo_value text = {.type = RONDO_STRING, .data = size ? (const char *)data : "", .length = size};
    rondo_value result = rondo_call(runtime, "check", &text, 1);
    if (result.type == RONDO_ERROR) {
        fprintf(stderr, "%s\n", result.data);
        abort();
    }
    return 0;
}
