#include "loop/forks.h"

#include <sys/mman.h>

#include "base/dynamic.h"
#include "base/shelf.h"
#include "engine/bytecode.h"
#include "engine/library.h"
#include "engine/realm.h"
#include "schedule/schedule.h"

enum { MOST_SCRIPTS = 4096, MOST_MODULES = 1024, MOST_LIBRARIES = 16 };

typedef struct Code {
    /* It grows last, so an order that is killed half-way leaves nothing behind. */
    atomic_size_t count;
    uint64_t scripts[MOST_SCRIPTS]; /* Their keys on the shelf. */
    bool has_module[MOST_MODULES];  /* Of the library's: some order has loaded it. */
} Code;

/* The orders of a job run one at a time, so it has no lock. */
struct Loads {
    Code by_first_process, by_children;
    const char *libraries[MOST_LIBRARIES]; /* Shared ones. */
};

Loads *loads_new(void)
{
    void *memory = mmap(NULL, sizeof(Loads), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool loop_will_fork(const Loop *loop)
{
    const Schedule *schedule = loop->world->schedule;
    return schedule && schedule->steering.before_first_choice && !schedule->steering.forked;
}

/* NULL if nobody would use what is kept now. */
static Shelf *shelf_of(JSContext *ctx)
{
    const Schedule *schedule = loop_of(ctx)->world->schedule;
    return schedule && (schedule->steering.forked || schedule->shares_shelf) ? schedule->shelf : NULL;
}

/* NULL before the fork. */
static Loads *loads_of(const Loop *loop)
{
    const Schedule *schedule = loop->world->schedule;
    return schedule && schedule->steering.forked ? schedule->steering.loads : NULL;
}

static Code *code_loaded_by(const Loop *loop)
{
    Loads *loads = loads_of(loop);
    return !loads ? NULL : loop->setup->is_child ? &loads->by_children : &loads->by_first_process;
}

static void note_script(Code *code, uint64_t key)
{
    size_t count = code->count;
    for (size_t i = 0; i < count; i++) {
        if (code->scripts[i] == key)
            return;
    }
    if (count < MOST_SCRIPTS) {
        code->scripts[count] = key;
        code->count = count + 1;
    }
}

JSValue loop_compile(JSContext *ctx, const char *text, size_t length, const char *file, bool is_module)
{
    Shelf *shelf = shelf_of(ctx);
    int type = is_module ? JS_EVAL_TYPE_MODULE : JS_EVAL_TYPE_GLOBAL;
    uint64_t key = shelf ? hash_combine(hash_combine(hash_bytes(text, length), hash_text(file)), type) : 0;
    Code *loaded = code_loaded_by(loop_of(ctx));
    if (loaded && !is_module)
        note_script(loaded, key);
    size_t size;
    const uint8_t *kept = shelf_find(shelf, key, &size);
    if (kept)
        return bytecode_read(ctx, kept, size);
    uint64_t revisions = engine_of(ctx)->revisions;
    JSValue code = JS_Eval(ctx, text, length, file, type | JS_EVAL_FLAG_COMPILE_ONLY);
    /* To revise a text is more than to compile it. */
    if (!shelf || JS_IsException(code) || revisions != engine_of(ctx)->revisions)
        return code;
    uint8_t *written = JS_WriteObject(ctx, &size, code, JS_WRITE_OBJ_BYTECODE);
    if (written)
        shelf_keep(shelf, key, written, size);
    else
        JS_FreeValue(ctx, JS_GetException(ctx));
    js_free(ctx, written);
    return code;
}

JSValue loop_make_once(JSContext *ctx, JSValueConst source, JSValueConst make)
{
    if (!loop_of(ctx)->world->schedule)
        return JS_Call(ctx, make, JS_UNDEFINED, 0, NULL);
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, source);
    if (!text)
        return JS_EXCEPTION;
    uint64_t key = hash_combine(hash_bytes(text, length), hash_text("made"));
    JS_FreeCString(ctx, text);
    const char *kept = shelf_find(shelf_of(ctx), key, &length);
    if (kept)
        return JS_NewStringLen(ctx, kept, length);
    /* Threads take turns at interrupts, which must come at the same points whether it was kept or not. */
    Interrupts interrupts = engine_hold_interrupts(ctx);
    JSValue made = JS_Call(ctx, make, JS_UNDEFINED, 0, NULL);
    engine_restore_interrupts(ctx, interrupts);
    if (!shelf_of(ctx) || !JS_IsString(made))
        return made;
    if (!(text = JS_ToCStringLen(ctx, &length, made))) {
        JS_FreeValue(ctx, made);
        return JS_EXCEPTION;
    }
    shelf_keep(shelf_of(ctx), key, text, length);
    JS_FreeCString(ctx, text);
    return made;
}

void loop_note_library(const Loop *loop, const char *file)
{
    Loads *loads = loads_of(loop);
    for (size_t i = 0; loads && i < MOST_LIBRARIES; i++) {
        if (!loads->libraries[i] || loads->libraries[i] == file) {
            loads->libraries[i] = file;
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
    Code *code = code_loaded_by(loop);
    for (size_t i = 0; code && i < count_modules(loop); i++)
        code->has_module[i] |= JS_IsObject(loop->engine.realm->modules[i]);
}

void loop_load_ahead(Loop *loop)
{
    const Loads *loads = loads_of(loop);
    if (!loads)
        return;
    for (size_t i = 0; i < MOST_LIBRARIES && loads->libraries[i]; i++)
        dynamic_load(loads->libraries[i], "", NULL);
    const Code *code = code_loaded_by(loop);
    for (size_t i = 0; i < count_modules(loop); i++) {
        if (code->has_module[i])
            library_load_ahead(&loop->engine, i);
    }
    for (size_t i = 0; i < code->count; i++) {
        size_t size;
        const uint8_t *bytecode = shelf_find(loop->world->schedule->shelf, code->scripts[i], &size);
        if (bytecode)
            bytecode_read_ahead(&loop->engine, bytecode, size);
    }
    engine_postpone_collection(&loop->engine);
}
