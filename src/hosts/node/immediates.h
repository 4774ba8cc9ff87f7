/* The queue of setImmediate. */
#pragma once

#include "loop/loop.h"

void immediates_add(Loop *loop, Timer *immediate);
void immediates_clear(Loop *loop, Timer *immediate);
void immediates_set_referenced(Loop *loop, Timer *immediate, bool referenced);

/* One that calls nothing, and only brings about a check phase. False, with an exception, if memory ran out. */
bool immediates_queue_empty(Loop *loop);

/* libuv's check phase. The queue as it is now is the batch; what the batch adds waits for the next turn. */
void immediates_run(Loop *loop);

void immediates_free(Loop *loop);
