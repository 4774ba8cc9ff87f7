/* A process's table of descriptors. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "world/simulated/files/overlay.h"
#include "world/simulated/files/pipes.h"

static OpenFile *file_at(const SimProcess *process, int descriptor)
{
    bool is_in_table = descriptor >= 0 && (size_t)descriptor < BYTES_COUNT(&process->descriptors, OpenFile *);
    return is_in_table ? BYTES_ITEMS(&process->descriptors, OpenFile *)[descriptor] : NULL;
}

OpenFile *overlay_open_file(const Overlay *overlay, int descriptor)
{
    return file_at(sim_process(overlay->world), descriptor);
}

static int put(Overlay *overlay, SimProcess *process, int descriptor, OpenFile *file)
{
    if (!file)
        return -EBADF;
    while ((size_t)descriptor >= BYTES_COUNT(&process->descriptors, OpenFile *)) {
        if (!bytes_append(&process->descriptors, (void *)&(OpenFile *){NULL}, sizeof(OpenFile *)))
            return -ENOMEM;
    }
    BYTES_ITEMS(&process->descriptors, OpenFile *)[descriptor] = file;
    file->descriptors++;
    overlay->generation++;
    return descriptor;
}

static int put_lowest(Overlay *overlay, OpenFile *file, int least)
{
    SimProcess *process = sim_process(overlay->world);
    int descriptor = process->first_free > least ? process->first_free : least;
    while (file_at(process, descriptor))
        descriptor++;
    process->first_free = descriptor;
    return put(overlay, process, descriptor, file);
}

int overlay_add_descriptor(Overlay *overlay, OpenFile file, int least)
{
    OpenFile *copy = file.inode ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return -ENOMEM;
    *copy = file;
    int descriptor = put_lowest(overlay, copy, least);
    if (descriptor < 0)
        free(copy);
    else
        file.inode->opens++;
    return descriptor;
}

int overlay_open_pipe(Overlay *overlay, PipeEnd *pipe)
{
    OpenFile file = {overlay_new_device(overlay, DEVICE_PIPE), pipe, .flags = O_RDWR};
    int descriptor = overlay_add_descriptor(overlay, file, FIRST_DESCRIPTOR);
    if (descriptor < 0)
        pipe_close(overlay->world, pipe);
    return descriptor;
}

int overlay_duplicate(Overlay *overlay, int descriptor)
{
    return put_lowest(overlay, overlay_open_file(overlay, descriptor), FIRST_DESCRIPTOR);
}

int overlay_pass_on(Overlay *overlay, int descriptor, SimProcess *child, int number)
{
    int status = put(overlay, child, number, overlay_open_file(overlay, descriptor));
    return status < 0 ? status : 0;
}

int overlay_close(Overlay *overlay, FileRequest *call)
{
    SimProcess *process = sim_process(overlay->world);
    OpenFile *file = file_at(process, call->descriptor);
    if (!file)
        return -EBADF;
    BYTES_ITEMS(&process->descriptors, OpenFile *)[call->descriptor] = NULL;
    overlay->generation++;
    if (call->descriptor < process->first_free)
        process->first_free = call->descriptor;
    if (--file->descriptors > 0)
        return 0;
    if (file->pipe)
        pipe_close(overlay->world, file->pipe);
    if (file->socket)
        overlay->world->network->close(file->socket, false);
    file->inode->opens--;
    overlay_release(overlay, file->inode);
    free(file);
    return 0;
}

void overlay_close_all(Overlay *overlay)
{
    const Bytes *table = &sim_process(overlay->world)->descriptors;
    for (int descriptor = 0; (size_t)descriptor < BYTES_COUNT(table, OpenFile *); descriptor++)
        overlay_close(overlay, &(FileRequest){.descriptor = descriptor});
}
