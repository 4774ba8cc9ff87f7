#include "loop/tasks.h"

#include "schedule/schedule.h"

typedef struct ScriptTask {
    Task task;
    Callback callback;
    int argc;
    JSValue values[]; /* `this`, and then the arguments. */
} ScriptTask;

void loop_queue_task(Loop *loop, Task *task)
{
    Link *list = loop->rules->has_task_queues   ? &loop->tasks
                 : task->queue == QUEUE_CLOSING ? &loop->closing
                                                : &loop->pending;
    /* libuv calls the handle that was closed last first. */
    list_append(list == &loop->closing ? list->next : list, &task->link);
    Schedule *schedule = loop->world->schedule;
    if (schedule) {
        task->stamp = ++schedule->stamps;
        task->parent_stamp = schedule->callback_stamp;
    }
    if (js_unlikely(loop->observer != NULL))
        loop->observer->ready(loop, task->cause);
}

void task_hurry(Loop *loop, Task *task)
{
    list_remove(&task->link);
    Link *before = loop->tasks.previous;
    while (before != &loop->tasks && !task_shares_source(CONTAINER_OF(before, Task, link), task))
        before = before->previous;
    if (before->next != &loop->tasks) {
        /* What could not have arrived ahead of that task cannot go ahead of this one. */
        const Task *overtaken = CONTAINER_OF(before->next, Task, link);
        task->stamp = overtaken->stamp;
        task->parent_stamp = overtaken->parent_stamp;
    }
    list_append(before->next, &task->link);
}

void task_discard(Loop *loop, Task *task)
{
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

void tasks_free(Loop *loop)
{
    Task **requests[] = {&loop->frame, &loop->idle, &loop->input};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        if (*requests[i])
            task_discard(loop, *requests[i]);
        *requests[i] = NULL;
    }
    Link *lists[] = {&loop->pending, &loop->closing, &loop->tasks};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        loop_run_tasks(loop, lists[i]);
}

void source_init(Loop *loop, Source *source, void (*serve)(Loop *loop, Source *source))
{
    *source = (Source){.order = ++loop->source_count, .serve = serve};
}

static Source *source_at(Link *link)
{
    return CONTAINER_OF(link, Source, link);
}

void source_ready(Loop *loop, Source *source)
{
    if (list_is_linked(&source->link))
        return;
    Link *position = &loop->sources;
    /* Sources mostly become ready in the order of their making, or in the reverse. */
    if (!list_is_empty(position) && source->order < source_at(position->next)->order)
        position = position->next;
    while (position->previous != &loop->sources && source_at(position->previous)->order > source->order)
        position = position->previous;
    list_append(position, &source->link);
}

void source_cancel(Source *source)
{
    if (list_is_linked(&source->link))
        list_remove(&source->link);
}

static void serve_sources(Loop *loop)
{
    /* A source that is made during the phase waits for the next one. */
    uint64_t last = loop->source_count;
    for (uint64_t served = 0; !loop->stopped;) {
        Link *link = loop->sources.next;
        while (link != &loop->sources && source_at(link)->order <= served)
            link = link->next;
        if (link == &loop->sources || source_at(link)->order > last)
            return;
        list_remove(link);
        served = source_at(link)->order;
        source_at(link)->serve(loop, source_at(link));
    }
}

void loop_poll_world(Loop *loop, int64_t deadline)
{
    if (loop->stopped)
        return;
    if (loop_is_busy(loop) || !loop_is_alive(loop))
        deadline = 0;
    else if (loop->time_limit != NEVER && deadline > loop->time_limit / NS_PER_MS)
        deadline = loop->time_limit / NS_PER_MS + 1;
    loop->world->core->poll(loop->world, deadline);
}

void loop_poll(Loop *loop, bool may_wait)
{
    loop_enter_phase(loop, PHASE_POLL);
    loop_poll_world(loop, may_wait ? timers_next_deadline(&loop->timers) : 0);
    if (!list_is_empty(&loop->sources))
        serve_sources(loop);
}
