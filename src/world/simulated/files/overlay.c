/* The overlay's tree: its inodes, what it has read from disk, and the walk along a path. */
#include "world/simulated/files/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "world/simulated/files/proc.h"
#include "world/simulated/files/watches.h"
#include "world/simulated/simulated.h"
#include "world/system.h"

enum { MOST_LINKS = 40, BLOCK_SIZE = 4096 };

/* Above the numbers that a disk is likely to use. */
#define FIRST_INODE_NUMBER ((int64_t)1 << 40)

/* --- Inodes --- */

FileTime overlay_now(const Overlay *overlay)
{
    int64_t now = sim_wall_time(overlay->world);
    return (FileTime){now / 1000000000, now % 1000000000};
}

void overlay_mark_changed(Inode *inode)
{
    for (; inode; inode = inode->entry ? inode->parent : NULL)
        inode->is_changed = true;
}

void overlay_mark_modified(const Overlay *overlay, Inode *inode)
{
    inode->stat.modified = inode->stat.changed = overlay_now(overlay);
}

static Inode *new_inode(Overlay *overlay, int mode)
{
    Inode *inode = malloc(sizeof *inode);
    if (!inode)
        return NULL;
    FileTime now = overlay_now(overlay);
    *inode = (Inode){.device = DEVICE_NONE, .is_loaded = true, .has_own_mode = true};
    inode->stat = (FileStat){.mode = mode,
                             .user = overlay->user,
                             .group = overlay->group,
                             .block_size = BLOCK_SIZE,
                             .inode = FIRST_INODE_NUMBER + overlay->created++,
                             .accessed = now,
                             .modified = now,
                             .changed = now,
                             .born = now};
    list_append(&overlay->inodes, &inode->link);
    return inode;
}

static void free_inode(Inode *inode)
{
    for (size_t i = 0; i < inode->entries.capacity; i++) {
        Entry *entry = inode->entries.entries[i].key ? inode->entries.entries[i].pointer : NULL;
        for (Entry *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
    table_free(&inode->entries);
    bytes_free(&inode->data);
    list_remove(&inode->link);
    free(inode->origin);
    free(inode);
}

static uint64_t identity_of(const FileStat *stat)
{
    return hash_combine(stat->device, stat->inode) | 1;
}

void overlay_release(Overlay *overlay, Inode *inode)
{
    if (inode->stat.links > 0 || inode->opens > 0)
        return;
    watches_tell_gone(overlay, inode);
    if (inode->origin)
        table_remove(&overlay->linked, identity_of(&inode->stat));
    if (S_ISREG(inode->stat.mode) && inode->is_loaded)
        overlay->written -= (int64_t)inode->data.length;
    free_inode(inode);
}

Inode *overlay_new_device(Overlay *overlay, Device device)
{
    Inode *inode = new_inode(overlay, (device <= DEVICE_ERROR  ? S_IFIFO
                                       : device == DEVICE_PIPE ? S_IFSOCK
                                                               : S_IFCHR) |
                                          0666);
    if (inode) {
        inode->device = device;
        inode->stat.links = device != DEVICE_PIPE;
    }
    return inode;
}

/* --- The disk --- */

int64_t overlay_ask_disk(Overlay *overlay, FileRequest *request)
{
    World *outside = sim_outside(overlay->world);
    outside->files->run(outside, request);
    return request->result;
}

static Device device_at(const char *path)
{
    static const struct {
        char path[16];
        Device device;
    } devices[] = {{"/dev/stdin", DEVICE_INPUT},   {"/dev/stdout", DEVICE_OUTPUT}, {"/dev/stderr", DEVICE_ERROR},
                   {"/dev/null", DEVICE_NULL},     {"/dev/zero", DEVICE_ZERO},     {"/dev/full", DEVICE_FULL},
                   {"/dev/random", DEVICE_RANDOM}, {"/dev/urandom", DEVICE_RANDOM}};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (strcmp(path, devices[i].path) == 0)
            return devices[i].device;
    }
    return DEVICE_NONE;
}

/* No file may be newer than the clock. So all later times are squeezed into the minute before it starts, in their
 * order, and the same in every run. */
static FileTime before_the_clock(FileTime time)
{
    enum { MINUTE = 60, YEAR = 365 * 24 * 60 * MINUTE, NS_PER_S = 1000 * NS_PER_MS };
    const int64_t start = SIM_EPOCH / NS_PER_S - MINUTE;
    if (time.seconds < start)
        return time;
    double later = (double)(time.seconds - start) + (double)time.nanoseconds / NS_PER_S;
    int64_t squeezed = (int64_t)((MINUTE - 1.0) * NS_PER_S * later / (later + YEAR));
    return (FileTime){start + squeezed / NS_PER_S, squeezed % NS_PER_S};
}

/* Leaves `inode` NULL if the disk has no such file. */
static int import_inode(Overlay *overlay, const char *path, Inode **inode)
{
    Device device = device_at(path);
    if (device != DEVICE_NONE)
        return (*inode = overlay_new_device(overlay, device)) ? 0 : -ENOMEM;
    FileRequest stat = {.operation = FILE_STAT, .path = path, .no_follow = true};
    if (overlay_ask_disk(overlay, &stat) < 0)
        return stat.result == -ENOENT ? 0 : (int)stat.result;
    bool is_linked = stat.stat.links > 1 && !S_ISDIR(stat.stat.mode);
    TableEntry *known = is_linked ? table_put(&overlay->linked, identity_of(&stat.stat)) : NULL;
    if (known && (*inode = known->pointer))
        return 0;
    char *origin = is_linked && !known ? NULL : strdup(path);
    if (!origin || !(*inode = new_inode(overlay, 0))) {
        free(origin);
        return -ENOMEM;
    }
    overlay->created--; /* Reading a file must not renumber those that the program makes. */
    stat.stat.modified = before_the_clock(stat.stat.modified);
    stat.stat.changed = before_the_clock(stat.stat.changed);
    stat.stat.born = before_the_clock(stat.stat.born);
    (*inode)->stat = stat.stat;
    (*inode)->stat.accessed = stat.stat.modified; /* Each run's own reading would change it for the next. */
    (*inode)->origin = origin;
    (*inode)->is_loaded = (*inode)->has_own_mode = false;
    (*inode)->lists_processes = strcmp(path, "/proc") == 0;
    (*inode)->is_process =
        fnmatch("/proc/[0-9]*", path, FNM_PATHNAME) == 0 && (getpid() == INIT_PID || strcmp(path, "/proc/1") != 0);
    (*inode)->lists_descriptors = fnmatch("/proc/[0-9]*/fd", path, 0) == 0;
    if (known)
        known->pointer = *inode;
    return 0;
}

static int import_entry(Overlay *overlay, Inode *directory, Entry *entry)
{
    Bytes path = {0};
    bytes_format(&path, "%s/%s", directory->origin[1] ? directory->origin : "", entry->name);
    int status = path.failed ? -ENOMEM : import_inode(overlay, bytes_text(&path), &entry->inode);
    bytes_free(&path);
    if (entry->inode) {
        entry->inode->parent = directory;
        entry->inode->entry = entry;
    }
    return status;
}

static int look_up(Overlay *overlay, Inode *directory, const char *name, size_t length, Entry **found)
{
    uint64_t key = hash_bytes(name, length) | 1;
    for (Entry *entry = table_get(&directory->entries, key); entry; entry = entry->next) {
        if (strncmp(entry->name, name, length) == 0 && !entry->name[length]) {
            *found = entry;
            return 0;
        }
    }
    Entry *entry = calloc(1, sizeof *entry + length + 1);
    if (!entry)
        return -ENOMEM;
    memcpy(entry->name, name, length);
    int status = directory->is_loaded && !directory->lists_processes ? 0 : import_entry(overlay, directory, entry);
    TableEntry *slot = status < 0 ? NULL : table_put(&directory->entries, key);
    if (!slot) {
        free(entry);
        return status < 0 ? status : -ENOMEM;
    }
    entry->next = slot->pointer;
    *found = slot->pointer = entry;
    return 0;
}

static bool is_number(const char *name, size_t length)
{
    return strspn(name, "0123456789") == length;
}

int overlay_load(Overlay *overlay, Inode *inode)
{
    if (inode->is_loaded)
        return 0;
    bool is_directory = inode_is_directory(inode);
    FileRequest read = {.path = inode->origin, .length = SIZE_MAX};
    read.operation = is_directory ? FILE_LIST : S_ISLNK(inode->stat.mode) ? FILE_READ_LINK : FILE_READ_WHOLE;
    int status = (int)overlay_ask_disk(overlay, &read);
    for (size_t at = 1; is_directory && status >= 0 && at < read.output.length;) {
        size_t length = strlen(read.output.data + at);
        Entry *entry;
        if (!inode->lists_processes || !is_number(read.output.data + at, length))
            status = look_up(overlay, inode, read.output.data + at, length, &entry);
        at += length + 2;
    }
    inode->is_loaded = status >= 0;
    if (!inode->is_loaded || is_directory) {
        bytes_free(&read.output);
        return status;
    }
    inode->data = read.output;
    if (S_ISREG(inode->stat.mode))
        overlay->written += (int64_t)inode->data.length;
    return 0;
}

int overlay_check_access(Overlay *overlay, const Inode *inode, int wanted)
{
    int64_t mode = inode->stat.mode;
    if (overlay->user == 0)
        return wanted & X_OK && !S_ISDIR(mode) && !(mode & 0111) ? -EACCES : 0;
    bool is_owner = inode->stat.user == overlay->user;
    int64_t granted = mode >> (is_owner ? 6 : inode->stat.group == overlay->group ? 3 : 0);
    if ((granted & wanted) == wanted)
        return 0;
    if (is_owner || inode->has_own_mode)
        return -EACCES;
    /* Another group or an access list may allow it. */
    FileRequest access = {.operation = FILE_ACCESS, .path = inode->origin, .mode = wanted};
    return (int)overlay_ask_disk(overlay, &access);
}

/* --- Paths --- */

typedef struct Walk {
    Overlay *overlay;
    Witness *witness;
    int links;
    const SimProcess *process; /* Whose folder of /proc it has entered by number. */
} Walk;

static int walk_from(Walk *walk, Inode *directory, const char *path, Following following, Place *place);

/* /dev/fd and its kin lead to the simulation's descriptors, and not to those of the real process. */
static int walk_to_descriptor(Overlay *overlay, const char *name, size_t length, Place *place)
{
    const OpenFile *file =
        length < 10 && is_number(name, length) ? overlay_open_file(overlay, (int)strtol(name, NULL, 10)) : NULL;
    if (file)
        *place = (Place){.directory = place->inode, .inode = file->inode, .dots = 1};
    /* Its place in the tree may be gone. */
    return file && !inode_is_directory(file->inode) ? 0 : -ENOENT;
}

static int follow_link(Walk *walk, Place *place);

static int refuse_other_process(Overlay *overlay, const char *name)
{
    sim_refuse(overlay->world, "what /proc says of another process cannot be simulated: %s", name);
    return -EACCES;
}

/* A file that the simulation writes is made anew for each walk. Returns 1 for one that the disk has. */
static int walk_in_process(Walk *walk, const char *name, size_t length, Place *place)
{
    Overlay *overlay = walk->overlay;
    const SimProcess *own = sim_process(overlay->world), *process = walk->process ? walk->process : own;
    Bytes text = {0};
    if (!proc_write_file(overlay->world, process, name, length, &text))
        return process == own ? 1 : refuse_other_process(overlay, name);
    Inode *inode = text.failed ? NULL : new_inode(overlay, S_IFREG | 0444);
    if (!inode) {
        bytes_free(&text);
        return -ENOMEM;
    }
    overlay->created--;
    overlay->written += (int64_t)text.length;
    inode->data = text;
    inode->stat.size = (int64_t)text.length;
    *place = (Place){.directory = place->inode, .inode = inode, .dots = 1};
    return 0;
}

/* /proc/PID is there while that process of the simulation is. Returns 1 for init, and for where /proc/self leads. */
static int walk_to_process(Walk *walk, const char *name, size_t length, Place *place)
{
    Overlay *overlay = walk->overlay;
    long pid = strtol(name, NULL, 10);
    Entry *self;
    if (pid == 1 || look_up(overlay, place->inode, "self", strlen("self"), &self) < 0 || !self->inode ||
        overlay_load(overlay, self->inode) < 0 || pid == strtol(bytes_text(&self->inode->data), NULL, 10))
        return 1;
    const SimProcess *process = process_find(overlay->world, pid);
    if (!process && pid != FIRST_PID - 1)
        return -ENOENT;
    if (!process && name[length + strspn(name + length, "/")])
        return refuse_other_process(overlay, name);
    walk->process = process;
    *place = (Place){.directory = place->inode, .inode = self->inode};
    return follow_link(walk, place);
}

/* Takes one step, from the directory that the place has reached. */
static int walk_part(Walk *walk, const char *name, size_t length, Place *place)
{
    Inode *directory = place->inode;
    if (!directory || !inode_is_directory(directory))
        return directory ? -ENOTDIR : -ENOENT;
    int status = overlay_check_access(walk->overlay, directory, X_OK);
    if (status < 0 || length > NAME_MAX)
        return status < 0 ? status : -ENAMETOOLONG;
    if (length <= 2 && name[0] == '.' && name[length - 1] == '.') {
        *place =
            (Place){.directory = directory, .inode = length == 1 ? directory : directory->parent, .dots = (int)length};
        return 0;
    }
    if (directory->lists_descriptors)
        return walk_to_descriptor(walk->overlay, name, length, place);
    if (directory->lists_processes && is_number(name, length) &&
        (status = walk_to_process(walk, name, length, place)) <= 0)
        return status;
    if (directory->is_process && (status = walk_in_process(walk, name, length, place)) <= 0)
        return status;
    Entry *entry;
    if ((status = look_up(walk->overlay, directory, name, length, &entry)) < 0)
        return status;
    *place = (Place){.directory = directory, .entry = entry, .inode = entry->inode};
    if (entry->inode && !walk->witness) {
        entry->inode->parent = directory;
        entry->inode->entry = entry;
    }
    if (walk->witness)
        walk->witness->saw(walk->witness, entry);
    return 0;
}

static int follow_link(Walk *walk, Place *place)
{
    Inode *link = place->inode;
    int status = ++walk->links > MOST_LINKS ? -ELOOP : overlay_load(walk->overlay, link);
    return status < 0 ? status : walk_from(walk, place->directory, bytes_text(&link->data), FOLLOW_ALWAYS, place);
}

static int walk_from(Walk *walk, Inode *directory, const char *path, Following following, Place *place)
{
    if (*path == '/')
        directory = walk->overlay->root;
    *place = (Place){.directory = directory, .inode = directory};
    for (path += strspn(path, "/"); *path;) {
        size_t length = strcspn(path, "/"), slashes = strspn(path + length, "/");
        int status = walk_part(walk, path, length, place);
        path += length + slashes;
        bool follows = *path || following == FOLLOW_ALWAYS || (following == FOLLOW_BEFORE_SLASH && slashes);
        if (status == 0 && follows && place->inode && S_ISLNK(place->inode->stat.mode))
            status = follow_link(walk, place);
        if (status < 0)
            return status;
        place->ends_in_slash |= slashes > 0;
    }
    return 0;
}

int overlay_walk(Overlay *overlay, const char *path, Following following, Place *place, Witness *witness)
{
    Walk walk = {overlay, witness};
    if (!*path || strlen(path) >= PATH_MAX)
        return *path ? -ENAMETOOLONG : -ENOENT;
    int status =
        walk_from(&walk, overlay->root, *path == '/' ? "" : sim_directory(overlay->world), FOLLOW_ALWAYS, place);
    if (status < 0 || !place->inode)
        return status < 0 ? status : -ENOENT;
    return walk_from(&walk, place->inode, path, following, place);
}

int overlay_find(Overlay *overlay, const char *path, Following following, Place *place)
{
    int status = overlay_walk(overlay, path, following, place, NULL);
    if (status < 0 || !place->inode)
        return status < 0 ? status : -ENOENT;
    return place->ends_in_slash && !inode_is_directory(place->inode) ? -ENOTDIR : 0;
}

uint64_t overlay_subject(Overlay *overlay, const char *path)
{
    uint64_t subject = 0;
    const char *parts[] = {*path == '/' ? "" : sim_directory(overlay->world), path};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *at = parts[i]; *at; at++)
            subject = *at == '/' ? subject : subject * 131 + (uint8_t)*at;
    }
    return hash_scramble(subject);
}

/* --- Changes --- */

void overlay_set_entry(Overlay *overlay, Place *place, Inode *inode)
{
    Inode *old = place->inode, *directory = place->directory;
    place->inode = place->entry->inode = inode;
    overlay->generation++;
    overlay_mark_modified(overlay, directory);
    if (inode) {
        inode->stat.links++;
        inode->stat.changed = overlay_now(overlay);
        inode->parent = directory;
        inode->entry = place->entry;
        directory->stat.links += inode_is_directory(inode);
    }
    overlay_mark_changed(inode ? inode : directory);
    if (!old)
        return;
    old->stat.links--;
    old->stat.changed = overlay_now(overlay);
    if (inode_is_directory(old)) {
        /* Some file systems do not count a directory's links, and always say 1. */
        directory->stat.links -= directory->stat.links > 1;
        if (old->entry == place->entry)
            old->stat.links = 0;
    }
    if (old->entry == place->entry)
        old->entry = NULL;
    overlay_release(overlay, old);
}

int overlay_create(Overlay *overlay, Place *place, int mode)
{
    int status = overlay_check_access(overlay, place->directory, W_OK | X_OK);
    if (status < 0)
        return status;
    Inode *inode = new_inode(overlay, S_ISLNK(mode) ? mode : mode & ~overlay->world->system->umask(overlay->world, -1));
    if (!inode)
        return -ENOMEM;
    inode->stat.device = place->directory->stat.device;
    if (S_ISDIR(mode)) {
        inode->stat.links = 1;
        inode->stat.size = BLOCK_SIZE;
    }
    overlay_set_entry(overlay, place, inode);
    watches_tell_name(overlay, place, IN_CREATE);
    return 0;
}

/* --- The whole --- */

static void free_overlay(void *part)
{
    Overlay *overlay = part;
    while (overlay->inodes.next && !list_is_empty(&overlay->inodes))
        free_inode(CONTAINER_OF(overlay->inodes.next, Inode, link));
    table_free(&overlay->linked);
    table_free(&overlay->temporary_counts);
}

static bool start_overlay(Overlay *overlay)
{
    World *world = overlay->world;
    if (!overlay->inodes.next)
        list_init(&overlay->inodes);
    overlay->user = (int64_t)world->system->number(world, SYSTEM_EFFECTIVE_UID);
    overlay->group = (int64_t)world->system->number(world, SYSTEM_EFFECTIVE_GID);
    for (Device device = DEVICE_INPUT; device <= DEVICE_ERROR; device++) {
        OpenFile file = {.inode = overlay_new_device(overlay, device),
                         .flags = device == DEVICE_INPUT ? O_RDONLY : O_WRONLY};
        if (overlay_add_descriptor(overlay, file, 0) < 0)
            return false;
    }
    if (import_inode(overlay, "/", &overlay->root) < 0 || !overlay->root)
        return false;
    overlay->root->parent = overlay->root;
    return true;
}

bool sim_load_draft(World *world)
{
    const SimulationOptions *options = sim_options(world);
    Overlay *overlay = overlay_of(world);
    Place place;
    if (!overlay || overlay_find(overlay, options->draft_path, FOLLOW_ALWAYS, &place) < 0 ||
        !S_ISREG(place.inode->stat.mode))
        return false;
    place.inode->is_loaded = true;
    place.inode->stat.size = (int64_t)options->draft->length;
    overlay->written += place.inode->stat.size;
    return !options->draft->length || bytes_append(&place.inode->data, options->draft->data, options->draft->length);
}

Overlay *overlay_of(World *world)
{
    static const PartType overlay_type = {.size = sizeof(Overlay), .free = free_overlay};
    Overlay *overlay = sim_part(world, &overlay_type);
    if (!overlay)
        return NULL;
    overlay->world = world;
    return overlay->root || start_overlay(overlay) ? overlay : NULL;
}
