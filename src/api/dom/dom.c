/* The state that all nodes of an engine share, and the ways from C into the library. */
#include "api/dom/selectors.h"

enum { REACTION_SIZE = 6 };

static void close_dom(void *part)
{
    Dom *dom = part;
    JSContext *ctx = dom->ctx;
    if (!ctx)
        return;
    selectors_forget(dom);
    table_free(&dom->selectors);
    while (list_shift(&dom->boundaries))
        continue;
    table_free(&dom->ids);
    table_free(&dom->shared_ids);
    tags_free(dom);
    JS_FreeValue(ctx, node_or_null(dom->page));
    JS_FreeValue(ctx, node_or_null(dom->inert));
    dom->page = dom->inert = NULL;
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++)
        JS_FreeValue(ctx, dom->prototypes[i]);
    JS_FreeValue(ctx, dom->node_list);
    JS_FreeValue(ctx, dom->html_collection);
    JS_FreeValue(ctx, dom->reactions);
    for (size_t i = 0; i < ATOM_COUNT; i++)
        JS_FreeAtom(ctx, dom->atoms[i]);
}

static const PartType dom_part = {sizeof(Dom), .close = close_dom};

Dom *dom_of(JSContext *ctx)
{
    static const char *const names[ATOM_COUNT] = {
        "http://www.w3.org/1999/xhtml", "id", "class", "is", "name", "slot", "click", "load",
    };
    Dom *dom = engine_part(ctx, &dom_part);
    if (!dom || dom->ctx)
        return dom;
    for (size_t i = 0; i < ATOM_COUNT; i++) {
        if (!dom->atoms[i] && !(dom->atoms[i] = JS_NewAtom(ctx, names[i])))
            return NULL;
    }
    dom->ctx = ctx;
    list_init(&dom->boundaries);
    dom->reactions = dom->node_list = dom->html_collection = JS_UNDEFINED;
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++)
        dom->prototypes[i] = JS_UNDEFINED;
    return dom;
}

Dom *dom_with_page(JSContext *ctx)
{
    Dom *dom = table_get(&engine_of(ctx)->parts.by_type, (uintptr_t)&dom_part);
    return dom && dom->page ? dom : NULL;
}

bool dom_begin(Dom *dom)
{
    if (dom->frozen)
        JS_ThrowTypeError(dom->ctx, "A node cannot be changed in the middle of another DOM operation");
    return !dom->frozen;
}

void dom_drop_reactions(Dom *dom, uint32_t kept)
{
    dom->reaction_length = kept;
    if (kept) {
        dom->failed |= JS_SetPropertyStr(dom->ctx, dom->reactions, "length", JS_NewUint32(dom->ctx, kept)) < 0;
    } else {
        JS_FreeValue(dom->ctx, dom->reactions);
        dom->reactions = JS_UNDEFINED;
    }
}

JSValue dom_finish(Dom *dom, JSValue result)
{
    JSContext *ctx = dom->ctx;
    if (dom->failed) {
        dom->failed = false;
        JS_FreeValue(ctx, result);
        if (!dom->frozen)
            dom_drop_reactions(dom, 0);
        return JS_HasException(ctx) ? JS_EXCEPTION : JS_ThrowOutOfMemory(ctx);
    }
    if (!dom->reaction_length || dom->frozen)
        return result;

    JSValue reactions = JS_DupValue(ctx, dom->reactions);
    JSValue thrown = JS_IsException(result) ? JS_GetException(ctx) : JS_UNDEFINED;
    dom_drop_reactions(dom, 0);
    JSValue outcome = library_call(ctx, "page/dom/tree/reactions", "react", 1, &reactions);
    JS_FreeValue(ctx, reactions);
    if (JS_IsException(outcome)) {
        JS_FreeValue(ctx, thrown);
        JS_FreeValue(ctx, result);
        return outcome;
    }
    JS_FreeValue(ctx, outcome);
    return JS_IsException(result) ? JS_Throw(ctx, thrown) : result;
}

void dom_queue_reaction(Node *node, Reaction reaction, int count, const JSValueConst *details)
{
    Dom *dom = node->dom;
    JSContext *ctx = dom->ctx;
    if (JS_IsUndefined(dom->reactions)) {
        JSValue reactions = JS_NewArray(ctx);
        dom->failed |= JS_IsException(reactions);
        dom->reactions = dom->failed ? JS_UNDEFINED : reactions;
        if (dom->failed)
            JS_FreeValue(ctx, reactions);
    }
    for (int i = 0; i < REACTION_SIZE && !dom->failed; i++) {
        JSValueConst value = i == 0 ? JS_NewInt32(ctx, reaction) : i == 1 ? NODE_OBJECT(node) : JS_UNDEFINED;
        if (i >= 2 && i - 2 < count)
            value = details[i - 2];
        dom->failed = JS_IsException(value) || JS_DefinePropertyValueUint32(ctx, dom->reactions, dom->reaction_length++,
                                                                            JS_DupValue(ctx, value), JS_PROP_C_W_E) < 0;
    }
}

JSValue dom_ask(Dom *dom, const char *module, const char *name, int argc, JSValueConst *argv)
{
    for (int i = 0; i < argc; i++) {
        if (JS_IsException(argv[i]))
            return JS_EXCEPTION;
    }
    if (dom->failed)
        return JS_EXCEPTION;
    dom->frozen++;
    JSValue answer = library_call(dom->ctx, module, name, argc, argv);
    dom->frozen--;
    return answer;
}

bool dom_is_observed(const Node *node)
{
    if (!node->dom->has_observers)
        return false;
    while (node && !(node->flags & NODE_OBSERVED))
        node = node->parent;
    return node != NULL;
}

void dom_queue_record(Node *node, RecordType type, const JSValueConst details[4])
{
    Dom *dom = node->dom;
    for (Node *observed = node; observed; observed = observed->parent) {
        if (!(observed->flags & NODE_OBSERVED))
            continue;
        JSValueConst argv[] = {
            NODE_OBJECT(observed),
            JS_NewInt32(dom->ctx, type),
            NODE_OBJECT(node),
            details[0],
            details[1],
            details[2],
            details[3],
            JS_NewBool(dom->ctx, !observed->parent || !dom_is_observed(observed->parent)),
        };
        JSValue result = dom_ask(dom, "page/dom/tree/mutation-observer", "offerRecord", COUNT_OF(argv), argv);
        dom->failed |= JS_IsException(result);
        JS_FreeValue(dom->ctx, result);
    }
}

JSValue dom_atom_or_null(JSContext *ctx, JSAtom atom)
{
    return atom ? JS_AtomToString(ctx, atom) : JS_NULL;
}

bool dom_to_namespace(JSContext *ctx, JSValueConst value, JSAtom *namespace)
{
    *namespace = JS_ATOM_NULL;
    if (JS_IsNull(value) || JS_IsUndefined(value))
        return true;
    JSValue text = JS_ToString(ctx, value);
    bool ok = !JS_IsException(text) && (!JS_ToBool(ctx, text) || (*namespace = JS_ValueToAtom(ctx, text)));
    JS_FreeValue(ctx, text);
    return ok;
}

JSValue dom_to_string(JSContext *ctx, JSValueConst value, bool null_is_empty)
{
    if (JS_IsString(value))
        return JS_DupValue(ctx, value);
    return null_is_empty && JS_IsNull(value) ? JS_NewStringLen(ctx, "", 0) : JS_ToString(ctx, value);
}

JSValue dom_take_string(JSContext *ctx, Bytes *bytes)
{
    const char *text = bytes_text(bytes);
    JSValue string = bytes->failed ? JS_ThrowOutOfMemory(ctx) : JS_NewStringLen(ctx, text, bytes->length);
    bytes_free(bytes);
    return string;
}
