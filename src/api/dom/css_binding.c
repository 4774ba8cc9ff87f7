/* Enough of CSS's syntax to find rules, declarations and the parts of a value. See lib/bindings/dom/css.d.ts. */
#include <string.h>

#include "api/dom/selectors.h"
#include "engine/values.h"

/* The end of the comment, the string or the escape that starts here, or else of the character. */
static const char *skip_token(const char *at, const char *end)
{
    if (at[0] == '/' && at + 1 < end && at[1] == '*') {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return close ? close + 2 : end;
    }
    const char *next = at + (*at == '\\' ? 2 : 1);
    if (*at == '"' || *at == '\'') {
        while (next < end && *next != *at)
            next += *next == '\\' ? 2 : 1;
        next++;
    }
    return next < end ? next : end;
}

static bool is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Empties `part`. */
static void add_trimmed(JSContext *ctx, JSValue *parts, uint32_t *count, Bytes *part)
{
    size_t start = 0, end = part->length;
    while (start < end && is_blank(part->data[start]))
        start++;
    while (start < end && is_blank(part->data[end - 1]))
        end--;
    if (start < end)
        values_set_item(ctx, parts, (*count)++, JS_NewStringLen(ctx, part->data + start, end - start));
    part->length = 0;
}

static JSValue split_outside(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length = 0, depth = 0;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]), *separators = text ? JS_ToCString(ctx, argv[1]) : NULL;
    JSValue parts = separators ? JS_NewArray(ctx) : JS_EXCEPTION;
    uint32_t count = 0;
    Bytes part = {0};
    for (const char *at = text, *next; !JS_IsException(parts) && at < text + length; at = next) {
        next = skip_token(at, text + length);
        if (*at == '(' || *at == '[' || *at == '{')
            depth++;
        else if (depth > 0 && (*at == ')' || *at == ']' || *at == '}'))
            depth--;
        bool separates = depth == 0 && *at && strchr(separators, *at), is_comment = *at == '/' && next > at + 1;
        if (!is_comment && (!separates || *at == '}'))
            bytes_append(&part, at, (size_t)(next - at));
        if (separates)
            add_trimmed(ctx, &parts, &count, &part);
    }
    add_trimmed(ctx, &parts, &count, &part);
    if (part.failed)
        values_set_item(ctx, &parts, count, JS_ThrowOutOfMemory(ctx));
    bytes_free(&part);
    JS_FreeCString(ctx, text);
    JS_FreeCString(ctx, separators);
    return parts;
}

/* An id or a class narrows the search more than a type does. */
static JSValue key_of(JSContext *ctx, const Compound *compound)
{
    JSAtom key = JS_ATOM_NULL;
    for (const Test *test = compound->tests; test; test = test->next) {
        if (test->kind == TEST_ID || test->kind == TEST_CLASS)
            return JS_AtomToString(ctx, test->name);
        key = test->kind == TEST_TYPE ? test->lower : key;
    }
    return key ? JS_AtomToString(ctx, key) : JS_NewString(ctx, "");
}

static JSValue keys_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length = 0;
    const char *problem = NULL, *text = JS_ToCStringLen(ctx, &length, argv[0]);
    Selector *selector = text ? selector_parse(ctx, text, length, &problem) : NULL;
    JSValue keys = selector || problem ? JS_NewArray(ctx) : JS_EXCEPTION;
    uint32_t count = 0;
    for (const Complex *each = selector ? selector->list : NULL; each; each = each->next)
        values_set_item(ctx, &keys, count++, key_of(ctx, each->subject));
    if (selector)
        selector_free(ctx, selector);
    JS_FreeCString(ctx, text);
    return keys;
}

JSValue css_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("splitOutside", 2, split_outside),
                                                     JS_CFUNC_DEF("keysOf", 1, keys_of)};
    return values_new_object(ctx, functions, COUNT_OF(functions));
}
