#include "runtime/inbox.h"

#include <pthread.h>
#include <stdlib.h>

#include "loop/tasks.h"
#include "runtime/exchange.h"
#include "world/threads.h"

struct Inbox {
    pthread_mutex_t lock; /* Guards `loop`, `unsettled` and `settled`. */
    Loop *loop;           /* NULL once it has closed. */
    size_t unsettled;
    Link settled, open;
};

struct rondo_promise {
    Inbox *inbox;
    Link in_open, in_settled;
    Task task; /* Once it is queued, it owns the promise. */
    Callback resolve;
    JSValue reject;
    rondo_value outcome;
    bool lost_outcome;
};

static void free_inbox(Inbox *inbox)
{
    pthread_mutex_destroy(&inbox->lock);
    free(inbox);
}

static void release_script_side(Loop *loop, rondo_promise *promise)
{
    callback_free(loop->engine.rt, &promise->resolve);
    JS_FreeValue(loop->ctx, promise->reject);
    loop_unref(loop);
}

static void free_promise(rondo_promise *promise)
{
    exchange_free(&promise->outcome);
    free(promise);
}

static void deliver(Loop *loop, rondo_promise *promise)
{
    JSContext *ctx = loop->ctx;
    JSValue value = promise->lost_outcome ? JS_ThrowOutOfMemory(ctx) : exchange_to_script(ctx, promise->outcome);
    Callback settle = promise->resolve;
    if (JS_IsException(value) || promise->outcome.type == RONDO_ERROR)
        settle.function = promise->reject;
    if (JS_IsException(value))
        value = JS_GetException(ctx);
    loop_run_and_drain(loop, &settle, JS_UNDEFINED, 1, &value);
    JS_FreeValue(ctx, value);
}

static void run_task(Loop *loop, Task *task)
{
    rondo_promise *promise = CONTAINER_OF(task, rondo_promise, task);
    if (!loop->stopped)
        deliver(loop, promise);
    release_script_side(loop, promise);
    free_promise(promise);
}

void inbox_collect(Inbox *inbox)
{
    Link batch;
    list_init(&batch);
    pthread_mutex_lock(&inbox->lock);
    list_splice(&batch, &inbox->settled);
    pthread_mutex_unlock(&inbox->lock);

    for (Link *link; (link = list_shift(&batch));) {
        rondo_promise *promise = CONTAINER_OF(link, rondo_promise, in_settled);
        list_remove(&promise->in_open);
        promise->task = (Task){.cause = promise->resolve.cause, .queue = QUEUE_SYSTEM, .run = run_task};
        loop_queue_task(inbox->loop, &promise->task);
    }
}

Inbox *inbox_new(Loop *loop)
{
    Inbox *inbox = malloc(sizeof *inbox);
    if (!inbox)
        return NULL;
    *inbox = (Inbox){.loop = loop};
    pthread_mutex_init(&inbox->lock, NULL);
    list_init(&inbox->settled);
    list_init(&inbox->open);
    return inbox;
}

void inbox_close(Inbox *inbox)
{
    Loop *loop = inbox->loop;
    for (Link *link; (link = list_shift(&inbox->open));)
        release_script_side(loop, CONTAINER_OF(link, rondo_promise, in_open));

    pthread_mutex_lock(&inbox->lock);
    for (Link *link; (link = list_shift(&inbox->settled));)
        free_promise(CONTAINER_OF(link, rondo_promise, in_settled));
    inbox->loop = NULL;
    bool is_last = inbox->unsettled == 0;
    pthread_mutex_unlock(&inbox->lock);
    if (is_last)
        free_inbox(inbox);
}

JSValue inbox_promise(Inbox *inbox, rondo_promise **out)
{
    Loop *loop = inbox->loop;
    JSContext *ctx = loop->ctx;
    *out = NULL;
    if (!loop->world->threads->admit_outsiders) {
        loop_abort(loop, END_REFUSED, 2, "the embedder's promises cannot be simulated. Return the result at once.");
        return loop_throw_stop(loop);
    }
    rondo_promise *promise = calloc(1, sizeof *promise);
    if (!promise)
        return JS_ThrowOutOfMemory(ctx);
    JSValue settlers[2];
    JSValue result = JS_NewPromiseCapability(ctx, settlers);
    if (JS_IsException(result)) {
        free(promise);
        return result;
    }
    promise->inbox = inbox;
    callback_init(loop, &promise->resolve, settlers[0], QUEUE_SYSTEM, "embedder", 0);
    JS_FreeValue(ctx, settlers[0]);
    promise->reject = settlers[1];
    list_append(&inbox->open, &promise->in_open);
    loop_ref(loop);

    pthread_mutex_lock(&inbox->lock);
    inbox->unsettled++;
    pthread_mutex_unlock(&inbox->lock);
    *out = promise;
    return result;
}

void rondo_settle(rondo_promise *promise, rondo_value value)
{
    Inbox *inbox = promise->inbox;
    promise->lost_outcome = !exchange_keep(&value);
    promise->outcome = value;

    pthread_mutex_lock(&inbox->lock);
    bool is_last = --inbox->unsettled == 0 && !inbox->loop;
    if (inbox->loop) {
        list_append(&inbox->settled, &promise->in_settled);
        inbox->loop->world->threads->wake(inbox->loop->world);
    } else {
        free_promise(promise);
    }
    pthread_mutex_unlock(&inbox->lock);
    if (is_last)
        free_inbox(inbox);
}
