#include "base/save.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_and_close(const char *path, const char *mode, const void *data, size_t length)
{
    FILE *file = fopen(path, mode);
    if (!file)
        return -errno;
    int status = fwrite(data, 1, length, file) == length ? 0 : -errno;
    return fclose(file) != 0 && status == 0 ? -errno : status;
}

int save_file(const char *path, const void *data, size_t length)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_and_close(path, "wb", data, length);

    /* Renaming over a link would replace the link, and not the file that it names. */
    char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    Bytes draft = {0};
    bytes_format(&draft, "%s.%d.part", target, getpid());
    int status = write_and_close(bytes_text(&draft), "wbx", data, length);
    if (status == 0 && rename(bytes_text(&draft), target) != 0)
        status = -errno;
    if (status < 0 && status != -EEXIST)
        unlink(bytes_text(&draft));
    bytes_free(&draft);
    free(resolved);
    return status;
}

int load_descriptor(int descriptor, Bytes *contents)
{
    enum { CHUNK = 64 * 1024 };
    for (;;) {
        char *room = bytes_extend(contents, CHUNK);
        if (!room)
            return -ENOMEM;
        ssize_t length = read(descriptor, room, CHUNK);
        contents->length -= CHUNK - (size_t)(length > 0 ? length : 0);
        if (length == 0)
            return 0;
        if (length < 0 && errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLIN}, 1, -1);
        else if (length < 0 && errno != EINTR)
            return -errno;
    }
}

int load_file(const char *path, Bytes *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -errno;
    int status = load_descriptor(descriptor, contents);
    close(descriptor);
    return status;
}
