/* Computation that an API does either at once or on the thread pool. */
#pragma once

#include "loop/door.h"

/* The first member of the caller's own struct. */
typedef struct PoolWork PoolWork;
struct PoolWork {
    WorldWork queued;
    Loop *loop;
    Callback callback;
    void (*run)(PoolWork *work); /* Maybe on a pool thread: it must touch no script value. */
    /* Makes the result or throws, and releases the work. It is called once, even if the work never ran. */
    JSValue (*finish)(JSContext *ctx, PoolWork *work);
    bool needs_no_thread; /* As in WorldWork. */
    /* Optional, for work that on Node reads the program's own memory: that buffer, borrowed, and the copy of it. */
    JSValue lent;
    Bytes *copy;
};

/* Without a callback, runs the work now and returns its result. With one, returns undefined, and later calls back with
 * an error or null, and the result. `kind` names the operation in reports. */
JSValue pool_work_start(JSContext *ctx, PoolWork *work, JSValueConst callback, const char *kind);

/* Replaces `copy` with the value's bytes, which script could otherwise move. False with an exception. */
bool pool_work_copy(JSContext *ctx, JSValueConst value, Bytes *copy);

/* The same for a trip with nothing to do. */
JSValue pool_work_visit(JSContext *ctx, JSValueConst callback, const char *kind, bool needs_no_thread);
