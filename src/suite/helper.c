/* Questions to the helper on Node. No descriptor stays open, so they can be asked on either side of a fork. */
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/save.h"
#include "base/shelf.h"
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

int walk_ask(const Walk *walk, const char *question, size_t length, Bytes *answer)
{
    uint64_t key = hash_bytes(question, length);
    size_t size;
    const void *kept = shelf_find(walk->schedule.shelf, key, &size);
    if (kept)
        return bytes_append(answer, kept, size) ? 0 : -ENOMEM;
    int status = ask_helper(walk->folder, question, length, answer);
    if (status == 0)
        shelf_keep(walk->schedule.shelf, key, answer->data, answer->length);
    return status;
}
