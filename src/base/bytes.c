#include "base/bytes.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *bytes_extend(Bytes *bytes, size_t length)
{
    if (!bytes->data || length > bytes->capacity - bytes->length) {
        size_t capacity = bytes->capacity ? bytes->capacity * 2 : 64;
        if (capacity < bytes->length + length)
            capacity = bytes->length + length;
        char *data = length < SIZE_MAX / 4 ? realloc(bytes->data, capacity) : NULL;
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    bytes->length += length;
    return bytes->data + bytes->length - length;
}

bool bytes_append(Bytes *bytes, const void *data, size_t length)
{
    void *room = bytes_extend(bytes, length);
    if (room && length)
        memcpy(room, data, length);
    return room != NULL;
}

bool bytes_append_text(Bytes *bytes, const char *text)
{
    return bytes_append(bytes, text, strlen(text));
}

bool bytes_format(Bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        bytes->failed = true;
        return false;
    }
    bool appended = bytes_append(bytes, text, (size_t)length);
    free(text);
    return appended;
}

const char *bytes_text(Bytes *bytes)
{
    if (!bytes_append(bytes, "", 1))
        return "";
    bytes->length--;
    return bytes->data;
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}
