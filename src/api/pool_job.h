/* Computation that an API does either at once or on the thread pool. */
#pragma once

#include "loop/door.h"

/* The first member of the caller's own struct. */
typedef struct PoolJob PoolJob;
struct PoolJob {
    WorldWork work;
    Loop *loop;
    Callback callback;
    void (*run)(PoolJob *job); /* Maybe on a pool thread: it must touch no script value. */
    /* Makes the result or throws, and releases the job. It is called once, even if the job never ran. */
    JSValue (*finish)(JSContext *ctx, PoolJob *job);
};

/* Without a callback, runs the job now and returns its result. With one, returns undefined, and later calls back with
 * an error or null, and the result. `kind` names the operation in reports. */
JSValue pool_job_start(JSContext *ctx, PoolJob *job, JSValueConst callback, const char *kind);

/* Replaces `copy` with the value's bytes, which script could otherwise move. False with an exception. */
bool pool_job_copy(JSContext *ctx, JSValueConst value, Bytes *copy);
