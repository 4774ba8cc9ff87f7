/* Records a page's tree, as the changes to its outline. api/dom/snapshot.h describes that. */
#pragma once

#include <stdint.h>

#include "base/bytes.h"

/* Zeroed is empty. */
typedef struct Outline {
    Bytes lines, controls;
    uint64_t version, state_version, controls_hash;
    size_t cost;
} Outline;

struct Recorder;

/* Writes down what has changed, if anything has. */
void trace_dom(struct Recorder *recorder);

void outline_free(Outline *outline);
