#include "loop/loop.h"

#include <stdarg.h>
#include <stdlib.h>

#include "engine/waits.h"
#include "loop/door.h"
#include "loop/forks.h"
#include "loop/rejections.h"
#include "schedule/schedule.h"

/* The engine calls this every 10,000 calls or jumps. */
static int on_interrupt(JSRuntime *rt, void *data)
{
    Loop *loop = data;
    if (loop->stopped) {
        engine_interrupt_again(&loop->engine);
        return true;
    }
    if (loop->muted)
        return false;
    loop->world->core->interrupt(loop->world);
    if (!engine_tend_heap(&loop->engine))
        loop_abort_for_memory(loop);
    loop_check_limits(loop);
    return loop->stopped;
}

Loop *loop_new(const LoopSetup *setup, World *world, bool is_worker, Cause cause, size_t stack_size)
{
    Loop *loop = calloc(1, sizeof(Loop) + setup->host->queues->state_size);
    if (!loop)
        return NULL;
    loop->world = world;
    loop->setup = setup;
    loop->rules = &setup->host->rules;
    loop->scope = is_worker ? setup->host->worker_scope : setup->host->main_scope;
    loop->is_worker = is_worker;
    loop->time_limit = NEVER;
    bool is_steered = world->schedule && schedule_is_steered(world->schedule);
    loop->observed = is_steered || setup->observer;
    loop->current = cause;
    setup->host->queues->open(loop);
    world->loop = loop;

    EngineSetup engine = {setup->library,
                          loop,
                          setup->extend_realm,
                          loop_compile,
                          loop->rules->await_wraps_promises,
                          is_steered ? setup->screen_global : NULL};
    bool made = engine_init(&loop->engine, &engine, stack_size, setup->memory_limit);
    loop->ctx = loop->engine.ctx;
    loop->engine.allowance = setup->allowance;
    if (made) {
        JS_SetInterruptHandler(loop->engine.rt, on_interrupt, loop);
        rejections_track(loop);
    }
    if (made && is_steered)
        made = waits_watch(&loop->engine);
    if (!made || !timers_init(loop) || !library_define_globals(loop->ctx, loop->scope)) {
        loop_free(loop);
        return NULL;
    }
    if (setup->prepare_world)
        setup->prepare_world(setup->prepare_data, world);
    /* A recorder has its own use for the labels. */
    if (loop_describes(loop) && !setup->observer)
        loop_follow_origins(loop);
    loop->observer = setup->observer;
    if (loop->observer)
        loop->observer->attach(loop);
    return loop;
}

static void stop_script(Loop *loop)
{
    loop->stopped = true;
    /* A promise catches even an uncatchable error, so make every later call throw as well. */
    if (loop->engine.rt)
        JS_SetMaxStackSize(loop->engine.rt, 1);
}

void loop_close(Loop *loop)
{
    if (loop->observer)
        loop->observer->detach(loop);
    loop->observer = NULL;
    stop_script(loop);

    World *world = loop->world;
    world->core->settle(world);
    loop->setup->host->queues->release(loop);
    parts_close(&loop->engine.parts);
    world->core->settle(world);
    loop->setup->host->queues->release(loop);
    world->loop = NULL;
}

void loop_free(Loop *loop)
{
    World *world = loop->world;
    loop_close(loop);
    /* Finalizers may still look for it. */
    world->loop = loop;
    if (loop->ctx) {
        timers_free(loop);
        calls_free(loop->engine.rt, &loop->ticks);
        rejections_free(loop);
    }
    engine_free(&loop->engine);
    table_free(&loop->siblings);
    bytes_free(&loop->failure);
    world->loop = NULL;
    free(loop);
}

bool loop_turn(Loop *loop, bool may_wait)
{
    assert(loop->depth == 0 && !loop->draining);
    loop_check_limits(loop);
    bool goes_on = !loop->stopped && loop->setup->host->turn(loop, may_wait);
    loop->turns++;
    if (js_unlikely(loop->engine.finalizers.length))
        loop_run_finalizers(loop);
    return goes_on && !loop->stopped;
}

int64_t loop_poll_deadline(const Loop *loop, int64_t deadline)
{
    if (deadline == 0 || loop_backlog(loop).is_ready || !loop_is_alive(loop))
        return 0;
    bool passes_limit = loop->time_limit != NEVER && deadline > loop->time_limit / NS_PER_MS;
    return passes_limit ? loop->time_limit / NS_PER_MS + 1 : deadline;
}

int loop_conclude(Loop *loop, int status)
{
    return !loop->stopped && loop->world->core->conclude ? loop->world->core->conclude(loop->world, status) : status;
}

void loop_stop(Loop *loop, RunEnd end, int status)
{
    if (end == END_EXIT && !loop->is_worker)
        status = loop_conclude(loop, status);
    if (loop->stopped)
        return;
    loop->end = end;
    loop->status = status;
    loop->stopped = true;
    if (!loop->is_worker && loop->setup->stopped)
        loop->setup->stopped(loop, loop->setup->stopped_data);
    stop_script(loop);
}

void loop_abort(Loop *loop, RunEnd end, int status, const char *format, ...)
{
    if (loop->stopped)
        return;
    va_list arguments;
    va_start(arguments, format);
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    bytes_free(&loop->failure);
    bytes_format(&loop->failure, "rondo: %s\n", message);
    loop_write(loop, 2, loop->failure.data, loop->failure.length);
    loop_stop(loop, end, status);
}

void loop_abort_for_memory(Loop *loop)
{
    if (loop->engine.system_refused)
        loop_abort(loop, END_REFUSED, 2,
                   "out of memory: the system gives no more. Is there a limit, such as ulimit -v?");
    else
        loop_abort(loop, END_REFUSED, 2, "out of memory: the heap's limit is %zu MB. Raise it with --max-memory.",
                   loop->engine.memory_limit >> 20);
}

void loop_check_limits(Loop *loop)
{
    if (atomic_load_explicit(&loop->stop_requested, memory_order_relaxed))
        loop_stop(loop, END_EXIT, 1);
    else if (loop->time_limit != NEVER && loop->world->core->peek(loop->world) >= loop->time_limit)
        loop_abort(loop, END_LIMIT, 2, "the program ran past its time limit.");
}

JSValue loop_throw_stop(Loop *loop)
{
    JS_Throw(loop->ctx, JS_NULL);
    JS_SetUncatchableException(loop->ctx, true);
    return JS_EXCEPTION;
}

int loop_write(Loop *loop, int stream, const void *bytes, size_t length)
{
    if (loop->stopped || length == 0)
        return 0;
    if (loop->redirect)
        return loop->redirect(loop, stream, bytes, length);
    if (js_unlikely(loop->observer != NULL))
        loop->observer->output(loop, stream, bytes, length, loop->setup->is_child);
    return loop->world->core->write(loop->world, stream, bytes, length);
}
