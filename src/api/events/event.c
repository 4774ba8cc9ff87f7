/* The Event interface. Its subclasses are in the library, and keep their fields in `data` and `details`. */
#include "api/events/listeners.h"
#include "api/webidl.h"

static JSClassID event_class;

Event *event_of(JSValueConst value)
{
    return JS_GetOpaque(value, event_class);
}

static void mark_event(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    Event *event = event_of(value);
    if (!event)
        return;
    JS_MarkValue(rt, event->target, mark);
    JS_MarkValue(rt, event->related, mark);
    JS_MarkValue(rt, event->data, mark);
    JS_MarkValue(rt, event->details, mark);
}

static void finalize_event(JSRuntime *rt, JSValue value)
{
    Event *event = event_of(value);
    if (!event)
        return;
    JS_FreeAtomRT(rt, event->type);
    JS_FreeValueRT(rt, event->target);
    JS_FreeValueRT(rt, event->related);
    JS_FreeValueRT(rt, event->data);
    JS_FreeValueRT(rt, event->details);
    js_free_rt(rt, event);
}

Event *event_new(JSContext *ctx, JSValueConst prototype, JSAtom type, unsigned flags)
{
    JSValue object = values_new_instance(ctx, prototype, event_class);
    Event *event = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *event);
    if (!event) {
        JS_FreeValue(ctx, object);
        return NULL;
    }
    World *world = loop_of(ctx)->world;
    *event = (Event){
        .object = JS_VALUE_GET_PTR(object),
        .type = JS_DupAtom(ctx, type),
        .flags = flags,
        .time_stamp = (double)world->core->elapsed(world) / NS_PER_MS,
        .target = JS_NULL,
        .related = JS_NULL,
        .data = JS_NULL,
        .details = JS_UNDEFINED,
    };
    JS_SetOpaque(object, event);
    return event;
}

static int read_init(JSContext *ctx, JSValueConst init)
{
    static const char *const names[] = {"bubbles", "cancelable", "composed"};
    static const int bits[] = {EVENT_BUBBLES, EVENT_CANCELABLE, EVENT_COMPOSED};
    if (JS_IsObject(init))
        return idl_read_flags(ctx, init, names, bits, COUNT_OF(names));
    if (JS_IsUndefined(init) || JS_IsNull(init))
        return 0;
    idl_throw_wrong_type(ctx, "options", "object", init);
    return -1;
}

static JSValue construct_event(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv)
{
    JSAtom type = idl_has_arguments(ctx, argc, 1) ? idl_to_atom(ctx, argv[0]) : JS_ATOM_NULL;
    if (type == JS_ATOM_NULL)
        return JS_EXCEPTION;
    int flags = argc > 1 ? read_init(ctx, argv[1]) : 0;
    JSValue prototype = flags < 0 ? JS_EXCEPTION : JS_GetPropertyStr(ctx, new_target, "prototype");
    Event *event = JS_IsException(prototype) ? NULL : event_new(ctx, prototype, type, flags);
    JS_FreeValue(ctx, prototype);
    JS_FreeAtom(ctx, type);
    return event ? EVENT_OBJECT(event) : JS_EXCEPTION;
}

enum { FIELD_TYPE, FIELD_TARGET, FIELD_CURRENT, FIELD_PHASE, FIELD_TIME, FIELD_RETURN, FIELD_DATA, FIELD_RELATED };

static JSValue get_field(JSContext *ctx, JSValueConst self, int field)
{
    Event *event = event_of(self);
    if (!event)
        return idl_throw_illegal_invocation(ctx);
    switch (field) {
    case FIELD_TYPE:
        return JS_AtomToString(ctx, event->type);
    case FIELD_TARGET:
        return JS_DupValue(ctx, event->target);
    case FIELD_CURRENT:
        return event->step ? JS_DupValue(ctx, TARGET_OBJECT(event->step->current)) : JS_NULL;
    case FIELD_PHASE:
        return JS_NewInt32(ctx, event->phase);
    case FIELD_TIME:
        return JS_NewFloat64(ctx, event->time_stamp);
    case FIELD_RETURN:
        return JS_NewBool(ctx, !(event->flags & EVENT_CANCELED));
    case FIELD_DATA:
        return JS_DupValue(ctx, event->data);
    default:
        return JS_DupValue(ctx,
                           event->step && event->step->related ? TARGET_OBJECT(event->step->related) : event->related);
    }
}

static JSValue get_flag(JSContext *ctx, JSValueConst self, int flag)
{
    Event *event = event_of(self);
    return event ? JS_NewBool(ctx, event->flags & flag) : idl_throw_illegal_invocation(ctx);
}

static JSValue raise_flags(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int flags)
{
    Event *event = event_of(self);
    if (!event)
        return idl_throw_illegal_invocation(ctx);
    if (flags != EVENT_CANCELED || (event->flags & (EVENT_CANCELABLE | EVENT_IN_PASSIVE_LISTENER)) == EVENT_CANCELABLE)
        event->flags |= flags;
    return JS_UNDEFINED;
}

static JSValue set_cancel_bubble(JSContext *ctx, JSValueConst self, JSValueConst value, int flag)
{
    return raise_flags(ctx, self, 0, NULL, JS_ToBool(ctx, value) ? EVENT_STOPPED : 0);
}

static JSValue set_return_value(JSContext *ctx, JSValueConst self, JSValueConst value, int field)
{
    return raise_flags(ctx, self, 0, NULL, JS_ToBool(ctx, value) ? 0 : EVENT_CANCELED);
}

/* The path without what closed shadow trees hide from the current target. */
static JSValue composed_path(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Event *event = event_of(self);
    if (!event)
        return idl_throw_illegal_invocation(ctx);
    JSValue path = JS_NewArray(ctx);
    if (!event->step || JS_IsException(path))
        return path;

    uint32_t count = 0;
    for (const EventStep *step = event->path; step < event->path + event->path_length; step++) {
        bool hidden = false;
        if (step->hidden_level > event->path[event->path_length - 1].hidden_level) {
            for (const EventStep *between = event->step; between != step; between += between < step ? 1 : -1)
                hidden |= between->hidden_level < step->hidden_level;
        }
        if (!hidden && JS_DefinePropertyValueUint32(ctx, path, count++, JS_DupValue(ctx, TARGET_OBJECT(step->current)),
                                                    JS_PROP_C_W_E) < 0) {
            JS_FreeValue(ctx, path);
            return JS_EXCEPTION;
        }
    }
    return path;
}

static JSValue init_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Event *event = event_of(self);
    if (!event)
        return idl_throw_illegal_invocation(ctx);
    JSAtom type = idl_has_arguments(ctx, argc, 1) ? idl_to_atom(ctx, argv[0]) : JS_ATOM_NULL;
    if (type == JS_ATOM_NULL)
        return JS_EXCEPTION;
    if (!(event->flags & EVENT_DISPATCHING)) {
        JS_FreeAtom(ctx, event->type);
        event->type = JS_DupAtom(ctx, type);
        event->flags &= EVENT_COMPOSED | EVENT_IS_MOUSE | EVENT_IS_ERROR;
        event->flags |= argc > 1 && JS_ToBool(ctx, argv[1]) ? EVENT_BUBBLES : 0;
        event->flags |= argc > 2 && JS_ToBool(ctx, argv[2]) ? EVENT_CANCELABLE : 0;
        values_replace(ctx, &event->target, JS_NULL);
    }
    JS_FreeAtom(ctx, type);
    return JS_UNDEFINED;
}

JSValue event_define_class(JSContext *ctx)
{
    static const JSClassDef definition = {"Event", .finalizer = finalize_event, .gc_mark = mark_event};
    static const JSCFunctionListEntry members[] = {
        IDL_ATTRIBUTE("type", get_field, NULL, FIELD_TYPE),
        IDL_ATTRIBUTE("target", get_field, NULL, FIELD_TARGET),
        IDL_ATTRIBUTE("srcElement", get_field, NULL, FIELD_TARGET),
        IDL_ATTRIBUTE("currentTarget", get_field, NULL, FIELD_CURRENT),
        IDL_ATTRIBUTE("eventPhase", get_field, NULL, FIELD_PHASE),
        IDL_ATTRIBUTE("timeStamp", get_field, NULL, FIELD_TIME),
        IDL_ATTRIBUTE("returnValue", get_field, set_return_value, FIELD_RETURN),
        IDL_ATTRIBUTE("bubbles", get_flag, NULL, EVENT_BUBBLES),
        IDL_ATTRIBUTE("cancelable", get_flag, NULL, EVENT_CANCELABLE),
        IDL_ATTRIBUTE("composed", get_flag, NULL, EVENT_COMPOSED),
        IDL_ATTRIBUTE("isTrusted", get_flag, NULL, EVENT_TRUSTED),
        IDL_ATTRIBUTE("defaultPrevented", get_flag, NULL, EVENT_CANCELED),
        IDL_ATTRIBUTE("cancelBubble", get_flag, set_cancel_bubble, EVENT_STOPPED),
        IDL_METHOD("preventDefault", 0, raise_flags, EVENT_CANCELED),
        IDL_METHOD("stopPropagation", 0, raise_flags, EVENT_STOPPED),
        IDL_METHOD("stopImmediatePropagation", 0, raise_flags, EVENT_STOPPED | EVENT_STOPPED_AT_ONCE),
        IDL_METHOD("composedPath", 0, composed_path, 0),
        IDL_METHOD("initEvent", 1, init_event, 0),
        JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Event", JS_PROP_CONFIGURABLE),
    };
    JSValue prototype = values_define_class(ctx, &event_class, &definition, members, COUNT_OF(members));
    return idl_new_constructor(ctx, "Event", 1, construct_event, prototype);
}

static JSValue fill(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Event *event = event_of(argv[0]);
    if (!event)
        return idl_throw_illegal_invocation(ctx);
    if (!JS_IsNull(argv[3]) && !event_target_of(ctx, argv[3]))
        return JS_ThrowTypeError(ctx, "relatedTarget is not of type 'EventTarget'");
    values_replace(ctx, &event->details, argv[1]);
    values_replace(ctx, &event->data, argv[2]);
    values_replace(ctx, &event->related, argv[3]);
    if (JS_VALUE_GET_TAG(argv[4]) == JS_TAG_INT)
        event->flags |= JS_VALUE_GET_INT(argv[4]) & (EVENT_IS_MOUSE | EVENT_IS_ERROR);
    return JS_UNDEFINED;
}

static JSValue details_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Event *event = event_of(argv[0]);
    if (!event)
        return idl_throw_illegal_invocation(ctx);
    if (JS_IsUndefined(event->details)) {
        JSValue details = JS_NewObjectProto(ctx, JS_NULL);
        if (JS_IsException(details))
            return details;
        event->details = details;
    }
    return JS_DupValue(ctx, event->details);
}

static JSValue read_field(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int field)
{
    return get_field(ctx, self, field);
}

void event_add_natives(JSContext *ctx, JSValueConst binding)
{
    static const JSCFunctionListEntry natives[] = {
        JS_CFUNC_DEF("fill", 5, fill),
        JS_CFUNC_DEF("detailsOf", 1, details_of),
        JS_CFUNC_MAGIC_DEF("getData", 0, read_field, FIELD_DATA),
        JS_CFUNC_MAGIC_DEF("getRelatedTarget", 0, read_field, FIELD_RELATED),
    };
    JS_SetPropertyFunctionList(ctx, binding, natives, COUNT_OF(natives));
}
