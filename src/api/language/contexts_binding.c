/* Carries the async context through the engine's job queue, which is private.
 *
 * The queue is first in, first out. So when code has run under some context, a marker job is queued behind whatever it
 * queued, and the context is noted: every job ahead of the oldest marker runs under the oldest note. That gives a job
 * the context that queued it. Code that waits on a pending promise needs the context in which it began to wait instead,
 * so a reaction that is attached just ahead of its own hands that over. */
#include "loop/door.h"

typedef struct Contexts {
    Loop *loop;
    Bytes notes; /* Of JSValue, one for each marker that waits, from `oldest` on. */
    size_t oldest;
    bool is_marked;                 /* No code has run since the last marker was queued or run. */
    JSValue handed;                 /* For the next job; JS_UNINITIALIZED if none. */
    JSValue promise, then, resolve; /* The engine's own. */
    bool is_muted;                  /* This read of `constructor` is not that of an await. */
} Contexts;

static void contexts_close(void *part)
{
    Contexts *contexts = part;
    JSContext *ctx = contexts->loop->ctx;
    contexts->loop->follow_context = NULL;
    for (size_t i = contexts->oldest; i < BYTES_COUNT(&contexts->notes, JSValue); i++)
        JS_FreeValue(ctx, BYTES_ITEMS(&contexts->notes, JSValue)[i]);
    bytes_free(&contexts->notes);
    values_free(ctx, (JSValue[]){contexts->handed, contexts->promise, contexts->then, contexts->resolve}, 4);
}

static const PartType contexts_part = {.size = sizeof(Contexts), .close = contexts_close};

static JSValue marker_job(JSContext *ctx, int argc, JSValueConst *argv)
{
    Contexts *contexts = engine_part(ctx, &contexts_part);
    JSValue *notes = BYTES_ITEMS(&contexts->notes, JSValue);
    JS_FreeValue(ctx, notes[contexts->oldest++]);
    size_t left = BYTES_COUNT(&contexts->notes, JSValue) - contexts->oldest;
    if (left <= contexts->oldest) {
        memmove(notes, notes + contexts->oldest, left * sizeof(JSValue));
        contexts->notes.length = left * sizeof(JSValue);
        contexts->oldest = 0;
    }
    contexts->is_marked = true;
    return JS_UNDEFINED;
}

static void queue_marker(Loop *loop, Contexts *contexts)
{
    if (contexts->is_marked || !JS_IsJobPending(loop->engine.rt))
        return;
    if (bytes_append(&contexts->notes, &loop->context, sizeof(JSValue))) {
        JS_DupValue(loop->ctx, loop->context);
        if (JS_EnqueueJob(loop->ctx, marker_job, 0, NULL) >= 0)
            return;
    }
    loop_abort_for_memory(loop);
}

static void follow_context(Loop *loop, bool is_microtask)
{
    Contexts *contexts = engine_part(loop->ctx, &contexts_part);
    bool is_handed = is_microtask && !JS_IsUninitialized(contexts->handed);
    /* With no marker waiting, every job was queued under the present context. */
    if (is_microtask && !is_handed && !contexts->notes.length) {
        contexts->is_marked = false;
        return;
    }
    queue_marker(loop, contexts);
    contexts->is_marked = false;
    if (!is_microtask)
        return;
    JSValue previous = loop->context;
    loop->context =
        is_handed ? contexts->handed : JS_DupValue(loop->ctx, BYTES_ITEMS(&contexts->notes, JSValue)[contexts->oldest]);
    contexts->handed = JS_UNINITIALIZED;
    JS_FreeValue(loop->ctx, previous);
}

static JSValue hand_over(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *context)
{
    Contexts *contexts = engine_part(ctx, &contexts_part);
    if (!JS_SameValue(ctx, *context, contexts->loop->context) || contexts->notes.length)
        contexts->handed = JS_DupValue(ctx, *context);
    return JS_UNDEFINED;
}

static JSValue call_muted(Contexts *contexts, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv)
{
    contexts->is_muted = true;
    JSValue result = JS_Call(contexts->loop->ctx, function, self, argc, argv);
    contexts->is_muted = false;
    return result;
}

/* `await` reads this, and then attaches its reaction. */
static JSValue get_constructor(JSContext *ctx, JSValueConst self)
{
    Contexts *contexts = engine_part(ctx, &contexts_part);
    if (!contexts->is_muted && JS_PromiseState(ctx, self) == JS_PROMISE_PENDING) {
        JSValue reaction = JS_NewCFunctionData(ctx, hand_over, 0, 0, 1, &contexts->loop->context);
        JSValue result = JS_IsException(reaction)
                             ? reaction
                             : call_muted(contexts, contexts->then, self, 2, (JSValue[]){reaction, reaction});
        values_free(ctx, (JSValue[]){reaction, result}, 2);
        if (JS_IsException(result))
            return JS_EXCEPTION;
    }
    return JS_DupValue(ctx, contexts->promise);
}

static JSValue set_constructor(JSContext *ctx, JSValueConst self, JSValueConst value)
{
    int result = JS_DefinePropertyValueStr(ctx, self, "constructor", JS_DupValue(ctx, value), JS_PROP_C_W_E);
    return result < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static JSValue call_bound(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *bound)
{
    Loop *loop = loop_of(ctx);
    if (!JS_SameValue(ctx, bound[1], loop->context))
        loop_set_context(loop, bound[1]);
    return JS_Call(ctx, bound[0], self, argc, argv);
}

static JSValue promise_then(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Contexts *contexts = engine_part(ctx, &contexts_part);
    bool is_pending = JS_PromiseState(ctx, self) == JS_PROMISE_PENDING;
    JSValue handlers[2];
    for (int i = 0; i < 2; i++) {
        JSValue bound[] = {argv[i], contexts->loop->context};
        handlers[i] = is_pending && JS_IsFunction(ctx, argv[i]) ? JS_NewCFunctionData(ctx, call_bound, 1, 0, 2, bound)
                                                                : JS_DupValue(ctx, argv[i]);
    }
    bool failed = JS_IsException(handlers[0]) || JS_IsException(handlers[1]);
    JSValue result = failed ? JS_EXCEPTION : call_muted(contexts, contexts->then, self, 2, handlers);
    values_free(ctx, handlers, 2);
    return result;
}

static JSValue promise_resolve(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Contexts *contexts = engine_part(ctx, &contexts_part);
    return call_muted(contexts, contexts->resolve, self, 1, argv);
}

/* Making the binding turns all of this on. Its members replace those of Promise and of its prototype. */
JSValue contexts_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry members[] = {
        JS_CFUNC_DEF("then", 2, promise_then),
        JS_CFUNC_DEF("resolve", 1, promise_resolve),
        JS_CGETSET_DEF("constructor", get_constructor, set_constructor),
    };
    Contexts *contexts = engine_part(ctx, &contexts_part);
    if (!contexts)
        return JS_EXCEPTION;
    contexts->loop = loop_of(ctx);
    contexts->handed = JS_UNINITIALIZED;
    /* The program may have replaced the global. */
    JSValue functions[2];
    JSValue sample = JS_NewPromiseCapability(ctx, functions);
    if (JS_IsException(sample))
        return JS_EXCEPTION;
    contexts->promise = JS_GetPropertyStr(ctx, sample, "constructor");
    contexts->then = JS_GetPropertyStr(ctx, sample, "then");
    contexts->resolve = JS_GetPropertyStr(ctx, contexts->promise, "resolve");
    values_free(ctx, (JSValue[]){sample, functions[0], functions[1]}, 3);
    if (JS_IsException(contexts->promise) || JS_IsException(contexts->then) || JS_IsException(contexts->resolve))
        return JS_EXCEPTION;
    contexts->loop->follow_context = follow_context;
    return values_new_object(ctx, members, COUNT_OF(members));
}
