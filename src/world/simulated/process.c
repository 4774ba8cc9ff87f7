#include "world/simulated/process.h"

#include <stdlib.h>

#include "world/simulated/simulation.h"

SimProcess *sim_process(World *world)
{
    return thread_of(world)->process;
}

const char *sim_directory(World *world)
{
    SimProcess *process = sim_process(world);
    if (!process->directory.length)
        sim_outside(world)->system->directory(sim_outside(world), &process->directory);
    return bytes_text(&process->directory);
}

const char *environment_find(char *const *environment, const char *name, size_t length)
{
    for (; *environment; environment++) {
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    }
    return NULL;
}

void process_init(SimProcess *process, int pid)
{
    *process = (SimProcess){.pid = pid, .group = pid, .umask = 022};
    list_init(&process->signal_watches);
}

void process_release(SimProcess *process)
{
    bytes_free(&process->directory);
    bytes_free(&process->descriptors);
    free((void *)process->arguments);
    free((void *)process->environment);
    free(process->file);
}

void process_kill(World *world, SimProcess *process, int signal)
{
    if (process->has_ended || process->signal)
        return;
    process->signal = signal;
    LIST_EACH (link, &simulation_of(world)->threads) {
        SimThread *thread = CONTAINER_OF(link, SimThread, link);
        if (thread->process != process)
            continue;
        if (thread->world.loop)
            loop_stop(thread->world.loop, END_EXIT, 128 + signal);
        sim_thread_wake(&thread->world);
    }
    if (process != sim_process(world) && !process_is_first(process))
        sim_thread_join(world, process->main);
}

bool process_take_turn(World *world, const char *title)
{
    SimThread *self = thread_of(world);
    Simulation *simulation = self->simulation;
    if (!simulation->last_pid || self->state != THREAD_RUNNING || simulation->is_stepping || simulation->concluded ||
        simulation->ended)
        return !self->process->signal;
    self->next_call = title;
    if (self->has_acted && !self->process->signal)
        sim_thread_yield(world);
    self->next_call = NULL;
    self->has_acted = true;
    return !self->process->signal;
}
