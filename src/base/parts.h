/* State that a module attaches to an engine or a world, made on first use. This is what stands in for globals. */
#pragma once

#include "base/bytes.h"
#include "base/table.h"

/* A module has one `static const PartType`, whose address is the key. Both functions are optional. */
typedef struct PartType {
    size_t size;
    /* The owner is about to go but still works: release script values, and close handles. */
    void (*close)(void *part);
    /* Nothing will look at the part again, not even a finalizer. Its own block is freed afterwards. */
    void (*free)(void *part);
} PartType;

typedef struct Parts {
    Table by_type;
    Bytes types; /* In order of creation. */
} Parts;

void *parts_add(Parts *parts, const PartType *type);

/* The part, zeroed when new. NULL if memory ran out, which can only happen the first time. */
static inline void *parts_get(Parts *parts, const PartType *type)
{
    void *part = table_get(&parts->by_type, (uintptr_t)type);
    return part ? part : parts_add(parts, type);
}

/* Both go from the newest part to the oldest. */
void parts_close(Parts *parts);
void parts_free(Parts *parts);
