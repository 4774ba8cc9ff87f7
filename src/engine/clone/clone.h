/* Structured clone: a script value as bytes that belong to no engine, and so can cross threads.
 * https://html.spec.whatwg.org/multipage/structured-data.html */
#pragma once

#include "engine/values.h"

/* Objects inside objects. Past it, cloning throws a RangeError. */
enum { CLONE_DEPTH_LIMIT = 4000 };

/* How the objects of one class move to another engine, such as ports. Buffers need none. */
typedef struct Transferable {
    bool (*includes)(JSValueConst value);
    /* Why it cannot move now, or NULL. Neither this nor `detach` runs script. */
    const char *(*objection)(JSValueConst value, const void *sender);
    void *(*detach)(JSContext *ctx, JSValueConst value);
    /* Takes over what `detach` returned, unless it fails. */
    JSValue (*attach)(JSContext *ctx, void *detached);
} Transferable;

/* What travels beside the bytes. */
typedef struct Attachment {
    enum { ATTACHMENT_BUFFER, ATTACHMENT_SHARED, ATTACHMENT_OBJECT } kind;
    void *data; /* NULL once it has been taken. */
    size_t length;
    int64_t max_length; /* -1 unless it is a resizable buffer. */
} Attachment;

/* Zeroed is empty. */
typedef struct Clone {
    Bytes data;
    Bytes attachments; /* First one for each entry of the transfer list, then the shared buffers. */
    size_t transfer_count;
    const Transferable *transferable;
} Clone;

/* `transfer` is an array or undefined. `sender` goes to `transferable->objection`.
 * On failure it throws, detaches nothing and leaves the clone empty. */
bool clone_write(JSContext *ctx, Clone *clone, JSValueConst value, JSValueConst transfer,
                 const Transferable *transferable, const void *sender);

/* Takes what was transferred out of the clone. `objects`, if not NULL, gets an array of the transferred objects other
 * than buffers, or undefined if there were none. Any bytes at all are safe to read. */
JSValue clone_read(JSContext *ctx, Clone *clone, JSValue *objects);

/* Both at once, which spares copying the strings. Whatever happens, `clone` is left to be freed. */
JSValue clone_here(JSContext *ctx, Clone *clone, JSValueConst value, JSValueConst transfer,
                   const Transferable *transferable);

/* For a clone that transfers nothing. False if memory ran out. */
bool clone_copy(Clone *copy, const Clone *clone);

static inline bool clone_shares_memory(const Clone *clone)
{
    return BYTES_COUNT(&clone->attachments, Attachment) > clone->transfer_count;
}

/* The memory that it holds, less what is shared. */
size_t clone_size(const Clone *clone);

/* On any thread. The caller first releases the data of each ATTACHMENT_OBJECT that has not been taken. */
void clone_free(Clone *clone);

typedef enum CloneMark { MARK_UNCLONEABLE, MARK_UNTRANSFERABLE, MARK_COUNT } CloneMark;

/* Node's markAsUncloneable and markAsUntransferable. Both return -1 with an exception. */
int clone_mark(JSContext *ctx, JSValueConst object, CloneMark mark);
int clone_is_marked(JSContext *ctx, JSValueConst object, CloneMark mark);
