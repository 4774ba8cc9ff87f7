/* The ends of ranges, which follow changes to the tree. https://dom.spec.whatwg.org/#concept-live-range */
#include "api/dom/dom.h"

/* The list does not keep it alive, so a range that the program has dropped costs nothing. */
typedef struct Boundary {
    Link link;
    JSValue self;   /* With no reference. */
    JSValue holder; /* The object of `node`, which may have been finalized first in a cycle. */
    Node *node;
    uint32_t offset;
} Boundary;

static JSClassID boundary_class;

static void move(Boundary *boundary, Node *node, uint32_t offset)
{
    boundary->node = node;
    boundary->offset = offset;
    values_replace(node->dom->ctx, &boundary->holder, NODE_OBJECT(node));
}

/* Counting takes time, so `*known` starts negative, and is set when it is first needed. */
static uint32_t index_of(const Node *node, int64_t *known)
{
    if (*known < 0) {
        for (*known = 0; node->previous; node = node->previous)
            ++*known;
    }
    return (uint32_t)*known;
}

void boundaries_note_removal(Node *parent, const Node *node)
{
    int64_t index = -1;
    LIST_EACH (link, &node->dom->boundaries) {
        Boundary *boundary = CONTAINER_OF(link, Boundary, link);
        const Node *holder = boundary->node;
        while (holder != node && holder->parent)
            holder = holder->parent;
        if (holder == node)
            move(boundary, parent, index_of(node, &index));
        else if (boundary->node == parent && boundary->offset > index_of(node, &index))
            boundary->offset--;
    }
}

void boundaries_note_insertion(Node *node)
{
    int64_t index = -1;
    LIST_EACH (link, &node->dom->boundaries) {
        Boundary *boundary = CONTAINER_OF(link, Boundary, link);
        if (node->next && boundary->node == node->parent && boundary->offset > index_of(node, &index))
            boundary->offset++;
    }
}

void boundaries_note_new_data(Node *node)
{
    LIST_EACH (link, &node->dom->boundaries) {
        Boundary *boundary = CONTAINER_OF(link, Boundary, link);
        if (boundary->node == node)
            boundary->offset = 0;
    }
}

static JSValue move_to(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Boundary *boundary = JS_GetOpaque2(ctx, self, boundary_class);
    Node *node = boundary ? node_argument(ctx, argv[0], ANY_NODE) : NULL;
    uint32_t offset;
    if (!node || JS_ToUint32(ctx, &offset, argv[1]))
        return JS_EXCEPTION;
    move(boundary, node, offset);
    return JS_UNDEFINED;
}

static JSValue get_point(JSContext *ctx, JSValueConst self)
{
    Boundary *boundary = JS_GetOpaque2(ctx, self, boundary_class);
    if (!boundary)
        return JS_EXCEPTION;
    JSValue point = JS_NewArray(ctx);
    values_set_item(ctx, &point, 0, node_value(ctx, boundary->node));
    values_set_item(ctx, &point, 1, JS_NewUint32(ctx, boundary->offset));
    return point;
}

JSValue boundary_new(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Node *node = node_argument(ctx, argv[0], ANY_NODE);
    JSValue value = node ? JS_NewObjectClass(ctx, (int)boundary_class) : JS_EXCEPTION;
    Boundary *boundary = JS_IsException(value) ? NULL : js_mallocz(ctx, sizeof *boundary);
    if (!boundary) {
        JS_FreeValue(ctx, value);
        return JS_EXCEPTION;
    }
    boundary->self = value;
    boundary->holder = JS_UNDEFINED;
    move(boundary, node, 0);
    list_append(&node->dom->boundaries, &boundary->link);
    JS_SetOpaque(value, boundary);
    return value;
}

JSValue boundaries_in(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    /* Making an object may collect others, so the array comes before the walk. */
    JSValue list = JS_NewArray(ctx);
    const Node *node = node_of(argv[0]);
    uint32_t count = 0;
    LIST_EACH (link, &dom_of(ctx)->boundaries) {
        Boundary *boundary = CONTAINER_OF(link, Boundary, link);
        if (boundary->node == node && !JS_IsException(list))
            values_set_item(ctx, &list, count++, JS_DupValue(ctx, boundary->self));
    }
    return list;
}

static void finalize(JSRuntime *rt, JSValue value)
{
    Boundary *boundary = JS_GetOpaque(value, boundary_class);
    if (!boundary)
        return;
    if (list_is_linked(&boundary->link))
        list_remove(&boundary->link);
    JS_FreeValueRT(rt, boundary->holder);
    js_free_rt(rt, boundary);
}

static void mark(JSRuntime *rt, JSValueConst value, JS_MarkFunc *mark_value)
{
    Boundary *boundary = JS_GetOpaque(value, boundary_class);
    if (boundary)
        JS_MarkValue(rt, boundary->holder, mark_value);
}

bool boundary_define_class(JSContext *ctx)
{
    static const JSClassDef definition = {"Boundary", .finalizer = finalize, .gc_mark = mark};
    static const JSCFunctionListEntry members[] = {JS_CFUNC_DEF("moveTo", 2, move_to),
                                                   JS_CGETSET_DEF("point", get_point, NULL)};
    JSValue prototype = values_define_class(ctx, &boundary_class, &definition, members, COUNT_OF(members));
    JS_FreeValue(ctx, prototype);
    return !JS_IsException(prototype);
}
