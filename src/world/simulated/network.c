#include "world/network.h"
#include "world/simulated/simulated.h"

const WorldNetwork simulated_network = {0};
