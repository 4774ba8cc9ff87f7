/* A program's output as lines, for reports to show and to compare. */
#pragma once

#include "explore/jobs/order.h"

/* Appends a Span for each line, without its line feed. */
void lines_split(Span text, Bytes *lines);
bool lines_equal(Span first, Span second);

/* Shows control characters, so that a program's output cannot move the cursor or pose as part of the report.
 * Writes at most `width` columns, and returns how many it did. */
size_t lines_write(Bytes *out, Span line, size_t width);

typedef enum Change { LINE_KEPT, LINE_REMOVED, LINE_ADDED } Change;

typedef struct DiffLine {
    Change change;
    Span text;
} DiffLine;

/* Appends the DiffLines that turn one text into the other. */
void lines_diff(Span from, Span to, Bytes *diff);
