/* The descriptors that the process inherits, which others go on using after it has gone. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "world/real/system.h"

typedef struct Changes {
    bool was_blocking[STDERR_FILENO + 1];
    bool is_raw;
    int terminal; /* Our own descriptor for the terminal that is raw. */
    struct termios mode;
} Changes;

static int leave_raw_mode(Changes *changes)
{
    if (!changes->is_raw)
        return 0;
    changes->is_raw = false;
    int error = tcsetattr(changes->terminal, TCSADRAIN, &changes->mode) ? -errno : 0;
    close(changes->terminal);
    return error;
}

static void undo(void *part)
{
    Changes *changes = part;
    leave_raw_mode(changes);
    for (int i = 0; i <= STDERR_FILENO; i++) {
        if (changes->was_blocking[i])
            fcntl(i, F_SETFL, fcntl(i, F_GETFL) & ~O_NONBLOCK);
        changes->was_blocking[i] = false;
    }
}

static const PartType changes_type = {.size = sizeof(Changes), .close = undo};

void real_restore_descriptors(World *world)
{
    Changes *changes = parts_get(&world->parts, &changes_type);
    if (changes)
        undo(changes);
}

DescriptorKind real_descriptor_kind(World *world, int descriptor)
{
    /* What an embedder takes over is no terminal, whatever the process's own stream is. */
    if (real_options(world)->write && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO))
        return DESCRIPTOR_FILE;
    switch (uv_guess_handle(descriptor)) {
    case UV_TTY:
        return DESCRIPTOR_TERMINAL;
    case UV_FILE:
        return DESCRIPTOR_FILE;
    case UV_NAMED_PIPE:
    case UV_TCP:
        return DESCRIPTOR_STREAM;
    default:
        return DESCRIPTOR_CLOSED;
    }
}

int real_reopen(World *world, int descriptor)
{
    if (descriptor < 0)
        return -EBADF;
    if (descriptor > STDERR_FILENO)
        return fcntl(descriptor, F_SETFD, FD_CLOEXEC) ? -errno : descriptor;

    /* A terminal that is opened anew has flags of its own, which the shell and standard output do not share. */
    char name[PATH_MAX];
    int copy = ttyname_r(descriptor, name, sizeof name) ? -1 : open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (copy >= 0)
        return copy;

    Changes *changes = parts_get(&world->parts, &changes_type);
    if (!changes)
        return -ENOMEM;
    copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0)
        return -errno;
    changes->was_blocking[descriptor] |= !(fcntl(descriptor, F_GETFL) & O_NONBLOCK);
    return copy;
}

int real_window_size(World *world, int descriptor, int *columns, int *rows)
{
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size))
        return -errno;
    *columns = size.ws_col;
    *rows = size.ws_row;
    return 0;
}

int real_set_raw_mode(World *world, int descriptor, bool raw)
{
    Changes *changes = parts_get(&world->parts, &changes_type);
    if (!changes)
        return -ENOMEM;
    real_flush(world);
    if (!raw)
        return leave_raw_mode(changes);
    if (changes->is_raw)
        return 0;
    if (tcgetattr(descriptor, &changes->mode))
        return -errno;
    changes->terminal = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (changes->terminal < 0)
        return -errno;
    changes->is_raw = true;

    /* As on Node, only input is raw: a line feed that is written still returns the carriage. */
    struct termios mode = changes->mode;
    cfmakeraw(&mode);
    mode.c_oflag = changes->mode.c_oflag | ONLCR;
    return tcsetattr(descriptor, TCSADRAIN, &mode) ? -errno : 0;
}
