#include "api/events/listeners.h"

enum { MOST_TO_SCAN = 8 };

static uint64_t group_key(JSAtom type)
{
    return (uint64_t)type << 1 | 1;
}

static uint64_t listener_key(JSAtom type, JSValueConst callback, unsigned flags)
{
    uint64_t identity = hash_scramble((uintptr_t)JS_VALUE_GET_PTR(callback));
    return hash_combine(identity, (uint64_t)type << 1 | (flags & LISTENER_CAPTURE)) << 1 | (uint64_t)1 << 63;
}

/* The index only saves time, so it is dropped if it cannot grow. */
static void index_put(Listeners *all, uint64_t key, void *item)
{
    TableEntry *entry = all->indexed ? table_put(&all->index, key) : NULL;
    if (entry) {
        entry->pointer = item;
    } else if (all->indexed) {
        table_free(&all->index);
        all->index = (Table){0};
        all->indexed = false;
    }
}

static void index_listener(Listeners *all, JSAtom type, Listener *listener)
{
    if (!(listener->flags & (LISTENER_HANDLER | LISTENER_REMOVED)))
        index_put(all, listener_key(type, listener->callback, listener->flags), listener);
}

static void index_all(Listeners *all)
{
    all->indexed = true;
    LIST_EACH (outer, &all->groups) {
        ListenerGroup *group = CONTAINER_OF(outer, ListenerGroup, link);
        index_put(all, group_key(group->type), group);
        LIST_EACH (inner, &group->listeners)
            index_listener(all, group->type, CONTAINER_OF(inner, Listener, link));
    }
}

Listeners *listeners_ensure(JSContext *ctx, EventTarget *target)
{
    if (!target->listeners && (target->listeners = js_mallocz(ctx, sizeof(Listeners)))) {
        list_init(&target->listeners->groups);
        target->listeners->watcher = JS_UNDEFINED;
    }
    return target->listeners;
}

ListenerGroup *listeners_group(const EventTarget *target, JSAtom type)
{
    Listeners *all = target->listeners;
    if (!all)
        return NULL;
    if (all->indexed)
        return table_get(&all->index, group_key(type));
    LIST_EACH (link, &all->groups) {
        ListenerGroup *group = CONTAINER_OF(link, ListenerGroup, link);
        if (group->type == type)
            return group;
    }
    return NULL;
}

size_t event_target_count(const EventTarget *target, JSAtom type)
{
    ListenerGroup *group = listeners_group(target, type);
    return group ? group->count : 0;
}

Listener *listeners_find(const EventTarget *target, JSAtom type, JSValueConst callback, unsigned flags)
{
    ListenerGroup *group = listeners_group(target, type);
    if (!group)
        return NULL;
    if (flags & LISTENER_HANDLER)
        return group->handler;
    if (!JS_IsObject(callback))
        return NULL;
    if (target->listeners->indexed)
        return table_get(&target->listeners->index, listener_key(type, callback, flags));
    LIST_EACH (link, &group->listeners) {
        Listener *listener = CONTAINER_OF(link, Listener, link);
        unsigned kind = listener->flags & (LISTENER_CAPTURE | LISTENER_HANDLER | LISTENER_REMOVED);
        if (kind == (flags & LISTENER_CAPTURE) && JS_VALUE_GET_PTR(listener->callback) == JS_VALUE_GET_PTR(callback))
            return listener;
    }
    return NULL;
}

static bool announce(JSContext *ctx, EventTarget *target, JSAtom type, size_t count)
{
    if (target->type->listeners_changed)
        target->type->listeners_changed(ctx, target, type, count);
    if (JS_IsUndefined(target->listeners->watcher))
        return true;
    JSValue argv[] = {JS_AtomToString(ctx, type), JS_NewInt64(ctx, (int64_t)count)};
    if (JS_IsException(argv[0]))
        return false;
    JSValue result = JS_Call(ctx, target->listeners->watcher, TARGET_OBJECT(target), 2, argv);
    JS_FreeValue(ctx, argv[0]);
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

static bool check_for_leak(JSContext *ctx, EventTarget *target, JSAtom type, size_t count)
{
    const Events *events = count > 1 && !loop_of(ctx)->rules->follows_web_idl ? events_of(ctx) : NULL;
    if (!events || (double)count <= events->leak_limit)
        return true;
    JSValue argv[] = {TARGET_OBJECT(target), JS_AtomToString(ctx, type), JS_NewInt64(ctx, (int64_t)count)};
    JSValue result = JS_IsException(argv[1]) ? argv[1] : library_call(ctx, LIMITS_LIBRARY, "checkForLeak", 3, argv);
    values_free(ctx, (JSValue[]){argv[1], result}, 2);
    return !JS_IsException(result);
}

static bool announce_type(JSContext *ctx, EventTarget *target, JSAtom type)
{
    const Events *events = events_of(ctx);
    if (!events || !JS_IsObject(events->type_watchers))
        return events != NULL;
    JSValue watcher = JS_GetProperty(ctx, events->type_watchers, type);
    if (!JS_IsObject(watcher))
        return !JS_IsException(watcher);
    JSValue argv[] = {TARGET_OBJECT(target), JS_AtomToString(ctx, type),
                      JS_NewInt64(ctx, (int64_t)target->listeners->count)};
    JSValue result = JS_IsException(argv[1]) ? argv[1] : JS_Call(ctx, watcher, JS_UNDEFINED, COUNT_OF(argv), argv);
    values_free(ctx, (JSValue[]){watcher, argv[1], result}, 3);
    return !JS_IsException(result);
}

static ListenerGroup *add_group(JSContext *ctx, Listeners *all, JSAtom type)
{
    ListenerGroup *group = js_mallocz(ctx, sizeof *group);
    if (!group)
        return NULL;
    group->type = JS_DupAtom(ctx, type);
    list_init(&group->listeners);
    list_append(&all->groups, &group->link);
    index_put(all, group_key(type), group);
    return group;
}

bool listeners_add(JSContext *ctx, EventTarget *target, JSAtom type, JSValueConst callback, unsigned flags)
{
    if (listeners_find(target, type, callback, flags))
        return true;
    Listeners *all = listeners_ensure(ctx, target);
    if (!all)
        return false;
    ListenerGroup *group = listeners_group(target, type);
    if (!group)
        group = add_group(ctx, all, type);
    Listener *listener = group ? js_malloc(ctx, sizeof *listener) : NULL;
    if (!listener)
        return false;

    *listener = (Listener){.callback = JS_DupValue(ctx, callback), .serial = ++all->last_serial, .flags = flags};
    list_append(&group->listeners, &listener->link);
    if (flags & LISTENER_HANDLER)
        group->handler = listener;
    index_listener(all, type, listener);
    if (++all->count > MOST_TO_SCAN && !all->indexed)
        index_all(all);
    size_t count = ++group->count;
    return announce(ctx, target, type, count) && check_for_leak(ctx, target, type, count) &&
           (count > 1 || announce_type(ctx, target, type));
}

static void free_listener(JSRuntime *rt, Listener *listener)
{
    list_remove(&listener->link);
    JS_FreeValueRT(rt, listener->callback);
    js_free_rt(rt, listener);
}

static void free_group(JSRuntime *rt, Listeners *all, ListenerGroup *group)
{
    while (!list_is_empty(&group->listeners))
        free_listener(rt, CONTAINER_OF(group->listeners.next, Listener, link));
    if (all->indexed)
        table_remove(&all->index, group_key(group->type));
    list_remove(&group->link);
    JS_FreeAtomRT(rt, group->type);
    js_free_rt(rt, group);
}

bool listeners_remove(JSContext *ctx, EventTarget *target, JSAtom type, Listener *listener)
{
    Listeners *all = target->listeners;
    ListenerGroup *group = listeners_group(target, type);
    if (listener->flags & LISTENER_HANDLER)
        group->handler = NULL;
    else if (all->indexed)
        table_remove(&all->index, listener_key(type, listener->callback, listener->flags));
    listener->flags |= LISTENER_REMOVED;
    all->count--;
    size_t count = --group->count;

    if (group->walkers)
        group->has_removed = true;
    else if (count)
        free_listener(JS_GetRuntime(ctx), listener);
    else
        free_group(JS_GetRuntime(ctx), all, group);
    return announce(ctx, target, type, count);
}

void listeners_end_walk(JSContext *ctx, EventTarget *target, ListenerGroup *group)
{
    if (--group->walkers || !group->has_removed)
        return;
    if (!group->count) {
        free_group(JS_GetRuntime(ctx), target->listeners, group);
        return;
    }
    group->has_removed = false;
    for (Link *link = group->listeners.next; link != &group->listeners;) {
        Listener *listener = CONTAINER_OF(link, Listener, link);
        link = link->next;
        if (listener->flags & LISTENER_REMOVED)
            free_listener(JS_GetRuntime(ctx), listener);
    }
}

void listeners_mark(JSRuntime *rt, const Listeners *listeners, JS_MarkFunc *mark)
{
    JS_MarkValue(rt, listeners->watcher, mark);
    LIST_EACH (outer, &listeners->groups) {
        LIST_EACH (inner, &CONTAINER_OF(outer, ListenerGroup, link)->listeners)
            JS_MarkValue(rt, CONTAINER_OF(inner, Listener, link)->callback, mark);
    }
}

void listeners_free(JSRuntime *rt, EventTarget *target)
{
    Listeners *all = target->listeners;
    if (!all)
        return;
    target->listeners = NULL;
    while (!list_is_empty(&all->groups))
        free_group(rt, all, CONTAINER_OF(all->groups.next, ListenerGroup, link));
    table_free(&all->index);
    JS_FreeValueRT(rt, all->watcher);
    js_free_rt(rt, all);
}
