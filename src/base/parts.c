#include "base/parts.h"

#include <stdlib.h>

void *parts_add(Parts *parts, const PartType *type)
{
    void *part = calloc(1, type->size);
    TableEntry *entry = part ? table_put(&parts->by_type, (uintptr_t)type) : NULL;
    if (!entry || !bytes_append(&parts->types, &type, sizeof(const PartType *))) {
        table_remove(&parts->by_type, (uintptr_t)type);
        free(part);
        return NULL;
    }
    entry->pointer = part;
    return part;
}

void parts_close(Parts *parts)
{
    for (size_t i = BYTES_COUNT(&parts->types, const PartType *); i-- > 0;) {
        const PartType *type = BYTES_ITEMS(&parts->types, const PartType *)[i];
        if (type->close)
            type->close(parts_get(parts, type));
    }
}

void parts_free(Parts *parts)
{
    for (size_t i = BYTES_COUNT(&parts->types, const PartType *); i-- > 0;) {
        const PartType *type = BYTES_ITEMS(&parts->types, const PartType *)[i];
        void *part = table_get(&parts->by_type, (uintptr_t)type);
        if (type->free)
            type->free(part);
        free(part);
    }
    table_free(&parts->by_type);
    bytes_free(&parts->types);
}
