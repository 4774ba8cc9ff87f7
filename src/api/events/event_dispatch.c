/* https://dom.spec.whatwg.org/#dispatching-events */
#include "api/events/listeners.h"

enum { STEPS_ON_STACK = 24 };

bool event_add_step(JSContext *ctx, Event *event, EventStep step)
{
    if (event->path_length == event->path_capacity) {
        EventStep *path = js_malloc(ctx, sizeof step * event->path_capacity * 2);
        if (!path)
            return false;
        memcpy(path, event->path, sizeof step * event->path_length);
        if (event->path_capacity > STEPS_ON_STACK)
            js_free(ctx, event->path);
        event->path = path;
        event->path_capacity *= 2;
    }
    JS_DupValue(ctx, TARGET_OBJECT(step.current));
    if (step.related)
        JS_DupValue(ctx, TARGET_OBJECT(step.related));
    event->path[event->path_length++] = step;
    return true;
}

static void clear_path(JSContext *ctx, Event *event)
{
    for (uint32_t i = 0; i < event->path_length; i++) {
        JS_FreeValue(ctx, TARGET_OBJECT(event->path[i].current));
        if (event->path[i].related)
            JS_FreeValue(ctx, TARGET_OBJECT(event->path[i].related));
    }
    if (event->path_capacity > STEPS_ON_STACK)
        js_free(ctx, event->path);
    event->path = NULL;
    event->path_length = event->path_capacity = 0;
    event->step = NULL;
}

static void replace(JSContext *ctx, JSValue *field, const EventTarget *target)
{
    values_replace(ctx, field, target ? TARGET_OBJECT(target) : JS_NULL);
}

/* Stands in for a listener that is an object, so that a failure to find its method is reported like any other. */
static JSValue call_handle_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue method = JS_GetPropertyStr(ctx, self, "handleEvent");
    if (JS_IsException(method) || (JS_IsUndefined(method) && !loop_of(ctx)->rules->follows_web_idl))
        return method;
    JSValue result = JS_Call(ctx, method, self, argc, argv);
    JS_FreeValue(ctx, method);
    return result;
}

/* On Node, what a listener throws or rejects with is thrown again in a tick, and the dispatch goes on. */
static JSValue invoke(Loop *loop, JSValueConst function, JSValueConst self, int argc, JSValueConst *argv)
{
    if (!loop->rules->rethrows_listener_errors)
        return loop_invoke(loop, function, self, argc, argv);
    JSContext *ctx = loop->ctx;
    JSValue result = JS_Call(ctx, function, self, argc, argv);
    bool threw = JS_IsException(result);
    if (!threw && !JS_IsObject(result))
        return result;
    if (threw)
        result = JS_GetException(ctx);
    if (!loop->stopped) {
        JSValue outcome = library_call(ctx, "web/events", threw ? "rethrow" : "watchRejection", 1, &result);
        if (JS_IsException(outcome))
            loop_report_exception(loop);
        JS_FreeValue(ctx, outcome);
    }
    JS_FreeValue(ctx, result);
    return JS_UNDEFINED;
}

/* Returns whether the handler cancels the event. */
static bool call_onerror(Loop *loop, Event *event, JSValueConst handler, JSValueConst self)
{
    static const char *const names[] = {"message", "filename", "lineno", "colno", "error"};
    JSValue argv[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        argv[i] = JS_GetPropertyStr(loop->ctx, event->details, names[i]);
        if (JS_IsException(argv[i]))
            argv[i] = JS_GetException(loop->ctx);
    }
    JSValue result = invoke(loop, handler, self, COUNT_OF(names), argv);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        JS_FreeValue(loop->ctx, argv[i]);
    JS_FreeValue(loop->ctx, result);
    return JS_IsBool(result) && JS_VALUE_GET_BOOL(result);
}

static void call_listener(Events *events, Event *event, const Listener *listener)
{
    JSContext *ctx = events->ctx;
    Loop *loop = loop_of(ctx);
    EventTarget *current = event->step->current;
    unsigned flags = listener->flags;
    JSValue callback = JS_DupValue(ctx, listener->callback);
    JSValue argument = JS_DupValue(ctx, flags & LISTENER_TAKES_DATA ? event->data : EVENT_OBJECT(event));
    JSValue result = JS_UNDEFINED;
    bool cancels = false;

    if (!JS_IsFunction(ctx, callback)) {
        JSValue adapter =
            flags & LISTENER_HANDLER ? JS_NULL : JS_NewCFunction(ctx, call_handle_event, "handleEvent", 1);
        if (JS_IsException(adapter))
            loop_report_exception(loop);
        else if (!JS_IsNull(adapter))
            result = invoke(loop, adapter, callback, 1, &argument);
        JS_FreeValue(ctx, adapter);
    } else if (flags & LISTENER_HANDLER && event->flags & EVENT_IS_ERROR && current == &events->global &&
               event->type == events->error) {
        cancels = call_onerror(loop, event, callback, TARGET_OBJECT(current));
    } else {
        result = invoke(loop, callback, TARGET_OBJECT(current), 1, &argument);
        cancels = flags & LISTENER_HANDLER && loop->rules->false_cancels_event && JS_IsBool(result) &&
                  !JS_VALUE_GET_BOOL(result);
    }
    if (cancels && event->flags & EVENT_CANCELABLE)
        event->flags |= EVENT_CANCELED;
    JS_FreeValue(ctx, result);
    JS_FreeValue(ctx, argument);
    JS_FreeValue(ctx, callback);
}

/* Runs those of the current target's listeners whose flags, under `mask`, are `wanted`. */
static void run_listeners(Events *events, Event *event, ListenerGroup *group, unsigned mask, unsigned wanted)
{
    JSContext *ctx = events->ctx;
    Loop *loop = loop_of(ctx);
    EventTarget *current = event->step->current;
    Event *outer = events->current;
    uint64_t last = current->listeners->last_serial;

    if (!event->step->in_shadow_tree)
        events->current = event;
    group->walkers++;
    LIST_EACH (link, &group->listeners) {
        Listener *listener = CONTAINER_OF(link, Listener, link);
        if (listener->serial > last || loop->stopped)
            break;
        if (event->flags & EVENT_STOPPED_AT_ONCE && !(listener->flags & LISTENER_RESISTS))
            continue;
        if ((listener->flags & (mask | LISTENER_REMOVED)) != wanted)
            continue;
        if (listener->flags & LISTENER_ONCE && !listeners_remove(ctx, current, group->type, listener))
            loop_report_exception(loop);
        if (listener->flags & LISTENER_PASSIVE)
            event->flags |= EVENT_IN_PASSIVE_LISTENER;
        call_listener(events, event, listener);
        event->flags &= ~EVENT_IN_PASSIVE_LISTENER;
    }
    listeners_end_walk(ctx, current, group);
    events->current = outer;
}

static void visit(Events *events, Event *event, const EventStep *step, EventPhase phase, EventTarget *apparent)
{
    ListenerGroup *group = listeners_group(step->current, event->type);
    bool at_target = step->current == step->target;
    if (!group || event->flags & EVENT_STOPPED)
        return;
    if (phase == EVENT_BUBBLING && !at_target && !(event->flags & EVENT_BUBBLES))
        return;
    event->step = step;
    event->phase = at_target ? EVENT_AT_TARGET : phase;
    replace(events->ctx, &event->target, apparent ? apparent : step->target);
    unsigned mask = loop_of(events->ctx)->rules->has_capture_phase ? LISTENER_CAPTURE : 0;
    run_listeners(events, event, group, mask, phase == EVENT_CAPTURING ? LISTENER_CAPTURE : 0);
}

static void walk_path(Events *events, Event *event, EventTarget *apparent)
{
    if (loop_of(events->ctx)->rules->has_capture_phase) {
        for (uint32_t i = event->path_length; i-- > 0;)
            visit(events, event, &event->path[i], EVENT_CAPTURING, apparent);
    }
    for (uint32_t i = 0; i < event->path_length; i++)
        visit(events, event, &event->path[i], EVENT_BUBBLING, apparent);

    /* Afterwards the event reveals nothing that is in a shadow tree. */
    const EventStep *last = &event->path[event->path_length - 1];
    replace(events->ctx, &event->target, last->in_shadow_tree ? NULL : apparent ? apparent : last->target);
    replace(events->ctx, &event->related, last->in_shadow_tree ? NULL : last->related);
}

int event_dispatch(JSContext *ctx, EventTarget *target, Event *event, EventTarget *apparent)
{
    Events *events = events_of(ctx);
    if (!events)
        return -1;
    EventStep steps[STEPS_ON_STACK];
    event->path = steps;
    event->path_capacity = STEPS_ON_STACK;
    event->flags |= EVENT_DISPATCHING;

    JSValue after = JS_UNDEFINED;
    if (target->type->route) {
        after = target->type->route(ctx, target, event);
    } else {
        EventTarget *related = JS_IsNull(event->related) ? NULL : event_target_of(ctx, event->related);
        related = related && related->type->outermost ? related->type->outermost(related) : related;
        event_add_step(ctx, event, (EventStep){.current = target, .target = target, .related = related});
    }
    if (!JS_IsException(after) && event->path_length)
        walk_path(events, event, apparent);

    clear_path(ctx, event);
    event->phase = EVENT_NONE;
    event->flags &= ~(EVENT_DISPATCHING | EVENT_STOPPED | EVENT_STOPPED_AT_ONCE);
    JSValue outcome = JS_IsObject(after) ? JS_Call(ctx, after, JS_UNDEFINED, 0, NULL) : after;
    JS_FreeValue(ctx, after);
    if (JS_IsException(outcome))
        return -1;
    if (JS_IsObject(after))
        JS_FreeValue(ctx, outcome);
    if (loop_of(ctx)->stopped) {
        loop_throw_stop(loop_of(ctx));
        return -1;
    }
    return !(event->flags & EVENT_CANCELED);
}

int event_fire_message(JSContext *ctx, EventTarget *target, JSValueConst data, JSValueConst details)
{
    Events *events = events_of(ctx);
    if (!events)
        return -1;
    if (JS_IsUndefined(events->message_prototype)) {
        JSValue prototype = library_call(ctx, "web/events", "messagePrototype", 0, NULL);
        if (JS_IsException(prototype))
            return -1;
        events->message_prototype = prototype;
    }
    Event *event = event_new(ctx, events->message_prototype, events->message, EVENT_TRUSTED);
    if (!event)
        return -1;
    event->data = JS_DupValue(ctx, data);
    event->details = JS_DupValue(ctx, details);
    int result = event_dispatch(ctx, target, event, NULL);
    JS_FreeValue(ctx, EVENT_OBJECT(event));
    return result;
}
