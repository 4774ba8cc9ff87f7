#include "base/escape.h"

#include <stdint.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the well-formed multi-byte sequence at `text`, or 0. Table 3-7 of the Unicode standard. */
static size_t sequence_length(const uint8_t *text, size_t available)
{
    uint8_t first = text[0];
    size_t length = first < 0xc2 || first > 0xf4 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (length == 0 || length > available)
        return 0;
    uint8_t low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    uint8_t high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf) {
        if (text[i] < low || text[i] > high)
            return 0;
    }
    return length;
}

static void escape(Bytes *out, const char *text, size_t length, void (*write_special)(Bytes *out, char character))
{
    size_t plain = 0;
    for (size_t i = 0; i < length;) {
        uint8_t byte = (uint8_t)text[i];
        bool is_special = byte < 0x20 || byte == '"' || byte == '\\' || byte == '<' || byte == '>' || byte == '&';
        size_t step = byte >= 0x80 ? sequence_length((const uint8_t *)text + i, length - i) : !is_special;
        if (step > 0) {
            i += step;
            continue;
        }
        bytes_append(out, text + plain, i - plain);
        if (is_special)
            write_special(out, text[i]);
        else
            bytes_append_text(out, REPLACEMENT);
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
        bytes_append_text(out, REPLACEMENT);
}

void escape_xml(Bytes *out, const char *text, size_t length)
{
    escape(out, text, length, write_xml_special);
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
