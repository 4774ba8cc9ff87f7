/* The page of two orders that `rondo explore --trace` writes. Each order runs in a child, since only ending its
 * process is sure to stop it. */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/save.h"
#include "cli/commands.h"
#include "cli/trace_file.h"
#include "trace/export.h"
#include "trace/recorder.h"

static int discard_output(void *data, int stream, const void *bytes, size_t length)
{
    return 0;
}

static int send_run(void *data, Loop *loop, int status)
{
    Trace *trace = data;
    if (!recording_close(&trace->recording))
        cli_fail("out of memory while writing the trace.");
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
    if (trace_is_for_perfetto(trace.path)) {
        fprintf(stderr, "rondo: --trace writes a page. For Perfetto, use `rondo trace --replay TOKEN -o FILE.json`.\n");
    } else if (trace_check_path(&trace)) {
        export_page_start(&page);
        bool ran = append_run(&trace, &run, failing_token, &page);
        /* If the default order is the one that fails, there is no other to show. */
        if (ran && strcmp(failing_token, default_token) != 0)
            ran = bytes_append_text(&page, ",") && append_run(&trace, &run, default_token, &page);
        export_page_end(&page);
        if (!ran)
            fprintf(stderr, "rondo: the trace was not written to %s: the orders could not be run again.\n", trace.path);
        saved = ran && trace_save(trace.path, &page);
    }
    if (saved && options->open)
        trace_open_in_browser(trace.path);
    bytes_free(&page);
    recording_free(&trace.recording);
    return saved ? 0 : 2;
}
