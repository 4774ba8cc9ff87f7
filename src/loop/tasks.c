#include "loop/tasks.h"

typedef struct ScriptTask {
    Task task;
    Callback callback;
    int argc;
    JSValue values[]; /* `this`, and then the arguments. */
} ScriptTask;

void loop_queue_task(Loop *loop, Task *task)
{
    assert(!list_is_linked(&task->link));
    loop->setup->host->queues->add_task(loop, task);
    if (js_unlikely(loop->observer != NULL))
        loop->observer->ready(loop, task->cause);
}

void task_discard(Loop *loop, Task *task)
{
    assert(!list_is_linked(&task->link));
    ScriptTask *script = CONTAINER_OF(task, ScriptTask, task);
    callback_free(loop->engine.rt, &script->callback);
    values_free(loop->ctx, script->values, (size_t)script->argc + 1);
    js_free(loop->ctx, script);
}

static void run_script_task(Loop *loop, Task *task)
{
    ScriptTask *script = CONTAINER_OF(task, ScriptTask, task);
    if (!loop->stopped)
        loop_run_and_drain(loop, &script->callback, script->values[0], script->argc, script->values + 1);
    task_discard(loop, task);
}

Task *task_new(Loop *loop, const Callback *callback, Queue queue, JSValueConst self, int argc, JSValueConst *argv)
{
    JSContext *ctx = loop->ctx;
    ScriptTask *script = js_malloc(ctx, sizeof(ScriptTask) + ((size_t)argc + 1) * sizeof(JSValue));
    if (!script)
        return NULL;
    script->task = (Task){.cause = callback->cause, .queue = queue, .run = run_script_task};
    script->callback =
        (Callback){JS_DupValue(ctx, callback->function), JS_DupValue(ctx, callback->context), callback->cause};
    script->argc = argc;
    script->values[0] = JS_DupValue(ctx, self);
    for (int i = 0; i < argc; i++)
        script->values[i + 1] = JS_DupValue(ctx, argv[i]);
    return &script->task;
}

Task *task_new_named(Loop *loop, JSValueConst function, Queue queue, const char *kind)
{
    Callback callback;
    callback_init(loop, &callback, function, queue, kind, 0);
    Task *task = task_new(loop, &callback, queue, JS_UNDEFINED, 0, NULL);
    /* The task carries the name on. */
    callback.cause = 0;
    callback_free(loop->engine.rt, &callback);
    return task;
}

void loop_run_tasks(Loop *loop, Link *tasks)
{
    Link batch;
    list_init(&batch);
    list_splice(&batch, tasks);
    for (Link *link; (link = list_shift(&batch));) {
        Task *task = CONTAINER_OF(link, Task, link);
        task->run(loop, task);
    }
}
