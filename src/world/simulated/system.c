#include "world/system.h"
#include "world/simulated/simulated.h"

const WorldSystem simulated_system = {0};
