/* A process and a machine that are the same in every run. What never changes is read from the real ones. */
#include "world/system.h"

#include <errno.h>

#include "world/simulated/files/overlay.h"
#include "world/simulated/files/pipes.h"
#include "world/simulated/processes/processes.h"
#include "world/simulated/simulation.h"

enum { PROCESSORS = 4 };
#define MEBIBYTES(count) ((double)(count)*1024 * 1024)

/* Set once the time zone has been changed. The C library has only one, so it is put back after the run. */
typedef struct Zone {
    World *outside;
    Bytes first; /* Empty if there was none. */
} Zone;

const char *sim_time_zone(World *world)
{
    World *outside = sim_outside(world);
    const char *zone = environment_find(outside->system->environment(outside), "TZ", strlen("TZ"));
    return zone ? zone : "";
}

static void free_zone(void *part)
{
    Zone *zone = part;
    if (zone->outside)
        zone->outside->system->set_time_zone(zone->outside, zone->first.length ? bytes_text(&zone->first) : NULL);
    bytes_free(&zone->first);
}

static const PartType zone_type = {.size = sizeof(Zone), .free = free_zone};

static int text(World *world, SystemText which, Bytes *out)
{
    World *outside = sim_outside(world);
    if (which == SYSTEM_INVOKED_AS && sim_process(world)->arguments)
        return bytes_append_text(out, sim_process(world)->arguments[0]) ? 0 : -ENOMEM;
    return outside->system->text(outside, which, out);
}

static double number(World *world, SystemNumber which)
{
    const SimProcess *process = sim_process(world);
    switch (which) {
    case SYSTEM_PID:
        return process->pid;
    case SYSTEM_PARENT_PID:
        return process_parent_pid(process);
    case SYSTEM_UID:
    case SYSTEM_EFFECTIVE_UID:
    case SYSTEM_GID:
    case SYSTEM_EFFECTIVE_GID:
        return sim_outside(world)->system->number(sim_outside(world), which);
    case SYSTEM_PARALLELISM:
        return PROCESSORS;
    case SYSTEM_UPTIME:
        return SIM_UPTIME + (double)world->core->elapsed(world) / 1e9;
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
    char *const *own = sim_process(world)->environment;
    return own ? own : sim_outside(world)->system->environment(sim_outside(world));
}

static int refuse(World *world, const char *what)
{
    sim_refuse(world, "%s cannot be simulated. Replace the call for this run, or use `rondo run` without --simulate",
               what);
    return -ENOSYS;
}

static void set_time_zone(World *world, const char *name)
{
    Zone *zone = sim_part(world, &zone_type);
    if (!zone)
        return;
    const Link *processes = &simulation_of(world)->processes;
    if (processes->next != processes->previous && strcmp(name ? name : "", sim_time_zone(world)) != 0) {
        refuse(world, "a change of time zone while there are several processes");
        return;
    }
    if (!zone->outside)
        bytes_append_text(&zone->first, sim_time_zone(world));
    zone->outside = sim_outside(world);
    zone->outside->system->set_time_zone(zone->outside, name);
}

static int directory(World *world, Bytes *out)
{
    const char *path = sim_directory(world);
    bytes_append_text(out, path);
    return *path ? 0 : -ENOENT;
}

static int change_directory(World *world, const char *path)
{
    Bytes copy = {0};
    if (!bytes_append_text(&copy, path))
        return -ENOMEM;
    bytes_free(&sim_process(world)->directory);
    sim_process(world)->directory = copy;
    return 0;
}

static int change_umask(World *world, int mask)
{
    int old = sim_process(world)->umask;
    if (mask >= 0)
        sim_process(world)->umask = mask & 0777;
    return old;
}

static int priority(World *world, int pid, int *out)
{
    if (pid != 0 && pid != sim_process(world)->pid)
        return refuse(world, "another process's priority");
    *out = sim_process(world)->priority;
    return 0;
}

static int set_priority(World *world, int pid, int value)
{
    int old, error = priority(world, pid, &old);
    if (!error)
        sim_process(world)->priority = value;
    return error;
}

static DescriptorKind descriptor_kind(World *world, int descriptor)
{
    const Overlay *overlay = overlay_of(world);
    const OpenFile *file = overlay ? overlay_open_file(overlay, descriptor) : NULL;
    return !file ? DESCRIPTOR_CLOSED : file->pipe || file->socket ? DESCRIPTOR_STREAM : DESCRIPTOR_FILE;
}

static int output_room(World *world, int descriptor)
{
    const Overlay *overlay = process_is_first(sim_process(world)) ? NULL : overlay_of(world);
    const OpenFile *file = overlay ? overlay_open_file(overlay, descriptor) : NULL;
    return file && file->pipe ? (int)pipe_room(file->pipe) : -1;
}

static int reopen(World *world, int descriptor)
{
    if (descriptor_kind(world, descriptor) != DESCRIPTOR_STREAM)
        return -ENOTTY;
    return descriptor > 2 ? descriptor : overlay_duplicate(overlay_of(world), descriptor);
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
    .output_room = output_room,
    .reopen = reopen,
    .window_size = window_size,
    .set_raw_mode = set_raw_mode,
    .restore_descriptors = restore_descriptors,
    .kill = sim_kill,
    .watch_signal = sim_watch_signal,
    .unwatch_signal = sim_unwatch_signal,
    .spawn = sim_spawn,
    .forget_child = sim_forget_child,
    .run_child = sim_run_child,
    .replace_process = replace_process,
    .find_identity = find_identity,
    .change_identity = change_identity,
    .watches_io = always,
    .poll_descriptor = poll_descriptor,
    .needs_poll = always,
};
