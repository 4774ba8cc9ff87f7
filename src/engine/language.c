/* Parts of the language that the engine lacks or gets wrong. The library has their code, and it loads on the first
 * call. */
#include "engine/language.h"

#include <string.h>

#include "engine/library.h"
#include "engine/values.h"

typedef struct Addition {
    char owner[11];
    bool is_method; /* Of the prototype. */
    char name[19];
    uint8_t length;
    char module[28];
} Addition;

enum { LOCALE_COMPARE };
static const Addition ADDITIONS[] = {
    [LOCALE_COMPARE] = {"String", true, "localeCompare", 1, "base/intl/locale"},
    {"Number", true, "toLocaleString", 0, "base/intl/locale"},
    {"BigInt", true, "toLocaleString", 0, "base/intl/locale"},
    {"Date", true, "toLocaleString", 0, "base/intl/dates"},
    {"Date", true, "toLocaleDateString", 0, "base/intl/dates"},
    {"Date", true, "toLocaleTimeString", 0, "base/intl/dates"},
    {"Array", false, "fromAsync", 1, "base/language/arrays"},
    {"Iterator", false, "from", 1, "base/language/iterators"},
    {"Iterator", false, "concat", 0, "base/language/iterators"},
    {"Iterator", true, "map", 1, "base/language/iterators"},
    {"Iterator", true, "filter", 1, "base/language/iterators"},
    {"Iterator", true, "flatMap", 1, "base/language/iterators"},
    {"Iterator", true, "take", 1, "base/language/iterators"},
    {"Iterator", true, "drop", 1, "base/language/iterators"},
    {"Uint8Array", false, "fromBase64", 1, "base/language/bytes"},
    {"Uint8Array", false, "fromHex", 1, "base/language/bytes"},
    {"Uint8Array", true, "toBase64", 0, "base/language/bytes"},
    {"Uint8Array", true, "toHex", 0, "base/language/bytes"},
    {"Uint8Array", true, "setFromBase64", 1, "base/language/bytes"},
    {"Uint8Array", true, "setFromHex", 1, "base/language/bytes"},
};

/* The export of the same name gets `this` and then the arguments. */
static JSValue call_library(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    JSValue *arguments = js_malloc(ctx, ((size_t)argc + 1) * sizeof(JSValue));
    if (!arguments)
        return JS_EXCEPTION;
    arguments[0] = self;
    for (int at = 0; at < argc; at++)
        arguments[at + 1] = argv[at];
    JSValue result = library_call(ctx, ADDITIONS[index].module, ADDITIONS[index].name, argc + 1, arguments);
    js_free(ctx, arguments);
    return result;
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

bool language_install(JSContext *ctx)
{
    JSValue global = JS_GetGlobalObject(ctx);
    bool installed = add_symbol(ctx, global, "Symbol.dispose") && add_symbol(ctx, global, "Symbol.asyncDispose");
    for (size_t index = 0; installed && index < COUNT_OF(ADDITIONS); index++)
        installed = add_function(ctx, global, (int)index);
    JS_FreeValue(ctx, global);
    return installed;
}
