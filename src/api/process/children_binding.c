/* binding('children'): starts child processes. */
#include <stdlib.h>

#include "loop/door.h"
#include "world/system.h"

typedef struct Running {
    Child child;
    Link link;
    Loop *loop;
    Callback on_exit;
} Running;

typedef struct Children {
    Link running;
} Children;

static void release(Running *running)
{
    callback_free(running->loop->engine.rt, &running->on_exit);
    free(running);
}

static void close_children(void *part)
{
    Children *children = part;
    for (Link *link; list_is_linked(&children->running) && (link = list_shift(&children->running));) {
        Running *running = CONTAINER_OF(link, Running, link);
        running->loop->world->system->forget_child(running->loop->world, &running->child);
        release(running);
    }
}

static const PartType children_type = {.size = sizeof(Children), .close = close_children};

/* The arguments that both ways of starting a child begin with. lib/bindings/process/children.d.ts describes them. */
enum { FILE_NAME, DIRECTORY, ARGUMENTS, ENVIRONMENT, UID, GID, DETACHED, STDIO, COMMON_COUNT };

typedef struct Command {
    SpawnOptions options;
    const char *texts[ENVIRONMENT + 1];
} Command;

/* Points at each of the NUL-terminated strings in `text`. */
static char **split(JSContext *ctx, const char *text, size_t length)
{
    Bytes list = {0};
    for (const char *at = text; at < text + length; at += strlen(at) + 1)
        bytes_append(&list, (const void *)&at, sizeof at);
    bytes_append(&list, (const void *)&(char *){NULL}, sizeof(char *));
    if (list.failed) {
        bytes_free(&list);
        JS_ThrowOutOfMemory(ctx);
    }
    return BYTES_ITEMS(&list, char *);
}

/* Runs no script after it has taken the address of the descriptors. Call free_command whatever it returns. */
static bool read_command(JSContext *ctx, JSValueConst *argv, Command *command)
{
    SpawnOptions *options = &command->options;
    size_t lengths[COUNT_OF(command->texts)], stdio_size;
    for (size_t i = 0; i < COUNT_OF(command->texts); i++) {
        command->texts[i] = JS_ToCStringLen(ctx, &lengths[i], argv[i]);
        if (!command->texts[i])
            return false;
    }
    if (JS_ToInt64(ctx, &options->uid, argv[UID]) || JS_ToInt64(ctx, &options->gid, argv[GID]))
        return false;
    options->detached = JS_ToBool(ctx, argv[DETACHED]);
    options->file = command->texts[FILE_NAME];
    options->directory = lengths[DIRECTORY] ? command->texts[DIRECTORY] : NULL;
    options->arguments = split(ctx, command->texts[ARGUMENTS], lengths[ARGUMENTS]);
    options->environment = options->arguments ? split(ctx, command->texts[ENVIRONMENT], lengths[ENVIRONMENT]) : NULL;
    uint8_t *stdio = options->environment ? values_bytes(ctx, argv[STDIO], &stdio_size) : NULL;
    if (!stdio)
        return false;
    if ((uintptr_t)stdio % sizeof(int) != 0) {
        JS_ThrowTypeError(ctx, "the descriptors are not an Int32Array");
        return false;
    }
    options->stdio = (int *)(void *)stdio;
    options->stdio_count = (int)(stdio_size / sizeof(int));
    if (loop_of(ctx)->stopped)
        loop_throw_stop(loop_of(ctx));
    return !loop_of(ctx)->stopped;
}

static void free_command(JSContext *ctx, Command *command)
{
    for (size_t i = 0; i < COUNT_OF(command->texts); i++)
        JS_FreeCString(ctx, command->texts[i]);
    free((void *)command->options.arguments);
    free((void *)command->options.environment);
}

static void exited(Child *child, int status, int signal)
{
    Running *running = CONTAINER_OF(child, Running, child);
    JSContext *ctx = running->loop->ctx;
    list_remove(&running->link);
    JSValue arguments[] = {JS_NewInt32(ctx, status), JS_NewInt32(ctx, signal)};
    loop_deliver(running->loop, &running->on_exit, QUEUE_SYSTEM, JS_UNDEFINED, COUNT_OF(arguments), arguments);
    release(running);
}

static JSValue start(JSContext *ctx, const SpawnOptions *options, JSValueConst on_exit)
{
    Loop *loop = loop_of(ctx);
    Children *children = engine_part(ctx, &children_type);
    if (!children)
        return JS_EXCEPTION;
    if (!list_is_linked(&children->running))
        list_init(&children->running);
    Running *running = malloc(sizeof *running);
    if (!running)
        return JS_ThrowOutOfMemory(ctx);
    *running = (Running){.child.exited = exited, .loop = loop};
    callback_init(loop, &running->on_exit, on_exit, QUEUE_SYSTEM, "child", 0);
    running->child.cause = running->on_exit.cause;
    int error = loop->world->system->spawn(loop->world, options, &running->child);
    if (error) {
        release(running);
        return loop->stopped ? loop_throw_stop(loop) : JS_NewInt32(ctx, error);
    }
    list_append(&children->running, &running->link);
    return JS_NewInt32(ctx, running->child.pid);
}

static JSValue spawn(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Command command = {0};
    JSValue result =
        read_command(ctx, argv, &command) ? start(ctx, &command.options, argv[COMMON_COUNT]) : JS_EXCEPTION;
    free_command(ctx, &command);
    return result;
}

static JSValue describe_run(JSContext *ctx, int error, const ChildRun *run, int stdio_count)
{
    const int numbers[] = {error, run->pid, run->status, run->signal};
    JSValue result = JS_NewArray(ctx);
    uint32_t length = 0;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        values_set_item(ctx, &result, length++, JS_NewInt32(ctx, numbers[i]));
    values_set_item(ctx, &result, length++, JS_NULL);
    for (Bytes *output = run->data + 1; output < run->data + stdio_count; output++)
        values_set_item(ctx, &result, length++, values_new_bytes(ctx, bytes_text(output), output->length));
    return result;
}

static JSValue wait_for(JSContext *ctx, const SpawnOptions *options, ChildRun *run, JSValueConst input)
{
    Loop *loop = loop_of(ctx);
    size_t length;
    const uint8_t *bytes = values_bytes(ctx, input, &length);
    if (!bytes)
        return JS_EXCEPTION;
    run->data = calloc((size_t)options->stdio_count + 1, sizeof(Bytes));
    if (!run->data)
        return JS_ThrowOutOfMemory(ctx);

    JSValue result;
    if (length > 0 && !bytes_append(&run->data[0], bytes, length)) {
        result = JS_ThrowOutOfMemory(ctx);
    } else {
        run->cause = loop_cause(loop, "child", 0);
        int error = loop->world->system->run_child(loop->world, options, run);
        result = loop->stopped ? loop_throw_stop(loop) : describe_run(ctx, error, run, options->stdio_count);
    }
    for (int i = 0; i <= options->stdio_count; i++)
        bytes_free(&run->data[i]);
    free(run->data);
    return result;
}

enum { INPUT = COMMON_COUNT, TIMEOUT, OUTPUT_LIMIT, KILL_SIGNAL, RUN_COUNT };

static JSValue run(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Command command = {0};
    ChildRun run = {0};
    int64_t output_limit;
    JSValue result = JS_EXCEPTION;
    if (!JS_ToInt64(ctx, &run.timeout, argv[TIMEOUT]) && !JS_ToInt64(ctx, &output_limit, argv[OUTPUT_LIMIT]) &&
        !JS_ToInt32(ctx, &run.kill_signal, argv[KILL_SIGNAL]) && read_command(ctx, argv, &command)) {
        size_t most = engine_of(ctx)->memory_limit;
        run.output_limit = (size_t)output_limit < most ? (size_t)output_limit : most;
        result = wait_for(ctx, &command.options, &run, argv[INPUT]);
    }
    free_command(ctx, &command);
    return result;
}

static JSValue replace(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Command command = {0};
    JSValue result = JS_EXCEPTION;
    if (read_command(ctx, argv, &command)) {
        int error = loop->world->system->replace_process(loop->world, &command.options);
        result = loop->stopped ? loop_throw_stop(loop) : JS_NewInt32(ctx, error);
    }
    free_command(ctx, &command);
    return result;
}

static const JSCFunctionListEntry members[] = {
    JS_CFUNC_DEF("spawn", COMMON_COUNT + 1, spawn),
    JS_CFUNC_DEF("run", RUN_COUNT, run),
    JS_CFUNC_DEF("replace", COMMON_COUNT, replace),
};

JSValue children_binding(JSContext *ctx)
{
    return values_new_object(ctx, members, COUNT_OF(members));
}
