/* Short ways to plain properties. Each declines what needs more than a look at shapes. */
#pragma once

#include "engine/fast/slots.h"

ALWAYS_INLINE bool atom_is_index(JSAtom name)
{
    return name >> 31;
}

/* Whether the engine has interned the string, and it cannot be an index. */
ALWAYS_INLINE bool is_plain_name(const JSString *text)
{
    return text->atom_type == JS_ATOM_TYPE_STRING && !text->is_wide_char && text->u.str8[0] > '9';
}

ALWAYS_INLINE JSAtom atom_of_symbol(JSRuntime *rt, JSValueConst symbol)
{
    JSString *text = JS_VALUE_GET_PTR(symbol);
    return js_likely(text->atom_type == JS_ATOM_TYPE_SYMBOL) ? text->hash_next : real_js_get_atom_index(rt, text);
}

/* Whether an object has nothing under this name unless its shape says so. */
ALWAYS_INLINE bool shape_tells_all(const JSRuntime *rt, const JSObject *object, JSAtom name)
{
    if (js_likely(!object->is_exotic))
        return true;
    if (atom_is_index(name) || !object->fast_array)
        return false;
    /* A typed array keeps "NaN", "-0" and "1.5" to itself. */
    const JSString *text = rt->atom_array[name];
    return object->class_id == JS_CLASS_ARRAY || (text->len && !text->is_wide_char && text->u.str8[0] >= '_');
}

/* As JS_GetProperty. */
ALWAYS_INLINE JSValue property_get(JSContext *ctx, JSValueConst target, JSAtom name)
{
    const JSObject *object = object_of(target);
    if (js_unlikely(!JS_IsObject(target))) {
        if (target.tag != JS_TAG_STRING || name == JS_ATOM_length || atom_is_index(name))
            return JS_GetProperty(ctx, target, name);
        object = object_of(ctx->class_proto[JS_CLASS_STRING]);
    }
    do {
        unsigned flags;
        const JSProperty *property = property_find(object, name, &flags);
        if (property && js_likely(!(flags & JS_PROP_TMASK)))
            return slot_copy(&property->u.value);
        if (property && (flags & JS_PROP_TMASK) == JS_PROP_GETSET && property->u.getset.getter) {
            JSValue getter = JS_DupValue(ctx, JS_MKPTR(JS_TAG_OBJECT, property->u.getset.getter));
            JSValue value = hook_JS_CallInternal(ctx, getter, target, JS_UNDEFINED, 0, NULL, 0);
            JS_FreeValue(ctx, getter);
            return value;
        }
        if (property || !shape_tells_all(ctx->rt, object, name))
            return JS_GetProperty(ctx, target, name);
    } while ((object = object->shape->proto));
    return JS_UNDEFINED;
}

/* Whether a new property of this name needs only a slot. */
ALWAYS_INLINE bool property_is_addable(const JSObject *object, JSAtom name)
{
    return object->extensible && !object->is_exotic && object->class_id != JS_CLASS_GLOBAL_OBJECT &&
           !atom_is_index(name);
}

/* The slot of an own property that a plain store may change, or NULL. */
ALWAYS_INLINE JSValue *writable_at(const JSValue *target, JSAtom name)
{
    unsigned flags;
    JSProperty *property = target->tag == JS_TAG_OBJECT ? property_find(target->u.ptr, name, &flags) : NULL;
    return property && (flags & (JS_PROP_TMASK | JS_PROP_WRITABLE | JS_PROP_LENGTH)) == JS_PROP_WRITABLE
               ? &property->u.value
               : NULL;
}

/* As JS_SetPropertyInternal, where writable_at has found nothing. It consumes `value`. */
int property_set(JSContext *ctx, JSValueConst target, JSAtom name, JSValue value, int throws);
