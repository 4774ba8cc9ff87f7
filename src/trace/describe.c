#include "trace/describe.h"

#include "engine/stacks.h"
#include "trace/recorder.h"

enum { LONGEST_STRING = 80, LONGEST_MESSAGE = 400, LONGEST_CHAIN = 32, MOST_LABELS = 50000 };

static void drop_exception(JSContext *ctx)
{
    JS_FreeValue(ctx, JS_GetException(ctx));
}

Shape describe_shape(const Heap *heap, JSValueConst value)
{
    JSClassID class = JS_GetClassID(value);
    Shape shape = 0;
    while (shape < SHAPE_OTHER && heap->classes[shape] != class)
        shape++;
    return shape;
}

static JSValue call(Heap *heap, Builtin builtin, JSValueConst self, int argc, JSValueConst *argv)
{
    heap->recorder->loop->muted++;
    JSValue result = JS_Call(heap->ctx, heap->builtins[builtin], self, argc, argv);
    heap->recorder->loop->muted--;
    if (!JS_IsException(result))
        return result;
    drop_exception(heap->ctx);
    return JS_UNDEFINED;
}

JSValue describe_call(Heap *heap, Builtin builtin, JSValueConst self)
{
    return call(heap, builtin, self, 0, NULL);
}

JSValue describe_own(Heap *heap, JSValueConst object, JSAtom key)
{
    JSPropertyDescriptor property;
    int found = JS_GetOwnProperty(heap->ctx, &property, object, key);
    if (found < 0)
        drop_exception(heap->ctx);
    if (found <= 0)
        return JS_UNINITIALIZED;
    values_free(heap->ctx, (JSValue[]){property.getter, property.setter}, 2);
    return property.flags & JS_PROP_GETSET ? JS_EXCEPTION : property.value;
}

JSValue describe_lookup(Heap *heap, JSValueConst object, const char *name)
{
    JSContext *ctx = heap->ctx;
    JSAtom key = JS_NewAtom(ctx, name);
    JSValue value = JS_UNINITIALIZED, holder = JS_DupValue(ctx, object);
    for (int i = 0; key && i < LONGEST_CHAIN && JS_IsObject(holder) && JS_IsUninitialized(value); i++) {
        Shape shape = describe_shape(heap, holder);
        if (shape == SHAPE_PROXY)
            break;
        /* A host's object may compute its own properties. */
        if (shape != SHAPE_OTHER || JS_IsFunction(ctx, holder))
            value = describe_own(heap, holder, key);
        JSValue prototype = JS_GetPrototype(ctx, holder);
        JS_FreeValue(ctx, holder);
        holder = prototype;
    }
    if (!key)
        drop_exception(ctx);
    JS_FreeAtom(ctx, key);
    JS_FreeValue(ctx, holder);
    return JS_IsUninitialized(value) || JS_IsException(value) ? JS_UNDEFINED : value;
}

/* Appends a primitive, or the start of it. */
static void append_primitive(Heap *heap, Bytes *text, JSValueConst value, int longest)
{
    JSContext *ctx = heap->ctx;
    if (JS_IsObject(value))
        return;
    if (JS_IsSymbol(value)) {
        JSAtom atom = JS_ValueToAtom(ctx, value);
        JSValue description = JS_AtomToString(ctx, atom);
        bytes_append_text(text, "Symbol(");
        append_primitive(heap, text, description, longest);
        bytes_append_text(text, ")");
        JS_FreeValue(ctx, description);
        JS_FreeAtom(ctx, atom);
        return;
    }
    JSValue start = call(heap, BUILTIN_START_OF, JS_UNDEFINED, 2, (JSValue[]){value, JS_NewInt32(ctx, longest)});
    size_t length;
    const char *bytes = JS_ToCStringLen(ctx, &length, start);
    if (bytes)
        bytes_append(text, bytes, length);
    else
        drop_exception(ctx);
    JS_FreeCString(ctx, bytes);
    JS_FreeValue(ctx, start);
}

static void append_property(Heap *heap, Bytes *text, JSValueConst object, const char *name, int longest)
{
    JSValue value = describe_lookup(heap, object, name);
    if (JS_IsString(value))
        append_primitive(heap, text, value, longest);
    JS_FreeValue(heap->ctx, value);
}

uint32_t describe_take_text(Heap *heap, Bytes *text)
{
    uint32_t number = recording_value(heap->recorder->recording, bytes_text(text), text->failed ? 0 : text->length);
    bytes_free(text);
    return number;
}

static FunctionLabel make_label(Heap *heap, JSValueConst function)
{
    Bytes name = {0}, place = {0};
    append_property(heap, &name, function, "name", LONGEST_STRING);
    stacks_place_of(heap->ctx, function, &place);
    FunctionLabel label = {
        describe_take_text(heap, &name),
        recording_text(heap->recorder->recording, bytes_text(&place), place.failed ? 0 : place.length)};
    bytes_free(&place);
    return label;
}

FunctionLabel heap_function_label(Heap *heap, JSValueConst function)
{
    if (!JS_IsObject(function) || JS_HasException(heap->ctx))
        return (FunctionLabel){0};
    JSValue code = values_code_of(function);
    if (JS_IsUndefined(code))
        return make_label(heap, function);

    /* The table holds a reference to the code, so that its address is not used again. Code holds none of the program's
     * objects. */
    uintptr_t address = (uintptr_t)JS_VALUE_GET_PTR(code);
    TableEntry *entry = table_find(&heap->labels, address);
    if (entry)
        return (FunctionLabel){(uint32_t)(entry->number >> 32), (uint32_t)entry->number};
    FunctionLabel label = make_label(heap, function);
    if (heap->labels.count < MOST_LABELS && (entry = table_put(&heap->labels, address))) {
        entry->number = (uint64_t)label.name << 32 | label.place;
        JS_DupValue(heap->ctx, code);
    }
    return label;
}

void describe_free_labels(Heap *heap)
{
    for (size_t i = 0; i < heap->labels.capacity; i++) {
        void *code = (void *)(uintptr_t)heap->labels.entries[i].key; // NOLINT(performance-no-int-to-ptr)
        if (code)
            JS_FreeValue(heap->ctx, JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, code));
    }
    table_free(&heap->labels);
}

uint64_t describe_inline(Heap *heap, JSValueConst value)
{
    if (JS_IsObject(value))
        return trace_value(VALUE_FUNCTION, heap_function_label(heap, value).name);
    Bytes text = {0};
    append_primitive(heap, &text, value, LONGEST_STRING);
    return trace_value(JS_IsString(value) ? VALUE_STRING : VALUE_PLAIN, describe_take_text(heap, &text));
}

bool describe_class(Heap *heap, JSValueConst object, Bytes *name)
{
    JSContext *ctx = heap->ctx;
    if (describe_shape(heap, object) == SHAPE_PROXY) {
        bytes_append_text(name, "Proxy");
        return false;
    }
    JSValue prototype = JS_GetPrototype(ctx, object);
    JSValue constructor = describe_lookup(heap, prototype, "constructor");
    size_t start = name->length;
    append_property(heap, name, constructor, "name", LONGEST_STRING);
    if (name->length == start)
        bytes_append_text(name, "Object");
    bool is_plain = JS_IsNull(prototype) || JS_SameValue(ctx, prototype, heap->builtins[BUILTIN_OBJECT_PROTOTYPE]);
    bool is_own = is_plain || heap_function_label(heap, constructor).place != 0;
    values_free(ctx, (JSValue[]){prototype, constructor}, 2);
    return is_own;
}

uint32_t heap_error_text(Heap *heap, JSValueConst error)
{
    Bytes text = {0};
    if (JS_IsObject(error)) {
        describe_class(heap, error, &text);
        size_t name_length = text.length;
        bytes_append_text(&text, ": ");
        append_property(heap, &text, error, "message", LONGEST_MESSAGE);
        if (text.length == name_length + strlen(": "))
            text.length = name_length;
    } else {
        append_primitive(heap, &text, error, LONGEST_MESSAGE);
    }
    return describe_take_text(heap, &text);
}
