#include "world/files.h"
#include "world/simulated/simulated.h"

const WorldFiles simulated_files = {0};
