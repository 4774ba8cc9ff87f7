/* Numbers the operations of a thread in the order they are queued, and finds the number of a cause that has yet to run.
 */
#pragma once

#include "base/bytes.h"
#include "base/cause.h"
#include "base/table.h"

#define NO_OPERATION SIZE_MAX

/* Zeroed is empty. */
typedef struct Operations {
    Bytes causes;   /* Of Cause, by operation. 0 once it has begun. */
    size_t last;    /* The operation that was found last. */
    Table by_cause; /* Those below `indexed` that had not begun when the search came to them. */
    size_t indexed;
} Operations;

static inline size_t operations_count(const Operations *operations)
{
    return BYTES_COUNT(&operations->causes, Cause);
}

/* False if memory ran out. */
static inline bool operations_add(Operations *operations, Cause cause)
{
    return bytes_append(&operations->causes, &cause, sizeof cause);
}

static inline void operations_begin(Operations *operations, size_t operation)
{
    BYTES_ITEMS(&operations->causes, Cause)[operation] = 0;
}

size_t operations_find(Operations *operations, Cause cause);
void operations_free(Operations *operations);
