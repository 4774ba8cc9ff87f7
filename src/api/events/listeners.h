/* A target's listeners, and what the files behind events.h share. */
#pragma once

#include "api/events/events.h"

typedef enum ListenerFlag {
    LISTENER_CAPTURE = 1,
    LISTENER_HANDLER = 2, /* The slot of an `on…` attribute. */
    LISTENER_ONCE = 4,
    LISTENER_PASSIVE = 8,
    LISTENER_TAKES_DATA = 16, /* As from Node's `port.on`: its argument is the event's data. */
    LISTENER_REMOVED = 32,
    LISTENER_RESISTS = 64, /* `stopImmediatePropagation` does not keep the event from it. */
} ListenerFlag;

typedef struct Listener {
    Link link;
    JSValue callback;
    uint64_t serial;
    unsigned flags;
} Listener;

/* The listeners of one type, oldest first. While a dispatch walks it, removed ones are only flagged. */
typedef struct ListenerGroup {
    Link link, listeners;
    JSAtom type;
    size_t count, walkers;
    bool has_removed;
    Listener *handler;
} ListenerGroup;

struct Listeners {
    Link groups;
    uint64_t last_serial;
    size_t count;
    bool indexed;
    Table index;     /* Groups and listeners, once there are too many to scan. */
    JSValue watcher; /* Undefined, or the library's function to tell of changes. */
};

#define LIMITS_LIBRARY "node/events/target-limits"

/* The engine's part. */
typedef struct Events {
    JSContext *ctx;
    EventTarget global;
    JSValue message_prototype;
    JSValue type_watchers; /* Undefined, or by type the library's function to tell of a target's first listener. */
    JSAtom message, error;
    double leak_limit; /* The lowest that any target has, past which Node warns. */
    Event *current;    /* `window.event`. */
} Events;

Events *events_of(JSContext *ctx);

/* NULL with an exception if memory ran out. */
Listeners *listeners_ensure(JSContext *ctx, EventTarget *target);
ListenerGroup *listeners_group(const EventTarget *target, JSAtom type);
Listener *listeners_find(const EventTarget *target, JSAtom type, JSValueConst callback, unsigned flags);

/* Both may run the watcher, and return false with an exception. Adding a duplicate does nothing. */
bool listeners_add(JSContext *ctx, EventTarget *target, JSAtom type, JSValueConst callback, unsigned flags);
bool listeners_remove(JSContext *ctx, EventTarget *target, JSAtom type, Listener *listener);

/* Follows `group->walkers++`. It may free the group. */
void listeners_end_walk(JSContext *ctx, EventTarget *target, ListenerGroup *group);

void listeners_mark(JSRuntime *rt, const Listeners *listeners, JS_MarkFunc *mark);
void listeners_free(JSRuntime *rt, EventTarget *target);

/* Each makes its class's constructor. */
JSValue event_define_class(JSContext *ctx);
JSValue event_target_define_class(JSContext *ctx);

/* Adds the library's functions on events, and on targets, to the binding. */
void event_add_natives(JSContext *ctx, JSValueConst binding);
void event_target_add_natives(JSContext *ctx, JSValueConst binding);
