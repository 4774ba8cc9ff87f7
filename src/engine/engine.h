/* One QuickJS runtime with its context, its memory limit and the embedded library. */
#pragma once

#include <quickjs.h>
#include <stdbool.h>

#include "base/parts.h"
#include "engine/allowance.h"

/* quickjs.h withdraws its own at its end. */
#undef js_likely
#define js_likely(condition) __builtin_expect(!!(condition), 1)
#define js_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Script recurses about as deep as on Node. A thread that runs script needs ENGINE_STACK_SPARE beyond its limit. */
#define ENGINE_MAIN_STACK ((size_t)20 << 20)
#define ENGINE_WORKER_STACK ((size_t)80 << 20)
#define ENGINE_STACK_SPARE ((size_t)4 << 20)

typedef struct Library Library;

typedef struct Engine {
    JSRuntime *rt;
    JSContext *ctx;
    const Library *library;
    JSValue *modules;  /* The `module` object of each library module that has been loaded. */
    JSValue *bindings; /* Each binding that has been made. */
    JSValue require, binding;
    JSValue built_ins;         /* The language's globals as they were before the program ran, for the library. */
    JSValue error_constructor; /* The engine's own, whatever the program puts in its place. */
    Parts parts;
    size_t heap_size, memory_limit, next_collection;
    size_t stack_size;
    Allowance *allowance;
    bool system_refused; /* An allocation within the limit has failed. */
    bool refused_memory; /* An allocation has failed for the limit's sake. */
    bool exhausted;      /* It has no room for even a small block, so no more script runs. */
    bool starts_module;  /* QuickJS asserts if the stack check fails between linking a module and evaluating it. */
    /* For tests: if above 0, it counts allocations down, and the one that reaches 0 is past the limit. */
    long allocations_until_failure;
    bool refuses_small_blocks; /* For tests: they fail too, as if the system had run out. */
} Engine;

/* Call on the thread, and near the top of the stack, that will run the script. False if memory ran out. */
bool engine_init(Engine *engine, const Library *library, size_t stack_size, size_t memory_limit);

/* Call parts_close first. A leaked script value aborts here, which makes every test a leak test. */
void engine_free(Engine *engine);

/* Collects cycles if the heap has grown enough. Returns false if what is live is past the limit. */
bool engine_tend_heap(Engine *engine);

/* Sets how much of the stack script may use, unless no more script is to run. */
void engine_set_stack_size(Engine *engine, size_t size);

void engine_postpone_collection(Engine *engine);

static inline Engine *engine_of(JSContext *ctx)
{
    return JS_GetRuntimeOpaque(JS_GetRuntime(ctx));
}

/* A module's state in this engine. NULL, with an exception thrown, if memory ran out at first use. */
void *engine_part(JSContext *ctx, const PartType *type);
