/* Operations on whole files, as the system calls that make them up. Both worlds take the same steps. */
#include "world/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { UNKNOWN_SIZE_CHUNK = 64 * 1024 };

/* Goes on to close the file if the request opened it. Returns true if nothing is left to do. */
static bool finish(FileRequest *request, int64_t result)
{
    request->result = result;
    request->failed_stage = request->stage;
    request->stage = FILE_CLOSE;
    return request->path == NULL;
}

static bool check_size(FileRequest *request, FileCall *call, void *data)
{
    FileRequest stat = {.operation = FILE_STAT, .descriptor = request->descriptor};
    int64_t result = call(data, &stat);
    if (result < 0)
        return finish(request, result);
    request->stat = stat.stat;
    if (!S_ISREG(stat.stat.mode))
        request->stat.size = 0;
    if ((uint64_t)request->stat.size > request->length) {
        request->result = 1;
        return true;
    }
    request->stage = FILE_READ;
    return false;
}

/* A size of 0 may be that of a pipe or of a file under /proc, so that is read until it ends. */
static bool read_more(FileRequest *request, FileCall *call, void *data)
{
    Bytes *output = &request->output;
    size_t size = request->stat.size, room = output->capacity - output->length;
    size_t wanted = size ? size - output->length : room ? room : UNKNOWN_SIZE_CHUNK;
    if (output->length > INT32_MAX)
        return finish(request, -EFBIG);
    FileRequest read = {.operation = FILE_READ, .descriptor = request->descriptor, .length = wanted, .offset = -1};
    if (!(read.data = bytes_extend(output, wanted)))
        return finish(request, -ENOMEM);
    int64_t count = call(data, &read);
    output->length -= wanted - (count > 0 ? count : 0);
    if (count <= 0)
        return finish(request, count);
    return output->length == size && finish(request, 0);
}

static bool write_more(FileRequest *request, FileCall *call, void *data)
{
    if (request->length == 0)
        return finish(request, 0);
    FileRequest write = {.operation = FILE_WRITE,
                         .descriptor = request->descriptor,
                         .data = (char *)request->data + request->written,
                         .length = request->length - request->written,
                         .offset = -1};
    int64_t count = call(data, &write);
    if (count < 0)
        return finish(request, count);
    request->written += count;
    return request->written == request->length && finish(request, 0);
}

static bool open_file(FileRequest *request, FileCall *call, void *data)
{
    FileRequest open = {.operation = FILE_OPEN, .path = request->path, .flags = request->flags, .mode = request->mode};
    int64_t result = call(data, &open);
    if (result < 0) {
        request->result = result;
        request->failed_stage = FILE_OPEN;
        return true;
    }
    request->descriptor = (int)result;
    return false;
}

static bool close_file(FileRequest *request, FileCall *call, void *data)
{
    int64_t result = call(data, &(FileRequest){.operation = FILE_CLOSE, .descriptor = request->descriptor});
    if (result < 0 && request->result >= 0)
        finish(request, result);
    return true;
}

bool file_request_step(FileRequest *request, FileCall *call, void *data)
{
    if (request->operation != FILE_READ_WHOLE && request->operation != FILE_WRITE_WHOLE) {
        if (request->operation != FILE_NOTHING)
            request->result = call(data, request);
        return true;
    }
    if (request->stage == FILE_NOTHING) {
        request->stage = request->operation == FILE_WRITE_WHOLE ? FILE_WRITE : request->length ? FILE_STAT : FILE_READ;
        if (request->path)
            return open_file(request, call, data);
    }
    switch (request->stage) {
    case FILE_STAT:
        return check_size(request, call, data);
    case FILE_READ:
        return read_more(request, call, data);
    case FILE_WRITE:
        return write_more(request, call, data);
    default:
        return close_file(request, call, data);
    }
}

bool file_request_writes(const FileRequest *request)
{
    switch (request->operation) {
    case FILE_OPEN:
    case FILE_READ_WHOLE:
        return request->flags & (O_CREAT | O_TRUNC);
    case FILE_NOTHING:
    case FILE_CLOSE:
    case FILE_READ:
    case FILE_STAT:
    case FILE_STAT_VOLUME:
    case FILE_ACCESS:
    case FILE_LIST:
    case FILE_READ_LINK:
    case FILE_REAL_PATH:
    case FILE_SYNC:
    case FILE_SYNC_DATA:
        return false;
    default:
        return true;
    }
}
