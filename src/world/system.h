/* The process and the machine: their facts, the standard streams, signals and child processes. */
#pragma once

#include "world/world.h"

typedef enum SystemText {
    SYSTEM_EXECUTABLE,
    SYSTEM_INVOKED_AS, /* The first word of the command line. */
    SYSTEM_HOST_NAME,
    SYSTEM_KERNEL_NAME,
    SYSTEM_KERNEL_RELEASE,
    SYSTEM_KERNEL_VERSION,
    SYSTEM_MACHINE,
    SYSTEM_USER_NAME,
    SYSTEM_USER_HOME,
    SYSTEM_USER_SHELL,
    SYSTEM_IO_VERSION, /* libuv's. */
    SYSTEM_TEXT_COUNT,
} SystemText;

typedef enum SystemNumber {
    SYSTEM_PID,
    SYSTEM_PARENT_PID,
    SYSTEM_UID,
    SYSTEM_EFFECTIVE_UID,
    SYSTEM_GID,
    SYSTEM_EFFECTIVE_GID,
    SYSTEM_PARALLELISM,
    SYSTEM_UPTIME, /* The machine's, in seconds. */
    SYSTEM_LOAD_1,
    SYSTEM_LOAD_5,
    SYSTEM_LOAD_15,
    SYSTEM_TOTAL_MEMORY, /* Memory is in bytes. */
    SYSTEM_FREE_MEMORY,
    SYSTEM_AVAILABLE_MEMORY,
    SYSTEM_CONSTRAINED_MEMORY,
    SYSTEM_RESIDENT_MEMORY,
    SYSTEM_NUMBER_COUNT,
} SystemNumber;

/* What getrusage tells. Times are in microseconds, and `peak_resident` in kilobytes. */
typedef struct SystemUsage {
    double user_time, system_time, peak_resident, minor_faults, major_faults, blocks_read, blocks_written,
        voluntary_switches, involuntary_switches;
} SystemUsage;

/* Times are in milliseconds. */
typedef struct SystemProcessor {
    char model[128];
    double megahertz, user, nice, system, idle, interrupts;
} SystemProcessor;

typedef struct SystemInterface {
    char name[64], address[46], netmask[46];
    uint8_t hardware_address[6];
    uint32_t scope;
    bool is_ipv6, is_internal;
} SystemInterface;

/* Each takes one number, unless it says otherwise. */
typedef enum IdentityChange {
    IDENTITY_USER,
    IDENTITY_EFFECTIVE_USER,
    IDENTITY_GROUP,
    IDENTITY_EFFECTIVE_GROUP,
    IDENTITY_GROUPS,         /* Any number of groups. */
    IDENTITY_GROUPS_OF_USER, /* A user, and a group to have beside that user's. */
} IdentityChange;

typedef enum DescriptorKind {
    DESCRIPTOR_CLOSED,
    DESCRIPTOR_FILE,
    DESCRIPTOR_STREAM, /* A pipe or a socket. */
    DESCRIPTOR_TERMINAL,
} DescriptorKind;

/* The caller owns it, and keeps it until `unwatch_signal`. */
typedef struct SignalWatch SignalWatch;
struct SignalWatch {
    int number;
    void (*heard)(SignalWatch *watch);
    Cause cause;  /* Of the next `heard`. The caller keeps it current. */
    void *handle; /* The world's. */
};

enum { STDIO_IGNORE = -1, STDIO_PIPE = -2 };

typedef struct SpawnOptions {
    const char *file, *directory; /* `directory` may be NULL. */
    char **arguments, **environment;
    /* For each of the child's descriptors: one of ours to share, STDIO_IGNORE or STDIO_PIPE. */
    int *stdio;
    int stdio_count;
    int64_t uid, gid; /* Negative to keep ours. */
    bool detached;
} SpawnOptions;

/* The caller owns it, and keeps it until `exited` or `forget_child`. */
typedef struct Child Child;
struct Child {
    int pid;
    Cause cause; /* Of `exited`. */
    void (*exited)(Child *child, int status, int signal);
    void *handle; /* The world's. */
};

/* A child that the caller waits for. */
typedef struct ChildRun {
    /* One for each of its descriptors, used if that is a pipe: first its input, and then its outputs. */
    Bytes *data;
    int64_t timeout; /* In milliseconds; 0 for none. */
    size_t output_limit;
    int kill_signal;
    Cause cause;
    int pid, status, signal; /* `pid` stays 0 if it never started. */
} ChildRun;

typedef struct WorldSystem {
    /* Results of varying size are appended to `out`. The caller checks `out->failed`. */
    int (*text)(World *world, SystemText which, Bytes *out);
    double (*number)(World *world, SystemNumber which);
    /* The size of the script's heap as the program is told it, given what the engine has counted. */
    double (*heap_size)(World *world, double counted);
    void (*usage)(World *world, bool this_thread, SystemUsage *usage);
    int (*groups)(World *world, Bytes *out);     /* Of int64_t. */
    int (*processors)(World *world, Bytes *out); /* Of SystemProcessor. */
    int (*interfaces)(World *world, Bytes *out); /* Of SystemInterface. */

    /* The process's variables as NAME=VALUE, ending in NULL. A program changes only its own copy of them. */
    char *const *(*environment)(World *world);
    /* Local time follows this value of TZ from now on. NULL means the machine's zone. */
    void (*set_time_zone)(World *world, const char *zone);
    int (*directory)(World *world, Bytes *out);
    /* `path` is absolute and free of links, and the caller has seen that it is a directory. */
    int (*change_directory)(World *world, const char *path);
    /* Returns the old mask. A negative `mask` changes nothing. */
    int (*umask)(World *world, int mask);
    /* The number of the user or group with this name, or -1. */
    int64_t (*find_identity)(World *world, bool is_group, const char *name);
    int (*change_identity)(World *world, IdentityChange change, const uint32_t *ids, size_t count);
    int (*priority)(World *world, int pid, int *priority);
    int (*set_priority)(World *world, int pid, int priority);

    DescriptorKind (*descriptor_kind)(World *world, int descriptor);
    /* How much more standard output or standard error takes before Node would queue the rest. Negative if the world's
     * `write` may just wait. */
    int (*output_room)(World *world, int descriptor);
    /* A descriptor for the same terminal or stream, hidden from children. The caller may make it non-blocking, and
     * closes it. One above 2 is handed over as it is. */
    int (*reopen)(World *world, int descriptor);
    int (*window_size)(World *world, int descriptor, int *columns, int *rows);
    int (*set_raw_mode)(World *world, int descriptor, bool raw);
    /* Undoes what `reopen` and `set_raw_mode` did to descriptors that outlive the process. */
    void (*restore_descriptors)(World *world);

    int (*kill)(World *world, int pid, int signal);
    int (*watch_signal)(World *world, SignalWatch *watch);
    void (*unwatch_signal)(World *world, SignalWatch *watch);

    /* Each STDIO_PIPE in `options->stdio` becomes our end of that pipe, which the caller closes, even on failure. */
    int (*spawn)(World *world, const SpawnOptions *options, Child *child);
    /* The child runs on, and `exited` is not called. */
    void (*forget_child)(World *world, Child *child);
    /* Blocks until the child has ended. It is killed on -ETIMEDOUT, and on -ENOBUFS for too much output. */
    int (*run_child)(World *world, const SpawnOptions *options, ChildRun *run);
    /* Uses the file, the arguments and the environment. Returns only if it fails. */
    int (*replace_process)(World *world, const SpawnOptions *options);

    /* Whether the program has used I/O that a poll must watch. Until then, a poll only sleeps. */
    bool (*watches_io)(World *world);
    /* For an outer loop: a descriptor that is readable when a poll has something to deliver, or -1. */
    int (*poll_descriptor)(World *world);
    /* Whether a poll is due whatever that descriptor says. */
    bool (*needs_poll)(World *world);
} WorldSystem;
