#pragma once

#include "world/world.h"

typedef struct WorldNetwork {
    char empty;
} WorldNetwork;
