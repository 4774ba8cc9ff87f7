#include "api/dom/snapshot.h"

#include "api/dom/dom.h"
#include "base/hash.h"
#include "base/utf8.h"

enum { LONGEST_TEXT = 200, LONGEST_VALUE = 80 };

uint64_t dom_version(JSContext *ctx)
{
    Dom *dom = dom_with_page(ctx);
    return dom ? dom->page_version + 1 : 0;
}

uint64_t dom_state_version(JSContext *ctx)
{
    return dom_with_page(ctx)->state_uses;
}

static inline bool is_named(const Node *node, const char *name)
{
    return node->type == NODE_ELEMENT && node->tag->flags & TAG_HTML && node->tag->length == strlen(name) &&
           memcmp(node->tag->text, name, strlen(name)) == 0;
}

/* Appends to the piece of a line that began at `start`. Text has its spaces collapsed, as a page shows it. */
static void append_clipped(JSContext *ctx, Bytes *line, size_t start, JSValueConst value, bool is_text)
{
    size_t length = 0, end = start + (is_text ? LONGEST_TEXT : LONGEST_VALUE);
    const char *text = JS_IsString(value) && line->length <= end ? JS_ToCStringLen(ctx, &length, value) : NULL;
    for (size_t i = 0; text && i < length && !line->failed; i++) {
        bool is_space = is_html_space(text[i]);
        if (is_text && is_space && (line->length == start || line->data[line->length - 1] == ' '))
            continue;
        if (line->length >= end && !utf8_is_continuation(text[i])) {
            bytes_append_text(line, "…");
            break;
        }
        size_t run = 1;
        while (!is_space && i + run < length && line->length + run < end && !is_html_space(text[i + run]))
            run++;
        bytes_append(line, is_space ? " " : text + i, run);
        i += run - 1;
    }
    JS_FreeCString(ctx, text);
}

/* --- Controls. lib/page/dom/elements/ keeps their state, in objects that have only data and no prototype. --- */

static JSValue state_of(const Node *node, const char *name)
{
    JSValueConst state = node_slot(node, SLOT_STATE);
    return JS_IsObject(state) ? JS_GetPropertyStr(node->dom->ctx, state, name) : JS_UNDEFINED;
}

/* Of a flag or a count. */
static int number_of(const Node *node, const char *name)
{
    JSValue value = state_of(node, name);
    int number = JS_IsBool(value) || JS_VALUE_GET_TAG(value) == JS_TAG_INT ? JS_VALUE_GET_INT(value) : 0;
    JS_FreeValue(node->dom->ctx, value);
    return number;
}

/* Compares without case. With no `wanted`, any value will do. */
static bool has_attribute(const Node *element, const char *name, const char *wanted)
{
    JSContext *ctx = element->dom->ctx;
    JSAtom atom = JS_NewAtom(ctx, name);
    const Attribute *attribute = attribute_named(element, atom);
    const char *value = attribute ? JS_ToCString(ctx, attribute->value) : NULL;
    bool has = value && (!wanted || strcasecmp(value, wanted) == 0);
    JS_FreeCString(ctx, value);
    JS_FreeAtom(ctx, atom);
    return has;
}

static void append_field(Bytes *line, const Node *field)
{
    JSContext *ctx = field->dom->ctx;
    if (JS_IsUndefined(node_slot(field, SLOT_STATE)))
        return;
    JSValue value = state_of(field, "value");
    if (JS_IsString(value)) {
        bytes_append_text(line, "\tvalue: \"");
        if (JS_ToBool(ctx, value) && has_attribute(field, "type", "password"))
            bytes_append_text(line, "•••");
        else
            append_clipped(ctx, line, line->length, value, false);
        bytes_append_text(line, "\"");
    }
    JS_FreeValue(ctx, value);
    if (number_of(field, "checked"))
        bytes_append_text(line, "\tchecked");
    else if (number_of(field, "isDirty") && has_attribute(field, "checked", NULL))
        bytes_append_text(line, "\tunchecked");
}

/* Of the options that claim to be selected in a list that takes one, the latest is. */
static void append_select(Bytes *line, const Node *select)
{
    bool takes_many = has_attribute(select, "multiple", NULL);
    size_t start = line->length;
    int index = 0, latest = -1;
    bool is_chosen = false;
    EACH_DESCENDANT(option, select)
    {
        if (!is_named(option, "option"))
            continue;
        is_chosen |= number_of(option, "isDirty");
        if (number_of(option, "selected") && (takes_many || number_of(option, "order") >= latest)) {
            latest = number_of(option, "order");
            line->length = takes_many ? line->length : start;
            bytes_format(line, line->length == start ? "\tselected: %d" : ", %d", index);
        }
        index++;
    }
    /* Until something chooses, the markup says it all. */
    if (!is_chosen)
        line->length = start;
}

/* Returns false if it is no control. */
static bool append_state(Bytes *line, const Node *element)
{
    bool is_field = is_named(element, "input") || is_named(element, "textarea");
    if (is_field)
        append_field(line, element);
    else if (is_named(element, "select"))
        append_select(line, element);
    return is_field || is_named(element, "select");
}

uint64_t dom_hash_controls(const Bytes *controls)
{
    Bytes states = {0};
    for (size_t i = 0; i < BYTES_COUNT(controls, Node *); i++) {
        append_state(&states, BYTES_ITEMS(controls, Node *)[i]);
        bytes_append_text(&states, "\n");
    }
    uint64_t hash = hash_bytes(bytes_text(&states), states.length);
    bytes_free(&states);
    return hash;
}

/* --- The tree. --- */

/* A large page has a line for each node at each change, which is too many for printf. */
static void begin_line(Bytes *lines, size_t depth, char kind)
{
    char text[24], *start = text + sizeof text;
    *--start = kind;
    do
        *--start = (char)('0' + depth % 10);
    while (depth /= 10);
    bytes_append(lines, start, (size_t)(text + sizeof text - start));
}

static void append_element(Bytes *lines, Bytes *controls, Node *element, size_t depth)
{
    JSContext *ctx = element->dom->ctx;
    begin_line(lines, depth, '<');
    bytes_append(lines, element->tag->text, element->tag->length);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const char *name = JS_AtomToCString(ctx, element->attributes[i].qualified);
        bytes_append(lines, " ", 1);
        bytes_append_text(lines, name ? name : "");
        bytes_append(lines, "=\"", 2);
        JS_FreeCString(ctx, name);
        append_clipped(ctx, lines, lines->length, element->attributes[i].value, false);
        bytes_append_text(lines, "\"");
    }
    bytes_append_text(lines, ">");
    if (append_state(lines, element))
        bytes_append(controls, (const void *)&element, sizeof(Node *));
    bytes_append_text(lines, "\n");
}

/* Takes all the nodes up to the next element, and returns the last of them. */
static Node *append_texts(Bytes *lines, Node *node, size_t depth)
{
    size_t before = lines->length;
    begin_line(lines, depth, '"');
    size_t start = lines->length;
    for (;; node = node->next) {
        if (node_is(node, TEXT_NODES))
            append_clipped(node->dom->ctx, lines, start, node->data, true);
        if (!node->next || node->next->type == NODE_ELEMENT)
            break;
    }
    if (lines->length == start) {
        lines->length = before;
        return node;
    }
    lines->length -= !lines->failed && lines->data[lines->length - 1] == ' ';
    bytes_append_text(lines, "\n");
    return node;
}

/* A shadow tree comes ahead of its host's children. The text of scripts and styles is left out. */
static Node *first_inside(const Node *node)
{
    if (node->type == NODE_ELEMENT && node_shadow_root(node))
        return node_shadow_root(node);
    return is_named(node, "script") || is_named(node, "style") ? NULL : node->first;
}

static Node *next_beside(const Node *node)
{
    return node->flags & NODE_SHADOW_ROOT ? node_host(node)->first : node->next;
}

void dom_outline(JSContext *ctx, Bytes *lines, Bytes *controls)
{
    size_t depth = 0;
    for (Node *node = dom_with_page(ctx)->page->first; node;) {
        if (node->type == NODE_ELEMENT)
            append_element(lines, controls, node, depth);
        else if (node->flags & NODE_SHADOW_ROOT)
            bytes_format(lines, "%zu#shadow-root (%s)\n", depth, node->flags & NODE_CLOSED ? "closed" : "open");
        else
            node = append_texts(lines, node, depth);
        if (first_inside(node)) {
            node = first_inside(node);
            depth++;
            continue;
        }
        for (; depth > 0 && !next_beside(node); depth--)
            node = node->flags & NODE_SHADOW_ROOT ? node_host(node) : node->parent;
        node = next_beside(node);
    }
}
