/* EventEmitter's `emit`, which lies under every stream and socket. */
#include "engine/values.h"

/* What an `emit` function holds. The first two are keys. */
enum { EVENTS, ERROR_TYPE, ANNOUNCE_ERROR, CAPTURE_FLAG, WATCH_RESULT, HELD_COUNT };
enum { FEW_LISTENERS = 8 };

/* Undefined for a property of undefined. */
static JSValue get(JSContext *ctx, JSValueConst object, JSValueConst key)
{
    if (JS_IsUndefined(object) || JS_IsException(object))
        return object;
    JSAtom atom = JS_ValueToAtom(ctx, key);
    JSValue value = atom == JS_ATOM_NULL ? JS_EXCEPTION : JS_GetProperty(ctx, object, atom);
    JS_FreeAtom(ctx, atom);
    return value;
}

/* Calls one of the library's functions with the emitter as `this`, `first`, and then the arguments of `emit`. */
static bool tell_library(JSContext *ctx, JSValueConst function, JSValueConst self, JSValueConst first, int argc,
                         JSValueConst *argv)
{
    JSValue arguments[] = {first, JS_NewArray(ctx)};
    for (int at = 0; at < argc; at++)
        values_set_item(ctx, &arguments[1], at, JS_DupValue(ctx, argv[at]));
    JSValue result = JS_IsException(arguments[1]) ? JS_EXCEPTION : JS_Call(ctx, function, self, 2, arguments);
    JS_FreeValue(ctx, arguments[1]);
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

static bool call_listener(JSContext *ctx, JSValueConst listener, JSValueConst self, int argc, JSValueConst *argv,
                          JSValueConst *held)
{
    JSValue result = JS_Call(ctx, listener, self, argc > 0 ? argc - 1 : 0, argv + 1);
    JSValue captures = JS_IsObject(result) ? get(ctx, self, held[CAPTURE_FLAG]) : JS_FALSE;
    bool is_done = !JS_IsException(result) && !JS_IsException(captures) &&
                   (!JS_ToBool(ctx, captures) || tell_library(ctx, held[WATCH_RESULT], self, result, argc, argv));
    JS_FreeValue(ctx, captures);
    JS_FreeValue(ctx, result);
    return is_done;
}

/* Calls those that are in the list now, whatever they do to it. */
static bool call_listeners(JSContext *ctx, JSValueConst list, JSValueConst self, int argc, JSValueConst *argv,
                           JSValueConst *held)
{
    uint32_t length, count = 0;
    JSValue few[FEW_LISTENERS], length_value = JS_GetPropertyStr(ctx, list, "length");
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
        is_good = call_listener(ctx, listeners[at], self, argc, argv, held);
    values_free(ctx, listeners, count);
    if (listeners != few)
        js_free(ctx, listeners);
    return is_good;
}

static JSValue emit(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *held)
{
    if (JS_IsUndefined(self))
        return JS_ThrowTypeError(ctx, "Cannot read properties of undefined (reading '_events')");
    if (JS_StrictEq(ctx, argv[0], held[ERROR_TYPE]) &&
        !tell_library(ctx, held[ANNOUNCE_ERROR], self, JS_UNDEFINED, argc, argv))
        return JS_EXCEPTION;
    JSValue events = get(ctx, self, held[EVENTS]);
    JSValue present = get(ctx, events, argv[0]);
    JS_FreeValue(ctx, events);
    if (JS_IsUndefined(present) || JS_IsException(present))
        return JS_IsException(present) ? present : JS_FALSE;
    bool is_done = (JS_IsFunction(ctx, present) ? call_listener : call_listeners)(ctx, present, self, argc, argv, held);
    JS_FreeValue(ctx, present);
    return is_done ? JS_TRUE : JS_EXCEPTION;
}

static JSValue create_emit(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewCFunctionData(ctx, emit, 1, 0, HELD_COUNT, argv);
}

JSValue emitter_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("createEmit", HELD_COUNT, create_emit)};
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
