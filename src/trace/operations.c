#include "trace/operations.h"

enum { NEAR = 32 };

static size_t look_up(Operations *operations, Cause cause)
{
    const Cause *causes = BYTES_ITEMS(&operations->causes, Cause);
    for (; operations->indexed < operations_count(operations); operations->indexed++) {
        TableEntry *entry =
            causes[operations->indexed] ? table_put(&operations->by_cause, causes[operations->indexed]) : NULL;
        if (entry)
            entry->number = operations->indexed;
    }
    const TableEntry *entry = table_find(&operations->by_cause, cause);
    return entry && causes[entry->number] == cause ? entry->number : NO_OPERATION;
}

/* Operations mostly run in about the order they were queued, and a large table costs more than a short operation does.
 */
size_t operations_find(Operations *operations, Cause cause)
{
    const Cause *causes = BYTES_ITEMS(&operations->causes, Cause);
    size_t count = operations_count(operations);
    if (!cause || !count)
        return NO_OPERATION;
    if (causes[count - 1] == cause)
        return count - 1;
    for (size_t operation = operations->last; operation < count && operation < operations->last + NEAR; operation++) {
        if (causes[operation] == cause)
            return operations->last = operation;
    }
    size_t operation = look_up(operations, cause);
    if (operation != NO_OPERATION)
        operations->last = operation;
    return operation;
}

void operations_free(Operations *operations)
{
    bytes_free(&operations->causes);
    table_free(&operations->by_cause);
}
