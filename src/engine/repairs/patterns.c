/* With the `v` flag the engine refuses, outside a class too, what only a class forbids: `-`, `/`, and pairs such as
 * `==`. So it compiles a copy in which those are escaped. The pattern's `source` stays as it was written. */
#include "engine/insides.h"

uint8_t *lre_compile(int *size, char *error, int error_size, const char *pattern, size_t length, int flags, void *ctx);

enum { UNICODE_SETS = 1 << 8 };

static void escape(const char *pattern, size_t length, Bytes *out)
{
    size_t depth = 0;
    for (size_t at = 0; at < length; at++) {
        char letter = pattern[at];
        size_t kept = letter == '\\' && at + 1 < length ? 2 : 1;
        /* What opens a group, as `(?-i:` or `(?<=` does, is syntax. */
        if (!depth && letter == '(' && pattern[at + 1] == '?') {
            kept = 2 + strspn(pattern + at + 2, "ims-<");
            kept += at + kept < length;
        }
        depth += letter == '[';
        depth -= letter == ']' && depth;
        bool is_doubled = letter && strchr("&!#%,:;<=>@`~", letter) && pattern[at + 1] == letter;
        if (!depth && (is_doubled || letter == '-' || letter == '/'))
            bytes_format(out, "\\x%02x", letter);
        else
            bytes_append(out, pattern + at, kept);
        at += kept - 1;
    }
}

uint8_t *hook_lre_compile(int *size, char *error, int error_size, const char *pattern, size_t length, int flags,
                          void *opaque)
{
    uint8_t *code = lre_compile(size, error, error_size, pattern, length, flags, opaque);
    if (code || !(flags & UNICODE_SETS))
        return code;
    Bytes copy = {0};
    escape(pattern, length, &copy);
    const char *text = bytes_text(&copy);
    if (!copy.failed)
        code = lre_compile(size, error, error_size, text, copy.length, flags, opaque);
    bytes_free(&copy);
    return code;
}
