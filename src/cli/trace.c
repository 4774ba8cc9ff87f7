/* `rondo trace`: one run, which is written however it ends. */
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/trace_file.h"
#include "trace/export.h"
#include "trace/recorder.h"

/* Signals are the process's, and a handler can reach nothing else. */
static sem_t signalled;
static volatile sig_atomic_t fatal_signal;

static int write_trace(Trace *trace, const Loop *loop, int status)
{
    if (!recording_close(&trace->recording))
        cli_fail("out of memory while writing the trace.");
    if (trace->recording.own_files.output_is_own)
        return 2;
    Bytes contents = {0};
    if (trace_is_for_perfetto(trace->path)) {
        export_perfetto(&trace->recording, &contents);
    } else {
        export_page_start(&contents);
        export_run(&trace->recording, loop, status, &contents);
        export_page_end(&contents, "");
    }
    bool saved = trace_save(trace->path, &contents);
    bytes_free(&contents);
    if (!saved)
        return 2;
    if (trace->recording.full)
        fprintf(stderr, "rondo: the trace stops early, at its limit of %zu MiB.\n", RECORDING_LIMIT >> 20);
    if (trace->options->open)
        trace_open_in_browser(trace->path);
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
    if (!trace_check_path(&trace))
        _exit(2);
    if (options->real)
        catch_signals(&trace);
    run_program(&run, &(RunHooks){.observer = &recorder_observer, .data = &trace, .finish = finish});
}
