/* Which program a call means, and whether it may run. */
#pragma once

#include "world/simulated/processes/processes.h"

typedef struct Command {
    Bytes directory;
    bool is_node, is_shell, is_tool; /* The shell, and tools such as ps, are programs for our Node. */
    Bytes words;                     /* Its arguments, each with its terminator. */
    Bytes file;                      /* Unless it is Node. */
} Command;

/* Fails as starting it would, or refuses the run. Free the command, which starts zeroed, either way. */
int command_read(World *world, const SpawnOptions *options, Command *command);
void command_free(Command *command);
