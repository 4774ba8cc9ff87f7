/* A process and a machine that are the same in every run. What never changes is read from the real ones. */
#include "world/simulated/system.h"

#include <errno.h>
#include <signal.h>

#include "world/simulated/simulated.h"
#include "world/system.h"

enum { PID = 4200, PROCESSORS = 4 };
#define MEBIBYTES(count) ((double)(count)*1024 * 1024)

typedef struct Process {
    Bytes directory;
    int umask, priority;
    bool has_umask;
    /* Set once the time zone has been changed. The C library has only one, so it is put back after the run. */
    World *zone_owner;
    Bytes first_zone;
} Process;

static void free_process(void *part)
{
    Process *process = part;
    World *outside = process->zone_owner;
    if (outside)
        outside->system->set_time_zone(outside, process->first_zone.length ? bytes_text(&process->first_zone) : NULL);
    bytes_free(&process->first_zone);
    bytes_free(&process->directory);
}

static const PartType process_type = {.size = sizeof(Process), .free = free_process};

static int text(World *world, SystemText which, Bytes *out)
{
    World *outside = sim_outside(world);
    return outside->system->text(outside, which, out);
}

static double number(World *world, SystemNumber which)
{
    switch (which) {
    case SYSTEM_PID:
        return PID;
    case SYSTEM_PARENT_PID:
        return PID - 1;
    case SYSTEM_UID:
    case SYSTEM_EFFECTIVE_UID:
    case SYSTEM_GID:
    case SYSTEM_EFFECTIVE_GID:
        return sim_outside(world)->system->number(sim_outside(world), which);
    case SYSTEM_PARALLELISM:
        return PROCESSORS;
    case SYSTEM_UPTIME:
        return 3600 + (double)world->core->elapsed(world) / 1e9;
    case SYSTEM_TOTAL_MEMORY:
        return MEBIBYTES(8192);
    case SYSTEM_FREE_MEMORY:
    case SYSTEM_AVAILABLE_MEMORY:
        return MEBIBYTES(4096);
    case SYSTEM_RESIDENT_MEMORY:
        return MEBIBYTES(32);
    default:
        return 0;
    }
}

/* The true size differs between a run, its replay and its trace. */
static double heap_size(World *world, double counted)
{
    return MEBIBYTES(8);
}

static void usage(World *world, bool this_thread, SystemUsage *out)
{
    int64_t microseconds = world->core->elapsed(world) / 1000;
    *out = (SystemUsage){
        .user_time = (double)microseconds,
        .peak_resident = number(world, SYSTEM_RESIDENT_MEMORY) / 1024,
    };
}

static int groups(World *world, Bytes *out)
{
    return sim_outside(world)->system->groups(sim_outside(world), out);
}

static int processors(World *world, Bytes *out)
{
    SystemProcessor processor = {.model = "Simulated processor", .megahertz = 3000, .idle = 3600000};
    for (int i = 0; i < PROCESSORS; i++)
        bytes_append(out, &processor, sizeof processor);
    return 0;
}

static int interfaces(World *world, Bytes *out)
{
    static const SystemInterface loopback[] = {
        {"lo", "127.0.0.1", "255.0.0.0", .is_internal = true},
        {"lo", "::1", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", .is_ipv6 = true, .is_internal = true},
    };
    bytes_append(out, loopback, sizeof loopback);
    return 0;
}

static char *const *environment(World *world)
{
    return sim_outside(world)->system->environment(sim_outside(world));
}

static void set_time_zone(World *world, const char *zone)
{
    Process *process = sim_part(world, &process_type);
    if (!process)
        return;
    if (!process->zone_owner) {
        process->zone_owner = sim_outside(world);
        for (char *const *variable = environment(world); *variable; variable++) {
            if (strncmp(*variable, "TZ=", 3) == 0)
                bytes_append_text(&process->first_zone, *variable + 3);
        }
    }
    process->zone_owner->system->set_time_zone(process->zone_owner, zone);
}

const char *sim_directory(World *world)
{
    Process *process = sim_part(world, &process_type);
    if (!process)
        return "";
    if (!process->directory.length)
        sim_outside(world)->system->directory(sim_outside(world), &process->directory);
    return bytes_text(&process->directory);
}

static int directory(World *world, Bytes *out)
{
    const char *path = sim_directory(world);
    bytes_append_text(out, path);
    return *path ? 0 : -ENOENT;
}

static int change_directory(World *world, const char *path)
{
    Process *process = sim_part(world, &process_type);
    Bytes copy = {0};
    if (!process || !bytes_append_text(&copy, path))
        return -ENOMEM;
    bytes_free(&process->directory);
    process->directory = copy;
    return 0;
}

static int change_umask(World *world, int mask)
{
    Process *process = sim_part(world, &process_type);
    int old = process && process->has_umask ? process->umask : 022;
    if (process && mask >= 0) {
        process->umask = mask & 0777;
        process->has_umask = true;
    }
    return old;
}

static int refuse(World *world, const char *what)
{
    sim_refuse(world, "%s cannot be simulated. Replace the call for this run, or use `rondo run` without --simulate",
               what);
    return -ENOSYS;
}

static int priority(World *world, int pid, int *out)
{
    if (pid != 0 && pid != PID)
        return refuse(world, "another process's priority");
    Process *process = sim_part(world, &process_type);
    if (!process)
        return -ENOMEM;
    *out = process->priority;
    return 0;
}

static int set_priority(World *world, int pid, int value)
{
    int old, error = priority(world, pid, &old);
    if (!error)
        ((Process *)sim_part(world, &process_type))->priority = value;
    return error;
}

static DescriptorKind descriptor_kind(World *world, int descriptor)
{
    return descriptor >= 0 && descriptor <= 2 ? DESCRIPTOR_FILE : DESCRIPTOR_CLOSED;
}

static int reopen(World *world, int descriptor)
{
    return -ENOTTY;
}

static int window_size(World *world, int descriptor, int *columns, int *rows)
{
    return -ENOTTY;
}

static int set_raw_mode(World *world, int descriptor, bool raw)
{
    return -ENOTTY;
}

static void restore_descriptors(World *world)
{
}

static int send_signal(World *world, int pid, int signal)
{
    if (signal != 0)
        return refuse(world, "sending a signal");
    return pid == PID || pid == PID - 1 || pid == 0 ? 0 : refuse(world, "looking for another process");
}

/* No signal ever comes. */
static int watch_signal(World *world, SignalWatch *watch)
{
    return watch->number == SIGKILL || watch->number == SIGSTOP ? -EINVAL : 0;
}

static void unwatch_signal(World *world, SignalWatch *watch)
{
}

static int spawn(World *world, const SpawnOptions *options, Child *child)
{
    return refuse(world, "a child process");
}

static int run_child(World *world, const SpawnOptions *options, ChildRun *run)
{
    return spawn(world, options, NULL);
}

static int replace_process(World *world, const SpawnOptions *options)
{
    return refuse(world, "replacing the process");
}

static int64_t find_identity(World *world, bool is_group, const char *name)
{
    World *outside = sim_outside(world);
    return outside->system->find_identity(outside, is_group, name);
}

static int change_identity(World *world, IdentityChange change, const uint32_t *ids, size_t count)
{
    return refuse(world, "a change of user or group");
}

static int poll_descriptor(World *world)
{
    return -1;
}

/* Only a poll moves the simulation on. */
static bool always(World *world)
{
    return true;
}

/* No child starts, so none is forgotten. */
const WorldSystem simulated_system = {
    .text = text,
    .number = number,
    .heap_size = heap_size,
    .usage = usage,
    .groups = groups,
    .processors = processors,
    .interfaces = interfaces,
    .environment = environment,
    .set_time_zone = set_time_zone,
    .directory = directory,
    .change_directory = change_directory,
    .umask = change_umask,
    .priority = priority,
    .set_priority = set_priority,
    .descriptor_kind = descriptor_kind,
    .reopen = reopen,
    .window_size = window_size,
    .set_raw_mode = set_raw_mode,
    .restore_descriptors = restore_descriptors,
    .kill = send_signal,
    .watch_signal = watch_signal,
    .unwatch_signal = unwatch_signal,
    .spawn = spawn,
    .run_child = run_child,
    .replace_process = replace_process,
    .find_identity = find_identity,
    .change_identity = change_identity,
    .watches_io = always,
    .poll_descriptor = poll_descriptor,
    .needs_poll = always,
};
