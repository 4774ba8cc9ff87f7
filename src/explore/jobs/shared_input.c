#include "explore/jobs/shared_input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/save.h"

/* In memory that all the processes share. */
struct SharedInput {
    int copy;
    bool has_been_read;
    int status;
    size_t length;
};

SharedInput *shared_input_new(void)
{
    SharedInput *input = mmap(NULL, sizeof(SharedInput), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return input != MAP_FAILED && (input->copy = memfd_create("input", MFD_CLOEXEC)) >= 0 ? input : NULL;
}

int shared_input_read(SharedInput *input, Bytes *contents)
{
    /* The lock goes with a process that is killed. */
    fcntl(input->copy, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    int status = input->status;
    if (!input->has_been_read) {
        status = load_descriptor(STDIN_FILENO, contents);
        if (status == 0 && pwrite(input->copy, contents->data, contents->length, 0) != (ssize_t)contents->length)
            status = -EFBIG;
        *input = (SharedInput){input->copy, true, status, contents->length};
    } else if (status == 0) {
        void *room = bytes_extend(contents, input->length);
        status = room && pread(input->copy, room, input->length, 0) == (ssize_t)input->length ? 0 : -ENOMEM;
    }
    fcntl(input->copy, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return status;
}
