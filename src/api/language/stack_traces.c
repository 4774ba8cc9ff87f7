/* Gives errors V8's `stack`: captured when the error is made, and formatted by lib/loader/stack.ts when first read.
 *
 * DEVIATION: the engine offers no hook for the errors that it throws itself, so theirs has no heading until
 * `repairStack` has seen it. */
#include "api/natives.h"

static const char *const error_names[] = {"Error",       "EvalError", "RangeError", "ReferenceError",
                                          "SyntaxError", "TypeError", "URIError",   "AggregateError"};

typedef struct StackTraces {
    JSContext *ctx;
    JSValue originals[COUNT_OF(error_names)];
    JSValue error; /* The `Error` that programs see. */
    JSValue setter;
    JSAtom stack, limit;
} StackTraces;

/* What each getter holds. RAW turns into the result at the first read, and LIMIT into undefined. */
enum { RAW, LIMIT, ABOVE, GETTER_DATA_COUNT };

static void stack_traces_close(void *part)
{
    StackTraces *traces = part;
    for (size_t i = 0; i < COUNT_OF(error_names); i++) {
        JS_FreeValue(traces->ctx, traces->originals[i]);
        traces->originals[i] = JS_UNDEFINED;
    }
    JS_FreeValue(traces->ctx, traces->error);
    JS_FreeValue(traces->ctx, traces->setter);
    traces->error = traces->setter = JS_UNDEFINED;
    JS_FreeAtom(traces->ctx, traces->stack);
    JS_FreeAtom(traces->ctx, traces->limit);
    traces->stack = traces->limit = JS_ATOM_NULL;
}

static const PartType stack_traces_part = {.size = sizeof(StackTraces), .close = stack_traces_close};

static JSValue get_stack(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *data)
{
    if (JS_IsUndefined(data[LIMIT]))
        return JS_DupValue(ctx, data[RAW]);
    /* Formatting runs the program's code, which may read this stack again. */
    JSValue held[] = {JS_DupValue(ctx, self), data[RAW], data[LIMIT], data[ABOVE]};
    data[RAW] = data[LIMIT] = data[ABOVE] = JS_UNDEFINED;
    JSValue stack = library_call(ctx, "loader/stack", "formatStack", COUNT_OF(held), held);
    if (JS_IsException(stack)) {
        memcpy(data, held + 1, GETTER_DATA_COUNT * sizeof(JSValue));
        JS_FreeValue(ctx, held[0]);
    } else {
        data[RAW] = JS_DupValue(ctx, stack);
        values_free(ctx, held, COUNT_OF(held));
    }
    return stack;
}

static JSValue set_stack(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const StackTraces *traces = engine_part(ctx, &stack_traces_part);
    int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    if (JS_IsObject(self) && JS_DefinePropertyValue(ctx, self, traces->stack, JS_DupValue(ctx, argv[0]), flags) < 0)
        return JS_EXCEPTION;
    return JS_UNDEFINED;
}

/* Gives `target` the frames that the engine wrote in `source`, less those down to the function `above`. */
static bool adopt_stack(JSContext *ctx, JSValueConst target, JSValueConst source, JSValueConst above)
{
    const StackTraces *traces = engine_part(ctx, &stack_traces_part);
    JSValue data[GETTER_DATA_COUNT] = {JS_UNDEFINED, JS_GetProperty(ctx, traces->error, traces->limit), above};
    if (JS_IsException(data[LIMIT]))
        return false;
    if (JS_IsNumber(data[LIMIT])) {
        data[RAW] = JS_GetProperty(ctx, source, traces->stack);
    } else {
        JS_FreeValue(ctx, data[LIMIT]);
        data[LIMIT] = JS_UNDEFINED;
    }
    JSValue getter =
        JS_IsException(data[RAW]) ? JS_EXCEPTION : JS_NewCFunctionData(ctx, get_stack, 0, 0, GETTER_DATA_COUNT, data);
    JS_FreeValue(ctx, data[RAW]);
    return !JS_IsException(getter) &&
           JS_DefinePropertyGetSet(ctx, target, traces->stack, getter, JS_DupValue(ctx, traces->setter),
                                   JS_PROP_CONFIGURABLE | JS_PROP_THROW) >= 0;
}

static JSValue capture_stack_trace(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    if (!JS_IsObject(argv[0]))
        return JS_ThrowTypeError(ctx, "Invalid argument: captureStackTrace needs an object");
    JSValue source = JS_CallConstructor(ctx, engine_of(ctx)->error_constructor, 0, NULL);
    bool adopted = !JS_IsException(source) && adopt_stack(ctx, argv[0], source, argv[1]);
    JS_FreeValue(ctx, source);
    return adopted ? JS_UNDEFINED : JS_EXCEPTION;
}

/* Stands in for one of the engine's error constructors. `new_target` is undefined in a plain call. */
static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv, int kind)
{
    const StackTraces *traces = engine_part(ctx, &stack_traces_part);
    JSValueConst original = traces->originals[kind];
    JSValue error = JS_CallConstructor2(ctx, original, JS_IsUndefined(new_target) ? original : new_target, argc, argv);
    if (JS_IsException(error) || adopt_stack(ctx, error, error, new_target))
        return error;
    JS_FreeValue(ctx, error);
    return JS_EXCEPTION;
}

static bool replace_constructor(JSContext *ctx, StackTraces *traces, JSValueConst global, int kind)
{
    const char *name = error_names[kind];
    int length = strcmp(name, "AggregateError") == 0 ? 2 : 1;
    traces->originals[kind] = JS_GetPropertyStr(ctx, global, name);
    JSValue prototype = JS_GetPropertyStr(ctx, traces->originals[kind], "prototype");
    JSValue replacement = JS_NewCFunctionMagic(ctx, construct, name, length, JS_CFUNC_constructor_or_func_magic, kind);
    if (kind == 0)
        traces->error = JS_DupValue(ctx, replacement);
    bool replaced = !JS_IsException(prototype) && !JS_IsException(replacement) &&
                    JS_SetConstructor(ctx, replacement, prototype) >= 0 &&
                    (kind == 0 || JS_SetPrototype(ctx, replacement, traces->error) >= 0) &&
                    JS_SetPropertyStr(ctx, global, name, JS_DupValue(ctx, replacement)) >= 0;
    values_free(ctx, (JSValue[]){prototype, replacement}, 2);
    return replaced;
}

static JSValue is_error(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewBool(ctx, JS_IsError(ctx, argv[0]));
}

bool stack_traces_install(JSContext *ctx)
{
    static const JSCFunctionListEntry statics[] = {
        JS_CFUNC_DEF("captureStackTrace", 2, capture_stack_trace),
        JS_CFUNC_DEF("isError", 1, is_error),
        JS_PROP_UNDEFINED_DEF("prepareStackTrace", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
        JS_PROP_INT32_DEF("stackTraceLimit", 10, JS_PROP_C_W_E),
    };
    StackTraces *traces = engine_part(ctx, &stack_traces_part);
    if (!traces)
        return false;
    traces->ctx = ctx;
    traces->stack = JS_NewAtom(ctx, "stack");
    traces->limit = JS_NewAtom(ctx, "stackTraceLimit");
    traces->setter = JS_NewCFunction(ctx, set_stack, "", 1);
    JSValue global = JS_GetGlobalObject(ctx);
    bool installed = traces->limit != JS_ATOM_NULL && !JS_IsException(traces->setter);
    for (int kind = 0; installed && kind < (int)COUNT_OF(error_names); kind++)
        installed = replace_constructor(ctx, traces, global, kind);
    JS_FreeValue(ctx, global);
    return installed && JS_SetPropertyFunctionList(ctx, traces->error, statics, COUNT_OF(statics)) >= 0;
}
