/* The real world's own parts. */
#pragma once

#include "world/real/real.h"

typedef struct Output Output;

typedef struct RealWorld RealWorld;
struct RealWorld {
    World world;
    RealWorld *root;
    RealOptions options; /* The root's alone, like `output`. */
    Output *output;
    int64_t origin, phase, last_reading;
    bool has_uv;
    uv_loop_t uv;
    uv_timer_t wake_up;
    size_t work_in_flight;
};

/* Before blocking: spins briefly if another thread's answer is likely. Returns true if it has delivered one. */
bool real_threads_linger(World *world);

int pool_submit(World *world, WorldWork *work);

Output *output_new(bool may_batch);
void output_free(Output *output);
int output_write(Output *output, int stream, const void *bytes, size_t length);
int output_flush(Output *output);
void output_guard_signals(Output *output);
