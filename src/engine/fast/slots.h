/* Reading and writing values one word at a time. A load that is wider than the stores just before it stalls. */
#pragma once

#include "engine/insides.h"

ALWAYS_INLINE JSValue slot_get(const JSValue *slot)
{
    return JS_MKPTR(slot->tag, slot->u.ptr);
}

ALWAYS_INLINE void slot_put(JSValue *slot, JSValue value)
{
    slot->u.ptr = value.u.ptr;
    slot->tag = value.tag;
}

/* An integer, a boolean or the like, with the whole of its first word written. */
ALWAYS_INLINE JSValue word_of(int tag, int32_t number)
{
    return JS_MKPTR(tag, (void *)(uintptr_t)(uint32_t)number); // NOLINT(performance-no-int-to-ptr)
}

ALWAYS_INLINE JSValue slot_copy(const JSValue *slot)
{
    return JS_DupValue(NULL, slot_get(slot));
}

/* Consumes `value`. */
ALWAYS_INLINE void slot_replace(JSRuntime *rt, JSValue *slot, JSValue value)
{
    JSValue previous = slot_get(slot);
    slot_put(slot, value);
    JS_FreeValueRT(rt, previous);
}

ALWAYS_INLINE void slots_free(JSRuntime *rt, const JSValue *slot, const JSValue *end)
{
    for (; slot < end; slot++)
        JS_FreeValueRT(rt, slot_get(slot));
}
