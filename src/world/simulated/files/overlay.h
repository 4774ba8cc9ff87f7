/* The simulated file system: a tree in memory that is filled from disk as it is looked at, and never written back.
 * Functions that can fail return a negative errno, and the same one as Linux. */
#pragma once

#include <sys/stat.h>

#include "world/files.h"
#include "world/simulated/process.h"

typedef struct Inode Inode;
typedef struct SimWatch SimWatch;

/* A name in a directory. One without an inode records that there is no such file, whatever the disk says. */
typedef struct Entry {
    struct Entry *next; /* With the same hash. */
    Inode *inode;
    char name[];
} Entry;

typedef enum Device {
    DEVICE_INPUT, /* These three are numbered as their descriptors are. */
    DEVICE_OUTPUT,
    DEVICE_ERROR,
    DEVICE_NULL,
    DEVICE_ZERO,
    DEVICE_RANDOM,
    DEVICE_FULL,
    DEVICE_PIPE,
    DEVICE_NONE,
} Device;

struct Inode {
    FileStat stat;
    Device device;
    char *origin;           /* Its path on disk, if it came from there. */
    bool is_loaded;         /* `data` or `entries` has all that the disk has. */
    bool lists_processes;   /* It is /proc. */
    bool is_process;        /* It is the real /proc/self, which stands for the folder of each simulated process. */
    bool lists_descriptors; /* It is /proc/PID/fd. */
    bool has_own_mode;      /* So the disk cannot say who may use it. */
    Bytes data;             /* A file's contents, or a link's text. */
    Table entries;          /* A directory's, by the hash of the name. */
    /* Its directory and its name there. Of several, the last that was used. The root has no name, nor has what is gone.
     */
    Inode *parent;
    Entry *entry;
    bool is_changed; /* It, or something below it, is not as it is on disk. */
    SimWatch *watches;
    size_t opens;
    Link link;
};

/* What descriptors stand for. A child shares those that it inherits. */
struct OpenFile {
    Inode *inode;
    struct PipeEnd *pipe;     /* If it is one. */
    struct NetStream *socket; /* The same. */
    size_t descriptors;
    int flags;
    int64_t position;
    int next_error;   /* A write has been cut short, and the next one fails so. */
    uint64_t subject; /* A hash of the path that it was opened by. */
    const char *path; /* That path, in a run that is described. */
};

typedef struct Overlay {
    World *world; /* The thread whose call this is. */
    Inode *root;
    Link inodes;
    Table linked; /* Files from disk that have several names, by device and number. */
    Table temporary_counts;
    int64_t user, group, created, written;
    size_t input_read;
    bool has_watches;
    uint64_t generation; /* Changes whenever a path or a descriptor may have come to mean something else. */
} Overlay;

/* Where a path leads. */
typedef struct Place {
    Inode *directory;
    Entry *entry; /* NULL if the path ends in ".", in ".." or at the root. */
    Inode *inode; /* NULL if there is no such file. */
    bool ends_in_slash;
    int dots; /* How many the last part consists of, if it has no entry. */
} Place;

/* Whether to follow a link in the last part of a path. A slash after it asks for that, except in a name to change. */
typedef enum Following { FOLLOW_ALWAYS, FOLLOW_BEFORE_SLASH, FOLLOW_NEVER } Following;

/* Hears of each name that a walk looks up. */
typedef struct Witness {
    void (*saw)(struct Witness *witness, const Entry *entry);
} Witness;

/* --- overlay.c: the tree --- */

/* NULL if memory ran out. */
Overlay *overlay_of(World *world);

/* Fails only if the way to the last part does. `witness` may be NULL. */
int overlay_walk(Overlay *overlay, const char *path, Following following, Place *place, Witness *witness);

/* The same for a file that must exist. */
int overlay_find(Overlay *overlay, const char *path, Following following, Place *place);

/* Reads the rest of a file, a link or a directory from disk. */
int overlay_load(Overlay *overlay, Inode *inode);

/* Runs a request that changes nothing in the real world. */
int64_t overlay_ask_disk(Overlay *overlay, FileRequest *request);

/* `wanted` is made of R_OK, W_OK and X_OK. */
int overlay_check_access(Overlay *overlay, const Inode *inode, int wanted);

/* Makes a file at a place that has none. The umask is applied to `mode`, which includes the type. */
int overlay_create(Overlay *overlay, Place *place, int mode);

/* Gives the place another inode, or none, and keeps the counts of links. */
void overlay_set_entry(Overlay *overlay, Place *place, Inode *inode);

/* A file with no name. NULL if memory ran out. */
Inode *overlay_new_device(Overlay *overlay, Device device);

/* Frees the inode if no name and no descriptor is left for it. */
void overlay_release(Overlay *overlay, Inode *inode);

FileTime overlay_now(const Overlay *overlay);
void overlay_mark_changed(Inode *inode);
void overlay_mark_modified(const Overlay *overlay, Inode *inode);

static inline bool inode_is_directory(const Inode *inode)
{
    return S_ISDIR(inode->stat.mode);
}

/* --- descriptors.c: those of the calling process --- */

enum { FIRST_DESCRIPTOR = 3 };

/* NULL if the descriptor is not open. */
OpenFile *overlay_open_file(const Overlay *overlay, int descriptor);

/* Each returns the lowest descriptor that was free, from `least` or else from 3. A pipe is closed on failure. */
int overlay_add_descriptor(Overlay *overlay, OpenFile file, int least);
int overlay_open_pipe(Overlay *overlay, struct PipeEnd *pipe);
int overlay_duplicate(Overlay *overlay, int descriptor);

/* Gives a child the descriptor, under that number. */
int overlay_pass_on(Overlay *overlay, int descriptor, SimProcess *child, int number);

int overlay_close(Overlay *overlay, FileRequest *call);
void overlay_close_all(Overlay *overlay);

/* --- overlay_names.c, overlay_contents.c: the system calls. Each takes the request for its operation. --- */

int overlay_list(Overlay *overlay, FileRequest *call);
int overlay_read_link(Overlay *overlay, FileRequest *call);
int overlay_real_path(Overlay *overlay, FileRequest *call);
int overlay_make_directory(Overlay *overlay, FileRequest *call);
int overlay_make_temporary(Overlay *overlay, FileRequest *call);
int overlay_remove_directory(Overlay *overlay, FileRequest *call);
int overlay_unlink(Overlay *overlay, FileRequest *call);
int overlay_rename(Overlay *overlay, FileRequest *call);
int overlay_link(Overlay *overlay, FileRequest *call);
int overlay_symlink(Overlay *overlay, FileRequest *call);

int overlay_open(Overlay *overlay, FileRequest *call);
int64_t overlay_read(Overlay *overlay, FileRequest *call);
int64_t overlay_write(Overlay *overlay, FileRequest *call);
int overlay_truncate(Overlay *overlay, FileRequest *call);

/* FILE_STAT, FILE_STAT_VOLUME, FILE_ACCESS, the two that sync, and the three that set something. */
int overlay_use_metadata(Overlay *overlay, FileRequest *call);

/* Stands for the file in the search's heuristics, however its path is split between itself and the working directory.
 */
uint64_t overlay_subject(Overlay *overlay, const char *path);
