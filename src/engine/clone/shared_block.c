#include "engine/clone/shared_block.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/list.h"

typedef struct SharedBlock {
    atomic_size_t references;
    Claim claim;
    alignas(16) char data[];
} SharedBlock;

void shared_block_retain(void *data)
{
    atomic_fetch_add(&CONTAINER_OF(data, SharedBlock, data)->references, 1);
}

void shared_block_release(void *data)
{
    SharedBlock *block = CONTAINER_OF(data, SharedBlock, data);
    if (atomic_fetch_sub(&block->references, 1) != 1)
        return;
    claim_release(&block->claim);
    free(block);
}

static void *allocate(void *context, size_t size)
{
    Claim claim = {0};
    SharedBlock *block = claim_grow(context, &claim, size) ? malloc(sizeof(SharedBlock) + size) : NULL;
    if (!block) {
        claim_release(&claim);
        JS_ThrowRangeError(context, "Array buffer allocation failed");
        return NULL;
    }
    atomic_init(&block->references, 1);
    block->claim = claim;
    return block->data;
}

static void retain(void *context, void *data)
{
    shared_block_retain(data);
}

static void release(void *context, void *data)
{
    shared_block_release(data);
}

void shared_blocks_enable(JSContext *ctx)
{
    JSSharedArrayBufferFunctions functions = {allocate, release, retain, ctx};
    JS_SetSharedArrayBufferFunctions(JS_GetRuntime(ctx), &functions);
}
