/* How an embedder's threads, and its own loop, meet the real world's. */
#include <errno.h>
#include <stdlib.h>

#include "world/real/system.h"

static void hear(uv_async_t *handle)
{
    Bell *bell = handle->data;
    bell->heard(bell);
}

int real_open_bell(World *world, Bell *bell)
{
    uv_loop_t *uv = real_uv(world);
    if (!uv)
        return -errno;
    uv_async_t *handle = malloc(sizeof *handle);
    int error = handle ? uv_async_init(uv, handle, hear) : -ENOMEM;
    if (error) {
        free(handle);
        return error;
    }
    handle->data = bell;
    bell->handle = handle;
    return 0;
}

void real_ring_bell(Bell *bell)
{
    uv_async_send(bell->handle);
}

void real_close_bell(Bell *bell)
{
    real_discard_handle(bell->handle);
    bell->handle = NULL;
}

int real_poll_descriptor(World *world)
{
    uv_loop_t *uv = real_uv(world);
    return uv ? uv_backend_fd(uv) : -1;
}

/* libuv adds new handles to its descriptor only when it polls. */
bool real_needs_poll(World *world)
{
    uv_loop_t *uv = real_uv(world);
    return uv && uv_loop_alive(uv) && uv_backend_timeout(uv) == 0;
}
