#pragma once

#include "world/world.h"

typedef struct WorldFiles {
    char empty;
} WorldFiles;
