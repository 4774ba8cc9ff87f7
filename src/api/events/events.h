/* The DOM standard's events, for every host. https://dom.spec.whatwg.org/#events */
#pragma once

#include "loop/door.h"

typedef struct Event Event;
typedef struct EventTarget EventTarget;
typedef struct Listeners Listeners;

/* What a kind of target adds to a plain one. Each function is optional. */
typedef struct TargetType {
    void (*mark)(JSRuntime *rt, EventTarget *target, JS_MarkFunc *mark);
    /* The block itself is freed afterwards. */
    void (*finalize)(JSRuntime *rt, EventTarget *target);
    /* A listener or a handler was added or removed, which leaves `count` of this type. It must not run script. */
    void (*listeners_changed)(JSContext *ctx, EventTarget *target, JSAtom type, size_t count);
    /* Builds the path with event_add_step. Returns undefined, an exception, or a function to call after the dispatch.
     */
    JSValue (*route)(JSContext *ctx, EventTarget *target, Event *event);
    /* What stands for it as a related target, outside all shadow trees. */
    EventTarget *(*outermost)(EventTarget *target);
} TargetType;

/* The first member of a block that its script object owns. */
struct EventTarget {
    const TargetType *type;
    void *object;
    Listeners *listeners; /* NULL until the first one. */
};

/* Borrowed. */
#define TARGET_OBJECT(target) JS_MKPTR(JS_TAG_OBJECT, (target)->object)

/* A zeroed block of `size` bytes and its script object, whose one reference the caller owns. The prototype should
 * inherit from EventTarget's. NULL with an exception. */
void *event_target_new(JSContext *ctx, JSValueConst prototype, const TargetType *type, size_t size);

/* The block, or NULL, with no exception, if the value is not a target of this type. */
void *event_target_as(JSValueConst value, const TargetType *type);

/* Any target, a browser's global object included. NULL, with no exception, for other values. */
EventTarget *event_target_of(JSContext *ctx, JSValueConst value);

size_t event_target_count(const EventTarget *target, JSAtom type);

typedef enum EventPhase { EVENT_NONE, EVENT_CAPTURING, EVENT_AT_TARGET, EVENT_BUBBLING } EventPhase;

typedef enum EventFlag {
    EVENT_BUBBLES = 1,
    EVENT_CANCELABLE = 2,
    EVENT_COMPOSED = 4,
    EVENT_TRUSTED = 8,
    EVENT_IS_MOUSE = 16, /* As a click, it activates an element. */
    EVENT_IS_ERROR = 32, /* The global's `onerror` gets its fields as arguments. */
    EVENT_CANCELED = 64,
    EVENT_STOPPED = 128,
    EVENT_STOPPED_AT_ONCE = 256,
    EVENT_IN_PASSIVE_LISTENER = 512,
    EVENT_DISPATCHING = 1024,
} EventFlag;

/* One target on an event's path. It holds references to `current` and `related`. */
typedef struct EventStep {
    EventTarget *current, *target, *related;
    int hidden_level; /* How many closed shadow trees deep it is, counted from any fixed level. */
    bool in_shadow_tree;
} EventStep;

/* It marks and frees its values. */
struct Event {
    void *object;
    JSAtom type;
    uint16_t flags;
    uint8_t phase;
    double time_stamp;
    JSValue target, related;
    JSValue data;    /* A message's `data`, or a custom event's `detail`. */
    JSValue details; /* Undefined, or an object with the other fields of a subclass. */
    EventStep *path; /* These four are set only during a dispatch. */
    uint32_t path_length, path_capacity;
    const EventStep *step;
};

#define EVENT_OBJECT(event) JS_MKPTR(JS_TAG_OBJECT, (event)->object)

/* The caller owns one reference to its object. NULL with an exception. */
Event *event_new(JSContext *ctx, JSValueConst prototype, JSAtom type, unsigned flags);

/* NULL, with no exception, for other values. */
Event *event_of(JSValueConst value);

bool event_add_step(JSContext *ctx, Event *event, EventStep step);

/* Returns 1, or 0 if the event was cancelled, or -1 with an exception, as when the loop has stopped. What listeners
 * throw is reported. Call it inside a task. `apparent` is the target that listeners see, or NULL for the real one. */
int event_dispatch(JSContext *ctx, EventTarget *target, Event *event, EventTarget *apparent);

/* Dispatches a trusted MessageEvent named `message`, and returns as event_dispatch does. `details` is undefined, or an
 * object with any of `ports` (a frozen array), `origin` and `source`. */
int event_fire_message(JSContext *ctx, EventTarget *target, JSValueConst data, JSValueConst details);
