/* https://drafts.csswg.org/selectors-4/ */
#pragma once

#include "api/dom/dom.h"

/* Parsing and matching recurse on a selector's shape, so it has limits. */
enum { SELECTOR_DEEPEST = 32, SELECTOR_MOST_COMPOUNDS = 256 };

typedef enum TestKind {
    TEST_NEVER,
    TEST_TYPE,
    TEST_NO_NAMESPACE,
    TEST_ID,
    TEST_CLASS,
    TEST_ATTRIBUTE,
    TEST_ROOT,
    TEST_SCOPE,
    TEST_ANCHOR, /* The element whose :has() is being tried. */
    TEST_EMPTY,
    TEST_NTH,
    TEST_ONLY,
    TEST_IS,
    TEST_NOT,
    TEST_HAS,
    TEST_STATE, /* One that the library answers, such as :checked. */
} TestKind;

typedef struct Complex Complex;

typedef struct Test {
    struct Test *next;
    TestKind kind;
    JSAtom name, lower;
    const char *value;
    size_t length;
    char relation; /* An attribute test's first character: one of `=~|^$*`, or 0. */
    bool ignores_case, any_namespace;
    bool from_end, of_type;
    int64_t step, offset; /* An+B. */
    Complex *list;
} Test;

typedef struct Compound {
    Test *tests;
    struct Compound *left;
    char combinator; /* Between `left` and this: one of ` >+~`. */
} Compound;

struct Complex {
    Complex *next;
    Compound *subject;
    uint32_t specificity; /* Ten bits each for ids, classes and types. */
    char leading;         /* Inside :has(), the first combinator. */
    bool descends;        /* Some combinator leads downwards. */
};

typedef struct Selector {
    Complex *list;
    Bytes blocks, atoms; /* All that it owns. */
} Selector;

/* `text` has a terminator. NULL with `problem` set if it is not valid, and otherwise with an exception. */
Selector *selector_parse(JSContext *ctx, const char *text, size_t length, const char **problem);
void selector_free(JSContext *ctx, Selector *selector);

/* One query. It sets `dom->failed` if the library throws or memory runs out. */
typedef struct Matcher {
    Node *scope, *anchor;
    bool tries_many;
    Table memory; /* If it tries many elements: their positions, and the outcomes of long walks from them. */
} Matcher;

/* The first selector of the list that the element matches, or NULL. */
const Complex *selector_match(Matcher *matcher, const Complex *list, Node *element);

/* Empties the cache of parsed selectors. */
void selectors_forget(Dom *dom);
