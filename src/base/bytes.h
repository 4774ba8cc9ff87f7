/* A growable run of bytes, which also serves as a vector. Zeroed is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Bytes {
    char *data; /* From malloc. */
    size_t length, capacity;
    bool failed; /* Some append ran out of memory, so check once at the end. */
} Bytes;

#define BYTES_ITEMS(bytes, Type) ((Type *)(void *)(bytes)->data)
#define BYTES_COUNT(bytes, Type) ((bytes)->length / sizeof(Type))

/* Adds `length` unset bytes and returns them, or NULL. */
void *bytes_extend(Bytes *bytes, size_t length);
bool bytes_append(Bytes *bytes, const void *data, size_t length);
bool bytes_append_text(Bytes *bytes, const char *text);
bool bytes_format(Bytes *bytes, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The contents with a terminator, which `length` does not count. Empty if memory ran out. */
const char *bytes_text(Bytes *bytes);
void bytes_free(Bytes *bytes);
