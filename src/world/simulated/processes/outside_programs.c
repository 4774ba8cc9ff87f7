/* The programs that --allow-run names. Each distinct call really runs once, and the answer serves every order. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "world/simulated/files/overlay.h"
#include "world/simulated/files/pipes.h"
#include "world/simulated/processes/processes.h"

enum { MOST_SECONDS = 30, MOST_OUTPUT = 64 << 20, INPUT_PATIENCE_SECONDS = 30, STREAMS = 3 };

/* In the file of answers, each is followed by its standard output and its standard error. */
typedef struct Answer {
    uint64_t key;
    int status, signal;
    int error;       /* ETIMEDOUT, EFBIG, or why it could not be run. */
    bool took_input; /* It was run without its input, and has tried to read it. */
    size_t lengths[STREAMS];
} Answer;

int outside_answers_new(void)
{
    return memfd_create("answers", MFD_CLOEXEC);
}

static off_t size_of(int descriptor)
{
    struct stat file;
    return fstat(descriptor, &file) == 0 ? file.st_size : 0;
}

static bool read_at(int descriptor, off_t offset, size_t length, Bytes *out)
{
    void *room = length ? bytes_extend(out, length) : NULL;
    return !length || (room && pread(descriptor, room, length, offset) == (ssize_t)length);
}

static _Noreturn void become(const SimProcess *process, const int *streams)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setpgid(0, 0);
    for (int i = 0; i < STREAMS; i++)
        dup2(streams[i], i);
    if (chdir(process->directory.data) == 0)
        execve(process->file, process->arguments, process->environment);
    _exit(127);
}

/* libuv is not used, since a search undoes its memory but not the signal handler that it would install. */
static void run(World *world, const int *streams, Answer *answer)
{
    World *outside = sim_outside(world);
    sim_directory(world);
    pid_t pid = fork();
    if (pid == 0)
        become(sim_process(world), streams);
    answer->error = pid < 0 ? errno : 0;
    int status = 0;
    int64_t deadline = outside->core->peek(outside) + (int64_t)MOST_SECONDS * 1000 * NS_PER_MS;
    while (pid > 0 && waitpid(pid, &status, WNOHANG) == 0) {
        answer->error = size_of(streams[1]) + size_of(streams[2]) > MOST_OUTPUT ? EFBIG
                        : outside->core->peek(outside) > deadline               ? ETIMEDOUT
                                                                                : 0;
        if (answer->error)
            kill(-pid, SIGKILL);
        poll(NULL, 0, 1);
    }
    answer->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    answer->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

/* With no `input` the program gets an empty message, which it takes for the end, and which is gone once it is read. */
static void ask(World *world, const Bytes *input, Answer *answer, Bytes *outputs)
{
    int streams[STREAMS], pair[2] = {-1, -1};
    for (int i = input ? 0 : 1; i < STREAMS; i++)
        streams[i] = memfd_create("stream", MFD_CLOEXEC);
    bool has_input =
        input ? pwrite(streams[0], input->data, input->length, 0) == (ssize_t)input->length
              : socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) == 0 && send(pair[1], "", 0, 0) == 0;
    streams[0] = input ? streams[0] : pair[0];
    if (!has_input || streams[1] < 0 || streams[2] < 0) {
        answer->error = errno;
    } else if (input) {
        run(world, streams, answer);
    } else {
        /* Each further read takes another. */
        enum { SPARE_ENDS = 16 };
        int left = 0;
        for (int i = 1; i < SPARE_ENDS; i++)
            send(pair[1], "", 0, MSG_DONTWAIT);
        run(world, streams, answer);
        while (left < SPARE_ENDS && recv(pair[0], &(char){0}, 1, MSG_DONTWAIT) == 0)
            left++;
        answer->took_input = left < SPARE_ENDS;
    }
    for (int i = 0; i < STREAMS; i++) {
        answer->lengths[i] = i == 0 || answer->error ? 0 : (size_t)size_of(streams[i]);
        if (!read_at(streams[i], 0, answer->lengths[i], outputs))
            answer->error = ENOMEM;
        close(streams[i]);
    }
    close(pair[1]);
}

static uint64_t key_of(World *world, const Bytes *input)
{
    const SimProcess *process = sim_process(world);
    uint64_t key = hash_combine(hash_text(process->file), hash_text(sim_directory(world)));
    char *const *lists[] = {process->arguments, process->environment};
    for (size_t i = 0; i < COUNT_OF(lists); i++, key = hash_scramble(key)) {
        for (char *const *word = lists[i]; *word; word++)
            key = hash_combine(key, hash_text(*word));
    }
    return input ? hash_combine(key, hash_bytes(input->data, input->length)) : key;
}

/* The jobs of a search share the file. Its lock goes with one that is killed, and so does half of an answer. */
static Answer look_up(World *world, const Bytes *input, Bytes *outputs)
{
    int file = sim_options(world)->answers;
    uint64_t key = key_of(world, input);
    while (fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) != 0 && errno == EINTR) {
    }
    Answer answer = {0};
    off_t at = 0;
    while (pread(file, &answer, sizeof answer, at) == sizeof answer && answer.key && answer.key != key)
        at += (off_t)(sizeof answer + answer.lengths[1] + answer.lengths[2]);
    outputs->length = 0;
    if (answer.key == key) {
        if (!read_at(file, at + (off_t)sizeof answer, answer.lengths[1] + answer.lengths[2], outputs))
            answer.error = ENOMEM;
    } else {
        answer = (Answer){key};
        ask(world, input, &answer, outputs);
        if (ftruncate(file, at) != 0 ||
            pwrite(file, outputs->data, outputs->length, at + (off_t)sizeof answer) != (ssize_t)outputs->length ||
            pwrite(file, &answer, sizeof answer, at) != sizeof answer)
            answer.error = errno;
    }
    fcntl(file, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return answer;
}

static Answer find_answer(World *world, Bytes *outputs)
{
    const OpenFile *file = overlay_open_file(overlay_of(world), STDIN_FILENO);
    PipeEnd *pipe = file->pipe;
    /* Most programs never look at their input, which the parent then need not end. */
    if (pipe ? !pipe->input_ended && !pipe_unread(pipe) : file->inode->device == DEVICE_INPUT) {
        Answer answer = look_up(world, NULL, outputs);
        if (!answer.took_input || answer.error)
            return answer;
    }
    if (pipe) {
        pipe->collector = world;
        pipe->collected = pipe->collects = SIZE_MAX;
        pipe_update(pipe->peer);
    }
    if (pipe && !pipe->input_ended && !sim_thread_block(world, (int64_t)INPUT_PATIENCE_SECONDS * 1000 * NS_PER_MS))
        sim_refuse(world,
                   "%s really runs, all at once, so it needs the whole of its input, which the program has not ended",
                   sim_process(world)->file);
    if (pipe)
        pipe->collector = NULL;
    if (sim_thread_is_over(world))
        return (Answer){0};
    FileRequest input = {FILE_READ_WHOLE, .descriptor = STDIN_FILENO};
    world->files->run(world, &input);
    Answer answer = sim_thread_is_over(world) ? (Answer){0} : look_up(world, &input.output, outputs);
    bytes_free(&input.output);
    return answer;
}

int outside_program_main(World *world)
{
    if (!sim_process_begin(world))
        return 0;
    SimProcess *process = sim_process(world);
    Bytes outputs = {0};
    Answer answer = find_answer(world, &outputs);
    if (answer.error == ETIMEDOUT || answer.error == EFBIG)
        sim_refuse(world, "%s is past the limits of --allow-run: %d s, and %d MB of output", process->file,
                   MOST_SECONDS, MOST_OUTPUT >> 20);
    else if (answer.error)
        sim_refuse(world, "cannot run %s: %s", process->file, strerror(answer.error));
    for (size_t stream = 1, at = 0; stream < STREAMS && !sim_thread_is_over(world); at += answer.lengths[stream++]) {
        if (answer.lengths[stream])
            world->core->write(world, (int)stream, outputs.data + at, answer.lengths[stream]);
    }
    bytes_free(&outputs);
    sim_process_end(world, NULL);
    process->signal = process->signal ? process->signal : answer.signal;
    return answer.status;
}
