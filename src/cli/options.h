/* The command line, parsed. */
#pragma once

#include "runtime/runtime.h"

/* As bits, so that an option can list the commands that take it. */
typedef enum Command {
    COMMAND_RUN = 1,
    COMMAND_EXPLORE = 2,
    COMMAND_TRACE = 4,
    COMMAND_COMPARE = 8,
    COMMAND_MERGE = 16,
    COMMAND_TEST = 32,
    COMMAND_PLAY = 64,
    COMMAND_REPRO = 128,
} Command;

/* Flags are 0 or 1, durations are in milliseconds, and a number that was not given and has no default is 0. */
typedef struct Options {
    Command command;
    Program program; /* For `merge`, its path and its arguments are the reports; for `test`, the paths, if any. */
    const Host *host;
    Bounds bounds;
    const char *host_name, *code, *replay, *har, *network;
    Bytes allowed_programs; /* Of const char *, and then NULL; or empty. */
    int answers;
    const char *node_option; /* One of Node's own that was given, apart from -e. */
    bool runs_tests;         /* Node's --test. */
    uint64_t simulate, max_memory, node_max_memory;
    const char *junit, *trace, *map, *shard_text;
    uint64_t json, keep_going, no_saved_points, deterministic, require_complete, budget, runs, jobs, shard, shards;
    const char *output;
    uint64_t real, open, trace_packages;
    uint64_t max_steps; /* UINT64_MAX if not given. */
    const char *runner, *pattern, *since, *baseline, *walk;
    uint64_t update_baseline;
    const char *export_folder, *draft_path;
    Bytes draft; /* The text in that file, which a simulation sees in place of the program's. */
    uint64_t port;
    const char *repro, *journal;
    uint64_t confirm;
    const char *const *words; /* For `test`: the options as they were given. */
    size_t word_count;
    size_t stack_size;
} Options;

/* Ends the process after --help, --version or a mistake. What it returns lasts as long as the process. */
void options_parse(Options *options, int argc, char **argv);

/* The options and the program as shell words, for a command that runs the same program again. */
void options_append_program(const Options *options, Bytes *command);

/* Prints `rondo: ` and the message, and exits with status 2. */
_Noreturn void cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
