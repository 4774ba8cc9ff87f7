#include "base/base64.h"

#include <string.h>

char *base64_encode(const uint8_t *bytes, size_t length, bool for_url, char *out)
{
    const char *digits = for_url ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                                 : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3, out += 4) {
        size_t left = length - at;
        unsigned bits = bytes[at] << 16;
        if (__builtin_expect(left > 2, 1))
            bits |= bytes[at + 1] << 8 | bytes[at + 2];
        else if (left > 1)
            bits |= bytes[at + 1] << 8;
        out[0] = digits[bits >> 18];
        out[1] = digits[bits >> 12 & 63];
        out[2] = digits[bits >> 6 & 63];
        out[3] = digits[bits & 63];
    }
    size_t padding = (3 - length % 3) % 3;
    memset(out - padding, '=', padding);
    return for_url ? out - padding : out;
}
