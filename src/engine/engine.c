#include "engine/engine.h"

#include <stdlib.h>

#include "engine/library.h"
#include "engine/values.h"

#ifdef RONDO_SYSTEM_MALLOC
#include <malloc.h>
#define block_allocate malloc
#define block_resize realloc
#define block_free free
#define block_size(block) malloc_usable_size((void *)(block))
#else
#include <mimalloc.h>
#define block_allocate mi_malloc
#define block_resize mi_realloc
#define block_free mi_free
#define block_size mi_usable_size
#endif

/* Reference counts free nearly everything, so the cycle collector can wait for this much. */
#define LEAST_COLLECTION ((size_t)4 << 20)

/* Past the limit small requests still succeed for a while, so that engine_tend_heap can collect, or stop the run with
 * a clear message, before the engine meets a failure in the middle of something. */
static bool may_grow(Engine *engine, size_t size)
{
    if (js_unlikely(engine->allocations_until_failure) && --engine->allocations_until_failure == 0)
        return false;
    if (js_likely(engine->heap_size + size <= engine->memory_limit))
        return true;
    size_t grace = engine->memory_limit / 4;
    if (size < grace && engine->heap_size + size <= engine->memory_limit + grace)
        return true;
    engine->refused_memory = true;
    return false;
}

static void *count_block(JSMallocState *state, void *block)
{
    if (block)
        state->malloc_size = ((Engine *)state->opaque)->heap_size += block_size(block);
    return block;
}

static void *heap_allocate(JSMallocState *state, size_t size)
{
    return may_grow(state->opaque, size) ? count_block(state, block_allocate(size)) : NULL;
}

static void heap_free(JSMallocState *state, void *block)
{
    if (!block)
        return;
    state->malloc_size = ((Engine *)state->opaque)->heap_size -= block_size(block);
    block_free(block);
}

static void *heap_resize(JSMallocState *state, void *block, size_t size)
{
    if (size == 0) {
        heap_free(state, block);
        return NULL;
    }
    size_t old_size = block ? block_size(block) : 0;
    if (size > old_size && !may_grow(state->opaque, size - old_size))
        return NULL;
    void *resized = block_resize(block, size);
    if (resized)
        ((Engine *)state->opaque)->heap_size -= old_size;
    return count_block(state, resized);
}

static size_t heap_block_size(const void *block)
{
    return block_size(block);
}

/* The engine's own trigger stays as a backstop, for script that allocates much between two interrupts. */
static void plan_collection(Engine *engine, size_t size)
{
    size = size < LEAST_COLLECTION ? LEAST_COLLECTION : size;
    engine->next_collection = size < engine->memory_limit ? size : engine->memory_limit;
    JS_SetGCThreshold(engine->rt, engine->next_collection + engine->next_collection / 5);
}

bool engine_tend_heap(Engine *engine)
{
    size_t before = engine->heap_size;
    if (before <= engine->next_collection) {
        plan_collection(engine, engine->next_collection);
        return true;
    }
    JS_RunGC(engine->rt);
    /* A collection visits all that is live, so wait longer after one that found little. */
    bool found_little = before - engine->heap_size < before / 16;
    plan_collection(engine, engine->heap_size * (found_little ? 4 : 2));
    return engine->heap_size <= engine->memory_limit;
}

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
    static const JSMallocFunctions heap = {heap_allocate, heap_free, heap_resize, heap_block_size};
    *engine = (Engine){.library = library, .memory_limit = memory_limit};
    engine->rt = JS_NewRuntime2(&heap, engine);
    if (!engine->rt)
        return false;
    JS_SetRuntimeOpaque(engine->rt, engine);
    JS_SetMaxStackSize(engine->rt, stack_size);
    plan_collection(engine, 0);
    engine->ctx = JS_NewContext(engine->rt);
    if (!engine->ctx)
        return false;
    JSValue global = JS_GetGlobalObject(engine->ctx);
    engine->error_constructor = JS_GetPropertyStr(engine->ctx, global, "Error");
    JS_FreeValue(engine->ctx, global);
    return library_init(engine) && values_init(engine->ctx) && make_internal_errors_range_errors(engine->ctx);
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
