/* Work on libuv's thread pool. */
#include <errno.h>
#include <stdlib.h>

#include "world/real/internal.h"

static void run(uv_work_t *request)
{
    WorldWork *work = request->data;
    work->run(work);
}

static void finish(uv_work_t *request, int status)
{
    WorldWork *work = request->data;
    CONTAINER_OF(request->loop, RealWorld, uv)->work_in_flight--;
    free(request);
    work->done(work);
}

int pool_submit(World *world, WorldWork *work)
{
    uv_loop_t *uv = real_uv(world);
    if (!uv)
        return -errno;
    uv_work_t *request = malloc(sizeof(uv_work_t));
    if (!request)
        return -ENOMEM;
    request->data = work;
    CONTAINER_OF(world, RealWorld, world)->work_in_flight++;
    return uv_queue_work(uv, request, run, finish);
}
