/* Notices when the program reads the file that a trace or a report is about to replace. */
#pragma once

#include <stdatomic.h>
#include <sys/stat.h>

#include "world/files.h"

typedef struct OwnFiles {
    bool output_exists;
    struct stat output;
    atomic_bool output_is_own;
} OwnFiles;

void own_files_init(OwnFiles *files, const char *output);

/* Whether the path names the output, by any link or spelling. */
bool own_files_is_output(const OwnFiles *files, const char *path);

/* From now on, opening the output for reading in this world stops the run with status 2. */
void own_files_watch(OwnFiles *files, World *world);

#define OWN_FILE_REFUSAL "%s is one of the program's own files, and would be lost. Name another file to write."
