#include "world/simulated/faults.h"

#include <errno.h>

#include "world/simulated/simulation.h"

/* Tokens hold a bit for each, so new ones go at the end. */
static const struct {
    const char *name;
    int number, sites;
} codes[] = {
    {"EMFILE", EMFILE, FAULT_AT_OPEN},
    {"ENOSPC", ENOSPC, FAULT_AT_CREATE | FAULT_AT_WRITE},
    {"EIO", EIO, FAULT_AT_WRITE | FAULT_AT_DISK},
    {"ECONNRESET", ECONNRESET, FAULT_AT_TRANSFER},
    {"ECONNREFUSED", ECONNREFUSED, FAULT_AT_CONNECT},
    {"ETIMEDOUT", ETIMEDOUT, FAULT_AT_CONNECT | FAULT_AT_TRANSFER},
    {"ENFILE", ENFILE, FAULT_AT_OPEN},
    {"EHOSTUNREACH", EHOSTUNREACH, FAULT_AT_CONNECT},
};

uint64_t faults_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (strlen(codes[i].name) == length && strncmp(codes[i].name, name, length) == 0)
            return (uint64_t)1 << i;
    }
    return 0;
}

bool faults_include(Cause aside)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (cause_make(codes[i].name, aside) == aside)
            return true;
    }
    return false;
}

void faults_list(uint64_t faults, Bytes *text)
{
    for (size_t i = 0, written = 0; i < COUNT_OF(codes); i++) {
        if (faults >> i & 1)
            bytes_format(text, "%s%s", written++ ? "," : "", codes[i].name);
    }
}

Fault sim_fault(World *world, Cause operation, int sites, bool may_be_partial)
{
    enum { NONE, WHOLE, PARTIAL };
    Simulation *simulation = simulation_of(world);
    uint64_t faults = simulation->options.bounds.faults;
    if (!faults)
        schedule_leave_alone(world->schedule, CHANCE_FAULTS);
    if (!faults || simulation->has_faulted || !operation || world->loop->stopped ||
        !schedule_is_steered(world->schedule))
        return (Fault){0};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (!(faults >> i & 1) || !(codes[i].sites & sites))
            continue;
        size_t how =
            schedule_pick(world->schedule, codes[i].name, operation, 0, 1 + (may_be_partial ? PARTIAL : WHOLE));
        if (how != NONE) {
            simulation->has_faulted = true;
            return (Fault){-codes[i].number, how == PARTIAL};
        }
    }
    return (Fault){0};
}
