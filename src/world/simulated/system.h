/* What the rest of the simulation needs of its process. */
#pragma once

#include "world/world.h"

/* The working directory, valid until it changes. Empty if it cannot be told. */
const char *sim_directory(World *world);
