/* One QuickJS runtime with its realms, its microtasks, its memory limit and the embedded library. */
#pragma once

#include <quickjs.h>
#include <stdbool.h>

#include "base/parts.h"
#include "engine/allowance.h"
#include "engine/calls.h"

/* quickjs.h withdraws its own at its end. */
#undef js_likely
#define js_likely(condition) __builtin_expect(!!(condition), 1)
#define js_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Script recurses about as deep as on Node. A thread that runs script needs ENGINE_STACK_SPARE beyond its limit. */
#define ENGINE_MAIN_STACK ((size_t)20 << 20)
#define ENGINE_WORKER_STACK ((size_t)80 << 20)
#define ENGINE_STACK_SPARE ((size_t)4 << 20)

typedef struct Library Library;
typedef struct Realm Realm;

typedef struct EngineSetup {
    const Library *library;
    void *owner; /* The opaque pointer of each context. */
    /* Adds to each new realm what needs the world. False if memory ran out. */
    bool (*extend_realm)(JSContext *ctx);
    /* As JS_Eval with JS_EVAL_FLAG_COMPILE_ONLY. It may keep what took no `revisions`. */
    JSValue (*compile)(JSContext *ctx, const char *text, size_t length, const char *file, bool is_module);
    bool await_wraps_promises;
    /* Optional. Script is putting a value, or a getter, on the main global object. Returns what goes there instead, or
     * JS_UNINITIALIZED for a name that is of no interest. */
    JSValue (*screen_global)(JSContext *ctx, JSAtom name, JSValueConst value, bool is_getter);
} EngineSetup;

/* The program's last match of a regular expression. */
typedef struct LastMatch {
    JSValue input;
    int groups[11][2]; /* The ends of the whole match, of groups 1 to 9, and of the last group. */
    int count;         /* How many of the first ten the pattern has. */
} LastMatch;

/* Freed blocks of one size, each pointing to the next. See heap.c. */
typedef struct Spares {
    void *first;
    size_t count;
} Spares;

enum { SPARE_UNIT = 16, SPARE_SIZES = 17 };

typedef struct Engine {
    JSRuntime *rt;
    JSContext *ctx; /* That of `realm`, which is the program's own. */
    Realm *realm;
    EngineSetup setup;
    JSValue *bindings; /* Each binding that has been made. */
    JSValue binding;

    JSValue context;       /* What AsyncLocalStorage holds now. A callback gets back the one it was queued under. */
    Calls microtasks;      /* For the owner to run, */
    uint64_t checkpoints;  /* and to count each time that it has run them all. */
    Calls finalizers;      /* Of each FinalizationRegistry, for the owner to run as tasks. */
    bool has_other_queues; /* Some realm has a queue of microtasks of its own. */

    struct Waits *waits;      /* NULL unless they are watched. */
    bool in_interval;         /* The running callback is that of one of Node's intervals, which is to go on. */
    bool is_attaching;        /* The running code is adding a reaction to a promise that has settled. */
    JSValue promise_listener; /* For `v8.promiseHooks`, if it is an object. */
    JSValue promise_parent;   /* Borrowed: the one whose `then` is about to make a promise. */
    /* Optional: hears of each promise as it is rejected. */
    void (*on_rejection)(JSContext *ctx, JSValueConst reason);

    struct KeptShapes *shapes; /* See fast/objects.c. */
    Spares spares[SPARE_SIZES];

    struct Parsing *parsing;
    uint64_t revisions; /* How often the library has rewritten a text for the compiler. */
    LastMatch last_match;
    JSAtom stack_trace_limit;
    bool translates_places; /* Some script has a source map or an offset. */

    Parts parts;
    size_t heap_size, memory_limit, next_collection;
    size_t stack_size;
    Allowance *allowance;
    bool system_refused; /* An allocation within the limit has failed. */
    bool refused_memory; /* An allocation has failed for the limit's sake. */
    bool exhausted;      /* It has no room for even a small block, so no more script runs. */
    bool loads_ahead;    /* Only inert modules may be loaded. */
    bool starts_module;  /* QuickJS asserts if the stack check fails between linking a module and evaluating it. */
    /* For tests: if above 0, it counts allocations down, and the one that reaches 0 is past the limit. */
    long allocations_until_failure;
    bool refuses_small_blocks; /* For tests: they fail too, as if the system had run out. */
} Engine;

/* Call on the thread, and near the top of the stack, that will run the script. False if memory ran out. */
bool engine_init(Engine *engine, const EngineSetup *setup, size_t stack_size, size_t memory_limit);

/* Call parts_close first. A leaked script value aborts here, which makes every test a leak test. */
void engine_free(Engine *engine);

/* Frees cycles, and what only a WeakRef has kept. */
void engine_collect(Engine *engine);

/* Collects cycles if the heap has grown enough. Returns false if what is live is past the limit. */
bool engine_tend_heap(Engine *engine);

/* Sets how much of the stack script may use, unless no more script is to run. */
void engine_set_stack_size(Engine *engine, size_t size);

void engine_postpone_collection(Engine *engine);

/* For an interrupt handler that stops the script. Promises catch that error, so this has each call and jump ask again.
 */
void engine_interrupt_again(Engine *engine);

/* Between these two, its script may run on the caller's stack, which is another fiber's. */
typedef struct StackBounds {
    uintptr_t top, limit;
} StackBounds;

StackBounds engine_borrow_stack(Engine *engine);
void engine_return_stack(Engine *engine, StackBounds own);

/* Between these two, script runs that the program must not notice: no interrupt comes or moves. */
typedef struct Interrupts {
    JSInterruptHandler *handler;
    int counter;
} Interrupts;

Interrupts engine_hold_interrupts(JSContext *ctx);
void engine_restore_interrupts(JSContext *ctx, Interrupts held);

/* Calls a function, and cuts it short as soon as `is_over` says so. The result is then JS_UNINITIALIZED. */
JSValue engine_call_until(JSContext *ctx, JSValueConst function, bool (*is_over)(void *data), void *data);

static inline Engine *engine_of(JSContext *ctx)
{
    return JS_GetRuntimeOpaque(JS_GetRuntime(ctx));
}

/* A module's state in this engine. NULL, with an exception thrown, if memory ran out at first use. */
void *engine_part(JSContext *ctx, const PartType *type);
