/* Results that are slow to make, by a hash of what they are made from. They lie in shared memory, which neither a fork
 * nor a rewind undoes. Any number of processes may use a shelf at once, and may be killed at any point. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Shelf Shelf;

/* Those who give the same `path` get the same shelf. With NULL, only forks share it. It lasts as long as the process.
 * NULL if there is no room. */
Shelf *shelf_open(const char *path);

/* NULL if it is not there. Both take NULL for a shelf that holds nothing. */
const void *shelf_find(const Shelf *shelf, uint64_t key, size_t *length);

/* Does nothing if the shelf is full. */
void shelf_keep(Shelf *shelf, uint64_t key, const void *bytes, size_t length);
