/* Parts of the language that the engine lacks or gets wrong. The library has their code, and it loads on the first
 * call. */
#include <stdlib.h>
#include <string.h>

#include "engine/library.h"
#include "engine/realm.h"
#include "engine/values.h"

/* The base is the prototype's prototype. */
enum { ON_CLASS, ON_PROTOTYPE, ON_BASE };

typedef struct Addition {
    char owner[11];
    uint8_t place;
    char name[19];
    uint8_t length;
    char module[32];
} Addition;

enum { LOCALE_COMPARE };
static const Addition ADDITIONS[] = {
    [LOCALE_COMPARE] = {"String", ON_PROTOTYPE, "localeCompare", 1, "base/intl/collator"},
    {"String", ON_PROTOTYPE, "toLocaleLowerCase", 0, "base/intl/collator"},
    {"String", ON_PROTOTYPE, "toLocaleUpperCase", 0, "base/intl/collator"},
    {"Number", ON_PROTOTYPE, "toLocaleString", 0, "base/intl/number-format"},
    {"BigInt", ON_PROTOTYPE, "toLocaleString", 0, "base/intl/number-format"},
    {"Date", ON_PROTOTYPE, "toLocaleString", 0, "base/intl/date-time-format"},
    {"Date", ON_PROTOTYPE, "toLocaleDateString", 0, "base/intl/date-time-format"},
    {"Date", ON_PROTOTYPE, "toLocaleTimeString", 0, "base/intl/date-time-format"},
    {"Array", ON_PROTOTYPE, "toLocaleString", 0, "base/intl/arrays"},
    {"Uint8Array", ON_BASE, "toLocaleString", 0, "base/intl/typed-arrays"},
    {"Array", ON_CLASS, "fromAsync", 1, "base/language/arrays"},
    {"RegExp", ON_CLASS, "escape", 1, "base/language/patterns"},
    {"Iterator", ON_CLASS, "from", 1, "base/language/iterators"},
    {"Iterator", ON_CLASS, "concat", 0, "base/language/iterators"},
    {"Iterator", ON_PROTOTYPE, "map", 1, "base/language/iterators"},
    {"Iterator", ON_PROTOTYPE, "filter", 1, "base/language/iterators"},
    {"Iterator", ON_PROTOTYPE, "flatMap", 1, "base/language/iterators"},
    {"Iterator", ON_PROTOTYPE, "take", 1, "base/language/iterators"},
    {"Iterator", ON_PROTOTYPE, "drop", 1, "base/language/iterators"},
    {"Uint8Array", ON_CLASS, "fromBase64", 1, "base/language/bytes"},
    {"Uint8Array", ON_CLASS, "fromHex", 1, "base/language/bytes"},
    {"Uint8Array", ON_PROTOTYPE, "toBase64", 0, "base/language/bytes"},
    {"Uint8Array", ON_PROTOTYPE, "toHex", 0, "base/language/bytes"},
    {"Uint8Array", ON_PROTOTYPE, "setFromBase64", 1, "base/language/bytes"},
    {"Uint8Array", ON_PROTOTYPE, "setFromHex", 1, "base/language/bytes"},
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
    /* Arrays and iterators must be the realm's own. Text is the same in any. */
    const char *module = ADDITIONS[index].module;
    Realm *realm = strstr(module, "/language/") ? realm_of(ctx) : engine_of(ctx)->realm;
    JSValue result = library_call_in(realm, module, ADDITIONS[index].name, argc + 1, arguments);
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

/* Whether the default locale, which ICU takes from the same variables, is sure to sort as the root does. */
static bool sorts_as_root(void)
{
    const char *name = getenv("LC_ALL");
    name = name ? name : getenv("LC_MESSAGES");
    name = name ? name : getenv("LANG");
    return !name || strncmp(name, "en_", 3) == 0 || strncmp(name, "C.", 2) == 0 || strcmp(name, "C") == 0;
}

/* Sorting calls this all the time, so plain ASCII in the default locale stays in C, and loads no ICU. */
static JSValue locale_compare(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    enum { UNKNOWN, ROOT, TAILORED };
    static const PartType type = {sizeof(int)};
    int *default_order = engine_part(ctx, &type);
    if (!default_order)
        return JS_EXCEPTION;
    if (*default_order == UNKNOWN)
        *default_order = sorts_as_root() ? ROOT : TAILORED;
    bool has_settings = (argc > 1 && !JS_IsUndefined(argv[1])) || (argc > 2 && !JS_IsUndefined(argv[2]));
    if (!JS_IsString(self) || !JS_IsString(argv[0]) || has_settings || *default_order != ROOT)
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
    JSValue owner = addition->place == ON_CLASS ? JS_DupValue(ctx, class) : JS_GetPropertyStr(ctx, class, "prototype");
    if (addition->place == ON_BASE && !JS_IsException(owner)) {
        JSValue prototype = owner;
        owner = JS_GetPrototype(ctx, prototype);
        JS_FreeValue(ctx, prototype);
    }
    JSValue function = JS_NewCFunctionMagic(ctx, index == LOCALE_COMPARE ? locale_compare : call_library,
                                            addition->name, addition->length, JS_CFUNC_generic_magic, index);
    bool added = define(ctx, owner, addition->name, function, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JS_FreeValue(ctx, owner);
    JS_FreeValue(ctx, class);
    return added;
}

/* A well-known symbol is the same in every realm. */
static bool add_symbol(JSContext *ctx, JSValueConst global, const char *description)
{
    const Realm *first = engine_of(ctx)->realm;
    const char *name = description + strlen("Symbol.");
    JSValue class = JS_GetPropertyStr(ctx, global, "Symbol");
    JSValue source =
        ctx == first->ctx ? JS_NewString(ctx, description) : JS_GetPropertyStr(ctx, first->built_ins, "Symbol");
    JSValue symbol = JS_IsException(source) ? source
                     : ctx == first->ctx    ? JS_Call(ctx, class, JS_UNDEFINED, 1, &source)
                                            : JS_GetPropertyStr(ctx, source, name);
    bool added = define(ctx, class, name, symbol, 0);
    JS_FreeValue(ctx, source);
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
