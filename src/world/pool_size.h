#pragma once

#include "world/world.h"

enum { LARGEST_POOL = 1024 };

/* How many pieces of work may be under way at once: UV_THREADPOOL_SIZE as libuv reads it, or else 4. */
int world_pool_size(World *world);
