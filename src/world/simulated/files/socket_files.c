#include "world/simulated/files/socket_files.h"

#include <errno.h>
#include <fcntl.h>

#include "world/simulated/files/overlay.h"

int64_t socket_file_create(World *world, const char *path)
{
    FileRequest call = {.operation = FILE_OPEN, .name = "bind", .path = path, .flags = O_CREAT | O_EXCL, .mode = 0777};
    world->files->run(world, &call);
    if (call.result < 0)
        return call.result == -EEXIST ? -EADDRINUSE : call.result == -ENOENT ? -EACCES : call.result;
    Overlay *overlay = overlay_of(world);
    call.descriptor = (int)call.result;
    FileStat *stat = &overlay_open_file(overlay, call.descriptor)->inode->stat;
    stat->mode = (stat->mode & ~S_IFMT) | S_IFSOCK;
    int64_t number = stat->inode;
    overlay_close(overlay, &call);
    return number;
}

int64_t socket_file_find(World *world, const char *path)
{
    FileRequest call = {.operation = FILE_STAT, .name = "connect", .path = path};
    world->files->run(world, &call);
    return call.result < 0 ? call.result : S_ISSOCK(call.stat.mode) ? call.stat.inode : -ECONNREFUSED;
}

void socket_file_remove(World *world, const char *path)
{
    world->files->run(world, &(FileRequest){.operation = FILE_UNLINK, .name = "close", .path = path});
}
