#pragma once

#include "world/world.h"

typedef struct WorldSystem {
    char empty;
} WorldSystem;
