/* Simulated file requests: operations that act on the overlay, with a step for each system call that another operation
 * could tell.
 */
#include "world/files.h"
#include "schedule/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "loop/loop.h"
#include "world/simulated/faults.h"
#include "world/simulated/files/footprint.h"
#include "world/simulated/files/pipes.h"
#include "world/simulated/files/watches.h"
#include "world/simulated/simulated.h"

typedef struct FileWork {
    SimWork work;
    World *world;
    Overlay *overlay;
    FileRequest *request;
    Footprint footprint;
    int copy_source;
    bool starts_watch;
    /* While the program's buffer can still matter: for a read, what it held at the start. */
    bool watches_buffer;
    uint8_t *before;
} FileWork;

static int64_t call_overlay(Overlay *overlay, FileRequest *call)
{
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

/* --- Faults --- */

static int fault_sites(Overlay *overlay, const FileRequest *call)
{
    const OpenFile *file = overlay_open_file(overlay, call->descriptor);
    bool is_on_disk = file && S_ISREG(file->inode->stat.mode);
    Place place;
    switch (call->operation) {
    case FILE_OPEN:
        return FAULT_AT_OPEN |
               (call->flags & O_CREAT && overlay_walk(overlay, call->path, FOLLOW_ALWAYS, &place, NULL) == 0 &&
                        !place.inode
                    ? FAULT_AT_CREATE
                    : 0);
    case FILE_LIST:
        return FAULT_AT_OPEN | FAULT_AT_DISK;
    case FILE_MAKE_DIRECTORY:
    case FILE_MAKE_TEMPORARY:
    case FILE_LINK:
    case FILE_SYMLINK:
        return overlay_walk(overlay, call->destination ? call->destination : call->path, FOLLOW_NEVER, &place, NULL) ==
                           0 &&
                       !place.inode
                   ? FAULT_AT_CREATE
                   : 0;
    case FILE_WRITE:
        return is_on_disk && call->length ? FAULT_AT_WRITE : 0;
    case FILE_SYNC:
    case FILE_SYNC_DATA:
        return file && file->inode->device == DEVICE_NONE ? FAULT_AT_WRITE : 0;
    case FILE_READ:
    case FILE_TRUNCATE:
        return is_on_disk ? FAULT_AT_DISK : 0;
    case FILE_RENAME:
    case FILE_UNLINK:
    case FILE_REMOVE_DIRECTORY:
        return FAULT_AT_DISK;
    default:
        return 0;
    }
}

static int64_t system_call(void *data, FileRequest *call)
{
    FileWork *work = data;
    if (call->operation == FILE_READ)
        journal_note(work->world, "data", work->request->done ? work->work.cause : 0);
    Overlay *overlay = work->overlay;
    overlay->world = work->world;
    if (!work->request->done)
        return call_overlay(overlay, call);
    int sites = sim_options(work->world)->bounds.faults ? fault_sites(overlay, call) : 0;
    Fault fault =
        sim_fault(work->world, work->request->cause, sites, call->operation == FILE_WRITE && call->length > 1);
    if (!fault.is_partial)
        return fault.error ? fault.error : call_overlay(overlay, call);
    FileRequest half = *call;
    half.length /= 2;
    int64_t count = overlay_write(overlay, &half);
    overlay_open_file(overlay, call->descriptor)->next_error = fault.error;
    return count;
}

/* --- A copy takes two steps, as libuv's does: the destination is empty between them. --- */

/* Returns 1 if there is something to copy. `stat` is then the source's. */
static int begin_copy(FileWork *work)
{
    Overlay *overlay = work->overlay;
    FileRequest *request = work->request;
    request->descriptor = -1;
    if ((work->copy_source = (int)system_call(work, &(FileRequest){FILE_OPEN, request->path})) < 0)
        return work->copy_source;
    const Inode *source = overlay_open_file(overlay, work->copy_source)->inode;
    FileRequest call = {FILE_OPEN, request->destination, .mode = (int)source->stat.mode};
    call.flags = O_WRONLY | O_CREAT | (request->flags & FILE_COPY_EXCLUSIVE ? O_EXCL : 0);
    if ((request->descriptor = (int)system_call(work, &call)) < 0)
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

static int64_t copy_bytes(FileWork *work)
{
    char buffer[64 * 1024];
    for (int64_t left = work->request->stat.size; left > 0;) {
        FileRequest call = {.descriptor = work->copy_source, .data = buffer, .offset = -1};
        call.length = left < (int64_t)sizeof buffer ? (size_t)left : sizeof buffer;
        int64_t count = overlay_read(work->overlay, &call);
        call.descriptor = work->request->descriptor;
        call.length = count;
        call.operation = FILE_WRITE;
        if (count <= 0 || (count = system_call(work, &call)) < 0)
            return count;
        left -= count;
    }
    return 0;
}

static bool step_copy(FileWork *work)
{
    FileRequest *request = work->request;
    request->result = request->stage == FILE_NOTHING ? begin_copy(work) : copy_bytes(work);
    request->stage = FILE_WRITE;
    if (request->result > 0)
        return false;
    overlay_close(work->overlay, &(FileRequest){.descriptor = work->copy_source});
    if (overlay_close(work->overlay, request) == 0 && request->result < 0)
        overlay_unlink(work->overlay, &(FileRequest){.path = request->destination});
    return true;
}

/* --- The program's buffer. The kernel uses it at any time before the callback, and the program may change it. --- */

/* CHOICE: a write takes the bytes that the buffer had at the call, or those that it has now. */
static void take_changed_buffer(FileWork *work)
{
    FileRequest *request = work->request;
    const uint8_t *now = request->lent(request);
    if (!now || memcmp(now, request->data, request->length) == 0)
        return;
    work->watches_buffer = false;
    if (schedule_ask(work->world->schedule, "changed", request->cause, 0))
        memcpy(request->data, now, request->length);
}

/* CHOICE: a read fills the buffer after the program's changes to it, or before them. */
static void keep_changes(FileWork *work, const uint8_t *now, size_t count)
{
    uint8_t *data = work->request->data;
    bool matters = false;
    for (size_t i = 0; i < count; i++)
        matters |= now[i] != work->before[i] && now[i] != data[i];
    if (!matters || !schedule_ask(work->world->schedule, "filled", work->request->cause, 0))
        return;
    for (size_t i = 0; i < count; i++)
        data[i] = now[i] != work->before[i] ? now[i] : data[i];
}

static bool step(SimWork *sim_work);

/* CHOICE: another read into the same memory lands after this one's callback, or before it. */
static void take_other_reads(FileWork *work, const uint8_t *start, size_t count)
{
    for (SimWork *each = NULL; (each = sim_work_next_started(work->world, each));) {
        FileWork *other = each->step == step ? CONTAINER_OF(each, FileWork, work) : NULL;
        const uint8_t *other_start = other && other->before ? other->request->lent(other->request) : NULL;
        if (!other_start || other_start >= start + count || other_start + other->request->length <= start ||
            !schedule_ask(work->world->schedule, "shared", work->request->cause, other->request->cause))
            continue;
        sim_work_complete(work->world, each);
        for (int64_t i = 0; i < other->request->result; i++) {
            if (other_start + i >= start && other_start + i < start + count)
                ((uint8_t *)work->request->data)[other_start + i - start] = ((uint8_t *)other->request->data)[i];
        }
    }
}

static void watch_buffer(FileWork *work)
{
    FileRequest *request = work->request;
    const uint8_t *now = request->lent && schedule_is_steered(work->world->schedule) ? request->lent(request) : NULL;
    work->watches_buffer = now && request->operation != FILE_READ;
    if (now && request->operation == FILE_READ && (work->before = malloc(request->length + 1)))
        memcpy(work->before, now, request->length);
}

/* --- Operations --- */

static bool step(SimWork *sim_work)
{
    FileWork *work = CONTAINER_OF(sim_work, FileWork, work);
    if (work->watches_buffer)
        take_changed_buffer(work);
    work->overlay->world = work->world;
    work->footprint.generation = 0;
    if (work->request->operation == FILE_COPY)
        return step_copy(work);
    if (file_request_step(work->request, system_call, work))
        return true;
    /* Nobody else has the descriptor, so nobody can tell when it is closed. */
    return work->request->stage == FILE_CLOSE && file_request_step(work->request, system_call, work);
}

/* Whether it moves or closes a descriptor that the program holds. */
static bool changes_descriptor(const FileRequest *request)
{
    return !request->path && request->operation != FILE_NOTHING && request->operation != FILE_STAT;
}

static const Footprint *footprint_of(const SimWork *sim_work)
{
    FileWork *work = CONTAINER_OF(sim_work, FileWork, work);
    work->overlay->world = work->world;
    footprint_update(&work->footprint, work->overlay, work->request, work->copy_source);
    return &work->footprint;
}

static bool is_watched(Overlay *overlay, const char *path, Following following)
{
    Place place;
    return path && overlay_walk(overlay, path, following, &place, NULL) == 0 &&
           (place.directory->watches || watches_see(place.inode));
}

/* Whether a watcher may hear of it. */
static bool shows(SimWork *sim_work)
{
    FileWork *work = CONTAINER_OF(sim_work, FileWork, work);
    Overlay *overlay = work->overlay;
    if (!overlay->has_watches || !sim_work->writes)
        return work->starts_watch;
    World *caller = overlay->world;
    overlay->world = work->world;
    const FileRequest *request = work->request;
    const OpenFile *file =
        request->path && request->stage == FILE_NOTHING ? NULL : overlay_open_file(overlay, request->descriptor);
    bool is_seen = file ? watches_see(file->inode)
                        : is_watched(overlay, request->path, FOLLOW_NEVER) ||
                              is_watched(overlay, request->path, FOLLOW_ALWAYS) ||
                              is_watched(overlay, request->destination, FOLLOW_NEVER);
    overlay->world = caller;
    return is_seen;
}

/* This is asked anew before each of the operation's steps, so only the next one counts. */
static bool conflicts(const SimWork *work, const SimWork *other)
{
    if (shows((SimWork *)work) && shows((SimWork *)other))
        return true;
    if (!work->writes && !other->writes && !changes_descriptor(CONTAINER_OF(work, FileWork, work)->request) &&
        !changes_descriptor(CONTAINER_OF(other, FileWork, work)->request))
        return false;
    return footprint_clashes(footprint_of(work), footprint_of(other));
}

static bool waits_for_pipe(SimWork *sim_work)
{
    FileWork *work = CONTAINER_OF(sim_work, FileWork, work);
    const FileRequest *request = work->request;
    bool reads_next = request->operation == FILE_READ
                          ? request->length && request->offset < 0
                          : request->stage == FILE_READ || (request->stage == FILE_NOTHING && !request->path);
    World *caller = work->overlay->world;
    work->overlay->world = work->world;
    const OpenFile *file = reads_next ? overlay_open_file(work->overlay, request->descriptor) : NULL;
    work->overlay->world = caller;
    return file && file->pipe && pipe_keeps_waiting(file->pipe);
}

static void finish(SimWork *sim_work)
{
    FileWork *work = CONTAINER_OF(sim_work, FileWork, work);
    FileRequest *request = work->request;
    const uint8_t *now = work->before && request->result > 0 ? request->lent(request) : NULL;
    if (now && !work->world->loop->stopped) {
        keep_changes(work, now, (size_t)request->result);
        take_other_reads(work, now, (size_t)request->result);
    }
    bytes_free(&work->footprint.touches);
    free(work->before);
    free(work);
    request->done(request);
}

static uint64_t subject_of(Overlay *overlay, const FileRequest *request)
{
    const char *path = request->destination ? request->destination : request->path;
    const OpenFile *file = request->operation == FILE_NOTHING ? NULL : overlay_open_file(overlay, request->descriptor);
    return path ? overlay_subject(overlay, path) : file ? file->subject : 0;
}

static void describe(SimWork *sim_work)
{
    const FileWork *work = CONTAINER_OF(sim_work, FileWork, work);
    const FileRequest *request = work->request;
    Names *names = &work->world->schedule->names;
    Description *description = names_description(names, sim_work->cause);
    if (!description || description->operand || request->operation == FILE_NOTHING)
        return;
    if (!request->done)
        description->title = names_text(names, "a synchronous %s", request->name ? request->name : "call");
    work->overlay->world = work->world;
    const OpenFile *file = request->path ? NULL : overlay_open_file(work->overlay, request->descriptor);
    const char *path = request->path ? request->path : file ? file->path : NULL;
    description->path = path ? names_text(names, "%s", path) : NULL;
    if (request->destination && path)
        description->operand =
            names_text(names, "of %s to %s", file_base_name(path), file_base_name(request->destination));
    else if (path)
        description->operand = names_text(names, "of %s", *file_base_name(path) ? file_base_name(path) : path);
    else if (request->descriptor == STDIN_FILENO)
        description->operand = "of standard input";
}

static bool is_loading(const FileRequest *request)
{
    const char *path = request->path;
    return path && !file_request_writes(request) &&
           (request->operation == FILE_REAL_PATH || strstr(path, "/node_modules") ||
            strcmp(file_base_name(path), "package.json") == 0 || sim_names_script(path));
}

static bool prepare(FileWork *work, World *world, FileRequest *request)
{
    *work = (FileWork){.world = world, .overlay = overlay_of(world), .request = request};
    if (!work->overlay)
        return false;
    if (request->path)
        sim_note_path(world, request->path);
    work->work = (SimWork){.cause = request->cause,
                           .step = step,
                           .conflicts = conflicts,
                           .subject = subject_of(work->overlay, request),
                           .writes = file_request_writes(request),
                           .is_loading = is_loading(request),
                           .shows = shows,
                           .describe = describe,
                           .done = finish};
    return true;
}

static void run_now(World *world, FileRequest *request, bool starts_watch)
{
    FileWork work;
    if (!prepare(&work, world, request)) {
        request->result = -ENOMEM;
        return;
    }
    work.starts_watch = starts_watch;
    const OpenFile *file = request->path ? NULL : overlay_open_file(work.overlay, request->descriptor);
    Names *names = &world->schedule->names;
    const char *path = request->path ? request->path : file ? file->path : NULL;
    if (names->describes)
        work.work.title = names_text(names, "a synchronous %s%s%s", request->name ? request->name : "call",
                                     path ? " of " : "", path ? file_base_name(path) : "");
    /* A call on a pipe may block, which a step may not. */
    if (!file || !file->pipe)
        sim_work_run_now(world, &work.work);
    else if (process_take_turn(world, work.work.title))
        while (!(work.work.effective = file_request_step(request, system_call, &work))) {
        }
    if (!work.work.effective)
        request->result = -EINTR;
    bytes_free(&work.footprint.touches);
}

static void run(World *world, FileRequest *request)
{
    run_now(world, request, false);
}

static int submit(World *world, FileRequest *request)
{
    FileWork *work = malloc(sizeof *work);
    if (!work || !prepare(work, world, request)) {
        free(work);
        return -ENOMEM;
    }
    if (request->operation == FILE_READ || request->operation == FILE_READ_WHOLE)
        work->work.must_wait = waits_for_pipe;
    describe(&work->work);
    watch_buffer(work);
    sim_work_submit(world, &work->work);
    return 0;
}

static int watch(World *world, FileWatch *watch, const char *path)
{
    /* The path may come to lead elsewhere while the changes that are under way get their chance to go first. */
    for (;;) {
        FileRequest access = {FILE_ACCESS, path, .mode = R_OK, .name = "watch"};
        Overlay *overlay = overlay_of(world);
        Place before, after;
        bool exists = overlay && overlay_find(overlay, path, FOLLOW_ALWAYS, &before) == 0;
        if (exists && watches_add(overlay, watch, before.inode, path) < 0)
            return -ENOMEM;
        int64_t number = exists ? before.inode->stat.inode : 0;
        run_now(world, &access, true);
        if (exists && access.result == 0 && overlay_find(overlay_of(world), path, FOLLOW_ALWAYS, &after) == 0 &&
            after.inode->stat.inode == number)
            break;
        if (exists)
            watches_remove(watch);
        if (access.result < 0)
            return (int)access.result;
    }
    watches_begin(watch);
    sim_work_review(world);
    return 0;
}

const WorldFiles simulated_files = {.run = run, .submit = submit, .watch = watch, .unwatch = watches_remove};
