/* See lib/bindings/events/events.d.ts. */
#include "api/events/listeners.h"

static JSValue current_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Event *event = events_of(ctx)->current;
    return event ? JS_DupValue(ctx, EVENT_OBJECT(event)) : JS_UNDEFINED;
}

static bool add_class(JSContext *ctx, JSValueConst binding, const char *name, JSValue constructor)
{
    return !JS_IsException(constructor) &&
           JS_DefinePropertyValueStr(ctx, binding, name, constructor, JS_PROP_C_W_E) >= 0;
}

JSValue events_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry natives[] = {JS_CFUNC_DEF("currentEvent", 0, current_event)};
    JSValue binding = events_of(ctx) ? values_new_object(ctx, natives, COUNT_OF(natives)) : JS_EXCEPTION;
    if (JS_IsException(binding))
        return binding;
    event_add_natives(ctx, binding);
    event_target_add_natives(ctx, binding);
    if (add_class(ctx, binding, "Event", event_define_class(ctx)) &&
        add_class(ctx, binding, "EventTarget", event_target_define_class(ctx)))
        return binding;
    JS_FreeValue(ctx, binding);
    return JS_EXCEPTION;
}
