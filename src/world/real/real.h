/* What the files of the real world share. */
#pragma once

#include <uv.h>

#include "world/real/create.h"

extern const struct WorldFiles real_files;
extern const struct WorldNetwork real_network;
extern const struct WorldThreads real_threads;
extern const struct WorldSystem real_system;

/* This world's libuv loop, made on first use; NULL, with errno set, if it cannot be. Its `data` is the World.
 *
 * `poll` runs it only while some handle or request is active, so leave handles referenced whatever the program
 * asks for, and stop them when they have nothing to wait for. Close them in their part's `close`. */
uv_loop_t *real_uv(World *world);

/* As uv_loop_init, but it survives a lack of descriptors. */
int real_loop_init(uv_loop_t *uv);

/* A world for another thread, which shares the parent's clock and output. Free it before the parent. */
World *real_world_new_child(World *parent);

const RealOptions *real_options(World *world);

/* Output is batched only while nobody can tell. So call real_flush before anything that reaches a file, a socket or
 * another process. And call this after a signal's handler has been changed. */
void real_signals_changed(World *world);
