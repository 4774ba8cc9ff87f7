/* Standard input for a search: whichever run first asks reads it all, and every run gets the same. */
#pragma once

#include "base/bytes.h"

typedef struct SharedInput SharedInput;

/* Make it before any fork; it lasts as long as the process. NULL, with errno set, on failure. */
SharedInput *shared_input_new(void);

/* Returns 0 or a negative errno. */
int shared_input_read(SharedInput *input, Bytes *contents);
