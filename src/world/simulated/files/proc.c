/* What /proc says of the simulation's processes. https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html */
#include "world/simulated/files/proc.h"

#include "world/files.h"
#include "world/simulated/simulation.h"

enum { LONGEST_NAME = 15, TICKS_PER_S = 100, PAGE = 4096 };

typedef void Writer(World *world, const SimProcess *process, Bytes *out);

static const char *name_of(const SimProcess *process)
{
    return process->file || process->library ? file_base_name(process->arguments[0]) : "node";
}

static const char *state_of(World *world, const SimProcess *process)
{
    return process->has_ended              ? "Z (zombie)"
           : process->is_suspended         ? "T (stopped)"
           : process == sim_process(world) ? "R (running)"
                                           : "S (sleeping)";
}

static void write_command(World *world, const SimProcess *process, Bytes *out)
{
    if (process_is_first(process))
        bytes_append(out, simulation_of(world)->command.data, simulation_of(world)->command.length);
    for (char *const *word = process->arguments; word && *word && !process->has_ended; word++)
        bytes_append(out, *word, strlen(*word) + 1);
}

static void write_name(World *world, const SimProcess *process, Bytes *out)
{
    bytes_format(out, "%.*s\n", LONGEST_NAME, name_of(process));
}

/* Processes take no time on a processor, and have no terminal. */
static void write_stat(World *world, const SimProcess *process, Bytes *out)
{
    enum { LATER_FIELDS = 28 };
    double resident = world->system->number(world, SYSTEM_RESIDENT_MEMORY);
    long long start = (long long)SIM_UPTIME * TICKS_PER_S + process->started_at / NS_PER_MS * TICKS_PER_S / 1000;
    bytes_format(out, "%d (%.*s) %c %d %d %d 0 -1 0 0 0 0 0 0 0 0 0 %d %d 1 0 %lld %.0f %.0f", process->pid,
                 LONGEST_NAME, name_of(process), *state_of(world, process), process_parent_pid(process), process->group,
                 process->group, 20 + process->priority, process->priority, start, resident, resident / PAGE);
    for (int i = 0; i < LATER_FIELDS; i++)
        bytes_append_text(out, " 0");
    bytes_append_text(out, "\n");
}

static void write_status(World *world, const SimProcess *process, Bytes *out)
{
    bytes_format(out, "Name:\t%.*s\nUmask:\t%04o\nState:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n",
                 LONGEST_NAME, name_of(process), (unsigned)process->umask, state_of(world, process), process->pid,
                 process->pid, process_parent_pid(process));
    double user = world->system->number(world, SYSTEM_UID), group = world->system->number(world, SYSTEM_GID);
    bytes_format(out, "Uid:\t%.0f\t%.0f\t%.0f\t%.0f\n", user, user, user, user);
    bytes_format(out, "Gid:\t%.0f\t%.0f\t%.0f\t%.0f\n", group, group, group, group);
    bytes_format(out, "VmRSS:\t%8.0f kB\nThreads:\t1\n", world->system->number(world, SYSTEM_RESIDENT_MEMORY) / 1024);
}

bool proc_write_file(World *world, const SimProcess *process, const char *name, size_t length, Bytes *out)
{
    static const struct {
        const char *name;
        Writer *write;
    } files[] = {{"cmdline", write_command}, {"comm", write_name}, {"stat", write_stat}, {"status", write_status}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strlen(files[i].name) == length && strncmp(files[i].name, name, length) == 0) {
            files[i].write(world, process, out);
            return true;
        }
    }
    return false;
}

void proc_list(World *world, char entry_type, Bytes *out)
{
    LIST_EACH (link, &simulation_of(world)->processes) {
        bytes_format(out, "%c%d", entry_type, CONTAINER_OF(link, SimProcess, link)->pid);
        bytes_append(out, "", 1);
    }
}

void sim_set_command(World *world, const Bytes *words)
{
    Bytes *command = &simulation_of(world)->command;
    command->length = 0;
    bytes_append(command, words->data, words->length);
}
