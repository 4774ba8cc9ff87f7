/* Whole files, in and out, for the command line's own reports and traces. Both return 0 or a negative errno. */
#pragma once

#include "base/bytes.h"

/* The file is replaced whole or not at all. A device or a pipe, which cannot be replaced, is written to. */
int save_file(const char *path, const void *data, size_t length);

/* Appends all that is left to read. */
int load_descriptor(int descriptor, Bytes *contents);
int load_file(const char *path, Bytes *contents);
