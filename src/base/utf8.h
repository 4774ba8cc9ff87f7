/* The structure of UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* U+FFFD. */
#define UTF8_REPLACEMENT "\xef\xbf\xbd"
enum { UTF8_REPLACEMENT_SIZE = sizeof UTF8_REPLACEMENT - 1 };

static inline bool utf8_is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The size of the multi-byte sequence at `bytes`. If it is ill-formed, minus the size of the part to replace.
 * Table 3-7 of the Unicode standard. */
static inline int utf8_measure_sequence(const uint8_t *bytes, size_t length)
{
    uint8_t lead = bytes[0];
    if (lead < 0xc2 || lead > 0xf4)
        return -1;
    int size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (int at = 1; at < size; at++, low = 0x80, high = 0xbf) {
        if ((size_t)at == length || bytes[at] < low || bytes[at] > high)
            return -at;
    }
    return size;
}

/* The length that script would see: the count of UTF-16 code units. */
static inline size_t utf8_count_units(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += !utf8_is_continuation(text[i]) + ((uint8_t)text[i] >= 0xf0);
    return count;
}
