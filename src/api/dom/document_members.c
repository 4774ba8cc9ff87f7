/* The members of Document that make, move and find nodes. */
#include "api/dom/dom.h"

static JSValue create_element(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *document = node_this(ctx, self, ONLY(NODE_DOCUMENT));
    if (!document || !idl_has_arguments(ctx, argc, 1))
        return JS_EXCEPTION;
    Dom *dom = document->dom;
    bool is_html = !(document->flags & NODE_IN_XML);
    JSAtom name = name_from_value(ctx, argv[0], NAME_OF_ELEMENT, is_html);
    Tag *tag = name ? tag_intern(dom, is_html ? dom->atoms[ATOM_XHTML] : JS_ATOM_NULL, name, false) : NULL;
    JS_FreeAtom(ctx, name);
    Node *element = node_new_element(document, tag);
    bool has_options = argc > 1 && JS_IsObject(argv[1]);
    if (!element || !(has_options || (element->flags & NODE_MAY_UPGRADE && dom->has_custom_elements)))
        return node_result(element);

    JSValueConst arguments[] = {NODE_OBJECT(element), has_options ? argv[1] : JS_UNDEFINED};
    JSValue custom =
        library_call(ctx, "page/dom/elements/custom-elements", "customize", COUNT_OF(arguments), arguments);
    node_release(element);
    return custom;
}

static JSValue create_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int type)
{
    Node *document = node_this(ctx, self, ONLY(NODE_DOCUMENT));
    if (!document || !idl_has_arguments(ctx, argc, type != NODE_FRAGMENT))
        return JS_EXCEPTION;
    return node_result(
        node_new_data(document, type, type == NODE_FRAGMENT ? JS_NULL : dom_to_string(ctx, argv[0], false)));
}

enum { IMPORT, ADOPT };

static JSValue take_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int how)
{
    bool is_deep = how == IMPORT && argc > 1 && JS_ToBool(ctx, argv[1]);
    if (is_deep && JS_IsObject(argv[1])) {
        JSValue self_only = JS_GetPropertyStr(ctx, argv[1], "selfOnly");
        if (JS_IsException(self_only))
            return self_only;
        is_deep = !JS_ToBool(ctx, self_only);
        JS_FreeValue(ctx, self_only);
    }
    Node *document = node_this(ctx, self, ONLY(NODE_DOCUMENT));
    Node *node = document ? node_argument(ctx, argv[0], ANY_NODE) : NULL;
    if (!node || !dom_begin(node->dom))
        return JS_EXCEPTION;
    if (node->type == NODE_DOCUMENT || node->flags & NODE_SHADOW_ROOT)
        return idl_throw(ctx, "NotSupportedError", "A document or a shadow root cannot be imported or adopted.");
    if (how == IMPORT)
        return dom_finish(node->dom, node_result(node_clone(node, document, is_deep)));
    tree_adopt(node, document);
    return dom_finish(node->dom, node_value(ctx, node));
}

static const JSCFunctionListEntry members[] = {
    IDL_METHOD("createElement", 1, create_element, 0),
    IDL_METHOD("createTextNode", 1, create_node, NODE_TEXT),
    IDL_METHOD("createComment", 1, create_node, NODE_COMMENT),
    IDL_METHOD("createDocumentFragment", 0, create_node, NODE_FRAGMENT),
    IDL_METHOD("importNode", 1, take_node, IMPORT),
    IDL_METHOD("adoptNode", 1, take_node, ADOPT),
};
const Members document_members = MEMBERS("Document", members);
