/* https://tc39.es/ecma262/#sec-addtokeptobjects, which no version of QuickJS has. */
#include "engine/weak.h"

#include "engine/insides.h"

typedef struct Kept {
    JSValue target;
    uint64_t checkpoint;
} Kept;

typedef struct Targets {
    JSContext *ctx;
    Bytes kept;   /* Of Kept. */
    Table places; /* In `kept`, by address. */
} Targets;

static void release(Targets *targets, uint64_t before)
{
    Kept *kept = BYTES_ITEMS(&targets->kept, Kept);
    size_t left = 0;
    for (size_t i = 0; i < BYTES_COUNT(&targets->kept, Kept); i++) {
        uintptr_t address = (uintptr_t)JS_VALUE_GET_PTR(kept[i].target);
        if (kept[i].checkpoint < before) {
            table_remove(&targets->places, address);
            JS_FreeValue(targets->ctx, kept[i].target);
        } else {
            table_find(&targets->places, address)->number = left;
            kept[left++] = kept[i];
        }
    }
    targets->kept.length = left * sizeof(Kept);
}

static void targets_close(void *part)
{
    Targets *targets = part;
    release(targets, UINT64_MAX);
    bytes_free(&targets->kept);
    table_free(&targets->places);
}

static const PartType targets_part = {sizeof(Targets), targets_close};

void weak_release_targets(Engine *engine)
{
    Targets *targets = table_get(&engine->parts.by_type, (uintptr_t)&targets_part);
    if (targets)
        release(targets, engine->checkpoints);
}

static bool keep(JSContext *ctx, JSValueConst target)
{
    Targets *targets = engine_part(ctx, &targets_part);
    if (!targets)
        return false;
    targets->ctx = engine_of(ctx)->ctx;
    Kept kept = {target, engine_of(ctx)->checkpoints};
    uintptr_t address = (uintptr_t)JS_VALUE_GET_PTR(target);
    TableEntry *entry = table_find(&targets->places, address);
    if (entry) {
        BYTES_ITEMS(&targets->kept, Kept)[entry->number] = kept;
        return true;
    }
    entry = table_put(&targets->places, address);
    if (!entry || !bytes_append(&targets->kept, &kept, sizeof kept)) {
        table_remove(&targets->places, address);
        JS_ThrowOutOfMemory(ctx);
        return false;
    }
    entry->number = BYTES_COUNT(&targets->kept, Kept) - 1;
    JS_DupValue(ctx, target);
    return true;
}

/* The library's own references are meant to let go as early as they can. */
static bool is_for_library(JSContext *ctx)
{
    const JSStackFrame *caller = ctx->rt->current_stack_frame->prev_frame;
    return caller && code_of(caller->cur_func) && code_is_library(ctx->rt, code_of(caller->cur_func));
}

/* Returns `result`, which it takes over, unless keeping fails. */
static JSValue keeping(JSContext *ctx, JSValueConst target, JSValue result)
{
    if (JS_IsException(result) || JS_IsUndefined(result) || is_for_library(ctx) || keep(ctx, target))
        return result;
    JS_FreeValue(ctx, result);
    return JS_EXCEPTION;
}

JSValue hook_js_weakref_constructor(JSContext *ctx, JSValue new_target, int argc, JSValue *argv)
{
    return keeping(ctx, argv[0], real_js_weakref_constructor(ctx, new_target, argc, argv));
}

JSValue hook_js_weakref_deref(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    JSValue target = weak_get(ctx, self);
    return keeping(ctx, target, target);
}

JSValue weak_new(JSContext *ctx, JSValueConst target)
{
    /* A `new.target` with no `prototype` gives the realm's own. */
    return real_js_weakref_constructor(ctx, ctx->throw_type_error, 1, &target);
}

JSValue weak_get(JSContext *ctx, JSValueConst reference)
{
    return real_js_weakref_deref(ctx, reference, 0, NULL);
}
