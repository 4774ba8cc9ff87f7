#include "trace/own_files.h"

#include <fcntl.h>

#include "loop/loop.h"

typedef struct Watch {
    OwnFiles *files;
    const WorldFiles *original;
    WorldFiles watched;
} Watch;

static const PartType watch_type = {.size = sizeof(Watch)};

void own_files_init(OwnFiles *files, const char *output)
{
    files->output_exists = stat(output, &files->output) == 0 && S_ISREG(files->output.st_mode);
}

bool own_files_is_output(const OwnFiles *files, const char *path)
{
    struct stat file;
    return files->output_exists && path && stat(path, &file) == 0 && file.st_dev == files->output.st_dev &&
           file.st_ino == files->output.st_ino;
}

static const WorldFiles *check(World *world, const FileRequest *request)
{
    const Watch *watch = parts_get(&world->parts, &watch_type);
    bool reads = request->operation == FILE_READ_WHOLE || request->operation == FILE_COPY ||
                 (request->operation == FILE_OPEN && (request->flags & O_ACCMODE) != O_WRONLY);
    if (reads && own_files_is_output(watch->files, request->path)) {
        atomic_store(&watch->files->output_is_own, true);
        loop_abort(world->loop, END_REFUSED, 2, OWN_FILE_REFUSAL, request->path);
    }
    return watch->original;
}

static void run(World *world, FileRequest *request)
{
    check(world, request)->run(world, request);
}

static int submit(World *world, FileRequest *request)
{
    return check(world, request)->submit(world, request);
}

void own_files_watch(OwnFiles *files, World *world)
{
    Watch *watch = files->output_exists ? parts_get(&world->parts, &watch_type) : NULL;
    if (watch) {
        *watch = (Watch){files, world->files, *world->files};
        watch->watched.run = run;
        watch->watched.submit = submit;
        world->files = &watch->watched;
    }
}
