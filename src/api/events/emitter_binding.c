/* What of EventEmitter lies under every stream and socket. Changes to a list of several listeners are the library's. */
#include "api/events/emitter.h"

typedef enum Key {
    EVENTS,
    COUNT,
    NEW_LISTENER,
    REMOVE_LISTENER,
    LISTENER,
    EMIT,
    LENGTH,
    ERROR,
    CAPTURE,
    KEY_COUNT
} Key;

/* The arguments of `connect`, after the key for CAPTURE. */
typedef enum Hook { ANNOUNCE_ERROR, WATCH_RESULT, REFUSE_LISTENER, ADD_TO_LIST, REMOVE_FROM_LIST, HOOK_COUNT } Hook;

enum { FEW_LISTENERS = 8 };

typedef struct Emitters {
    JSContext *ctx;
    JSAtom keys[KEY_COUNT];
    JSValue hooks[HOOK_COUNT];
    JSValue emit;
} Emitters;

static void close_emitters(void *part)
{
    Emitters *shared = part;
    if (!shared->ctx)
        return;
    for (int i = 0; i < KEY_COUNT; i++)
        JS_FreeAtom(shared->ctx, shared->keys[i]);
    values_free(shared->ctx, shared->hooks, HOOK_COUNT);
    JS_FreeValue(shared->ctx, shared->emit);
    *shared = (Emitters){0};
}

static Emitters *emitters_of(JSContext *ctx)
{
    static const PartType type = {.size = sizeof(Emitters), .close = close_emitters};
    return engine_part(ctx, &type);
}

/* Undefined for a property of undefined. */
static JSValue get(JSContext *ctx, JSValueConst object, JSAtom key)
{
    return JS_IsUndefined(object) || JS_IsException(object) ? object : values_get(ctx, object, key);
}

/* Frees a result, and says whether it was no exception. */
static bool drop(JSContext *ctx, JSValue result)
{
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

/* --- Emitting --- */

/* Calls one of the library's functions with the emitter as `this`, `first`, and then the arguments of `emit`. */
static bool tell_library(JSContext *ctx, JSValueConst function, JSValueConst self, JSValueConst first, int argc,
                         JSValueConst *argv)
{
    JSValue arguments[] = {first, JS_NewArray(ctx)};
    for (int at = 0; at < argc; at++)
        values_set_item(ctx, &arguments[1], at, JS_DupValue(ctx, argv[at]));
    JSValue result = JS_IsException(arguments[1]) ? JS_EXCEPTION : JS_Call(ctx, function, self, 2, arguments);
    JS_FreeValue(ctx, arguments[1]);
    return drop(ctx, result);
}

static bool call_listener(JSContext *ctx, JSValueConst listener, JSValueConst self, int argc, JSValueConst *argv,
                          const Emitters *shared)
{
    JSValue result = JS_Call(ctx, listener, self, argc > 0 ? argc - 1 : 0, argv + 1);
    JSValue captures = JS_IsObject(result) ? get(ctx, self, shared->keys[CAPTURE]) : JS_FALSE;
    bool is_done =
        !JS_IsException(result) && !JS_IsException(captures) &&
        (!JS_ToBool(ctx, captures) || tell_library(ctx, shared->hooks[WATCH_RESULT], self, result, argc, argv));
    JS_FreeValue(ctx, captures);
    JS_FreeValue(ctx, result);
    return is_done;
}

/* Calls those that are in the list now, whatever they do to it. */
static bool call_listeners(JSContext *ctx, JSValueConst list, JSValueConst self, int argc, JSValueConst *argv,
                           const Emitters *shared)
{
    uint32_t length, count = 0;
    JSValue few[FEW_LISTENERS], length_value = values_get(ctx, list, shared->keys[LENGTH]);
    bool is_good = JS_ToUint32(ctx, &length, length_value) == 0;
    JS_FreeValue(ctx, length_value);
    JSValue *listeners = !is_good ? NULL : length <= FEW_LISTENERS ? few : js_malloc(ctx, length * sizeof *listeners);
    if (!listeners)
        return false;
    for (; is_good && count < length; count++) {
        listeners[count] = JS_GetPropertyUint32(ctx, list, count);
        is_good = !JS_IsException(listeners[count]);
    }
    for (uint32_t at = 0; is_good && at < count; at++)
        is_good = call_listener(ctx, listeners[at], self, argc, argv, shared);
    values_free(ctx, listeners, count);
    if (listeners != few)
        js_free(ctx, listeners);
    return is_good;
}

static JSValue emit(const Emitters *shared, JSValueConst self, JSAtom type, int argc, JSValueConst *argv)
{
    JSContext *ctx = shared->ctx;
    if (type == shared->keys[ERROR] &&
        !tell_library(ctx, shared->hooks[ANNOUNCE_ERROR], self, JS_UNDEFINED, argc, argv))
        return JS_EXCEPTION;
    JSValue events = get(ctx, self, shared->keys[EVENTS]);
    JSValue present = get(ctx, events, type);
    JS_FreeValue(ctx, events);
    if (JS_IsUndefined(present) || JS_IsException(present))
        return JS_IsException(present) ? present : JS_FALSE;
    bool is_done =
        (JS_IsFunction(ctx, present) ? call_listener : call_listeners)(ctx, present, self, argc, argv, shared);
    JS_FreeValue(ctx, present);
    return is_done ? JS_TRUE : JS_EXCEPTION;
}

JSValue emitter_invoke(JSContext *ctx, JSValueConst self, JSAtom type, int argc, JSValueConst *argv)
{
    const Emitters *shared = emitters_of(ctx);
    JSValue method = shared ? values_get(ctx, self, shared->keys[EMIT]) : JS_EXCEPTION;
    if (JS_IsException(method))
        return method;
    bool is_own = JS_IsObject(method) && JS_VALUE_GET_PTR(method) == JS_VALUE_GET_PTR(shared->emit);
    JSValue result = is_own ? emit(shared, self, type, argc, argv) : JS_Call(ctx, method, self, argc, argv);
    JS_FreeValue(ctx, method);
    return result;
}

/* --- Adding and removing. `argv` is the type and the listener. --- */

static bool clear(const Emitters *shared, JSValueConst self)
{
    JSContext *ctx = shared->ctx;
    JSValue events = JS_NewObjectProto(ctx, JS_NULL);
    return !JS_IsException(events) && values_put(ctx, self, shared->keys[EVENTS], events) >= 0 &&
           values_put(ctx, self, shared->keys[COUNT], JS_NewInt32(ctx, 0)) >= 0;
}

static bool change_count(const Emitters *shared, JSValueConst self, int change)
{
    JSContext *ctx = shared->ctx;
    int32_t count;
    JSValue old = values_get(ctx, self, shared->keys[COUNT]);
    bool is_read = !JS_IsException(old) && JS_ToInt32(ctx, &count, old) == 0;
    JS_FreeValue(ctx, old);
    return is_read && values_put(ctx, self, shared->keys[COUNT], JS_NewInt64(ctx, (int64_t)count + change)) >= 0;
}

/* The function that `once` has wrapped, or else the listener itself. */
static JSValue unwrap(const Emitters *shared, JSValueConst listener)
{
    JSValue inner = values_get(shared->ctx, listener, shared->keys[LISTENER]);
    return JS_IsUndefined(inner) || JS_IsNull(inner) ? JS_DupValue(shared->ctx, listener) : inner;
}

/* Emits `newListener` or `removeListener`, if that has listeners. */
static bool announce(const Emitters *shared, JSValueConst self, JSValueConst events, Key change, JSValueConst *argv)
{
    JSContext *ctx = shared->ctx;
    JSValue watchers = get(ctx, events, shared->keys[change]);
    if (!drop(ctx, watchers) || JS_IsUndefined(watchers))
        return JS_IsUndefined(watchers);
    JSValue arguments[] = {JS_AtomToString(ctx, shared->keys[change]), JS_DupValue(ctx, argv[0]),
                           change == NEW_LISTENER ? unwrap(shared, argv[1]) : JS_DupValue(ctx, argv[1])};
    bool is_done = !JS_IsException(arguments[0]) && !JS_IsException(arguments[2]) &&
                   drop(ctx, JS_Invoke(ctx, self, shared->keys[EMIT], 3, arguments));
    values_free(ctx, arguments, 3);
    return is_done;
}

static bool add(const Emitters *shared, JSValueConst self, JSAtom type, JSValueConst *argv, bool in_front)
{
    JSContext *ctx = shared->ctx;
    JSValue events = values_get(ctx, self, shared->keys[EVENTS]);
    bool is_done = JS_IsUndefined(events) ? clear(shared, self) : announce(shared, self, events, NEW_LISTENER, argv);
    JS_FreeValue(ctx, events);
    events = is_done ? values_get(ctx, self, shared->keys[EVENTS]) : JS_EXCEPTION;
    JSValue present = get(ctx, events, type);
    if (JS_IsUndefined(present)) {
        is_done = values_put(ctx, events, type, JS_DupValue(ctx, argv[1])) >= 0 && change_count(shared, self, 1);
    } else {
        JSValue arguments[] = {argv[0], argv[1], present, JS_NewBool(ctx, in_front)};
        is_done = !JS_IsException(present) && drop(ctx, JS_Call(ctx, shared->hooks[ADD_TO_LIST], self, 4, arguments));
    }
    JS_FreeValue(ctx, present);
    JS_FreeValue(ctx, events);
    return is_done;
}

static bool take_away(const Emitters *shared, JSValueConst self, JSAtom type, JSValueConst *argv)
{
    JSContext *ctx = shared->ctx;
    JSValue events = values_get(ctx, self, shared->keys[EVENTS]);
    JSValue present = JS_IsNull(events) ? JS_UNDEFINED : get(ctx, events, type);
    bool is_done = !JS_IsException(present);
    if (JS_IsFunction(ctx, present)) {
        JSValue inner = unwrap(shared, present);
        is_done = !JS_IsException(inner);
        if (is_done && (JS_StrictEq(ctx, present, argv[1]) || JS_StrictEq(ctx, inner, argv[1])))
            is_done = JS_DeleteProperty(ctx, events, type, JS_PROP_THROW) >= 0 && change_count(shared, self, -1) &&
                      announce(shared, self, events, REMOVE_LISTENER, (JSValue[]){argv[0], inner});
        JS_FreeValue(ctx, inner);
    } else if (is_done && !JS_IsUndefined(present)) {
        JSValue found = JS_Call(ctx, shared->hooks[REMOVE_FROM_LIST], self, 3, (JSValue[]){argv[0], argv[1], present});
        is_done =
            !JS_IsException(found) && (!JS_ToBool(ctx, found) || announce(shared, self, events, REMOVE_LISTENER, argv));
    }
    JS_FreeValue(ctx, present);
    JS_FreeValue(ctx, events);
    return is_done;
}

/* --- Entries --- */

typedef enum Method { METHOD_EMIT, METHOD_APPEND, METHOD_PREPEND, METHOD_REMOVE } Method;

static JSValue js_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int method)
{
    const Emitters *shared = emitters_of(ctx);
    if (method != METHOD_EMIT && !JS_IsFunction(ctx, argv[1]))
        return JS_Call(ctx, shared->hooks[REFUSE_LISTENER], JS_UNDEFINED, 1, &argv[1]);
    if (JS_IsUndefined(self))
        return JS_ThrowTypeError(ctx, "Cannot read properties of undefined (reading '_events')");
    JSAtom type = JS_ValueToAtom(ctx, argv[0]);
    if (type == JS_ATOM_NULL)
        return JS_EXCEPTION;
    JSValue result = JS_EXCEPTION;
    if (method == METHOD_EMIT)
        result = emit(shared, self, type, argc, argv);
    else if (method == METHOD_REMOVE ? take_away(shared, self, type, argv)
                                     : add(shared, self, type, argv, method == METHOD_PREPEND))
        result = JS_DupValue(ctx, self);
    JS_FreeAtom(ctx, type);
    return result;
}

static JSValue js_clear(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return clear(emitters_of(ctx), argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue js_connect(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    static const char NAMES[CAPTURE][16] = {"_events",  "_eventsCount", "newListener", "removeListener",
                                            "listener", "emit",         "length",      "error"};
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_MAGIC_DEF("emit", 1, js_method, METHOD_EMIT),
        JS_CFUNC_MAGIC_DEF("addListener", 2, js_method, METHOD_APPEND),
        JS_CFUNC_MAGIC_DEF("prependListener", 2, js_method, METHOD_PREPEND),
        JS_CFUNC_MAGIC_DEF("removeListener", 2, js_method, METHOD_REMOVE),
        JS_CFUNC_DEF("clear", 1, js_clear),
    };
    Emitters *shared = emitters_of(ctx);
    if (!shared)
        return JS_EXCEPTION;
    close_emitters(shared); /* What an attempt that ran out of memory has left. */
    shared->ctx = ctx;
    for (int i = 0; i < HOOK_COUNT; i++)
        shared->hooks[i] = JS_DupValue(ctx, argv[1 + i]);
    for (int i = 0; i < KEY_COUNT; i++) {
        shared->keys[i] = i == CAPTURE ? JS_ValueToAtom(ctx, argv[0]) : JS_NewAtom(ctx, NAMES[i]);
        if (shared->keys[i] == JS_ATOM_NULL)
            return JS_EXCEPTION;
    }
    JSValue methods = values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
    shared->emit = get(ctx, methods, shared->keys[EMIT]);
    return methods;
}

JSValue emitter_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("connect", 1 + HOOK_COUNT, js_connect)};
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
