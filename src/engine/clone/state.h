/* What cloning keeps for each engine. */
#pragma once

#include "engine/clone/clone.h"
#include "engine/clone/format.h"

/* What the engine's C interface cannot do is done by its built-in functions. They come from a second context, which
 * the program cannot reach and so cannot have patched. */
typedef enum Intrinsic {
    INTRINSIC_OBJECT,
    INTRINSIC_BOOLEAN_VALUE,
    INTRINSIC_NUMBER_VALUE,
    INTRINSIC_STRING_VALUE,
    INTRINSIC_BIGINT,
    INTRINSIC_BIGINT_VALUE,
    INTRINSIC_BIGINT_TEXT,
    INTRINSIC_BIGINT_NEGATE,
    INTRINSIC_DATE_VALUE,
    INTRINSIC_REGEXP,
    INTRINSIC_MAP,
    INTRINSIC_MAP_EACH,
    INTRINSIC_MAP_SET,
    INTRINSIC_SET,
    INTRINSIC_SET_EACH,
    INTRINSIC_SET_ADD,
    INTRINSIC_WEAK_SET,
    INTRINSIC_WEAK_SET_ADD,
    INTRINSIC_WEAK_SET_HAS,
    INTRINSIC_BUFFER,
    INTRINSIC_BUFFER_RESIZABLE,
    INTRINSIC_BUFFER_MAX_LENGTH,
    INTRINSIC_DATA_VIEW,
    INTRINSIC_DATA_VIEW_BUFFER,
    INTRINSIC_DATA_VIEW_OFFSET,
    INTRINSIC_DATA_VIEW_LENGTH,
    INTRINSIC_TYPED_ARRAY_LENGTH,
    INTRINSIC_COUNT,
} Intrinsic;

typedef struct ObjectKind {
    Tag tag;        /* TAG_UNDEFINED if the class cannot be cloned. */
    uint8_t detail; /* For TAG_BOXED, the Intrinsic that unboxes it; for TAG_VIEW, its type. */
} ObjectKind;

/* The objects and keys that one writing or reading has met, which it holds until it ends. */
typedef struct Memory {
    Bytes objects, strings; /* Of JSValue. */
    Bytes keys;             /* Of JSAtom. */
    Table numbers;          /* For writing: by address or by atom. */
    struct Memory *next_spare;
} Memory;

enum { BUILTIN_CLASS_LIMIT = 64 };

typedef struct CloneState {
    JSContext *ctx;
    JSClassID object_class, array_class, proxy_class;
    JSValue object_prototype;
    JSValue marked[MARK_COUNT]; /* WeakSets, once they have a member. */
    JSAtom length, tag;         /* The second is Symbol.toStringTag. */
    bool has_intrinsics;        /* They are loaded for the first value that is not plain. */
    JSValue intrinsics[INTRINSIC_COUNT];
    ObjectKind kinds[BUILTIN_CLASS_LIMIT];
    JSValue collector; /* A callback for `forEach`, which adds to `collected`. */
    Bytes *collected;
    Memory *spares; /* Empty, but with room, so that a run of like messages allocates none. */
    size_t spare_count;
} CloneState;

/* Each of these throws if it fails. */
CloneState *clone_state(JSContext *ctx);
bool clone_kind_of(CloneState *state, JSValueConst object, ObjectKind *kind);
JSValue intrinsic_call(CloneState *state, Intrinsic function, JSValueConst self, int argc, JSValueConst *argv);
/* Gives an object from the second context the prototype that it would have in the program's. Takes `object`. */
JSValue intrinsic_naturalize(CloneState *state, JSValue object);
JSValue intrinsic_construct(CloneState *state, Intrinsic constructor, int argc, JSValueConst *argv);
/* Appends the values of a Set, or the keys and values of a Map in turn. The caller frees them. */
bool intrinsic_collect(CloneState *state, JSValueConst collection, Tag tag, Bytes *values);

/* The buffer of a view of this type, and the view's place in it, in bytes. */
JSValue view_buffer(CloneState *state, JSValueConst view, int type, size_t *offset, size_t *length,
                    size_t *element_size);

/* The engine checks the stack only when it calls a function, so at some depths this calls one. */
static inline bool clone_check_stack(CloneState *state, int depth)
{
    return depth % 64 != 0 || !JS_IsException(intrinsic_call(state, INTRINSIC_BOOLEAN_VALUE, JS_TRUE, 0, NULL));
}

Memory *memory_take(CloneState *state);
void memory_return(CloneState *state, Memory *memory);

/* `kept` is the writer's memory, if it wrote for this engine alone. */
JSValue clone_read_with(CloneState *state, Clone *clone, const Memory *kept, JSValue *objects);

/* Throws a DataCloneError, and returns false. */
bool clone_refuse(JSContext *ctx, const char *message);
