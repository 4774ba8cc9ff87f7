/* https://dom.spec.whatwg.org/#mutation-algorithms */
#include "api/dom/dom.h"

/* The next node in shadow-including tree order, within `root`. `depth` counts the shadow trees entered. */
static Node *following_with_shadows(Node *node, const Node *root, int *depth)
{
    Node *shadow = node_shadow_root(node);
    if (shadow) {
        ++*depth;
        return shadow;
    }
    if (node->first)
        return node->first;
    while (node != root) {
        if (node->next)
            return node->next;
        if (node->parent) {
            node = node->parent;
            continue;
        }
        --*depth;
        node = node_host(node);
        if (node->first)
            return node->first;
    }
    return NULL;
}

static void connect(Node *root)
{
    bool indexed = root->parent->flags & NODE_INDEXED;
    unsigned watched = NODE_WATCH_CONNECTION | (root->dom->has_custom_elements ? NODE_MAY_UPGRADE : 0);
    int depth = 0;
    for (Node *node = root; node; node = following_with_shadows(node, root, &depth)) {
        node->flags |= NODE_CONNECTED | (indexed && !depth ? NODE_INDEXED : 0);
        if (node->id)
            ids_add(node);
        if (node->flags & watched)
            dom_queue_reaction(node, REACTION_CONNECTED, 0, NULL);
    }
}

static void disconnect(Node *root)
{
    int depth = 0;
    for (Node *node = root; node; node = following_with_shadows(node, root, &depth)) {
        if (node->id)
            ids_remove(node);
        node->flags &= ~(NODE_CONNECTED | NODE_INDEXED);
        if (node->flags & NODE_WATCH_CONNECTION)
            dom_queue_reaction(node, REACTION_DISCONNECTED, 0, NULL);
    }
}

static void note_change(Node *parent, const Node *child)
{
    parent->dom->page_version += !!(parent->flags & NODE_CONNECTED);
    parent->dom->versions[VERSION_ELEMENTS] += child->type == NODE_ELEMENT;
}

/* The caller must hold a reference if it still needs the node. */
static void detach(Node *node)
{
    note_change(node->parent, node);
    boundaries_note_removal(node->parent, node);
    if (node->flags & NODE_CONNECTED) {
        if (node->dom->watches_page && node->type == NODE_ELEMENT)
            dom_queue_reaction(node, REACTION_PAGE, 0, NULL);
        disconnect(node);
    }
    node_unlink(JS_GetRuntime(node->dom->ctx), node);
}

/* An array of the siblings from `first` up to `end`. */
static JSValue list_siblings(JSContext *ctx, const Node *first, const Node *end)
{
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    for (const Node *node = first; node != end && !JS_IsException(list); node = node->next) {
        if (JS_DefinePropertyValueUint32(ctx, list, count++, node_value(ctx, node), JS_PROP_C_W_E) < 0) {
            JS_FreeValue(ctx, list);
            list = JS_EXCEPTION;
        }
    }
    return list;
}

/* Detaches the children from `first` up to `end`. Returns them if anyone observes the parent. */
static JSValue detach_children(Node *parent, Node *first, const Node *end)
{
    JSValue removed = dom_is_observed(parent) ? list_siblings(parent->dom->ctx, first, end) : JS_UNDEFINED;
    while (first != end) {
        Node *next = first->next;
        detach(first);
        first = next;
    }
    return removed;
}

/* What now lies between `previous` and `next` has replaced `removed`, which this frees. */
static void announce(Node *parent, JSValue removed, Node *previous, Node *next)
{
    JSContext *ctx = parent->dom->ctx;
    if (!JS_IsUndefined(removed)) {
        JSValue added = list_siblings(ctx, previous ? previous->next : parent->first, next);
        dom_queue_record(parent, RECORD_CHILDREN,
                         (JSValueConst[]){added, removed, node_or_null(previous), node_or_null(next)});
        JS_FreeValue(ctx, added);
        JS_FreeValue(ctx, removed);
    }
    if (parent->flags & NODE_WATCH_CHILDREN)
        dom_queue_reaction(parent, REACTION_CHILDREN, 0, NULL);
}

void tree_remove(Node *node)
{
    Node *parent = node->parent, *previous = node->previous, *next = node->next;
    JS_DupValue(parent->dom->ctx, NODE_OBJECT(parent));
    announce(parent, detach_children(parent, node, next), previous, next);
    node_release(parent);
}

static void change_document(Node *root, const Node *owner)
{
    JSContext *ctx = root->dom->ctx;
    JSValue document = JS_MKPTR(JS_TAG_OBJECT, node_document(owner));
    int depth = 0;
    for (Node *node = root; node; node = following_with_shadows(node, root, &depth)) {
        JSValue old = JS_MKPTR(JS_TAG_OBJECT, node->document);
        node->document = JS_VALUE_GET_PTR(JS_DupValue(ctx, document));
        node->flags = (node->flags & ~NODE_IN_XML) | (owner->flags & NODE_IN_XML);
        if (node->flags & NODE_WATCH_CONNECTION)
            dom_queue_reaction(node, REACTION_ADOPTED, 2, (JSValueConst[]){old, document});
        JS_FreeValue(ctx, old);
    }
}

void tree_adopt(Node *node, const Node *owner)
{
    if (node->parent)
        tree_remove(node);
    if (node->document != node_document(owner))
        change_document(node, owner);
}

static void attach(Node *parent, Node *node, Node *before)
{
    if (node->document != node_document(parent))
        change_document(node, parent);
    node_link(parent, node, before);
    note_change(parent, node);
    boundaries_note_insertion(node);
    if (!(parent->flags & NODE_CONNECTED))
        return;
    if (node->dom->watches_page && node->type == NODE_ELEMENT)
        dom_queue_reaction(node, REACTION_PAGE, 0, NULL);
    connect(node);
}

/* Moves a node that has no parent, or the children of a fragment. */
static void attach_all(Node *parent, Node *node, Node *before)
{
    if (node->type != NODE_FRAGMENT) {
        attach(parent, node, before);
        return;
    }
    if (!node->first)
        return;
    JSContext *ctx = parent->dom->ctx;
    JSValue moved = dom_is_observed(node) ? list_siblings(ctx, node->first, NULL) : JS_UNDEFINED;
    for (Node *child; (child = node->first);) {
        JS_DupValue(ctx, NODE_OBJECT(child));
        detach(child);
        attach(parent, child, before);
        node_release(child);
    }
    announce(node, moved, NULL, NULL);
}

static bool is_host_including_ancestor(const Node *node, const Node *of)
{
    const Node *inner = node_inner(node);
    if (!node->first && !(inner && inner->first))
        return node == of || inner == of;
    while (of && of != node)
        of = of->parent ? of->parent : node_host(of);
    return of != NULL;
}

/* A document has at most one doctype and then one element. The children from `first` up to `end` are going. */
static bool fits_document(const Node *document, const Node *node, const Node *first, const Node *end)
{
    bool is_fragment = node->type == NODE_FRAGMENT;
    for (const Node *child = is_fragment ? node->first : node; child; child = is_fragment ? child->next : NULL) {
        if (node_is(child, TEXT_NODES))
            return false;
    }
    uint32_t elements = is_fragment ? node->element_count : node->type == NODE_ELEMENT;
    bool is_doctype = node->type == NODE_DOCTYPE;
    for (const Node *child = document->first; child != first; child = child->next) {
        if (child->type == NODE_ELEMENT ? elements || is_doctype : child->type == NODE_DOCTYPE && is_doctype)
            return false;
    }
    for (const Node *child = end; child; child = child->next) {
        if (child->type == NODE_DOCTYPE ? elements || is_doctype : child->type == NODE_ELEMENT && elements)
            return false;
    }
    return elements <= 1;
}

static bool may_hold(Node *parent, Node *node, Node *first, Node *end)
{
    JSContext *ctx = parent->dom->ctx;
    const char *problem = NULL;
    if (!node_is(parent, PARENT_NODES)) {
        problem = "This node type does not support this method.";
    } else if (is_host_including_ancestor(node, parent)) {
        problem = "The new child element contains the parent.";
    } else if (first && first->parent != parent) {
        idl_throw(ctx, "NotFoundError", "The node to insert before, or to replace, is not a child of this node.");
        return false;
    } else if (node_is(node, ONLY(NODE_DOCUMENT) | ONLY(NODE_ATTRIBUTE)) ||
               (parent->type == NODE_DOCUMENT ? !fits_document(parent, node, first, end)
                                              : node->type == NODE_DOCTYPE)) {
        problem = "A node of this type may not be inserted here.";
    }
    if (problem)
        idl_throw(ctx, "HierarchyRequestError", "%s", problem);
    return !problem;
}

/* Puts `node`, which may be NULL, in place of the children from `first` up to `end`. */
static bool splice(Node *parent, Node *node, Node *first, Node *end)
{
    if (node && !may_hold(parent, node, first, end))
        return false;
    if (node && node->parent) {
        first = first == node ? node->next : first;
        end = end == node ? node->next : end;
        tree_remove(node);
    }
    if (first == end && (!node || (node->type == NODE_FRAGMENT && !node->first)))
        return true;
    Node *previous = first ? first->previous : parent->last;
    JSValue removed = detach_children(parent, first, end);
    if (node)
        attach_all(parent, node, end);
    announce(parent, removed, previous, end);
    return true;
}

bool tree_insert(Node *parent, Node *node, Node *before)
{
    return splice(parent, node, before, before);
}

bool tree_replace(Node *parent, Node *node, Node *old)
{
    return splice(parent, node, old, old->next);
}

bool tree_replace_all(Node *parent, Node *node)
{
    return splice(parent, node, parent->first, NULL);
}

void tree_set_data(Node *node, JSValue data)
{
    JSValue old = node->data;
    node->data = data;
    boundaries_note_new_data(node);
    node->dom->page_version += !!(node->flags & NODE_CONNECTED);
    if (dom_is_observed(node))
        dom_queue_record(node, RECORD_DATA, (JSValueConst[]){old, JS_NULL, JS_NULL, JS_NULL});
    JS_FreeValue(node->dom->ctx, old);
}
