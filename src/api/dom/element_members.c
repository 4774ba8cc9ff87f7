/* The members of Element: its names, its attributes and its markup. */
#include "api/dom/dom.h"

enum { NAME_TAG, NAME_LOCAL, NAME_PREFIX, NAME_NAMESPACE };

static JSValue get_name(JSContext *ctx, JSValueConst self, int which)
{
    Node *element = node_this(ctx, self, ONLY(NODE_ELEMENT));
    if (!element)
        return JS_EXCEPTION;
    const Tag *tag = element->tag;
    if (which == NAME_TAG && node_is_html(element))
        return JS_DupValue(ctx, tag->upper);
    return dom_atom_or_null(ctx, (JSAtom[]){tag->qualified, tag->local, tag->prefix, tag->namespace}[which]);
}

typedef enum Access { GET, GET_OR_EMPTY, HAS, SET, SET_PRESENCE, REMOVE } Access;

/* `wanted` holds the names, and the value as the program gave it. Without `qualified` it is found by that name alone.
 */
static JSValue access_attribute(Node *element, Access access, Attribute wanted, bool by_qualified_name)
{
    JSContext *ctx = element->dom->ctx;
    if (access == SET_PRESENCE && !JS_ToBool(ctx, wanted.value))
        access = REMOVE;
    if (access == SET || access == SET_PRESENCE)
        wanted.value = dom_to_string(ctx, access == SET ? wanted.value : JS_NULL, access == SET_PRESENCE);
    else
        wanted.value = JS_UNDEFINED;
    if (JS_IsException(wanted.value))
        return JS_EXCEPTION;

    Attribute *found = by_qualified_name ? attribute_named(element, wanted.qualified)
                                         : attribute_in(element, wanted.namespace, wanted.local);
    if (access == HAS)
        return JS_NewBool(ctx, found != NULL);
    if (access < HAS)
        return found ? JS_DupValue(ctx, found->value) : access == GET ? JS_NULL : JS_NewStringLen(ctx, "", 0);

    bool ok = dom_begin(element->dom);
    if (ok && access != REMOVE)
        ok = attribute_set(element, found, wanted);
    else if (ok && found)
        attribute_remove(element, found);
    JS_FreeValue(ctx, wanted.value);
    return dom_finish(element->dom, ok ? JS_UNDEFINED : JS_EXCEPTION);
}

static JSValue access_by_name(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int access)
{
    Node *element = node_this(ctx, self, ONLY(NODE_ELEMENT));
    if (!element || !idl_has_arguments(ctx, argc, access == SET ? 2 : 1))
        return JS_EXCEPTION;
    JSAtom name = name_from_value(ctx, argv[0], access == SET ? NAME_OF_ATTRIBUTE : NAME_ANY, node_is_html(element));
    if (!name)
        return JS_EXCEPTION;
    JSValue result =
        access_attribute(element, access, (Attribute){name, name, 0, access == SET ? argv[1] : JS_NULL}, true);
    JS_FreeAtom(ctx, name);
    return result;
}

static JSValue access_plain(JSContext *ctx, JSValueConst self, Access access, JSAtom name, JSValueConst value)
{
    Node *element = node_this(ctx, self, ONLY(NODE_ELEMENT));
    return element && name ? access_attribute(element, access, (Attribute){name, name, 0, value}, false) : JS_EXCEPTION;
}

static JSValue get_known(JSContext *ctx, JSValueConst self, int atom)
{
    Node *node = node_of(self);
    return access_plain(ctx, self, GET_OR_EMPTY, node ? node->dom->atoms[atom] : JS_ATOM_NULL, JS_NULL);
}

static JSValue set_known(JSContext *ctx, JSValueConst self, JSValueConst value, int atom)
{
    Node *node = node_of(self);
    return access_plain(ctx, self, SET, node ? node->dom->atoms[atom] : JS_ATOM_NULL, value);
}

static JSValue access_for_library(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int access)
{
    JSAtom name = idl_to_atom(ctx, argv[1]);
    JSValue result = access_plain(ctx, argv[0], access, name, argv[2]);
    JS_FreeAtom(ctx, name);
    return result;
}

static JSValue access_reflected(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int access,
                                JSValue *data)
{
    return access_for_library(ctx, self, 3, (JSValueConst[]){self, data[0], access >= SET ? argv[0] : JS_NULL}, access);
}

static JSValue new_accessor(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int access)
{
    return JS_NewCFunctionData(ctx, access_reflected, access >= SET, access, 1, argv);
}

/* The element, the namespace, the local name, the value and the qualified name, none of which is checked. */
static JSValue access_in_namespace(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int access)
{
    Node *element = node_this(ctx, argv[0], ONLY(NODE_ELEMENT));
    Attribute wanted = {.value = argv[3]};
    JSValue result = JS_EXCEPTION;
    if (element && dom_to_namespace(ctx, argv[1], &wanted.namespace) && (wanted.local = idl_to_atom(ctx, argv[2])) &&
        (access != SET || (wanted.qualified = idl_to_atom(ctx, argv[4]))))
        result = access_attribute(element, access, wanted, false);
    JS_FreeAtom(ctx, wanted.namespace);
    JS_FreeAtom(ctx, wanted.local);
    JS_FreeAtom(ctx, wanted.qualified);
    return result;
}

/* A flat array with the qualified name, the local name and the namespace of each attribute. */
static JSValue list_attributes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *element = node_this(ctx, argv[0], ONLY(NODE_ELEMENT));
    JSValue list = element ? JS_NewArray(ctx) : JS_EXCEPTION;
    for (uint32_t i = 0; !JS_IsException(list) && i < element->attribute_count * 3; i++) {
        const Attribute *attribute = &element->attributes[i / 3];
        JSValue name =
            dom_atom_or_null(ctx, (JSAtom[]){attribute->qualified, attribute->local, attribute->namespace}[i % 3]);
        if (JS_IsException(name) || JS_DefinePropertyValueUint32(ctx, list, i, name, JS_PROP_C_W_E) < 0) {
            JS_FreeValue(ctx, list);
            list = JS_EXCEPTION;
        }
    }
    return list;
}

static JSValue has_attributes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *element = node_this(ctx, self, ONLY(NODE_ELEMENT));
    return element ? JS_NewBool(ctx, element->attribute_count > 0) : JS_EXCEPTION;
}

static JSValue get_markup(JSContext *ctx, JSValueConst self, int with_self)
{
    Node *node = node_this(ctx, self, PARENT_NODES);
    Bytes html = {0};
    if (node && serialize_html(node, with_self, &html))
        return dom_take_string(ctx, &html);
    bytes_free(&html);
    return JS_EXCEPTION;
}

static JSValue outer_markup(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    return get_markup(ctx, argv[0], true);
}

/* A fragment that belongs to the document of the context's children. Reactions to it may still be queued. */
static JSValue parse_in(JSContext *ctx, Node *context, JSValueConst value)
{
    size_t length;
    JSValue markup = dom_to_string(ctx, value, true);
    const char *text = JS_IsException(markup) ? NULL : JS_ToCStringLen(ctx, &length, markup);
    JSValue fragment = JS_EXCEPTION;
    if (text && dom_begin(context->dom))
        fragment = length ? markup_parse(context, text, length) : node_result(node_new_fragment(context));
    JS_FreeCString(ctx, text);
    if (JS_IsNull(fragment))
        fragment = library_call(ctx, "page/dom/markup/html-parser", "parseFragment", 2,
                                (JSValueConst[]){NODE_OBJECT(context), markup});
    JS_FreeValue(ctx, markup);
    return fragment;
}

static JSValue parse_markup(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Node *context = node_argument(ctx, argv[0], ONLY(NODE_ELEMENT));
    return context ? dom_finish(context->dom, parse_in(ctx, context, argv[1])) : JS_EXCEPTION;
}

static JSValue append_markup(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    size_t length;
    Node *context = node_argument(ctx, argv[0], ONLY(NODE_ELEMENT));
    const char *text = context ? JS_ToCStringLen(ctx, &length, argv[1]) : NULL;
    JSValue taken = text && dom_begin(context->dom) ? markup_append(context, text, length) : JS_EXCEPTION;
    JS_FreeCString(ctx, text);
    return context ? dom_finish(context->dom, taken) : taken;
}

static JSValue set_inner_markup(JSContext *ctx, JSValueConst self, JSValueConst value, int magic)
{
    Node *node = node_this(ctx, self, PARENT_NODES);
    if (!node)
        return JS_EXCEPTION;
    Node *context = node->flags & NODE_SHADOW_ROOT ? node_host(node) : node_this(ctx, self, ONLY(NODE_ELEMENT));
    if (!context)
        return JS_EXCEPTION;
    JSValue fragment = parse_in(ctx, context, value);
    Node *children = JS_IsException(fragment) ? NULL : node_argument(ctx, fragment, ONLY(NODE_FRAGMENT));
    bool ok = children && tree_replace_all(node_container(node), children);
    JS_FreeValue(ctx, fragment);
    return dom_finish(node->dom, ok ? JS_UNDEFINED : JS_EXCEPTION);
}

static const JSCFunctionListEntry of_elements[] = {
    IDL_ATTRIBUTE("tagName", get_name, NULL, NAME_TAG),
    IDL_ATTRIBUTE("localName", get_name, NULL, NAME_LOCAL),
    IDL_ATTRIBUTE("prefix", get_name, NULL, NAME_PREFIX),
    IDL_ATTRIBUTE("namespaceURI", get_name, NULL, NAME_NAMESPACE),
    IDL_ATTRIBUTE("id", get_known, set_known, ATOM_ID),
    IDL_ATTRIBUTE("className", get_known, set_known, ATOM_CLASS),
    IDL_ATTRIBUTE("slot", get_known, set_known, ATOM_SLOT),
    IDL_METHOD("getAttribute", 1, access_by_name, GET),
    IDL_METHOD("hasAttribute", 1, access_by_name, HAS),
    IDL_METHOD("setAttribute", 2, access_by_name, SET),
    IDL_METHOD("removeAttribute", 1, access_by_name, REMOVE),
    IDL_METHOD("hasAttributes", 0, has_attributes, 0),
};
const Members element_members = MEMBERS("Element", of_elements);

static const JSCFunctionListEntry of_markup[] = {IDL_ATTRIBUTE("innerHTML", get_markup, set_inner_markup, false)};
const Members markup_members = MEMBERS("Markup", of_markup);

static const JSCFunctionListEntry natives[] = {
    IDL_METHOD("getAttribute", 3, access_for_library, GET),
    IDL_METHOD("hasAttribute", 3, access_for_library, HAS),
    IDL_METHOD("setAttribute", 3, access_for_library, SET),
    IDL_METHOD("setPresence", 3, access_for_library, SET_PRESENCE),
    IDL_METHOD("getAttributeIn", 5, access_in_namespace, GET),
    IDL_METHOD("setAttributeIn", 5, access_in_namespace, SET),
    IDL_METHOD("removeAttributeIn", 5, access_in_namespace, REMOVE),
    IDL_METHOD("listAttributes", 1, list_attributes, 0),
    IDL_METHOD("stringGetter", 1, new_accessor, GET_OR_EMPTY),
    IDL_METHOD("stringSetter", 1, new_accessor, SET),
    IDL_METHOD("booleanGetter", 1, new_accessor, HAS),
    IDL_METHOD("booleanSetter", 1, new_accessor, SET_PRESENCE),
    IDL_METHOD("outerMarkup", 1, outer_markup, 0),
    IDL_METHOD("parseMarkup", 2, parse_markup, 0),
    IDL_METHOD("appendPlainMarkup", 2, append_markup, 0),
};
const Members attribute_natives = MEMBERS("", natives);
