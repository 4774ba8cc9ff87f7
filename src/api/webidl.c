#include "api/webidl.h"

#include <stdarg.h>
#include <stdio.h>

#include "engine/library.h"

JSValue idl_new_constructor(JSContext *ctx, const char *name, int length, JSCFunction *construct, JSValue prototype)
{
    if (JS_IsException(prototype))
        return prototype;
    JSValue constructor = JS_NewCFunction2(ctx, construct, name, length, JS_CFUNC_constructor, 0);
    if (!JS_IsException(constructor))
        JS_SetConstructor(ctx, constructor, prototype);
    JS_FreeValue(ctx, prototype);
    return constructor;
}

JSAtom idl_to_atom(JSContext *ctx, JSValueConst value)
{
    if (JS_VALUE_GET_TAG(value) == JS_TAG_STRING)
        return JS_ValueToAtom(ctx, value);
    JSValue text = JS_ToString(ctx, value);
    JSAtom atom = JS_IsException(text) ? JS_ATOM_NULL : JS_ValueToAtom(ctx, text);
    JS_FreeValue(ctx, text);
    return atom;
}

int idl_read_flags(JSContext *ctx, JSValueConst dictionary, const char *const *names, const int *bits, size_t count)
{
    int flags = 0;
    for (size_t i = 0; i < count; i++) {
        JSValue value = JS_GetPropertyStr(ctx, dictionary, names[i]);
        if (JS_IsException(value))
            return -1;
        flags |= JS_ToBool(ctx, value) ? bits[i] : 0;
        JS_FreeValue(ctx, value);
    }
    return flags;
}

JSValue idl_throw_illegal_invocation(JSContext *ctx)
{
    return values_throw(ctx, "TypeError", "ERR_INVALID_THIS", "Illegal invocation");
}

JSValue idl_throw_wrong_type(JSContext *ctx, const char *name, const char *expected, JSValueConst actual)
{
    JSValue argv[] = {JS_NewString(ctx, name), JS_NewString(ctx, expected), actual};
    bool is_made = !JS_IsException(argv[0]) && !JS_IsException(argv[1]);
    JSValue error = is_made ? library_call(ctx, "base/errors", "invalidArgType", 3, argv) : JS_EXCEPTION;
    values_free(ctx, argv, 2);
    return JS_IsException(error) ? error : JS_Throw(ctx, error);
}

bool idl_has_arguments(JSContext *ctx, int argc, int needed)
{
    if (argc < needed)
        values_throw(ctx, "TypeError", "ERR_MISSING_ARGS", "%d argument%s required, but only %d present", needed,
                     needed == 1 ? "" : "s", argc);
    return argc >= needed;
}

JSValue idl_throw(JSContext *ctx, const char *name, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    JSValue argv[] = {JS_NewString(ctx, message), JS_NewString(ctx, name)};
    JSValue error = JS_EXCEPTION;
    if (!JS_IsException(argv[0]) && !JS_IsException(argv[1]))
        error = library_call(ctx, "web/dom-exception", "createDOMException", 2, argv);
    JS_FreeValue(ctx, argv[0]);
    JS_FreeValue(ctx, argv[1]);
    return JS_IsException(error) ? error : JS_Throw(ctx, error);
}
