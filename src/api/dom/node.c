/* A node's life: making, linking, copying and freeing. */
#include "api/dom/dom.h"

static void mark_node(JSRuntime *rt, EventTarget *target, JS_MarkFunc *mark)
{
    Node *node = (Node *)target;
    if (node->parent)
        mark(rt, node->parent->target.object);
    if (node->document)
        mark(rt, node->document);
    for (Node *child = node->first; child; child = child->next)
        mark(rt, child->target.object);
    for (size_t i = 0; node->slots && i < SLOT_COUNT; i++)
        JS_MarkValue(rt, node->slots[i], mark);
}

/* The nodes of a dead tree are finalized in any order, so each takes itself out of what is left. */
static void finalize_node(JSRuntime *rt, EventTarget *target)
{
    Node *node = (Node *)target;
    while (node->first)
        node_unlink(rt, node->first);
    if (node->parent)
        node_unlink(rt, node);
    if (node->document)
        JS_FreeValueRT(rt, JS_MKPTR(JS_TAG_OBJECT, node->document));
    for (size_t i = 0; node->slots && i < SLOT_COUNT; i++)
        JS_FreeValueRT(rt, node->slots[i]);
    js_free_rt(rt, node->slots);
    if (node->type == NODE_ELEMENT)
        attributes_free(rt, node);
    else
        JS_FreeValueRT(rt, node->data);
}

const TargetType node_type = {
    .mark = mark_node, .finalize = finalize_node, .route = node_route_event, .outermost = node_outermost};

Node *node_this(JSContext *ctx, JSValueConst self, unsigned types)
{
    Node *node = node_of(self);
    if (node && node_is(node, types))
        return node;
    idl_throw_illegal_invocation(ctx);
    return NULL;
}

Node *node_argument(JSContext *ctx, JSValueConst value, unsigned types)
{
    Node *node = node_of(value);
    if (node && node_is(node, types))
        return node;
    JS_ThrowTypeError(ctx, "The argument is not of type '%s'.", types == ONLY(NODE_ELEMENT) ? "Element" : "Node");
    return NULL;
}

Node *node_new(Dom *dom, const Node *owner, NodeType type, JSValueConst prototype)
{
    Node *node = event_target_new(dom->ctx, prototype, &node_type, sizeof *node);
    if (!node)
        return NULL;
    node->dom = dom;
    node->type = type;
    node->flags = owner ? owner->flags & NODE_IN_XML : NODE_CONNECTED;
    if (type != NODE_ELEMENT)
        node->data = JS_NULL;
    if (owner) {
        node->document = node_document(owner);
        JS_DupValue(dom->ctx, JS_MKPTR(JS_TAG_OBJECT, node->document));
    }
    return node;
}

Node *node_new_data(const Node *owner, NodeType type, JSValue data)
{
    Dom *dom = owner->dom;
    Node *node = JS_IsException(data) ? NULL : node_new(dom, owner, type, dom->prototypes[type]);
    if (node)
        node->data = data;
    else
        JS_FreeValue(dom->ctx, data);
    return node;
}

Node *node_new_fragment(const Node *owner)
{
    return node_new_data(owner, NODE_FRAGMENT, JS_NULL);
}

/* The library makes an element's interface when its first element is made. */
static bool describe_tag(Dom *dom, Tag *tag)
{
    JSContext *ctx = dom->ctx;
    JSValue argv[] = {dom_atom_or_null(ctx, tag->namespace), JS_AtomToString(ctx, tag->local)};
    JSValue answer = dom_ask(dom, "page/dom/elements/interfaces", "describeTag", COUNT_OF(argv), argv);
    JS_FreeValue(ctx, argv[0]);
    JS_FreeValue(ctx, argv[1]);
    if (JS_IsException(answer))
        return false;
    JSValue prototype = JS_GetPropertyUint32(ctx, answer, 0);
    JSValue flags = JS_GetPropertyUint32(ctx, answer, 1);
    if (JS_IsObject(prototype) && JS_VALUE_GET_TAG(flags) == JS_TAG_INT && JS_IsUndefined(tag->prototype)) {
        tag->prototype = JS_DupValue(ctx, prototype);
        tag->node_flags = JS_VALUE_GET_INT(flags) & NODE_LIBRARY_FLAGS;
    }
    JS_FreeValue(ctx, prototype);
    JS_FreeValue(ctx, flags);
    JS_FreeValue(ctx, answer);
    return true;
}

Node *node_new_element(const Node *owner, Tag *tag)
{
    Dom *dom = owner->dom;
    if (!tag || (JS_IsUndefined(tag->prototype) && !describe_tag(dom, tag)))
        return NULL;
    Node *element = node_new(dom, owner, NODE_ELEMENT, tag->prototype);
    if (!element)
        return NULL;
    element->tag = tag;
    element->flags |= tag->node_flags;
    if (!(tag->flags & TAG_TEMPLATE))
        return element;

    Node *content = node_new_fragment(dom->inert ? dom->inert : owner);
    bool ok = content && node_set_inner(element, content);
    if (content)
        node_release(content);
    if (!ok)
        node_release(element);
    return ok ? element : NULL;
}

static bool ensure_slots(Node *node)
{
    if (!node->slots && (node->slots = js_malloc(node->dom->ctx, SLOT_COUNT * sizeof(JSValue)))) {
        for (size_t i = 0; i < SLOT_COUNT; i++)
            node->slots[i] = JS_UNDEFINED;
    }
    return node->slots != NULL;
}

bool node_set_slot(Node *node, Slot slot, JSValue value)
{
    if (JS_IsException(value) || !ensure_slots(node)) {
        JS_FreeValue(node->dom->ctx, value);
        return false;
    }
    node->slots[slot] = value;
    return true;
}

bool node_set_inner(Node *host, Node *inner)
{
    if (!ensure_slots(host) || !ensure_slots(inner))
        return false;
    host->slots[SLOT_INNER] = node_value(host->dom->ctx, inner);
    inner->slots[SLOT_HOST] = node_value(host->dom->ctx, host);
    host->dom->page_version += !!(host->flags & NODE_CONNECTED);
    return true;
}

Node *node_root(Node *node)
{
    if (node->flags & NODE_INDEXED)
        return node->dom->page;
    while (node->parent)
        node = node->parent;
    return node;
}

bool node_contains(const Node *ancestor, const Node *node)
{
    if (ancestor == ancestor->dom->page)
        return node->flags & NODE_INDEXED;
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

void node_link(Node *parent, Node *node, Node *before)
{
    JS_DupValue(node->dom->ctx, NODE_OBJECT(parent));
    JS_DupValue(node->dom->ctx, NODE_OBJECT(node));
    node->parent = parent;
    node->next = before;
    node->previous = before ? before->previous : parent->last;
    *(node->previous ? &node->previous->next : &parent->first) = node;
    *(before ? &before->previous : &parent->last) = node;
    parent->child_count++;
    parent->element_count += node->type == NODE_ELEMENT;
    parent->children_version++;
}

void node_unlink(JSRuntime *rt, Node *node)
{
    Node *parent = node->parent;
    *(node->previous ? &node->previous->next : &parent->first) = node->next;
    *(node->next ? &node->next->previous : &parent->last) = node->previous;
    node->parent = node->previous = node->next = NULL;
    parent->child_count--;
    parent->element_count -= node->type == NODE_ELEMENT;
    parent->children_version++;
    JS_FreeValueRT(rt, NODE_OBJECT(node));
    JS_FreeValueRT(rt, NODE_OBJECT(parent));
}

static Node *clone_element(Node *node, const Node *owner)
{
    Node *copy = node_new_element(owner, node->tag);
    for (uint32_t i = 0; copy && i < node->attribute_count; i++) {
        if (!attribute_set(copy, NULL, node->attributes[i])) {
            node_release(copy);
            return NULL;
        }
    }
    if (copy && copy->flags & NODE_MAY_UPGRADE && node->dom->has_custom_elements)
        dom_queue_reaction(copy, REACTION_CREATED, 0, NULL);
    return copy;
}

static Node *clone_one(Node *node, const Node *owner)
{
    Dom *dom = node->dom;
    Node *copy;
    if (node->type == NODE_ELEMENT) {
        copy = clone_element(node, owner);
    } else if (node->type == NODE_DOCUMENT) {
        JSValue prototype = JS_GetPrototype(dom->ctx, NODE_OBJECT(node));
        if ((copy = node_new(dom, NULL, NODE_DOCUMENT, prototype)))
            copy->flags |= node->flags & NODE_IN_XML;
        JS_FreeValue(dom->ctx, prototype);
    } else if ((copy = node_new_data(owner, node->type, JS_DupValue(dom->ctx, node->data)))) {
        copy->tag = node->tag;
    }
    if (copy && node->flags & NODE_WATCH_CLONING) {
        copy->flags |= NODE_WATCH_CLONING;
        dom_queue_reaction(copy, REACTION_CLONED, 1, &NODE_OBJECT(node));
    }
    return copy;
}

typedef struct Pair {
    Node *node, *copy;
} Pair;

static void add_content(Bytes *pending, Pair pair)
{
    if (node_container(pair.node) != pair.node)
        bytes_append(pending, &(Pair){node_container(pair.node), node_container(pair.copy)}, sizeof pair);
}

/* Copies the descendants, and adds the contents of templates to `pending`. */
static bool clone_descendants(Pair root, Bytes *pending)
{
    Pair parent = root;
    EACH_DESCENDANT(node, root.node)
    {
        while (parent.node != node->parent)
            parent = (Pair){parent.node->parent, parent.copy->parent};
        Node *copy = clone_one(node, root.copy);
        if (!copy)
            return false;
        copy->flags |= root.copy->flags & NODE_CONNECTED;
        node_link(parent.copy, copy, NULL);
        node_release(copy);
        parent = (Pair){node, copy};
        add_content(pending, parent);
    }
    return true;
}

Node *node_clone(Node *node, const Node *owner, bool deep)
{
    Node *copy = clone_one(node, owner);
    if (!copy || !deep)
        return copy;
    Bytes pending = {0};
    add_content(&pending, (Pair){node, copy});
    bool ok = clone_descendants((Pair){node, copy}, &pending);
    for (size_t i = 0; ok && i < BYTES_COUNT(&pending, Pair); i++)
        ok = clone_descendants(BYTES_ITEMS(&pending, Pair)[i], &pending);
    if (pending.failed)
        JS_ThrowOutOfMemory(node->dom->ctx);
    if (!ok || pending.failed) {
        node_release(copy);
        copy = NULL;
    }
    bytes_free(&pending);
    return copy;
}
