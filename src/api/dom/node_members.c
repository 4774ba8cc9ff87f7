/* The members of Node, CharacterData, ParentNode and ChildNode. */
#include "api/dom/dom.h"

typedef enum Relative {
    PARENT,
    PARENT_ELEMENT,
    FIRST_CHILD,
    LAST_CHILD,
    PREVIOUS,
    NEXT,
    FIRST_ELEMENT,
    LAST_ELEMENT,
    PREVIOUS_ELEMENT,
    NEXT_ELEMENT,
} Relative;

static Node *relative_of(const Node *node, Relative relative)
{
    switch (relative) {
    case PARENT:
        return node->parent;
    case PARENT_ELEMENT:
        return node->parent && node->parent->type == NODE_ELEMENT ? node->parent : NULL;
    case FIRST_CHILD:
        return node->first;
    case LAST_CHILD:
        return node->last;
    case PREVIOUS:
        return node->previous;
    case NEXT:
        return node->next;
    case FIRST_ELEMENT:
        return element_from(node->first, false);
    case LAST_ELEMENT:
        return element_from(node->last, true);
    default:
        return element_from(relative == NEXT_ELEMENT ? node->next : node->previous, relative != NEXT_ELEMENT);
    }
}

static JSValue get_relative(JSContext *ctx, JSValueConst self, int relative)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    return node ? node_value(ctx, relative_of(node, relative)) : JS_EXCEPTION;
}

static JSValue name_of(JSContext *ctx, const Node *node)
{
    static const char *const names[NODE_TYPE_COUNT] = {
        [NODE_TEXT] = "#text",         [NODE_CDATA] = "#cdata-section",        [NODE_COMMENT] = "#comment",
        [NODE_DOCUMENT] = "#document", [NODE_FRAGMENT] = "#document-fragment",
    };
    if (!node->tag)
        return JS_NewString(ctx, names[node->type]);
    return node_is_html(node) ? JS_DupValue(ctx, node->tag->upper) : JS_AtomToString(ctx, node->tag->qualified);
}

enum { FACT_TYPE, FACT_NAME, FACT_DOCUMENT, FACT_CONNECTED, FACT_ELEMENT_COUNT };

static JSValue get_fact(JSContext *ctx, JSValueConst self, int fact)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    if (!node)
        return JS_EXCEPTION;
    switch (fact) {
    case FACT_TYPE:
        return JS_NewInt32(ctx, node->type);
    case FACT_NAME:
        return name_of(ctx, node);
    case FACT_DOCUMENT:
        return node->document ? JS_DupValue(ctx, JS_MKPTR(JS_TAG_OBJECT, node->document)) : JS_NULL;
    case FACT_CONNECTED:
        return JS_NewBool(ctx, node->flags & NODE_CONNECTED);
    default:
        return JS_NewUint32(ctx, node->element_count);
    }
}

static JSValue get_children(JSContext *ctx, JSValueConst self, int slot)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    if (!node || (JS_IsUndefined(node_slot(node, slot)) &&
                  !node_set_slot(node, slot, collection_of_children(node, slot == SLOT_CHILDREN))))
        return JS_EXCEPTION;
    return JS_DupValue(ctx, node_slot(node, slot));
}

static JSValue descendant_text(JSContext *ctx, const Node *root)
{
    if (root->child_count == 1 && root->first->type == NODE_TEXT)
        return JS_DupValue(ctx, root->first->data);
    Bytes all = {0};
    EACH_DESCENDANT(node, root)
    {
        if (!node_is(node, TEXT_NODES))
            continue;
        size_t length;
        const char *text = JS_ToCStringLen(ctx, &length, node->data);
        all.failed |= !text || !bytes_append(&all, text, length);
        JS_FreeCString(ctx, text);
    }
    return dom_take_string(ctx, &all);
}

enum { AS_DATA, AS_VALUE, AS_CONTENT };

static bool holds_text(const Node *node, int as)
{
    return as == AS_CONTENT && node_is(node, ONLY(NODE_ELEMENT) | ONLY(NODE_FRAGMENT));
}

static JSValue get_text(JSContext *ctx, JSValueConst self, int as)
{
    Node *node = node_this(ctx, self, as == AS_DATA ? DATA_NODES : ANY_NODE);
    if (!node)
        return JS_EXCEPTION;
    if (node_is(node, DATA_NODES))
        return JS_DupValue(ctx, node->data);
    return holds_text(node, as) ? descendant_text(ctx, node) : JS_NULL;
}

static JSValue finish(const Node *node, bool ok, JSValueConst result)
{
    return dom_finish(node->dom, ok ? JS_DupValue(node->dom->ctx, result) : JS_EXCEPTION);
}

static JSValue set_text(JSContext *ctx, JSValueConst self, JSValueConst value, int as)
{
    Node *node = node_this(ctx, self, as == AS_DATA ? DATA_NODES : ANY_NODE);
    JSValue text =
        node ? dom_to_string(ctx, as != AS_DATA && JS_IsUndefined(value) ? JS_NULL : value, true) : JS_EXCEPTION;
    bool ok = !JS_IsException(text) && dom_begin(node->dom);
    if (ok && node_is(node, DATA_NODES)) {
        tree_set_data(node, JS_DupValue(ctx, text));
    } else if (ok && holds_text(node, as) && !JS_ToBool(ctx, text)) {
        ok = tree_replace_all(node, NULL);
    } else if (ok && holds_text(node, as)) {
        Node *child = node_new_data(node, NODE_TEXT, JS_DupValue(ctx, text));
        ok = child && tree_replace_all(node, child);
        JS_FreeValue(ctx, node_or_null(child));
    }
    JS_FreeValue(ctx, text);
    return node ? finish(node, ok, JS_UNDEFINED) : JS_EXCEPTION;
}

static JSValue has_child_nodes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    return node ? JS_NewBool(ctx, node->first != NULL) : JS_EXCEPTION;
}

static JSValue get_root_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    int composed = 0;
    if (argc > 0 && JS_IsObject(argv[0]))
        composed = idl_read_flags(ctx, argv[0], (const char *[]){"composed"}, (int[]){1}, 1);
    if (!node || composed < 0)
        return JS_EXCEPTION;
    node = node_root(node);
    while (composed && node->flags & NODE_SHADOW_ROOT)
        node = node_root(node_host(node));
    return node_value(ctx, node);
}

static JSValue contains(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    if (node && (JS_IsNull(argv[0]) || JS_IsUndefined(argv[0])))
        return JS_FALSE;
    Node *other = node ? node_argument(ctx, argv[0], ANY_NODE) : NULL;
    return other ? JS_NewBool(ctx, node_contains(node, other)) : JS_EXCEPTION;
}

enum { DISCONNECTED = 1, PRECEDING = 2, FOLLOWING = 4, CONTAINS = 8, CONTAINED_BY = 16, IMPLEMENTATION_SPECIFIC = 32 };

static int64_t depth_of(const Node *node)
{
    int64_t depth = 0;
    while ((node = node->parent))
        depth++;
    return depth;
}

/* Where `other` is, as seen from `node`. */
static int position_of(const Node *node, const Node *other)
{
    int64_t deeper = depth_of(other) - depth_of(node);
    for (int64_t i = deeper; i > 0; i--)
        other = other->parent;
    for (int64_t i = deeper; i < 0; i++)
        node = node->parent;
    if (node == other)
        return deeper > 0 ? CONTAINED_BY | FOLLOWING : deeper < 0 ? CONTAINS | PRECEDING : 0;
    while (node->parent != other->parent) {
        node = node->parent;
        other = other->parent;
    }
    if (!node->parent)
        return DISCONNECTED | IMPLEMENTATION_SPECIFIC | ((uintptr_t)other < (uintptr_t)node ? PRECEDING : FOLLOWING);
    for (const Node *ahead = node, *behind = node;; ahead = ahead->next, behind = behind->previous) {
        if (ahead == other || !behind)
            return FOLLOWING;
        if (behind == other || !ahead)
            return PRECEDING;
    }
}

static JSValue compare_position(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    Node *other = node ? node_argument(ctx, argv[0], ANY_NODE) : NULL;
    return other ? JS_NewInt32(ctx, position_of(node, other)) : JS_EXCEPTION;
}

static JSValue clone_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    if (!node || !dom_begin(node->dom))
        return JS_EXCEPTION;
    if (node->flags & NODE_SHADOW_ROOT)
        return idl_throw(ctx, "NotSupportedError", "A shadow root cannot be cloned.");
    return dom_finish(node->dom, node_result(node_clone(node, node, argc > 0 && JS_ToBool(ctx, argv[0]))));
}

enum { APPEND_CHILD, INSERT_BEFORE, REPLACE_CHILD, REMOVE_CHILD };

static JSValue change_child(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int change)
{
    Node *parent = node_this(ctx, self, ANY_NODE);
    Node *node = parent ? node_argument(ctx, argv[0], ANY_NODE) : NULL, *child = NULL;
    if (!node || !dom_begin(parent->dom) || (change == INSERT_BEFORE && !idl_has_arguments(ctx, argc, 2)))
        return JS_EXCEPTION;
    bool has_child =
        change == REPLACE_CHILD || (change == INSERT_BEFORE && !JS_IsNull(argv[1]) && !JS_IsUndefined(argv[1]));
    if (has_child && !(child = node_argument(ctx, argv[1], ANY_NODE)))
        return JS_EXCEPTION;

    if (change == REPLACE_CHILD)
        return finish(parent, tree_replace(parent, node, child), argv[1]);
    if (change != REMOVE_CHILD)
        return finish(parent, tree_insert(parent, node, child), argv[0]);
    if (node->parent != parent)
        return idl_throw(ctx, "NotFoundError", "The node to be removed is not a child of this node.");
    tree_remove(node);
    return finish(parent, true, argv[0]);
}

static JSValue remove_self(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *node = node_this(ctx, self, ANY_NODE);
    if (!node || !dom_begin(node->dom))
        return JS_EXCEPTION;
    if (node->parent)
        tree_remove(node);
    return finish(node, true, JS_UNDEFINED);
}

typedef enum Place { APPEND, PREPEND, REPLACE_CHILDREN, BEFORE, AFTER, REPLACE_WITH } Place;

static bool is_among(const Node *node, Node *const *nodes, int count)
{
    while (count > 0 && nodes[count - 1] != node)
        count--;
    return count > 0;
}

/* The one node, or else a fragment of them all. */
static Node *gather(const Node *owner, Node *const *nodes, int count)
{
    if (count == 1)
        return node_of(node_value(owner->dom->ctx, nodes[0]));
    Node *fragment = node_new_fragment(owner);
    for (int i = 0; fragment && i < count; i++) {
        if (!tree_insert(fragment, nodes[i], NULL)) {
            node_release(fragment);
            return NULL;
        }
    }
    return fragment;
}

static bool place_nodes(Node *self, Place place, Node *const *nodes, int count)
{
    JSContext *ctx = self->dom->ctx;
    Node *parent = place < BEFORE ? self : self->parent;
    if (!parent)
        return true;
    /* The nearest sibling that is not itself about to move. */
    Node *sibling = place < BEFORE ? NULL : place == BEFORE ? self->previous : self->next;
    while (sibling && is_among(sibling, nodes, count))
        sibling = place == BEFORE ? sibling->previous : sibling->next;

    JS_DupValue(ctx, NODE_OBJECT(parent));
    Node *node = gather(self, nodes, count);
    bool ok = node != NULL;
    if (ok && place == REPLACE_CHILDREN)
        ok = tree_replace_all(parent, node);
    else if (ok && place == REPLACE_WITH && self->parent == parent)
        ok = tree_replace(parent, node, self);
    else if (ok && (place == PREPEND || place == BEFORE))
        ok = tree_insert(parent, node, sibling ? sibling->next : parent->first);
    else if (ok)
        ok = tree_insert(parent, node, sibling);
    JS_FreeValue(ctx, node_or_null(node));
    node_release(parent);
    return ok;
}

/* The methods that take any number of nodes and strings. */
static JSValue place_arguments(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int place)
{
    Node *node = node_this(ctx, self, place < BEFORE ? PARENT_NODES : ANY_NODE);
    Node **nodes = node ? (Node **)js_malloc(ctx, ((size_t)argc + 1) * sizeof(Node *)) : NULL;
    if (!nodes)
        return JS_EXCEPTION;
    int count = 0;
    for (; count < argc; count++) {
        if ((nodes[count] = node_of(argv[count])))
            JS_DupValue(ctx, argv[count]);
        else if (!(nodes[count] = node_new_data(node, NODE_TEXT, dom_to_string(ctx, argv[count], false))))
            break;
    }
    bool ok = count == argc && dom_begin(node->dom) && place_nodes(node, place, nodes, count);
    while (count > 0)
        node_release(nodes[--count]);
    js_free(ctx, (void *)nodes);
    return finish(node, ok, JS_UNDEFINED);
}

static const JSCFunctionListEntry of_nodes[] = {
    IDL_ATTRIBUTE("nodeType", get_fact, NULL, FACT_TYPE),
    IDL_ATTRIBUTE("nodeName", get_fact, NULL, FACT_NAME),
    IDL_ATTRIBUTE("ownerDocument", get_fact, NULL, FACT_DOCUMENT),
    IDL_ATTRIBUTE("isConnected", get_fact, NULL, FACT_CONNECTED),
    IDL_ATTRIBUTE("parentNode", get_relative, NULL, PARENT),
    IDL_ATTRIBUTE("parentElement", get_relative, NULL, PARENT_ELEMENT),
    IDL_ATTRIBUTE("firstChild", get_relative, NULL, FIRST_CHILD),
    IDL_ATTRIBUTE("lastChild", get_relative, NULL, LAST_CHILD),
    IDL_ATTRIBUTE("previousSibling", get_relative, NULL, PREVIOUS),
    IDL_ATTRIBUTE("nextSibling", get_relative, NULL, NEXT),
    IDL_ATTRIBUTE("childNodes", get_children, NULL, SLOT_CHILD_NODES),
    IDL_ATTRIBUTE("nodeValue", get_text, set_text, AS_VALUE),
    IDL_ATTRIBUTE("textContent", get_text, set_text, AS_CONTENT),
    IDL_METHOD("hasChildNodes", 0, has_child_nodes, 0),
    IDL_METHOD("getRootNode", 0, get_root_node, 0),
    IDL_METHOD("contains", 1, contains, 0),
    IDL_METHOD("compareDocumentPosition", 1, compare_position, 0),
    IDL_METHOD("cloneNode", 0, clone_node, 0),
    IDL_METHOD("appendChild", 1, change_child, APPEND_CHILD),
    IDL_METHOD("insertBefore", 2, change_child, INSERT_BEFORE),
    IDL_METHOD("replaceChild", 2, change_child, REPLACE_CHILD),
    IDL_METHOD("removeChild", 1, change_child, REMOVE_CHILD),
};
const Members node_members = MEMBERS("Node", of_nodes);

static const JSCFunctionListEntry of_data[] = {IDL_ATTRIBUTE("data", get_text, set_text, AS_DATA)};
const Members data_members = MEMBERS("CharacterData", of_data);

static const JSCFunctionListEntry of_parents[] = {
    IDL_ATTRIBUTE("children", get_children, NULL, SLOT_CHILDREN),
    IDL_ATTRIBUTE("firstElementChild", get_relative, NULL, FIRST_ELEMENT),
    IDL_ATTRIBUTE("lastElementChild", get_relative, NULL, LAST_ELEMENT),
    IDL_ATTRIBUTE("childElementCount", get_fact, NULL, FACT_ELEMENT_COUNT),
    IDL_METHOD("append", 0, place_arguments, APPEND),
    IDL_METHOD("prepend", 0, place_arguments, PREPEND),
    IDL_METHOD("replaceChildren", 0, place_arguments, REPLACE_CHILDREN),
};
const Members parent_members = MEMBERS("ParentNode", of_parents);

static const JSCFunctionListEntry of_children[] = {
    IDL_ATTRIBUTE("previousElementSibling", get_relative, NULL, PREVIOUS_ELEMENT),
    IDL_ATTRIBUTE("nextElementSibling", get_relative, NULL, NEXT_ELEMENT),
    IDL_METHOD("before", 0, place_arguments, BEFORE),
    IDL_METHOD("after", 0, place_arguments, AFTER),
    IDL_METHOD("replaceWith", 0, place_arguments, REPLACE_WITH),
    IDL_METHOD("remove", 0, remove_self, 0),
};
const Members child_members = MEMBERS("ChildNode", of_children);
