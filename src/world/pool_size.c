#include "world/pool_size.h"

#include <stdlib.h>
#include <string.h>

#include "world/system.h"

enum { USUAL_POOL = 4 };

int world_pool_size(World *world)
{
    static const char prefix[] = "UV_THREADPOOL_SIZE=";
    for (char *const *entry = world->system->environment(world); *entry; entry++) {
        if (strncmp(*entry, prefix, strlen(prefix)) != 0)
            continue;
        unsigned long size = strtoul(*entry + strlen(prefix), NULL, 10);
        return size == 0 ? 1 : size > LARGEST_POOL ? LARGEST_POOL : (int)size;
    }
    return USUAL_POOL;
}
