#include "base/table.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

static TableEntry *free_entry(const Table *table, uint64_t key)
{
    size_t i = table_home(table, key);
    while (table->entries[i].key)
        i = (i + 1) & (table->capacity - 1);
    return &table->entries[i];
}

static bool grow(Table *table)
{
    Table grown = {.capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY, .count = table->count};
    grown.entries = calloc(grown.capacity, sizeof(TableEntry));
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].key)
            *free_entry(&grown, table->entries[i].key) = table->entries[i];
    }
    free(table->entries);
    *table = grown;
    return true;
}

TableEntry *table_put(Table *table, uint64_t key)
{
    TableEntry *entry = table_find(table, key);
    if (entry)
        return entry;
    if (table->count * 2 >= table->capacity && !grow(table))
        return NULL;
    entry = free_entry(table, key);
    *entry = (TableEntry){.key = key};
    table->count++;
    return entry;
}

/* Closes the gap by moving later entries back, so that there are no tombstones. */
void table_remove(Table *table, uint64_t key)
{
    TableEntry *entry = table_find(table, key);
    if (!entry)
        return;
    size_t mask = table->capacity - 1;
    size_t gap = (size_t)(entry - table->entries);
    for (size_t i = (gap + 1) & mask; table->entries[i].key; i = (i + 1) & mask) {
        if (((i - table_home(table, table->entries[i].key)) & mask) >= ((i - gap) & mask)) {
            table->entries[gap] = table->entries[i];
            gap = i;
        }
    }
    table->entries[gap].key = 0;
    table->count--;
}

void table_empty(Table *table)
{
    if (table->count)
        memset(table->entries, 0, table->capacity * sizeof(TableEntry));
    table->count = 0;
}

void table_clear(Table *table)
{
    if (table->capacity > FIRST_CAPACITY)
        table_free(table);
    else
        table_empty(table);
}

void table_free(Table *table)
{
    free(table->entries);
    *table = (Table){0};
}
