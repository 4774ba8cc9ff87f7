/* The members that take a selector. */
#include "api/dom/selectors.h"

/* A style is computed by trying many of a sheet's selectors in turn, so those of a large one must fit. */
enum { MOST_CACHED = 8192 };

void selectors_forget(Dom *dom)
{
    for (size_t i = 0; i < dom->selectors.capacity; i++) {
        TableEntry *entry = &dom->selectors.entries[i];
        if (entry->key) {
            JS_FreeAtom(dom->ctx, (JSAtom)entry->key);
            selector_free(dom->ctx, entry->pointer);
        }
    }
    table_clear(&dom->selectors);
}

static Selector *parse_and_keep(Dom *dom, JSAtom key)
{
    JSContext *ctx = dom->ctx;
    size_t length;
    const char *problem = NULL, *text = JS_AtomToCStringLen(ctx, &length, key);
    Selector *selector = text ? selector_parse(ctx, text, length, &problem) : NULL;
    if (problem)
        idl_throw(ctx, "SyntaxError", "'%.200s' %s.", text, problem);
    JS_FreeCString(ctx, text);
    if (!selector)
        return NULL;

    /* While the tree is frozen, an outer query may be using its selector. */
    if (dom->selectors.count >= MOST_CACHED && !dom->frozen)
        selectors_forget(dom);
    TableEntry *entry = table_put(&dom->selectors, key);
    if (!entry) {
        selector_free(ctx, selector);
        JS_ThrowOutOfMemory(ctx);
        return NULL;
    }
    JS_DupAtom(ctx, key);
    return entry->pointer = selector;
}

static const Complex *selector_from(Dom *dom, JSValueConst value)
{
    JSAtom key = idl_to_atom(dom->ctx, value);
    if (!key)
        return NULL;
    Selector *selector = table_get(&dom->selectors, key);
    if (!selector)
        selector = parse_and_keep(dom, key);
    JS_FreeAtom(dom->ctx, key);
    return selector ? selector->list : NULL;
}

static JSAtom id_in(const Compound *compound)
{
    for (const Test *test = compound->tests; test; test = test->next) {
        if (test->kind == TEST_ID)
            return test->name;
    }
    return JS_ATOM_NULL;
}

/* An id that only one element of the page has confines the search to that element's subtree. Returns the subtree
 * to search, or NULL if nothing can match. `only` is set if no descendant of it can. */
static Node *narrow(Node *root, const Complex *list, bool *only)
{
    Dom *dom = root->dom;
    if (list->next || !(root->flags & NODE_INDEXED) || dom->ids_unusable)
        return root;
    char towards_subject = ' ';
    for (const Compound *compound = list->subject; compound; compound = compound->left) {
        JSAtom id = id_in(compound);
        if (id && (towards_subject == ' ' || towards_subject == '>') && !table_find(&dom->shared_ids, id)) {
            Node *element = element_by_id(dom->page, id);
            *only = compound == list->subject;
            return element && node_contains(root, element) ? element : element && !*only ? root : NULL;
        }
        towards_subject = compound->combinator;
    }
    return root;
}

/* As with `:scope > a, :scope > b`. */
static bool wants_only_children(const Node *root, const Complex *list)
{
    for (; list; list = list->next) {
        const Compound *left = list->subject->left;
        if (list->subject->combinator != '>' || !left->tests || left->tests->kind != TEST_SCOPE)
            return false;
    }
    return root->type == NODE_ELEMENT;
}

typedef enum Query { QUERY_FIRST, QUERY_ALL, QUERY_ARRAY, QUERY_MATCHES, QUERY_CLOSEST, QUERY_SPECIFICITY } Query;

static JSValue search(Matcher *matcher, const Complex *list, bool wants_all)
{
    Node *root = matcher->scope;
    Dom *dom = root->dom;
    JSValue found = wants_all ? JS_NewArray(dom->ctx) : JS_NULL;
    uint32_t count = 0;
    bool only = false;
    Node *top = JS_IsException(found) ? NULL : narrow(root, list, &only);

    matcher->tries_many = true;
    bool is_flat = top == root && wants_only_children(root, list);
    for (Node *node = is_flat ? root->first : top; node && !dom->failed; node = is_flat ? node->next
                                                                                : only  ? NULL
                                                                                        : node_following(node, top)) {
        if (node->type != NODE_ELEMENT || node == root || !selector_match(matcher, list, node))
            continue;
        if (!wants_all)
            return node_value(dom->ctx, node);
        dom->failed |=
            JS_DefinePropertyValueUint32(dom->ctx, found, count++, node_value(dom->ctx, node), JS_PROP_C_W_E) < 0;
    }
    return found;
}

static JSValue answer(Matcher *matcher, const Complex *list, Query query)
{
    Node *node = matcher->scope;
    JSContext *ctx = node->dom->ctx;
    int64_t most = -1;
    switch (query) {
    case QUERY_MATCHES:
        return JS_NewBool(ctx, selector_match(matcher, list, node) != NULL);
    case QUERY_CLOSEST:
        while (node && node->type == NODE_ELEMENT && !selector_match(matcher, list, node))
            node = node->parent;
        return node_value(ctx, node && node->type == NODE_ELEMENT ? node : NULL);
    case QUERY_SPECIFICITY:
        for (; (list = selector_match(matcher, list, node)); list = list->next)
            most = list->specificity > most ? list->specificity : most;
        return JS_NewInt64(ctx, most);
    default:
        return search(matcher, list, query != QUERY_FIRST);
    }
}

static JSValue run_query(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int query)
{
    Node *node = node_this(ctx, self, query >= QUERY_MATCHES ? ONLY(NODE_ELEMENT) : PARENT_NODES);
    const Complex *list = node && idl_has_arguments(ctx, argc, 1) ? selector_from(node->dom, argv[0]) : NULL;
    if (!list)
        return JS_EXCEPTION;
    Matcher matcher = {.scope = node};
    JSValue result = dom_finish(node->dom, answer(&matcher, list, query));
    table_free(&matcher.memory);
    return query == QUERY_ALL ? collection_of_array(node->dom, node->dom->node_list, result) : result;
}

static JSValue run_query_on(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int query)
{
    return run_query(ctx, argv[0], 1, argv + 1, query);
}

static const JSCFunctionListEntry of_parents[] = {
    IDL_METHOD("querySelector", 1, run_query, QUERY_FIRST),
    IDL_METHOD("querySelectorAll", 1, run_query, QUERY_ALL),
};
const Members query_members = MEMBERS("Query", of_parents);

static const JSCFunctionListEntry of_elements[] = {
    IDL_METHOD("matches", 1, run_query, QUERY_MATCHES),
    IDL_METHOD("webkitMatchesSelector", 1, run_query, QUERY_MATCHES),
    IDL_METHOD("closest", 1, run_query, QUERY_CLOSEST),
};
const Members match_members = MEMBERS("Match", of_elements);

static const JSCFunctionListEntry natives[] = {
    IDL_METHOD("selectFirst", 2, run_query_on, QUERY_FIRST),
    IDL_METHOD("selectAll", 2, run_query_on, QUERY_ARRAY),
    IDL_METHOD("closest", 2, run_query_on, QUERY_CLOSEST),
    IDL_METHOD("specificity", 2, run_query_on, QUERY_SPECIFICITY),
};
const Members query_natives = MEMBERS("", natives);
