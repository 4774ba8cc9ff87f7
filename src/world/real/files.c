#include "world/files.h"
#include "world/real/real.h"

const WorldFiles real_files = {0};
