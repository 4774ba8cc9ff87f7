#include "trace/secrets.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_SECRET = 6, SHORTEST_PIECE = 8, SHORTEST_START = 3 };

static const char ellipsis[] = "…";

static const char *next_in(const Bytes *list, const char *value)
{
    const char *next = value ? value + strlen(value) + 1 : list->data;
    return list->length && next < list->data + list->length ? next : NULL;
}

static bool is_listed(const Bytes *list, const char *value)
{
    const char *each = next_in(list, NULL);
    while (each && strcmp(each, value) != 0)
        each = next_in(list, each);
    return each != NULL;
}

/* A key in base64 can start with a slash too, but it has capitals, and names no folder. */
static bool is_path(const char *value)
{
    if (value[strspn(value, ".~")] != '/')
        return false;
    char top[NAME_MAX];
    snprintf(top, sizeof top, "%.*s", 1 + (int)strcspn(value + 1, "/:"), value);
    return value[0] != '/' || !strpbrk(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") || (top[1] && access(top, F_OK) == 0);
}

void secrets_add(Secrets *secrets, const char *value)
{
    if (strlen(value) >= SHORTEST_SECRET && !is_listed(&secrets->values, value) && !is_listed(&secrets->shown, value) &&
        !is_path(value))
        bytes_append(&secrets->values, value, strlen(value) + 1);
}

void secrets_note_shown(Secrets *secrets, const char *text, size_t length)
{
    Bytes *values = &secrets->values;
    for (size_t at = 0; at < values->length;) {
        char *value = values->data + at;
        size_t size = strlen(value) + 1;
        if (memmem(text, length, value, size - 1)) {
            bytes_append(&secrets->shown, value, size);
            values->length -= size;
            memmove(value, value + size, values->length - at);
        } else {
            at += size;
        }
    }
}

static size_t without_ellipsis(const char *text, size_t length)
{
    size_t mark = strlen(ellipsis);
    return length >= mark && memcmp(text + length - mark, ellipsis, mark) == 0 ? length - mark : length;
}

bool secrets_hold(const Secrets *secrets, const char *text, size_t length)
{
    length = without_ellipsis(text, length);
    return length >= SHORTEST_PIECE && secrets->values.length &&
           memmem(secrets->values.data, secrets->values.length, text, length);
}

void secrets_mask(const Secrets *secrets, const char *text, size_t length, Bytes *out)
{
    Bytes covered = {0};
    char *is_covered = bytes_extend(&covered, length);
    if (!is_covered)
        return;
    memset(is_covered, false, length);
    size_t cut = without_ellipsis(text, length);
    for (const char *value = NULL; (value = next_in(&secrets->values, value));) {
        size_t size = strlen(value);
        for (const char *at = text; (at = memmem(at, (size_t)(text + length - at), value, size)); at++)
            memset(is_covered + (at - text), true, size);
        for (size_t start = SHORTEST_START; cut < length && start < size && start <= cut; start++) {
            if (memcmp(text + cut - start, value, start) == 0)
                memset(is_covered + cut - start, true, start);
        }
    }
    for (size_t at = 0; at < length; at++) {
        if (!is_covered[at])
            bytes_append(out, text + at, 1);
        else if (at == 0 || !is_covered[at - 1])
            bytes_append_text(out, SECRET_MASK);
    }
    bytes_free(&covered);
}

void secrets_free(Secrets *secrets)
{
    bytes_free(&secrets->values);
    bytes_free(&secrets->shown);
}
