/* The script's heap: its allocator, its limit, and when cycles are collected. */
#include "engine/heap.h"

#include <stdlib.h>

#include "engine/insides.h"
#include "engine/weak.h"

#ifdef RONDO_SYSTEM_MALLOC
#include <malloc.h>

static size_t block_size(const void *block)
{
    return malloc_usable_size((void *)block);
}

static void *block_allocate(size_t wanted, size_t *size)
{
    void *block = malloc(wanted);
    *size = block_size(block);
    return block;
}

#define block_free free
#define block_resize realloc
#define MOST_SPARES 0

void heap_prepare_process(void)
{
}
#else
#include <mimalloc.h>

#define block_size mi_usable_size
#define block_allocate mi_umalloc
#define block_free mi_free
#define block_resize mi_realloc
#define MOST_SPARES 4096

/* Huge pages would double a small program's memory, and on a virtual machine they make a large heap no faster. */
void heap_prepare_process(void)
{
    mi_option_disable(mi_option_allow_thp);
}
#endif

enum { LARGEST_SMALL_BLOCK = 256 * 1024, SMALL_HEAP = 16 << 20 };

/* Past the limit, requests still succeed for a while, so that engine_tend_heap can collect or stop the run. */
static bool is_within_grace(const Engine *engine, size_t size)
{
    size_t grace = engine->memory_limit / 4;
    return size < grace && engine->heap_size + size <= engine->memory_limit + grace;
}

static bool may_grow(Engine *engine, size_t size)
{
    bool must_fail = js_unlikely(engine->allocations_until_failure) && --engine->allocations_until_failure == 0;
    if (js_likely(!must_fail && (engine->heap_size + size <= engine->memory_limit || is_within_grace(engine, size))))
        return true;
    engine->refused_memory = true;
    if (size > LARGEST_SMALL_BLOCK || engine->refuses_small_blocks)
        return false;
    /* QuickJS can crash when a small block is refused, above all while it compiles. Its stack checks unwind safely. */
    engine->exhausted = true;
    if (engine->rt && (!engine->starts_module || engine->heap_size / 2 > engine->memory_limit))
        JS_SetMaxStackSize(engine->rt, 1);
    return true;
}

static void *note_system_refusal(Engine *engine)
{
    engine->refused_memory = engine->system_refused = true;
    return NULL;
}

/* mimalloc sets a freed block aside until its page is used up. The one that was freed last is still in the processor's
 * cache, so small ones are taken again from here. */
static inline size_t spare_size_for(size_t wanted)
{
    size_t unit = wanted <= 128 ? SPARE_UNIT : 2 * SPARE_UNIT; /* As mimalloc rounds. */
    return (wanted + unit - 1) & -unit;
}

static inline bool is_spare_size(size_t size)
{
    return MOST_SPARES && size - SPARE_UNIT < (size_t)(SPARE_SIZES - 1) * SPARE_UNIT;
}

__attribute__((noinline)) static void *allocate_anew(JSMallocState *state, size_t wanted)
{
    Engine *engine = state->opaque;
    if (!may_grow(engine, wanted))
        return NULL;
    size_t size;
    void *block = block_allocate(MOST_SPARES && wanted < SPARE_UNIT ? SPARE_UNIT : wanted, &size);
    if (js_unlikely(!block))
        return note_system_refusal(engine);
    state->malloc_size = engine->heap_size += size;
    return block;
}

static inline void *heap_allocate(JSMallocState *state, size_t wanted)
{
    Engine *engine = state->opaque;
    size_t size = spare_size_for(wanted);
    Spares *spares = is_spare_size(size) ? &engine->spares[size / SPARE_UNIT] : NULL;
    if (!spares || !spares->first || engine->heap_size + size > engine->memory_limit ||
        js_unlikely(engine->allocations_until_failure))
        return allocate_anew(state, wanted);
    void *block = spares->first;
    spares->first = *(void **)block;
    spares->count--;
    state->malloc_size = engine->heap_size += size;
    return block;
}

static inline void release(JSMallocState *state, void *block, size_t size)
{
    Engine *engine = state->opaque;
    state->malloc_size = engine->heap_size -= size;
    Spares *spares = is_spare_size(size) ? &engine->spares[size / SPARE_UNIT] : NULL;
    if (!spares || spares->count == MOST_SPARES) {
        block_free(block);
        return;
    }
    *(void **)block = spares->first;
    spares->first = block;
    spares->count++;
}

static inline void heap_free(JSMallocState *state, void *block)
{
    if (block)
        release(state, block, block_size(block));
}

void heap_free_spares(Engine *engine)
{
    for (Spares *spares = engine->spares; spares < engine->spares + SPARE_SIZES; spares++) {
        for (void *block; (block = spares->first); block_free(block))
            spares->first = *(void **)block;
    }
}

static void *heap_resize(JSMallocState *state, void *block, size_t size)
{
    Engine *engine = state->opaque;
    if (size == 0) {
        heap_free(state, block);
        return NULL;
    }
    if (!block)
        return heap_allocate(state, size);
    size_t old_size = block_size(block);
    if (size > old_size && is_spare_size(old_size)) {
        void *moved = heap_allocate(state, size);
        if (moved) {
            memcpy(moved, block, old_size);
            release(state, block, old_size);
        }
        return moved;
    }
    if (size > old_size && !may_grow(engine, size - old_size))
        return NULL;
    void *resized = block_resize(block, size);
    if (js_unlikely(!resized))
        return note_system_refusal(engine);
    state->malloc_size = engine->heap_size += block_size(resized) - old_size;
    return resized;
}

/* These two save the engine two calls for each block. A runtime that only parses JSON has no Engine. */
void *hook_js_malloc(JSContext *ctx, size_t size)
{
    if (js_unlikely(!ctx->rt->user_opaque))
        return js_malloc(ctx, size);
    void *block = heap_allocate(&ctx->rt->malloc_state, size);
    if (js_unlikely(!block))
        JS_ThrowOutOfMemory(ctx);
    return block;
}

void hook_js_free_rt(JSRuntime *rt, void *block)
{
    if (js_likely(rt->user_opaque))
        heap_free(&rt->malloc_state, block);
    else
        js_free_rt(rt, block);
}

const JSMallocFunctions heap_functions = {heap_allocate, heap_free, heap_resize, block_size};

/* The engine's own trigger stays as a backstop, for script that allocates much between two interrupts. */
static void plan_collection(Engine *engine, size_t size)
{
    size = size < FIRST_COLLECTION ? FIRST_COLLECTION : size;
    engine->next_collection = size < engine->memory_limit ? size : engine->memory_limit;
    JS_SetGCThreshold(engine->rt, engine->next_collection + engine->next_collection / 5);
}

void engine_postpone_collection(Engine *engine)
{
    plan_collection(engine, engine->heap_size * 2 + 4 * FIRST_COLLECTION);
}

void engine_collect(Engine *engine)
{
    weak_release_targets(engine);
    heap_forget_shapes(engine);
    JS_RunGC(engine->rt);
}

bool engine_tend_heap(Engine *engine)
{
    if (engine->exhausted)
        return false;
    size_t before = engine->heap_size;
    if (before <= engine->next_collection) {
        plan_collection(engine, engine->next_collection);
        return true;
    }
    engine_collect(engine);
    /* A collection visits all that is live, so wait longer where that costs little memory, or after one that found
     * little. */
    bool found_little = before - engine->heap_size < before / 16;
    plan_collection(engine, engine->heap_size * (found_little ? 4 : engine->heap_size < SMALL_HEAP ? 3 : 2));
    return engine->heap_size <= engine->memory_limit;
}
