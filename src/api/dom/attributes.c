/* An element's attributes, and what is derived from them: its classes, and the page's index of ids. */
#include "api/dom/dom.h"

Attribute *attribute_named(const Node *element, JSAtom qualified)
{
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        if (element->attributes[i].qualified == qualified)
            return &element->attributes[i];
    }
    return NULL;
}

Attribute *attribute_in(const Node *element, JSAtom namespace, JSAtom local)
{
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        if (element->attributes[i].local == local && element->attributes[i].namespace == namespace)
            return &element->attributes[i];
    }
    return NULL;
}

void ids_add(Node *element)
{
    Dom *dom = element->dom;
    if (!(element->flags & NODE_INDEXED))
        return;
    TableEntry *first = table_find(&dom->ids, element->id);
    TableEntry *entry = table_put(first ? &dom->shared_ids : &dom->ids, element->id);
    if (!entry) {
        dom->ids_unusable = true;
    } else if (first) {
        first->pointer = NULL;
        entry->number++;
    } else {
        entry->pointer = element;
    }
}

void ids_remove(Node *element)
{
    Dom *dom = element->dom;
    if (!(element->flags & NODE_INDEXED) || dom->ids_unusable)
        return;
    TableEntry *shared = table_find(&dom->shared_ids, element->id);
    if (!shared) {
        table_remove(&dom->ids, element->id);
        return;
    }
    table_find(&dom->ids, element->id)->pointer = NULL;
    if (!--shared->number)
        table_remove(&dom->shared_ids, element->id);
}

Node *element_by_id(Node *root, JSAtom id)
{
    TableEntry *entry = NULL;
    if (root == root->dom->page && !root->dom->ids_unusable) {
        entry = table_find(&root->dom->ids, id);
        if (!entry || entry->pointer)
            return entry ? entry->pointer : NULL;
    }
    EACH_DESCENDANT(node, root)
    {
        if (node->id == id)
            return entry ? entry->pointer = node : node;
    }
    return NULL;
}

static void forget_classes(JSRuntime *rt, Node *element)
{
    for (JSAtom *name = element->classes; name && *name; name++)
        JS_FreeAtomRT(rt, *name);
    js_free_rt(rt, element->classes);
    element->classes = NULL;
}

static bool split_classes(Node *element, JSValueConst value)
{
    JSContext *ctx = element->dom->ctx;
    size_t length, most = 2;
    const char *text = JS_ToCStringLen(ctx, &length, value);
    for (size_t i = 0; text && i < length; i++)
        most += is_html_space(text[i]);
    JSAtom *name = element->classes = text ? js_mallocz(ctx, most * sizeof *name) : NULL;
    for (size_t start = 0, end = 0; name && start < length; start = ++end) {
        while (end < length && !is_html_space(text[end]))
            end++;
        if (end > start)
            name = (*name = JS_NewAtomLen(ctx, text + start, end - start)) ? name + 1 : NULL;
    }
    JS_FreeCString(ctx, text);
    if (!name)
        forget_classes(JS_GetRuntime(ctx), element);
    return name != NULL;
}

bool element_has_class(Node *element, JSAtom name)
{
    if (!element->classes) {
        Attribute *attribute = attribute_in(element, JS_ATOM_NULL, element->dom->atoms[ATOM_CLASS]);
        if (!attribute)
            return false;
        if (!split_classes(element, attribute->value)) {
            element->dom->failed = true;
            return false;
        }
    }
    const JSAtom *each = element->classes;
    while (*each && *each != name)
        each++;
    return *each != JS_ATOM_NULL;
}

static void change_id(Node *element, JSValueConst value)
{
    JSContext *ctx = element->dom->ctx;
    if (element->id)
        ids_remove(element);
    JS_FreeAtom(ctx, element->id);
    element->id = JS_ATOM_NULL;
    if (!JS_ToBool(ctx, value))
        return;
    if ((element->id = idl_to_atom(ctx, value)))
        ids_add(element);
    else
        element->dom->failed = true;
}

/* Such as `onclick`. The library knows which of these names are handlers. */
static bool may_be_handler(JSContext *ctx, JSAtom name)
{
    const char *text = JS_AtomToCString(ctx, name);
    bool may_be = !text || (text[0] == 'o' && text[1] == 'n');
    JS_FreeCString(ctx, text);
    return may_be;
}

/* Either value may be null. */
static void handle_change(Node *element, const Attribute *attribute, JSValueConst old, JSValueConst value)
{
    Dom *dom = element->dom;
    JSContext *ctx = dom->ctx;
    JSAtom plain = attribute->namespace ? JS_ATOM_NULL : attribute->local;
    bool reacts = element->flags & NODE_WATCH_ATTRIBUTES;
    dom->versions[plain == dom->atoms[ATOM_CLASS] ? VERSION_CLASSES : VERSION_ATTRIBUTES]++;
    dom->page_version += !!(element->flags & NODE_CONNECTED);

    if (plain == dom->atoms[ATOM_CLASS])
        forget_classes(JS_GetRuntime(ctx), element);
    else if (plain == dom->atoms[ATOM_ID])
        change_id(element, value);
    else if (dom->is_quiet)
        return;
    else if (plain == dom->atoms[ATOM_IS] && !(element->flags & NODE_WATCH_CONNECTION))
        element->flags |= NODE_MAY_UPGRADE;
    else if (plain == dom->atoms[ATOM_SLOT] && element->parent && node_shadow_root(element->parent))
        dom_queue_reaction(element->parent, REACTION_CHILDREN, 0, NULL);
    else if (plain && !reacts)
        reacts = may_be_handler(ctx, plain);

    bool observed = dom_is_observed(element);
    bool is_watched = dom->watches_page && plain && element->flags & NODE_CONNECTED;
    if (dom->is_quiet || (!reacts && !observed && !is_watched))
        return;
    JSValue details[] = {old, JS_AtomToString(ctx, attribute->local), dom_atom_or_null(ctx, attribute->namespace),
                         value};
    if (observed)
        dom_queue_record(element, RECORD_ATTRIBUTE, details);
    if (is_watched)
        dom_queue_reaction(element, REACTION_PAGE, 2, details);
    if (reacts)
        dom_queue_reaction(element, REACTION_ATTRIBUTE, COUNT_OF(details), details);
    JS_FreeValue(ctx, details[1]);
    JS_FreeValue(ctx, details[2]);
}

static Attribute *append(Node *element, Attribute names)
{
    JSContext *ctx = element->dom->ctx;
    if (element->attribute_count == element->attribute_capacity) {
        uint32_t capacity = element->attribute_capacity ? element->attribute_capacity * 2 : 2;
        Attribute *attributes = js_realloc(ctx, element->attributes, capacity * sizeof *attributes);
        if (!attributes)
            return NULL;
        element->attributes = attributes;
        element->attribute_capacity = capacity;
    }
    Attribute *attribute = &element->attributes[element->attribute_count++];
    *attribute = (Attribute){JS_DupAtom(ctx, names.qualified), JS_DupAtom(ctx, names.local),
                             JS_DupAtom(ctx, names.namespace), JS_NULL};
    return attribute;
}

bool attribute_set(Node *element, Attribute *existing, Attribute wanted)
{
    Attribute *attribute = existing ? existing : append(element, wanted);
    if (!attribute)
        return false;
    JSValue old = attribute->value;
    attribute->value = JS_DupValue(element->dom->ctx, wanted.value);
    handle_change(element, attribute, old, wanted.value);
    JS_FreeValue(element->dom->ctx, old);
    return true;
}

static void attribute_free(JSRuntime *rt, Attribute *attribute)
{
    JS_FreeAtomRT(rt, attribute->qualified);
    JS_FreeAtomRT(rt, attribute->local);
    JS_FreeAtomRT(rt, attribute->namespace);
    JS_FreeValueRT(rt, attribute->value);
}

void attribute_remove(Node *element, Attribute *attribute)
{
    Attribute removed = *attribute;
    size_t later = (size_t)(element->attributes + --element->attribute_count - attribute);
    memmove(attribute, attribute + 1, later * sizeof *attribute);
    handle_change(element, &removed, removed.value, JS_NULL);
    attribute_free(JS_GetRuntime(element->dom->ctx), &removed);
}

void attributes_free(JSRuntime *rt, Node *element)
{
    for (uint32_t i = 0; i < element->attribute_count; i++)
        attribute_free(rt, &element->attributes[i]);
    js_free_rt(rt, element->attributes);
    forget_classes(rt, element);
    JS_FreeAtomRT(rt, element->id);
}
