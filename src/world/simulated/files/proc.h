#pragma once

#include "world/simulated/process.h"

/* Appends the text of /proc/PID/NAME. False if that is not one of the files that the simulation writes. */
bool proc_write_file(World *world, const SimProcess *process, const char *name, size_t length, Bytes *out);

/* Appends the folder of each process, as FILE_LIST does. */
void proc_list(World *world, char entry_type, Bytes *out);
