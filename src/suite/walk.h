/* A process that walks through the tests of one unit, in the default order. lib/runners drives it, and it tells
 * lib/suite what happens, a line of JSON at a time, on standard output. lib/runners/records.ts has those. */
#pragma once

#include <limits.h>

#include "explore/search/search.h"
#include "explore/token.h"

typedef struct WalkOptions {
    SearchOptions search; /* What the searches have in common. Its program is the walk's, with the plan's path. */
    const char *replay;   /* The sound token of an order, or NULL. */
    uint64_t patience;    /* Milliseconds for which one callback of a test may compute. */
    FILE *journal;        /* Optional. */
} WalkOptions;

_Noreturn void walk_run(const WalkOptions *options);

/* The rest is for this folder's own files. */
typedef struct Walk {
    const WalkOptions *options;
    Runtime *runtime;
    Schedule schedule;
    Token token;
    HostRules rules;            /* In the place of the host's, once there is a window. */
    uint64_t alternatives;      /* How many options the default order has passed over. */
    char folder[PATH_MAX - 64]; /* That of the plan, with room for the name of a file in it. */
    bool shows_output;
    Bytes last_words; /* The end of standard error, since the last test began. */
} Walk;

Walk *walk_of(JSContext *ctx);
void walk_tell(const char *line, size_t length);

/* Appends a member that is not an object's first. */
void walk_add_text(Bytes *json, const char *key, const char *text, size_t length);

/* Searches from the running script's place, and writes the result as JSON. Returns false in each of the orders. */
bool walk_search(Walk *walk, SearchOptions *options, Bytes *json);

/* Has the helper on Node answer, unless an earlier answer is on the shelf. Returns 0 or a negative errno. */
int walk_ask(const Walk *walk, const char *question, size_t length, Bytes *answer);
