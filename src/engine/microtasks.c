/* Takes the engine's jobs as they are queued, and gives each the async context and the queue that V8 would. */
#include "engine/microtasks.h"

#include <stdlib.h>

#include "engine/insides.h"
#include "engine/realm.h"
#include "engine/waits.h"

/* Stands in for the handler of a reaction, until that is queued. It holds where and when the waiting began. */
typedef struct Waiter {
    JSValue handler, context;
    JSValue realm; /* Undefined unless it has a queue of its own. */
} Waiter;

enum { HANDLER = 2, IS_REJECTION, OUTCOME, REACTION_ARGUMENTS };

static JSClassID waiter_class;

static void waiter_finalize(JSRuntime *rt, JSValue object)
{
    Waiter *waiter = object_of(object)->u.opaque;
    if (!waiter)
        return;
    JS_FreeValueRT(rt, waiter->handler);
    JS_FreeValueRT(rt, waiter->context);
    JS_FreeValueRT(rt, waiter->realm);
    js_free_rt(rt, waiter);
}

static void waiter_mark(JSRuntime *rt, JSValueConst object, JS_MarkFunc *mark)
{
    const Waiter *waiter = object_of(object)->u.opaque;
    if (!waiter)
        return;
    JS_MarkValue(rt, waiter->handler, mark);
    JS_MarkValue(rt, waiter->context, mark);
    JS_MarkValue(rt, waiter->realm, mark);
}

/* The engine keeps only handlers that can be called. */
static JSValue waiter_call(JSContext *ctx, JSValueConst waiter, JSValueConst self, int argc, JSValueConst *argv,
                           int flags)
{
    abort();
}

bool microtasks_init(JSRuntime *rt)
{
    static const JSClassDef definition = {"Waiter", waiter_finalize, waiter_mark, waiter_call};
    return JS_NewClass(rt, JS_NewClassID(&waiter_class), &definition) == 0;
}

/* A reaction goes to the queue of its handler's realm. That of an `await` is the realm which awaits. */
static Realm *realm_with_queue(JSContext *ctx, JSValueConst handler)
{
    const JSFunctionBytecode *code = code_of(handler);
    bool is_native = class_of(handler) == JS_CLASS_C_FUNCTION;
    Realm *realm = realm_of(code ? code->realm : is_native ? object_of(handler)->u.cfunc.realm : ctx);
    return realm && realm->has_own_microtasks ? realm : NULL;
}

static JSValue waiter_new(JSContext *ctx, JSValueConst handler)
{
    JSValue object = JS_NewObjectProtoClass(ctx, JS_NULL, waiter_class);
    Waiter *waiter = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *waiter);
    if (!waiter) {
        JS_FreeValue(ctx, object);
        return JS_EXCEPTION;
    }
    const Realm *realm = realm_with_queue(ctx, handler);
    waiter->handler = JS_IsFunction(ctx, handler) ? JS_DupValue(ctx, handler) : JS_UNDEFINED;
    waiter->context = JS_DupValue(ctx, engine_of(ctx)->context);
    waiter->realm = realm ? JS_DupValue(ctx, realm->handle) : JS_UNDEFINED;
    JS_SetOpaque(object, waiter);
    return object;
}

JSValue microtasks_handler(JSValueConst stored)
{
    return class_of(stored) == (int)waiter_class ? ((const Waiter *)object_of(stored)->u.opaque)->handler : stored;
}

/* As on V8, an `await` gets a promise that nobody holds, only for the sake of a listener. */
static int then_with_throwaway(JSContext *ctx, JSValue promise, JSValue *handlers)
{
    JSValue resolvers[2];
    engine_of(ctx)->promise_parent = promise;
    JSValue throwaway = JS_NewPromiseCapability(ctx, resolvers);
    engine_of(ctx)->promise_parent = JS_UNDEFINED;
    if (JS_IsException(throwaway))
        return -1;
    int status = hook_perform_promise_then(ctx, promise, handlers, resolvers);
    values_free(ctx, (JSValue[]){throwaway, resolvers[0], resolvers[1]}, 3);
    return status;
}

static int then_with_waiters(JSContext *ctx, JSValue promise, JSValue *handlers, JSValue *resolvers)
{
    JSValue waiters[] = {waiter_new(ctx, handlers[0]), waiter_new(ctx, handlers[1])};
    bool failed = JS_IsException(waiters[0]) || JS_IsException(waiters[1]);
    int status = failed ? -1 : real_perform_promise_then(ctx, promise, waiters, resolvers);
    values_free(ctx, waiters, COUNT_OF(waiters));
    return status;
}

/* Both `then` and `await` come here. */
int hook_perform_promise_then(JSContext *ctx, JSValue promise, JSValue *handlers, JSValue *resolvers)
{
    Engine *engine = ctx->rt->user_opaque;
    if (js_unlikely(JS_IsObject(engine->promise_listener)) && JS_IsUndefined(resolvers[0]))
        return then_with_throwaway(ctx, promise, handlers);
    /* An `await` keeps one of its two handlers, which microtasks_resume uses for both outcomes. */
    JSValue resumers[] = {handlers[0], handlers[0]};
    if (class_of(handlers[1]) == JS_CLASS_ASYNC_FUNCTION_REJECT && JS_IsUndefined(resolvers[0]))
        handlers = resumers;
    if (js_unlikely(engine->waits != NULL))
        waits_note(engine, promise, handlers, resolvers);
    bool is_plain = JS_IsUndefined(engine->context) && !engine->has_other_queues;
    if (js_likely(is_plain && !engine->microtasks.find_label))
        return real_perform_promise_then(ctx, promise, handlers, resolvers);
    /* A reaction that is queued at once needs no waiter. */
    engine->is_attaching = JS_PromiseState(ctx, promise) != JS_PROMISE_PENDING;
    int status = is_plain || (engine->is_attaching && !engine->has_other_queues)
                     ? real_perform_promise_then(ctx, promise, handlers, resolvers)
                     : then_with_waiters(ctx, promise, handlers, resolvers);
    engine->is_attaching = false;
    return status;
}

bool microtasks_resume(JSContext *ctx, const JSValue *reaction)
{
    if (class_of(reaction[HANDLER]) != JS_CLASS_ASYNC_FUNCTION_RESOLVE || !JS_IsUndefined(reaction[0]))
        return false;
    JSAsyncFunctionState *awaiter = object_of(reaction[HANDLER])->u.async_function_data;
    awaiter->throw_flag = JS_VALUE_GET_BOOL(reaction[IS_REJECTION]);
    if (awaiter->throw_flag)
        JS_Throw(ctx, JS_DupValue(ctx, reaction[OUTCOME]));
    else
        awaiter->frame.cur_sp[-1] = JS_DupValue(ctx, reaction[OUTCOME]);
    real_js_async_function_resume(ctx, awaiter);
    return true;
}

static bool queue_for_waiter(JSContext *ctx, const JSValue *argv)
{
    const Waiter *waiter = object_of(argv[HANDLER])->u.opaque;
    Calls *queue = JS_IsObject(waiter->realm) ? &realm_from(waiter->realm)->microtasks : &engine_of(ctx)->microtasks;
    JSValue arguments[REACTION_ARGUMENTS];
    memcpy(arguments, argv, sizeof arguments);
    arguments[HANDLER] = waiter->handler;
    return calls_add(queue, ctx, waiter->context, hook_promise_reaction_job, REACTION_ARGUMENTS, arguments);
}

int hook_JS_EnqueueJob(JSContext *ctx, JSJobFunc *run, int argc, JSValue *argv)
{
    Engine *engine = ctx->rt->user_opaque;
    Calls *queue = &engine->microtasks;
    JSValue context = JS_UNDEFINED;
    if (js_likely(run == hook_promise_reaction_job)) {
        if (js_unlikely(class_of(argv[HANDLER]) == (int)waiter_class))
            return queue_for_waiter(ctx, argv) ? 0 : -1;
        context = engine->is_attaching ? engine->context : context;
    } else if (run == real_js_finrec_job) {
        queue = &engine->finalizers;
    } else {
        /* It follows a thenable, whose `then` is the last argument, or starts an import. */
        Realm *realm = engine->has_other_queues ? realm_with_queue(ctx, argv[argc - 1]) : NULL;
        queue = realm ? &realm->microtasks : queue;
        context = engine->context;
    }
    return calls_add(queue, ctx, context, run, argc, argv) ? 0 : -1;
}

/* --- What a job is for. --- */

/* See repairs/awaits.c. */
static bool is_wrapper(JSValueConst promise)
{
    const JSPromiseData *data = object_of(promise)->u.promise_data;
    return data->promise_state == JS_PROMISE_PENDING && JS_IsBool(data->promise_result);
}

/* The handlers that the engine makes for itself. */
static Job reaction_of_closure(const JSCFunctionDataRecord *closure)
{
    if (closure->func == real_js_promise_all_resolve_element)
        return (Job){JOB_COMBINE, .function = JS_UNDEFINED};
    if (closure->func == real_js_promise_then_finally_func)
        return (Job){JOB_REACTION, .function = closure->data[1]};
    if (closure->func != hook_js_async_generator_resolve_function)
        return (Job){JOB_PASS, .function = JS_UNDEFINED};
    const JSAsyncFunctionState *state = object_of(closure->data[0])->u.async_generator_data->func_state;
    if (!state || state->is_completed)
        return (Job){JOB_PASS, .function = JS_UNDEFINED};
    bool hands_over = *state->frame.cur_pc == OP_yield || *state->frame.cur_pc == OP_return_async;
    return (Job){hands_over ? JOB_YIELD : JOB_AWAIT, .function = state->frame.cur_func};
}

static Job reaction_of(JSValueConst handler)
{
    switch (class_of(handler)) {
    case 0:
        return (Job){JOB_PASS, .function = JS_UNDEFINED};
    case JS_CLASS_ASYNC_FUNCTION_RESOLVE:
    case JS_CLASS_ASYNC_FUNCTION_REJECT:
        return (Job){JOB_AWAIT, .function = object_of(handler)->u.async_function_data->frame.cur_func};
    case JS_CLASS_PROMISE_RESOLVE_FUNCTION:
    case JS_CLASS_PROMISE_REJECT_FUNCTION:
        return (Job){is_wrapper(object_of(handler)->u.promise_function_data->promise) ? JOB_UNWRAP : JOB_PASS,
                     .function = JS_UNDEFINED};
    case JS_CLASS_C_FUNCTION_DATA:
        return reaction_of_closure(object_of(handler)->u.c_function_data_record);
    default:
        return (Job){JOB_REACTION, .function = handler};
    }
}

Job job_of(const QueuedCall *call)
{
    const JSValue *argv = call->argv;
    if (call->run == calls_apply)
        return (Job){JOB_CALLBACK, .function = argv[0]};
    if (call->run == real_js_promise_resolve_thenable_job)
        return (Job){is_wrapper(argv[0]) ? JOB_WRAP : JOB_FOLLOW, .function = JS_UNDEFINED};
    if (call->run != hook_promise_reaction_job)
        return (Job){call->run == hook_js_dynamic_import_job ? JOB_IMPORT : JOB_OTHER, .function = JS_UNDEFINED};
    Job job = reaction_of(argv[HANDLER]);
    job.is_rejection = JS_VALUE_GET_BOOL(argv[IS_REJECTION]);
    job.was_settled = engine_of(call->realm)->is_attaching;
    return job;
}
