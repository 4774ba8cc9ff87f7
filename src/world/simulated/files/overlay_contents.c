/* The overlay's system calls that use one file: its descriptors, its bytes and its metadata. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "loop/loop.h"
#include "world/simulated/files/pipes.h"
#include "world/simulated/files/watches.h"

/* A larger file stays on disk until it is changed. */
enum { LARGEST_CACHED = 1 << 20 };

#define MOST_BYTES ((int64_t)2 << 30)

/* --- Sizes --- */

static int refuse_size(Overlay *overlay)
{
    sim_refuse(overlay->world, "the files that the program has written would pass the simulation's limit of 2 GiB; "
                               "write less, or run without simulation");
    return -ENOSPC;
}

/* New bytes are zeros. */
static int resize(Overlay *overlay, Inode *inode, int64_t size)
{
    Bytes *data = &inode->data;
    inode->is_loaded |= size == 0;
    if (!inode->is_loaded && inode->stat.size > MOST_BYTES - overlay->written)
        return refuse_size(overlay);
    int status = overlay_load(overlay, inode);
    int64_t growth = size - (int64_t)data->length;
    if (status < 0 || growth > MOST_BYTES - overlay->written)
        return status < 0 ? status : refuse_size(overlay);
    if (growth > 0) {
        void *added = bytes_extend(data, growth);
        data->failed = false;
        if (!added)
            return -ENOMEM;
        memset(added, 0, growth);
    }
    overlay->written += growth;
    inode->stat.size = (int64_t)(data->length = size);
    inode->stat.blocks = (size + 4095) / 4096 * 8;
    overlay_mark_modified(overlay, inode);
    watches_tell_change(overlay, inode, IN_MODIFY);
    return 0;
}

int overlay_truncate(Overlay *overlay, FileRequest *call)
{
    OpenFile *file = overlay_open_file(overlay, call->descriptor);
    if (!file)
        return -EBADF;
    bool is_valid = call->offset >= 0 && S_ISREG(file->inode->stat.mode) && (file->flags & O_ACCMODE) != O_RDONLY;
    return is_valid ? resize(overlay, file->inode, call->offset) : -EINVAL;
}

/* --- Descriptors --- */

static int open_existing(Overlay *overlay, const Place *place, const FileRequest *call)
{
    Inode *inode = place->inode;
    int flags = call->flags, access = flags & O_ACCMODE;
    int wanted = (access == O_WRONLY ? 0 : R_OK) | (access != O_RDONLY || flags & O_TRUNC ? W_OK : 0);
    bool is_directory = inode_is_directory(inode);
    if (flags & O_CREAT && flags & O_EXCL)
        return -EEXIST;
    if (is_directory ? flags & O_CREAT || wanted & W_OK : flags & O_DIRECTORY || place->ends_in_slash)
        return is_directory ? -EISDIR : -ENOTDIR;
    int status = S_ISLNK(inode->stat.mode) ? -ELOOP : overlay_check_access(overlay, inode, wanted);
    if (status < 0 || is_directory || inode->device < DEVICE_PIPE)
        return status;
    if (S_ISREG(inode->stat.mode))
        return flags & O_TRUNC ? resize(overlay, inode, 0) : 0;
    /* A socket cannot be opened, and a simulated process has no terminal. */
    if (!S_ISSOCK(inode->stat.mode) && strcmp(inode->origin, "/dev/tty") != 0)
        sim_refuse(overlay->world, "%s is a device or a pipe, which cannot be simulated", call->path);
    return -ENXIO;
}

/* /dev/stdin and its kin lead to what a child has on those descriptors. */
static void follow_standard_stream(Overlay *overlay, Place *place)
{
    bool is_stream = place->inode && place->entry && place->inode->device <= DEVICE_ERROR;
    const OpenFile *file = is_stream && !process_is_first(sim_process(overlay->world))
                               ? overlay_open_file(overlay, (int)place->inode->device)
                               : NULL;
    if (file)
        place->inode = file->inode;
}

int overlay_open(Overlay *overlay, FileRequest *call)
{
    bool creates = call->flags & O_CREAT;
    bool ends_in_slash = *call->path && strchr(call->path, 0)[-1] == '/';
    Following following = creates && (call->flags & O_EXCL || ends_in_slash) ? FOLLOW_NEVER
                          : call->flags & O_NOFOLLOW                         ? FOLLOW_BEFORE_SLASH
                                                                             : FOLLOW_ALWAYS;
    Place place;
    int status = overlay_walk(overlay, call->path, following, &place, NULL);
    if (status < 0 || (creates && place.ends_in_slash && place.entry))
        return status < 0 ? status : -EISDIR;
    follow_standard_stream(overlay, &place);
    if (place.inode)
        status = open_existing(overlay, &place, call);
    else
        status = creates ? overlay_create(overlay, &place, S_IFREG | (call->mode & 07777)) : -ENOENT;
    if (status < 0)
        return status;
    Names *names = &overlay->world->schedule->names;
    OpenFile file = {.inode = place.inode,
                     .flags = call->flags,
                     .subject = overlay_subject(overlay, call->path),
                     .path = names->describes ? names_text(names, "%s", call->path) : NULL};
    return overlay_add_descriptor(overlay, file, FIRST_DESCRIPTOR);
}

/* --- Bytes --- */

static int64_t copy_out(FileRequest *call, const char *data, size_t size, size_t offset)
{
    size_t left = offset < size ? size - offset : 0, count = call->length < left ? call->length : left;
    if (count > 0)
        memcpy(call->data, data + offset, count);
    return (int64_t)count;
}

static int64_t read_device(Overlay *overlay, Device device, FileRequest *call)
{
    if (device == DEVICE_INPUT) {
        size_t size;
        const char *input = sim_input(overlay->world, &size);
        int64_t count = copy_out(call, input, size, overlay->input_read);
        count = (int64_t)sim_cut(overlay->world, &(Readable){.bytes = call->data, .length = (size_t)count});
        overlay->input_read += count;
        return count;
    }
    if (device <= DEVICE_NULL)
        return 0;
    memset(call->data, 0, call->length);
    if (device == DEVICE_RANDOM)
        overlay->world->core->random(overlay->world, call->data, call->length);
    return (int64_t)call->length;
}

/* No real descriptor is kept open, since a search forks. */
static int64_t read_from_disk(Overlay *overlay, const Inode *inode, const FileRequest *call, int64_t offset)
{
    int descriptor = (int)overlay_ask_disk(overlay, &(FileRequest){.operation = FILE_OPEN, .path = inode->origin});
    if (descriptor < 0)
        return descriptor;
    FileRequest read = {
        .operation = FILE_READ, .descriptor = descriptor, .data = call->data, .length = call->length, .offset = offset};
    overlay_ask_disk(overlay, &read);
    overlay_ask_disk(overlay, &(FileRequest){.operation = FILE_CLOSE, .descriptor = descriptor});
    return read.result;
}

/* The open file, if it allows the transfer, which a descriptor with the `excluded` access does not. */
static int find_for_transfer(Overlay *overlay, const FileRequest *call, int excluded, OpenFile **file)
{
    if (!(*file = overlay_open_file(overlay, call->descriptor)) || ((*file)->flags & O_ACCMODE) == excluded)
        return -EBADF;
    if (call->offset >= 0 && (S_ISFIFO((*file)->inode->stat.mode) || (*file)->pipe))
        return -ESPIPE;
    return inode_is_directory((*file)->inode) ? -EISDIR : 0;
}

int64_t overlay_read(Overlay *overlay, FileRequest *call)
{
    OpenFile *file;
    int64_t count = find_for_transfer(overlay, call, O_WRONLY, &file);
    if (count < 0)
        return count;
    Inode *inode = file->inode;
    int64_t offset = call->offset < 0 ? file->position : call->offset;
    if (file->socket) {
        sim_refuse(overlay->world, "a read of a socket through fs cannot be simulated. Read it as a stream");
        return -EAGAIN;
    }
    if (file->pipe)
        return pipe_read(overlay->world, file->pipe, call->data, call->length);
    if (inode->device != DEVICE_NONE)
        return read_device(overlay, inode->device, call);
    if (!inode->is_loaded && inode->stat.size > LARGEST_CACHED)
        count = read_from_disk(overlay, inode, call, offset);
    else if ((count = overlay_load(overlay, inode)) == 0)
        count = copy_out(call, inode->data.data, inode->data.length, offset);
    if (count > 0 && call->offset < 0)
        file->position += count;
    return count;
}

static int64_t write_device(Overlay *overlay, Device device, const FileRequest *call)
{
    int status = device == DEVICE_FULL ? -ENOSPC : 0;
    Loop *loop = overlay->world->loop;
    bool prints = device == DEVICE_OUTPUT || device == DEVICE_ERROR;
    if (prints && process_is_first(sim_process(overlay->world))) {
        status = loop_write(loop, (int)device, call->data, call->length);
    } else if (prints) {
        if (loop && loop->observer)
            loop->observer->output(loop, (int)device, call->data, call->length, false);
        status = sim_write_outside(overlay->world, (int)device, call->data, call->length);
    }
    return status < 0 ? status : (int64_t)call->length;
}

int64_t overlay_write(Overlay *overlay, FileRequest *call)
{
    OpenFile *file;
    int status = find_for_transfer(overlay, call, O_RDONLY, &file);
    if (status < 0 || call->length == 0)
        return status;
    Inode *inode = file->inode;
    if (file->socket) {
        ssize_t sent = overlay->world->network->write(file->socket, &(struct iovec){call->data, call->length}, 1);
        return sent < 0 ? sent : (int64_t)call->length;
    }
    if (file->pipe)
        return pipe_write(overlay->world, file->pipe, call->data, call->length);
    if (inode->device != DEVICE_NONE)
        return write_device(overlay, inode->device, call);
    status = file->next_error;
    file->next_error = 0;
    if (status < 0)
        return status;
    /* On Linux, a file that is open for appending is appended to whatever the offset. */
    int64_t size = inode->stat.size, length = (int64_t)call->length;
    int64_t offset = file->flags & O_APPEND ? size : call->offset < 0 ? file->position : call->offset;
    if (offset > MOST_BYTES)
        return refuse_size(overlay);
    if ((status = resize(overlay, inode, offset + length > size ? offset + length : size)) < 0)
        return status;
    memcpy(inode->data.data + offset, call->data, length);
    if (call->offset < 0)
        file->position = offset + length;
    return length;
}

/* --- Metadata --- */

/* libuv keeps whole microseconds, and takes infinity for now and NaN for no change. */
static void set_time(const Overlay *overlay, FileTime *time, double seconds)
{
    if (isinf(seconds))
        *time = overlay_now(overlay);
    else if (fabs(seconds) < 0x1p62)
        *time = (FileTime){(int64_t)floor(seconds), (int64_t)((seconds - floor(seconds)) * 1e9) / 1000 * 1000};
}

static int set_owner(const Overlay *overlay, FileStat *stat, const int64_t owner[2])
{
    int64_t user = (uint32_t)owner[0] == UINT32_MAX ? stat->user : owner[0];
    int64_t group = (uint32_t)owner[1] == UINT32_MAX ? stat->group : owner[1];
    if (overlay->user != 0 && (user != stat->user || (group != stat->group && group != overlay->group)))
        return -EPERM;
    stat->user = user;
    stat->group = group;
    return 0;
}

static int change_metadata(Overlay *overlay, Inode *inode, const FileRequest *call)
{
    FileStat *stat = &inode->stat;
    if (overlay->user != 0 && overlay->user != stat->user)
        return -EPERM;
    if (call->operation == FILE_SET_TIMES) {
        set_time(overlay, &stat->accessed, call->times[0]);
        set_time(overlay, &stat->modified, call->times[1]);
    } else if (call->operation == FILE_SET_MODE) {
        stat->mode = (stat->mode & S_IFMT) | (call->mode & 07777);
    } else if (set_owner(overlay, stat, call->owner) < 0) {
        return -EPERM;
    }
    inode->has_own_mode |= call->operation != FILE_SET_TIMES;
    stat->changed = overlay_now(overlay);
    watches_tell_change(overlay, inode, IN_ATTRIB);
    return 0;
}

/* A real disk's figures change from one run to the next. */
static void describe_volume(const Overlay *overlay, FileVolume *volume)
{
    enum { EXT4 = 0xef53, BLOCK = 4096, BLOCKS = 1 << 24, FILES = 1 << 22 };
    int64_t free_blocks = BLOCKS / 2 - overlay->written / BLOCK;
    *volume = (FileVolume){EXT4, BLOCK, BLOCK, BLOCKS, free_blocks, free_blocks, FILES, FILES / 2};
}

int overlay_use_metadata(Overlay *overlay, FileRequest *call)
{
    Place place;
    OpenFile *file = call->path ? NULL : overlay_open_file(overlay, call->descriptor);
    int status = file ? 0 : -EBADF;
    if (call->path)
        status = overlay_find(overlay, call->path, call->no_follow ? FOLLOW_BEFORE_SLASH : FOLLOW_ALWAYS, &place);
    if (status < 0)
        return status;
    Inode *inode = file ? file->inode : place.inode;
    switch (call->operation) {
    case FILE_STAT:
        call->stat = inode->stat;
        return 0;
    case FILE_STAT_VOLUME:
        describe_volume(overlay, &call->volume);
        return 0;
    case FILE_ACCESS:
        return overlay_check_access(overlay, inode, call->mode);
    case FILE_SYNC:
    case FILE_SYNC_DATA:
        return inode->device == DEVICE_NONE ? 0 : -EINVAL;
    default:
        return change_metadata(overlay, inode, call);
    }
}
