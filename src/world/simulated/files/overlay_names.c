/* The overlay's system calls that read or change directories. Their checks come in Linux's order. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "world/simulated/files/proc.h"
#include "world/simulated/files/watches.h"

enum { TEMPORARY_SUFFIX = 6 };

/* --- Reading --- */

/* Appends a pointer to each entry that has a file, and forgets the others, since the directory is loaded by then. */
static int collect_entries(Overlay *overlay, Inode *directory, Bytes *found)
{
    int status = overlay_load(overlay, directory);
    if (status < 0)
        return status;
    Table *table = &directory->entries;
    Bytes emptied = {0};
    for (TableEntry *slot = table->entries; slot && slot < table->entries + table->capacity; slot++) {
        Entry *first = slot->key ? slot->pointer : NULL;
        for (Entry *entry = first; entry; entry = entry->next) {
            if (entry->inode)
                bytes_append(found, (void *)&entry, sizeof(Entry *));
        }
        if (first && !first->inode && !first->next)
            bytes_append(&emptied, &slot->key, sizeof slot->key);
    }
    for (size_t i = 0; i < BYTES_COUNT(&emptied, uint64_t); i++) {
        free(table_get(table, BYTES_ITEMS(&emptied, uint64_t)[i]));
        table_remove(table, BYTES_ITEMS(&emptied, uint64_t)[i]);
        overlay->generation++;
    }
    bytes_free(&emptied);
    return found->failed ? -ENOMEM : 0;
}

static int check_empty(Overlay *overlay, Inode *directory)
{
    Bytes found = {0};
    int status = collect_entries(overlay, directory, &found);
    bool is_empty = found.length == 0;
    bytes_free(&found);
    return status < 0 || is_empty ? status : -ENOTEMPTY;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp((*(Entry *const *)first)->name, (*(Entry *const *)second)->name);
}

/* libuv's UV_DIRENT numbers. */
static char entry_type(const Inode *inode)
{
    static const int modes[] = {0, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK};
    char type = COUNT_OF(modes) - 1;
    while (type > 0 && modes[(int)type] != (inode->stat.mode & S_IFMT))
        type--;
    return type;
}

int overlay_list(Overlay *overlay, FileRequest *call)
{
    Place place;
    int status = overlay_find(overlay, call->path, FOLLOW_ALWAYS, &place);
    if (status == 0)
        status = inode_is_directory(place.inode) ? overlay_check_access(overlay, place.inode, R_OK) : -ENOTDIR;
    Bytes found = {0};
    if (status == 0)
        status = collect_entries(overlay, place.inode, &found);
    Entry **entries = BYTES_ITEMS(&found, Entry *);
    size_t count = BYTES_COUNT(&found, Entry *);
    if (count > 1)
        qsort((void *)entries, count, sizeof(Entry *), compare_names);
    if (status == 0 && place.inode->lists_processes)
        proc_list(overlay->world, entry_type(place.inode), &call->output);
    for (size_t i = 0; i < count; i++) {
        if (entries[i]->inode->is_process)
            continue;
        bytes_append(&call->output, &(char){entry_type(entries[i]->inode)}, 1);
        bytes_append(&call->output, entries[i]->name, strlen(entries[i]->name) + 1);
    }
    bytes_free(&found);
    return call->output.failed ? -ENOMEM : status;
}

int overlay_read_link(Overlay *overlay, FileRequest *call)
{
    Place place;
    int status = overlay_find(overlay, call->path, FOLLOW_BEFORE_SLASH, &place);
    if (status == 0)
        status = S_ISLNK(place.inode->stat.mode) ? overlay_load(overlay, place.inode) : -EINVAL;
    if (status < 0)
        return status;
    return bytes_append(&call->output, place.inode->data.data, place.inode->data.length) ? 0 : -ENOMEM;
}

int overlay_real_path(Overlay *overlay, FileRequest *call)
{
    Place place;
    int status = overlay_find(overlay, call->path, FOLLOW_ALWAYS, &place);
    if (status < 0 || (!place.entry && !inode_is_directory(place.inode)))
        return status < 0 ? status : -ENOENT;
    char path[PATH_MAX], *end = path + sizeof path, *start = end;
    const Entry *entry = place.entry ? place.entry : place.inode->entry;
    for (const Inode *above = place.entry ? place.directory : place.inode->parent; entry; above = above->parent) {
        size_t length = strlen(entry->name);
        if (length + 1 >= (size_t)(start - path))
            return -ENAMETOOLONG;
        memcpy(start -= length, entry->name, length);
        *--start = '/';
        entry = above->entry;
    }
    if (start == end)
        *--start = '/';
    return bytes_append(&call->output, start, end - start) ? 0 : -ENOMEM;
}

/* --- Adding --- */

static int find_vacancy(Overlay *overlay, const char *path, bool is_for_directory, Place *place)
{
    int status = overlay_walk(overlay, path, FOLLOW_NEVER, place, NULL);
    if (status < 0 || place->inode)
        return status < 0 ? status : -EEXIST;
    return place->ends_in_slash && !is_for_directory ? -ENOENT : 0;
}

int overlay_make_directory(Overlay *overlay, FileRequest *call)
{
    Place place;
    int status = find_vacancy(overlay, call->path, true, &place);
    return status < 0 ? status : overlay_create(overlay, &place, S_IFDIR | (call->mode & 01777));
}

/* A name depends only on its template and on how often that has been used, so other calls leave it as it is. */
int overlay_make_temporary(Overlay *overlay, FileRequest *call)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    uint64_t template = hash_text(call->path) | 1;
    Bytes *name = &call->output;
    if (strlen(call->path) < TEMPORARY_SUFFIX)
        return -EINVAL;
    TableEntry *uses = table_put(&overlay->temporary_counts, template);
    if (!uses || !bytes_append_text(name, call->path))
        return -ENOMEM;
    int status;
    do {
        uint64_t state = hash_combine(template, uses->number++);
        for (size_t i = name->length - TEMPORARY_SUFFIX; i < name->length; i++)
            name->data[i] = letters[random_next(&state) % (sizeof letters - 1)];
        status = overlay_make_directory(overlay, &(FileRequest){.path = bytes_text(name), .mode = 0700});
    } while (status == -EEXIST);
    return status;
}

int overlay_link(Overlay *overlay, FileRequest *call)
{
    Place from, to;
    int status = overlay_find(overlay, call->path, FOLLOW_BEFORE_SLASH, &from);
    if (status < 0 || (status = find_vacancy(overlay, call->destination, false, &to)) < 0)
        return status;
    if (from.directory->stat.device != to.directory->stat.device)
        return -EXDEV;
    if ((status = overlay_check_access(overlay, to.directory, W_OK | X_OK)) < 0 || inode_is_directory(from.inode))
        return status < 0 ? status : -EPERM;
    overlay_set_entry(overlay, &to, from.inode);
    watches_tell_self(overlay, from.inode, IN_ATTRIB);
    watches_tell_name(overlay, &to, IN_CREATE);
    return 0;
}

int overlay_symlink(Overlay *overlay, FileRequest *call)
{
    size_t length = strlen(call->path);
    if (length == 0 || length >= PATH_MAX)
        return length ? -ENAMETOOLONG : -ENOENT;
    Place place;
    int status = find_vacancy(overlay, call->destination, false, &place);
    if (status < 0 || (status = overlay_create(overlay, &place, S_IFLNK | 0777)) < 0)
        return status;
    place.inode->stat.size = (int64_t)length;
    if (bytes_append(&place.inode->data, call->path, length))
        return 0;
    overlay_set_entry(overlay, &place, NULL);
    return -ENOMEM;
}

/* --- Removing and moving --- */

static int check_removal(Overlay *overlay, const Place *place, bool expects_directory)
{
    const FileStat *directory = &place->directory->stat;
    int status = overlay_check_access(overlay, place->directory, W_OK | X_OK);
    bool owns_one = overlay->user == 0 || overlay->user == directory->user || overlay->user == place->inode->stat.user;
    if (status < 0 || (directory->mode & S_ISVTX && !owns_one))
        return status < 0 ? status : -EPERM;
    if (inode_is_directory(place->inode) == expects_directory)
        return 0;
    return expects_directory ? -ENOTDIR : -EISDIR;
}

int overlay_remove_directory(Overlay *overlay, FileRequest *call)
{
    static const int without_entry[] = {-EBUSY, -EINVAL, -ENOTEMPTY};
    Place place;
    int status = overlay_find(overlay, call->path, FOLLOW_NEVER, &place);
    if (status < 0 || !place.entry)
        return status < 0 ? status : without_entry[place.dots];
    if ((status = check_removal(overlay, &place, true)) < 0 || (status = check_empty(overlay, place.inode)) < 0)
        return status;
    overlay_set_entry(overlay, &place, NULL);
    watches_tell_name(overlay, &place, IN_DELETE | IN_ISDIR);
    return 0;
}

int overlay_unlink(Overlay *overlay, FileRequest *call)
{
    Place place;
    int status = overlay_find(overlay, call->path, FOLLOW_NEVER, &place);
    if (status == 0)
        status = place.entry && !place.ends_in_slash ? check_removal(overlay, &place, false) : -EISDIR;
    if (status < 0)
        return status;
    watches_tell_self(overlay, place.inode, IN_ATTRIB);
    overlay_set_entry(overlay, &place, NULL);
    watches_tell_name(overlay, &place, IN_DELETE);
    return 0;
}

static bool contains(const Inode *outer, const Inode *directory)
{
    while (directory != outer && directory != directory->parent)
        directory = directory->parent;
    return directory == outer;
}

static int check_move(Overlay *overlay, const Place *from, const Place *to)
{
    if (from->directory->stat.device != to->directory->stat.device)
        return -EXDEV;
    if (!from->entry || !to->entry || !from->inode)
        return from->entry && to->entry ? -ENOENT : -EBUSY;
    bool is_directory = inode_is_directory(from->inode);
    if (!is_directory && (from->ends_in_slash || to->ends_in_slash))
        return -ENOTDIR;
    if (contains(from->inode, to->directory))
        return -EINVAL;
    if (contains(to->inode, from->directory))
        return -ENOTEMPTY;
    if (from->inode == to->inode)
        return 0;
    int status = check_removal(overlay, from, is_directory);
    if (status == 0)
        status = to->inode ? check_removal(overlay, to, is_directory)
                           : overlay_check_access(overlay, to->directory, W_OK | X_OK);
    if (status == 0 && is_directory && from->directory != to->directory)
        status = overlay_check_access(overlay, from->inode, W_OK);
    return status == 0 && is_directory && to->inode ? check_empty(overlay, to->inode) : status;
}

int overlay_rename(Overlay *overlay, FileRequest *call)
{
    Place from, to;
    int status = overlay_walk(overlay, call->path, FOLLOW_NEVER, &from, NULL);
    if (status < 0 || (status = overlay_walk(overlay, call->destination, FOLLOW_NEVER, &to, NULL)) < 0)
        return status;
    if ((status = check_move(overlay, &from, &to)) < 0 || from.inode == to.inode)
        return status;
    watches_tell_name(overlay, &from, IN_MOVED_FROM);
    watches_tell_name(overlay, &(Place){to.directory, to.entry, from.inode}, IN_MOVED_TO);
    if (to.inode)
        watches_tell_self(overlay, to.inode, IN_ATTRIB);
    watches_tell_self(overlay, from.inode, IN_MOVE_SELF);
    overlay_set_entry(overlay, &to, from.inode);
    overlay_set_entry(overlay, &from, NULL);
    return 0;
}
