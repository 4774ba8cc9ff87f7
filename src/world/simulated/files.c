/* Simulated file requests: jobs that act on the overlay, with a step for each system call that another job could tell.
 */
#include "world/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "schedule/schedule.h"
#include "world/simulated/footprint.h"
#include "world/simulated/simulated.h"

typedef struct FileJob {
    SimJob job;
    World *world;
    Overlay *overlay;
    FileRequest *request;
    Footprint footprint;
    int copy_source;
} FileJob;

static int64_t system_call(void *data, FileRequest *call)
{
    Overlay *overlay = data;
    switch (call->operation) {
    case FILE_OPEN:
        return overlay_open(overlay, call);
    case FILE_CLOSE:
        return overlay_close(overlay, call);
    case FILE_READ:
        return overlay_read(overlay, call);
    case FILE_WRITE:
        return overlay_write(overlay, call);
    case FILE_TRUNCATE:
        return overlay_truncate(overlay, call);
    case FILE_LIST:
        return overlay_list(overlay, call);
    case FILE_READ_LINK:
        return overlay_read_link(overlay, call);
    case FILE_REAL_PATH:
        return overlay_real_path(overlay, call);
    case FILE_MAKE_DIRECTORY:
        return overlay_make_directory(overlay, call);
    case FILE_MAKE_TEMPORARY:
        return overlay_make_temporary(overlay, call);
    case FILE_REMOVE_DIRECTORY:
        return overlay_remove_directory(overlay, call);
    case FILE_UNLINK:
        return overlay_unlink(overlay, call);
    case FILE_RENAME:
        return overlay_rename(overlay, call);
    case FILE_LINK:
        return overlay_link(overlay, call);
    case FILE_SYMLINK:
        return overlay_symlink(overlay, call);
    default:
        return overlay_use_metadata(overlay, call);
    }
}

/* --- A copy takes two steps, as libuv's does: the destination is empty between them. --- */

/* Returns 1 if there is something to copy. `stat` is then the source's. */
static int begin_copy(FileJob *job)
{
    Overlay *overlay = job->overlay;
    FileRequest *request = job->request;
    request->descriptor = -1;
    if ((job->copy_source = overlay_open(overlay, &(FileRequest){.path = request->path})) < 0)
        return job->copy_source;
    const Inode *source = overlay_open_file(overlay, job->copy_source)->inode;
    FileRequest call = {.path = request->destination, .mode = (int)source->stat.mode};
    call.flags = O_WRONLY | O_CREAT | (request->flags & FILE_COPY_EXCLUSIVE ? O_EXCL : 0);
    if ((request->descriptor = overlay_open(overlay, &call)) < 0)
        return request->descriptor;
    if (overlay_open_file(overlay, request->descriptor)->inode == source)
        return 0;
    request->stat = source->stat;
    call = (FileRequest){.operation = FILE_SET_MODE, .descriptor = request->descriptor, .mode = call.mode};
    int status = overlay_truncate(overlay, &call);
    if (status < 0 || (status = overlay_use_metadata(overlay, &call)) < 0)
        return status;
    return request->flags & FILE_COPY_MUST_CLONE ? -ENOTSUP : 1;
}

static int64_t copy_bytes(FileJob *job)
{
    char buffer[64 * 1024];
    for (int64_t left = job->request->stat.size; left > 0;) {
        FileRequest call = {.descriptor = job->copy_source, .data = buffer, .offset = -1};
        call.length = left < (int64_t)sizeof buffer ? (size_t)left : sizeof buffer;
        int64_t count = overlay_read(job->overlay, &call);
        call.descriptor = job->request->descriptor;
        call.length = count;
        if (count <= 0 || (count = overlay_write(job->overlay, &call)) < 0)
            return count;
        left -= count;
    }
    return 0;
}

static bool step_copy(FileJob *job)
{
    FileRequest *request = job->request;
    request->result = request->stage == FILE_NOTHING ? begin_copy(job) : copy_bytes(job);
    request->stage = FILE_WRITE;
    if (request->result > 0)
        return false;
    overlay_close(job->overlay, &(FileRequest){.descriptor = job->copy_source});
    if (overlay_close(job->overlay, request) == 0 && request->result < 0)
        overlay_unlink(job->overlay, &(FileRequest){.path = request->destination});
    return true;
}

/* --- Jobs --- */

static bool step(SimJob *sim_job)
{
    FileJob *job = CONTAINER_OF(sim_job, FileJob, job);
    job->overlay->world = job->world;
    job->footprint.generation = 0;
    if (job->request->operation == FILE_COPY)
        return step_copy(job);
    if (file_request_step(job->request, system_call, job->overlay))
        return true;
    /* Nobody else has the descriptor, so nobody can tell when it is closed. */
    return job->request->stage == FILE_CLOSE && file_request_step(job->request, system_call, job->overlay);
}

/* Whether it moves or closes a descriptor that the program holds. */
static bool changes_descriptor(const FileRequest *request)
{
    return !request->path && request->operation != FILE_NOTHING && request->operation != FILE_STAT;
}

static const Footprint *footprint_of(const SimJob *sim_job)
{
    FileJob *job = CONTAINER_OF(sim_job, FileJob, job);
    job->overlay->world = job->world;
    footprint_update(&job->footprint, job->overlay, job->request, job->copy_source);
    return &job->footprint;
}

/* This is asked anew before each of the job's steps, so only the next one counts. */
static bool conflicts(const SimJob *job, const SimJob *other)
{
    if (!job->writes && !other->writes && !changes_descriptor(CONTAINER_OF(job, FileJob, job)->request) &&
        !changes_descriptor(CONTAINER_OF(other, FileJob, job)->request))
        return false;
    return footprint_clashes(footprint_of(job), footprint_of(other));
}

static void finish(SimJob *sim_job)
{
    FileJob *job = CONTAINER_OF(sim_job, FileJob, job);
    FileRequest *request = job->request;
    bytes_free(&job->footprint.touches);
    free(job);
    request->done(request);
}

static uint64_t subject_of(Overlay *overlay, const FileRequest *request)
{
    const char *path = request->destination ? request->destination : request->path;
    const OpenFile *file = request->operation == FILE_NOTHING ? NULL : overlay_open_file(overlay, request->descriptor);
    return path ? overlay_subject(overlay, path) : file ? file->subject : 0;
}

static bool prepare(FileJob *job, World *world, FileRequest *request)
{
    *job = (FileJob){.world = world, .overlay = overlay_of(world), .request = request};
    if (!job->overlay)
        return false;
    job->job = (SimJob){.cause = request->cause,
                        .step = step,
                        .conflicts = conflicts,
                        .subject = subject_of(job->overlay, request),
                        .writes = file_request_writes(request),
                        .done = finish};
    return true;
}

static void run(World *world, FileRequest *request)
{
    FileJob job;
    if (prepare(&job, world, request))
        sim_job_run_now(world, &job.job);
    else
        request->result = -ENOMEM;
    bytes_free(&job.footprint.touches);
}

static int submit(World *world, FileRequest *request)
{
    FileJob *job = malloc(sizeof *job);
    if (!job || !prepare(job, world, request)) {
        free(job);
        return -ENOMEM;
    }
    if (request->path)
        schedule_detail(world->schedule, request->cause, file_base_name(request->path));
    sim_job_submit(world, &job->job);
    return 0;
}

static int watch(World *world, FileWatch *watch, const char *path)
{
    sim_refuse(world, "fs.watch cannot be simulated; use fs.watchFile, or run without simulation");
    return -ENOSYS;
}

const WorldFiles simulated_files = {.run = run, .submit = submit, .watch = watch};
