#include "loop/door.h"

#include "loop/tasks.h"
#include "schedule/journal.h"

void loop_begin_task(Loop *loop, Cause cause, JSValueConst context)
{
    if (js_unlikely(atomic_load_explicit(&loop->stop_requested, memory_order_relaxed)))
        loop_check_limits(loop);
    loop_set_context(loop, context);
    if (js_likely(!loop->observed && !loop->world->schedule))
        return;
    loop->current = cause;
    Schedule *schedule = loop->world->schedule;
    if (schedule) {
        if (!schedule->names.ignores_parents)
            table_clear(&loop->siblings);
        schedule_callback_runs(schedule, cause);
        journal_note(loop->world, "task", cause);
    }
    if (loop->observer)
        loop->observer->task_begin(loop, cause);
}

void loop_end_task(Loop *loop)
{
    if (js_unlikely(loop->observer != NULL))
        loop->observer->task_end(loop);
}

/* The host's own handling has thrown, so nothing is left that could show the error well. */
static void abort_for_broken_host(Loop *loop)
{
    JSValue error = JS_GetException(loop->ctx);
    const char *text = loop->stopped ? NULL : JS_ToCString(loop->ctx, error);
    loop_abort(loop, END_REFUSED, 2, "an uncaught error could not be reported: %s", text ? text : "out of memory");
    JS_FreeCString(loop->ctx, text);
    JS_FreeValue(loop->ctx, error);
}

/* The error may be that the stack is full, so a little of the spare is lent for reporting it. */
static JSValue tell_host(Loop *loop, JSValueConst error)
{
    enum { MOST_LOANS = 2, LARGEST_LOAN = 256 * 1024 };
    size_t size = loop->engine.stack_size, loan = size / 32 < LARGEST_LOAN ? size / 32 : LARGEST_LOAN;
    if (++loop->reports <= MOST_LOANS)
        engine_set_stack_size(&loop->engine, size + loan);
    JSValue result = library_call(loop->ctx, loop->setup->host->library, "uncaught", 1, &error);
    loop->reports--;
    if (!loop->stopped)
        engine_set_stack_size(&loop->engine, size);
    return result;
}

void loop_report_exception(Loop *loop)
{
    JSContext *ctx = loop->ctx;
    JSValue error = JS_GetException(ctx);
    if (loop->engine.refused_memory)
        loop_abort_for_memory(loop);
    if (!loop->stopped) {
        if (loop->observer)
            loop->observer->uncaught(loop, error);
        /* The thrower still counts as on the stack, so no checkpoint runs between the listeners of `error`. */
        loop->depth++;
        JSValue result = tell_host(loop, error);
        loop->depth--;
        const HostQueues *queues = loop->setup->host->queues;
        if (JS_IsException(result) || (queues->recover && !queues->recover(loop)))
            abort_for_broken_host(loop);
        JS_FreeValue(ctx, result);
    }
    JS_FreeValue(ctx, error);
}

JSValue loop_call(Loop *loop, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv)
{
    if (js_unlikely(loop->stopped))
        return JS_UNINITIALIZED;
    JSValue result = JS_Call(loop->ctx, function, self, argc, argv);
    if (js_likely(!JS_IsException(result)))
        return result;
    loop_report_exception(loop);
    return JS_UNINITIALIZED;
}

JSValue loop_invoke(Loop *loop, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv)
{
    loop->depth++;
    JSValue result = loop_call(loop, function, self, argc, argv);
    /* HTML, "clean up after running script". */
    if (--loop->depth == 0 && loop->rules->checkpoints_on_empty_stack)
        loop_drain(loop);
    return result;
}

/* Returns false if the callback threw. */
static bool run_as_task(Loop *loop, const Callback *callback, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue function = JS_DupValue(loop->ctx, callback->function);
    loop_begin_task(loop, callback->cause, callback->context);
    JSValue result = loop_call(loop, function, self, argc, argv);
    loop_end_task(loop);
    values_free(loop->ctx, (JSValue[]){function, result}, 2);
    return !JS_IsUninitialized(result);
}

void loop_run_and_drain(Loop *loop, const Callback *callback, JSValueConst self, int argc, JSValueConst *argv)
{
    if (run_as_task(loop, callback, self, argc, argv) || !loop->rules->throw_skips_drain)
        loop_drain(loop);
}

void loop_deliver(Loop *loop, const Callback *callback, Queue queue, JSValueConst self, int argc, JSValueConst *argv)
{
    bool failed = false;
    for (int i = 0; i < argc; i++)
        failed |= JS_IsException(argv[i]);
    if (failed) {
        loop_report_exception(loop);
    } else if (!loop->rules->results_wait_as_tasks) {
        if (!loop->stopped)
            loop_run_and_drain(loop, callback, self, argc, argv);
    } else if (!loop->stopped) {
        Task *task = task_new(loop, callback, queue, self, argc, argv);
        if (task)
            loop_queue_task(loop, task);
        else
            loop_report_exception(loop);
    }
}

/* Runs an export as a task that waited in no queue. Returns false if it threw. */
static bool run_export(Loop *loop, const char *kind, const char *module, const char *name, int argc, JSValueConst *argv)
{
    if (loop->stopped)
        return false;
    JSValue function = library_export(loop->ctx, module, name);
    if (JS_IsException(function)) {
        loop_report_exception(loop);
        return false;
    }
    Callback callback;
    callback_init(loop, &callback, function, QUEUE_SCRIPT, kind, 0);
    /* Its kind alone would be taken for a worker's exit. */
    if (strcmp(kind, "exit") == 0)
        loop_describe(loop, callback.cause, "the exit event", NULL, NULL);
    bool returned = JS_IsUndefined(function) || run_as_task(loop, &callback, JS_UNDEFINED, argc, argv);
    callback_free(loop->engine.rt, &callback);
    JS_FreeValue(loop->ctx, function);
    return returned;
}

void loop_start(Loop *loop, const char *module, const char *name, int argc, JSValueConst *argv)
{
    loop_enter_phase(loop, PHASE_SCRIPT);
    if (run_export(loop, "script", module, name, argc, argv) || loop->rules->drains_after_script_throw)
        loop_drain(loop);
}

void loop_run_host_event(Loop *loop, const char *name)
{
    Findings *findings = loop->is_worker || loop->setup->is_child ? NULL : loop_findings(loop);
    if (findings && !findings->ran_dry && !loop->status) {
        findings->ran_dry = true;
        findings->ran_dry_in_test = findings->unfinished.length;
    }
    loop_enter_phase(loop, PHASE_EXIT);
    run_export(loop, name, loop->setup->host->library, name, 0, NULL);
}
