#include "explore/reports/lines.h"

#include <stdlib.h>

#include "base/utf8.h"

/* A longest common subsequence takes the product of the lengths, so longer stretches count as changed throughout. */
enum { MOST_COMPARED = 1000 };

void lines_split(Span text, Bytes *lines)
{
    for (size_t at = 0; at < text.length;) {
        const char *start = (const char *)text.data + at, *end = memchr(start, '\n', text.length - at);
        Span line = {start, end ? (size_t)(end - start) : text.length - at};
        bytes_append(lines, &line, sizeof line);
        at += line.length + 1;
    }
}

bool lines_equal(Span first, Span second)
{
    return first.length == second.length && (!first.length || memcmp(first.data, second.data, first.length) == 0);
}

size_t lines_write(Bytes *out, Span line, size_t width)
{
    const uint8_t *text = line.data;
    size_t columns = 0;
    for (size_t i = 0; i < line.length; i++) {
        bool starts_character = !utf8_is_continuation(text[i]);
        /* The three-byte characters from U+3000 on, and most beyond them, take two columns. */
        size_t cost = !starts_character ? 0 : text[i] >= 0xe3 ? 2 : 1;
        if (starts_character && columns + cost + (i + cost < line.length) > width) {
            bytes_append_text(out, "\xe2\x80\xa6");
            return columns + 1;
        }
        columns += cost;
        if (text[i] == '\t')
            bytes_append_text(out, " ");
        else if (text[i] < 0x20)
            bytes_append(out, (char[]){'\xe2', '\x90', (char)(0x80 + text[i])}, 3);
        else
            bytes_append(out, &text[i], 1);
    }
    return columns;
}

static void add(Bytes *diff, Change change, const Span *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_append(diff, &(DiffLine){change, lines[i]}, sizeof(DiffLine));
}

static void diff_middle(const Span *from, size_t rows, const Span *to, size_t columns, Bytes *diff)
{
    size_t stride = columns + 1, row = 0, column = 0;
    uint16_t *common =
        rows <= MOST_COMPARED && columns <= MOST_COMPARED ? calloc((rows + 1) * stride, sizeof(uint16_t)) : NULL;
    for (size_t i = rows; common && i-- > 0;) {
        for (size_t k = columns; k-- > 0;) {
            uint16_t *cell = &common[i * stride + k];
            *cell = lines_equal(from[i], to[k]) ? cell[stride + 1] + 1
                    : cell[stride] > cell[1]    ? cell[stride]
                                                : cell[1];
        }
    }
    while (common && row < rows && column < columns) {
        const uint16_t *cell = &common[row * stride + column];
        Change change = lines_equal(from[row], to[column]) ? LINE_KEPT
                        : cell[stride] >= cell[1]          ? LINE_REMOVED
                                                           : LINE_ADDED;
        add(diff, change, change == LINE_ADDED ? &to[column] : &from[row], 1);
        row += change != LINE_ADDED;
        column += change != LINE_REMOVED;
    }
    add(diff, LINE_REMOVED, from + row, rows - row);
    add(diff, LINE_ADDED, to + column, columns - column);
    free(common);
}

void lines_diff(Span from_text, Span to_text, Bytes *diff)
{
    Bytes lines = {0};
    lines_split(from_text, &lines);
    size_t rows = BYTES_COUNT(&lines, Span);
    lines_split(to_text, &lines);
    size_t columns = BYTES_COUNT(&lines, Span) - rows, head = 0, tail = 0;
    if (!lines.data)
        return;
    const Span *from = BYTES_ITEMS(&lines, Span), *to = from + rows;
    while (head < rows && head < columns && lines_equal(from[head], to[head]))
        head++;
    while (head + tail < rows && head + tail < columns && lines_equal(from[rows - 1 - tail], to[columns - 1 - tail]))
        tail++;
    add(diff, LINE_KEPT, from, head);
    diff_middle(from + head, rows - head - tail, to + head, columns - head - tail, diff);
    add(diff, LINE_KEPT, from + rows - tail, tail);
    bytes_free(&lines);
}
