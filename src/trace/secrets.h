/* The environment's values, which a trace hides unless the program shows them itself. */
#pragma once

#include "base/bytes.h"

/* Zeroed is empty. */
typedef struct Secrets {
    Bytes values; /* Each ends with a NUL. */
    Bytes shown;  /* The same, for those that have turned out to be no secret. */
} Secrets;

/* Passes over what is short, a path, or known already. */
void secrets_add(Secrets *secrets, const char *value);

/* The program has printed this text, or it is in the source. */
void secrets_note_shown(Secrets *secrets, const char *text, size_t length);

/* Whether the text is a long piece of a secret, as a URL's password is. */
bool secrets_hold(const Secrets *secrets, const char *text, size_t length);

/* Appends the text with a mask over each secret, and over the start of one where the text has been cut short. */
void secrets_mask(const Secrets *secrets, const char *text, size_t length, Bytes *out);

void secrets_free(Secrets *secrets);

#define SECRET_MASK "•••"
