/* Counts what keeps the loop alive by its kind, for `process.getActiveResourcesInfo`. */
#pragma once

#include "loop/loop.h"

/* In the order of `binding('resources').count`. */
typedef enum ResourceKind {
    RESOURCE_FILE_REQUEST,
    RESOURCE_LOOKUP,
    RESOURCE_PORT,
    RESOURCE_KIND_COUNT,
} ResourceKind;

/* As loop_ref and loop_unref. */
void resource_hold(Loop *loop, ResourceKind kind);
void resource_release(Loop *loop, ResourceKind kind);
