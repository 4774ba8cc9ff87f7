/* Making objects and adding their properties. The engine changes a shape in place while one object has it, so the steps
 * to a shape are lost, and each instance of a class builds and owns its own. Steps that are taken twice are kept here,
 * until the next collection, and instances share. */
#include <stdlib.h>

#include "engine/fast/properties.h"
#include "engine/heap.h"

enum {
    ROOT_BITS = 8,
    STEP_BITS = 11,
    STEP_SLOTS = 1 << STEP_BITS,
    MOST_STEPS = STEP_SLOTS * 2 / 3,
    /* A larger object is likely a table, and keeping a step copies the shape. */
    MOST_PROPERTIES = 64,
    FEW_PROPERTIES = 4,
};

typedef struct ShapeStep {
    JSShape *from, *to;
} ShapeStep;

typedef struct KeptShapes {
    size_t count;
    JSShape *roots[1 << ROOT_BITS]; /* The empty shape of a prototype. */
    ShapeStep naming;
    uint8_t seen[STEP_SLOTS]; /* Some bits of the last step that was missing at each slot. */
    ShapeStep slots[STEP_SLOTS];
} KeptShapes;

/* NULL in a bare runtime, if memory ran out, or while the first realm is made, since nothing of that is made twice. */
static KeptShapes *shapes_of(const JSContext *ctx)
{
    Engine *engine = ctx->rt->user_opaque;
    if (js_unlikely(!engine))
        return NULL;
    if (js_unlikely(!engine->shapes) && engine->ctx)
        engine->shapes = calloc(1, sizeof(KeptShapes));
    return engine->shapes;
}

static void drop_shape(JSRuntime *rt, JSShape *shape)
{
    if (shape)
        real_js_free_shape(rt, shape);
}

void heap_forget_shapes(Engine *engine)
{
    KeptShapes *kept = engine->shapes;
    if (!kept)
        return;
    engine->shapes = NULL;
    for (size_t i = 0; i < COUNT_OF(kept->roots); i++)
        drop_shape(engine->rt, kept->roots[i]);
    for (size_t i = 0; i < STEP_SLOTS; i++) {
        drop_shape(engine->rt, kept->slots[i].from);
        drop_shape(engine->rt, kept->slots[i].to);
    }
    drop_shape(engine->rt, kept->naming.from);
    drop_shape(engine->rt, kept->naming.to);
    free(kept);
}

/* Whether the engine sets up nothing for an instance. */
static bool is_plain_class(const JSRuntime *rt, JSClassID class)
{
    return class == JS_CLASS_OBJECT || class == JS_CLASS_BYTECODE_FUNCTION ||
           (class >= JS_CLASS_PROMISE && !rt->class_array[class].exotic);
}

/* The object gets room for properties only with its first. Promises, timers and the like never have one. */
JSValue hook_JS_NewObjectProtoClass(JSContext *ctx, JSValue prototype, JSClassID class)
{
    JSRuntime *rt = ctx->rt;
    KeptShapes *kept = shapes_of(ctx);
    if (!kept || !is_plain_class(rt, class) || rt->malloc_state.malloc_size > rt->malloc_gc_threshold)
        return JS_NewObjectProtoClass(ctx, prototype, class);
    const JSObject *parent = JS_IsObject(prototype) ? object_of(prototype) : NULL;
    JSShape **root = &kept->roots[(uint32_t)(uintptr_t)parent * 0x9e3779b1U >> (32 - ROOT_BITS)];
    if (js_unlikely(!*root || (*root)->proto != parent)) {
        JSValue first = JS_NewObjectProtoClass(ctx, prototype, class);
        if (!JS_IsException(first)) {
            JSShape *previous = *root;
            (*root = object_of(first)->shape)->header.ref_count++;
            drop_shape(rt, previous);
        }
        return first;
    }
    JSObject *object = hook_js_malloc(ctx, sizeof *object);
    if (js_unlikely(!object))
        return JS_EXCEPTION;
    *object = (JSObject){.__gc_ref_count = 1, .extensible = true, .class_id = (uint16_t) class, .shape = *root};
    (*root)->header.ref_count++;
    struct list_head *all = &rt->gc_obj_list, *link = &object->header.link;
    link->prev = all->prev;
    link->next = all;
    link->prev->next = link;
    all->prev = link;
    return JS_MKPTR(JS_TAG_OBJECT, object);
}

JSValue values_new_instance(JSContext *ctx, JSValueConst prototype, JSClassID class)
{
    return hook_JS_NewObjectProtoClass(ctx, prototype, class);
}

static JSProperty *take_step(JSContext *ctx, JSObject *object, JSShape *to)
{
    JSShape *from = object->shape;
    size_t room = (size_t)to->prop_size;
    if (to->prop_size != from->prop_size && js_malloc_usable_size(ctx, object->prop) < room * sizeof(JSProperty)) {
        /* The engine would grow it by halves, which is eight moves on the way to forty properties. */
        room = room > FEW_PROPERTIES ? 2 * room + 1 : FEW_PROPERTIES;
        JSProperty *moved = js_realloc(ctx, object->prop, room * sizeof(JSProperty));
        if (!moved)
            return NULL;
        object->prop = moved;
    }
    from->header.ref_count--; /* The step holds another. */
    to->header.ref_count++;
    object->shape = to;
    return &object->prop[to->prop_count - 1];
}

static JSProperty *keep_step(JSContext *ctx, JSObject *object, JSAtom name, int flags, ShapeStep *step)
{
    JSShape *from = object->shape;
    from->header.ref_count++;
    JSProperty *property = real_add_property(ctx, object, name, flags);
    if (!property) {
        real_js_free_shape(ctx->rt, from);
        return NULL;
    }
    object->shape->header.ref_count++;
    *step = (ShapeStep){from, object->shape};
    shapes_of(ctx)->count++;
    return property;
}

JSProperty *hook_add_property(JSContext *ctx, JSObject *object, JSAtom name, int flags)
{
    const JSShape *from = object->shape;
    if (!object->prop && !(object->prop = hook_js_malloc(ctx, (size_t)from->prop_size * sizeof(JSProperty))))
        return NULL;
    KeptShapes *steps = shapes_of(ctx);
    if (!steps || !from->is_hashed || from->prop_count >= MOST_PROPERTIES || atom_is_index(name))
        return real_add_property(ctx, object, name, flags);
    uint32_t hash = (from->hash + name) * 0x9e3779b1U, first = hash >> (32 - STEP_BITS), slot = first;
    for (; steps->slots[slot].from; slot = (slot + 1) % STEP_SLOTS) {
        if (steps->slots[slot].from != from)
            continue;
        JSShape *to = steps->slots[slot].to;
        const JSShapeProperty *added = rows_of(to) + from->prop_count;
        if (added->atom == name && added->flags == (unsigned)flags)
            return take_step(ctx, object, to);
    }
    uint8_t mark = (uint8_t)(hash >> 12) | 1;
    if (steps->seen[first] == mark && steps->count < MOST_STEPS)
        return keep_step(ctx, object, name, flags, &steps->slots[slot]);
    steps->seen[first] = mark;
    return real_add_property(ctx, object, name, flags);
}

static int add_value(JSContext *ctx, JSObject *object, JSAtom name, JSValue value, int flags)
{
    JSProperty *property = hook_add_property(ctx, object, name, flags);
    if (js_unlikely(!property)) {
        JS_FreeValue(ctx, value);
        return -1;
    }
    slot_put(&property->u.value, value);
    return true;
}

/* Every closure, and each of a promise's two resolvers, gets a `length` and a `name`. Those two steps are kept as one.
 */
void hook_js_function_set_properties(JSContext *ctx, JSValue function, JSAtom name, int length)
{
    JSObject *object = object_of(function);
    KeptShapes *kept = shapes_of(ctx);
    JSShape *from = object->shape;
    if (!kept || object->prop || from->proto != object_of(ctx->function_proto)) {
        real_js_function_set_properties(ctx, function, name, length);
    } else if (from == kept->naming.from &&
               (object->prop = hook_js_malloc(ctx, (size_t)kept->naming.to->prop_size * sizeof(JSProperty)))) {
        from->header.ref_count--;
        (object->shape = kept->naming.to)->header.ref_count++;
        slot_put(&object->prop[0].u.value, word_of(JS_TAG_INT, length));
        slot_put(&object->prop[1].u.value, JS_AtomToString(ctx, name));
    } else {
        from->header.ref_count++;
        real_js_function_set_properties(ctx, function, name, length);
        if (kept->naming.from || object->shape->prop_count != 2) {
            drop_shape(ctx->rt, from);
            return;
        }
        object->shape->header.ref_count++;
        kept->naming = (ShapeStep){from, object->shape};
    }
}

/* Whether it is the one just past the end of a plain array that may grow. Its first property is `length`. */
static bool is_next_element(JSValueConst target, JSAtom name)
{
    const JSObject *array = object_of(target);
    if (!atom_is_index(name) || class_of(target) != JS_CLASS_ARRAY || !array->fast_array || !array->extensible ||
        array->is_std_array_prototype)
        return false;
    const JSValue *length = &array->prop[0].u.value;
    uint32_t index = name & INT32_MAX;
    return index == array->u.array.count && length->tag == JS_TAG_INT && (uint32_t)length->u.int32 == index &&
           index < INT32_MAX && array->shape->prop[0].flags & JS_PROP_WRITABLE;
}

static int add_element(JSContext *ctx, JSObject *array, JSValue value)
{
    uint32_t count = array->u.array.count + 1;
    if (count > array->u.array.u1.size) {
        uint32_t room = count + count / 2 + 1;
        JSValue *moved = js_realloc(ctx, array->u.array.u.values, room * sizeof(JSValue));
        if (!moved) {
            JS_FreeValue(ctx, value);
            return -1;
        }
        array->u.array.u.values = moved;
        array->u.array.u1.size = room;
    }
    slot_put(&array->u.array.u.values[count - 1], value);
    slot_put(&array->prop[0].u.value, word_of(JS_TAG_INT, (int32_t)count));
    array->u.array.count = count;
    return true;
}

int hook_JS_DefinePropertyValue(JSContext *ctx, JSValue target, JSAtom name, JSValue value, int flags)
{
    unsigned present;
    if (is_next_element(target, name) && (flags & (JS_PROP_C_W_E | JS_PROP_TMASK)) == JS_PROP_C_W_E)
        return add_element(ctx, object_of(target), value);
    if (JS_IsObject(target) && property_is_addable(object_of(target), name) && !(flags & JS_PROP_TMASK) &&
        !property_find(object_of(target), name, &present))
        return add_value(ctx, object_of(target), name, value, flags & JS_PROP_C_W_E);
    return JS_DefinePropertyValue(ctx, target, name, value, flags);
}

int property_set(JSContext *ctx, JSValueConst target, JSAtom name, JSValue value, int throws)
{
    JSObject *object = object_of(target);
    bool adds = JS_IsObject(target) && property_is_addable(object, name);
    for (const JSObject *holder = object; adds && holder; holder = holder->shape->proto) {
        unsigned flags;
        if (property_find(holder, name, &flags)) {
            adds = holder != object && (flags & (JS_PROP_TMASK | JS_PROP_WRITABLE)) == JS_PROP_WRITABLE;
            break;
        }
        adds = !holder->is_exotic;
    }
    return adds ? add_value(ctx, object, name, value, JS_PROP_C_W_E)
                : hook_JS_SetPropertyInternal(ctx, target, name, value, target, throws);
}

int values_put(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value)
{
    JSValue *slot = writable_at(&object, name);
    if (!slot)
        return property_set(ctx, object, name, value, JS_PROP_THROW);
    slot_replace(ctx->rt, slot, value);
    return true;
}

JSValue values_plain_own(JSValueConst target, JSAtom name)
{
    const JSObject *object = object_of(target);
    if (object->class_id == JS_CLASS_ARRAY && atom_is_index(name) && (name & INT32_MAX) < object->u.array.count)
        return slot_copy(&object->u.array.u.values[name & INT32_MAX]);
    unsigned flags;
    const JSProperty *property = property_find(object, name, &flags);
    return property && !(flags & JS_PROP_TMASK) ? slot_copy(&property->u.value) : JS_UNINITIALIZED;
}

int values_keys(JSContext *ctx, JSValueConst target, JSPropertyEnum **keys, uint32_t *count)
{
    const JSObject *object = object_of(target);
    const JSShapeProperty *rows = rows_of(object->shape);
    bool is_list = object->class_id == JS_CLASS_ARRAY && object->fast_array;
    bool is_plain = is_list || object->class_id == JS_CLASS_OBJECT;
    /* Indices go first, and the large ones are strings. */
    for (int i = 0; is_plain && i < object->shape->prop_count; i++)
        is_plain = rows[i].atom && !atom_is_index(rows[i].atom) && is_plain_name(ctx->rt->atom_array[rows[i].atom]);
    if (!is_plain)
        return JS_GetOwnPropertyNames(ctx, keys, count, target, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY);
    uint32_t elements = is_list ? object->u.array.count : 0;
    JSPropertyEnum *next = *keys =
        hook_js_malloc(ctx, (1 + (size_t)elements + object->shape->prop_count) * sizeof *next);
    if (!next)
        return -1;
    for (uint32_t i = 0; i < elements; i++)
        *next++ = (JSPropertyEnum){true, JS_NewAtomUInt32(ctx, i)};
    for (int i = 0; i < object->shape->prop_count; i++) {
        if (rows[i].flags & JS_PROP_ENUMERABLE)
            *next++ = (JSPropertyEnum){true, JS_DupAtom(ctx, rows[i].atom)};
    }
    *count = (uint32_t)(next - *keys);
    return 0;
}

JSValue values_get(JSContext *ctx, JSValueConst object, JSAtom name)
{
    return property_get(ctx, object, name);
}

int values_define(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value, int flags)
{
    return hook_JS_DefinePropertyValue(ctx, object, name, value, flags);
}
