#include "loop/forks.h"

#include <sys/mman.h>

#include "loop/schedule.h"

enum { MOST_SCRIPTS = 4096, ROOM = 64 << 20 };

typedef struct Script {
    uint64_t key;
    size_t start, length;
} Script;

typedef struct Shelf {
    /* It grows last, so an order that is killed half-way leaves nothing behind. */
    atomic_size_t count;
    Script scripts[MOST_SCRIPTS];
    uint8_t bytecode[ROOM];
} Shelf;

typedef struct CodeCache {
    Shelf *shelf;
} CodeCache;

static void free_cache(void *part)
{
    CodeCache *cache = part;
    if (cache->shelf)
        munmap(cache->shelf, sizeof(Shelf));
}

static const PartType cache_part = {.size = sizeof(CodeCache), .free = free_cache};

bool loop_will_fork(const Loop *loop)
{
    const Schedule *schedule = loop->world->schedule;
    return schedule && schedule->before_first_choice && !schedule->forked;
}

/* NULL unless the search has forked. Until then this maps the memory for it. */
static Shelf *shelf_of(JSContext *ctx)
{
    const Schedule *schedule = loop_of(ctx)->world->schedule;
    CodeCache *cache =
        schedule && schedule->before_first_choice ? parts_get(&engine_of(ctx)->parts, &cache_part) : NULL;
    if (!cache || schedule->forked)
        return cache ? cache->shelf : NULL;
    if (!cache->shelf) {
        void *memory =
            mmap(NULL, sizeof(Shelf), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        cache->shelf = memory == MAP_FAILED ? NULL : memory;
    }
    return NULL;
}

static void keep(JSContext *ctx, Shelf *shelf, uint64_t key, JSValueConst code)
{
    size_t count = shelf->count, length;
    size_t start = count ? shelf->scripts[count - 1].start + shelf->scripts[count - 1].length : 0;
    uint8_t *bytecode = JS_WriteObject(ctx, &length, code, JS_WRITE_OBJ_BYTECODE);
    if (!bytecode) {
        JS_FreeValue(ctx, JS_GetException(ctx));
    } else if (count < MOST_SCRIPTS && length <= ROOM - start) {
        memcpy(shelf->bytecode + start, bytecode, length);
        shelf->scripts[count] = (Script){key, start, length};
        shelf->count = count + 1;
    }
    js_free(ctx, bytecode);
}

JSValue loop_compile_script(JSContext *ctx, const char *text, size_t length, const char *file)
{
    Shelf *shelf = shelf_of(ctx);
    uint64_t key = shelf ? hash_combine(hash_bytes(text, length), hash_text(file)) : 0;
    for (size_t i = 0; shelf && i < shelf->count; i++) {
        const Script *script = &shelf->scripts[i];
        if (script->key == key)
            return JS_ReadObject(ctx, shelf->bytecode + script->start, script->length, JS_READ_OBJ_BYTECODE);
    }
    JSValue code = JS_Eval(ctx, text, length, file, JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
    if (shelf && !JS_IsException(code))
        keep(ctx, shelf, key, code);
    return code;
}
