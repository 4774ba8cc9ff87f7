#include "engine/waits.h"

#include "base/hash.h"
#include "base/list.h"
#include "engine/insides.h"
#include "engine/microtasks.h"
#include "engine/stacks.h"

enum { MOST_WAITS = 1 << 18, FIRST_SWEEP = 64, MOST_FOLLOWED = 256, LONGEST_QUOTE = 120 };

/* It owns its values. */
typedef struct Entry {
    JSValue promise, handler, on_error;
    JSValue resolver; /* That of the promise which the function's result goes to. */
    uint64_t function, since;
    bool is_round; /* An interval has made the call. It is kept until the call is over. */
} Entry;

typedef struct Waits {
    Engine *engine;
    Bytes entries;
    size_t next_sweep;
    Table files; /* For each file's atom, a hash of its name; 0 for the library's and a package's. */
    Table functions;
} Waits;

static void free_entry(JSContext *ctx, Entry *entry)
{
    values_free(ctx, (JSValue[]){entry->promise, entry->handler, entry->on_error, entry->resolver}, 4);
}

static void close_waits(void *part)
{
    Waits *waits = part;
    JSContext *ctx = waits->engine->ctx;
    waits->engine->waits = NULL;
    for (size_t i = 0; i < BYTES_COUNT(&waits->entries, Entry); i++)
        free_entry(ctx, &BYTES_ITEMS(&waits->entries, Entry)[i]);
    for (size_t i = 0; i < waits->files.capacity; i++) {
        if (waits->files.entries[i].key)
            JS_FreeAtom(ctx, (JSAtom)waits->files.entries[i].key);
    }
    bytes_free(&waits->entries);
    table_free(&waits->files);
    table_free(&waits->functions);
}

bool waits_watch(Engine *engine)
{
    static const PartType type = {sizeof(Waits), close_waits};
    if ((engine->waits = parts_get(&engine->parts, &type)))
        *engine->waits = (Waits){engine, .next_sweep = FIRST_SWEEP};
    return engine->waits;
}

const Table *waits_functions(const Engine *engine)
{
    return engine->waits ? &engine->waits->functions : NULL;
}

static JSAsyncFunctionState *awaiter_of(JSValueConst handler)
{
    return class_of(handler) == JS_CLASS_ASYNC_FUNCTION_RESOLVE ? object_of(handler)->u.async_function_data : NULL;
}

static JSValue function_of(JSValueConst handler)
{
    return awaiter_of(handler) ? awaiter_of(handler)->frame.cur_func : handler;
}

/* The promise that one of the engine's own resolving functions settles, or undefined. */
static JSValue settled_by(JSValueConst resolver)
{
    int class = class_of(resolver);
    bool resolves = class == JS_CLASS_PROMISE_RESOLVE_FUNCTION || class == JS_CLASS_PROMISE_REJECT_FUNCTION;
    return resolves ? object_of(resolver)->u.promise_function_data->promise : JS_UNDEFINED;
}

static bool is_pending(JSValueConst promise)
{
    return class_of(promise) == JS_CLASS_PROMISE &&
           object_of(promise)->u.promise_data->promise_state == JS_PROMISE_PENDING;
}

/* 0 unless the code is the program's own. */
static uint64_t hash_file(Waits *waits, const JSFunctionBytecode *code, bool whole)
{
    JSContext *ctx = waits->engine->ctx;
    const char *file = code_is_library(ctx->rt, code) ? NULL : JS_AtomToCString(ctx, code->debug.filename);
    const char *start = file && !whole && strrchr(file, '/') ? strrchr(file, '/') : file;
    bool is_own = file && !strstr(file, "/node_modules/");
    uint64_t hash = is_own ? hash_bytes(start, (size_t)(strchrnul(start, SCRIPT_SERIAL_MARK) - start)) | 1 : 0;
    JS_FreeCString(ctx, file);
    return hash;
}

/* 0 unless the function is the program's own. */
static uint64_t identify(Waits *waits, JSValueConst function)
{
    JSFunctionBytecode *code = code_of(function);
    if (!code || !code->has_debug || !code->debug.filename)
        return 0;
    TableEntry *file = table_find(&waits->files, code->debug.filename);
    if (!file && (file = table_put(&waits->files, code->debug.filename))) {
        JS_DupAtom(waits->engine->ctx, code->debug.filename);
        file->number = hash_file(waits, code, true);
    }
    if (!file || !file->number)
        return 0;
    int column, line = real_find_line_num(code, UINT32_MAX, &column);
    return hash_combine(file->number, (uint64_t)line << 32 | (uint32_t)column) | 1;
}

static bool is_open_round(const Entry *entry)
{
    return entry->is_round && is_pending(settled_by(entry->resolver));
}

static void sweep(Waits *waits)
{
    Entry *entries = BYTES_ITEMS(&waits->entries, Entry);
    size_t kept = 0;
    for (size_t i = 0; i < BYTES_COUNT(&waits->entries, Entry); i++) {
        if (is_pending(entries[i].promise) || is_open_round(&entries[i]))
            entries[kept++] = entries[i];
        else
            free_entry(waits->engine->ctx, &entries[i]);
    }
    waits->entries.length = kept * sizeof(Entry);
    waits->next_sweep = 2 * kept + FIRST_SWEEP;
}

void waits_note(Engine *engine, JSValueConst promise, const JSValue *handlers, const JSValue *resolvers)
{
    JSValue handler = handlers[0];
    Waits *waits = engine->waits;
    uint64_t function = identify(waits, function_of(handler));
    if (!function || !table_put(&waits->functions, function) || !(is_pending(promise) || engine->in_interval))
        return;
    if (BYTES_COUNT(&waits->entries, Entry) >= waits->next_sweep)
        sweep(waits);
    Entry *entry =
        BYTES_COUNT(&waits->entries, Entry) < MOST_WAITS ? bytes_extend(&waits->entries, sizeof(Entry)) : NULL;
    if (!entry)
        return;
    JSValue resolver = awaiter_of(handler) ? awaiter_of(handler)->resolving_funcs[0] : resolvers[0];
    *entry = (Entry){JS_DupValue(engine->ctx, promise),
                     JS_DupValue(engine->ctx, handler),
                     JS_DupValue(engine->ctx, handlers[1]),
                     JS_DupValue(engine->ctx, resolver),
                     function,
                     engine->checkpoints,
                     engine->in_interval};
}

/* --- Who wants a result --- */

typedef enum Interest { NOBODY, ABANDONED, WANTED } Interest;

typedef struct Inquiry {
    int effort;
    const Table *unwanted; /* Promises, by address. */
} Inquiry;

/* Whether a handler is there to settle a promise that is settled already: it is that promise's resolving function, or a
 * callback that holds it, as in a timeout that is written out. */
static bool comes_too_late(JSValueConst handler)
{
    const JSFunctionBytecode *code = code_of(handler);
    bool has_settled = JS_IsObject(settled_by(handler)) && !is_pending(settled_by(handler));
    for (int i = 0; code && i < code->closure_var_count; i++) {
        const JSVarRef *variable = object_of(handler)->u.func.var_refs[i];
        JSValue target = variable ? settled_by(*variable->pvalue) : JS_UNDEFINED;
        if (is_pending(target))
            return false;
        has_settled |= JS_IsObject(target);
    }
    return has_settled;
}

static Interest interest_in(JSValueConst promise, Inquiry *inquiry);

static Interest interest_of(const JSPromiseReactionData *on_value, const JSPromiseReactionData *on_error,
                            Inquiry *inquiry)
{
    JSValue handler = microtasks_handler(on_value->handler), other = microtasks_handler(on_error->handler);
    if (comes_too_late(handler) || comes_too_late(other))
        return ABANDONED;
    JSValue target = settled_by(JS_IsObject(settled_by(handler)) ? handler : other);
    if (JS_IsObject(target))
        return interest_in(target, inquiry);
    const JSValue *resolvers = awaiter_of(handler) ? awaiter_of(handler)->resolving_funcs : on_value->resolving_funcs;
    Interest further = interest_in(settled_by(resolvers[0]), inquiry);
    /* `catch` and `finally` only pass a value on. */
    return further == NOBODY && code_of(function_of(handler)) ? WANTED : further;
}

static Interest interest_in(JSValueConst promise, Inquiry *inquiry)
{
    if (!is_pending(promise))
        return NOBODY;
    if (table_find(inquiry->unwanted, (uintptr_t)object_of(promise)))
        return ABANDONED;
    const struct list_head *lists = object_of(promise)->u.promise_data->promise_reactions;
    Interest most = NOBODY;
    for (const struct list_head *value = lists[0].next, *error = lists[1].next;
         value != &lists[0] && error != &lists[1]; value = value->next, error = error->next) {
        Interest interest = --inquiry->effort < 0
                                ? WANTED
                                : interest_of(CONTAINER_OF(value, JSPromiseReactionData, link),
                                              CONTAINER_OF(error, JSPromiseReactionData, link), inquiry);
        if (interest == WANTED)
            return WANTED;
        most = interest > most ? interest : most;
    }
    return most;
}

/* --- Words --- */

static void quote_line(const JSFunctionBytecode *code, int lines_down, Bytes *text)
{
    const char *at = code->debug.source, *end = at ? at + code->debug.source_len : NULL;
    for (; at && lines_down > 0; lines_down--)
        at = (at = memchr(at, '\n', (size_t)(end - at))) ? at + 1 : NULL;
    if (!at)
        return;
    at += strspn(at, " \t");
    size_t length = strcspn(at, "\r\n");
    bytes_format(text, ": %.*s", (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE), at);
}

static uint64_t describe(Waits *waits, const Entry *entry, Bytes *text)
{
    JSContext *ctx = waits->engine->ctx;
    const JSAsyncFunctionState *awaiter = awaiter_of(entry->handler);
    JSValue function = function_of(entry->handler);
    JSFunctionBytecode *code = code_of(function);
    const char *name = code->func_name ? JS_AtomToCString(ctx, code->func_name) : NULL;
    bool has_name = name && *name && *name != '<';
    uint64_t hash = hash_combine(hash_file(waits, code, false), has_name ? hash_text(name) : 0);
    bytes_format(text, "%s (", has_name ? name : awaiter ? "an async function" : "a callback of then");
    JS_FreeCString(ctx, name);

    int column, offset = awaiter ? (int)(awaiter->frame.cur_pc - code->byte_code_buf - 1) : -1;
    stacks_place_at(ctx, function, offset, text);
    bytes_append_text(text, awaiter ? ") is still waiting" : ") was never called");
    quote_line(code,
               real_find_line_num(code, (uint32_t)offset, &column) - real_find_line_num(code, UINT32_MAX, &column),
               text);
    return hash;
}

void waits_visit_pending(Engine *engine, bool was_stopped, bool (*is_wanted)(void *data, uint64_t function),
                         void (*visit)(void *data, const Wait *wait, const char *text), void *data)
{
    Waits *waits = engine->waits;
    Bytes text = {0};
    Table rounds = {0};
    for (size_t i = 0; waits && was_stopped && i < BYTES_COUNT(&waits->entries, Entry); i++) {
        const Entry *entry = &BYTES_ITEMS(&waits->entries, Entry)[i];
        if (is_open_round(entry))
            table_put(&rounds, (uintptr_t)object_of(settled_by(entry->resolver)));
    }
    for (size_t i = 0; waits && i < BYTES_COUNT(&waits->entries, Entry); i++) {
        const Entry *entry = &BYTES_ITEMS(&waits->entries, Entry)[i];
        if (!is_pending(entry->promise) || !is_wanted(data, entry->function))
            continue;
        Inquiry inquiry = {MOST_FOLLOWED, &rounds};
        text.length = 0;
        Wait wait = {entry->function, describe(waits, entry, &text), entry->since,
                     comes_too_late(entry->handler) || comes_too_late(entry->on_error) ||
                         interest_in(settled_by(entry->resolver), &inquiry) == ABANDONED};
        visit(data, &wait, bytes_text(&text));
    }
    table_free(&rounds);
    bytes_free(&text);
}
