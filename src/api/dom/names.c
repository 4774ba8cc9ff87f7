/* The names of elements and attributes. https://dom.spec.whatwg.org/#namespaces */
#include "api/dom/dom.h"

bool words_include(const char *words, const char *word, size_t length)
{
    for (const char *space = words; space[1]; space = strchr(space + 1, ' ')) {
        if (strcspn(space + 1, " ") == length && memcmp(space + 1, word, length) == 0)
            return true;
    }
    return false;
}

JSAtom name_lower(JSContext *ctx, const char *text, size_t length)
{
    char small[64];
    char *lower = length < sizeof small ? small : js_malloc(ctx, length + 1);
    if (!lower)
        return JS_ATOM_NULL;
    for (size_t i = 0; i < length; i++)
        lower[i] = ascii_lower(text[i]);
    lower[length] = '\0';
    /* Through a string, because JS_NewAtomLen can take UTF-8 for the Latin-1 of another name. */
    JSValue string = JS_NewStringLen(ctx, lower, length);
    JSAtom atom = JS_IsException(string) ? JS_ATOM_NULL : JS_ValueToAtom(ctx, string);
    JS_FreeValue(ctx, string);
    if (lower != small)
        js_free(ctx, lower);
    return atom;
}

static bool is_letter(char c)
{
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

static bool is_valid(const char *text, size_t length, NameCheck check)
{
    /* An element's name that starts with a letter may hold all that the HTML parser allows. */
    bool is_strict = check == NAME_OF_ELEMENT && !is_letter(text[0]);
    if (is_strict && text[0] != ':' && text[0] != '_' && (uint8_t)text[0] < 0x80)
        return false;
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if (is_letter(c) || (uint8_t)c >= 0x80)
            continue;
        if (!c || is_html_space(c) || c == '/' || c == '>' || (c == '=' && check == NAME_OF_ATTRIBUTE))
            return false;
        if (is_strict && !strchr("0123456789-.:_", c))
            return false;
    }
    return length > 0;
}

JSAtom name_from_value(JSContext *ctx, JSValueConst value, NameCheck check, bool lower)
{
    size_t length;
    JSValue string = JS_ToString(ctx, value);
    const char *text = JS_IsException(string) ? NULL : JS_ToCStringLen(ctx, &length, string);
    JSAtom atom = JS_ATOM_NULL;
    if (text && check != NAME_ANY && !is_valid(text, length, check)) {
        idl_throw(ctx, "InvalidCharacterError", "'%.200s' is not a valid %s name.", text,
                  check == NAME_OF_ELEMENT ? "element" : "attribute");
    } else if (text) {
        size_t same = 0;
        while (lower && same < length && ascii_lower(text[same]) == text[same])
            same++;
        atom = lower && same < length ? name_lower(ctx, text, length) : JS_ValueToAtom(ctx, string);
    }
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, string);
    return atom;
}

static unsigned html_flags(const char *name, size_t length)
{
    static const struct {
        unsigned flag;
        const char *names;
    } kinds[] = {
        {TAG_VOID,
         " area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr "},
        {TAG_RAW_TEXT, " iframe noembed noframes noscript plaintext script style xmp "},
        {TAG_TEMPLATE, " template "},
        {TAG_SLOT, " slot "},
    };
    unsigned flags = TAG_HTML;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        flags |= words_include(kinds[i].names, name, length) ? kinds[i].flag : 0;
    return flags;
}

static void tag_free(JSContext *ctx, Tag *tag)
{
    JS_FreeAtom(ctx, tag->namespace);
    JS_FreeAtom(ctx, tag->prefix);
    JS_FreeAtom(ctx, tag->local);
    JS_FreeAtom(ctx, tag->qualified);
    JS_FreeValue(ctx, tag->upper);
    JS_FreeValue(ctx, tag->prototype);
    js_free(ctx, tag);
}

static Tag *tag_new(Dom *dom, JSAtom namespace, JSAtom qualified, const char *text, size_t length, bool has_prefix)
{
    JSContext *ctx = dom->ctx;
    Tag *tag = js_mallocz(ctx, sizeof *tag + length + 1);
    if (!tag)
        return NULL;
    const char *colon = has_prefix ? memchr(text, ':', length) : NULL;
    size_t start = colon ? (size_t)(colon - text) + 1 : 0;
    tag->namespace = JS_DupAtom(ctx, namespace);
    tag->qualified = JS_DupAtom(ctx, qualified);
    tag->prefix = colon ? JS_NewAtomLen(ctx, text, start - 1) : JS_ATOM_NULL;
    tag->local = colon ? JS_NewAtomLen(ctx, text + start, length - start) : JS_DupAtom(ctx, qualified);
    tag->flags = namespace == dom->atoms[ATOM_XHTML] ? html_flags(text + start, length - start) : 0;
    tag->prototype = JS_UNDEFINED;
    tag->length = length;
    for (size_t i = 0; i < length; i++)
        tag->text[i] = is_letter(text[i]) ? (char)(text[i] & ~('a' - 'A')) : text[i];
    tag->upper = JS_NewStringLen(ctx, tag->text, length);
    memcpy(tag->text, text, length);
    if (tag->local && (tag->prefix || !colon) && !JS_IsException(tag->upper))
        return tag;
    tag_free(ctx, tag);
    return NULL;
}

Tag *tag_intern(Dom *dom, JSAtom namespace, JSAtom qualified, bool has_prefix)
{
    /* An atom that is no array index fits in 30 bits, and a namespace that is one has no use. */
    uint64_t key = (uint64_t)(namespace << 1 | has_prefix) << 32 | qualified;
    Tag *tag = table_get(&dom->tags, key);
    if (tag)
        return tag;

    size_t length;
    const char *text = JS_AtomToCStringLen(dom->ctx, &length, qualified);
    tag = text ? tag_new(dom, namespace, qualified, text, length, has_prefix) : NULL;
    JS_FreeCString(dom->ctx, text);
    TableEntry *entry = tag ? table_put(&dom->tags, key) : NULL;
    if (entry)
        return entry->pointer = tag;
    if (tag) {
        tag_free(dom->ctx, tag);
        JS_ThrowOutOfMemory(dom->ctx);
    }
    return NULL;
}

void tags_free(Dom *dom)
{
    for (size_t i = 0; i < dom->tags.capacity; i++) {
        if (dom->tags.entries[i].key)
            tag_free(dom->ctx, dom->tags.entries[i].pointer);
    }
    table_free(&dom->tags);
}
