#include "api/pool_work.h"

#include <string.h>

/* CHOICE: the work reads what the buffer held at the call, or what it holds now. */
static void take_changed_buffer(PoolWork *work)
{
    size_t length;
    const uint8_t *now = values_bytes(work->loop->ctx, work->lent, &length);
    if (!now)
        JS_FreeValue(work->loop->ctx, JS_GetException(work->loop->ctx));
    else if (length && length == work->copy->length && memcmp(now, work->copy->data, length) != 0 &&
             loop_ask(work->loop, "changed", work->callback.cause, 0))
        memcpy(work->copy->data, now, length);
}

static void run(WorldWork *queued)
{
    PoolWork *work = (PoolWork *)queued;
    /* A simulation's pool is the loop's own thread. */
    if (work->copy && loop_findings(work->loop) && !work->loop->stopped)
        take_changed_buffer(work);
    work->run(work);
}

static void deliver(WorldWork *queued)
{
    PoolWork *work = (PoolWork *)queued;
    Loop *loop = work->loop;
    Callback callback = work->callback;
    JSValue result = work->finish(loop->ctx, work);
    bool failed = JS_IsException(result);
    JSValue arguments[] = {failed ? JS_GetException(loop->ctx) : JS_NULL, failed ? JS_UNDEFINED : result};
    loop_unref(loop);
    loop_deliver(loop, &callback, QUEUE_POOL, JS_UNDEFINED, failed ? 1 : 2, arguments);
    values_free(loop->ctx, arguments, COUNT_OF(arguments));
    callback_free(loop->engine.rt, &callback);
}

JSValue pool_work_start(JSContext *ctx, PoolWork *work, JSValueConst callback, const char *kind)
{
    if (JS_IsUndefined(callback)) {
        work->run(work);
        return work->finish(ctx, work);
    }
    Loop *loop = work->loop = loop_of(ctx);
    int status = 0;
    if (!loop->stopped) {
        callback_init(loop, &work->callback, callback, QUEUE_POOL, kind, 0);
        work->queued = (WorldWork){
            .cause = work->callback.cause, .run = run, .done = deliver, .needs_no_thread = work->needs_no_thread};
        status = loop->world->core->work(loop->world, &work->queued);
        if (status == 0) {
            loop_ref(loop);
            return JS_UNDEFINED;
        }
        callback_free(loop->engine.rt, &work->callback);
    }
    JS_FreeValue(ctx, work->finish(ctx, work));
    return status ? values_throw(ctx, "Error", NULL, "Cannot start %s: %s", kind, strerror(-status))
                  : loop_throw_stop(loop);
}

static void do_nothing(PoolWork *work)
{
}

static JSValue finish_trip(JSContext *ctx, PoolWork *work)
{
    js_free(ctx, work);
    return JS_UNDEFINED;
}

JSValue pool_work_visit(JSContext *ctx, JSValueConst callback, const char *kind, bool needs_no_thread)
{
    PoolWork *work = js_malloc(ctx, sizeof *work);
    if (!work)
        return JS_EXCEPTION;
    *work = (PoolWork){.needs_no_thread = needs_no_thread, .run = do_nothing, .finish = finish_trip};
    return pool_work_start(ctx, work, callback, kind);
}

bool pool_work_copy(JSContext *ctx, JSValueConst value, Bytes *copy)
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
