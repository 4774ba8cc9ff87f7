/* See lib/bindings/dom/window.d.ts. */
#include "loop/loop.h"

static JSClassID named_class;

/* A Proxy cannot do this: with one in the global object's prototype chain, an undeclared name is no ReferenceError. */
static int get_own_property(JSContext *ctx, JSPropertyDescriptor *descriptor, JSValueConst self, JSAtom atom)
{
    JSValue name = JS_AtomToValue(ctx, atom);
    JSValue value = JS_IsString(name) ? library_call(ctx, "page/window", "lookUpName", 1, &name) : JS_UNDEFINED;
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

static JSValue create_named_properties(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewObjectProtoClass(ctx, argv[0], named_class);
}

static JSValue count_turns(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewInt64(ctx, (int64_t)loop_of(ctx)->turns);
}

JSValue window_binding(JSContext *ctx)
{
    static JSClassExoticMethods exotic = {.get_own_property = get_own_property};
    static const JSClassDef definition = {"WindowProperties", .exotic = &exotic};
    static const JSCFunctionListEntry natives[] = {
        JS_CFUNC_DEF("createNamedProperties", 1, create_named_properties),
        JS_CFUNC_DEF("countTurns", 0, count_turns),
    };
    JSValue prototype = values_define_class(ctx, &named_class, &definition, NULL, 0);
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? prototype : values_new_object(ctx, natives, COUNT_OF(natives));
}
