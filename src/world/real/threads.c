#include "world/threads.h"
#include "world/real/real.h"

const WorldThreads real_threads = {0};
