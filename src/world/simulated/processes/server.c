/* A page's back end: a Node process that starts ahead of the page, and whose failure is the run's. */
#include <unistd.h>

#include "world/simulated/processes/processes.h"
#include "world/simulated/simulation.h"

enum { START_SECONDS = 30 };

static void ignore_exit(Child *child, int status, int signal)
{
}

void sim_start_server(World *world, const char *path, Bytes *addresses)
{
    Simulation *simulation = simulation_of(world);
    int stdio[] = {STDIO_IGNORE, STDOUT_FILENO, STDERR_FILENO};
    SpawnOptions options = {.file = "node",
                            .arguments = (char *[]){"node", "--", (char *)path, NULL},
                            .environment = (char **)world->system->environment(world),
                            .stdio = stdio,
                            .stdio_count = COUNT_OF(stdio),
                            .uid = -1,
                            .gid = -1};
    Child child = {.cause = sim_cause(world, 0, "server", 0), .exited = ignore_exit};
    int status = sim_spawn(world, &options, &child);
    if (status < 0) {
        sim_refuse(world, "cannot start %s: %s", path, strerror(-status));
        return;
    }
    SimProcess *process = child.handle;
    process->is_server = true;
    process->name = process->name ? "the server" : NULL;
    sim_forget_child(world, &child);

    /* With no deadline of the page's, a quiet start has no choices, and a search loads the server only once. */
    simulation->awaits_server = true;
    while (simulation->awaits_server && !sim_thread_is_over(world))
        sim_thread_block(world, NEVER);
    /* The page's start does not follow from the server's last line. */
    world->schedule->names.origin = NULL;
    sim_network_list_ports(world, addresses);
    if (!addresses->length)
        sim_refuse(world, "the server %s has not listened on a port within %d s", path, START_SECONDS);
}

bool server_hand_over(World *world, bool has_timers)
{
    Simulation *simulation = simulation_of(world);
    Bytes addresses = {0};
    sim_network_list_ports(world, &addresses);
    simulation->awaits_server = !addresses.length && has_timers && simulation->now < START_SECONDS * 1000 * NS_PER_MS;
    bytes_free(&addresses);
    if (!simulation->awaits_server)
        sim_thread_wake(world);
    return !simulation->awaits_server;
}

void server_end(World *world)
{
    Simulation *simulation = simulation_of(world);
    Loop *loop = world->loop;
    if (simulation->ended || !loop || (!(loop->status & 0xff) && !simulation->awaits_server))
        return;
    Bytes message = {0};
    bytes_format(&message, "the server exited with status %d%s", loop->status & 0xff,
                 simulation->awaits_server ? " before the page could use it" : "");
    if (simulation->awaits_server) {
        bytes_format(&message, ".%s%.2000s", loop->failure.length ? "\n" : "", bytes_text(&loop->failure));
    } else {
        Bytes *failure = loop->failure.length ? &loop->failure : &message;
        findings_add_failure(&world->schedule->findings, failure->data, failure->length);
        simulation->main.world.loop->status = 1;
    }
    simulation_end(simulation, simulation->awaits_server ? END_REFUSED : END_EXIT, bytes_text(&message));
    bytes_free(&message);
}
