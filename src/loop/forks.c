#include "loop/forks.h"

#include <sys/mman.h>

#include "base/dynamic.h"
#include "engine/bytecode.h"
#include "engine/library.h"
#include "engine/realm.h"
#include "schedule/schedule.h"

enum { MOST_SCRIPTS = 4096, MOST_MODULES = 1024, MOST_LIBRARIES = 16, ROOM = 64 << 20 };

typedef struct Script {
    uint64_t key;
    size_t start, length;
} Script;

struct Shelf {
    /* It grows last, so an order that is killed half-way leaves nothing behind. */
    atomic_size_t count;
    Script scripts[MOST_SCRIPTS];
    bool has_module[MOST_MODULES];         /* Of the library's: some order has loaded it. */
    const char *libraries[MOST_LIBRARIES]; /* The same for shared libraries. */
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

/* NULL before the fork. */
static Shelf *shelf_of(const Loop *loop)
{
    const Schedule *schedule = loop->world->schedule;
    return schedule && schedule->steering.forked ? schedule->steering.shelf : NULL;
}

JSValue loop_compile_script(JSContext *ctx, const char *text, size_t length, const char *file)
{
    Shelf *shelf = shelf_of(loop_of(ctx));
    if (!shelf)
        return compile(ctx, text, length, file);
    uint64_t key = loop_script_key(text, length, file);
    for (size_t i = 0; i < shelf->count; i++) {
        const Script *script = &shelf->scripts[i];
        if (script->key == key)
            return bytecode_read(ctx, shelf->bytecode + script->start, script->length);
    }
    Bytes bytecode = {0};
    JSValue code = loop_compile_to_keep(ctx, text, length, file, &bytecode);
    keep(shelf, key, &bytecode);
    bytes_free(&bytecode);
    return code;
}

void loop_note_library(const Loop *loop, const char *file)
{
    Shelf *shelf = shelf_of(loop);
    for (size_t i = 0; shelf && i < MOST_LIBRARIES; i++) {
        if (!shelf->libraries[i] || shelf->libraries[i] == file) {
            shelf->libraries[i] = file;
            return;
        }
    }
}

static size_t count_modules(const Loop *loop)
{
    size_t count = loop->setup->library->module_count;
    return count < MOST_MODULES ? count : MOST_MODULES;
}

void loop_note_loads(const Loop *loop)
{
    Shelf *shelf = shelf_of(loop);
    for (size_t i = 0; shelf && i < count_modules(loop); i++)
        shelf->has_module[i] |= JS_IsObject(loop->engine.realm->modules[i]);
}

void loop_load_ahead(Loop *loop)
{
    const Shelf *shelf = shelf_of(loop);
    if (!shelf)
        return;
    for (size_t i = 0; i < MOST_LIBRARIES && shelf->libraries[i]; i++)
        dynamic_load(shelf->libraries[i], "", NULL);
    for (size_t i = 0; i < count_modules(loop); i++) {
        if (shelf->has_module[i])
            library_load_ahead(&loop->engine, i);
    }
    for (size_t i = 0; i < shelf->count; i++)
        bytecode_read_ahead(&loop->engine, shelf->bytecode + shelf->scripts[i].start, shelf->scripts[i].length);
    engine_postpone_collection(&loop->engine);
}
