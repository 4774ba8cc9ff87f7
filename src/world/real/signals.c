/* Sending and hearing real signals. */
#include <errno.h>
#include <stdlib.h>

#include "world/real/system.h"

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void real_discard_handle(void *handle)
{
    uv_close(handle, free_handle);
}

int real_kill(World *world, int pid, int signal)
{
    real_flush(world);
    return uv_kill(pid, signal);
}

static void hear(uv_signal_t *handle, int number)
{
    SignalWatch *watch = handle->data;
    watch->heard(watch);
}

int real_watch_signal(World *world, SignalWatch *watch)
{
    uv_loop_t *uv = real_uv(world);
    if (!uv)
        return -errno;
    uv_signal_t *handle = malloc(sizeof *handle);
    int error = handle ? uv_signal_init(uv, handle) : -ENOMEM;
    if (error) {
        free(handle);
        return error;
    }
    handle->data = watch;
    error = uv_signal_start(handle, hear, watch->number);
    if (error) {
        real_discard_handle(handle);
        return error;
    }
    watch->handle = handle;
    real_signals_changed(world);
    return 0;
}

void real_unwatch_signal(World *world, SignalWatch *watch)
{
    /* For a moment the signal has its default action, which would lose what is batched. */
    real_flush(world);
    real_discard_handle(watch->handle);
    watch->handle = NULL;
    real_signals_changed(world);
}
