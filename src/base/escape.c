#include "base/escape.h"

#include <stdint.h>
#include <string.h>

#include "base/utf8.h"

static void escape(Bytes *out, const char *text, size_t length, void (*write_special)(Bytes *out, char character))
{
    size_t plain = 0;
    for (size_t i = 0; i < length;) {
        uint8_t byte = (uint8_t)text[i];
        bool is_special = byte < 0x20 || byte == '"' || byte == '\\' || byte == '<' || byte == '>' || byte == '&';
        int step = byte >= 0x80 ? utf8_measure_sequence((const uint8_t *)text + i, length - i) : !is_special;
        if (step > 0) {
            i += step;
            continue;
        }
        bytes_append(out, text + plain, i - plain);
        if (is_special)
            write_special(out, text[i]);
        else
            bytes_append_text(out, UTF8_REPLACEMENT);
        plain = ++i;
    }
    if (length > plain)
        bytes_append(out, text + plain, length - plain);
}

static void write_json_special(Bytes *out, char character)
{
    if (character == '>' || character == '&')
        bytes_append(out, &character, 1);
    else if (character == '"' || character == '\\' || character == '\n')
        bytes_append(out, (char[]){'\\', character == '\n' ? 'n' : character}, 2);
    else
        bytes_format(out, "\\u%04x", character);
}

void escape_json(Bytes *out, const char *text, size_t length)
{
    bytes_append(out, "\"", 1);
    escape(out, text, length, write_json_special);
    bytes_append(out, "\"", 1);
}

/* XML 1.0 cannot hold the other control characters in any form. */
static void write_xml_special(Bytes *out, char character)
{
    if (character == '\\' || character == '\n')
        bytes_append(out, &character, 1);
    else if (character >= 0x20 || character == '\t' || character == '\r')
        bytes_format(out, "&#%d;", character);
    else
        bytes_append_text(out, UTF8_REPLACEMENT);
}

void escape_xml(Bytes *out, const char *text, size_t length)
{
    size_t start = out->length;
    escape(out, text, length, write_xml_special);
    /* Nor can it hold U+FFFE and U+FFFF, which differ from U+FFFD in their last byte. */
    for (size_t at = start; !out->failed && at + 2 < out->length; at++) {
        if (memcmp(out->data + at, UTF8_REPLACEMENT, 2) == 0 && (uint8_t)out->data[at + 2] >= 0xBE)
            out->data[at + 2] = UTF8_REPLACEMENT[2];
    }
}

void escape_shell(Bytes *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        bytes_append_text(out, word);
        return;
    }
    bytes_append(out, "'", 1);
    for (; *word; word++) {
        if (*word == '\'')
            bytes_append_text(out, "'\\''");
        else
            bytes_append(out, word, 1);
    }
    bytes_append(out, "'", 1);
}
