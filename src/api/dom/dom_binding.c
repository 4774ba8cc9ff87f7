/* See lib/bindings/dom/dom.d.ts. */
#include "api/dom/dom.h"

static JSValue install(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    static const Members *const groups[] = {
        &node_members,   &data_members,     &parent_members, &child_members, &element_members,
        &markup_members, &document_members, &query_members,  &match_members, &list_members,
    };
    const char *name = JS_ToCString(ctx, argv[1]);
    if (!name)
        return JS_EXCEPTION;
    for (size_t i = 0; i < COUNT_OF(groups) && JS_IsObject(argv[0]); i++) {
        if (strcmp(groups[i]->name, name) == 0)
            JS_SetPropertyFunctionList(ctx, argv[0], groups[i]->entries, (int)groups[i]->count);
    }
    JS_FreeCString(ctx, name);
    return JS_UNDEFINED;
}

static int small_integer(JSValueConst value)
{
    return JS_VALUE_GET_TAG(value) == JS_TAG_INT ? JS_VALUE_GET_INT(value) : 0;
}

static JSValue set_prototype(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Dom *dom = dom_of(ctx);
    int kind = small_integer(argv[0]);
    JSValue *slot = kind == -1 ? &dom->node_list : kind == -2 ? &dom->html_collection : NULL;
    if (kind > 0 && kind < NODE_TYPE_COUNT)
        slot = &dom->prototypes[kind];
    if (slot && JS_IsUndefined(*slot))
        *slot = JS_DupValue(ctx, argv[1]);
    return JS_UNDEFINED;
}

static JSValue set_documents(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *page = node_argument(ctx, argv[0], ONLY(NODE_DOCUMENT));
    Node *inert = page ? node_argument(ctx, argv[1], ONLY(NODE_DOCUMENT)) : NULL;
    if (inert && !page->dom->page && !page->first) {
        page->dom->page = node_of(node_value(ctx, page));
        page->dom->inert = node_of(node_value(ctx, inert));
        page->flags |= NODE_INDEXED;
    }
    return inert ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue create_document(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *document = node_new(dom_of(ctx), NULL, NODE_DOCUMENT, argv[0]);
    if (document && JS_ToBool(ctx, argv[1]))
        document->flags |= NODE_IN_XML;
    return node_result(document);
}

/* Not for elements and documents. */
static JSValue create_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *owner = node_argument(ctx, argv[0], ANY_NODE);
    int type = small_integer(argv[1]);
    unsigned named = ONLY(NODE_ATTRIBUTE) | ONLY(NODE_DOCTYPE) | ONLY(NODE_INSTRUCTION);
    if (!owner)
        return JS_EXCEPTION;
    if (type <= 0 || type >= NODE_TYPE_COUNT || !(ONLY(type) & (named | DATA_NODES | ONLY(NODE_FRAGMENT))))
        return JS_ThrowTypeError(ctx, "There is no such type of node");
    Tag *tag = NULL;
    if (ONLY(type) & named) {
        JSAtom name = idl_to_atom(ctx, argv[3]);
        tag = name ? tag_intern(owner->dom, JS_ATOM_NULL, name, false) : NULL;
        JS_FreeAtom(ctx, name);
        if (!tag)
            return JS_EXCEPTION;
    }
    Node *node = node_new_data(owner, type, dom_to_string(ctx, argv[2], false));
    if (node)
        node->tag = tag;
    return node_result(node);
}

static JSValue create_element(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *owner = node_argument(ctx, argv[0], ANY_NODE);
    JSAtom namespace = JS_ATOM_NULL;
    JSAtom name = owner && dom_to_namespace(ctx, argv[1], &namespace) ? idl_to_atom(ctx, argv[2]) : JS_ATOM_NULL;
    Tag *tag = name ? tag_intern(owner->dom, namespace, name, JS_ToBool(ctx, argv[3])) : NULL;
    JS_FreeAtom(ctx, namespace);
    JS_FreeAtom(ctx, name);
    return tag ? node_result(node_new_element(owner, tag)) : JS_EXCEPTION;
}

static JSValue check_name(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSAtom name = name_from_value(ctx, argv[0], JS_ToBool(ctx, argv[1]) ? NAME_OF_ELEMENT : NAME_OF_ATTRIBUTE, false);
    JS_FreeAtom(ctx, name);
    return name ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue attach_shadow(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *host = node_argument(ctx, argv[0], ONLY(NODE_ELEMENT));
    if (!host || !dom_begin(host->dom))
        return JS_EXCEPTION;
    if (node_inner(host))
        return idl_throw(ctx, "NotSupportedError", "This element already hosts a shadow tree.");
    Node *root = node_new(host->dom, host, NODE_FRAGMENT, argv[1]);
    if (root && !node_set_inner(host, root)) {
        node_release(root);
        return JS_EXCEPTION;
    }
    if (root)
        root->flags |= NODE_SHADOW_ROOT | (host->flags & NODE_CONNECTED) | (JS_ToBool(ctx, argv[2]) ? NODE_CLOSED : 0);
    return node_result(root);
}

enum { READ_STATE, READ_INNER, READ_HOST, READ_SLOT, READ_FLAGS };

static JSValue read_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int what)
{
    Node *node = node_this(ctx, argv[0], ANY_NODE);
    if (!node)
        return JS_EXCEPTION;
    if (what == READ_FLAGS)
        return JS_NewInt32(ctx, node->flags);
    if (what != READ_STATE)
        return node_value(ctx, what == READ_INNER  ? node_inner(node)
                               : what == READ_HOST ? node_host(node)
                                                   : node_assigned_slot(node));
    node->dom->state_uses++;
    if (JS_IsUndefined(node_slot(node, SLOT_STATE)) &&
        !node_set_slot(node, SLOT_STATE, JS_NewObjectProto(ctx, JS_NULL)))
        return JS_EXCEPTION;
    return JS_DupValue(ctx, node_slot(node, SLOT_STATE));
}

static JSValue change_flags(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *node = node_argument(ctx, argv[0], ANY_NODE);
    if (!node)
        return JS_EXCEPTION;
    node->flags |= small_integer(argv[1]) & NODE_LIBRARY_FLAGS;
    node->flags &= ~(small_integer(argv[2]) & NODE_LIBRARY_FLAGS);
    node->dom->has_observers |= !!(node->flags & NODE_OBSERVED);
    return JS_UNDEFINED;
}

static JSValue enable_custom_elements(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    dom_of(ctx)->has_custom_elements = true;
    return JS_UNDEFINED;
}

static JSValue watch_page(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    dom_of(ctx)->watches_page = true;
    return JS_UNDEFINED;
}

static JSValue set_quiet(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    dom_of(ctx)->is_quiet = JS_ToBool(ctx, argv[0]) > 0;
    return JS_UNDEFINED;
}

static JSValue is_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewBool(ctx, node_of(argv[0]) != NULL);
}

static JSValue following(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *node = node_argument(ctx, argv[0], ANY_NODE), *root = node_of(argv[1]);
    if (!node)
        return JS_EXCEPTION;
    if (node->first)
        return node_value(ctx, node->first);
    while (node && node != root && !node->next)
        node = node->parent;
    return node_value(ctx, node && node != root ? node->next : NULL);
}

static JSValue get_element_by_id(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *root = node_this(ctx, self, PARENT_NODES);
    JSAtom id = root && idl_has_arguments(ctx, argc, 1) ? idl_to_atom(ctx, argv[0]) : JS_ATOM_NULL;
    JSValue element = id ? node_value(ctx, element_by_id(root, id)) : JS_EXCEPTION;
    JS_FreeAtom(ctx, id);
    return element;
}

static JSValue fixed_list(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return collection_of_array(dom_of(ctx), argv[0], JS_DupValue(ctx, argv[1]));
}

static JSValue live_list(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return collection_of_function(dom_of(ctx), argv[0], argv[1], (unsigned)small_integer(argv[2]) % VERSION_COUNT);
}

JSValue dom_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry natives[] = {
        JS_CFUNC_DEF("install", 2, install),
        JS_CFUNC_DEF("setPrototype", 2, set_prototype),
        JS_CFUNC_DEF("setDocuments", 2, set_documents),
        JS_CFUNC_DEF("createDocument", 2, create_document),
        JS_CFUNC_DEF("createNode", 4, create_node),
        JS_CFUNC_DEF("createElement", 4, create_element),
        JS_CFUNC_DEF("checkName", 2, check_name),
        JS_CFUNC_DEF("attachShadow", 3, attach_shadow),
        JS_CFUNC_MAGIC_DEF("stateOf", 1, read_node, READ_STATE),
        JS_CFUNC_MAGIC_DEF("innerOf", 1, read_node, READ_INNER),
        JS_CFUNC_MAGIC_DEF("hostOf", 1, read_node, READ_HOST),
        JS_CFUNC_MAGIC_DEF("slotOf", 1, read_node, READ_SLOT),
        JS_CFUNC_MAGIC_DEF("flagsOf", 1, read_node, READ_FLAGS),
        JS_CFUNC_DEF("changeFlags", 3, change_flags),
        JS_CFUNC_DEF("enableCustomElements", 0, enable_custom_elements),
        JS_CFUNC_DEF("watchPage", 0, watch_page),
        JS_CFUNC_DEF("setQuiet", 1, set_quiet),
        JS_CFUNC_DEF("isNode", 1, is_node),
        JS_CFUNC_DEF("following", 2, following),
        JS_CFUNC_DEF("getElementById", 1, get_element_by_id),
        JS_CFUNC_DEF("newBoundary", 1, boundary_new),
        JS_CFUNC_DEF("boundariesIn", 1, boundaries_in),
        JS_CFUNC_DEF("fixedList", 2, fixed_list),
        JS_CFUNC_DEF("liveList", 3, live_list),
    };
    JSValue events = library_binding(ctx, "events");
    JS_FreeValue(ctx, events);
    if (JS_IsException(events) || !dom_of(ctx) || !collection_define_class(ctx) || !boundary_define_class(ctx))
        return JS_EXCEPTION;
    JSValue binding = values_new_object(ctx, natives, COUNT_OF(natives));
    if (!JS_IsException(binding)) {
        JS_SetPropertyFunctionList(ctx, binding, attribute_natives.entries, (int)attribute_natives.count);
        JS_SetPropertyFunctionList(ctx, binding, query_natives.entries, (int)query_natives.count);
    }
    return binding;
}
