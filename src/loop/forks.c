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

uint64_t loop_script_key(const char *text, size_t length, const char *file)
{
    return hash_combine(hash_bytes(text, length), hash_text(file));
}

static JSValue compile(JSContext *ctx, const char *text, size_t length, const char *file)
{
    return JS_Eval(ctx, text, length, file, JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
}

JSValue loop_compile_to_keep(JSContext *ctx, const char *text, size_t length, const char *file, Bytes *bytecode)
{
    uint64_t revisions = engine_of(ctx)->revisions;
    JSValue code = compile(ctx, text, length, file);
    if (JS_IsException(code) || revisions != engine_of(ctx)->revisions)
        return code;
    uint8_t *written = JS_WriteObject(ctx, &length, code, JS_WRITE_OBJ_BYTECODE);
    if (written)
        bytes_append(bytecode, written, length);
    else
        JS_FreeValue(ctx, JS_GetException(ctx));
    js_free(ctx, written);
    return code;
}

static void keep(Shelf *shelf, uint64_t key, const Bytes *bytecode)
{
    size_t count = shelf->count;
    size_t start = count ? shelf->scripts[count - 1].start + shelf->scripts[count - 1].length : 0;
    if (bytecode->length && count < MOST_SCRIPTS && bytecode->length <= ROOM - start) {
        memcpy(shelf->bytecode + start, bytecode->data, bytecode->length);
        shelf->scripts[count] = (Script){key, start, bytecode->length};
        shelf->count = count + 1;
    }
}

JSValue loop_compile_script(JSContext *ctx, const char *text, size_t length, const char *file)
{
    const Schedule *schedule = loop_of(ctx)->world->schedule;
    Shelf *shelf = schedule && schedule->steering.forked ? schedule->steering.shelf : NULL;
    if (!shelf)
        return compile(ctx, text, length, file);
    uint64_t key = loop_script_key(text, length, file);
    for (size_t i = 0; i < shelf->count; i++) {
        const Script *script = &shelf->scripts[i];
        if (script->key == key)
            return JS_ReadObject(ctx, shelf->bytecode + script->start, script->length, JS_READ_OBJ_BYTECODE);
    }
    Bytes bytecode = {0};
    JSValue code = loop_compile_to_keep(ctx, text, length, file, &bytecode);
    keep(shelf, key, &bytecode);
    bytes_free(&bytecode);
    return code;
}
