#pragma once

#include "world/world.h"

typedef struct WorldThreads {
    char empty;
} WorldThreads;
