/* What the layers above need of real files beyond their requests. */
#pragma once

#include "world/world.h"

/* Waits until the changes that this world's pool has been given are made, as Node does at exit. Nothing calls back. */
void real_files_finish(World *world);
