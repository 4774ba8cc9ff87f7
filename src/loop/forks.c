#include "loop/forks.h"

#include <sys/mman.h>

#include "schedule/schedule.h"

enum { MOST_SCRIPTS = 4096, ROOM = 64 << 20 };

typedef struct Script {
    uint64_t key;
    size_t start, length;
} Script;

struct Shelf {
    /* It grows last, so an order that is killed half-way leaves nothing behind. */
    atomic_size_t count;
    Script scripts[MOST_SCRIPTS];
    uint8_t bytecode[ROOM];
};

Shelf *shelf_new(void)
{
    void *memory = mmap(NULL, sizeof(Shelf), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool loop_will_fork(const Loop *loop)
{
    const Schedule *schedule = loop->world->schedule;
    return schedule && schedule->steering.before_first_choice && !schedule->steering.forked;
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
    const Schedule *schedule = loop_of(ctx)->world->schedule;
    Shelf *shelf = schedule && schedule->steering.forked ? schedule->steering.shelf : NULL;
    uint64_t key = shelf ? hash_combine(hash_bytes(text, length), hash_text(file)) : 0;
    for (size_t i = 0; shelf && i < shelf->count; i++) {
        const Script *script = &shelf->scripts[i];
        if (script->key == key)
            return JS_ReadObject(ctx, shelf->bytecode + script->start, script->length, JS_READ_OBJ_BYTECODE);
    }
    uint64_t revisions = engine_of(ctx)->revisions;
    JSValue code = JS_Eval(ctx, text, length, file, JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
    if (shelf && !JS_IsException(code) && revisions == engine_of(ctx)->revisions)
        keep(ctx, shelf, key, code);
    return code;
}
