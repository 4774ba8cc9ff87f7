/* The object behind `window` that makes an element's id a global name. A Proxy cannot do this: with one in the global
 * object's prototype chain, reading an undeclared name throws no ReferenceError. */
#include "engine/library.h"
#include "engine/values.h"

static JSClassID named_class;

static int get_own_property(JSContext *ctx, JSPropertyDescriptor *descriptor, JSValueConst self, JSAtom atom)
{
    JSValue name = JS_AtomToValue(ctx, atom);
    JSValue value = JS_IsString(name) ? library_call(ctx, "web/window", "lookUpName", 1, &name) : JS_UNDEFINED;
    JS_FreeValue(ctx, name);
    if (JS_IsException(name) || JS_IsException(value))
        return -1;
    if (descriptor)
        *descriptor =
            (JSPropertyDescriptor){JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE, value, JS_UNDEFINED, JS_UNDEFINED};
    else
        JS_FreeValue(ctx, value);
    return !JS_IsUndefined(value);
}

JSValue window_binding(JSContext *ctx)
{
    static JSClassExoticMethods exotic = {.get_own_property = get_own_property};
    static const JSClassDef definition = {"WindowProperties", .exotic = &exotic};
    JSValue prototype = values_define_class(ctx, &named_class, &definition, NULL, 0);
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? prototype : JS_NewObjectClass(ctx, (int)named_class);
}
