/* Promises that were rejected with no handler. The engine tells of each at once; hosts judge after the drain. */
#pragma once

#include "loop/loop.h"

/* An item of either of the loop's lists. Both members are undefined once it is forgotten. */
typedef struct Rejection {
    JSValue promise, context;
} Rejection;

void rejections_track(Loop *loop);

static inline bool rejections_are_waiting(const Loop *loop)
{
    return loop->rejections.length || loop->handled_rejections.length;
}

/* Hands them to the host. Returns true if that may have queued more work. */
bool rejections_report(Loop *loop);

/* Returns false if it had been reported already, or was never rejected. */
bool rejections_forget(Loop *loop, JSValueConst promise);

void rejections_free(Loop *loop);
