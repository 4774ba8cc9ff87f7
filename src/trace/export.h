/* Writes closed recordings out. Each function appends, and `out->failed` tells if memory ran out. */
#pragma once

#include "trace/recording.h"

/* One run, as an element of the page's `runs`. `loop` is the main thread's, or NULL if a signal ended the run. */
void export_run(const Recording *recording, const Loop *loop, int status, Bytes *out);

/* The page is its start, runs with commas between them, and its end. `more` is empty, or further members of its data,
 * each after a comma. */
void export_page_start(Bytes *out);
void export_page_end(Bytes *out, const char *more);

/* The Trace Event format, which Perfetto reads. */
void export_perfetto(const Recording *recording, Bytes *out);
