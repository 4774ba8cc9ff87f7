/* An event's path through the tree, with its slots and shadow roots.
 * https://dom.spec.whatwg.org/#concept-event-dispatch */
#include "api/dom/dom.h"
#include "api/events/listeners.h"

static JSValueConst slot_name(const Node *node, Atom name)
{
    Attribute *attribute = node->type == NODE_ELEMENT ? attribute_in(node, JS_ATOM_NULL, node->dom->atoms[name]) : NULL;
    return attribute && JS_ToBool(node->dom->ctx, attribute->value) ? attribute->value : JS_NULL;
}

Node *node_assigned_slot(const Node *node)
{
    Node *shadow = node->parent ? node_shadow_root(node->parent) : NULL;
    if (!shadow || !node_is(node, ONLY(NODE_ELEMENT) | TEXT_NODES))
        return NULL;
    JSValueConst name = slot_name(node, ATOM_SLOT);
    EACH_DESCENDANT(slot, shadow)
    {
        if (slot->type == NODE_ELEMENT && slot->tag->flags & TAG_SLOT &&
            JS_StrictEq(node->dom->ctx, slot_name(slot, ATOM_NAME), name))
            return slot;
    }
    return NULL;
}

/* Whether `node` is in the tree of `root`, or in a shadow tree within it. */
static bool is_within(Node *node, const Node *root)
{
    Node *top = node_root(node);
    while (top != root && top->flags & NODE_SHADOW_ROOT)
        top = node_root(node_host(top));
    return top == root;
}

/* What stands for `target` as seen from `viewer`, which is NULL for the window. */
static EventTarget *retarget(EventTarget *target, Node *viewer)
{
    if (!target || target->type != &node_type)
        return target;
    Node *node = (Node *)target;
    for (Node *root; (root = node_root(node))->flags & NODE_SHADOW_ROOT && !(viewer && is_within(viewer, root));)
        node = node_host(root);
    return &node->target;
}

EventTarget *node_outermost(EventTarget *target)
{
    return retarget(target, NULL);
}

static bool build_path(JSContext *ctx, Node *start, Event *event)
{
    Dom *dom = start->dom;
    EventTarget *related = event_target_of(ctx, event->related);
    Node *first_root = node_root(start);
    Node *target_root = first_root, *root = first_root;
    EventStep step = {.target = &start->target, .related = retarget(related, start)};
    if (step.related == step.target && related != step.target)
        return true;

    for (Node *node = start;;) {
        step.current = &node->target;
        step.in_shadow_tree = root->flags & NODE_SHADOW_ROOT;
        if (!event_add_step(ctx, event, step))
            return false;

        Node *slot = node_assigned_slot(node);
        if (slot) {
            node = slot;
            root = node_root(slot);
            step.hidden_level += !!(root->flags & NODE_CLOSED);
            step.related = retarget(related, node);
        } else if (node->parent) {
            node = node->parent;
        } else if (node->flags & NODE_SHADOW_ROOT && (event->flags & EVENT_COMPOSED || node != first_root)) {
            bool leaves_target = node == target_root;
            step.hidden_level -= !!(node->flags & NODE_CLOSED);
            node = node_host(node);
            root = node_root(node);
            step.related = retarget(related, node);
            if (leaves_target && step.related == &node->target)
                return true;
            if (leaves_target) {
                step.target = &node->target;
                target_root = root;
            }
        } else {
            step.current = &events_of(ctx)->global;
            return node != dom->page || event->type == dom->atoms[ATOM_LOAD] || event_add_step(ctx, event, step);
        }
    }
}

JSValue node_route_event(JSContext *ctx, EventTarget *target, Event *event)
{
    Node *start = (Node *)target;
    if (!build_path(ctx, start, event))
        return JS_EXCEPTION;
    if (!(event->flags & EVENT_IS_MOUSE) || event->type != start->dom->atoms[ATOM_CLICK])
        return JS_UNDEFINED;
    for (const EventStep *step = event->path; step < event->path + event->path_length; step++) {
        if (step->current->type == &node_type && ((Node *)step->current)->flags & NODE_ACTIVATES &&
            (event->flags & EVENT_BUBBLES || step->current == step->target)) {
            JSValueConst argv[] = {TARGET_OBJECT(step->current), EVENT_OBJECT(event)};
            return library_call(ctx, "page/dom/interaction/activation", "beginActivation", COUNT_OF(argv), argv);
        }
    }
    return JS_UNDEFINED;
}
