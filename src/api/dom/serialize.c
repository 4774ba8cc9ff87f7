/* https://html.spec.whatwg.org/multipage/parsing.html#serialising-html-fragments */
#include "api/dom/dom.h"

typedef enum Escape { ESCAPE_NOTHING, ESCAPE_TEXT, ESCAPE_ATTRIBUTE } Escape;

static const char *entity_at(const char *text, Escape escape)
{
    switch (*text) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return escape == ESCAPE_ATTRIBUTE ? "&quot;" : NULL;
    case '\xc2':
        return text[1] == '\xa0' ? "&nbsp;" : NULL;
    default:
        return NULL;
    }
}

static bool append_value(JSContext *ctx, Bytes *html, JSValueConst value, Escape escape)
{
    size_t length, done = 0;
    const char *text = JS_ToCStringLen(ctx, &length, value);
    if (!text)
        return false;
    for (size_t i = 0; escape && i < length; i++) {
        const char *entity = entity_at(text + i, escape);
        if (entity) {
            bytes_append(html, text + done, i - done);
            bytes_append_text(html, entity);
            done = i + (text[i] == '\xc2' ? 2 : 1);
        }
    }
    bytes_append(html, text + done, length - done);
    JS_FreeCString(ctx, text);
    return true;
}

static void append_name(Bytes *html, const char *before, const Tag *tag, const char *after)
{
    bytes_append_text(html, before);
    bytes_append(html, tag->text, tag->length);
    bytes_append_text(html, after);
}

static bool append_start_tag(JSContext *ctx, Bytes *html, const Node *element)
{
    append_name(html, "<", element->tag, "");
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const char *name = JS_AtomToCString(ctx, element->attributes[i].qualified);
        if (!name)
            return false;
        bytes_append(html, " ", 1);
        bytes_append_text(html, name);
        bytes_append(html, "=\"", 2);
        JS_FreeCString(ctx, name);
        if (!append_value(ctx, html, element->attributes[i].value, ESCAPE_ATTRIBUTE))
            return false;
        bytes_append(html, "\"", 1);
    }
    bytes_append(html, ">", 1);
    return true;
}

/* All of the node that comes ahead of its children. */
static bool append_opening(JSContext *ctx, Bytes *html, const Node *node)
{
    bool ok = true;
    switch (node->type) {
    case NODE_ELEMENT:
        return append_start_tag(ctx, html, node);
    case NODE_TEXT:
    case NODE_CDATA: {
        bool is_raw = node->parent && node->parent->type == NODE_ELEMENT && node->parent->tag->flags & TAG_RAW_TEXT;
        return append_value(ctx, html, node->data, is_raw ? ESCAPE_NOTHING : ESCAPE_TEXT);
    }
    case NODE_COMMENT:
        bytes_append_text(html, "<!--");
        ok = append_value(ctx, html, node->data, ESCAPE_NOTHING);
        bytes_append_text(html, "-->");
        break;
    case NODE_INSTRUCTION:
        append_name(html, "<?", node->tag, " ");
        ok = append_value(ctx, html, node->data, ESCAPE_NOTHING);
        bytes_append_text(html, ">");
        break;
    case NODE_DOCTYPE:
        append_name(html, "<!DOCTYPE ", node->tag, ">");
        break;
    default:
        break;
    }
    return ok;
}

static bool is_void(const Node *node)
{
    return node->type == NODE_ELEMENT && node->tag->flags & TAG_VOID;
}

bool serialize_html(Node *root, bool with_self, Bytes *html)
{
    JSContext *ctx = root->dom->ctx;
    for (Node *node = root; !html->failed;) {
        if ((node != root || with_self) && !append_opening(ctx, html, node))
            return false;
        if (!is_void(node) && node_container(node)->first) {
            node = node_container(node)->first;
            continue;
        }
        for (;;) {
            if (node->type == NODE_ELEMENT && !is_void(node) && (node != root || with_self))
                append_name(html, "</", node->tag, ">");
            if (node == root || node->next)
                break;
            node = node->parent;
            if (node != root && node->type == NODE_FRAGMENT)
                node = node_host(node);
        }
        if (node == root)
            break;
        node = node->next;
    }
    if (html->failed)
        JS_ThrowOutOfMemory(ctx);
    return !html->failed;
}
