#include "trace/heap.h"

#include "engine/weak.h"
#include "trace/describe.h"
#include "trace/recorder.h"

enum {
    MOST_ENTRIES = 10,
    DEEPEST = 4,
    /* The last of the collections are kept for the ends of operations. */
    KEPT_COLLECTIONS = 50,
    MOST_COLLECTIONS = 70,
    /* Listing an object's keys takes time in proportion, so one with many rests a scan for each so many. */
    KEYS_PER_SCAN = 64,
};

/* The built-ins in the order of Builtin, and then a sample of each Shape. */
static const char samples[] =
    "((getter = (object, name) => Object.getOwnPropertyDescriptor(object, name).get) => ["
    "(value, length) => {"
    "  if (typeof value === 'bigint') return -1e70 < value && value < 1e70 ? value + 'n' : '…n';"
    "  const text = '' + value;"
    "  if (text.length <= length) return text;"
    "  let start = '';"
    "  for (let index = 0; index < length; index++) start += text[index];"
    "  return start + '…';"
    "},"
    "Map.prototype.entries, new Map().entries().next, getter(Map.prototype, 'size'),"
    "Set.prototype.entries, new Set().entries().next, getter(Set.prototype, 'size'),"
    "Object.prototype,"
    "{}, [], new Error(), new Map(), new Set(), Promise.resolve(), new Proxy({}, {}),"
    "() => {}, async () => {}, function* () {}, async function* () {}])()";

bool heap_init(Heap *heap, Recorder *recorder)
{
    JSContext *ctx = recorder->loop->ctx;
    *heap = (Heap){.recorder = recorder, .ctx = ctx, .collections_left = MOST_COLLECTIONS};
    JSValue list = JS_Eval(ctx, samples, strlen(samples), "rondo:trace", JS_EVAL_TYPE_GLOBAL);
    if (JS_IsException(list))
        return false;
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++)
        heap->builtins[i] = JS_GetPropertyUint32(ctx, list, i);
    for (uint32_t i = 0; i < SHAPE_OTHER; i++) {
        JSValue sample = JS_GetPropertyUint32(ctx, list, BUILTIN_COUNT + i);
        heap->classes[i] = JS_GetClassID(sample);
        JS_FreeValue(ctx, sample);
    }
    JS_FreeValue(ctx, list);
    return true;
}

void heap_free(Heap *heap)
{
    values_free(heap->ctx, heap->builtins, BUILTIN_COUNT);
    for (size_t i = 0; i < heap->count; i++)
        JS_FreeValue(heap->ctx, heap->objects[i].reference);
    describe_free_labels(heap);
}

/* --- Which objects are watched. --- */

static void forget(Heap *heap, Watched *object)
{
    recorder_add(heap->recorder, EVENT_FREED, RECORDER_FIELDS(object->number));
    JS_FreeValue(heap->ctx, object->reference);
    heap->count--;
    memmove(object, object + 1, (size_t)(heap->objects + heap->count - object) * sizeof *object);
}

/* Makes room for what a variable holds, at the cost of the object that has been out of sight the longest. */
static void make_room(Heap *heap)
{
    Watched *oldest = heap->objects;
    for (size_t i = 1; i < heap->count; i++) {
        if (heap->objects[i].rooted < oldest->rooted)
            oldest = &heap->objects[i];
    }
    if (oldest->rooted < heap->scan)
        forget(heap, oldest);
}

static Watched *watch(Heap *heap, JSValueConst value, uint32_t depth)
{
    for (size_t i = 0; i < heap->count; i++) {
        if (heap->objects[i].address == JS_VALUE_GET_PTR(value))
            return &heap->objects[i];
    }
    if (heap->count == HEAP_OBJECTS && depth == 0)
        make_room(heap);
    if (heap->count == HEAP_OBJECTS || depth > DEEPEST)
        return NULL;
    JSValue reference = weak_new(heap->ctx, value);
    if (JS_IsException(reference)) {
        JS_FreeValue(heap->ctx, JS_GetException(heap->ctx));
        return NULL;
    }
    heap->objects[heap->count] = (Watched){reference, JS_VALUE_GET_PTR(value), ++heap->last_number, depth};
    return &heap->objects[heap->count++];
}

/* An object that is not followed shows as the name of its class. */
static uint64_t unwatched(Heap *heap, JSValueConst object)
{
    Bytes name = {0};
    describe_class(heap, object, &name);
    bytes_append_text(&name, " {…}");
    return trace_value(VALUE_PLAIN, describe_take_text(heap, &name));
}

static uint64_t encode(Heap *heap, JSValueConst value, uint32_t depth)
{
    if (!JS_IsObject(value) || JS_IsFunction(heap->ctx, value))
        return describe_inline(heap, value);
    Watched *object = watch(heap, value, depth);
    if (!object)
        return unwatched(heap, value);
    if (depth == 0)
        object->rooted = heap->scan;
    if (depth < object->depth)
        object->depth = depth;
    return trace_value(VALUE_OBJECT, object->number);
}

/* --- What is in one. --- */

enum { FIELD_NUMBER, FIELD_TITLE, FIELD_LEFT_OUT, FIELD_ENTRIES };

typedef struct Contents {
    Heap *heap;
    uint32_t depth; /* That of what it holds. */
    size_t total;   /* How many entries it has, shown or not. */
    uint64_t fields[FIELD_ENTRIES + 2 * MOST_ENTRIES];
    size_t count;
} Contents;

static uint64_t word(Heap *heap, const char *text)
{
    return trace_value(VALUE_PLAIN, recording_value(heap->recorder->recording, text, strlen(text)));
}

static bool has_room(const Contents *contents)
{
    return contents->count < COUNT_OF(contents->fields);
}

static void add(Contents *contents, uint64_t key, uint64_t value)
{
    contents->fields[contents->count++] = key;
    contents->fields[contents->count++] = value;
}

static void add_property(Contents *contents, JSValueConst object, JSAtom key)
{
    Heap *heap = contents->heap;
    const char *name = JS_AtomToCString(heap->ctx, key);
    JSValue value = name ? describe_own(heap, object, key) : JS_UNINITIALIZED;
    if (JS_IsException(value)) {
        add(contents, word(heap, name), word(heap, "(accessor)"));
    } else if (!JS_IsUninitialized(value) && name[0] != '<') { /* The engine's `<brand>` goes with private methods. */
        /* The environment holds secrets, and traces get shared. */
        bool is_secret = JS_IsObject(value) && strcmp(name, "env") == 0;
        add(contents, word(heap, name), is_secret ? unwatched(heap, value) : encode(heap, value, contents->depth));
    } else {
        contents->total--;
    }
    JS_FreeValue(heap->ctx, value);
    JS_FreeCString(heap->ctx, name);
}

static void add_properties(Contents *contents, JSValueConst object)
{
    JSPropertyEnum *keys;
    uint32_t count;
    int flags = JS_GPN_STRING_MASK | JS_GPN_PRIVATE_MASK | JS_GPN_ENUM_ONLY;
    if (JS_GetOwnPropertyNames(contents->heap->ctx, &keys, &count, object, flags) < 0)
        return;
    contents->total += count;
    for (uint32_t i = 0; i < count && has_room(contents); i++)
        add_property(contents, object, keys[i].atom);
    JS_FreePropertyEnum(contents->heap->ctx, keys, count);
}

static size_t to_size(JSContext *ctx, JSValueConst number)
{
    uint32_t size = 0;
    JS_ToUint32(ctx, &size, number);
    return size;
}

static void add_elements(Contents *contents, JSValueConst array)
{
    JSContext *ctx = contents->heap->ctx;
    size_t length = contents->total = to_size(ctx, describe_lookup(contents->heap, array, "length"));
    for (uint32_t i = 0; i < length && i < MOST_ENTRIES; i++)
        add_property(contents, array, JS_NewAtomUInt32(ctx, i));
}

/* `first` is the first of a collection's three built-ins. */
static void add_entries(Contents *contents, JSValueConst collection, Builtin first)
{
    Heap *heap = contents->heap;
    JSContext *ctx = heap->ctx;
    contents->total = to_size(ctx, describe_call(heap, first + 2, collection));
    JSValue iterator = describe_call(heap, first, collection);
    for (size_t i = 0; i < contents->total && has_room(contents); i++) {
        JSValue result = describe_call(heap, first + 1, iterator);
        JSValue pair = describe_lookup(heap, result, "value");
        if (JS_IsObject(pair)) {
            JSValue key = JS_GetPropertyUint32(ctx, pair, 0), value = JS_GetPropertyUint32(ctx, pair, 1);
            uint64_t label = first == BUILTIN_MAP_ENTRIES ? encode(heap, key, contents->depth) : 0;
            add(contents, label, encode(heap, value, contents->depth));
            values_free(ctx, (JSValue[]){key, value}, 2);
        }
        values_free(ctx, (JSValue[]){result, pair}, 2);
    }
    JS_FreeValue(ctx, iterator);
}

static void add_value(Contents *contents, const char *key, JSValue value)
{
    contents->total++;
    add(contents, word(contents->heap, key), encode(contents->heap, value, contents->depth));
    JS_FreeValue(contents->heap->ctx, value);
}

static void add_contents(Contents *contents, JSValueConst object, Shape shape, bool is_own)
{
    JSContext *ctx = contents->heap->ctx;
    if (shape == SHAPE_ARRAY) {
        add_elements(contents, object);
    } else if (shape == SHAPE_MAP || shape == SHAPE_SET) {
        add_entries(contents, object, shape == SHAPE_MAP ? BUILTIN_MAP_ENTRIES : BUILTIN_SET_ENTRIES);
    } else if (shape == SHAPE_PROMISE && JS_PromiseState(ctx, object) == JS_PROMISE_PENDING) {
        contents->total++;
        add(contents, word(contents->heap, "pending"), word(contents->heap, "…"));
    } else if (shape == SHAPE_PROMISE) {
        bool is_fulfilled = JS_PromiseState(ctx, object) == JS_PROMISE_FULFILLED;
        add_value(contents, is_fulfilled ? "fulfilled" : "rejected", JS_PromiseResult(ctx, object));
    } else if (shape == SHAPE_ERROR) {
        add_value(contents, "message", describe_lookup(contents->heap, object, "message"));
        add_properties(contents, object);
    } else if (shape == SHAPE_OBJECT && is_own) {
        add_properties(contents, object);
    }
}

static void report(Heap *heap, Watched *watched, JSValueConst object)
{
    Contents contents = {.heap = heap, .depth = watched->depth + 1, .count = FIELD_ENTRIES};
    Bytes title = {0};
    Shape shape = describe_shape(heap, object);
    add_contents(&contents, object, shape, describe_class(heap, object, &title));
    if (shape == SHAPE_OBJECT)
        watched->resting = heap->scan + contents.total / KEYS_PER_SCAN;
    contents.fields[FIELD_NUMBER] = watched->number;
    contents.fields[FIELD_TITLE] = describe_take_text(heap, &title);
    contents.fields[FIELD_LEFT_OUT] = contents.total - (contents.count - FIELD_ENTRIES) / 2;
    watched->holds_others = false;
    for (size_t i = FIELD_ENTRIES; i < contents.count; i++)
        watched->holds_others |= (contents.fields[i] & VALUE_OBJECT) >= VALUE_FUNCTION;
    uint64_t hash = hash_bytes(contents.fields, contents.count * sizeof(uint64_t));
    if (hash != watched->hash)
        recorder_add(heap->recorder, EVENT_OBJECT, contents.fields, contents.count);
    watched->hash = hash;
}

/* --- Scans. --- */

static void forget_the_dead(Heap *heap)
{
    for (size_t i = heap->count; i-- > 0;) {
        JSValue object = weak_get(heap->ctx, heap->objects[i].reference);
        if (!JS_IsObject(object))
            forget(heap, &heap->objects[i]);
        JS_FreeValue(heap->ctx, object);
    }
}

void heap_begin_scan(Heap *heap)
{
    heap->scan++;
    forget_the_dead(heap);
}

uint64_t heap_root(Heap *heap, JSValueConst value)
{
    return encode(heap, value, 0);
}

void heap_end_scan(Heap *heap)
{
    /* The list grows as objects turn out to hold others. */
    for (size_t i = 0; i < heap->count; i++) {
        JSValue object = weak_get(heap->ctx, heap->objects[i].reference);
        if (JS_IsObject(object) && heap->objects[i].resting <= heap->scan)
            report(heap, &heap->objects[i], object);
        JS_FreeValue(heap->ctx, object);
    }
    JS_FreeValue(heap->ctx, JS_GetException(heap->ctx));
}

void heap_collect(Heap *heap)
{
    if (heap->count && heap->collections_left > 0) {
        heap->collections_left--;
        JS_RunGC(JS_GetRuntime(heap->ctx));
    }
}

void heap_collect_dropped(Heap *heap)
{
    for (size_t i = 0; i < heap->count && heap->collections_left > KEPT_COLLECTIONS; i++) {
        if (heap->objects[i].holds_others && heap->objects[i].rooted + 1 == heap->scan) {
            heap_collect(heap);
            forget_the_dead(heap);
            return;
        }
    }
}
