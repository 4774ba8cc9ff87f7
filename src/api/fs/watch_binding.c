/* Watches on files and directories, for `fs.watch`. The library decides whether one keeps the loop alive. */
#include <stdlib.h>

#include "api/text/buffer.h"
#include "api/text/text.h"
#include "loop/door.h"
#include "world/files.h"

typedef struct Watch {
    FileWatch watch;
    Loop *loop;
    Callback callback;
} Watch;

typedef struct Watches {
    Table by_number;
    uint32_t count;
} Watches;

static void end_watch(Watch *watch)
{
    watch->loop->world->files->unwatch(&watch->watch);
    callback_free(watch->loop->engine.rt, &watch->callback);
    free(watch);
}

static void close_watches(void *part)
{
    Table *table = &((Watches *)part)->by_number;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].key)
            end_watch(table->entries[i].pointer);
    }
    table_free(table);
}

static const PartType watches_part = {.size = sizeof(Watches), .close = close_watches};

static void on_change(FileWatch *file_watch, const char *name, bool is_rename)
{
    Watch *watch = CONTAINER_OF(file_watch, Watch, watch);
    Loop *loop = watch->loop;
    if (loop->stopped)
        return;
    JSValue arguments[] = {JS_NewBool(loop->ctx, is_rename), buffer_new(loop->ctx, name, strlen(name))};
    /* Even the first change has a new name, so nothing runs under the one that the watch began with. */
    if (loop->observer)
        loop->observer->cancelled(loop, watch->callback.cause);
    callback_renew(loop, &watch->callback, QUEUE_SYSTEM, "watch");
    watch->watch.cause = watch->callback.cause;
    loop_deliver(loop, &watch->callback, QUEUE_SYSTEM, JS_UNDEFINED, COUNT_OF(arguments), arguments);
    JS_FreeValue(loop->ctx, arguments[1]);
}

static JSValue js_start(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Watches *watches = engine_part(ctx, &watches_part);
    size_t length;
    const char *path = watches ? text_utf8(ctx, argv[0], &length) : NULL;
    if (!path)
        return JS_EXCEPTION;
    Watch *watch = calloc(1, sizeof *watch);
    TableEntry *entry = watch ? table_put(&watches->by_number, ++watches->count) : NULL;
    int status = -1;
    if (entry && !loop->stopped) {
        *watch = (Watch){.watch.changed = on_change, .loop = loop};
        status = loop->world->files->watch(loop->world, &watch->watch, path);
    }
    JS_FreeCString(ctx, path);
    if (status == 0) {
        entry->pointer = watch;
        callback_init(loop, &watch->callback, argv[1], QUEUE_SYSTEM, "watch", 0);
        watch->watch.cause = watch->callback.cause;
        return JS_NewUint32(ctx, watches->count);
    }
    if (entry)
        table_remove(&watches->by_number, watches->count);
    free(watch);
    return loop->stopped ? loop_throw_stop(loop) : entry ? JS_NewInt32(ctx, status) : JS_ThrowOutOfMemory(ctx);
}

static JSValue js_stop(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint32_t number;
    Watches *watches = engine_part(ctx, &watches_part);
    if (!watches || JS_ToUint32(ctx, &number, argv[0]) < 0)
        return JS_EXCEPTION;
    Watch *watch = table_get(&watches->by_number, number);
    if (watch) {
        table_remove(&watches->by_number, number);
        end_watch(watch);
    }
    return JS_UNDEFINED;
}

JSValue watch_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("start", 2, js_start),
                                                     JS_CFUNC_DEF("stop", 1, js_stop)};
    return values_new_object(ctx, functions, COUNT_OF(functions));
}
