#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t base64_size(size_t length)
{
    return (length + 2) / 3 * 4;
}

/* Writes base64_size(length) bytes, and returns the end of the text. The form for URLs ends before its padding. */
char *base64_encode(const uint8_t *bytes, size_t length, bool for_url, char *out);
