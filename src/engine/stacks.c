/* In QuickJS `stack` is text that has no message and lists every frame. This gives errors V8's in its place. */
#include "engine/stacks.h"

#include "base/hash.h"
#include "engine/insides.h"
#include "engine/library.h"

enum { SKIPS_FIRST_FRAME = 1, MOST_FRAMES = 1 << 16 };

/* A captured frame is a function and an offset in its code, or the name, line and column of a syntax error. */
enum { FRAME_SIZE = 3 };

static int offset_of(const JSStackFrame *frame)
{
    const JSFunctionBytecode *code = code_of(frame->cur_func);
    return code ? (int)(frame->cur_pc - code->byte_code_buf - 1) : 0;
}

/* The frame that called `function`. NULL if that is not running. */
static const JSStackFrame *caller_of(JSContext *ctx, JSValueConst function)
{
    const JSStackFrame *frame = ctx->rt->current_stack_frame;
    while (frame && !(JS_IsObject(frame->cur_func) && object_of(frame->cur_func) == object_of(function)))
        frame = frame->prev_frame;
    return frame ? frame->prev_frame : NULL;
}

/* Native frames are not counted, since stack.ts leaves some out. `place` is optional. */
static JSValue capture(JSContext *ctx, const JSStackFrame *frame, int limit, const JSValue *place)
{
    Bytes frames = {0};
    if (place)
        bytes_append(&frames, place, FRAME_SIZE * sizeof(JSValue));
    for (; frame && limit > 0; frame = frame->prev_frame) {
        JSValue fields[FRAME_SIZE] = {frame->cur_func, JS_NewInt32(ctx, offset_of(frame)), JS_UNDEFINED};
        bytes_append(&frames, fields, sizeof fields);
        limit -= code_of(frame->cur_func) != NULL;
    }
    JSValue list = real_js_create_array(ctx, (int)BYTES_COUNT(&frames, JSValue), BYTES_ITEMS(&frames, JSValue));
    bytes_free(&frames);
    return list;
}

/* Takes over `captured`. Gives the name, file, line and column of each frame, and whether it is a class's. */
static JSValue describe(JSContext *ctx, JSValue captured)
{
    if (JS_IsException(captured))
        return captured;
    JSValue list = JS_NewArray(ctx);
    uint32_t length = 0;
    for (uint32_t at = 0; at < object_of(captured)->u.array.count; at += FRAME_SIZE) {
        const JSValue *frame = object_of(captured)->u.array.u.values + at;
        JSFunctionBytecode *code = code_of(frame[0]);
        JSValue file = JS_IsString(frame[0]) ? JS_DupValue(ctx, frame[0]) : JS_UNDEFINED;
        int line = JS_IsString(file) ? JS_VALUE_GET_INT(frame[1]) : 0, column = line ? JS_VALUE_GET_INT(frame[2]) : 0;
        if (code && code->has_debug) {
            file = JS_AtomToString(ctx, code->debug.filename);
            line = real_find_line_num(code, (uint32_t)JS_VALUE_GET_INT(frame[1]), &column);
        }
        bool is_class = code && !code->has_prototype && object_of(frame[0])->is_constructor;
        JSValue fields[] = {own_value(ctx, frame[0], JS_ATOM_name), file, JS_NewInt32(ctx, line),
                            JS_NewInt32(ctx, column), JS_NewBool(ctx, is_class)};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            values_set_item(ctx, &list, length++, fields[i]);
    }
    JS_FreeValue(ctx, captured);
    return list;
}

JSValue stacks_describe_running(JSContext *ctx, JSValueConst above, int limit)
{
    return describe(ctx, capture(ctx, JS_IsObject(above) ? caller_of(ctx, above) : NULL, limit, NULL));
}

/* What each getter holds. At the first read FRAMES turns into the result, and LIMIT into undefined. */
enum { FRAMES, LIMIT, ERROR_CLASS, GETTER_DATA_COUNT };

static JSValue get_stack(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    if (JS_IsUndefined(data[LIMIT]))
        return JS_DupValue(ctx, data[FRAMES]);
    JSValue held[] = {self, describe(ctx, JS_DupValue(ctx, data[FRAMES])), data[LIMIT], data[ERROR_CLASS]};
    if (JS_IsException(held[1]))
        return JS_EXCEPTION;
    JSValue stack = library_call(ctx, "loader/stack", "formatStack", COUNT_OF(held), held);
    JS_FreeValue(ctx, held[1]);
    if (!JS_IsException(stack)) {
        values_replace(ctx, &data[FRAMES], stack);
        data[LIMIT] = JS_UNDEFINED;
    }
    return stack;
}

static JSValue set_stack(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    if (JS_IsObject(self) && JS_DefinePropertyValue(ctx, self, JS_ATOM_stack, JS_DupValue(ctx, argv[0]), flags) < 0)
        return JS_EXCEPTION;
    return JS_UNDEFINED;
}

static bool add_stack(JSContext *ctx, JSValueConst target, const JSStackFrame *first, const JSValue *place)
{
    const Engine *engine = engine_of(ctx);
    /* A report is read in a runtime that has no Engine. */
    if (!engine)
        return false;
    const Realm *realm = realm_of(ctx) ? realm_of(ctx) : engine->realm;
    if (!realm || !JS_IsObject(realm->set_stack))
        return false;
    JSValue data[GETTER_DATA_COUNT] = {JS_UNDEFINED, JS_UNDEFINED, realm->error};
    JSValue setting = own_value(ctx, realm->error, engine->stack_trace_limit);
    double wanted;
    if (JS_IsNumber(setting) && JS_ToFloat64(ctx, &wanted, setting) == 0) {
        int limit = wanted > MOST_FRAMES ? MOST_FRAMES : wanted > 0 ? (int)wanted : 0;
        data[LIMIT] = JS_NewInt32(ctx, limit);
        data[FRAMES] = capture(ctx, first, limit, place);
    }
    JS_FreeValue(ctx, setting);
    JSValue getter = JS_IsException(data[FRAMES]) ? JS_EXCEPTION
                                                  : JS_NewCFunctionData(ctx, get_stack, 0, 0, GETTER_DATA_COUNT, data);
    JS_FreeValue(ctx, data[FRAMES]);
    return !JS_IsException(getter) &&
           JS_DefinePropertyGetSet(ctx, target, JS_ATOM_stack, getter, JS_DupValue(ctx, realm->set_stack),
                                   JS_PROP_CONFIGURABLE | JS_PROP_THROW) >= 0;
}

void hook_build_backtrace(JSContext *ctx, JSValue error, const char *file, int line, int column, int flags)
{
    if (!JS_IsObject(error))
        return;
    const JSStackFrame *first = ctx->rt->current_stack_frame;
    if (first && flags & SKIPS_FIRST_FRAME) {
        /* The constructors of a subclass are left out as well. */
        JSValue class = constructor_of(ctx, error);
        const JSStackFrame *maker = JS_IsObject(class) ? caller_of(ctx, class) : NULL;
        first = maker ? maker : first->prev_frame;
        JS_FreeValue(ctx, class);
    }
    /* The error may be the one that is being thrown, which a failure here must not replace. */
    JSValue thrown = JS_DupValue(ctx, ctx->rt->current_exception);
    bool is_uncatchable = ctx->rt->current_exception_is_uncatchable;
    JSValue place[FRAME_SIZE] = {file ? JS_NewString(ctx, file) : JS_UNDEFINED, JS_NewInt32(ctx, line),
                                 JS_NewInt32(ctx, column)};
    add_stack(ctx, error, first, JS_IsString(place[0]) ? place : NULL);
    JS_FreeValue(ctx, place[0]);
    JS_Throw(ctx, thrown);
    JS_SetUncatchableException(ctx, is_uncatchable);
}

static JSValue capture_stack_trace(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    if (!JS_IsObject(argv[0]))
        return JS_ThrowTypeError(ctx, "Invalid argument: captureStackTrace needs an object");
    bool has_frame = code_of(argv[1]) || class_of(argv[1]) == JS_CLASS_C_FUNCTION;
    const JSStackFrame *first = has_frame ? caller_of(ctx, argv[1]) : ctx->rt->current_stack_frame->prev_frame;
    return add_stack(ctx, argv[0], first, NULL) ? JS_UNDEFINED : JS_EXCEPTION;
}

bool stacks_install(Realm *realm)
{
    static const JSCFunctionListEntry statics[] = {
        JS_CFUNC_DEF("captureStackTrace", 2, capture_stack_trace),
        JS_PROP_UNDEFINED_DEF("prepareStackTrace", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
        JS_PROP_INT32_DEF("stackTraceLimit", 10, JS_PROP_C_W_E),
    };
    JSContext *ctx = realm->ctx;
    Engine *engine = engine_of(ctx);
    if (!engine->stack_trace_limit && !(engine->stack_trace_limit = JS_NewAtom(ctx, "stackTraceLimit")))
        return false;
    realm->set_stack = JS_NewCFunction(ctx, set_stack, "", 1);
    return !JS_IsException(realm->set_stack) &&
           JS_SetPropertyFunctionList(ctx, realm->error, statics, COUNT_OF(statics)) >= 0;
}

uint64_t stacks_fingerprint(JSContext *ctx, uint64_t *file)
{
    /* Enough to tell the callers of a shared helper apart, and few enough that a recursion repeats itself. */
    enum { MOST_OWN_FRAMES = 6, MOST_SEEN = 24 };
    uint64_t hash = 0;
    const JSStackFrame *frame = ctx->rt->current_stack_frame;
    for (int seen = 0, own = 0; frame && seen < MOST_SEEN && own < MOST_OWN_FRAMES; frame = frame->prev_frame, seen++) {
        const JSFunctionBytecode *code = code_of(frame->cur_func);
        if (!code)
            continue;
        bool is_own = code->has_debug && !code_is_library(ctx->rt, code);
        if (is_own && own++ == 0)
            *file = code->debug.filename;
        /* How the library came to call the program's code is of no account. */
        if (is_own || !own)
            hash = hash_combine(hash, (uint64_t)code->byte_code_len << 32 | (uint32_t)offset_of(frame));
    }
    return hash;
}

/* The file of a function of the program's, for JS_FreeCString. */
static const char *file_of(JSContext *ctx, const JSFunctionBytecode *code)
{
    return code && code->has_debug && !code_is_library(ctx->rt, code) ? JS_AtomToCString(ctx, code->debug.filename)
                                                                      : NULL;
}

/* Asks the library. The program must not notice: no interrupt comes or moves, and a pending exception stays. */
static bool append_translated(JSContext *ctx, JSAtom file, int line, int column, Bytes *place)
{
    JSRuntime *rt = ctx->rt;
    Interrupts interrupts = engine_hold_interrupts(ctx);
    bool is_uncatchable = rt->current_exception_is_uncatchable;
    JSValue pending = JS_GetException(ctx);
    JSValue where[] = {JS_AtomToString(ctx, file), JS_NewInt32(ctx, line), JS_NewInt32(ctx, column)};
    JSValue result = library_call(ctx, "loader/stack", "placeAt", COUNT_OF(where), where);
    const char *text = JS_IsString(result) ? JS_ToCString(ctx, result) : NULL;
    bool is_translated = text && bytes_append_text(place, text);
    JS_FreeCString(ctx, text);
    values_free(ctx, (JSValue[]){where[0], result}, 2);
    JS_Throw(ctx, pending);
    JS_SetUncatchableException(ctx, is_uncatchable);
    engine_restore_interrupts(ctx, interrupts);
    return is_translated;
}

bool stacks_place_at(JSContext *ctx, JSValueConst function, int offset, Bytes *place)
{
    const char *file = file_of(ctx, code_of(function));
    if (!file)
        return false;
    int column, line = real_find_line_num(code_of(function), (uint32_t)offset, &column);
    const Engine *engine = engine_of(ctx);
    if (!engine->translates_places ||
        !append_translated(engine->ctx, code_of(function)->debug.filename, line, column, place))
        bytes_format(place, "%.*s:%d", (int)(strchrnul(file, SCRIPT_SERIAL_MARK) - file), file, line);
    JS_FreeCString(ctx, file);
    return true;
}

bool stacks_place_of(JSContext *ctx, JSValueConst function, Bytes *place)
{
    return stacks_place_at(ctx, function, -1, place);
}

static void free_table(void *table)
{
    table_free(table);
}

/* Whether it is no package's. In a bundle, the source map tells. */
static bool is_own_place(JSContext *ctx, JSValueConst function, int offset)
{
    static const PartType verdicts_part = {.size = sizeof(Table), .free = free_table};
    Engine *engine = engine_of(ctx);
    JSFunctionBytecode *code = code_of(function);
    const char *file = file_of(ctx, code);
    bool is_own = file && !strstr(file, "/node_modules/");
    Table *verdicts = is_own && engine->translates_places ? parts_get(&engine->parts, &verdicts_part) : NULL;
    int column = 0, line = verdicts ? real_find_line_num(code, (uint32_t)offset, &column) : 0;
    uint64_t key = verdicts ? hash_combine(hash_text(file), (uint64_t)line << 32 | (uint32_t)column) | 1 : 0;
    JS_FreeCString(ctx, file);
    const TableEntry *known = verdicts ? table_find(verdicts, key) : NULL;
    if (!verdicts || known)
        return known ? known->number : is_own;
    Bytes place = {0};
    is_own = stacks_place_at(ctx, function, offset, &place) && !strstr(bytes_text(&place), "/node_modules/");
    bytes_free(&place);
    TableEntry *entry = table_put(verdicts, key);
    if (entry)
        entry->number = is_own;
    return is_own;
}

/* Of the frames that it is offered from the top down, keeps the first of the program's, or else of a package's. */
typedef struct Nearest {
    JSValueConst function;
    int offset;
    bool is_own;
} Nearest;

static void offer_frame(JSContext *ctx, Nearest *nearest, JSValueConst function, int offset)
{
    const char *file = file_of(ctx, code_of(function));
    bool is_own = is_own_place(ctx, function, offset);
    if (is_own || (file && JS_IsUndefined(nearest->function)))
        *nearest = (Nearest){function, offset, is_own};
    JS_FreeCString(ctx, file);
}

bool values_place(JSContext *ctx, Bytes *place)
{
    Nearest nearest = {JS_UNDEFINED};
    for (const JSStackFrame *frame = ctx->rt->current_stack_frame; frame && !nearest.is_own; frame = frame->prev_frame)
        offer_frame(ctx, &nearest, frame->cur_func, offset_of(frame));
    return stacks_place_at(ctx, nearest.function, nearest.offset, place);
}

bool stacks_place_of_error(JSContext *ctx, JSValueConst error, Bytes *place)
{
    JSPropertyDescriptor stack;
    if (class_of(error) != JS_CLASS_ERROR || JS_GetOwnProperty(ctx, &stack, error, JS_ATOM_stack) <= 0)
        return false;
    const JSCFunctionDataRecord *getter =
        class_of(stack.getter) == JS_CLASS_C_FUNCTION_DATA ? object_of(stack.getter)->u.c_function_data_record : NULL;
    Nearest nearest = {JS_UNDEFINED};
    if (getter && getter->func == get_stack && !JS_IsUndefined(getter->data[LIMIT])) {
        const JSObject *frames = object_of(getter->data[FRAMES]);
        for (uint32_t at = 0; at < frames->u.array.count && !nearest.is_own; at += FRAME_SIZE)
            offer_frame(ctx, &nearest, frames->u.array.u.values[at],
                        JS_VALUE_GET_INT(frames->u.array.u.values[at + 1]));
    }
    bool found = stacks_place_at(ctx, nearest.function, nearest.offset, place);
    values_free(ctx, (JSValue[]){stack.value, stack.getter, stack.setter}, 3);
    return found;
}

const void *stacks_caller(JSContext *ctx)
{
    return ctx->rt->current_stack_frame->prev_frame;
}

bool stacks_is_running(JSContext *ctx, const void *call)
{
    const JSStackFrame *frame = ctx->rt->current_stack_frame;
    while (frame && frame != call)
        frame = frame->prev_frame;
    return frame;
}
