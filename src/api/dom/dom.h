/* The node tree, without layout. https://dom.spec.whatwg.org/#nodes
 *
 * Each node is a script object. A parent and its child hold references to each other, so the cycle collector frees a
 * detached tree. Nothing here recurses on the depth of a tree.
 *
 * None of the program's code runs during a change. What a change must trigger (scripts, custom elements, form state) is
 * queued as reactions, which the library gets when the native is about to return: see dom_begin and dom_finish. */
#pragma once

#include "api/events/events.h"
#include "api/webidl.h"

typedef struct Node Node;

typedef enum NodeType {
    NODE_ELEMENT = 1,
    NODE_ATTRIBUTE,
    NODE_TEXT,
    NODE_CDATA,
    NODE_INSTRUCTION = 7,
    NODE_COMMENT,
    NODE_DOCUMENT,
    NODE_DOCTYPE,
    NODE_FRAGMENT,
    NODE_TYPE_COUNT,
} NodeType;

/* lib/page/dom/tree/native.ts has those that the library sets. */
typedef enum NodeFlag {
    NODE_WATCH_CONNECTION = 1, /* These four ask for reactions. */
    NODE_WATCH_ATTRIBUTES = 2,
    NODE_WATCH_CHILDREN = 4,
    NODE_WATCH_CLONING = 8,
    NODE_ACTIVATES = 16,   /* It has something to do when clicked. */
    NODE_MAY_UPGRADE = 32, /* It may yet become a custom element. */
    NODE_OBSERVED = 64,    /* A mutation observer is registered on it. */
    NODE_IN_XML = 128,     /* Its document is not an HTML document. */
    NODE_SHADOW_ROOT = 256,
    NODE_CLOSED = 512,
    NODE_CONNECTED = 1024,
    NODE_INDEXED = 2048, /* It is in the page's document, and in no shadow tree. */
    NODE_LIBRARY_FLAGS = 255,
} NodeFlag;

typedef enum TagFlag {
    TAG_HTML = 1,
    TAG_VOID = 2,
    TAG_RAW_TEXT = 4,
    TAG_TEMPLATE = 8,
    TAG_SLOT = 16,
} TagFlag;

/* A name in a namespace, shared by all nodes that have it. It lives as long as the engine. */
typedef struct Tag {
    JSAtom namespace, prefix, local, qualified; /* The first two may be JS_ATOM_NULL. */
    JSValue upper;                              /* `qualified` in upper case. */
    JSValue prototype;                          /* Undefined until an element needs it. */
    unsigned flags, node_flags;
    uint8_t markup_kind; /* markup.c's, or 0 until it has met this tag. */
    size_t length;
    char text[]; /* `qualified`. */
} Tag;

typedef struct Attribute {
    JSAtom qualified, local, namespace;
    JSValue value;
} Attribute;

/* Values that few nodes have. */
typedef enum Slot {
    SLOT_STATE, /* The library's own record of the node. */
    SLOT_CHILD_NODES,
    SLOT_CHILDREN,
    SLOT_INNER, /* An element's shadow root, or a template's content. */
    SLOT_HOST,  /* The way back. */
    SLOT_COUNT,
} Slot;

typedef struct Dom Dom;

struct Node {
    EventTarget target;
    Node *parent, *first, *last, *previous, *next;
    Tag *tag; /* Of an element, an attribute, a doctype or a processing instruction. */
    uint16_t flags;
    uint8_t type;
    uint32_t child_count, element_count;
    JSAtom id;
    union {
        JSValue data; /* Of all but elements. */
        struct {
            Attribute *attributes;
            JSAtom *classes; /* NULL until a selector needs them. JS_ATOM_NULL ends them. */
            uint32_t attribute_count, attribute_capacity;
        };
    };
    uint64_t children_version;
    void *document; /* Its script object, with a reference. NULL for a document. */
    JSValue *slots;
    Dom *dom;
};

typedef enum Reaction {
    REACTION_CREATED,
    REACTION_CONNECTED,
    REACTION_DISCONNECTED,
    REACTION_ADOPTED,
    REACTION_ATTRIBUTE,
    REACTION_CHILDREN,
    REACTION_CLONED,
    REACTION_PAGE, /* An element has come into a document or left it, or an attribute has changed there. */
} Reaction;

/* What a live collection depends on. */
typedef enum Version { VERSION_ELEMENTS, VERSION_CLASSES, VERSION_ATTRIBUTES, VERSION_COUNT } Version;

typedef enum Atom {
    ATOM_XHTML,
    ATOM_ID,
    ATOM_CLASS,
    ATOM_IS,
    ATOM_NAME,
    ATOM_SLOT,
    ATOM_CLICK,
    ATOM_LOAD,
    ATOM_COUNT
} Atom;

/* The engine's part. */
struct Dom {
    JSContext *ctx;
    Node *page;  /* With a reference, as is the next. */
    Node *inert; /* The document that owns the contents of templates. */
    JSValue prototypes[NODE_TYPE_COUNT], node_list, html_collection;
    JSAtom atoms[ATOM_COUNT];
    Table tags, selectors;
    Table ids;        /* The page's elements by id. The pointer is NULL if it must be looked for. */
    Table shared_ids; /* How many more than one have that id. */
    bool ids_unusable;
    uint64_t versions[VERSION_COUNT], page_version;
    uint64_t state_uses; /* How often the library has asked for a node's state, as it does to change that. */
    JSValue reactions;   /* Undefined, or a flat array of REACTION_SIZE values for each. */
    uint32_t reaction_length;
    Link boundaries;
    int frozen;  /* The library is answering a question, and the tree must not change meanwhile. */
    bool failed; /* The current change lost a reaction or a record, and an exception is pending. */
    bool has_observers, has_custom_elements;
    bool watches_page; /* The library wants REACTION_PAGE. */
    bool is_quiet;     /* The library is trying out attributes, and nothing is to hear of it. */
};

#define NODE_OBJECT(node) TARGET_OBJECT(&(node)->target)

/* boundaries.c */

bool boundary_define_class(JSContext *ctx);
JSCFunction boundary_new, boundaries_in;

/* The first comes before the change, and the others after it. */
void boundaries_note_removal(Node *parent, const Node *node);
void boundaries_note_insertion(Node *node);
void boundaries_note_new_data(Node *node);

/* dom.c */

Dom *dom_of(JSContext *ctx);

/* NULL unless there is a page already. */
Dom *dom_with_page(JSContext *ctx);

/* Every native that changes a node starts with the one, which may throw, and returns through the other. */
bool dom_begin(Dom *dom);
JSValue dom_finish(Dom *dom, JSValue result);

/* `details` are up to four values. */
void dom_queue_reaction(Node *node, Reaction reaction, int count, const JSValueConst *details);

/* `kept` is 0, or an earlier `reaction_length`. */
void dom_drop_reactions(Dom *dom, uint32_t kept);

/* Calls the library with the tree frozen. */
JSValue dom_ask(Dom *dom, const char *module, const char *name, int argc, JSValueConst *argv);

/* Whether an observer may want to hear of changes to this node. */
bool dom_is_observed(const Node *node);

/* Tells the observers. `details` are the four values that lib/page/dom/tree/mutation-observer.ts expects for this type.
 */
typedef enum RecordType { RECORD_CHILDREN, RECORD_ATTRIBUTE, RECORD_DATA } RecordType;
void dom_queue_record(Node *node, RecordType type, const JSValueConst details[4]);

/* The string, or null for JS_ATOM_NULL. */
JSValue dom_atom_or_null(JSContext *ctx, JSAtom atom);

/* Null, undefined and the empty string are no namespace. False with an exception. */
bool dom_to_namespace(JSContext *ctx, JSValueConst value, JSAtom *namespace);

/* The value as a string, which may be a rope. With `null_is_empty`, null is not "null". */
JSValue dom_to_string(JSContext *ctx, JSValueConst value, bool null_is_empty);

/* The string of what was gathered. It frees the bytes. */
JSValue dom_take_string(JSContext *ctx, Bytes *bytes);

/* names.c */

static inline bool is_html_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\f' || c == '\r';
}

static inline char ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

/* Whether a list of words, each with a space before and after it, has this one. */
bool words_include(const char *words, const char *word, size_t length);

JSAtom name_lower(JSContext *ctx, const char *text, size_t length);

typedef enum NameCheck { NAME_ANY, NAME_OF_ELEMENT, NAME_OF_ATTRIBUTE } NameCheck;

/* The atom of a name that the program gave. JS_ATOM_NULL with an exception. */
JSAtom name_from_value(JSContext *ctx, JSValueConst value, NameCheck check, bool lower);

/* Splits `qualified` at its colon only if `has_prefix`. NULL with an exception. */
Tag *tag_intern(Dom *dom, JSAtom namespace, JSAtom qualified, bool has_prefix);
void tags_free(Dom *dom);

/* node.c. The caller owns one reference to a new node, and NULL comes with an exception. */

extern const TargetType node_type;

static inline Node *node_of(JSValueConst value)
{
    return event_target_as(value, &node_type);
}

/* NULL with a TypeError unless the value is a node of one of the types whose bits are in `types`. */
#define ANY_NODE (~0U)
#define ONLY(type) (1U << (type))
#define TEXT_NODES (ONLY(NODE_TEXT) | ONLY(NODE_CDATA))
#define DATA_NODES (TEXT_NODES | ONLY(NODE_INSTRUCTION) | ONLY(NODE_COMMENT))
#define PARENT_NODES (ONLY(NODE_ELEMENT) | ONLY(NODE_DOCUMENT) | ONLY(NODE_FRAGMENT))
Node *node_this(JSContext *ctx, JSValueConst self, unsigned types);
Node *node_argument(JSContext *ctx, JSValueConst value, unsigned types);

static inline bool node_is(const Node *node, unsigned types)
{
    return ONLY(node->type) & types;
}

/* An HTML element in an HTML document, whose names ignore case. */
static inline bool node_is_html(const Node *node)
{
    return node->type == NODE_ELEMENT && node->tag->flags & TAG_HTML && !(node->flags & NODE_IN_XML);
}

/* Borrowed. */
static inline JSValueConst node_or_null(const Node *node)
{
    return node ? NODE_OBJECT(node) : JS_NULL;
}

static inline JSValue node_value(JSContext *ctx, const Node *node)
{
    return JS_DupValue(ctx, node_or_null(node));
}

/* Passes on the caller's reference to a new node. */
static inline JSValue node_result(const Node *node)
{
    return node ? NODE_OBJECT(node) : JS_EXCEPTION;
}

static inline void node_release(Node *node)
{
    JS_FreeValue(node->dom->ctx, NODE_OBJECT(node));
}

/* `owner` is any node of the document that is to own the new one, or NULL for a new document. */
Node *node_new(Dom *dom, const Node *owner, NodeType type, JSValueConst prototype);
Node *node_new_data(const Node *owner, NodeType type, JSValue data); /* Takes over `data`, which may be an exception. */
Node *node_new_fragment(const Node *owner);
Node *node_new_element(const Node *owner, Tag *tag);

/* A copy that belongs to the document of `owner`. */
Node *node_clone(Node *node, const Node *owner, bool deep);

static inline void *node_document(const Node *node)
{
    return node->document ? node->document : node->target.object;
}

/* Borrowed, and undefined if unset. */
static inline JSValueConst node_slot(const Node *node, Slot slot)
{
    return node->slots ? node->slots[slot] : JS_UNDEFINED;
}

/* Sets a slot that is unset. It takes over the value, which may be an exception. */
bool node_set_slot(Node *node, Slot slot, JSValue value);
bool node_set_inner(Node *host, Node *inner);

static inline Node *node_inner(const Node *node)
{
    return node->slots ? node_of(node->slots[SLOT_INNER]) : NULL;
}

static inline Node *node_host(const Node *node)
{
    return node->slots ? node_of(node->slots[SLOT_HOST]) : NULL;
}

static inline Node *node_shadow_root(const Node *node)
{
    Node *inner = node_inner(node);
    return inner && inner->flags & NODE_SHADOW_ROOT ? inner : NULL;
}

/* The node that holds its markup: a template's content, or else itself. */
static inline Node *node_container(Node *node)
{
    return node->type == NODE_ELEMENT && node->tag->flags & TAG_TEMPLATE ? node_inner(node) : node;
}

/* The next node in tree order, within `root`. */
static inline Node *node_following(const Node *node, const Node *root)
{
    if (node->first)
        return node->first;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

#define EACH_DESCENDANT(node, root) for (Node * (node) = (root)->first; (node); (node) = node_following(node, root))

/* The nearest element from `node` on, among its siblings. */
static inline Node *element_from(Node *node, bool backwards)
{
    while (node && node->type != NODE_ELEMENT)
        node = backwards ? node->previous : node->next;
    return node;
}

Node *node_root(Node *node);
bool node_contains(const Node *ancestor, const Node *node);

/* Only the pointers and the references. */
void node_link(Node *parent, Node *node, Node *before);
void node_unlink(JSRuntime *rt, Node *node);

/* mutation.c. Call these between dom_begin and dom_finish. Those that return bool check first, and may throw. */

bool tree_insert(Node *parent, Node *node, Node *before);
bool tree_replace(Node *parent, Node *node, Node *old);
bool tree_replace_all(Node *parent, Node *node); /* `node` may be NULL. */
void tree_remove(Node *node);
void tree_adopt(Node *node, const Node *owner);
void tree_set_data(Node *node, JSValue data);

/* attributes.c */

Attribute *attribute_named(const Node *element, JSAtom qualified);
Attribute *attribute_in(const Node *element, JSAtom namespace, JSAtom local);

/* Changes the value of `existing`, or if that is NULL adds `wanted`, which is borrowed. False with an exception. */
bool attribute_set(Node *element, Attribute *existing, Attribute wanted);
void attribute_remove(Node *element, Attribute *attribute);
void attributes_free(JSRuntime *rt, Node *element);

/* False also if memory ran out, which sets `dom->failed`. */
bool element_has_class(Node *element, JSAtom name);

void ids_add(Node *element);
void ids_remove(Node *element);
Node *element_by_id(Node *root, JSAtom id);

/* route.c */

JSValue node_route_event(JSContext *ctx, EventTarget *target, Event *event);
EventTarget *node_outermost(EventTarget *target);
Node *node_assigned_slot(const Node *node);

/* collection.c */

bool collection_define_class(JSContext *ctx);
JSValue collection_of_children(Node *parent, bool only_elements);

/* It takes over `items`, an array or an exception. */
JSValue collection_of_array(Dom *dom, JSValueConst prototype, JSValue items);

/* `refresh` returns the array, and is called again after each change up to `version`. */
JSValue collection_of_function(Dom *dom, JSValueConst prototype, JSValueConst refresh, Version version);

/* serialize.c and markup.c */

bool serialize_html(Node *node, bool with_self, Bytes *html);

/* The nodes of plain, well-nested markup as a fragment; null if it takes a full parser; or an exception. */
JSValue markup_parse(Node *context, const char *text, size_t length);

/* Appends as many whole, plain elements as the text starts with. Returns how many UTF-16 code units they took; -1 if
 * more text might have made one whole; or an exception. */
JSValue markup_append(Node *context, const char *text, size_t length);

/* The members of the interfaces, and the library's own functions. */
typedef struct Members {
    const char *name;
    const JSCFunctionListEntry *entries;
    size_t count;
} Members;

#define MEMBERS(name, entries)                                                                                         \
    {                                                                                                                  \
        name, entries, COUNT_OF(entries)                                                                               \
    }

extern const Members node_members, data_members, parent_members, child_members, element_members, markup_members,
    document_members, query_members, match_members, list_members, attribute_natives, query_natives;
