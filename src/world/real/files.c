/* Real files: libuv's synchronous calls, made on the calling thread or on one of the pool's. */
#include "world/files.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "loop/loop.h"
#include "world/real/files.h"
#include "world/real/real.h"

static FileTime file_time(uv_timespec_t time)
{
    return (FileTime){time.tv_sec, time.tv_nsec};
}

static int stat_file(uv_fs_t *fs, FileRequest *call)
{
    int result = !call->path       ? uv_fs_fstat(NULL, fs, call->descriptor, NULL)
                 : call->no_follow ? uv_fs_lstat(NULL, fs, call->path, NULL)
                                   : uv_fs_stat(NULL, fs, call->path, NULL);
    if (result < 0)
        return result;
    const uv_stat_t *stat = &fs->statbuf;
    call->stat = (FileStat){.device = stat->st_dev,
                            .mode = stat->st_mode,
                            .links = stat->st_nlink,
                            .user = stat->st_uid,
                            .group = stat->st_gid,
                            .special_device = stat->st_rdev,
                            .block_size = stat->st_blksize,
                            .inode = stat->st_ino,
                            .size = stat->st_size,
                            .blocks = stat->st_blocks,
                            .accessed = file_time(stat->st_atim),
                            .modified = file_time(stat->st_mtim),
                            .changed = file_time(stat->st_ctim),
                            .born = file_time(stat->st_birthtim)};
    return 0;
}

static int stat_volume(uv_fs_t *fs, FileRequest *call)
{
    int result = uv_fs_statfs(NULL, fs, call->path, NULL);
    if (result < 0)
        return result;
    const uv_statfs_t *stat = fs->ptr;
    call->volume = (FileVolume){stat->f_type,  stat->f_bsize,  stat->f_frsize, stat->f_blocks,
                                stat->f_bfree, stat->f_bavail, stat->f_files,  stat->f_ffree};
    return 0;
}

static int list_directory(uv_fs_t *fs, FileRequest *call)
{
    int result = uv_fs_scandir(NULL, fs, call->path, 0, NULL);
    if (result < 0)
        return result;
    for (uv_dirent_t entry; uv_fs_scandir_next(fs, &entry) == 0;) {
        bytes_append(&call->output, &(char){(char)entry.type}, 1);
        bytes_append(&call->output, entry.name, strlen(entry.name) + 1);
    }
    return call->output.failed ? -ENOMEM : 0;
}

static int give_text(FileRequest *call, int result, const char *text)
{
    if (result < 0)
        return result;
    return bytes_append_text(&call->output, text) ? 0 : -ENOMEM;
}

static int dispatch(uv_fs_t *fs, FileRequest *call)
{
    const char *path = call->path;
    int descriptor = call->descriptor, result;
    uv_buf_t buffer = {.base = call->data, .len = call->length};
    switch (call->operation) {
    case FILE_OPEN:
        return uv_fs_open(NULL, fs, path, call->flags, call->mode, NULL);
    case FILE_CLOSE:
        return uv_fs_close(NULL, fs, descriptor, NULL);
    case FILE_READ:
        return uv_fs_read(NULL, fs, descriptor, &buffer, 1, call->offset, NULL);
    case FILE_WRITE:
        return uv_fs_write(NULL, fs, descriptor, &buffer, 1, call->offset, NULL);
    case FILE_STAT:
        return stat_file(fs, call);
    case FILE_STAT_VOLUME:
        return stat_volume(fs, call);
    case FILE_ACCESS:
        return uv_fs_access(NULL, fs, path, call->mode, NULL);
    case FILE_LIST:
        return list_directory(fs, call);
    case FILE_READ_LINK:
        result = uv_fs_readlink(NULL, fs, path, NULL);
        return give_text(call, result, fs->ptr);
    case FILE_REAL_PATH:
        result = uv_fs_realpath(NULL, fs, path, NULL);
        return give_text(call, result, fs->ptr);
    case FILE_MAKE_DIRECTORY:
        return uv_fs_mkdir(NULL, fs, path, call->mode, NULL);
    case FILE_MAKE_TEMPORARY:
        result = uv_fs_mkdtemp(NULL, fs, path, NULL);
        return give_text(call, result, fs->path);
    case FILE_REMOVE_DIRECTORY:
        return uv_fs_rmdir(NULL, fs, path, NULL);
    case FILE_UNLINK:
        return uv_fs_unlink(NULL, fs, path, NULL);
    case FILE_RENAME:
        return uv_fs_rename(NULL, fs, path, call->destination, NULL);
    case FILE_LINK:
        return uv_fs_link(NULL, fs, path, call->destination, NULL);
    case FILE_SYMLINK:
        return uv_fs_symlink(NULL, fs, path, call->destination, 0, NULL);
    case FILE_COPY:
        return uv_fs_copyfile(NULL, fs, path, call->destination, call->flags, NULL);
    case FILE_TRUNCATE:
        return uv_fs_ftruncate(NULL, fs, descriptor, call->offset, NULL);
    case FILE_SYNC:
        return uv_fs_fsync(NULL, fs, descriptor, NULL);
    case FILE_SYNC_DATA:
        return uv_fs_fdatasync(NULL, fs, descriptor, NULL);
    case FILE_SET_MODE:
        return path ? uv_fs_chmod(NULL, fs, path, call->mode, NULL)
                    : uv_fs_fchmod(NULL, fs, descriptor, call->mode, NULL);
    case FILE_SET_OWNER:
        if (!path)
            return uv_fs_fchown(NULL, fs, descriptor, call->owner[0], call->owner[1], NULL);
        return (call->no_follow ? uv_fs_lchown : uv_fs_chown)(NULL, fs, path, call->owner[0], call->owner[1], NULL);
    case FILE_SET_TIMES:
        if (!path)
            return uv_fs_futime(NULL, fs, descriptor, call->times[0], call->times[1], NULL);
        return (call->no_follow ? uv_fs_lutime : uv_fs_utime)(NULL, fs, path, call->times[0], call->times[1], NULL);
    default:
        return -ENOSYS;
    }
}

static int64_t system_call(void *data, FileRequest *call)
{
    uv_fs_t fs = {0};
    int result = dispatch(&fs, call);
    uv_fs_req_cleanup(&fs);
    return result;
}

/* --- Requests --- */

typedef struct RealFiles {
    Table descriptors; /* Those that are open. They close with the world, since the process may go on. */
    bool leaves_them_open;
    atomic_size_t changes_under_way;
} RealFiles;

static void free_files(void *part)
{
    Table *open = &((RealFiles *)part)->descriptors;
    for (size_t i = 0; i < open->capacity; i++) {
        if (open->entries[i].key)
            system_call(NULL, &(FileRequest){.operation = FILE_CLOSE, .descriptor = (int)open->entries[i].key});
    }
    table_free(open);
}

static const PartType files_part = {.size = sizeof(RealFiles), .free = free_files};

static bool begin(World *world, FileRequest *request)
{
    RealFiles *files = request->keeper = parts_get(&world->parts, &files_part);
    if (!files)
        return false;
    files->leaves_them_open = world->loop && world->loop->setup->leaves_files_open;
    if (request->operation == FILE_CLOSE && request->descriptor > STDERR_FILENO)
        table_remove(&files->descriptors, request->descriptor);
    /* Another process may be watching the file, and the file may be standard output by another name. */
    real_flush(world);
    if (file_request_writes(request))
        files->changes_under_way++;
    return true;
}

static void leave(const FileRequest *request)
{
    if (file_request_writes(request))
        ((RealFiles *)request->keeper)->changes_under_way--;
}

static void perform(WorldWork *work)
{
    FileRequest *request = CONTAINER_OF(work, FileRequest, work);
    while (!file_request_step(request, system_call, NULL))
        continue;
    leave(request);
}

static void note_descriptor(const FileRequest *request)
{
    bool is_left_open = request->operation == FILE_READ_WHOLE && request->path && request->result == 1;
    int64_t descriptor = is_left_open ? request->descriptor : request->operation == FILE_OPEN ? request->result : -1;
    RealFiles *files = request->keeper;
    if (descriptor > STDERR_FILENO && !files->leaves_them_open)
        table_put(&files->descriptors, descriptor);
}

static void deliver(WorldWork *work)
{
    FileRequest *request = CONTAINER_OF(work, FileRequest, work);
    note_descriptor(request);
    request->done(request);
}

static void run(World *world, FileRequest *request)
{
    if (!begin(world, request)) {
        request->result = -ENOMEM;
        return;
    }
    perform(&request->work);
    note_descriptor(request);
}

static int submit(World *world, FileRequest *request)
{
    if (!begin(world, request))
        return -ENOMEM;
    request->work = (WorldWork){.cause = request->cause, .run = perform, .done = deliver};
    int status = world->core->work(world, &request->work);
    if (status < 0)
        leave(request);
    return status;
}

void real_files_finish(World *world)
{
    for (RealFiles *files = parts_get(&world->parts, &files_part); files && files->changes_under_way > 0;)
        uv_sleep(1);
}

/* --- Watches --- */

static void on_change(uv_fs_event_t *handle, const char *name, int events, int status)
{
    FileWatch *watch = handle->data;
    watch->changed(watch, name ? name : "", events & UV_RENAME);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void unwatch(FileWatch *watch)
{
    uv_close(watch->handle, free_handle);
}

static int watch(World *world, FileWatch *watch, const char *path)
{
    uv_loop_t *uv = real_uv(world);
    uv_fs_event_t *handle = watch->handle = uv ? malloc(sizeof *handle) : NULL;
    if (!handle)
        return -errno;
    real_flush(world);
    uv_fs_event_init(uv, handle);
    handle->data = watch;
    int status = uv_fs_event_start(handle, on_change, path, 0);
    if (status < 0)
        unwatch(watch);
    return status;
}

const WorldFiles real_files = {.run = run, .submit = submit, .watch = watch, .unwatch = unwatch};
