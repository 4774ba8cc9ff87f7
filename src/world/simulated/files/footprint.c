/* Lists what a request touches: names, sets of names, files, descriptors and their positions.
 *
 * A request is taken to succeed, since one that goes first may clear the way for it. Times that change as a side effect
 * and the numbers that descriptors get are left out: they would make every pair of requests clash. */
#include "world/simulated/files/footprint.h"

#include <fcntl.h>

typedef enum Thing { THING_NAME, THING_LISTING, THING_FILE, THING_PERMISSIONS, THING_DESCRIPTOR, THING_POSITION } Thing;

static void touch(Footprint *footprint, Thing kind, uint64_t identity, Use use, bool is_later)
{
    bytes_append(&footprint->touches, &(Touch){hash_combine(identity, kind), use, is_later}, sizeof(Touch));
}

static void touch_file(Footprint *footprint, const Inode *inode, Use use, bool is_later)
{
    if (inode)
        touch(footprint, THING_FILE, (uintptr_t)inode, use, is_later);
}

static void saw_name(Witness *witness, const Entry *entry)
{
    touch(CONTAINER_OF(witness, Footprint, witness), THING_NAME, (uintptr_t)entry, USE_READ, false);
}

/* The place is empty if the path leads nowhere. */
static Place walk(Footprint *footprint, Overlay *overlay, const char *path, Following following)
{
    Place place;
    return overlay_walk(overlay, path, following, &place, &footprint->witness) < 0 ? (Place){0} : place;
}

static void change_name(Footprint *footprint, const Place *place)
{
    if (!place->entry)
        return;
    touch(footprint, THING_NAME, (uintptr_t)place->entry, USE_WRITE, false);
    touch(footprint, THING_LISTING, (uintptr_t)place->directory, USE_UPDATE, false);
}

static void read_listing(Footprint *footprint, const Inode *directory)
{
    if (directory)
        touch(footprint, THING_LISTING, (uintptr_t)directory, USE_READ, false);
}

/* Returns the file that had the name. */
static const Inode *replace_name(Footprint *footprint, Overlay *overlay, const char *path)
{
    Place place = walk(footprint, overlay, path, FOLLOW_NEVER);
    change_name(footprint, &place);
    return place.inode;
}

static const Inode *open_path(Footprint *footprint, Overlay *overlay, const char *path, int flags)
{
    Place place = walk(footprint, overlay, path, FOLLOW_ALWAYS);
    if (!place.inode && flags & O_CREAT)
        change_name(footprint, &place);
    if (flags & O_TRUNC)
        touch_file(footprint, place.inode, USE_WRITE, false);
    if (place.inode)
        touch(footprint, THING_PERMISSIONS, (uintptr_t)place.inode, USE_READ, false);
    return place.inode;
}

static void touch_descriptor(Footprint *footprint, Overlay *overlay, int descriptor, Use use)
{
    touch(footprint, THING_DESCRIPTOR, hash_combine(sim_process(overlay->world)->pid, descriptor), use, false);
}

static const Inode *use_descriptor(Footprint *footprint, Overlay *overlay, int descriptor, bool moves)
{
    const OpenFile *file = overlay_open_file(overlay, descriptor);
    touch_descriptor(footprint, overlay, descriptor, USE_READ);
    if (moves)
        touch(footprint, THING_POSITION, file ? (uintptr_t)file : (uint64_t)descriptor, USE_WRITE, false);
    return file ? file->inode : NULL;
}

static void use_contents(Footprint *footprint, Overlay *overlay, const FileRequest *request, Use use)
{
    if (request->path && request->stage == FILE_NOTHING)
        touch_file(footprint, open_path(footprint, overlay, request->path, request->flags), use, true);
    else
        touch_file(footprint, use_descriptor(footprint, overlay, request->descriptor, request->offset < 0), use, false);
}

static void use_metadata(Footprint *footprint, Overlay *overlay, const FileRequest *request, Use use)
{
    Following following = request->no_follow ? FOLLOW_BEFORE_SLASH : FOLLOW_ALWAYS;
    const Inode *inode = request->path ? walk(footprint, overlay, request->path, following).inode
                                       : use_descriptor(footprint, overlay, request->descriptor, false);
    touch_file(footprint, inode, use, false);
    if (inode && (request->operation == FILE_SET_MODE || request->operation == FILE_SET_OWNER))
        touch(footprint, THING_PERMISSIONS, (uintptr_t)inode, USE_WRITE, false);
}

static void use_both_files(Footprint *footprint, Overlay *overlay, const FileRequest *request, int source)
{
    if (request->stage == FILE_NOTHING) {
        touch_file(footprint, open_path(footprint, overlay, request->path, 0), USE_READ, false);
        open_path(footprint, overlay, request->destination, O_CREAT | O_TRUNC);
    } else {
        touch_file(footprint, use_descriptor(footprint, overlay, source, false), USE_READ, false);
        touch_file(footprint, use_descriptor(footprint, overlay, request->descriptor, false), USE_WRITE, false);
    }
}

static void list_touches(Footprint *footprint, Overlay *overlay, const FileRequest *request, int copy_source)
{
    const char *path = request->path;
    switch (request->operation) {
    case FILE_NOTHING:
        break;
    case FILE_OPEN:
    case FILE_ACCESS:
    case FILE_REAL_PATH:
    case FILE_STAT_VOLUME:
        open_path(footprint, overlay, path, request->flags);
        break;
    case FILE_CLOSE:
        touch_descriptor(footprint, overlay, request->descriptor, USE_WRITE);
        break;
    case FILE_SYNC:
    case FILE_SYNC_DATA:
        use_descriptor(footprint, overlay, request->descriptor, false);
        break;
    case FILE_READ:
    case FILE_READ_WHOLE:
        use_contents(footprint, overlay, request, USE_READ);
        break;
    case FILE_WRITE:
    case FILE_WRITE_WHOLE:
        use_contents(footprint, overlay, request, USE_WRITE);
        break;
    case FILE_STAT:
        use_metadata(footprint, overlay, request, USE_READ);
        break;
    case FILE_TRUNCATE:
    case FILE_SET_MODE:
    case FILE_SET_OWNER:
    case FILE_SET_TIMES:
        use_metadata(footprint, overlay, request, USE_WRITE);
        break;
    case FILE_LIST:
        read_listing(footprint, open_path(footprint, overlay, path, 0));
        break;
    case FILE_READ_LINK:
        walk(footprint, overlay, path, FOLLOW_BEFORE_SLASH);
        break;
    case FILE_MAKE_DIRECTORY:
    case FILE_MAKE_TEMPORARY:
    case FILE_UNLINK:
        replace_name(footprint, overlay, path);
        break;
    case FILE_REMOVE_DIRECTORY:
        read_listing(footprint, replace_name(footprint, overlay, path));
        break;
    case FILE_RENAME: /* A write to the file may come to be seen, or not, under the new name. */
        touch_file(footprint, replace_name(footprint, overlay, path), USE_READ, false);
        read_listing(footprint, replace_name(footprint, overlay, request->destination));
        break;
    case FILE_LINK:
        touch_file(footprint, walk(footprint, overlay, path, FOLLOW_BEFORE_SLASH).inode, USE_WRITE, false);
        replace_name(footprint, overlay, request->destination);
        break;
    case FILE_SYMLINK:
        replace_name(footprint, overlay, request->destination);
        break;
    case FILE_COPY:
        use_both_files(footprint, overlay, request, copy_source);
        break;
    }
}

void footprint_update(Footprint *footprint, Overlay *overlay, const FileRequest *request, int copy_source)
{
    if (footprint->generation == overlay->generation + 1)
        return;
    footprint->witness.saw = saw_name;
    footprint->touches.length = 0;
    list_touches(footprint, overlay, request, copy_source);
    footprint->generation = overlay->generation + 1;
}

bool footprint_clashes(const Footprint *next, const Footprint *rest)
{
    const Touch *ours = BYTES_ITEMS(&next->touches, Touch), *theirs = BYTES_ITEMS(&rest->touches, Touch);
    for (size_t i = 0; i < BYTES_COUNT(&next->touches, Touch); i++) {
        for (size_t j = 0; !ours[i].is_later && j < BYTES_COUNT(&rest->touches, Touch); j++) {
            if (ours[i].thing == theirs[j].thing && (ours[i].use != theirs[j].use || ours[i].use == USE_WRITE))
                return true;
        }
    }
    return next->touches.failed || rest->touches.failed;
}
