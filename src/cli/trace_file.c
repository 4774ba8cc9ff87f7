#include "cli/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/save.h"

enum { DEFAULT_MAX_STEPS = 10000 };

bool trace_is_for_perfetto(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".json") == 0;
}

void trace_init(Trace *trace, const Options *options, const char *path)
{
    uint64_t max_steps = options->max_steps == UINT64_MAX ? DEFAULT_MAX_STEPS : options->max_steps;
    *trace = (Trace){.options = options, .path = path, .finishing = PTHREAD_MUTEX_INITIALIZER};
    RecordingOptions recording = {
        .program = options->program.path,
        .host = options->host->name,
        .token = options->replay,
        .real = options->real,
        .packages = options->trace_packages,
        .durations = trace_is_for_perfetto(path),
        .max_steps = trace_is_for_perfetto(path) ? 0 : max_steps,
    };
    recording_init(&trace->recording, &recording);
    own_files_init(&trace->recording.own_files, path);
}

bool trace_check_path(const Trace *trace)
{
    const Options *options = trace->options;
    const OwnFiles *files = &trace->recording.own_files;
    if ((!options->program.source && own_files_is_output(files, options->program.path)) ||
        own_files_is_output(files, options->har)) {
        fprintf(stderr, "rondo: " OWN_FILE_REFUSAL "\n", trace->path);
        return false;
    }
    struct stat file;
    char *copy = strdup(trace->path);
    int error = 0;
    if (stat(trace->path, &file) == 0)
        error = S_ISDIR(file.st_mode) ? EISDIR : 0;
    else if (copy && access(dirname(copy), W_OK) != 0)
        error = errno;
    free(copy);
    if (error)
        fprintf(stderr, "rondo: cannot write %s: %s. Give another path.\n", trace->path, strerror(error));
    return !error;
}

void trace_open_in_browser(const char *path)
{
#ifdef __APPLE__
    const char *opener = "open";
#else
    const char *opener = "xdg-open";
#endif
    const char *browser = getenv("BROWSER");
    char *arguments[] = {(char *)(browser && *browser ? browser : opener), (char *)path, NULL};
    /* A browser may outlive us, and must not keep our caller's pipes open. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    if (error)
        fprintf(stderr, "rondo: could not run %s: %s. Open %s yourself.\n", arguments[0], strerror(error), path);
    posix_spawn_file_actions_destroy(&actions);
}

bool trace_save(const char *path, const Bytes *contents)
{
    int error = contents->failed ? -ENOMEM : save_file(path, contents->data, contents->length);
    if (error)
        fprintf(stderr, "rondo: the trace was not written to %s: %s.\n", path, strerror(-error));
    return !error;
}
