/* Real child processes: those that run beside the program, and those that it waits for. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "world/real/system.h"

/* Starts `process`, which must be closed afterwards if its `loop` has been set, even on failure. */
static int start(World *world, uv_loop_t *uv, uv_process_t *process, const SpawnOptions *options, uv_exit_cb exited)
{
    size_t count = (size_t)options->stdio_count;
    uv_stdio_container_t *stdio = calloc(count + 1, sizeof *stdio);
    int *far_ends = calloc(count + 1, sizeof *far_ends);
    size_t far_end_count = 0;
    int error = stdio && far_ends ? 0 : -ENOMEM;

    for (size_t i = 0; i < count && !error; i++) {
        int descriptor = options->stdio[i];
        if (descriptor == STDIO_PIPE) {
            uv_os_sock_t ends[2];
            error = uv_socketpair(SOCK_STREAM, 0, ends, 0, 0);
            if (error)
                break;
            options->stdio[i] = ends[0];
            descriptor = far_ends[far_end_count++] = ends[1];
        }
        stdio[i] = (uv_stdio_container_t){descriptor < 0 ? UV_IGNORE : UV_INHERIT_FD, .data.fd = descriptor};
    }
    if (!error) {
        uv_process_options_t settings = {
            .exit_cb = exited,
            .file = options->file,
            .args = options->arguments,
            .env = options->environment,
            .cwd = options->directory,
            .flags = (options->uid >= 0 ? UV_PROCESS_SETUID : 0) | (options->gid >= 0 ? UV_PROCESS_SETGID : 0) |
                     (options->detached ? UV_PROCESS_DETACHED : 0),
            .stdio_count = options->stdio_count,
            .stdio = stdio,
            .uid = (uv_uid_t)options->uid,
            .gid = (uv_gid_t)options->gid,
        };
        real_flush(world);
        error = uv_spawn(uv, process, &settings);
    }
    while (far_end_count > 0)
        close(far_ends[--far_end_count]);
    free(far_ends);
    free(stdio);
    return error;
}

static void child_exited(uv_process_t *process, int64_t status, int signal)
{
    Child *child = process->data;
    real_discard_handle(process);
    child->exited(child, (int)status, signal);
}

int real_spawn(World *world, const SpawnOptions *options, Child *child)
{
    uv_loop_t *uv = real_uv(world);
    if (!uv)
        return -errno;
    uv_process_t *process = calloc(1, sizeof *process);
    if (!process)
        return -ENOMEM;
    int error = start(world, uv, process, options, child_exited);
    if (error) {
        if (process->loop)
            real_discard_handle(process);
        else
            free(process);
        return error;
    }
    process->data = child;
    child->handle = process;
    child->pid = process->pid;
    return 0;
}

void real_forget_child(World *world, Child *child)
{
    real_discard_handle(child->handle);
}

/* --- Waiting. A loop of its own serves the child, so that nothing of the program's runs meanwhile. --- */

typedef struct Pipe {
    uv_poll_t poll;
    int descriptor;
    Bytes *data;
    size_t sent;
} Pipe;

typedef struct Wait {
    uv_loop_t uv;
    uv_process_t process;
    uv_timer_t timer;
    ChildRun *run;
    Pipe *pipes;
    int pipe_count, error;
    size_t received;
} Wait;

static void close_pipe(Pipe *pipe)
{
    if (!pipe->data)
        return;
    pipe->data = NULL;
    if (pipe->poll.loop)
        uv_close((uv_handle_t *)&pipe->poll, NULL);
    close(pipe->descriptor);
}

static void give_up(Wait *wait, int error)
{
    if (wait->error)
        return;
    wait->error = error;
    if (uv_is_active((uv_handle_t *)&wait->process) && uv_process_kill(&wait->process, wait->run->kill_signal))
        uv_process_kill(&wait->process, SIGKILL);
    for (int i = 0; i < wait->pipe_count; i++)
        close_pipe(&wait->pipes[i]);
}

static void time_out(uv_timer_t *timer)
{
    give_up(timer->loop->data, -ETIMEDOUT);
}

static void feed(uv_poll_t *poll, int status, int events)
{
    Pipe *pipe = CONTAINER_OF(poll, Pipe, poll);
    size_t left = pipe->data->length - pipe->sent;
    ssize_t sent = left ? send(pipe->descriptor, pipe->data->data + pipe->sent, left, MSG_NOSIGNAL) : 0;
    if (sent < 0 && !status && (errno == EAGAIN || errno == EINTR))
        return;
    if (sent > 0)
        pipe->sent += (size_t)sent;
    else
        close_pipe(pipe);
}

static void collect(uv_poll_t *poll, int status, int events)
{
    Wait *wait = poll->loop->data;
    Pipe *pipe = CONTAINER_OF(poll, Pipe, poll);
    char chunk[65536];
    ssize_t length = read(pipe->descriptor, chunk, sizeof chunk);
    if (length < 0 && !status && (errno == EAGAIN || errno == EINTR))
        return;
    if (length <= 0) {
        close_pipe(pipe);
        return;
    }
    wait->received += (size_t)length;
    if (!bytes_append(pipe->data, chunk, (size_t)length))
        give_up(wait, -ENOMEM);
    else if (wait->received > wait->run->output_limit)
        give_up(wait, -ENOBUFS);
}

static void awaited_child_exited(uv_process_t *process, int64_t status, int signal)
{
    Wait *wait = process->loop->data;
    wait->run->status = (int)status;
    wait->run->signal = signal;
}

static int serve_pipes(Wait *wait)
{
    for (int i = 0; i < wait->pipe_count; i++) {
        Pipe *pipe = &wait->pipes[i];
        if (!pipe->data)
            continue;
        int error = uv_poll_init(&wait->uv, &pipe->poll, pipe->descriptor);
        if (error)
            return error;
        uv_poll_start(&pipe->poll, i == 0 ? UV_WRITABLE : UV_READABLE, i == 0 ? feed : collect);
    }
    return 0;
}

int real_run_child(World *world, const SpawnOptions *options, ChildRun *run)
{
    Wait wait = {.run = run, .pipe_count = options->stdio_count};
    wait.pipes = calloc((size_t)wait.pipe_count + 1, sizeof *wait.pipes);
    int error = wait.pipes ? real_loop_init(&wait.uv) : -ENOMEM;
    if (error) {
        free(wait.pipes);
        return error;
    }
    wait.uv.data = &wait;

    for (int i = 0; i < wait.pipe_count; i++)
        wait.pipes[i].descriptor = options->stdio[i];
    error = start(world, &wait.uv, &wait.process, options, awaited_child_exited);
    for (int i = 0; i < wait.pipe_count; i++) {
        if (wait.pipes[i].descriptor != options->stdio[i])
            wait.pipes[i] = (Pipe){.descriptor = options->stdio[i], .data = &run->data[i]};
    }
    if (!error) {
        run->pid = wait.process.pid;
        error = serve_pipes(&wait);
    }
    if (error)
        give_up(&wait, error);

    uv_timer_init(&wait.uv, &wait.timer);
    uv_unref((uv_handle_t *)&wait.timer);
    if (run->timeout > 0)
        uv_timer_start(&wait.timer, time_out, (uint64_t)run->timeout, 0);
    uv_run(&wait.uv, UV_RUN_DEFAULT);

    uv_close((uv_handle_t *)&wait.timer, NULL);
    if (wait.process.loop)
        uv_close((uv_handle_t *)&wait.process, NULL);
    uv_run(&wait.uv, UV_RUN_DEFAULT);
    uv_loop_close(&wait.uv);
    free(wait.pipes);
    return wait.error;
}

int real_replace_process(World *world, const SpawnOptions *options)
{
    real_flush(world);
    real_restore_descriptors(world);
    execve(options->file, options->arguments, options->environment);
    return -errno;
}
