/* A trace on its way to a file. */
#pragma once

#include <pthread.h>

#include "cli/options.h"
#include "trace/recording.h"

typedef struct Trace {
    Recording recording; /* First, since the recorder takes the hooks' data for its recording. */
    const Options *options;
    const char *path;
    pthread_mutex_t finishing;
} Trace;

void trace_init(Trace *trace, const Options *options, const char *path);
bool trace_is_for_perfetto(const char *path);

/* Returns false after saying why the path will not do. It is better to know before the program has run. */
bool trace_check_path(const Trace *trace);

/* Returns false after saying why it could not be saved. */
bool trace_save(const char *path, const Bytes *contents);

void trace_open_in_browser(const char *path);
