/* Starts, stops and joins workers for the library, which knows them by their ids. */
#include "api/messaging/worker.h"

typedef struct Children {
    Table by_id;
} Children;

static void close_children(void *part)
{
    Table *workers = &((Children *)part)->by_id;
    for (size_t i = 0; i < workers->capacity; i++) {
        if (workers->entries[i].key)
            worker_stop(workers->entries[i].pointer);
    }
    for (size_t i = 0; i < workers->capacity; i++) {
        if (workers->entries[i].key) {
            worker_join(workers->entries[i].pointer);
            worker_free(workers->entries[i].pointer);
        }
    }
    table_free(workers);
}

static const PartType children_type = {sizeof(Children), close_children};

static JSValue start(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint64_t memory_limit, stack_size;
    Thread *thread = thread_of(ctx);
    Children *children = thread ? engine_part(ctx, &children_type) : NULL;
    if (!children || JS_ToIndex(ctx, &memory_limit, argv[2]) || JS_ToIndex(ctx, &stack_size, argv[4]))
        return JS_EXCEPTION;
    Message *payload = message_new(ctx, argv[0], argv[1], NULL);
    if (!payload)
        return JS_EXCEPTION;
    Worker *worker;
    Endpoint *ends[WORKER_PORT_COUNT];
    WorkerOptions options = {memory_limit, stack_size ? stack_size : ENGINE_WORKER_STACK, JS_ToBool(ctx, argv[5])};
    int status = worker_start(thread, payload, options, &worker, ends);
    if (status < 0)
        return JS_NewInt32(ctx, status);
    const Loop *loop = loop_of(ctx);
    if (thread->world->threads->yield && loop->rules->ports_are_handles)
        worker->pauses_after_posting =
            loop->setup->stops_by_text ? JS_ToBool(ctx, argv[3]) : loop->setup->stops_workers;

    JSValue started = JS_NewObject(ctx);
    values_set(ctx, &started, "id", JS_NewUint32(ctx, worker->id));
    values_set(ctx, &started, "control", port_adopt(ctx, ends[CONTROL_PORT]));
    values_set(ctx, &started, "port", port_adopt(ctx, ends[MESSAGE_PORT]));
    TableEntry *entry = JS_IsException(started) ? NULL : table_put(&children->by_id, worker->id);
    if (entry) {
        entry->pointer = worker;
        return started;
    }
    worker_stop(worker);
    worker_join(worker);
    worker_free(worker);
    JS_FreeValue(ctx, started);
    return JS_ThrowOutOfMemory(ctx);
}

static Worker *child_named(JSContext *ctx, JSValueConst id)
{
    Children *children = engine_part(ctx, &children_type);
    bool is_id = children && JS_VALUE_GET_TAG(id) == JS_TAG_INT;
    Worker *worker = is_id ? table_get(&children->by_id, (uint32_t)JS_VALUE_GET_INT(id)) : NULL;
    if (!worker)
        JS_ThrowTypeError(ctx, "There is no such worker");
    return worker;
}

static JSValue stop(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Worker *worker = child_named(ctx, argv[0]);
    Findings *findings = loop_findings(loop_of(ctx));
    if (worker && findings && !worker->pauses_after_posting && loop_of(ctx)->rules->ports_are_handles)
        findings->facts.left_alone |= CHANCE_STOP;
    if (worker)
        worker_stop(worker);
    return worker ? JS_UNDEFINED : JS_EXCEPTION;
}

/* If rondo itself ended the worker, that ends its parent too. Only on Node is running out of memory the program's to
 * handle. */
static void pass_on_failure(Loop *loop, Worker *worker)
{
    static const char prefix[] = "rondo: ";
    bool has_printed = !loop->rules->workers_report_to_parent;
    if (worker->ran_out_of_memory && has_printed && !worker->failure.length) {
        loop_abort_for_memory(loop);
    } else if (worker->end != END_EXIT && has_printed) {
        bytes_append(&loop->failure, worker->failure.data, worker->failure.length);
        loop_stop(loop, worker->end, worker->status);
    } else if (worker->end != END_EXIT && !worker->ran_out_of_memory) {
        size_t skipped = worker->failure.length >= sizeof(prefix) ? sizeof(prefix) - 1 : 0;
        int length = skipped ? (int)(worker->failure.length - skipped - 1) : 0;
        loop_abort(loop, worker->end, worker->status, "%.*s", length, bytes_text(&worker->failure) + skipped);
    }
}

static JSValue join(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Worker *worker = child_named(ctx, argv[0]);
    if (!worker)
        return JS_EXCEPTION;
    table_remove(&((Children *)engine_part(ctx, &children_type))->by_id, worker->id);
    worker_stop(worker);
    worker_join(worker);
    JSValue ending = JS_NewObject(ctx);
    values_set(ctx, &ending, "status", JS_NewInt32(ctx, worker->status));
    values_set(ctx, &ending, "ranOutOfMemory", JS_NewBool(ctx, worker->ran_out_of_memory));
    values_set(ctx, &ending, "stdout", worker_output_take(ctx, &worker->output[0]));
    values_set(ctx, &ending, "stderr", worker_output_take(ctx, &worker->output[1]));
    pass_on_failure(loop, worker);
    worker_free(worker);
    if (!loop->stopped)
        return ending;
    JS_FreeValue(ctx, ending);
    return loop_throw_stop(loop);
}

static JSValue expect_online(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Worker *worker = child_named(ctx, argv[0]);
    if (!worker)
        return JS_EXCEPTION;
    atomic_store(&worker->is_expected, true);
    /* It may have said so quietly already. */
    loop_of(ctx)->world->threads->collect(loop_of(ctx)->world);
    return JS_UNDEFINED;
}

static JSValue child_towards(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint32_t id;
    Thread *thread = JS_ToUint32(ctx, &id, argv[0]) ? NULL : thread_of(ctx);
    return thread ? JS_NewUint32(ctx, thread_child_towards(thread, id)) : JS_EXCEPTION;
}

typedef enum InsideCall { ANNOUNCE, CLOSE, RESUME_OUTPUT } InsideCall;

static JSValue call_inside(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int call)
{
    Worker *worker = worker_current(ctx);
    if (!worker)
        return JS_ThrowTypeError(ctx, "This thread is not a worker");
    bool done = true;
    if (call == ANNOUNCE)
        done = port_post(worker->control, argv[0], JS_UNDEFINED,
                         &(Notice){"a worker's online event", !atomic_load(&worker->is_expected)}) &&
               worker_pause_after_posting(ctx);
    else if (call == CLOSE)
        worker->thread.is_closing = true;
    else
        done = worker_output_resume(worker, JS_StrictEq(ctx, argv[0], JS_NewInt32(ctx, 1)) ? 1 : 2);
    return done ? JS_UNDEFINED : JS_EXCEPTION;
}

JSValue workers_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry entries[] = {
        JS_CFUNC_DEF("start", 6, start),
        JS_CFUNC_DEF("stop", 1, stop),
        JS_CFUNC_DEF("childTowards", 1, child_towards),
        JS_CFUNC_DEF("join", 1, join),
        JS_CFUNC_DEF("expectAnnouncement", 1, expect_online),
        JS_CFUNC_MAGIC_DEF("announce", 1, call_inside, ANNOUNCE),
        JS_CFUNC_MAGIC_DEF("closeAfterTask", 0, call_inside, CLOSE),
        JS_CFUNC_MAGIC_DEF("resumeOutput", 1, call_inside, RESUME_OUTPUT),
    };
    JSValue binding = values_new_object(ctx, entries, COUNT_OF(entries));
    values_set(ctx, &binding, "memoryLimit", JS_NewInt64(ctx, (int64_t)engine_of(ctx)->memory_limit));
    values_set(ctx, &binding, "usualStackSize", JS_NewInt64(ctx, (int64_t)ENGINE_WORKER_STACK));
    return binding;
}
