/* What a file request would touch if it ran now. Two requests can be told apart by their order only if these clash. */
#pragma once

#include "world/simulated/files/overlay.h"

typedef enum Use {
    USE_READ,
    USE_WRITE,
    USE_UPDATE, /* Commutes with others of its kind, as adding two names to one directory does. */
} Use;

typedef struct Touch {
    uint64_t thing;
    Use use;
    bool is_later; /* Not the request's next step, but one after it. */
} Touch;

typedef struct Footprint {
    Witness witness;
    Bytes touches;
    uint64_t generation; /* The overlay's, plus 1, when they were listed. 0 makes them be listed anew. */
} Footprint;

/* `copy_source` is the descriptor that a copy under way reads from. */
void footprint_update(Footprint *footprint, Overlay *overlay, const FileRequest *request, int copy_source);

/* Whether the next step of the first request clashes with any step that is left of the second. */
bool footprint_clashes(const Footprint *next, const Footprint *rest);
