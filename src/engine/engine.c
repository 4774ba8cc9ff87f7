#include "engine/engine.h"

#include "engine/heap.h"
#include "engine/library.h"
#include "engine/values.h"

/* QuickJS throws an InternalError of its own where V8 throws a RangeError: too deep a stack, too long a string. */
static bool make_internal_errors_range_errors(JSContext *ctx)
{
    JSValue global = JS_GetGlobalObject(ctx);
    JSAtom name = JS_NewAtom(ctx, "InternalError");
    JSValue internal = JS_GetProperty(ctx, global, name);
    JSValue range = JS_GetPropertyStr(ctx, global, "RangeError");
    JSValue from = JS_GetPropertyStr(ctx, internal, "prototype");
    JSValue to = JS_GetPropertyStr(ctx, range, "prototype");
    bool made = JS_SetPrototype(ctx, from, to) > 0 && JS_DeleteProperty(ctx, global, name, 0) > 0 &&
                JS_SetPropertyStr(ctx, from, "name", JS_GetPropertyStr(ctx, to, "name")) > 0 &&
                JS_SetPropertyStr(ctx, from, "constructor", JS_DupValue(ctx, range)) > 0;
    JS_FreeAtom(ctx, name);
    JSValue values[] = {global, internal, range, from, to};
    values_free(ctx, values, COUNT_OF(values));
    return made;
}

bool engine_init(Engine *engine, const Library *library, size_t stack_size, size_t memory_limit)
{
    *engine = (Engine){.library = library, .memory_limit = memory_limit, .next_collection = FIRST_COLLECTION};
    engine->rt = JS_NewRuntime2(&heap_functions, engine);
    if (!engine->rt)
        return false;
    JS_SetRuntimeOpaque(engine->rt, engine);
    engine_set_stack_size(engine, stack_size);
    engine_tend_heap(engine);
    engine->ctx = JS_NewContext(engine->rt);
    if (!engine->ctx)
        return false;
    JSValue global = JS_GetGlobalObject(engine->ctx);
    engine->error_constructor = JS_GetPropertyStr(engine->ctx, global, "Error");
    JS_FreeValue(engine->ctx, global);
    return library_init(engine) && values_init(engine->ctx) && make_internal_errors_range_errors(engine->ctx);
}

void engine_set_stack_size(Engine *engine, size_t size)
{
    engine->stack_size = size;
    if (!engine->exhausted)
        JS_SetMaxStackSize(engine->rt, size);
}

void engine_free(Engine *engine)
{
    if (engine->ctx) {
        library_free(engine);
        JS_FreeValue(engine->ctx, engine->error_constructor);
        JS_FreeContext(engine->ctx);
    }
    if (engine->rt)
        JS_FreeRuntime(engine->rt);
    parts_free(&engine->parts);
}

void *engine_part(JSContext *ctx, const PartType *type)
{
    void *part = parts_get(&engine_of(ctx)->parts, type);
    if (!part)
        JS_ThrowOutOfMemory(ctx);
    return part;
}
