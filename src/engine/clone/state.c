#include "engine/clone/state.h"

#include <stdlib.h>

#include "engine/library.h"

const char *const error_names[ERROR_NAME_COUNT] = {"Error",       "EvalError", "RangeError", "ReferenceError",
                                                   "SyntaxError", "TypeError", "URIError"};

/* The intrinsics in order, then an object of each of `sampled_kinds`, then a proxy. */
static const char intrinsics_source[] =
    "const getter = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get;"
    "[Object, false.valueOf, 0..valueOf, ''.valueOf, BigInt, 0n.valueOf, 0n.toString, (n) => -n,"
    " Date.prototype.getTime, RegExp, Map, Map.prototype.forEach, Map.prototype.set,"
    " Set, Set.prototype.forEach, Set.prototype.add, WeakSet, WeakSet.prototype.add, WeakSet.prototype.has,"
    " ArrayBuffer, getter(ArrayBuffer, 'resizable'), getter(ArrayBuffer, 'maxByteLength'),"
    " DataView, getter(DataView, 'buffer'), getter(DataView, 'byteOffset'), getter(DataView, 'byteLength'),"
    " getter(Object.getPrototypeOf(Uint8Array), 'byteLength'),"
    " Object(false), Object(0), Object(''), Object(0n), new Date(0), new RegExp(), new Map(), new Set(), new Error(),"
    " new ArrayBuffer(0), new SharedArrayBuffer(0), new DataView(new ArrayBuffer(0)), new Proxy({}, {})]";

static const ObjectKind sampled_kinds[] = {
    {TAG_BOXED, INTRINSIC_BOOLEAN_VALUE},
    {TAG_BOXED, INTRINSIC_NUMBER_VALUE},
    {TAG_BOXED, INTRINSIC_STRING_VALUE},
    {TAG_BOXED, INTRINSIC_BIGINT_VALUE},
    {TAG_DATE},
    {TAG_REGEXP},
    {TAG_MAP},
    {TAG_SET},
    {TAG_ERROR},
    {TAG_BUFFER},
    {TAG_SHARED},
    {TAG_VIEW, VIEW_DATA},
};

enum { MOST_SPARES = 2, MOST_SPARE_BYTES = 1 << 20, SMALL_TABLE = 64 };

static void memory_free(Memory *memory)
{
    bytes_free(&memory->objects);
    bytes_free(&memory->strings);
    bytes_free(&memory->keys);
    table_free(&memory->numbers);
    free(memory);
}

Memory *memory_take(CloneState *state)
{
    Memory *memory = state->spares;
    if (memory) {
        state->spares = memory->next_spare;
        state->spare_count--;
    } else if (!(memory = calloc(1, sizeof(Memory)))) {
        JS_ThrowOutOfMemory(state->ctx);
    }
    return memory;
}

void memory_return(CloneState *state, Memory *memory)
{
    values_free(state->ctx, BYTES_ITEMS(&memory->objects, JSValue), BYTES_COUNT(&memory->objects, JSValue));
    values_free(state->ctx, BYTES_ITEMS(&memory->strings, JSValue), BYTES_COUNT(&memory->strings, JSValue));
    for (size_t i = 0; i < BYTES_COUNT(&memory->keys, JSAtom); i++)
        JS_FreeAtom(state->ctx, BYTES_ITEMS(&memory->keys, JSAtom)[i]);
    Table *numbers = &memory->numbers;
    bool is_large = memory->objects.capacity + memory->strings.capacity + memory->keys.capacity > MOST_SPARE_BYTES;
    /* Clearing a table costs its whole size, which a small message should not pay. */
    bool is_sparse = numbers->count && numbers->capacity > SMALL_TABLE + numbers->count * 8;
    if (is_large || is_sparse || state->spare_count == MOST_SPARES) {
        memory_free(memory);
        return;
    }
    memory->objects.length = memory->strings.length = memory->keys.length = 0;
    table_empty(numbers);
    memory->next_spare = state->spares;
    state->spares = memory;
    state->spare_count++;
}

static void free_intrinsics(CloneState *state)
{
    for (size_t i = 0; i < INTRINSIC_COUNT; i++) {
        JS_FreeValue(state->ctx, state->intrinsics[i]);
        state->intrinsics[i] = JS_UNDEFINED;
    }
    JS_FreeValue(state->ctx, state->collector);
    state->collector = JS_UNDEFINED;
}

static void close_state(void *part)
{
    CloneState *state = part;
    if (!state->ctx)
        return;
    free_intrinsics(state);
    JS_FreeValue(state->ctx, state->object_prototype);
    JS_FreeAtom(state->ctx, state->length);
    for (size_t i = 0; i < MARK_COUNT; i++)
        JS_FreeValue(state->ctx, state->marked[i]);
    while (state->spares)
        memory_free(memory_take(state));
}

static const PartType state_type = {sizeof(CloneState), close_state};

/* The C interface names a well-known symbol only in a list of properties, so this defines one and looks. */
static JSAtom tag_atom(JSContext *ctx, JSValueConst empty)
{
    static const JSCFunctionListEntry tag = JS_PROP_INT32_DEF("[Symbol.toStringTag]", 0, 0);
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_SetPropertyFunctionList(ctx, empty, &tag, 1) ||
        JS_GetOwnPropertyNames(ctx, &names, &count, empty, JS_GPN_SYMBOL_MASK))
        return JS_ATOM_NULL;
    JSAtom atom = names[0].atom; /* Well-known symbols are not counted. */
    JS_FreePropertyEnum(ctx, names, count);
    return atom;
}

CloneState *clone_state(JSContext *ctx)
{
    CloneState *state = engine_part(ctx, &state_type);
    if (!state || state->ctx)
        return state;
    JSValue object = JS_NewObject(ctx), array = JS_NewArray(ctx);
    if (!JS_IsException(object) && !JS_IsException(array) && (state->tag = tag_atom(ctx, object))) {
        state->ctx = engine_of(ctx)->ctx;
        state->object_class = JS_GetClassID(object);
        state->array_class = JS_GetClassID(array);
        state->object_prototype = JS_GetClassProto(state->ctx, state->object_class);
        state->length = JS_NewAtom(ctx, "length");
    }
    JS_FreeValue(ctx, object);
    JS_FreeValue(ctx, array);
    return state->ctx ? state : NULL;
}

static JSValue collect(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Bytes *values = clone_state(ctx)->collected;
    bool with_keys = JS_ToBool(ctx, self);
    JSValue *room = bytes_extend(values, (with_keys ? 2 : 1) * sizeof(JSValue));
    if (!room)
        return JS_ThrowOutOfMemory(ctx);
    if (with_keys)
        *room++ = JS_DupValue(ctx, argv[1]);
    *room = JS_DupValue(ctx, argv[0]);
    return JS_UNDEFINED;
}

/* Takes `sample`. */
static bool learn_kind(CloneState *state, JSValue sample, ObjectKind kind)
{
    if (JS_IsException(sample))
        return false;
    state->kinds[JS_GetClassID(sample)] = kind;
    JS_FreeValue(state->ctx, sample);
    return true;
}

static JSValue evaluate_intrinsics(JSContext *ctx)
{
    JSContext *pristine = JS_NewContextRaw(JS_GetRuntime(ctx));
    if (!pristine)
        return JS_ThrowOutOfMemory(ctx);
    JS_SetContextOpaque(pristine, JS_GetContextOpaque(ctx));
    bool failed = JS_AddIntrinsicBaseObjects(pristine) || JS_AddIntrinsicEval(pristine) ||
                  JS_AddIntrinsicDate(pristine) || JS_AddIntrinsicRegExp(pristine) || JS_AddIntrinsicMapSet(pristine) ||
                  JS_AddIntrinsicTypedArrays(pristine) || JS_AddIntrinsicProxy(pristine);
    JSValue list = failed ? JS_EXCEPTION
                          : JS_Eval(pristine, intrinsics_source, sizeof(intrinsics_source) - 1, "clone",
                                    JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_STRICT);
    JS_FreeContext(pristine);
    return list;
}

static bool load_intrinsics(CloneState *state)
{
    if (state->has_intrinsics)
        return true;
    JSContext *ctx = state->ctx;
    JSValue list = evaluate_intrinsics(ctx);
    if (JS_IsException(list))
        return false;
    for (uint32_t i = 0; i < INTRINSIC_COUNT; i++)
        state->intrinsics[i] = JS_GetPropertyUint32(ctx, list, i);
    for (uint32_t i = 0; i < COUNT_OF(sampled_kinds); i++)
        learn_kind(state, JS_GetPropertyUint32(ctx, list, INTRINSIC_COUNT + i), sampled_kinds[i]);
    JSValue proxy = JS_GetPropertyUint32(ctx, list, INTRINSIC_COUNT + COUNT_OF(sampled_kinds));
    state->proxy_class = JS_GetClassID(proxy);
    JS_FreeValue(ctx, proxy);
    JS_FreeValue(ctx, list);

    state->collector = JS_NewCFunction(ctx, collect, "collect", 2);
    bool loaded = !JS_IsException(state->collector);
    JSValue no_elements[] = {JS_NewInt32(ctx, 0), JS_UNDEFINED, JS_UNDEFINED};
    for (int type = 0; loaded && type < VIEW_DATA; type++)
        loaded = learn_kind(state, JS_NewTypedArray(ctx, 3, no_elements, type), (ObjectKind){TAG_VIEW, type});
    if (!loaded)
        free_intrinsics(state);
    return state->has_intrinsics = loaded;
}

bool clone_kind_of(CloneState *state, JSValueConst object, ObjectKind *kind)
{
    JSClassID id = JS_GetClassID(object);
    if (id == state->object_class)
        *kind = (ObjectKind){TAG_OBJECT};
    else if (id == state->array_class)
        *kind = (ObjectKind){TAG_ARRAY};
    else if (load_intrinsics(state))
        *kind = id < BUILTIN_CLASS_LIMIT ? state->kinds[id] : (ObjectKind){TAG_UNDEFINED};
    else
        return false;
    return true;
}

JSValue intrinsic_call(CloneState *state, Intrinsic function, JSValueConst self, int argc, JSValueConst *argv)
{
    return load_intrinsics(state) ? JS_Call(state->ctx, state->intrinsics[function], self, argc, argv) : JS_EXCEPTION;
}

JSValue intrinsic_naturalize(CloneState *state, JSValue object)
{
    if (JS_IsException(object))
        return object;
    JSValue prototype = JS_GetClassProto(state->ctx, JS_GetClassID(object));
    int result = JS_SetPrototype(state->ctx, object, prototype);
    JS_FreeValue(state->ctx, prototype);
    if (result >= 0)
        return object;
    JS_FreeValue(state->ctx, object);
    return JS_EXCEPTION;
}

JSValue intrinsic_construct(CloneState *state, Intrinsic constructor, int argc, JSValueConst *argv)
{
    if (!load_intrinsics(state))
        return JS_EXCEPTION;
    return JS_CallConstructor(state->ctx, state->intrinsics[constructor], argc, argv);
}

bool intrinsic_collect(CloneState *state, JSValueConst collection, Tag tag, Bytes *values)
{
    state->collected = values;
    JSValue arguments[] = {state->collector, JS_NewBool(state->ctx, tag == TAG_MAP)};
    Intrinsic each = tag == TAG_MAP ? INTRINSIC_MAP_EACH : INTRINSIC_SET_EACH;
    return !JS_IsException(intrinsic_call(state, each, collection, 2, arguments));
}

static bool read_size(CloneState *state, Intrinsic getter, JSValueConst view, size_t *size)
{
    uint32_t number;
    bool read = !JS_ToUint32(state->ctx, &number, intrinsic_call(state, getter, view, 0, NULL));
    *size = number;
    return read;
}

JSValue view_buffer(CloneState *state, JSValueConst view, int type, size_t *offset, size_t *length,
                    size_t *element_size)
{
    *element_size = 1;
    if (type == VIEW_DATA) {
        bool is_in_bounds = read_size(state, INTRINSIC_DATA_VIEW_OFFSET, view, offset) &&
                            read_size(state, INTRINSIC_DATA_VIEW_LENGTH, view, length);
        return is_in_bounds ? intrinsic_call(state, INTRINSIC_DATA_VIEW_BUFFER, view, 0, NULL) : JS_EXCEPTION;
    }
    /* The C interface gives the length that the view had before its buffer was resized. */
    if (!read_size(state, INTRINSIC_TYPED_ARRAY_LENGTH, view, length))
        return JS_EXCEPTION;
    return JS_GetTypedArrayBuffer(state->ctx, view, offset, NULL, element_size);
}

bool clone_refuse(JSContext *ctx, const char *message)
{
    JSValue text = JS_NewString(ctx, message);
    if (!JS_IsException(text))
        JS_FreeValue(ctx, library_call(ctx, CLONE_LIBRARY, "refuse", 1, &text));
    JS_FreeValue(ctx, text);
    return false;
}

int clone_mark(JSContext *ctx, JSValueConst object, CloneMark mark)
{
    CloneState *state = clone_state(ctx);
    if (!state || !JS_IsObject(object))
        return state ? 0 : -1;
    JSValue *marked = &state->marked[mark];
    if (!JS_IsObject(*marked) && JS_IsException(*marked = intrinsic_construct(state, INTRINSIC_WEAK_SET, 0, NULL)))
        return -1;
    JSValue result = intrinsic_call(state, INTRINSIC_WEAK_SET_ADD, *marked, 1, &object);
    JS_FreeValue(ctx, result);
    return JS_IsException(result) ? -1 : 0;
}

int clone_is_marked(JSContext *ctx, JSValueConst object, CloneMark mark)
{
    CloneState *state = clone_state(ctx);
    if (!state || !JS_IsObject(state->marked[mark]))
        return state ? 0 : -1;
    return JS_ToBool(ctx, intrinsic_call(state, INTRINSIC_WEAK_SET_HAS, state->marked[mark], 1, &object));
}
