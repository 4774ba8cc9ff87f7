/* How the layers above make a real world, without seeing libuv. */
#pragma once

#include "world/world.h"

typedef struct RealOptions {
    /* Takes the program's output in place of the process's own streams. Any thread may call it. */
    int (*write)(void *data, int stream, const void *bytes, size_t length);
    void *write_data;
    /* The process is rondo's own, so output may be batched behind handlers for the signals that would lose it. */
    bool owns_process;
} RealOptions;

/* NULL if memory ran out. */
World *real_world_new(const RealOptions *options);

/* The least of the machine's memory, its control group's limit and the process's own limits. */
size_t real_memory_size(void);

/* Writes out whatever output has been batched. Returns the error of a batch that the program has not heard of. */
int real_flush(World *world);
