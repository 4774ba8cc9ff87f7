/* A queue of calls, each with the async context that it runs under: ticks, microtasks, finalizers. */
#pragma once

#include <quickjs.h>
#include <stdbool.h>

typedef struct QueuedCall {
    JSJobFunc *run;
    JSContext *realm;
    uint64_t label;
    size_t argc;
    JSValue context, argv[];
} QueuedCall;

/* Zeroed is empty. */
typedef struct Calls {
    char *data;
    size_t capacity, head, length;                  /* In bytes. */
    uint64_t (*find_label)(const QueuedCall *call); /* Optional: hears of each call as it is added. */
} Calls;

/* False, with an exception, if memory ran out. */
bool calls_add(Calls *calls, JSContext *realm, JSValueConst context, JSJobFunc *run, int argc, JSValueConst *argv);

/* A `run` that calls the first argument with the others. */
JSValue calls_apply(JSContext *ctx, int argc, JSValueConst *argv);

static inline QueuedCall *calls_first(const Calls *calls)
{
    return (QueuedCall *)(void *)(calls->data + calls->head);
}

/* Enters the context of the first call, and runs it. False, with an exception, if it threw. */
bool calls_run_first(Calls *calls);

/* Once for each runtime, ahead of its first promise. See microtasks.c. */
bool microtasks_init(JSRuntime *rt);

void calls_mark(JSRuntime *rt, const Calls *calls, JS_MarkFunc *mark);
void calls_free(JSRuntime *rt, Calls *calls);
