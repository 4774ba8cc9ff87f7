/* The options of Node's that rondo applies. Any other is refused, since it may be a guard. The effects are in
 * lib/node/process/options.ts, or with the module that an option concerns. */
#pragma once

#include "base/bytes.h"

/* As bits, so that an option can list where it may stand. */
typedef enum OptionPlace { ON_COMMAND_LINE = 1, IN_ENVIRONMENT = 2, IN_WORKER = 4 } OptionPlace;

typedef struct NodeOptionKind {
    const char *name;
    const char *value; /* What it takes: NULL, a word in capitals (N for a whole number), or choices between bars. */
    int places;
    const char *help; /* NULL for those that only the manual lists. */
} NodeOptionKind;

/* It ends with an entry that has no name. */
extern const NodeOptionKind node_option_kinds[];

/* An option under its long name. The value points into the words, and is NULL if there is none. */
typedef struct NodeOption {
    const char *name, *value;
} NodeOption;

/* Whether the word is an option in the table, with or without `=VALUE`. */
bool node_option_exists(const char *word);

/* Reads one option from words that end with NULL, appends it to `options`, and returns the word after it. Returns NULL
 * and says why if it is wrong. */
char **node_option_read(char **words, OptionPlace place, Bytes *options, Bytes *problem);

/* The same for all of a NODE_OPTIONS, whose text it takes apart in place. */
bool node_options_read_text(char *text, Bytes *options, Bytes *problem);
