/* NodeList and HTMLCollection: a node's children, a fixed array, or an array that the library computes again. */
#include "api/dom/dom.h"

/* How the engine tags the atom of an array index. */
#define INDEX_ATOM ((JSAtom)1 << 31)

typedef struct Collection {
    Dom *dom;
    JSValue source; /* The parent, the function that computes the items, or undefined. */
    JSValue items;
    uint64_t stamp; /* The version that `items` or the cursor is good for. */
    uint32_t length;
    Version version;
    bool has_names;

    Node *parent;
    bool only_elements;
    Node *cursor; /* The child last asked for, so that a loop over all of them takes linear time. */
    uint32_t cursor_index;
} Collection;

static JSClassID collection_class;

static void mark_collection(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark)
{
    Collection *collection = JS_GetOpaque(value, collection_class);
    if (collection) {
        JS_MarkValue(rt, collection->source, mark);
        JS_MarkValue(rt, collection->items, mark);
    }
}

static void finalize_collection(JSRuntime *rt, JSValue value)
{
    Collection *collection = JS_GetOpaque(value, collection_class);
    if (collection) {
        JS_FreeValueRT(rt, collection->source);
        JS_FreeValueRT(rt, collection->items);
        js_free_rt(rt, collection);
    }
}

static bool take_items(JSContext *ctx, Collection *collection, JSValue items)
{
    JSValue length = JS_IsException(items) ? items : JS_GetPropertyStr(ctx, items, "length");
    bool ok = !JS_IsException(length) && JS_ToUint32(ctx, &collection->length, length) == 0;
    JS_FreeValue(ctx, length);
    JS_FreeValue(ctx, ok ? collection->items : items);
    if (ok)
        collection->items = items;
    return ok;
}

/* Brings `length`, and the items or the cursor, up to date. */
static bool update(JSContext *ctx, Collection *collection)
{
    Node *parent = collection->parent;
    if (parent) {
        collection->length = collection->only_elements ? parent->element_count : parent->child_count;
        if (collection->stamp != parent->children_version)
            collection->cursor = NULL;
        collection->stamp = parent->children_version;
        return true;
    }
    if (JS_IsUndefined(collection->source))
        return true;
    uint64_t stamp = 1;
    for (Version version = 0; version <= collection->version; version++)
        stamp += collection->dom->versions[version];
    if (stamp != collection->stamp && !take_items(ctx, collection, JS_Call(ctx, collection->source, JS_NULL, 0, NULL)))
        return false;
    collection->stamp = stamp;
    return true;
}

static Node *step(const Collection *collection, Node *from, bool backwards)
{
    return collection->only_elements ? element_from(from, backwards) : from;
}

static Node *child_at(Collection *collection, uint32_t index)
{
    uint32_t at = collection->cursor_index, last = collection->length - 1;
    uint32_t distance = !collection->cursor ? UINT32_MAX : at > index ? at - index : index - at;
    Node *node = collection->cursor;
    if (index < distance && index <= last - index) {
        node = step(collection, collection->parent->first, false);
        at = 0;
    } else if (last - index < distance) {
        node = step(collection, collection->parent->last, true);
        at = last;
    }
    for (; node && at < index; at++)
        node = step(collection, node->next, false);
    for (; node && at > index; at--)
        node = step(collection, node->previous, true);
    collection->cursor_index = index;
    return collection->cursor = node;
}

/* Null past the end. */
static JSValue item_at(JSContext *ctx, Collection *collection, uint32_t index)
{
    if (!update(ctx, collection))
        return JS_EXCEPTION;
    if (index >= collection->length)
        return JS_NULL;
    return collection->parent ? node_value(ctx, child_at(collection, index))
                              : JS_GetPropertyUint32(ctx, collection->items, index);
}

static JSValue item_named(JSContext *ctx, Collection *collection, JSAtom name)
{
    JSValue text = JS_AtomToValue(ctx, name), item = text;
    for (uint32_t i = 0; !JS_IsException(text); i++) {
        item = JS_IsString(text) && JS_ToBool(ctx, text) ? item_at(ctx, collection, i) : JS_NULL;
        Node *node = node_of(item);
        if (!node || node->type != NODE_ELEMENT || node->id == name)
            break;
        Attribute *attribute = attribute_in(node, JS_ATOM_NULL, collection->dom->atoms[ATOM_NAME]);
        if (attribute && JS_StrictEq(ctx, attribute->value, text))
            break;
        JS_FreeValue(ctx, item);
    }
    JS_FreeValue(ctx, text);
    return item;
}

/* A name never hides a member. */
static JSValue named_property(JSContext *ctx, JSValueConst self, Collection *collection, JSAtom name)
{
    JSValue prototype = JS_GetPrototype(ctx, self);
    int is_member = JS_HasProperty(ctx, prototype, name);
    JS_FreeValue(ctx, prototype);
    return is_member < 0 ? JS_EXCEPTION : is_member ? JS_NULL : item_named(ctx, collection, name);
}

static int get_own_property(JSContext *ctx, JSPropertyDescriptor *descriptor, JSValueConst self, JSAtom name)
{
    Collection *collection = JS_GetOpaque(self, collection_class);
    JSValue item = JS_NULL;
    if (name & INDEX_ATOM)
        item = item_at(ctx, collection, name & ~INDEX_ATOM);
    else if (collection->has_names)
        item = named_property(ctx, self, collection, name);
    if (JS_IsException(item) || JS_IsNull(item))
        return JS_IsNull(item) ? 0 : -1;
    int flags = JS_PROP_CONFIGURABLE | (name & INDEX_ATOM ? JS_PROP_ENUMERABLE : 0);
    if (descriptor)
        *descriptor = (JSPropertyDescriptor){flags, item, JS_UNDEFINED, JS_UNDEFINED};
    else
        JS_FreeValue(ctx, item);
    return 1;
}

static int get_own_property_names(JSContext *ctx, JSPropertyEnum **names, uint32_t *count, JSValueConst self)
{
    Collection *collection = JS_GetOpaque(self, collection_class);
    if (!update(ctx, collection) || !(*names = js_malloc(ctx, ((size_t)collection->length + 1) * sizeof **names)))
        return -1;
    *count = collection->length;
    for (uint32_t i = 0; i < *count; i++)
        (*names)[i] = (JSPropertyEnum){.is_enumerable = true, .atom = i | INDEX_ATOM};
    return 0;
}

bool collection_define_class(JSContext *ctx)
{
    static JSClassExoticMethods exotic = {get_own_property, get_own_property_names};
    static const JSClassDef definition = {"NodeList", finalize_collection, mark_collection, .exotic = &exotic};
    JSValue prototype = values_define_class(ctx, &collection_class, &definition, NULL, 0);
    JS_FreeValue(ctx, prototype);
    return !JS_IsException(prototype);
}

static JSValue collection_new(JSValueConst prototype, Collection fields)
{
    JSContext *ctx = fields.dom->ctx;
    JSValue object = JS_NewObjectProtoClass(ctx, prototype, collection_class);
    Collection *collection = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *collection);
    if (!collection) {
        JS_FreeValue(ctx, object);
        return JS_EXCEPTION;
    }
    *collection = fields;
    collection->source = JS_DupValue(ctx, fields.source);
    collection->items = JS_UNDEFINED;
    collection->has_names = JS_VALUE_GET_PTR(prototype) != JS_VALUE_GET_PTR(fields.dom->node_list);
    JS_SetOpaque(object, collection);
    return object;
}

JSValue collection_of_children(Node *parent, bool only_elements)
{
    Dom *dom = parent->dom;
    Collection fields = {.dom = dom, .source = NODE_OBJECT(parent), .parent = parent, .only_elements = only_elements};
    return collection_new(only_elements ? dom->html_collection : dom->node_list, fields);
}

JSValue collection_of_array(Dom *dom, JSValueConst prototype, JSValue items)
{
    JSValue object = JS_IsException(items) ? items : collection_new(prototype, (Collection){dom, JS_UNDEFINED});
    if (JS_IsException(object)) {
        JS_FreeValue(dom->ctx, items);
    } else if (!take_items(dom->ctx, JS_GetOpaque(object, collection_class), items)) {
        JS_FreeValue(dom->ctx, object);
        return JS_EXCEPTION;
    }
    return object;
}

JSValue collection_of_function(Dom *dom, JSValueConst prototype, JSValueConst refresh, Version version)
{
    return collection_new(prototype, (Collection){.dom = dom, .source = refresh, .version = version});
}

static JSValue get_length(JSContext *ctx, JSValueConst self, int magic)
{
    Collection *collection = JS_GetOpaque(self, collection_class);
    if (!collection)
        return idl_throw_illegal_invocation(ctx);
    return update(ctx, collection) ? JS_NewUint32(ctx, collection->length) : JS_EXCEPTION;
}

static JSValue item(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    Collection *collection = JS_GetOpaque(self, collection_class);
    uint32_t index;
    if (!collection)
        return idl_throw_illegal_invocation(ctx);
    return JS_ToUint32(ctx, &index, argv[0]) < 0 ? JS_EXCEPTION : item_at(ctx, collection, index);
}

static const JSCFunctionListEntry members[] = {
    IDL_ATTRIBUTE("length", get_length, NULL, 0),
    IDL_METHOD("item", 1, item, 0),
};
const Members list_members = MEMBERS("List", members);
