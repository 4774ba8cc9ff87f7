/* binding('options'): reads Node's options for the library. */
#include "api/process/node_options.h"
#include "engine/values.h"

/* Frees both, and returns the options as pairs, or else the problem. */
static JSValue take(JSContext *ctx, bool is_right, Bytes *options, Bytes *problem)
{
    JSValue result = options->failed ? JS_ThrowOutOfMemory(ctx)
                     : is_right      ? JS_NewArray(ctx)
                                     : JS_NewString(ctx, bytes_text(problem));
    for (uint32_t i = 0; is_right && i < BYTES_COUNT(options, NodeOption); i++) {
        const NodeOption *option = &BYTES_ITEMS(options, NodeOption)[i];
        JSValue pair = JS_NewArray(ctx);
        values_set_item(ctx, &pair, 0, JS_NewString(ctx, option->name));
        values_set_item(ctx, &pair, 1, JS_NewString(ctx, option->value ? option->value : ""));
        values_set_item(ctx, &result, i, pair);
    }
    bytes_free(options);
    bytes_free(problem);
    return result;
}

static JSValue read_words(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    char **words = (char **)js_mallocz(ctx, (size_t)argc * sizeof(char *));
    if (!words)
        return JS_EXCEPTION;
    int count = 0;
    while (count < argc - 1 && (words[count] = (char *)JS_ToCString(ctx, argv[count + 1])))
        count++;
    JSValue result = JS_EXCEPTION;
    if (count == argc - 1) {
        Bytes options = {0}, problem = {0};
        char **next = words;
        while (next && *next)
            next = node_option_read(next, JS_ToBool(ctx, argv[0]) ? IN_WORKER : ON_COMMAND_LINE, &options, &problem);
        result = take(ctx, next != NULL, &options, &problem);
    }
    while (count > 0)
        JS_FreeCString(ctx, words[--count]);
    js_free(ctx, (void *)words);
    return result;
}

static JSValue read_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *given = JS_ToCString(ctx, argv[0]);
    char *text = given ? js_strdup(ctx, given) : NULL;
    JS_FreeCString(ctx, given);
    if (!text)
        return JS_EXCEPTION;
    Bytes options = {0}, problem = {0};
    JSValue result = take(ctx, node_options_read_text(text, &options, &problem), &options, &problem);
    js_free(ctx, text);
    return result;
}

static JSValue allowed_in_environment(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue names = JS_NewArray(ctx);
    uint32_t count = 0;
    for (const NodeOptionKind *kind = node_option_kinds; kind->name; kind++) {
        if (kind->places & IN_ENVIRONMENT)
            values_set_item(ctx, &names, count++, JS_NewString(ctx, kind->name));
    }
    return names;
}

static JSValue collect_garbage(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    engine_collect(engine_of(ctx));
    return JS_UNDEFINED;
}

JSValue options_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_DEF("readWords", 1, read_words),
        JS_CFUNC_DEF("readText", 1, read_text),
        JS_CFUNC_DEF("allowedInEnvironment", 0, allowed_in_environment),
        JS_CFUNC_DEF("collectGarbage", 0, collect_garbage),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}
