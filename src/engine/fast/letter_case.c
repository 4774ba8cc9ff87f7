/* `toLowerCase` and `toUpperCase` for ASCII, which the names of headers, methods and tags all go through. The engine
 * looks each character up in Unicode's tables, and makes a new string even if nothing changes. */
#include "engine/insides.h"

JSValue hook_js_string_toLowerCase(JSContext *ctx, JSValue self, int argc, JSValue *argv, int lowers)
{
    const JSString *text = JS_VALUE_GET_PTR(self);
    if (JS_VALUE_GET_TAG(self) != JS_TAG_STRING || text->is_wide_char)
        return real_js_string_toLowerCase(ctx, self, argc, argv, lowers);
    const uint8_t *letters = (const uint8_t *)(text + 1), first = lowers ? 'A' : 'a';
    size_t length = text->len;
    bool changes = false;
    for (size_t i = 0; i < length; i++) {
        if (letters[i] > 0x7f)
            return real_js_string_toLowerCase(ctx, self, argc, argv, lowers);
        changes |= (uint8_t)(letters[i] - first) < 26;
    }
    if (!changes)
        return JS_DupValue(ctx, self);
    JSValue result = values_new_string(ctx, letters, length, false);
    if (JS_IsException(result))
        return result;
    uint8_t *changed = (uint8_t *)((JSString *)JS_VALUE_GET_PTR(result) + 1);
    for (size_t i = 0; i < length; i++)
        changed[i] ^= (uint8_t)(letters[i] - first) < 26 ? 'a' ^ 'A' : 0;
    return result;
}
