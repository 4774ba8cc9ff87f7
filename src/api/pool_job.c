#include "api/pool_job.h"

#include <string.h>

static void run(WorldWork *work)
{
    PoolJob *job = (PoolJob *)work;
    job->run(job);
}

static void deliver(WorldWork *work)
{
    PoolJob *job = (PoolJob *)work;
    Loop *loop = job->loop;
    Callback callback = job->callback;
    JSValue result = job->finish(loop->ctx, job);
    bool failed = JS_IsException(result);
    JSValue arguments[] = {failed ? JS_GetException(loop->ctx) : JS_NULL, failed ? JS_UNDEFINED : result};
    loop_unref(loop);
    loop_deliver(loop, &callback, QUEUE_POOL, JS_UNDEFINED, failed ? 1 : 2, arguments);
    values_free(loop->ctx, arguments, COUNT_OF(arguments));
    callback_free(loop->engine.rt, &callback);
}

JSValue pool_job_start(JSContext *ctx, PoolJob *job, JSValueConst callback, const char *kind)
{
    if (JS_IsUndefined(callback)) {
        job->run(job);
        return job->finish(ctx, job);
    }
    Loop *loop = job->loop = loop_of(ctx);
    int status = 0;
    if (!loop->stopped) {
        callback_init(loop, &job->callback, callback, QUEUE_POOL, kind, 0);
        job->work = (WorldWork){.cause = job->callback.cause, .run = run, .done = deliver};
        status = loop->world->core->work(loop->world, &job->work);
        if (status == 0) {
            loop_ref(loop);
            return JS_UNDEFINED;
        }
        callback_free(loop->engine.rt, &job->callback);
    }
    JS_FreeValue(ctx, job->finish(ctx, job));
    return status ? values_throw(ctx, "Error", NULL, "Cannot start %s: %s", kind, strerror(-status))
                  : loop_throw_stop(loop);
}

bool pool_job_copy(JSContext *ctx, JSValueConst value, Bytes *copy)
{
    size_t length;
    const uint8_t *bytes = values_bytes(ctx, value, &length);
    if (!bytes)
        return false;
    copy->length = 0;
    if (bytes_append(copy, bytes, length))
        return true;
    JS_ThrowOutOfMemory(ctx);
    return false;
}
