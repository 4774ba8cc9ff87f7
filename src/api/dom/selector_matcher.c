#include "api/dom/selectors.h"

/* How a match failed tells which other candidates are worth trying, which keeps backtracking from exploding. */
typedef enum Outcome { MATCHES, FAILS_HERE, FAILS_FOR_SIBLINGS, FAILS_EVERYWHERE } Outcome;

/* What took a longer walk than this to find out is remembered, so that a query takes linear time. */
enum { LONGEST_WALK = 16 };

static bool has_at(const Test *test, const char *text, size_t length, size_t start)
{
    if (start > length || test->length > length - start)
        return false;
    for (size_t i = 0; i < test->length; i++) {
        char a = text[start + i], b = test->value[i];
        if (a != b && !(test->ignores_case && ascii_lower(a) == ascii_lower(b)))
            return false;
    }
    return true;
}

static bool matches_text(const Test *test, const char *text, size_t length)
{
    if (test->relation == '=' || test->relation == '|')
        return has_at(test, text, length, 0) &&
               (length == test->length || (test->relation == '|' && text[test->length] == '-'));
    if (!test->length)
        return false;
    if (test->relation == '^' || test->relation == '$')
        return has_at(test, text, length, test->relation == '^' ? 0 : length - test->length);

    for (size_t i = 0; i + test->length <= length; i++) {
        if (!has_at(test, text, length, i))
            continue;
        if (test->relation == '*' ||
            ((!i || is_html_space(text[i - 1])) && strcspn(text + i, " \t\n\f\r") == test->length))
            return true;
    }
    return false;
}

static bool matches_attribute(const Test *test, Node *element)
{
    JSAtom name = node_is_html(element) ? test->lower : test->name;
    bool matches = false;
    for (uint32_t i = 0; i < element->attribute_count && !matches; i++) {
        const Attribute *attribute = &element->attributes[i];
        if (attribute->local != name || (attribute->namespace && !test->any_namespace))
            continue;
        if (!test->relation)
            return true;
        size_t length;
        const char *text = JS_ToCStringLen(element->dom->ctx, &length, attribute->value);
        element->dom->failed |= !text;
        matches = text && matches_text(test, text, length);
        JS_FreeCString(element->dom->ctx, text);
    }
    return matches;
}

static bool counts_with(Matcher *matcher, const Test *test, const Node *element, Node *sibling)
{
    if (test->of_type)
        return sibling->tag->local == element->tag->local && sibling->tag->namespace == element->tag->namespace;
    return !test->list || selector_match(matcher, test->list, sibling);
}

static Node *sibling_of(const Node *node, bool backwards)
{
    return element_from(backwards ? node->previous : node->next, backwards);
}

static uint64_t memory_key(const void *part, const Node *element)
{
    return hash_combine(hash_scramble((uintptr_t)part), (uintptr_t)element) | 1;
}

/* From 1, among the siblings that count. */
static int64_t position_of(Matcher *matcher, const Test *test, Node *element)
{
    if (!element->parent)
        return 1;
    bool keeps = matcher->tries_many && element->parent->element_count > LONGEST_WALK && !matcher->anchor;
    TableEntry *known = keeps ? table_find(&matcher->memory, memory_key(test, element)) : NULL;
    if (known)
        return (int64_t)known->number;

    int64_t count = 0, position = 0;
    Node *first = element_from(test->from_end ? element->parent->last : element->parent->first, test->from_end);
    for (Node *node = first; node && (keeps || !position); node = sibling_of(node, test->from_end)) {
        if (!counts_with(matcher, test, element, node))
            continue;
        count++;
        position = node == element ? count : position;
        if (keeps && (known = table_put(&matcher->memory, memory_key(test, node))))
            known->number = (uint64_t)count;
    }
    return position;
}

static bool is_outermost(Matcher *matcher, const Test *test, const Node *element, bool from_end)
{
    Node *node = sibling_of(element, !from_end);
    while (node && !counts_with(matcher, test, element, node))
        node = sibling_of(node, !from_end);
    return !node;
}

static bool matches_nth(Matcher *matcher, const Test *test, Node *element)
{
    if (!counts_with(matcher, test, element, element))
        return false;
    if (!test->step && test->offset == 1)
        return is_outermost(matcher, test, element, test->from_end);
    int64_t distance = position_of(matcher, test, element) - test->offset;
    return test->step ? distance % test->step == 0 && distance / test->step >= 0 : distance == 0;
}

static bool is_empty(const Node *element)
{
    for (const Node *child = element->first; child; child = child->next) {
        if (child->type == NODE_ELEMENT || (node_is(child, TEXT_NODES) && JS_ToBool(element->dom->ctx, child->data)))
            return false;
    }
    return true;
}

static bool matches_state(const Test *test, Node *element)
{
    JSContext *ctx = element->dom->ctx;
    JSValue argv[] = {NODE_OBJECT(element), JS_AtomToString(ctx, test->name),
                      test->value ? JS_NewStringLen(ctx, test->value, test->length) : JS_UNDEFINED};
    JSValue answer = dom_ask(element->dom, "page/dom/interaction/pseudo-classes", "matchesState", COUNT_OF(argv), argv);
    element->dom->failed |= JS_IsException(answer);
    bool matches = JS_ToBool(ctx, answer) > 0;
    JS_FreeValue(ctx, argv[1]);
    JS_FreeValue(ctx, argv[2]);
    JS_FreeValue(ctx, answer);
    return matches;
}

static Outcome match_from(Matcher *matcher, const Compound *compound, Node *element);

static bool matches_below(Matcher *matcher, const Complex *complex, const Node *root)
{
    EACH_DESCENDANT(node, root)
    {
        if (node->type == NODE_ELEMENT && match_from(matcher, complex->subject, node) == MATCHES)
            return true;
    }
    return false;
}

static bool matches_relative(Matcher *matcher, const Complex *complex, const Node *anchor)
{
    if (complex->leading == ' ' || complex->leading == '>')
        return matches_below(matcher, complex, anchor);
    for (Node *node = sibling_of(anchor, false); node; node = sibling_of(node, false)) {
        if (complex->descends ? matches_below(matcher, complex, node)
                              : match_from(matcher, complex->subject, node) == MATCHES)
            return true;
        if (complex->leading == '+' && !complex->subject->left->left)
            break;
    }
    return false;
}

static bool matches_has(Matcher *matcher, const Test *test, Node *element)
{
    const Complex *complex = test->list;
    matcher->anchor = element;
    while (complex && !matches_relative(matcher, complex, element))
        complex = complex->next;
    matcher->anchor = NULL;
    return complex != NULL;
}

static bool is_root(const Node *element)
{
    return element->parent && element->parent->type == NODE_DOCUMENT;
}

static bool passes(Matcher *matcher, const Test *test, Node *element)
{
    switch (test->kind) {
    case TEST_TYPE:
        return element->tag->local == (node_is_html(element) ? test->lower : test->name);
    case TEST_NO_NAMESPACE:
        return !element->tag->namespace;
    case TEST_ID:
        return element->id == test->name;
    case TEST_CLASS:
        return element_has_class(element, test->name);
    case TEST_ATTRIBUTE:
        return matches_attribute(test, element);
    case TEST_ROOT:
        return is_root(element);
    case TEST_SCOPE:
        return matcher->scope->type == NODE_DOCUMENT ? is_root(element) : element == matcher->scope;
    case TEST_ANCHOR:
        return element == matcher->anchor;
    case TEST_EMPTY:
        return is_empty(element);
    case TEST_NTH:
        return matches_nth(matcher, test, element);
    case TEST_ONLY:
        return is_outermost(matcher, test, element, false) && is_outermost(matcher, test, element, true);
    case TEST_IS:
        return selector_match(matcher, test->list, element) != NULL;
    case TEST_NOT:
        return selector_match(matcher, test->list, element) == NULL;
    case TEST_HAS:
        return matches_has(matcher, test, element);
    case TEST_STATE:
        return matches_state(test, element);
    default:
        return false;
    }
}

/* Tries what is left of a compound on the ancestors, or the earlier siblings, of the element that it matched. */
static Outcome match_left(Matcher *matcher, const Compound *compound, Node *element)
{
    char combinator = compound->combinator;
    bool goes_up = combinator == ' ' || combinator == '>', is_adjacent = combinator == '>' || combinator == '+';
    bool remembers = matcher->tries_many && !matcher->anchor && !is_adjacent;
    Outcome outcome;
    size_t steps = 0;
    for (Node *node = element;; steps++) {
        node = goes_up ? node->parent : sibling_of(node, true);
        if (!node || node->type != NODE_ELEMENT) {
            outcome = goes_up ? FAILS_EVERYWHERE : FAILS_FOR_SIBLINGS;
            break;
        }
        outcome = match_from(matcher, compound->left, node);
        if (outcome == MATCHES || outcome >= (goes_up ? FAILS_EVERYWHERE : FAILS_FOR_SIBLINGS))
            break;
        if (is_adjacent)
            return goes_up ? FAILS_FOR_SIBLINGS : outcome;
        TableEntry *known = remembers ? table_find(&matcher->memory, memory_key(compound, node)) : NULL;
        if (known) {
            outcome = (Outcome)known->number;
            break;
        }
    }
    TableEntry *entry =
        remembers && steps > LONGEST_WALK ? table_put(&matcher->memory, memory_key(compound, element)) : NULL;
    if (entry)
        entry->number = outcome;
    return outcome;
}

static Outcome match_from(Matcher *matcher, const Compound *compound, Node *element)
{
    for (const Test *test = compound->tests; test; test = test->next) {
        if (!passes(matcher, test, element))
            return FAILS_HERE;
    }
    return compound->left ? match_left(matcher, compound, element) : MATCHES;
}

const Complex *selector_match(Matcher *matcher, const Complex *list, Node *element)
{
    while (list && match_from(matcher, list->subject, element) != MATCHES)
        list = list->next;
    return list;
}
