#include "world/threads.h"
#include "world/simulated/simulated.h"

const WorldThreads simulated_threads = {0};
