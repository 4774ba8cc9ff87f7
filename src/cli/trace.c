/* `rondo trace`, and the page of two orders that `rondo explore --trace` writes. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/save.h"
#include "cli/commands.h"
#include "trace/export.h"
#include "trace/recorder.h"

enum { DEFAULT_MAX_STEPS = 10000 };

typedef struct Trace {
    Recording recording; /* First, since the recorder takes the hooks' data for its recording. */
    const Options *options;
    const char *path;
    int pipe; /* For one of two orders: where its run goes. */
    pthread_mutex_t finishing;
} Trace;

static bool is_for_perfetto(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".json") == 0;
}

static void trace_init(Trace *trace, const Options *options, const char *path)
{
    uint64_t max_steps = options->max_steps == UINT64_MAX ? DEFAULT_MAX_STEPS : options->max_steps;
    *trace = (Trace){.options = options, .path = path, .finishing = PTHREAD_MUTEX_INITIALIZER};
    RecordingOptions recording = {
        .program = options->program.path,
        .host = options->host->name,
        .token = options->replay,
        .real = options->real,
        .packages = options->trace_packages,
        .durations = is_for_perfetto(path),
        .max_steps = is_for_perfetto(path) ? 0 : max_steps,
    };
    recording_init(&trace->recording, &recording);
    own_files_init(&trace->recording.own_files, path);
}

/* Returns false after saying why the path will not do. It is better to know before the program has run. */
static bool check_path(const Trace *trace)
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

static void open_in_browser(const char *path)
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

/* Returns false after saying why it could not be saved. */
static bool save(const char *path, const Bytes *contents)
{
    int error = contents->failed ? -ENOMEM : save_file(path, contents->data, contents->length);
    if (error)
        fprintf(stderr, "rondo: the trace was not written to %s: %s.\n", path, strerror(-error));
    return !error;
}

/* --- One run. --- */

/* Signals are the process's, and a handler can reach nothing else. */
static sem_t signalled;
static volatile sig_atomic_t fatal_signal;

static int write_trace(Trace *trace, const Loop *loop, int status)
{
    recording_close(&trace->recording);
    if (trace->recording.own_files.output_is_own)
        return 2;
    Bytes contents = {0};
    if (is_for_perfetto(trace->path)) {
        export_perfetto(&trace->recording, &contents);
    } else {
        export_page_start(&contents);
        export_run(&trace->recording, loop, status, &contents);
        export_page_end(&contents);
    }
    bool saved = save(trace->path, &contents);
    bytes_free(&contents);
    if (!saved)
        return 2;
    if (trace->recording.full)
        fprintf(stderr, "rondo: the trace stops early, at its limit of %zu MiB.\n", RECORDING_LIMIT >> 20);
    if (trace->options->open)
        open_in_browser(trace->path);
    else if (isatty(STDERR_FILENO))
        fprintf(stderr, "The trace is in %s\n", trace->path);
    return status;
}

static int finish(void *data, Loop *loop, int status)
{
    Trace *trace = data;
    /* A signal and the program's own end can come together. Whoever is first writes, and then ends the process. */
    pthread_mutex_lock(&trace->finishing);
    int number = fatal_signal;
    status = number ? write_trace(trace, NULL, 128 + number) : write_trace(trace, loop, status);
    if (number)
        kill(getpid(), number);
    return status;
}

static void on_signal(int number)
{
    fatal_signal = number;
    sem_post(&signalled);
}

/* The program may be in an endless loop or a blocking call, so another thread writes what has been recorded. */
static void *finish_on_signal(void *trace)
{
    while (sem_wait(&signalled) != 0)
        continue;
    _exit(finish(trace, NULL, 0));
}

/* A listener that the program adds takes the signal over, as it would without a trace. */
static void catch_signals(Trace *trace)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    pthread_t thread;
    if (sem_init(&signalled, 0, 0) != 0 || pthread_create(&thread, NULL, finish_on_signal, trace) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction old, action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}

/* The program may change its directory before the trace is written. */
static const char *absolute_path(const char *path, Bytes *buffer)
{
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    bytes_format(buffer, "%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    free(folder);
    return bytes_text(buffer);
}

int command_trace(const Options *options)
{
    Options run = *options;
    run.simulate = !options->real;
    Bytes path = {0};
    Trace trace;
    trace_init(&trace, &run, absolute_path(options->output ? options->output : "trace.html", &path));
    if (!check_path(&trace))
        _exit(2);
    if (options->real)
        catch_signals(&trace);
    run_program(&run, &(RunHooks){.observer = &recorder_observer, .data = &trace, .finish = finish});
}

/* --- Two orders. Each runs in a child, since only ending its process is sure to stop it. --- */

static int discard_output(void *data, int stream, const void *bytes, size_t length)
{
    return 0;
}

static int send_run(void *data, Loop *loop, int status)
{
    Trace *trace = data;
    recording_close(&trace->recording);
    if (trace->recording.own_files.output_is_own) {
        fprintf(stderr, "rondo: " OWN_FILE_REFUSAL "\n", trace->path);
        return 2;
    }
    Bytes run = {0};
    export_run(&trace->recording, loop, status, &run);
    FILE *pipe = run.failed ? NULL : fdopen(trace->pipe, "w");
    return pipe && fwrite(run.data, 1, run.length, pipe) == run.length && fclose(pipe) == 0 ? 0 : 2;
}

static bool append_run(Trace *trace, Options *options, const char *token, Bytes *page)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        trace->pipe = ends[1];
        options->replay = trace->recording.options.token = token;
        run_program(options, &(RunHooks){&recorder_observer, trace, discard_output, send_run});
    }
    close(ends[1]);
    int status = -1;
    bool received = child > 0 && load_descriptor(ends[0], page) == 0;
    close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return received && status == 0;
}

int trace_two_orders(const Options *options, const char *failing_token, const char *default_token)
{
    Options run = *options;
    Trace trace;
    trace_init(&trace, &run, options->trace);
    Bytes page = {0};
    bool saved = false;
    if (is_for_perfetto(trace.path)) {
        fprintf(stderr, "rondo: --trace writes a page. For Perfetto, use `rondo trace --replay TOKEN -o FILE.json`.\n");
    } else if (check_path(&trace)) {
        export_page_start(&page);
        bool ran = append_run(&trace, &run, failing_token, &page);
        /* If the default order is the one that fails, there is no other to show. */
        if (ran && strcmp(failing_token, default_token) != 0)
            ran = bytes_append_text(&page, ",") && append_run(&trace, &run, default_token, &page);
        export_page_end(&page);
        if (!ran)
            fprintf(stderr, "rondo: the trace was not written to %s: the orders could not be run again.\n", trace.path);
        saved = ran && save(trace.path, &page);
    }
    if (saved && options->open)
        open_in_browser(trace.path);
    bytes_free(&page);
    recording_free(&trace.recording);
    return saved ? 0 : 2;
}
