/* A hash table from nonzero 64-bit keys to a number or a pointer. Zeroed is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct TableEntry {
    uint64_t key; /* 0 marks a free entry. */
    union {
        uint64_t number;
        void *pointer;
    };
} TableEntry;

typedef struct Table {
    TableEntry *entries;
    size_t capacity, count;
} Table;

/* Entries move when the table changes. */
static inline size_t table_home(const Table *table, uint64_t key)
{
    return (size_t)((key * 0x9e3779b97f4a7c15U ^ key >> 29) * 0xbf58476d1ce4e5b9U >> 32) & (table->capacity - 1);
}

static inline TableEntry *table_find(const Table *table, uint64_t key)
{
    if (!table->count)
        return NULL;
    for (size_t i = table_home(table, key); table->entries[i].key; i = (i + 1) & (table->capacity - 1)) {
        if (table->entries[i].key == key)
            return &table->entries[i];
    }
    return NULL;
}

static inline void *table_get(const Table *table, uint64_t key)
{
    TableEntry *entry = table_find(table, key);
    return entry ? entry->pointer : NULL;
}

/* Finds the entry, or adds one whose value is 0. NULL if memory ran out. */
TableEntry *table_put(Table *table, uint64_t key);
void table_remove(Table *table, uint64_t key);
/* Both remove every entry. The first keeps the room, and the second only a little. */
void table_empty(Table *table);
void table_clear(Table *table);
void table_free(Table *table);
