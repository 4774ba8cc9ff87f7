/* A replay token: a format version, the host, the bounds that are not the default, the departures and a checksum.
 * docs/formats.md has the grammar. Users store tokens, so every released version must stay readable. */
#pragma once

#include "schedule/schedule.h"
#include "world/simulated/create.h"

typedef struct Token {
    char host[16];
    Bounds bounds;
    Bytes departures; /* Of Departure. */
} Token;

/* `names` knows the kinds of the departures. */
void token_write(Bytes *text, const Token *token, const Names *names);

/* Teaches `names` the kinds. On failure `problem` says what is wrong and where. Free `departures` either way. */
bool token_read(const char *text, Token *token, Names *names, Bytes *problem);
