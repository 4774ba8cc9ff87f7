/* The file that stands for a Unix socket. Each of these is a synchronous call, so it can race with pending ones. */
#pragma once

#include "world/world.h"

/* These two return the file's inode number, or what libuv's bind or connect would fail with. */
int64_t socket_file_create(World *world, const char *path);
int64_t socket_file_find(World *world, const char *path);

void socket_file_remove(World *world, const char *path);
