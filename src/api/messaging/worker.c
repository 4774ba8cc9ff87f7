#include "api/messaging/worker.h"

#include <errno.h>
#include <stdlib.h>

Worker *worker_current(JSContext *ctx)
{
    return loop_of(ctx)->is_worker ? CONTAINER_OF(loop_of(ctx)->setup, Worker, setup) : NULL;
}

/* Lets the parent reach the loop, or stops it from doing so. Returns false if the worker must stop. */
static bool publish(Worker *worker, Loop *loop)
{
    pthread_mutex_lock(&worker->lock);
    worker->loop = loop;
    bool may_run = !worker->must_stop;
    pthread_mutex_unlock(&worker->lock);
    return may_run;
}

/* Returns the control port, or an exception. */
static JSValue run_script(Worker *worker, Loop *loop)
{
    JSContext *ctx = loop->ctx;
    enum { PAYLOAD = WORKER_PORT_COUNT, ID, ARGUMENT_COUNT };
    JSValue arguments[ARGUMENT_COUNT] = {JS_UNDEFINED, JS_UNDEFINED, JS_UNDEFINED, JS_NewUint32(ctx, worker->id)};
    bool ready = true;
    for (size_t i = 0; ready && i < WORKER_PORT_COUNT; i++) {
        ready = !JS_IsException(arguments[i] = port_transferable.attach(ctx, worker->ends[i]));
        if (ready)
            worker->ends[i] = NULL;
    }
    worker->control = port_of(arguments[CONTROL_PORT]);
    if (ready) {
        ready = !JS_IsException(arguments[PAYLOAD] = message_open(ctx, worker->payload, NULL));
        worker->payload = NULL;
    }
    if (ready) {
        loop_start(loop, loop->setup->host->worker_library, "start", ARGUMENT_COUNT, arguments);
    } else {
        JS_FreeValue(ctx, JS_GetException(ctx));
        loop_abort(loop, END_REFUSED, 2, "a worker could not start: its data could not be read, or memory ran out.");
    }
    values_free(ctx, arguments + MESSAGE_PORT, ARGUMENT_COUNT - MESSAGE_PORT);
    return arguments[CONTROL_PORT];
}

/* A Node worker ends when it has nothing to do. A page's waits for more. */
static void run_turns(Worker *worker, Loop *loop)
{
    while (!loop->stopped && !worker->thread.is_closing) {
        if (loop_turn(loop, true))
            continue;
        if (loop->stopped || !loop->rules->idle_workers_wait)
            return;
        thread_rest(&worker->thread);
        loop->setup->host->queues->wait(loop);
        if (loop_is_alive(loop))
            thread_work(&worker->thread);
    }
}

/* CHOICE: a page's workers write straight to its output, so another thread can get a line in first. */
static int yield_and_write(Loop *loop, int stream, const void *bytes, size_t length)
{
    loop->world->threads->yield(loop->world);
    loop->redirect = NULL;
    int status = loop_write(loop, stream, bytes, length);
    loop->redirect = yield_and_write;
    return status;
}

static void run_loop(Worker *worker, Loop *loop)
{
    loop->time_limit = worker->time_limit;
    if (loop->rules->workers_report_to_parent)
        loop->redirect = worker_output_write;
    else if (loop->world->threads->yield)
        loop->redirect = yield_and_write;
    JSValue control = run_script(worker, loop);
    run_turns(worker, loop);
    loop_conclude(loop, loop->status);

    worker->thread.is_ending = true;
    worker->thread.ending = loop_sent(loop, NULL, 0);
    worker->end = loop->end;
    worker->status = loop->status;
    worker->ran_out_of_memory = loop->end == END_REFUSED && worker_is_out_of_memory(loop);
    worker->failure = loop->failure;
    loop->failure = (Bytes){0};
    if (worker->control && worker->control->receiver.endpoint)
        worker->ends[CONTROL_PORT] = port_detach(worker->control);
    JS_FreeValue(loop->ctx, control);
}

static void release_inputs(Worker *worker, Thread *thread)
{
    if (worker->payload)
        message_free(worker->payload, thread);
    if (worker->ends[MESSAGE_PORT])
        endpoint_close(worker->ends[MESSAGE_PORT], thread);
    thread->is_ending = false;
    if (worker->ends[CONTROL_PORT])
        endpoint_close(worker->ends[CONTROL_PORT], thread);
}

static void run_worker(World *world, void *data)
{
    Worker *worker = data;
    bool entered = thread_enter(&worker->thread, world);
    if (publish(worker, NULL)) {
        Loop *loop = entered ? loop_new(&worker->setup, world, true, worker->cause, worker->stack_size) : NULL;
        worker->ran_out_of_memory = !loop;
        if (loop && publish(worker, loop))
            run_loop(worker, loop);
        publish(worker, NULL);
        if (loop)
            loop_free(loop);
    }
    worker->thread.is_ending = true;
    release_inputs(worker, &worker->thread);
    thread_rest(&worker->thread);
}

int worker_start(Thread *parent, Message *payload, WorkerOptions options, Worker **result, Endpoint **ends)
{
    Loop *loop = parent->world->loop;
    Worker *worker = *result = calloc(1, sizeof(Worker));
    if (!worker) {
        message_free(payload, parent);
        return -ENOMEM;
    }
    pthread_mutex_init(&worker->lock, NULL);
    worker->payload = payload;
    worker->id = atomic_fetch_add(&parent->group->last_id, 1) + 1;
    worker->cause = loop_cause(loop, "worker", 0);
    loop_sent(loop, "worker", worker->cause);
    worker->setup = *loop->setup;
    if (options.memory_limit && options.memory_limit < worker->setup.memory_limit)
        worker->setup.memory_limit = options.memory_limit;
    worker->setup.leaves_files_open = options.leaves_files_open;
    worker->stack_size = options.stack_size;
    worker->time_limit = loop->time_limit;
    thread_init_worker(&worker->thread, parent, loop_cause(loop, "idle", 0));

    int status = thread_enrol(&worker->thread, worker->id) ? 0 : -ENOMEM;
    for (size_t i = 0; i < WORKER_PORT_COUNT; i++) {
        Endpoint *pair[2];
        if (!channel_new(loop, i == CONTROL_PORT ? "exit" : "close", pair))
            status = -ENOMEM;
        ends[i] = pair[0];
        worker->ends[i] = pair[1];
    }
    if (status == 0)
        status = loop->world->threads->start(loop->world, worker->cause, worker->stack_size, run_worker, worker,
                                             &worker->world);
    if (status == 0)
        return 0;

    for (size_t i = 0; i < WORKER_PORT_COUNT; i++) {
        if (ends[i])
            endpoint_close(ends[i], parent);
    }
    release_inputs(worker, parent);
    thread_forget_worker(&worker->thread);
    worker_free(worker);
    return status;
}

void worker_stop(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->must_stop = true;
    if (worker->loop) {
        loop_request_stop(worker->loop);
        worker->thread.parent->world->threads->wake(worker->world);
    }
    pthread_mutex_unlock(&worker->lock);
}

bool worker_pause_after_posting(JSContext *ctx)
{
    const Worker *worker = worker_current(ctx);
    if (!worker || !worker->pauses_after_posting)
        return true;
    Loop *loop = loop_of(ctx);
    loop->world->threads->yield(loop->world);
    loop_check_limits(loop);
    if (loop->stopped)
        loop_throw_stop(loop);
    return !loop->stopped;
}

void worker_join(Worker *worker)
{
    World *parent = worker->thread.parent->world;
    parent->threads->join(parent, worker->world);
}

void worker_free(Worker *worker)
{
    thread_strike_off(&worker->thread);
    for (size_t i = 0; i < COUNT_OF(worker->output); i++) {
        bytes_free(&worker->output[i].chunks);
        claim_release(&worker->output[i].claim);
    }
    bytes_free(&worker->failure);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}
