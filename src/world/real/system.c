#include "world/system.h"
#include "world/real/real.h"

const WorldSystem real_system = {0};
