#include "world/simulated/simulation.h"
void waiting_collect(Simulation *simulation, Loop *loop, bool only_old)
{
}
void waiting_set_baseline(Simulation *simulation, Baseline *baseline)
{
}
uint64_t waiting_describe(Simulation *simulation, const Baseline *baseline, Bytes *text)
{
    return 0;
}
