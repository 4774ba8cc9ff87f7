#include "engine/clone/attachments.h"

#include <stdlib.h>

#include "engine/clone/shared_block.h"

/* The engine never lets go of a buffer's own memory, so its first transfer is a copy. The copy is a block of ours,
 * which later transfers pass on as it is. */
typedef struct Blocks {
    Table lent; /* The blocks that this engine's buffers have. */
    size_t lent_since_collection;
} Blocks;

/* The engine does not count lent memory, so it is told when to look for garbage. */
#define COLLECT_AFTER_BYTES ((size_t)256 << 20)

static void free_blocks(void *part)
{
    table_free(&((Blocks *)part)->lent);
}

static const PartType blocks_type = {sizeof(Blocks), NULL, free_blocks};

/* Returns false if the block was not lent. */
static bool recall(Blocks *blocks, void *data)
{
    TableEntry *entry = data ? table_find(&blocks->lent, (uintptr_t)data) : NULL;
    if (!entry)
        return false;
    size_t length = entry->number;
    blocks->lent_since_collection -= length < blocks->lent_since_collection ? length : blocks->lent_since_collection;
    table_remove(&blocks->lent, (uintptr_t)data);
    return true;
}

/* The engine's `ArrayBuffer#transfer` keeps this function for the new buffer, but not its argument. */
static void free_lent(JSRuntime *rt, void *unused, void *data)
{
    Blocks *blocks = parts_get(&((Engine *)JS_GetRuntimeOpaque(rt))->parts, &blocks_type);
    if (recall(blocks, data))
        free(data);
}

static JSValue lend(JSContext *ctx, Attachment *attachment)
{
    Blocks *blocks = engine_part(ctx, &blocks_type);
    if (!blocks)
        return JS_EXCEPTION;
    if (blocks->lent_since_collection > COLLECT_AFTER_BYTES) {
        JS_RunGC(JS_GetRuntime(ctx));
        blocks->lent_since_collection = 0;
    }
    JSValue buffer = JS_NewArrayBuffer(ctx, attachment->data, attachment->length, free_lent, NULL, false);
    if (JS_IsException(buffer))
        return buffer;
    TableEntry *entry = table_put(&blocks->lent, (uintptr_t)attachment->data);
    if (!entry) {
        JS_FreeValue(ctx, buffer);
        return JS_ThrowOutOfMemory(ctx);
    }
    entry->number = attachment->length;
    blocks->lent_since_collection += attachment->length;
    attachment->data = NULL;
    return buffer;
}

bool buffer_describe(CloneState *state, JSValueConst buffer, Attachment *contents)
{
    JSContext *ctx = state->ctx;
    *contents = (Attachment){ATTACHMENT_BUFFER, .max_length = -1};
    contents->data = JS_GetArrayBuffer(ctx, &contents->length, buffer);
    if (!contents->data && !JS_HasException(ctx))
        contents->data = ""; /* A binding made it, with no bytes. */
    if (!contents->data) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        return clone_refuse(ctx, "An ArrayBuffer is detached and could not be cloned.");
    }
    int resizable = JS_ToBool(ctx, intrinsic_call(state, INTRINSIC_BUFFER_RESIZABLE, buffer, 0, NULL));
    if (resizable <= 0)
        return resizable == 0;
    return !JS_ToInt64(ctx, &contents->max_length, intrinsic_call(state, INTRINSIC_BUFFER_MAX_LENGTH, buffer, 0, NULL));
}

JSValue buffer_copy(CloneState *state, const Attachment *contents)
{
    JSContext *ctx = state->ctx;
    if (contents->max_length < 0)
        return JS_NewArrayBufferCopy(ctx, contents->data, contents->length);
    JSValue arguments[] = {JS_NewInt64(ctx, contents->length), JS_NewObject(ctx)};
    JSValue buffer = JS_EXCEPTION;
    if (!JS_IsException(arguments[1]) &&
        JS_DefinePropertyValueStr(ctx, arguments[1], "maxByteLength", JS_NewInt64(ctx, contents->max_length), 0) >= 0)
        buffer = intrinsic_naturalize(state, intrinsic_construct(state, INTRINSIC_BUFFER, 2, arguments));
    JS_FreeValue(ctx, arguments[1]);
    size_t length;
    if (!JS_IsException(buffer))
        memcpy(JS_GetArrayBuffer(ctx, &length, buffer), contents->data, contents->length);
    return buffer;
}

bool attachments_check(CloneState *state, const Clone *clone, const JSValue *list, const void *sender)
{
    JSContext *ctx = state->ctx;
    for (size_t i = 0; i < clone->transfer_count; i++) {
        int marked = clone_is_marked(ctx, list[i], MARK_UNTRANSFERABLE);
        if (marked)
            return marked > 0 && clone_refuse(ctx, "Cannot transfer object of unsupported type.");
        if (clone->transferable->includes(list[i])) {
            const char *objection = clone->transferable->objection(list[i], sender);
            if (objection)
                return clone_refuse(ctx, objection);
            continue;
        }
        ObjectKind kind;
        Attachment contents;
        if (!clone_kind_of(state, list[i], &kind))
            return false;
        if (kind.tag != TAG_BUFFER)
            return clone_refuse(ctx, "Found invalid value in transferList.");
        if (!buffer_describe(state, list[i], &contents))
            return false;
    }
    return true;
}

bool attachments_detach(CloneState *state, Clone *clone, const JSValue *list)
{
    JSContext *ctx = state->ctx;
    Blocks *blocks = engine_part(ctx, &blocks_type);
    if (!blocks)
        return false;
    Attachment *attachments = BYTES_ITEMS(&clone->attachments, Attachment);

    /* All that can fail comes first. */
    for (size_t i = 0; i < clone->transfer_count; i++) {
        Attachment contents;
        if (clone->transferable->includes(list[i]))
            continue;
        if (!buffer_describe(state, list[i], &contents))
            return false;
        attachments[i] = contents;
        attachments[i].data = NULL;
        if (table_find(&blocks->lent, (uintptr_t)contents.data))
            continue;
        if (!(attachments[i].data = malloc(contents.length + 1))) {
            JS_ThrowOutOfMemory(ctx);
            return false;
        }
        memcpy(attachments[i].data, contents.data, contents.length);
    }

    for (size_t i = 0; i < clone->transfer_count; i++) {
        if (clone->transferable->includes(list[i])) {
            attachments[i] = (Attachment){ATTACHMENT_OBJECT, clone->transferable->detach(ctx, list[i])};
            continue;
        }
        if (!attachments[i].data) {
            attachments[i].data = JS_GetArrayBuffer(ctx, &attachments[i].length, list[i]);
            recall(blocks, attachments[i].data);
        }
        JS_DetachArrayBuffer(ctx, list[i]);
    }
    return true;
}

JSValue attachment_open(CloneState *state, Clone *clone, size_t index)
{
    Attachment *attachment = &BYTES_ITEMS(&clone->attachments, Attachment)[index];
    void *data = attachment->data;
    switch (attachment->kind) {
    case ATTACHMENT_BUFFER:
        return attachment->max_length < 0 ? lend(state->ctx, attachment) : buffer_copy(state, attachment);
    case ATTACHMENT_SHARED:
        return JS_NewArrayBuffer(state->ctx, data, attachment->length, NULL, NULL, true);
    default: {
        JSValue object = clone->transferable->attach(state->ctx, data);
        attachment->data = JS_IsException(object) ? data : NULL;
        return object;
    }
    }
}

bool clone_copy(Clone *copy, const Clone *clone)
{
    *copy = (Clone){0};
    if (!bytes_append(&copy->data, clone->data.data, clone->data.length) ||
        (clone_shares_memory(clone) &&
         !bytes_append(&copy->attachments, clone->attachments.data, clone->attachments.length))) {
        clone_free(copy);
        return false;
    }
    for (size_t i = 0; i < BYTES_COUNT(&copy->attachments, Attachment); i++)
        shared_block_retain(BYTES_ITEMS(&copy->attachments, Attachment)[i].data);
    return true;
}

size_t clone_size(const Clone *clone)
{
    size_t size = clone->data.capacity + clone->attachments.capacity;
    for (size_t i = 0; i < clone->transfer_count; i++) {
        const Attachment *attachment = &BYTES_ITEMS(&clone->attachments, Attachment)[i];
        size += attachment->kind == ATTACHMENT_BUFFER ? attachment->length : 0;
    }
    return size;
}

void clone_free(Clone *clone)
{
    for (size_t i = 0; i < BYTES_COUNT(&clone->attachments, Attachment); i++) {
        Attachment *attachment = &BYTES_ITEMS(&clone->attachments, Attachment)[i];
        if (!attachment->data)
            continue;
        if (attachment->kind == ATTACHMENT_BUFFER)
            free(attachment->data);
        else if (attachment->kind == ATTACHMENT_SHARED)
            shared_block_release(attachment->data);
    }
    free(clone->attachments.data);
    free(clone->data.data);
    *clone = (Clone){0};
}
