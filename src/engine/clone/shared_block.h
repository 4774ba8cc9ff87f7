/* The memory behind SharedArrayBuffers. Engines on any thread, and messages between them, hold references to it. */
#pragma once

#include "engine/engine.h"

/* Makes the engine allocate its SharedArrayBuffers this way. Call it before any script runs. */
void shared_blocks_enable(JSContext *ctx);

/* `data` is the buffer's first byte. */
void shared_block_retain(void *data);
void shared_block_release(void *data);
