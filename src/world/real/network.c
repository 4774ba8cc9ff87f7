#include "world/network.h"
#include "world/real/real.h"

const WorldNetwork real_network = {0};
