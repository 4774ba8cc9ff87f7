#include "api/messaging/waiters.h"

#include <math.h>
#include <stdlib.h>

#include "api/messaging/thread.h"
#include "engine/clone/shared_block.h"
#include "engine/clone/state.h"
#include "loop/tasks.h"

/* It is in the group's list, under the group's lock, until it is notified or gives up. */
typedef struct Waiter {
    Link link;
    const void *address;
    Thread *thread;
    Doorbell *doorbell; /* NULL if the thread blocks. */
    Cause cause;
} Waiter;

typedef struct AsyncWaiter {
    Waiter waiter;
    Doorbell doorbell;
    Task task;
    Callback callback;
    uint64_t id;
    void *block; /* Kept, so that no other buffer comes to have its address. */
} AsyncWaiter;

typedef struct AsyncWaiters {
    Table by_id;
    uint64_t last_id;
} AsyncWaiters;

/* The element that a call is about. */
typedef struct Cell {
    void *block, *address; /* NULL if its memory is not shared. */
    bool is_wide;
    int64_t expected;
    double timeout; /* In milliseconds. */
} Cell;

static bool find_cell(JSContext *ctx, JSValueConst array, JSValueConst position, bool must_be_shared, Cell *cell)
{
    CloneState *state = clone_state(ctx);
    ObjectKind kind;
    if (!state || !clone_kind_of(state, array, &kind))
        return false;
    cell->is_wide = kind.detail == JS_TYPED_ARRAY_BIG_INT64;
    if (kind.tag != TAG_VIEW || (kind.detail != JS_TYPED_ARRAY_INT32 && !cell->is_wide)) {
        JS_ThrowTypeError(ctx, "The array is not an int32 or BigInt64 typed array.");
        return false;
    }
    size_t offset, length, size, total;
    JSValue buffer = view_buffer(state, array, kind.detail, &offset, &length, &size);
    bool found = !JS_IsException(buffer) && clone_kind_of(state, buffer, &kind);
    /* Shared memory never moves or shrinks, whatever script runs from here on. */
    uint8_t *data = found && kind.tag == TAG_SHARED ? JS_GetArrayBuffer(ctx, &total, buffer) : NULL;
    JS_FreeValue(ctx, buffer);
    if (found && must_be_shared && !data) {
        JS_ThrowTypeError(ctx, "The array is not a shared typed array.");
        return false;
    }
    uint64_t index;
    if (!found || JS_ToIndex(ctx, &index, position))
        return false;
    if (index >= length / size) {
        JS_ThrowRangeError(ctx, "Invalid atomic access index");
        return false;
    }
    cell->block = data;
    cell->address = data ? data + offset + index * size : NULL;
    return true;
}

static bool read_wait_arguments(JSContext *ctx, JSValueConst *argv, Cell *cell)
{
    int32_t narrow = 0;
    if (!find_cell(ctx, argv[0], argv[1], true, cell) ||
        (cell->is_wide ? JS_ToBigInt64(ctx, &cell->expected, argv[2]) : JS_ToInt32(ctx, &narrow, argv[2])) ||
        JS_ToFloat64(ctx, &cell->timeout, argv[3]))
        return false;
    if (!cell->is_wide)
        cell->expected = narrow;
    cell->timeout = isnan(cell->timeout) ? INFINITY : fmax(cell->timeout, 0);
    return true;
}

/* Returns NULL if it has joined the list, and otherwise the result of the wait. */
static const char *enlist(Waiter *waiter, const Cell *cell)
{
    ThreadGroup *group = waiter->thread->group;
    thread_touch_shared_memory(waiter->thread);
    pthread_mutex_lock(&group->lock);
    int64_t value =
        cell->is_wide ? atomic_load((_Atomic int64_t *)cell->address) : atomic_load((_Atomic int32_t *)cell->address);
    const char *result = value != cell->expected ? "not-equal" : cell->timeout == 0 ? "timed-out" : NULL;
    if (!result)
        list_append(&group->waiters, &waiter->link);
    pthread_mutex_unlock(&group->lock);
    return result;
}

/* Returns whether it has not been notified. With `gives_up`, it then no longer can be. */
static bool is_waiting(Waiter *waiter, bool gives_up)
{
    ThreadGroup *group = waiter->thread->group;
    pthread_mutex_lock(&group->lock);
    bool waits = list_is_linked(&waiter->link);
    if (waits && gives_up)
        list_remove(&waiter->link);
    pthread_mutex_unlock(&group->lock);
    return waits;
}

static void block(Loop *loop, Waiter *waiter, double timeout)
{
    World *world = loop->world;
    int64_t now = world->core->peek(world);
    int64_t deadline = timeout * NS_PER_MS < (double)(NEVER / 2) ? now + (int64_t)ceil(timeout * NS_PER_MS) : NEVER;
    for (; now < deadline; now = world->core->peek(world)) {
        loop_check_limits(loop);
        if (loop->stopped || !is_waiting(waiter, false))
            return;
        int64_t until = deadline < loop->time_limit ? deadline : loop->time_limit;
        world->threads->block(world, until == NEVER ? NEVER : until - now);
    }
}

JSValue waiters_wait(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Cell cell;
    Thread *thread = thread_of(ctx);
    if (!thread || !read_wait_arguments(ctx, argv, &cell))
        return JS_EXCEPTION;
    if (loop->scope == SCOPE_WINDOW)
        return JS_ThrowTypeError(ctx, "Atomics.wait cannot be called in this context");
    Waiter waiter = {.address = cell.address, .thread = thread};
    const char *result = enlist(&waiter, &cell);
    if (!result) {
        block(loop, &waiter, cell.timeout);
        result = is_waiting(&waiter, true) ? "timed-out" : "ok";
    }
    /* What the notifier posted beforehand has arrived. */
    loop->world->threads->collect(loop->world);
    return loop->stopped ? loop_throw_stop(loop) : JS_NewString(ctx, result);
}

JSValue waiters_notify(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Cell cell;
    double most = INFINITY;
    Thread *thread = thread_of(ctx);
    if (!thread || !find_cell(ctx, argv[0], argv[1], false, &cell) ||
        (!JS_IsUndefined(argv[2]) && JS_ToFloat64(ctx, &most, argv[2])))
        return JS_EXCEPTION;
    thread_touch_shared_memory(thread);
    if (loop_of(ctx)->stopped)
        return loop_throw_stop(loop_of(ctx));
    ThreadGroup *group = thread->group;
    int32_t count = 0;
    pthread_mutex_lock(&group->lock);
    for (Link *link = group->waiters.next; link != &group->waiters && count + 1 <= most;) {
        Waiter *waiter = CONTAINER_OF(link, Waiter, link);
        link = link->next;
        if (waiter->address != cell.address)
            continue;
        list_remove(&waiter->link);
        count++;
        if (waiter->doorbell)
            doorbell_ring(waiter->doorbell, thread, waiter->cause, true);
        else
            thread->world->threads->wake(waiter->thread->world);
    }
    pthread_mutex_unlock(&group->lock);
    return JS_NewInt32(ctx, count);
}

static void free_async(AsyncWaiter *async)
{
    Loop *loop = async->waiter.thread->world->loop;
    is_waiting(&async->waiter, true);
    doorbell_silence(&async->doorbell);
    if (list_is_linked(&async->task.link))
        list_remove(&async->task.link);
    callback_free(loop->engine.rt, &async->callback);
    shared_block_release(async->block);
    free(async);
}

static void close_async_waiters(void *part)
{
    Table *waiters = &((AsyncWaiters *)part)->by_id;
    for (size_t i = 0; i < waiters->capacity; i++) {
        if (waiters->entries[i].key)
            free_async(waiters->entries[i].pointer);
    }
    table_free(waiters);
}

static const PartType async_waiters_type = {sizeof(AsyncWaiters), close_async_waiters};

static void forget_async(JSContext *ctx, AsyncWaiter *async)
{
    table_remove(&((AsyncWaiters *)engine_part(ctx, &async_waiters_type))->by_id, async->id);
    free_async(async);
}

static void run_notified(Loop *loop, Task *task)
{
    AsyncWaiter *async = CONTAINER_OF(task, AsyncWaiter, task);
    if (!loop->stopped)
        loop_run_and_drain(loop, &async->callback, JS_UNDEFINED, 0, NULL);
    forget_async(loop->ctx, async);
}

static void hear_notification(Doorbell *doorbell, size_t rings)
{
    loop_queue_task(doorbell->thread->world->loop, &CONTAINER_OF(doorbell, AsyncWaiter, doorbell)->task);
}

/* Returns false if it is too late: the waiter has been notified. */
static JSValue give_up(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    int64_t id;
    JS_ToInt64(ctx, &id, data[0]);
    AsyncWaiter *async = table_get(&((AsyncWaiters *)engine_part(ctx, &async_waiters_type))->by_id, id);
    if (!async || !is_waiting(&async->waiter, true))
        return JS_FALSE;
    forget_async(ctx, async);
    return JS_TRUE;
}

/* Returns the result of the wait, if it is known at once, or a function that gives the wait up. */
static JSValue start_async(JSContext *ctx, Thread *thread, const Cell *cell, JSValueConst on_notified)
{
    AsyncWaiters *waiters = engine_part(ctx, &async_waiters_type);
    AsyncWaiter *async = waiters ? calloc(1, sizeof(AsyncWaiter)) : NULL;
    TableEntry *entry = async ? table_put(&waiters->by_id, async->id = ++waiters->last_id) : NULL;
    if (!entry) {
        free(async);
        return JS_ThrowOutOfMemory(ctx);
    }
    entry->pointer = async;
    shared_block_retain(async->block = cell->block);
    callback_init(loop_of(ctx), &async->callback, on_notified, QUEUE_SYSTEM, "waitAsync", 0);
    doorbell_init(&async->doorbell, thread, hear_notification);
    async->task = (Task){.cause = async->callback.cause, .queue = QUEUE_SYSTEM, .run = run_notified};
    async->waiter = (Waiter){{0}, cell->address, thread, &async->doorbell, async->callback.cause};
    const char *result = enlist(&async->waiter, cell);
    JSValue id = JS_NewInt64(ctx, (int64_t)async->id);
    if (!result)
        return JS_NewCFunctionData(ctx, give_up, 0, 0, 1, &id);
    forget_async(ctx, async);
    return JS_NewString(ctx, result);
}

JSValue waiters_wait_async(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    static const char library[] = "web/messaging/wait-async";
    Cell cell;
    Thread *thread = thread_of(ctx);
    if (!thread || !read_wait_arguments(ctx, argv, &cell))
        return JS_EXCEPTION;
    JSValue settle = library_call(ctx, library, "prepare", 0, NULL);
    if (JS_IsException(settle))
        return settle;
    JSValue arguments[] = {settle, start_async(ctx, thread, &cell, settle), JS_NewFloat64(ctx, cell.timeout)};
    JSValue result = JS_IsException(arguments[1]) ? JS_EXCEPTION : library_call(ctx, library, "finish", 3, arguments);
    values_free(ctx, arguments, COUNT_OF(arguments));
    return result;
}
