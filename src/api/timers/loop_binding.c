/* What the library may ask of the loop. lib/bindings/timers/loop.d.ts describes each. */
#include "api/natives.h"
#include "loop/forks.h"
#include "loop/rejections.h"
#include "loop/tasks.h"

bool natives_refuse_callback(Loop *loop, JSValueConst value)
{
    JSValue error = library_call(loop->ctx, "web/scheduling", "badCallback", 1, &value);
    if (!JS_IsException(error))
        JS_Throw(loop->ctx, error);
    return false;
}

static JSValue or_stop(Loop *loop, JSValue result)
{
    if (js_likely(!loop->stopped))
        return result;
    JS_FreeValue(loop->ctx, result);
    return loop_throw_stop(loop);
}

static JSValue invoke(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    JSValue result = loop_invoke(loop, argv[0], argv[1], argc > 2 ? argc - 2 : 0, argv + 2);
    return or_stop(loop, JS_IsUninitialized(result) ? JS_UNDEFINED : result);
}

static JSValue checkpoint(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    if (loop->depth == 0 && loop->rules->checkpoints_on_empty_stack)
        loop_drain(loop);
    return or_stop(loop, JS_UNDEFINED);
}

static JSValue report_exception(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JS_Throw(ctx, JS_DupValue(ctx, argv[0]));
    loop_report_exception(loop_of(ctx));
    return or_stop(loop_of(ctx), JS_UNDEFINED);
}

static JSValue queue_task(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int is_loose)
{
    static const char *const names[] = {
        [QUEUE_NETWORK] = "network", [QUEUE_SYSTEM] = "system",     [QUEUE_PENDING] = "pending",
        [QUEUE_CLOSING] = "closing", [QUEUE_MESSAGES] = "messages", [QUEUE_DOM] = "dom",
        [QUEUE_INPUT] = "input",
    };
    Loop *loop = loop_of(ctx);
    const char *name = JS_ToCString(ctx, argv[0]);
    const char *kind = name ? JS_ToCString(ctx, argv[1]) : NULL;
    Task *task = NULL;
    if (kind) {
        Queue queue = QUEUE_NETWORK;
        while (queue < QUEUE_INPUT && strcmp(names[queue], name) != 0)
            queue++;
        task = task_new_named(loop, argv[2], queue, kind);
    }
    JS_FreeCString(ctx, name);
    JS_FreeCString(ctx, kind);
    if (!task)
        return JS_EXCEPTION;
    task->is_loose = is_loose;
    task->goes_first = is_loose && JS_ToBool(ctx, argv[3]);
    loop_queue_task(loop, task);
    return JS_UNDEFINED;
}

static JSValue next_tick(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    return natives_check_callback(loop, argv[0]) && loop_queue_tick(loop, argc, argv) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue queue_microtask(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    return natives_check_callback(loop, argv[0]) && loop_queue_microtask(loop, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue change_references(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int adds)
{
    /* A program can reach the library's private members, and so must not take away a reference that C holds. */
    static const PartType count_type = {sizeof(size_t)};
    size_t *count = engine_part(ctx, &count_type);
    if (!count)
        return JS_EXCEPTION;
    if (!adds && *count == 0)
        return JS_ThrowTypeError(ctx, "The loop is not referenced");
    *count += adds ? 1 : (size_t)-1;
    (adds ? loop_ref : loop_unref)(loop_of(ctx));
    return JS_UNDEFINED;
}

static JSValue get_status(JSContext *ctx, JSValueConst self)
{
    return JS_NewInt32(ctx, loop_of(ctx)->status);
}

static JSValue set_status(JSContext *ctx, JSValueConst self, JSValueConst value)
{
    int32_t status;
    if (JS_ToInt32(ctx, &status, value) < 0)
        return JS_EXCEPTION;
    if (!loop_of(ctx)->stopped)
        loop_of(ctx)->status = status;
    return JS_UNDEFINED;
}

static JSValue stop(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t status;
    if (JS_ToInt32(ctx, &status, argv[0]) < 0)
        return JS_EXCEPTION;
    loop_stop(loop_of(ctx), END_EXIT, status);
    return loop_throw_stop(loop_of(ctx));
}

enum { REFUSE, PRINT_FAILURE, NOTE_FAILURE };

static JSValue fail(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int how)
{
    Loop *loop = loop_of(ctx);
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    if (how == REFUSE)
        loop_abort(loop, END_REFUSED, 2, "%s", text);
    else if (!loop->failure.length)
        bytes_append(&loop->failure, text, length);
    Findings *findings = how == REFUSE || loop->is_worker || loop->setup->is_child ? NULL : loop_findings(loop);
    if (findings) {
        findings_add_failure(findings, text, length);
        findings->test_failed |= how == NOTE_FAILURE;
    }
    if (how == PRINT_FAILURE)
        loop_write(loop, 2, text, length);
    JS_FreeCString(ctx, text);
    return or_stop(loop, JS_UNDEFINED);
}

static JSValue write_output(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int32_t stream;
    if (JS_ToInt32(ctx, &stream, argv[0]) < 0)
        return JS_EXCEPTION;
    size_t length;
    bool is_text = JS_IsString(argv[1]);
    const char *data = is_text ? JS_ToCStringLen(ctx, &length, argv[1]) : (char *)values_bytes(ctx, argv[1], &length);
    if (!data)
        return JS_EXCEPTION;
    int status = loop_write(loop_of(ctx), stream == 2 ? 2 : 1, data, length);
    if (is_text)
        JS_FreeCString(ctx, data);
    return or_stop(loop_of(ctx), JS_NewInt32(ctx, status));
}

static JSValue now(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int is_for_program)
{
    if (is_for_program)
        loop_before_reading(loop_of(ctx));
    World *world = loop_of(ctx)->world;
    return JS_NewFloat64(ctx, (double)world->core->elapsed(world) / (double)NS_PER_MS);
}

static JSValue fill_random(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    size_t length;
    uint8_t *bytes = values_bytes(ctx, argv[0], &length);
    if (!bytes)
        return JS_EXCEPTION;
    int status = world->core->random(world, bytes, length);
    return status < 0 ? values_throw(ctx, "Error", NULL, "no random bytes: %s", strerror(-status)) : JS_UNDEFINED;
}

static JSValue get_context(JSContext *ctx, JSValueConst self)
{
    return JS_DupValue(ctx, loop_of(ctx)->engine.context);
}

static JSValue set_context(JSContext *ctx, JSValueConst self, JSValueConst value)
{
    loop_set_context(loop_of(ctx), value);
    return JS_UNDEFINED;
}

static JSValue forget_rejection(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    rejections_forget(loop_of(ctx), argv[0]);
    return JS_UNDEFINED;
}

static JSValue get_host(JSContext *ctx, JSValueConst self)
{
    return library_require(ctx, loop_of(ctx)->setup->host->library);
}

static JSValue describe_rules(JSContext *ctx, const HostRules *rules)
{
    JSValue table = JS_NewObject(ctx);
    values_set(ctx, &table, "resultsWaitAsTasks", JS_NewBool(ctx, rules->results_wait_as_tasks));
    values_set(ctx, &table, "readsTakeATask", JS_NewBool(ctx, rules->reads_take_a_task));
    values_set(ctx, &table, "followsWebIdl", JS_NewBool(ctx, rules->follows_web_idl));
    values_set(ctx, &table, "deadlinesKeepAlive", JS_NewBool(ctx, rules->deadlines_keep_alive));
    values_set(ctx, &table, "portsAreHandles", JS_NewBool(ctx, rules->ports_are_handles));
    values_set(ctx, &table, "rejectionIsFatal", JS_NewBool(ctx, rules->rejection_is_fatal));
    values_set(ctx, &table, "hasExceptionMonitor", JS_NewBool(ctx, rules->has_exception_monitor));
    values_set(ctx, &table, "awaitWrapsPromises", JS_NewBool(ctx, rules->await_wraps_promises));
    values_set(ctx, &table, "announcesSpawn", JS_NewBool(ctx, rules->announces_spawn));
    values_set(ctx, &table, "classicStreams", JS_NewBool(ctx, rules->classic_streams));
    values_set(ctx, &table, "readFileSteps", JS_NewInt32(ctx, rules->read_file_steps));
    values_set(ctx, &table, "writeFileSteps", JS_NewInt32(ctx, rules->write_file_steps));
    values_set(ctx, &table, "badCallbackCode",
               JS_NewString(ctx, rules->bad_callback_code ? rules->bad_callback_code : ""));
    return table;
}

static JSValue make_once(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return loop_make_once(ctx, argv[0], argv[1]);
}

JSValue loop_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CGETSET_DEF("host", get_host, NULL),
        JS_CGETSET_DEF("node", get_host, NULL),
        JS_CFUNC_DEF("invoke", 2, invoke),
        JS_CFUNC_DEF("checkpoint", 0, checkpoint),
        JS_CFUNC_DEF("reportException", 1, report_exception),
        JS_CFUNC_MAGIC_DEF("queueTask", 3, queue_task, false),
        JS_CFUNC_MAGIC_DEF("queueLooseTask", 4, queue_task, true),
        JS_CFUNC_DEF("nextTick", 1, next_tick),
        JS_CFUNC_DEF("queueMicrotask", 1, queue_microtask),
        JS_CFUNC_MAGIC_DEF("ref", 0, change_references, true),
        JS_CFUNC_MAGIC_DEF("unref", 0, change_references, false),
        JS_CGETSET_DEF("status", get_status, set_status),
        JS_CFUNC_DEF("stop", 1, stop),
        JS_CFUNC_MAGIC_DEF("refuse", 1, fail, REFUSE),
        JS_CFUNC_MAGIC_DEF("printFailure", 1, fail, PRINT_FAILURE),
        JS_CFUNC_MAGIC_DEF("noteFailure", 1, fail, NOTE_FAILURE),
        JS_CFUNC_DEF("write", 2, write_output),
        JS_CFUNC_MAGIC_DEF("now", 0, now, false),
        JS_CFUNC_MAGIC_DEF("readClock", 0, now, true),
        JS_CFUNC_DEF("fillRandom", 1, fill_random),
        JS_CGETSET_DEF("context", get_context, set_context),
        JS_CFUNC_DEF("makeOnce", 2, make_once),
        JS_CFUNC_DEF("forgetRejection", 1, forget_rejection),
    };
    Loop *loop = loop_of(ctx);
    JSValue binding = values_new_object(ctx, functions, COUNT_OF(functions));
    const char *scope = loop->scope == SCOPE_NODE ? "node" : loop->scope == SCOPE_WINDOW ? "window" : "worker";
    values_set(ctx, &binding, "rules", describe_rules(ctx, loop->rules));
    values_set(ctx, &binding, "scope", JS_NewString(ctx, scope));
    values_set(ctx, &binding, "isSimulatedChild", JS_NewBool(ctx, loop->setup->is_child));
    values_set(ctx, &binding, "isWorker", JS_NewBool(ctx, loop->is_worker));
    return binding;
}
