/* A short cut for plain, well-nested markup, where each tag means just what it says. Most markup is such.
 * It saves the table page of bench/dom 9% of its instructions.
 * At the first thing for which HTML's parser has a special rule, it gives up, and leaves the work to that parser. */
#include <stdlib.h>

#include "api/dom/dom.h"
#include "base/utf8.h"

/* Half of the depth at which the full parser flattens the tree. lib/page/dom/markup/html-short-cuts.ts keeps to the
 * other half. */
enum { DEEPEST = 250 };

typedef enum Kind {
    KIND_OTHER = 1,
    KIND_PLAIN,
    KIND_LINK,
    KIND_BUTTON,
    KIND_BLOCK, /* From here on, they close an open paragraph. */
    KIND_PARAGRAPH,
    KIND_HEADING,
    KIND_LIST,
    KIND_ITEM,
    KIND_CELL,
    KIND_ROW, /* From here on, they hold only the kind just ahead of them. */
    KIND_SECTION,
    KIND_TABLE,
    KIND_COUNT,
} Kind;

typedef struct Reader {
    JSContext *ctx;
    const char *at, *end; /* A terminator follows the text, which holds none itself. */
    Node *fragment, *parent;
    Kind context;
    int depth, open[KIND_COUNT];
    bool threw;
    bool is_inside;       /* The context is an open element of the full parser's. */
    const char *complete; /* The end of the last whole element, which is `last_whole`. */
    Node *last_whole;
    uint32_t whole_reactions; /* How much was queued by then. */
    Bytes decoded;
} Reader;

static Kind kind_of(Tag *tag)
{
    static const char *const names[KIND_COUNT] = {
        [KIND_PLAIN] = (" abbr b bdi br canvas cite code del dfn em i img input ins kbd label legend mark meter output "
                        "progress q s samp slot small span strong sub sup time u var wbr "),
        [KIND_LINK] = " a ",
        [KIND_BUTTON] = " button ",
        [KIND_BLOCK] = (" address article aside blockquote details dialog div fieldset figcaption figure footer header "
                        "hr main nav section summary "),
        [KIND_PARAGRAPH] = " p ",
        [KIND_HEADING] = " h1 h2 h3 h4 h5 h6 ",
        [KIND_LIST] = " dl ol ul ",
        [KIND_ITEM] = " dd dt li ",
        [KIND_CELL] = " td th ",
        [KIND_ROW] = " tr ",
        [KIND_SECTION] = " tbody tfoot thead ",
        [KIND_TABLE] = " table ",
    };
    if (tag->markup_kind)
        return tag->markup_kind;
    tag->markup_kind = tag->flags & TAG_HTML && strchr(tag->text, '-') ? KIND_PLAIN : KIND_OTHER;
    for (Kind kind = KIND_PLAIN; tag->flags & TAG_HTML && kind < KIND_COUNT; kind++) {
        if (words_include(names[kind], tag->text, tag->length))
            tag->markup_kind = kind;
    }
    return tag->markup_kind;
}

static Kind parent_kind(const Reader *reader)
{
    return reader->depth ? kind_of(reader->parent->tag) : reader->context;
}

static bool is_plain_here(const Reader *reader, Kind kind)
{
    Kind parent = parent_kind(reader);
    if (kind == KIND_OTHER || reader->depth >= DEEPEST || (kind >= KIND_BLOCK && reader->open[KIND_PARAGRAPH]))
        return false;
    if (parent >= KIND_ROW || (kind >= KIND_CELL && kind != KIND_TABLE))
        return kind + 1 == parent;
    if (kind == KIND_ITEM)
        return parent == KIND_LIST || (!reader->depth && !reader->is_inside);
    return !((kind == KIND_LINK || kind == KIND_BUTTON || kind == KIND_HEADING) && reader->open[kind]);
}

static bool fail(Reader *reader)
{
    reader->threw = true;
    return false;
}

/* Appends what follows an ampersand, and returns the end of it; or NULL. */
static const char *decode_reference(Bytes *decoded, const char *at)
{
    static const char *const known[][2] = {
        {"amp;", "&"},         {"lt;", "<"},  {"gt;", ">"},   {"quot;", "\""},
        {"nbsp;", "\xc2\xa0"}, {"#39;", "'"}, {"#x27;", "'"},
    };
    if (is_html_space(*at)) {
        bytes_append(decoded, "&", 1);
        return at;
    }
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strncmp(at, known[i][0], strlen(known[i][0])) == 0) {
            bytes_append_text(decoded, known[i][1]);
            return at + strlen(known[i][0]);
        }
    }
    return NULL;
}

/* Reads up to the first of `stops`. Returns the string, or null to give up. */
static JSValue read_text(Reader *reader, const char *stops)
{
    const char *start = reader->at, *end = reader->at += strcspn(start, stops);
    const char *ampersand = memchr(start, '&', (size_t)(end - start));
    JSValue text;
    if (ampersand) {
        reader->decoded.length = 0;
        for (; ampersand; ampersand = memchr(start, '&', (size_t)(end - start))) {
            bytes_append(&reader->decoded, start, (size_t)(ampersand - start));
            if (!(start = decode_reference(&reader->decoded, ampersand + 1)))
                return JS_NULL;
        }
        bytes_append(&reader->decoded, start, (size_t)(end - start));
        text = reader->decoded.failed ? JS_ThrowOutOfMemory(reader->ctx)
                                      : JS_NewStringLen(reader->ctx, reader->decoded.data, reader->decoded.length);
    } else {
        text = JS_NewStringLen(reader->ctx, start, (size_t)(end - start));
    }
    reader->threw |= JS_IsException(text);
    return reader->threw ? JS_NULL : text;
}

static bool append(Reader *reader, Node *node)
{
    if (!node)
        return fail(reader);
    node_link(reader->parent, node, NULL);
    node_release(node);
    return true;
}

static bool read_text_node(Reader *reader)
{
    if (parent_kind(reader) >= KIND_ROW && reader->at[strspn(reader->at, " \t\n")] != '<')
        return false;
    JSValue text = read_text(reader, "<");
    return !JS_IsNull(text) && append(reader, node_new_data(reader->fragment, NODE_TEXT, text));
}

static bool read_comment(Reader *reader)
{
    const char *start = reader->at + strlen("<!--"), *end = strstr(start, "--");
    if (!end || end[2] != '>' || start[0] == '>' || (start[0] == '-' && start[1] == '>'))
        return false;
    reader->at = end + strlen("-->");
    JSValue text = JS_NewStringLen(reader->ctx, start, (size_t)(end - start));
    return append(reader, node_new_data(reader->fragment, NODE_COMMENT, text));
}

static JSAtom read_name(Reader *reader)
{
    size_t length = strcspn(reader->at, " \t\n\f/>=");
    JSAtom name = length ? name_lower(reader->ctx, reader->at, length) : JS_ATOM_NULL;
    reader->threw |= length && !name;
    reader->at += length;
    return name;
}

static JSValue read_attribute_value(Reader *reader)
{
    if (*reader->at != '=')
        return read_text(reader, " \t\n\f/>");
    char quote = *++reader->at;
    if (quote != '"' && quote != '\'')
        return is_html_space(quote) ? JS_NULL : read_text(reader, " \t\n\f>");
    reader->at++;
    JSValue value = read_text(reader, quote == '"' ? "\"" : "'");
    reader->at += *reader->at == quote;
    return value;
}

static bool read_attributes(Reader *reader, Node *element)
{
    for (;;) {
        while (is_html_space(*reader->at))
            reader->at++;
        if (reader->at[0] == '/' && reader->at[1] == '>' && element->tag->flags & TAG_VOID)
            reader->at++;
        if (*reader->at == '>') {
            reader->at++;
            return true;
        }
        JSAtom name = read_name(reader);
        JSValue value = name && !attribute_named(element, name) ? read_attribute_value(reader) : JS_NULL;
        bool ok =
            !JS_IsNull(value) && (attribute_set(element, NULL, (Attribute){name, name, 0, value}) || fail(reader));
        JS_FreeValue(reader->ctx, value);
        JS_FreeAtom(reader->ctx, name);
        if (!ok)
            return false;
    }
}

static bool read_start_tag(Reader *reader)
{
    Dom *dom = reader->fragment->dom;
    char first = ascii_lower(*++reader->at);
    JSAtom name = first >= 'a' && first <= 'z' ? read_name(reader) : JS_ATOM_NULL;
    if (!name)
        return false;
    Tag *tag = tag_intern(dom, dom->atoms[ATOM_XHTML], name, false);
    JS_FreeAtom(reader->ctx, name);
    if (!tag)
        return fail(reader);
    if (!is_plain_here(reader, kind_of(tag)) || !append(reader, node_new_element(reader->fragment, tag)))
        return false;

    Node *element = reader->parent->last;
    if (!read_attributes(reader, element))
        return false;
    if (element->flags & NODE_MAY_UPGRADE && dom->has_custom_elements)
        dom_queue_reaction(element, REACTION_CREATED, 0, NULL);
    if (!(tag->flags & TAG_VOID)) {
        reader->parent = element;
        reader->open[kind_of(tag)]++;
        reader->depth++;
    }
    return true;
}

static bool read_end_tag(Reader *reader)
{
    Tag *tag = reader->parent->tag;
    const char *name = reader->at + strlen("</");
    if (!reader->depth || strncmp(name, tag->text, tag->length) != 0 || name[tag->length] != '>')
        return false;
    reader->at = name + tag->length + 1;
    reader->parent = reader->parent->parent;
    reader->open[kind_of(tag)]--;
    reader->depth--;
    return true;
}

static bool read_all(Reader *reader)
{
    bool ok = true;
    while (ok && reader->at < reader->end) {
        if (reader->at[0] != '<')
            ok = read_text_node(reader);
        else if (reader->at[1] == '/')
            ok = read_end_tag(reader);
        else if (strncmp(reader->at, "<!--", 4) == 0)
            ok = read_comment(reader);
        else
            ok = read_start_tag(reader);
        if (ok && !reader->depth && reader->fragment->last->type == NODE_ELEMENT) {
            reader->complete = reader->at;
            reader->last_whole = reader->fragment->last;
            reader->whole_reactions = reader->fragment->dom->reaction_length;
        }
    }
    return ok;
}

/* False if the context or the text rules the short cut out, or with `threw`. */
static bool open_reader(Reader *reader, Node *context, const char *text, size_t length)
{
    const Tag *tag = context->tag;
    bool is_plain = tag->flags & TAG_TEMPLATE || (tag->flags & TAG_HTML && !strcmp(tag->text, "body"));
    *reader = (Reader){context->dom->ctx, text, text + length, .complete = text};
    reader->context = is_plain ? KIND_PLAIN : kind_of(context->tag);
    if (reader->context == KIND_OTHER || context->flags & NODE_IN_XML || strcspn(text, "\r") != length)
        return false;
    reader->fragment = reader->parent = node_new_fragment(node_container(context));
    return reader->fragment || fail(reader);
}

JSValue markup_parse(Node *context, const char *text, size_t length)
{
    Reader reader;
    bool ok = open_reader(&reader, context, text, length) && read_all(&reader);
    bytes_free(&reader.decoded);
    if (ok)
        return NODE_OBJECT(reader.fragment);
    JS_FreeValue(reader.ctx, node_or_null(reader.fragment));
    dom_drop_reactions(context->dom, 0);
    return reader.threw ? JS_EXCEPTION : JS_NULL;
}

JSValue markup_append(Node *context, const char *text, size_t length)
{
    Dom *dom = context->dom;
    Reader reader = {0};
    /* An observer or a custom element could tell that the nodes do not come one by one. */
    bool may_try = !dom->has_observers && !dom->has_custom_elements && !(context->tag->flags & TAG_TEMPLATE);
    if (!may_try || !open_reader(&reader, context, text, length))
        return reader.threw ? JS_EXCEPTION : JS_NewInt32(dom->ctx, 0);
    reader.is_inside = true;
    reader.open[reader.context]++;
    read_all(&reader);
    bytes_free(&reader.decoded);

    while (reader.fragment->last != reader.last_whole)
        node_unlink(JS_GetRuntime(dom->ctx), reader.fragment->last);
    dom_drop_reactions(dom, reader.whole_reactions);
    bool ok = !reader.threw && tree_insert(context, reader.fragment, NULL);
    node_release(reader.fragment);
    bool ran_out = !reader.last_whole && !strchr(reader.at, '>');
    return ok ? JS_NewInt64(dom->ctx, ran_out ? -1 : (int64_t)utf8_count_units(text, reader.complete - text))
              : JS_EXCEPTION;
}
