/* The entries of `real_system` that have files of their own. */
#pragma once

#include "world/real/real.h"
#include "world/system.h"

DescriptorKind real_descriptor_kind(World *world, int descriptor);
int real_reopen(World *world, int descriptor);
int real_window_size(World *world, int descriptor, int *columns, int *rows);
int real_set_raw_mode(World *world, int descriptor, bool raw);
void real_restore_descriptors(World *world);

int real_kill(World *world, int pid, int signal);
int real_watch_signal(World *world, SignalWatch *watch);
void real_unwatch_signal(World *world, SignalWatch *watch);

int real_spawn(World *world, const SpawnOptions *options, Child *child);
void real_forget_child(World *world, Child *child);
int real_run_child(World *world, const SpawnOptions *options, ChildRun *run);
int real_replace_process(World *world, const SpawnOptions *options);

int64_t real_find_identity(World *world, bool is_group, const char *name);
int real_change_identity(World *world, IdentityChange change, const uint32_t *ids, size_t count);

/* Closes a handle that is a block from malloc, and then frees it. */
void real_discard_handle(void *handle);
