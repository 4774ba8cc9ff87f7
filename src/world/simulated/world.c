/* Makes the simulated world, and ends its runs. */
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/save.h"
#include "world/files.h"
#include "world/simulated/processes/processes.h"
#include "world/simulated/simulation.h"

World *sim_outside(World *world)
{
    return simulation_of(world)->outside;
}

const SimulationOptions *sim_options(World *world)
{
    return &simulation_of(world)->options;
}

void *sim_part(World *world, const PartType *type)
{
    return parts_get(&simulation_of(world)->parts, type);
}

int64_t sim_wall_time(World *world)
{
    return SIM_EPOCH + simulation_of(world)->now;
}

const char *sim_input(World *world, size_t *length)
{
    Simulation *simulation = simulation_of(world);
    if (simulation->options.read_input)
        return simulation->options.read_input(simulation->options.data, length);
    int status = simulation->has_input ? 0 : load_descriptor(STDIN_FILENO, &simulation->input);
    simulation->has_input = true;
    if (status < 0)
        sim_refuse(world, "cannot read standard input: %s", strerror(-status));
    *length = simulation->input.length;
    return bytes_text(&simulation->input);
}

void simulation_end(Simulation *simulation, RunEnd end, const char *message)
{
    const Loop *main = simulation->main.world.loop;
    if (simulation->ended)
        return;
    int status = end == END_REFUSED || !main ? 2 : ending_conclude(simulation, end, main->status, message);
    simulation->ended = true;
    if (simulation->main.world.loop)
        loop_abort(simulation->main.world.loop, end, status, "%s", message);
    LIST_EACH (link, &simulation->threads) {
        Loop *loop = CONTAINER_OF(link, SimThread, link)->world.loop;
        if (loop)
            loop_stop(loop, END_EXIT, status);
    }
}

void sim_refuse(World *world, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    Bytes message = {0}, place = {0};
    bytes_append_text(&message, cause);
    if (world->loop && values_place(world->loop->ctx, &place))
        bytes_format(&message, "\n    at %s", bytes_text(&place));
    simulation_end(simulation_of(world), END_REFUSED, bytes_text(&message));
    bytes_free(&message);
    bytes_free(&place);
}

Cause sim_cause(World *world, Cause parent, const char *kind, uint64_t ordinal)
{
    Cause cause = cause_make(kind, hash_combine(hash_combine(parent, hash_text(kind)), ordinal));
    names_introduce(&world->schedule->names, cause, kind, parent, NULL);
    return cause;
}

Ticket sim_sent(World *world, const char *kind)
{
    return world->loop && world->loop->observer ? loop_sent(world->loop, kind, 0) : sim_process(world)->ending;
}

void sim_note_shared_memory(World *world)
{
    schedule_leave_alone(world->schedule, CHANCE_SHARED_MEMORY);
}

static int64_t peek(World *world)
{
    return simulation_of(world)->now;
}

static int64_t wall_time(World *world)
{
    return SIM_EPOCH + clock_elapsed(world);
}

static int fill_random(World *world, void *bytes, size_t length)
{
    schedule_leave_alone(world->schedule, CHANCE_RANDOM);
    for (size_t i = 0; i < length; i += sizeof(uint64_t)) {
        uint64_t bits = random_next(&simulation_of(world)->random);
        memcpy((char *)bytes + i, &bits, length - i < sizeof bits ? length - i : sizeof bits);
    }
    return 0;
}

int sim_write_outside(World *world, int stream, const void *bytes, size_t length)
{
    Simulation *simulation = simulation_of(world);
    simulation->last_output = world->schedule->timeline.callbacks;
    return simulation->options.write ? simulation->options.write(simulation->options.data, stream, bytes, length)
                                     : simulation->outside->core->write(simulation->outside, stream, bytes, length);
}

static int write_output(World *world, int stream, const void *bytes, size_t length)
{
    if (process_is_first(sim_process(world)))
        return process_take_turn(world, "a write of output") ? sim_write_outside(world, stream, bytes, length) : 0;
    FileRequest write = {FILE_WRITE_WHOLE, .descriptor = stream, .data = (void *)bytes, .length = length,
                         .name = "write"};
    simulated_files.run(world, &write);
    return write.result < 0 ? (int)write.result : 0;
}

static void free_world(World *world)
{
    SimThread *thread = thread_of(world);
    Simulation *simulation = thread->simulation;
    bool is_main = thread == &simulation->main;
    if (is_main)
        processes_free(world);
    for (Link *link = simulation->ready.next; link != &simulation->ready;) {
        SimEvent *event = CONTAINER_OF(link, SimEvent, link);
        link = link->next;
        if (event->owner == world || is_main)
            sim_event_cancel(event);
    }
    parts_close(&world->parts);
    if (is_main)
        parts_close(&simulation->parts);
    parts_free(&world->parts);
    list_remove(&thread->link);
    if (!is_main) {
        list_append(&simulation->spare_threads, &thread->link);
        return;
    }
    for (Link *link; (link = list_shift(&simulation->spare_threads));) {
        fiber_free(&CONTAINER_OF(link, SimThread, link)->fiber);
        free(CONTAINER_OF(link, SimThread, link));
    }
    parts_free(&simulation->parts);
    process_release(&simulation->first_process);
    bytes_free(&simulation->command);
    bytes_free(&simulation->input);
    bytes_free(&simulation->runner_folders);
    table_free(&simulation->named_files);
    free(simulation);
}

void thread_init(SimThread *thread, Simulation *simulation, SimProcess *process)
{
    static const WorldCore core = {
        .elapsed = clock_elapsed,
        .peek = peek,
        .wall_time = wall_time,
        .loop_time = clock_loop_time,
        .random = fill_random,
        .write = write_output,
        .work = sim_pool_submit,
        .poll = scheduler_poll,
        .poll_for_task = scheduler_poll_for_task,
        .choose = scheduler_choose,
        .interrupt = threads_interrupt,
        .settle = sim_pool_settle,
        .free = free_world,
        .before_reading = clock_before_reading,
        .choose_lateness = clock_choose_lateness,
        .conclude = ending_conclude_thread,
    };
    thread->world = (World){&core,
                            &simulated_files,
                            &simulated_network,
                            &simulated_threads,
                            &simulated_system,
                            .schedule = simulation->schedule};
    thread->simulation = simulation;
    thread->process = process;
    list_init(&thread->pool);
    list_init(&thread->beside_pool);
    thread->first_queued = &thread->pool;
    list_append(&simulation->threads, &thread->link);
    simulation->live_threads++;
}

World *simulated_world_new(World *outside, const SimulationOptions *options)
{
    Simulation *simulation = calloc(1, sizeof(Simulation));
    if (!simulation)
        return NULL;
    simulation->options = *options;
    simulation->outside = outside;
    simulation->schedule = options->schedule;
    simulation->random = hash_scramble(options->bounds.seed);
    simulation->quiet_since = NEVER;
    list_init(&simulation->threads);
    list_init(&simulation->spare_threads);
    list_init(&simulation->ready);
    list_init(&simulation->processes);
    list_init(&simulation->reaped);
    process_init(&simulation->first_process, FIRST_PID);
    simulation->first_process.main = &simulation->main.world;
    list_append(&simulation->processes, &simulation->first_process.link);
    thread_init(&simulation->main, simulation, &simulation->first_process);
    return &simulation->main.world;
}
