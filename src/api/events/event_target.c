/* The EventTarget interface, and HTML's `on…` attributes. */
#include "api/events/listeners.h"
#include "api/webidl.h"

static JSClassID target_class;
static const TargetType plain_type;

static void mark_target(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    EventTarget *target = JS_GetOpaque(value, target_class);
    if (target && target->listeners)
        listeners_mark(rt, target->listeners, mark);
    if (target && target->type->mark)
        target->type->mark(rt, target, mark);
}

static void finalize_target(JSRuntime *rt, JSValue value)
{
    EventTarget *target = JS_GetOpaque(value, target_class);
    if (!target)
        return;
    if (target->type->finalize)
        target->type->finalize(rt, target);
    listeners_free(rt, target);
    js_free_rt(rt, target);
}

void *event_target_new(JSContext *ctx, JSValueConst prototype, const TargetType *type, size_t size)
{
    JSValue object = JS_NewObjectProtoClass(ctx, prototype, target_class);
    EventTarget *target = JS_IsException(object) ? NULL : js_mallocz(ctx, size);
    if (!target) {
        JS_FreeValue(ctx, object);
        return NULL;
    }
    target->type = type;
    target->object = JS_VALUE_GET_PTR(object);
    JS_SetOpaque(object, target);
    return target;
}

void *event_target_as(JSValueConst value, const TargetType *type)
{
    EventTarget *target = JS_GetOpaque(value, target_class);
    return target && target->type == type ? target : NULL;
}

static void close_events(void *part)
{
    Events *events = part;
    if (!events->ctx)
        return;
    listeners_free(JS_GetRuntime(events->ctx), &events->global);
    JS_FreeValue(events->ctx, events->message_prototype);
    JS_FreeValue(events->ctx, events->type_watchers);
    JS_FreeAtom(events->ctx, events->message);
    JS_FreeAtom(events->ctx, events->error);
}

Events *events_of(JSContext *ctx)
{
    static const PartType part = {sizeof(Events), .close = close_events};
    Events *events = engine_part(ctx, &part);
    if (events && !events->ctx) {
        JSValue global = JS_GetGlobalObject(ctx);
        *events = (Events){
            .ctx = ctx,
            .global = {.type = &plain_type, .object = JS_VALUE_GET_PTR(global)},
            .message_prototype = JS_UNDEFINED,
            .type_watchers = JS_UNDEFINED,
            .leak_limit = 10,
            .message = JS_NewAtom(ctx, "message"),
            .error = JS_NewAtom(ctx, "error"),
        };
        JS_FreeValue(ctx, global);
    }
    return events;
}

EventTarget *event_target_of(JSContext *ctx, JSValueConst value)
{
    EventTarget *target = JS_GetOpaque(value, target_class);
    if (target || !JS_IsObject(value) || !loop_of(ctx)->rules->global_is_target)
        return target;
    Events *events = events_of(ctx);
    return events && events->global.object == JS_VALUE_GET_PTR(value) ? &events->global : NULL;
}

/* A bare call, as in `addEventListener(…)`, is a call on the global object. */
static EventTarget *this_target(JSContext *ctx, JSValueConst self)
{
    if ((JS_IsUndefined(self) || JS_IsNull(self)) && loop_of(ctx)->rules->global_is_target)
        return &events_of(ctx)->global;
    EventTarget *target = event_target_of(ctx, self);
    if (!target)
        idl_throw_illegal_invocation(ctx);
    return target;
}

static JSValue construct_target(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv)
{
    JSValue prototype = JS_GetPropertyStr(ctx, new_target, "prototype");
    if (JS_IsException(prototype))
        return prototype;
    EventTarget *target = event_target_new(ctx, prototype, &plain_type, sizeof *target);
    JS_FreeValue(ctx, prototype);
    return target ? TARGET_OBJECT(target) : JS_EXCEPTION;
}

/* Reads the first `count` options. -1 with an exception. */
static int read_options(JSContext *ctx, JSValueConst options, size_t count)
{
    static const char *const names[] = {"capture", "once", "passive"};
    static const int bits[] = {LISTENER_CAPTURE, LISTENER_ONCE, LISTENER_PASSIVE};
    if (JS_IsObject(options))
        return idl_read_flags(ctx, options, names, bits, count);
    bool is_plain = JS_IsBool(options) || JS_IsUndefined(options) || JS_IsNull(options);
    if (is_plain || loop_of(ctx)->rules->follows_web_idl)
        return JS_ToBool(ctx, options) ? LISTENER_CAPTURE : 0;
    return count > 1 && JS_IsException(idl_throw_wrong_type(ctx, "options", "object", options)) ? -1 : 0;
}

static bool check_callback(JSContext *ctx, JSValueConst callback)
{
    if (JS_IsObject(callback) || JS_IsNull(callback) || JS_IsUndefined(callback))
        return true;
    idl_throw_wrong_type(ctx, "listener", "EventListener", callback);
    return false;
}

/* The library checks the signal, adds the listener, and removes it again on abort. */
static JSValue add_with_signal(JSContext *ctx, EventTarget *target, JSAtom type, JSValueConst callback, int flags,
                               JSValueConst signal)
{
    JSValue argv[] = {TARGET_OBJECT(target), JS_AtomToString(ctx, type), callback, JS_NewInt32(ctx, flags), signal};
    if (JS_IsException(argv[1]))
        return JS_EXCEPTION;
    JSValue result = library_call(ctx, "web/abort", "listenUntilAborted", COUNT_OF(argv), argv);
    JS_FreeValue(ctx, argv[1]);
    return result;
}

static JSValue add_event_listener(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    EventTarget *target = this_target(ctx, self);
    JSAtom type = target && idl_has_arguments(ctx, argc, 2) ? idl_to_atom(ctx, argv[0]) : JS_ATOM_NULL;
    if (type == JS_ATOM_NULL)
        return JS_EXCEPTION;
    JSValueConst options = argc > 2 ? argv[2] : JS_UNDEFINED;
    int flags = check_callback(ctx, argv[1]) ? read_options(ctx, options, 3) : -1;
    JSValue signal = JS_UNDEFINED;
    if (flags >= 0 && JS_IsObject(options))
        signal = JS_GetPropertyStr(ctx, options, "signal");

    JSValue result = JS_UNDEFINED;
    if (flags >= 0 && !JS_IsException(signal) && !JS_IsObject(argv[1]) && JS_IsUndefined(signal) &&
        !loop_of(ctx)->rules->follows_web_idl)
        result = library_call(ctx, LIMITS_LIBRARY, "warnOfNoListener", 3, (JSValue[]){self, argv[0], argv[1]});
    else if (flags >= 0 && !JS_IsException(signal) && !JS_IsUndefined(signal))
        result = add_with_signal(ctx, target, type, argv[1], flags, signal);
    else if (flags < 0 || JS_IsException(signal) ||
             (JS_IsObject(argv[1]) && !listeners_add(ctx, target, type, argv[1], flags)))
        result = JS_EXCEPTION;
    JS_FreeValue(ctx, signal);
    JS_FreeAtom(ctx, type);
    return result;
}

static JSValue remove_event_listener(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    EventTarget *target = this_target(ctx, self);
    JSAtom type = target && idl_has_arguments(ctx, argc, 2) ? idl_to_atom(ctx, argv[0]) : JS_ATOM_NULL;
    if (type == JS_ATOM_NULL)
        return JS_EXCEPTION;
    int flags = check_callback(ctx, argv[1]) ? read_options(ctx, argc > 2 ? argv[2] : JS_UNDEFINED, 1) : -1;
    Listener *listener = flags < 0 ? NULL : listeners_find(target, type, argv[1], flags);
    bool ok = flags >= 0 && (!listener || listeners_remove(ctx, target, type, listener));
    JS_FreeAtom(ctx, type);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue dispatch_with(JSContext *ctx, JSValueConst self, JSValueConst value, bool trusted, EventTarget *apparent)
{
    EventTarget *target = this_target(ctx, self);
    Event *event = event_of(value);
    if (!target)
        return JS_EXCEPTION;
    if (!event)
        return idl_throw_wrong_type(ctx, "event", "Event", value);
    if (event->flags & EVENT_DISPATCHING && loop_of(ctx)->rules->follows_web_idl)
        return idl_throw(ctx, "InvalidStateError", "The event is already being dispatched.");
    if (event->flags & EVENT_DISPATCHING)
        return values_throw(ctx, "Error", "ERR_EVENT_RECURSION", "The event is already being dispatched");
    event->flags = (event->flags & ~EVENT_TRUSTED) | (trusted ? EVENT_TRUSTED : 0);
    int result = event_dispatch(ctx, target, event, apparent);
    return result < 0 ? JS_EXCEPTION : JS_NewBool(ctx, result);
}

static JSValue dispatch_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    bool is_valid = this_target(ctx, self) && idl_has_arguments(ctx, argc, 1);
    return is_valid ? dispatch_with(ctx, self, argv[0], false, NULL) : JS_EXCEPTION;
}

JSValue event_target_define_class(JSContext *ctx)
{
    static const JSClassDef definition = {"EventTarget", .finalizer = finalize_target, .gc_mark = mark_target};
    static const JSCFunctionListEntry members[] = {
        IDL_METHOD("addEventListener", 2, add_event_listener, 0),
        IDL_METHOD("removeEventListener", 2, remove_event_listener, 0),
        IDL_METHOD("dispatchEvent", 1, dispatch_event, 0),
        JS_PROP_STRING_DEF("[Symbol.toStringTag]", "EventTarget", JS_PROP_CONFIGURABLE),
    };
    JSValue prototype = values_define_class(ctx, &target_class, &definition, members, COUNT_OF(members));
    return idl_new_constructor(ctx, "EventTarget", 0, construct_target, prototype);
}

/* What the library does to the listeners of one type. */
typedef enum Operation {
    GET_HANDLER,
    SET_HANDLER,
    LISTEN,
    UNLISTEN,
    COUNT_LISTENERS,
    COUNT_CAPTURING,
    LIST_LISTENERS
} Operation;

static bool set_handler(JSContext *ctx, EventTarget *target, JSAtom type, JSValueConst value)
{
    Listener *handler = listeners_find(target, type, value, LISTENER_HANDLER);
    if (!JS_IsObject(value))
        return !handler || listeners_remove(ctx, target, type, handler);
    if (!handler)
        return listeners_add(ctx, target, type, value, LISTENER_HANDLER);
    values_replace(ctx, &handler->callback, value);
    return true;
}

static JSValue list_listeners(JSContext *ctx, ListenerGroup *group)
{
    JSValue list = JS_NewArray(ctx);
    if (!group || JS_IsException(list))
        return list;
    uint32_t count = 0;
    LIST_EACH (link, &group->listeners) {
        Listener *listener = CONTAINER_OF(link, Listener, link);
        if (!(listener->flags & LISTENER_REMOVED) &&
            JS_DefinePropertyValueUint32(ctx, list, count++, JS_DupValue(ctx, listener->callback), JS_PROP_C_W_E) < 0) {
            JS_FreeValue(ctx, list);
            return JS_EXCEPTION;
        }
    }
    return list;
}

static int count_capturing(const ListenerGroup *group)
{
    int count = 0;
    if (!group)
        return 0;
    LIST_EACH (link, &group->listeners)
        count +=
            (CONTAINER_OF(link, Listener, link)->flags & (LISTENER_CAPTURE | LISTENER_REMOVED)) == LISTENER_CAPTURE;
    return count;
}

/* `argv` is a callback, its flags, and for UNLISTEN the serial number that LISTEN returned. */
static JSValue operate(JSContext *ctx, EventTarget *target, JSAtom type, Operation operation, JSValueConst *argv)
{
    if (operation == COUNT_LISTENERS)
        return JS_NewInt64(ctx, (int64_t)event_target_count(target, type));
    if (operation == COUNT_CAPTURING)
        return JS_NewInt32(ctx, count_capturing(listeners_group(target, type)));
    if (operation == LIST_LISTENERS)
        return list_listeners(ctx, listeners_group(target, type));
    if (operation == SET_HANDLER)
        return set_handler(ctx, target, type, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
    if (operation == GET_HANDLER) {
        Listener *handler = listeners_find(target, type, JS_NULL, LISTENER_HANDLER);
        return handler ? JS_DupValue(ctx, handler->callback) : JS_NULL;
    }

    int32_t flags;
    int64_t serial;
    if (JS_ToInt32(ctx, &flags, argv[1]) < 0 || JS_ToInt64(ctx, &serial, argv[2]) < 0)
        return JS_EXCEPTION;
    flags &= ~(LISTENER_HANDLER | LISTENER_REMOVED);
    Listener *listener = listeners_find(target, type, argv[0], flags);
    if (operation == UNLISTEN) {
        bool is_same = listener && listener->serial == (uint64_t)serial;
        return !is_same || listeners_remove(ctx, target, type, listener) ? JS_UNDEFINED : JS_EXCEPTION;
    }
    if (listener || !JS_IsObject(argv[0]))
        return JS_NewInt32(ctx, 0);
    serial = target->listeners ? (int64_t)target->listeners->last_serial + 1 : 1;
    return listeners_add(ctx, target, type, argv[0], flags) ? JS_NewInt64(ctx, serial) : JS_EXCEPTION;
}

static JSValue operate_on(JSContext *ctx, JSValueConst self, JSValueConst name, Operation operation, JSValueConst *argv)
{
    EventTarget *target = this_target(ctx, self);
    JSAtom type = target ? idl_to_atom(ctx, name) : JS_ATOM_NULL;
    if (type == JS_ATOM_NULL)
        return JS_EXCEPTION;
    JSValue result = operate(ctx, target, type, operation, argv);
    JS_FreeAtom(ctx, type);
    return result;
}

static JSValue operate_native(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation)
{
    return operate_on(ctx, argv[0], argv[1], operation, argv + 2);
}

static JSValue access_handler(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation,
                              JSValue *data)
{
    return operate_on(ctx, self, data[0], operation, argv);
}

static JSValue handler_accessor(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation)
{
    return JS_NewCFunctionData(ctx, access_handler, operation == SET_HANDLER, operation, 1, argv);
}

static JSValue fire(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return dispatch_with(ctx, argv[0], argv[1], true, event_target_of(ctx, argv[2]));
}

static JSValue watch_listeners(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    EventTarget *target = this_target(ctx, argv[0]);
    Listeners *listeners = target ? listeners_ensure(ctx, target) : NULL;
    if (!listeners)
        return JS_EXCEPTION;
    if (!JS_IsUndefined(listeners->watcher))
        return JS_ThrowTypeError(ctx, "The target's listeners are watched already");
    listeners->watcher = JS_DupValue(ctx, argv[1]);
    return JS_UNDEFINED;
}

static JSValue watch_types(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Events *events = events_of(ctx);
    if (events)
        values_replace(ctx, &events->type_watchers, argv[0]);
    return events ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue watch_for_leaks(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Events *events = events_of(ctx);
    double limit;
    if (!events || JS_ToFloat64(ctx, &limit, argv[0]) < 0)
        return JS_EXCEPTION;
    if (limit > 0 && limit < events->leak_limit)
        events->leak_limit = limit;
    return JS_UNDEFINED;
}

static JSValue is_event_target(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewBool(ctx, event_target_of(ctx, argv[0]) != NULL);
}

void event_target_add_natives(JSContext *ctx, JSValueConst binding)
{
    static const JSCFunctionListEntry natives[] = {
        JS_CFUNC_MAGIC_DEF("handlerGetter", 1, handler_accessor, GET_HANDLER),
        JS_CFUNC_MAGIC_DEF("handlerSetter", 1, handler_accessor, SET_HANDLER),
        JS_CFUNC_MAGIC_DEF("setHandler", 3, operate_native, SET_HANDLER),
        JS_CFUNC_MAGIC_DEF("listen", 5, operate_native, LISTEN),
        JS_CFUNC_MAGIC_DEF("unlisten", 5, operate_native, UNLISTEN),
        JS_CFUNC_MAGIC_DEF("countListeners", 2, operate_native, COUNT_LISTENERS),
        JS_CFUNC_MAGIC_DEF("countCapturing", 2, operate_native, COUNT_CAPTURING),
        JS_CFUNC_MAGIC_DEF("listListeners", 2, operate_native, LIST_LISTENERS),
        JS_CFUNC_DEF("fire", 3, fire),
        JS_CFUNC_DEF("watchListeners", 2, watch_listeners),
        JS_CFUNC_DEF("watchTypes", 1, watch_types),
        JS_CFUNC_DEF("watchForLeaks", 1, watch_for_leaks),
        JS_CFUNC_DEF("isEventTarget", 1, is_event_target),
    };
    JS_SetPropertyFunctionList(ctx, binding, natives, COUNT_OF(natives));
}
