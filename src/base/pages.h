/* Has the system supply the pages that a fast-growing heap is about to use, on another core. Taking them one fault at a
 * time costs a quarter of such a program's time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct PagesAhead {
    uintptr_t ready_until;
    size_t heap_size; /* When pages were last asked for. */
} PagesAhead;

/* Call it now and then. `top` is the highest address that the heap has used. */
void pages_prepare(PagesAhead *pages, uintptr_t top, size_t heap_size);
