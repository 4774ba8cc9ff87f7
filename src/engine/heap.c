/* The script's heap: its allocator, its limit, and when cycles are collected. */
#include "engine/heap.h"

#include <stdlib.h>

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

static void block_free(void *block, size_t *size)
{
    *size = block_size(block);
    free(block);
}

#define block_resize realloc

void heap_prepare_process(void)
{
}
#else
#include <mimalloc.h>

#define block_size mi_usable_size
#define block_allocate mi_umalloc
#define block_free mi_ufree
#define block_resize mi_realloc

/* Huge pages would double a small program's memory, and on a virtual machine they make a large heap no faster. */
void heap_prepare_process(void)
{
    mi_option_disable(mi_option_allow_thp);
}
#endif

enum { LARGEST_SMALL_BLOCK = 256 * 1024 };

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

static void *heap_allocate(JSMallocState *state, size_t wanted)
{
    Engine *engine = state->opaque;
    if (!may_grow(engine, wanted))
        return NULL;
    size_t size;
    void *block = block_allocate(wanted, &size);
    if (js_unlikely(!block))
        return note_system_refusal(engine);
    state->malloc_size = engine->heap_size += size;
    return block;
}

static void heap_free(JSMallocState *state, void *block)
{
    if (!block)
        return;
    size_t size;
    block_free(block, &size);
    state->malloc_size = ((Engine *)state->opaque)->heap_size -= size;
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
    if (size > old_size && !may_grow(engine, size - old_size))
        return NULL;
    void *resized = block_resize(block, size);
    if (js_unlikely(!resized))
        return note_system_refusal(engine);
    state->malloc_size = engine->heap_size += block_size(resized) - old_size;
    return resized;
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
    /* A collection visits all that is live, so wait longer after one that found little. */
    bool found_little = before - engine->heap_size < before / 16;
    plan_collection(engine, engine->heap_size * (found_little ? 4 : 2));
    return engine->heap_size <= engine->memory_limit;
}
