#include "world/simulated/process.h"

#include <stdlib.h>

#include "world/simulated/simulation.h"

SimProcess *sim_process(World *world)
{
    return thread_of(world)->process;
}

SimProcess *process_find(World *world, long pid)
{
    LIST_EACH (link, &simulation_of(world)->processes) {
        if (CONTAINER_OF(link, SimProcess, link)->pid == pid)
            return CONTAINER_OF(link, SimProcess, link);
    }
    return NULL;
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

/* CHOICE: it runs no more script, but it takes a while to let go of its pipes and its ports. */
static void let_die(SimThread *thread)
{
    Schedule *schedule = thread->world.schedule;
    const SimProcess *process = thread->process;
    /* The main thread joins the others. */
    thread->state = &thread->world == process->main ? THREAD_PREEMPTED : THREAD_STALLED;
    thread->deadline = NEVER;
    thread->birth = schedule_stamp(schedule);
    thread->resumption = sim_cause(&thread->world, process->cause, "death", 0);
    Description *description = names_description(&schedule->names, thread->resumption);
    if (description)
        *description = (Description){"the dying of", process->name, .serial = description->serial};
}

void process_kill(World *world, SimProcess *process, int signal)
{
    if (process->has_ended || process->signal)
        return;
    process->signal = signal;
    process->is_suspended = false;
    LIST_EACH (link, &simulation_of(world)->threads) {
        SimThread *thread = CONTAINER_OF(link, SimThread, link);
        if (thread->process != process)
            continue;
        if (thread->world.loop)
            loop_stop(thread->world.loop, END_EXIT, 128 + signal);
        thread->woken = true;
        if (thread->state != THREAD_RUNNING && thread->state != THREAD_JOINING && thread->state != THREAD_ENDED)
            let_die(thread);
    }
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
