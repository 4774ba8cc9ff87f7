/* The bytes of a clone. They never leave the process, so numbers have the machine's byte order.
 *
 * A value is a tag and what its comment lists. Counts and lengths are 32 bits; text is a length and UTF-8, in which a
 * lone surrogate stands as itself. Properties are pairs of a key and a value, up to KEY_END. Objects are numbered for
 * TAG_SEEN in the order of their tags, after the entries of the transfer list. */
#pragma once

#include <quickjs.h>

typedef enum Tag {
    TAG_UNDEFINED,
    TAG_NULL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_INTEGER, /* 32 bits */
    TAG_DOUBLE,  /* 64 bits */
    TAG_STRING,  /* text */
    TAG_BIGINT,  /* the magnitude's hexadecimal digits as text, 1 if negative */
    TAG_HOLE,    /* Only among an array's elements. */
    TAG_SEEN,    /* the object's number */
    TAG_OBJECT,  /* properties */
    TAG_ARRAY,   /* length, count, that many elements from index 0, properties */
    TAG_BOXED,   /* a primitive */
    TAG_DATE,    /* a number */
    TAG_REGEXP,  /* two strings: source and flags */
    TAG_MAP,     /* count, that many values: keys and values in turn */
    TAG_SET,     /* count, that many values */
    TAG_ERROR,   /* index in `error_names`, properties */
    TAG_BUFFER,  /* greatest length or NO_LENGTH, length, bytes */
    TAG_SHARED,  /* index among the attachments */
    TAG_VIEW,    /* JSTypedArrayEnum or VIEW_DATA, offset, count of elements or NO_LENGTH, the buffer */
    TAG_HOST,    /* a value, from which the library rebuilds the object */
    TAG_KEPT,    /* Within one engine, a string is not copied: it is the next that the writer kept. */
} Tag;

/* A key is KEY_TEXT and text the first time, and then KEY_FIRST_SEEN plus its number. An array index is itself plus
 * KEY_INDEX. Within one engine each is KEY_KEPT. */
enum { KEY_END, KEY_TEXT, KEY_FIRST_SEEN, KEY_KEPT = INT32_MAX };
#define KEY_INDEX ((uint32_t)1 << 31)

#define NO_LENGTH UINT32_MAX

enum { VIEW_DATA = JS_TYPED_ARRAY_FLOAT64 + 1, ERROR_NAME_COUNT = 7 };

extern const char *const error_names[ERROR_NAME_COUNT];

/* The library's side: classes that take part, and the errors. */
#define CLONE_LIBRARY "web/messaging/clone"
