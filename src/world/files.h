/* Files. One request describes any operation, and runs either at once or through the pool. */
#pragma once

#include "world/world.h"

/* Each names the fields that it reads. "The file" is `path`, or `descriptor` if `path` is NULL. */
typedef enum FileOperation {
    FILE_NOTHING,          /* A trip through the pool, with `result` left as it is. */
    FILE_OPEN,             /* path, flags, mode. Gives the descriptor. */
    FILE_CLOSE,            /* descriptor */
    FILE_READ,             /* descriptor, data, length, offset. Gives the count. */
    FILE_WRITE,            /* The same. */
    FILE_STAT,             /* The file, no_follow. Fills `stat`. */
    FILE_STAT_VOLUME,      /* path. Fills `volume`. */
    FILE_ACCESS,           /* path, mode */
    FILE_LIST,             /* path. For each entry by name, `output` has its UV_DIRENT type, its name and a NUL. */
    FILE_READ_LINK,        /* path. Fills `output`. */
    FILE_REAL_PATH,        /* path. Fills `output`. */
    FILE_MAKE_DIRECTORY,   /* path, mode */
    FILE_MAKE_TEMPORARY,   /* path, which ends in XXXXXX. Fills `output`. */
    FILE_REMOVE_DIRECTORY, /* path */
    FILE_UNLINK,           /* path */
    FILE_RENAME,           /* path, destination */
    FILE_LINK,             /* path, destination */
    FILE_SYMLINK,          /* path, which is the link's text, and destination */
    FILE_COPY,             /* path, destination, flags, which are FileCopyFlags */
    FILE_TRUNCATE,         /* descriptor, offset */
    FILE_SYNC,             /* descriptor */
    FILE_SYNC_DATA,        /* descriptor */
    FILE_SET_MODE,         /* The file, mode */
    FILE_SET_OWNER,        /* The file, no_follow, owner */
    FILE_SET_TIMES,        /* The file, no_follow, times */
    /* The file, flags, length. Fills `output` and gives 0. A regular file of more than `length` bytes is left open and
     * unread instead: that gives 1, with `descriptor` and `stat` set. With a `length` of 0 the size is not asked for.
     */
    FILE_READ_WHOLE,
    FILE_WRITE_WHOLE, /* The file, flags, mode, data, length */
} FileOperation;

typedef enum FileCopyFlags { FILE_COPY_EXCLUSIVE = 1, FILE_COPY_CLONE = 2, FILE_COPY_MUST_CLONE = 4 } FileCopyFlags;

typedef struct FileTime {
    int64_t seconds, nanoseconds;
} FileTime;

typedef struct FileStat {
    int64_t device, mode, links, user, group, special_device, block_size, inode, size, blocks;
    FileTime accessed, modified, changed, born;
} FileStat;

typedef struct FileVolume {
    int64_t type, block_size, fragment_size, blocks, free_blocks, available_blocks, files, free_files;
} FileVolume;

/* Starts zeroed. The caller owns it and all that it points to, and frees `output`. */
typedef struct FileRequest FileRequest;
struct FileRequest {
    FileOperation operation;
    const char *path, *destination;
    int descriptor, flags, mode;
    bool no_follow;
    void *data;
    size_t length;
    int64_t offset; /* Below 0, the descriptor's own position. */
    union {
        int64_t owner[2]; /* User and group; -1 leaves one as it is. */
        double times[2];  /* Of access and of modification, in seconds. */
        FileStat stat;
        FileVolume volume;
    };

    int64_t result; /* Or a negative errno. */
    Bytes output;
    /* How far an operation on a whole file has got: the call that is next, or that failed. */
    FileOperation stage, failed_stage;
    size_t written;

    const char *name; /* Optional: what a report calls it. */
    Cause cause;
    /* Optional. The program's own memory, of which `data` is a copy, as it is now. NULL if it is gone. */
    uint8_t *(*lent)(FileRequest *request);
    void (*done)(FileRequest *request); /* In a poll phase. It may free the request. */
    /* The rest is the world's. */
    void *keeper;
    WorldWork work;
};

/* What names the file in a cause and in a report: unlike the rest of its path, it is the same on every machine. */
static inline const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The caller owns it, and keeps it until `unwatch`, which it may call from `changed`. */
typedef struct FileWatch FileWatch;
struct FileWatch {
    /* In a poll phase. A name that has come or gone counts as a rename. */
    void (*changed)(FileWatch *watch, const char *name, bool is_rename);
    Cause cause;  /* Of its last callback, or of its start. The caller keeps it current. */
    void *handle; /* The world's. */
};

typedef struct WorldFiles {
    void (*run)(World *world, FileRequest *request);
    /* If this fails, `done` is not called. */
    int (*submit)(World *world, FileRequest *request);
    /* A file, or a directory and the files in it. */
    int (*watch)(World *world, FileWatch *watch, const char *path);
    void (*unwatch)(FileWatch *watch);
} WorldFiles;

/* Whether the request can change a file or a directory. */
bool file_request_writes(const FileRequest *request);

/* For worlds: makes one system call, which is any operation but those on whole files, and returns its result. */
typedef int64_t FileCall(void *data, FileRequest *call);

/* For worlds: takes the request one system call further. Returns true once it has its `result`. */
bool file_request_step(FileRequest *request, FileCall *call, void *data);
