/* Describes values, and follows objects for as long as they live. It runs no getter and no trap of a proxy, and holds
 * objects only weakly. */
#pragma once

#include "base/table.h"
#include "engine/engine.h"

enum { HEAP_OBJECTS = 64 };

typedef struct Watched {
    JSValue reference;   /* A WeakRef. */
    const void *address; /* Never followed: it only tells objects apart. */
    uint32_t number, depth;
    bool holds_others;
    uint64_t hash;    /* Of what was last written about it. */
    uint64_t rooted;  /* The last scan in which a variable held it. */
    uint64_t resting; /* A large object is not looked at again until this scan. */
} Watched;

/* Built-ins as they were before the program could replace them. */
typedef enum Builtin {
    BUILTIN_START_OF, /* (primitive, length), at a cost that does not grow with the primitive */
    BUILTIN_MAP_ENTRIES,
    BUILTIN_MAP_NEXT,
    BUILTIN_MAP_SIZE,
    BUILTIN_SET_ENTRIES,
    BUILTIN_SET_NEXT,
    BUILTIN_SET_SIZE,
    BUILTIN_OBJECT_PROTOTYPE,
    BUILTIN_COUNT,
} Builtin;

typedef enum Shape {
    SHAPE_OBJECT,
    SHAPE_ARRAY,
    SHAPE_ERROR,
    SHAPE_MAP,
    SHAPE_SET,
    SHAPE_PROMISE,
    SHAPE_PROXY,
    SHAPE_FUNCTION,
    SHAPE_ASYNC_FUNCTION,
    SHAPE_GENERATOR,
    SHAPE_ASYNC_GENERATOR,
    SHAPE_OTHER,
} Shape;

typedef struct Heap {
    struct Recorder *recorder;
    JSContext *ctx;
    JSValue builtins[BUILTIN_COUNT];
    JSClassID classes[SHAPE_OTHER];
    Table labels; /* A FunctionLabel for each function's code. */
    Watched objects[HEAP_OBJECTS];
    size_t count;
    uint32_t last_number;
    uint64_t scan;
    int collections_left;
} Heap;

/* Both are texts. `place` is "file:line", or empty for a function of the runtime. */
typedef struct FunctionLabel {
    uint32_t name, place;
} FunctionLabel;

bool heap_init(Heap *heap, struct Recorder *recorder);
void heap_free(Heap *heap);

FunctionLabel heap_function_label(Heap *heap, JSValueConst function);

/* "Name: message", as a text. */
uint32_t heap_error_text(Heap *heap, JSValueConst error);

/* A scan reports the objects that have gone, takes the values of variables, and then reports what has changed. */
void heap_begin_scan(Heap *heap);
uint64_t heap_root(Heap *heap, JSValueConst value);
void heap_end_scan(Heap *heap);

/* Frees cycles, which the engine would leave until memory runs short, so that they leave the page as well. */
void heap_collect(Heap *heap);

/* The same, if the last scan has found alive an object that a variable has just let go of, and that holds others. */
void heap_collect_dropped(Heap *heap);
