/* What all walks of one command keep for each other, in its folder: the answers of the helper on Node, and bytecode.
 * No descriptor stays open, so both can be had on either side of a fork. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/save.h"
#include "loop/forks.h"
#include "suite/walk.h"

/* A shorter script is compiled sooner than a file is read. */
enum { SHORTEST_KEPT_SCRIPT = 4096 };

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

/* It gets its name once it is whole. If it cannot be kept, it is made again. */
static void keep(const char *path, const void *data, size_t length)
{
    char part[PATH_MAX + 16];
    snprintf(part, sizeof part, "%s.%d", path, (int)getpid());
    int file = open(part, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file >= 0 && write(file, data, length) == (ssize_t)length)
        rename(part, path);
    close(file);
}

int walk_ask(const Walk *walk, const char *question, size_t length, Bytes *answer)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/answer-%016llx", walk->folder, (unsigned long long)hash_bytes(question, length));
    if (load_file(path, answer) == 0)
        return 0;
    int status = ask_helper(walk->folder, question, length, answer);
    if (status == 0)
        keep(path, answer->data, answer->length);
    return status;
}

JSValue walk_compile_script(JSContext *ctx, const char *text, size_t length, const char *file)
{
    if (length < SHORTEST_KEPT_SCRIPT)
        return loop_compile_script(ctx, text, length, file);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/code-%016llx", walk_of(ctx)->folder,
             (unsigned long long)loop_script_key(text, length, file));
    Bytes kept = {0};
    bool is_kept = load_file(path, &kept) == 0;
    JSValue code = is_kept ? JS_ReadObject(ctx, (uint8_t *)kept.data, kept.length, JS_READ_OBJ_BYTECODE)
                           : loop_compile_to_keep(ctx, text, length, file, &kept);
    if (!is_kept && kept.length)
        keep(path, kept.data, kept.length);
    bytes_free(&kept);
    return code;
}
