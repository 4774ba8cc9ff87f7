/* The real world's own parts. */
#pragma once

#include "world/real/real.h"

typedef struct Output Output;
typedef struct Pool Pool;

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
    Pool *pool; /* Made on first use. */
};

/* Before blocking: spins briefly if another thread's answer is likely. Returns true if it has delivered one. */
bool real_threads_linger(World *world);

int pool_submit(World *world, WorldWork *work);
/* Returns true if that was all of this poll, because libuv has nothing to watch. Otherwise libuv's next run delivers.
 */
bool pool_poll(RealWorld *real, bool may_wait);
void pool_settle(RealWorld *real);
/* After libuv's handles have been closed. */
void pool_free(Pool *pool);

Output *output_new(bool may_batch);
void output_free(Output *output);
int output_write(Output *output, int stream, const void *bytes, size_t length);
int output_flush(Output *output);
void output_guard_signals(Output *output);
