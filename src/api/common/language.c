/* Parts of the language that the engine lacks. The library has their code, and it loads on the first call. */
#include <string.h>

#include "api/common/natives.h"
#include "engine/library.h"
#include "engine/values.h"

typedef struct Addition {
    char owner[11];
    bool is_method; /* Of the prototype. */
    char name[19];
    uint8_t length;
    char module[26];
} Addition;

enum { LOCALE_COMPARE };
static const Addition ADDITIONS[] = {
    [LOCALE_COMPARE] = {"String", true, "localeCompare", 1, "internal/language/locale"},
    {"Number", true, "toLocaleString", 0, "internal/language/locale"},
    {"BigInt", true, "toLocaleString", 0, "internal/language/locale"},
    {"Date", true, "toLocaleString", 0, "internal/language/dates"},
    {"Date", true, "toLocaleDateString", 0, "internal/language/dates"},
    {"Date", true, "toLocaleTimeString", 0, "internal/language/dates"},
    {"Array", false, "fromAsync", 1, "internal/language/arrays"},
    {"Uint8Array", false, "fromBase64", 1, "internal/language/bytes"},
    {"Uint8Array", false, "fromHex", 1, "internal/language/bytes"},
    {"Uint8Array", true, "toBase64", 0, "internal/language/bytes"},
    {"Uint8Array", true, "toHex", 0, "internal/language/bytes"},
    {"Uint8Array", true, "setFromBase64", 1, "internal/language/bytes"},
    {"Uint8Array", true, "setFromHex", 1, "internal/language/bytes"},
};

/* The export of the same name gets `this` and then the arguments. */
static JSValue call_library(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    JSValue arguments[4] = {self};
    int count = argc < 3 ? argc : 3;
    for (int at = 0; at < count; at++)
        arguments[at + 1] = argv[at];
    return library_call(ctx, ADDITIONS[index].module, ADDITIONS[index].name, count + 1, arguments);
}

/* The rank of an ASCII character in Unicode's root collation, case aside. 0 for a control, or if it is not ASCII. */
static int rank_of(unsigned char c)
{
    static const char MARKS[] = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    if ((c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'))
        return c | 0x20;
    const char *mark = memchr(MARKS, c, sizeof MARKS - 1);
    return mark ? (int)(mark - MARKS) + 1 : 0;
}

/* Letters decide first, and then case, lower before upper. False if it meets a character with no rank. */
static bool collate(const char *left, size_t left_length, const char *right, size_t right_length, int *order)
{
    int by_case = 0;
    for (size_t at = 0; at < left_length || at < right_length; at++) {
        int ours = at < left_length ? rank_of(left[at]) : -1, theirs = at < right_length ? rank_of(right[at]) : -1;
        if (!ours || !theirs)
            return false;
        if (ours != theirs) {
            *order = ours < theirs ? -1 : 1;
            return true;
        }
        if (!by_case && left[at] != right[at])
            by_case = left[at] > right[at] ? -1 : 1;
    }
    *order = by_case;
    return true;
}

/* Sorting calls this all the time, so plain ASCII stays in C. */
static JSValue locale_compare(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    if (!JS_IsString(self) || !JS_IsString(argv[0]) || (argc > 2 && !JS_IsUndefined(argv[2])))
        return call_library(ctx, self, argc, argv, index);
    size_t left_length, right_length;
    const char *left = JS_ToCStringLen(ctx, &left_length, self);
    const char *right = left ? JS_ToCStringLen(ctx, &right_length, argv[0]) : NULL;
    int order;
    JSValue result = !right ? JS_EXCEPTION
                     : collate(left, left_length, right, right_length, &order)
                         ? JS_NewInt32(ctx, order)
                         : call_library(ctx, self, argc, argv, index);
    JS_FreeCString(ctx, left);
    JS_FreeCString(ctx, right);
    return result;
}

/* Takes over `value`. */
static bool define(JSContext *ctx, JSValueConst owner, const char *name, JSValue value, int flags)
{
    if (!JS_IsException(owner) && !JS_IsException(value))
        return JS_DefinePropertyValueStr(ctx, owner, name, value, flags) >= 0;
    JS_FreeValue(ctx, value);
    return false;
}

static bool add_function(JSContext *ctx, JSValueConst global, int index)
{
    const Addition *addition = &ADDITIONS[index];
    JSValue class = JS_GetPropertyStr(ctx, global, addition->owner);
    JSValue owner = addition->is_method ? JS_GetPropertyStr(ctx, class, "prototype") : JS_DupValue(ctx, class);
    JSValue function = JS_NewCFunctionMagic(ctx, index == LOCALE_COMPARE ? locale_compare : call_library,
                                            addition->name, addition->length, JS_CFUNC_generic_magic, index);
    bool added = define(ctx, owner, addition->name, function, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JS_FreeValue(ctx, owner);
    JS_FreeValue(ctx, class);
    return added;
}

static bool add_symbol(JSContext *ctx, JSValueConst global, const char *description)
{
    JSValue class = JS_GetPropertyStr(ctx, global, "Symbol");
    JSValue text = JS_NewString(ctx, description);
    JSValue symbol = JS_IsException(text) ? text : JS_Call(ctx, class, JS_UNDEFINED, 1, &text);
    bool added = define(ctx, class, description + strlen("Symbol."), symbol, 0);
    JS_FreeValue(ctx, text);
    JS_FreeValue(ctx, class);
    return added;
}

static JSValue call_original(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic,
                             JSValue *original)
{
    return JS_Call(ctx, *original, self, argc, argv);
}

static bool guard_method(JSContext *ctx, JSValueConst prototype, const char *name)
{
    JSValue method = JS_GetPropertyStr(ctx, prototype, name);
    JSValue guard = JS_IsException(method) ? method : JS_NewCFunctionData(ctx, call_original, 0, 0, 1, &method);
    bool guarded = define(ctx, guard, "name", JS_NewString(ctx, name), JS_PROP_CONFIGURABLE) &&
                   define(ctx, prototype, name, JS_DupValue(ctx, guard), JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    values_free(ctx, (JSValue[]){method, guard}, 2);
    return guarded;
}

/* An iterator that wraps another calls its built-in methods with no check of the stack, which a long chain would
 * overrun. Any other function is called the ordinary way, so this puts one in between. Takes `sample`. */
static bool guard_class(JSContext *ctx, JSValue sample)
{
    if (JS_IsException(sample))
        return false;
    JSValue prototype = JS_GetClassProto(ctx, JS_GetClassID(sample));
    bool guarded = guard_method(ctx, prototype, "next") && guard_method(ctx, prototype, "return");
    values_free(ctx, (JSValue[]){sample, prototype}, 2);
    return guarded;
}

static JSValue invoke(JSContext *ctx, JSValueConst object, const char *name, int argc, JSValueConst argument)
{
    JSValue method = JS_IsException(object) ? object : JS_GetPropertyStr(ctx, object, name);
    JSValue result = JS_IsException(method) ? method : JS_Call(ctx, method, object, argc, &argument);
    JS_FreeValue(ctx, method);
    return result;
}

static bool guard_iterators(JSContext *ctx, JSValueConst global)
{
    JSValue class = JS_GetPropertyStr(ctx, global, "Iterator"), joined = invoke(ctx, class, "concat", 0, JS_UNDEFINED);
    bool guarded = guard_class(ctx, invoke(ctx, joined, "drop", 1, JS_NewInt32(ctx, 0))) &&
                   guard_class(ctx, invoke(ctx, class, "from", 1, global)) &&
                   guard_class(ctx, JS_DupValue(ctx, joined));
    values_free(ctx, (JSValue[]){class, joined}, 2);
    return guarded;
}

bool language_install(JSContext *ctx)
{
    JSValue global = JS_GetGlobalObject(ctx);
    bool installed = add_symbol(ctx, global, "Symbol.dispose") && add_symbol(ctx, global, "Symbol.asyncDispose") &&
                     guard_iterators(ctx, global);
    for (size_t index = 0; installed && index < COUNT_OF(ADDITIONS); index++)
        installed = add_function(ctx, global, (int)index);
    JS_FreeValue(ctx, global);
    return installed;
}
