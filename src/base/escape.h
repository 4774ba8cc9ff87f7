/* Writes users' text into other formats so that it stays text. Bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include "base/bytes.h"

/* A JSON string with its quotes, which is also safe inside a script element. */
void escape_json(Bytes *out, const char *text, size_t length);

/* For XML content or an attribute's value. */
void escape_xml(Bytes *out, const char *text, size_t length);

/* One word for a POSIX shell. */
void escape_shell(Bytes *out, const char *word);
