/* Questions for the helper on Node. No descriptor stays open, so they can be asked on either side of a fork. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/save.h"
#include "suite/walk.h"

static int ask_helper(const char *folder, const char *question, size_t length, Bytes *answer)
{
    /* A socket's path has to be short, and a temporary folder's need not be. */
    int place = open(folder, O_PATH | O_CLOEXEC), helper = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", place);
    bool is_sent = place >= 0 && helper >= 0 && connect(helper, (struct sockaddr *)&address, sizeof address) == 0 &&
                   send(helper, question, length, 0) == (ssize_t)length && shutdown(helper, SHUT_WR) == 0;
    int status = is_sent ? load_descriptor(helper, answer) : -errno;
    close(helper);
    close(place);
    return status == 0 && !answer->length ? -ECONNRESET : status;
}

/* It gets its name once it is whole. If it cannot be kept, the helper is asked again. */
static void keep(const char *path, const Bytes *answer)
{
    char part[PATH_MAX + 16];
    snprintf(part, sizeof part, "%s.%d", path, (int)getpid());
    int file = open(part, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file >= 0 && write(file, answer->data, answer->length) == (ssize_t)answer->length)
        rename(part, path);
    close(file);
}

int walk_ask(const char *folder, const char *question, size_t length, Bytes *answer)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/answer-%016llx", folder, (unsigned long long)hash_bytes(question, length));
    if (load_file(path, answer) == 0)
        return 0;
    int status = ask_helper(folder, question, length, answer);
    if (status == 0)
        keep(path, answer);
    return status;
}
