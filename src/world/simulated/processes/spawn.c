/* Starting a simulated process, its end, and waiting for that. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "world/simulated/faults.h"
#include "world/simulated/files/overlay.h"
#include "world/simulated/files/pipes.h"
#include "world/simulated/processes/command.h"
#include "world/simulated/processes/processes.h"
#include "world/simulated/simulation.h"

enum {
    MOST_PROCESSES = 256,
    /* Milliseconds before a child's first statement. Node takes no less, and a slower start is a choice. */
    NODE_START = 20,
};

/* --- A process's life --- */

static void reap(Simulation *simulation, SimProcess *process)
{
    sim_event_cancel(&process->exit);
    list_remove(&process->link);
    list_append(&simulation->reaped, &process->link);
}

static void deliver_exit(SimEvent *event)
{
    SimProcess *process = CONTAINER_OF(event, SimProcess, exit);
    reap(simulation_of(event->owner), process);
    loop_received(event->owner->loop, process->cause, process->ending);
    process->child->exited(process->child, process->signal ? 0 : process->status & 0xff, process->signal);
}

static void run_process(World *world, void *data)
{
    Simulation *simulation = simulation_of(world);
    SimProcess *process = data;
    process->status = process->file
                          ? outside_program_main(world)
                          : simulation->options.run_node(simulation->options.node_data, world, process->arguments,
                                                         process->library, process->cause);
    if (process->drops_handlers)
        process_take_turn(world, "the exit");
    overlay_close_all(overlay_of(world));
    process->has_ended = true;
    LIST_EACH (link, &simulation->processes) {
        SimProcess *other = CONTAINER_OF(link, SimProcess, link);
        other->parent = other->parent == process ? NULL : other->parent;
    }
    if (process->child)
        sim_event_ready(process->waiter, &process->exit);
    else if (process->waiter)
        sim_thread_wake(process->waiter);
    else
        reap(simulation, process);
    if (process->parent)
        signal_send(world, process->parent, SIGCHLD);
}

bool sim_process_begin(World *world)
{
    const SimProcess *process = sim_process(world);
    int64_t now = simulation_of(world)->now / NS_PER_MS;
    sim_thread_await_start(world, (now + (process->file || process->library ? 1 : NODE_START)) * NS_PER_MS);
    return !sim_thread_is_over(world);
}

void sim_process_end(World *world, const char *refusal)
{
    SimProcess *process = sim_process(world);
    process->ending = loop_sent(world->loop, NULL, 0);
    process->drops_handlers = !list_is_empty(&process->signal_watches) && !sim_thread_is_over(world);
    if (refusal) {
        Bytes message = {0};
        bytes_format(&message, "in process %d: %s", process->pid, refusal);
        simulation_end(simulation_of(world), END_REFUSED, bytes_text(&message));
        bytes_free(&message);
    }
    if (process->is_server)
        server_end(world);
    process_take_turn(world, "the exit");
}

/* Frees the processes that have been reaped. */
static void sweep(Simulation *simulation)
{
    for (Link *link; (link = list_shift(&simulation->reaped));) {
        SimProcess *process = CONTAINER_OF(link, SimProcess, link);
        sim_event_cancel(&process->exit);
        process->main->core->free(process->main);
        process_release(process);
        free(process);
    }
}

void processes_free(World *world)
{
    Simulation *simulation = simulation_of(world);
    Link *first = &simulation->first_process.link;
    simulation->ended = true;
    for (Link *link = first->next; link != &simulation->processes; link = link->next) {
        SimProcess *process = CONTAINER_OF(link, SimProcess, link);
        /* Being waited for, it stays in the list as it ends. */
        process->waiter = world;
        process->child = NULL;
        process_kill(world, process, SIGKILL);
        sim_thread_join(world, process->main);
    }
    while (first->next != &simulation->processes) {
        Link *link = first->next;
        list_remove(link);
        list_append(&simulation->reaped, link);
    }
    sweep(simulation);
    if (simulation->first_process.descriptors.length)
        overlay_close_all(overlay_of(world));
}

/* --- Starting --- */

/* One block: a list that ends in NULL, and after it the words, which are given each with its terminator. */
static char **list_words(const Bytes *words)
{
    size_t count = 0;
    for (size_t at = 0; at < words->length; at++)
        count += !words->data[at];
    char **list = words->failed ? NULL : (char **)malloc((count + 1) * sizeof(char *) + words->length);
    if (!list)
        return NULL;
    char *word = (char *)(list + count + 1);
    if (count)
        memcpy(word, words->data, words->length);
    for (size_t i = 0; i < count; i++, word += strlen(word) + 1)
        list[i] = word;
    list[count] = NULL;
    return list;
}

static char **copy_list(char *const *list)
{
    Bytes words = {0};
    for (; *list; list++)
        bytes_append(&words, *list, strlen(*list) + 1);
    char **copy = list_words(&words);
    bytes_free(&words);
    return copy;
}

static void describe(World *world, SimProcess *process)
{
    Names *names = &world->schedule->names;
    Description *exit = names_description(names, process->cause);
    if (!exit)
        return;
    process->name = names_text(names, "process %d", process->pid);
    exit->title = "the exit of";
    exit->operand = process->name;
}

static int add_pipe(World *world, SimProcess *process, int index, int *ours)
{
    static const char *const streams[] = {"stdin", "stdout", "stderr"};
    Overlay *overlay = overlay_of(world);
    Names *names = &world->schedule->names;
    const char *channel = environment_find(process->environment, "NODE_CHANNEL_FD", strlen("NODE_CHANNEL_FD"));
    const char *word = index <= STDERR_FILENO                          ? streams[index]
                       : channel && strtol(channel, NULL, 10) == index ? "channel"
                                                                       : "pipe";
    PipeEnd *ends[2];
    if (!pipe_pair_new(ends, process->name ? names_text(names, "the %s of %s", word, process->name) : NULL))
        return -ENOMEM;
    int theirs = overlay_open_pipe(overlay, ends[1]), descriptor = overlay_open_pipe(overlay, ends[0]);
    *ours = descriptor < 0 ? *ours : descriptor;
    int status = descriptor < 0 ? descriptor : theirs < 0 ? theirs : overlay_pass_on(overlay, theirs, process, index);
    overlay_close(overlay, &(FileRequest){.descriptor = theirs});
    return status;
}

static int add_descriptors(World *world, SimProcess *process, const SpawnOptions *options)
{
    Overlay *overlay = overlay_of(world);
    int status = 0;
    /* Pipes come last, since they take free numbers. */
    for (int i = 0; status == 0 && i < options->stdio_count; i++) {
        int given = options->stdio[i];
        if (given >= 0) {
            status = overlay_pass_on(overlay, given, process, i);
        } else if (given == STDIO_IGNORE && i <= STDERR_FILENO) {
            FileRequest null = {.path = "/dev/null", .flags = O_RDWR};
            null.descriptor = overlay_open(overlay, &null);
            status = overlay_pass_on(overlay, null.descriptor, process, i);
            overlay_close(overlay, &null);
        }
    }
    for (int i = 0; status == 0 && i < options->stdio_count; i++)
        status = options->stdio[i] == STDIO_PIPE ? add_pipe(world, process, i, &options->stdio[i]) : 0;
    return status;
}

static int check_limits(World *world, const SpawnOptions *options)
{
    size_t count = 0;
    LIST_EACH (link, &simulation_of(world)->processes)
        count++;
    const char *zone = environment_find(options->environment, "TZ", strlen("TZ"));
    if (count == MOST_PROCESSES)
        sim_refuse(world, "the program would have more than the simulation's limit of %d processes at once",
                   MOST_PROCESSES);
    else if ((options->uid >= 0 && (double)options->uid != world->system->number(world, SYSTEM_UID)) ||
             (options->gid >= 0 && (double)options->gid != world->system->number(world, SYSTEM_GID)))
        sim_refuse(world, "a child process of another user or group cannot be simulated");
    else if (zone && strcmp(zone, sim_time_zone(world)) != 0)
        sim_refuse(world, "a child process in another time zone cannot be simulated. Set TZ for the whole run");
    return simulation_of(world)->ended ? -ENOSYS : 0;
}

static int start(World *world, const SpawnOptions *options, Command *command, SimProcess *process)
{
    Simulation *simulation = simulation_of(world);
    SimProcess *parent = sim_process(world);
    process->parent = parent;
    process->waiter = world;
    process->group = options->detached ? process->pid : parent->group;
    process->umask = parent->umask;
    process->priority = parent->priority;
    process->directory = command->directory;
    command->directory = (Bytes){0};
    process->started_at = simulation->now;
    process->arguments =
        command->is_node && !command->is_shell ? list_words(&command->words) : copy_list(options->arguments);
    process->library = command->is_shell  ? "node/child_process/shell"
                       : command->is_tool ? "node/child_process/tools"
                                          : NULL;
    process->environment = copy_list(options->environment);
    process->file = command->is_node ? NULL : strdup(bytes_text(&command->file));
    process->exit = (SimEvent){.cause = process->cause, .deliver = deliver_exit};
    if (!process->arguments || !process->environment || !(process->file || command->is_node) ||
        !(process->main = sim_thread_start_process(world, process, run_process)))
        return -ENOMEM;
    list_append(&simulation->processes, &process->link);
    describe(world, process);
    int status = add_descriptors(world, process, options);
    if (status < 0) {
        process->waiter = NULL;
        process_kill(world, process, SIGKILL);
    }
    sim_thread_join(world, process->main);
    return status;
}

static int launch(World *world, const SpawnOptions *options, Cause cause, SimProcess **out)
{
    Simulation *simulation = simulation_of(world);
    sim_thread_deny_spinning(world);
    if (!overlay_of(world) || !process_take_turn(world, "a call of spawn"))
        return -ENOMEM;
    sweep(simulation);
    Command command = {0};
    int status = check_limits(world, options);
    if (status == 0)
        status = command_read(world, options, &command);
    SimProcess *process = *out = status == 0 ? malloc(sizeof *process) : NULL;
    if (process) {
        simulation->last_pid = (simulation->last_pid ? simulation->last_pid : FIRST_PID) + 1;
        process_init(process, simulation->last_pid);
        process->cause = cause;
        loop_sent(world->loop, "process", cause);
        status = start(world, options, &command, process);
    }
    if (process && !process->main) {
        process_release(process);
        free(process);
    }
    thread_of(world)->has_acted = true;
    command_free(&command);
    return process || status < 0 ? status : -ENOMEM;
}

/* A child that fails to start leaves its parent with pipes that have ended. */
static void end_pipes(World *world, const SpawnOptions *options)
{
    Overlay *overlay = overlay_of(world);
    PipeEnd *ends[2];
    for (int i = 0; overlay && i < options->stdio_count; i++) {
        if (options->stdio[i] != STDIO_PIPE || !pipe_pair_new(ends, NULL))
            continue;
        pipe_close(world, ends[1]);
        int descriptor = overlay_open_pipe(overlay, ends[0]);
        options->stdio[i] = descriptor < 0 ? STDIO_PIPE : descriptor;
    }
}

int sim_spawn(World *world, const SpawnOptions *options, Child *child)
{
    int status = sim_fault(world, child->cause, FAULT_AT_OPEN, false).error;
    if (status < 0)
        return status;
    SimProcess *process;
    if ((status = launch(world, options, child->cause, &process)) < 0) {
        end_pipes(world, options);
        return status;
    }
    process->child = child;
    child->handle = process;
    child->pid = process->pid;
    return 0;
}

static void stop_waiting(World *world, SimProcess *process)
{
    process->child = NULL;
    process->waiter = NULL;
    if (process->has_ended)
        reap(simulation_of(world), process);
}

void sim_forget_child(World *world, Child *child)
{
    stop_waiting(world, child->handle);
}

/* --- Waiting in a synchronous call --- */

typedef struct Wait {
    World *world;
    SimProcess *process;
    ChildRun *run;
    Bytes pipes; /* Of int: for each of the child's descriptors, ours if it is a pipe that is still open, or else -1. */
} Wait;

static PipeEnd *pipe_at(const Wait *wait, size_t index)
{
    const OpenFile *file = overlay_open_file(overlay_of(wait->world), BYTES_ITEMS(&wait->pipes, int)[index]);
    return file ? file->pipe : NULL;
}

static void close_pipes(Wait *wait)
{
    for (size_t i = 0; i < BYTES_COUNT(&wait->pipes, int); i++) {
        PipeEnd *end = i ? pipe_at(wait, i) : NULL;
        if (end && pipe_unread(end))
            bytes_append(&wait->run->data[i], end->inbox.data, end->inbox.length);
        if (end)
            end->inbox.length = 0;
        overlay_close(overlay_of(wait->world), &(FileRequest){.descriptor = BYTES_ITEMS(&wait->pipes, int)[i]});
    }
    wait->pipes.length = 0;
}

/* Until the child and all of its outputs have ended. Returns early with the reason to give up. */
static int await_end(Wait *wait, int64_t deadline, size_t output_limit)
{
    World *world = wait->world;
    while (!sim_thread_is_over(world)) {
        bool is_open = false;
        size_t received = 0;
        for (size_t i = BYTES_COUNT(&wait->pipes, int); i-- > 1;) {
            PipeEnd *end = pipe_at(wait, i);
            if (!end)
                continue;
            received += end->collected = pipe_unread(end);
            is_open |= !end->input_ended;
            pipe_update(end->peer);
        }
        int64_t now = simulation_of(world)->now;
        if (received > output_limit)
            return -ENOBUFS;
        if (!is_open && wait->process->has_ended)
            return 0;
        if (now >= deadline)
            return -ETIMEDOUT;
        sim_thread_block(world, deadline == NEVER ? NEVER : deadline - now);
    }
    return -EINTR;
}

int sim_run_child(World *world, const SpawnOptions *options, ChildRun *run)
{
    Wait wait = {world, .run = run};
    if (!bytes_append(&wait.pipes, options->stdio, (size_t)options->stdio_count * sizeof(int)))
        return -ENOMEM;
    int status = launch(world, options, run->cause, &wait.process);
    for (int i = 0, *pipes = BYTES_ITEMS(&wait.pipes, int); i < options->stdio_count; i++) {
        pipes[i] = pipes[i] == STDIO_PIPE ? options->stdio[i] : -1;
        PipeEnd *end = status == 0 ? pipe_at(&wait, (size_t)i) : NULL;
        if (end && i == 0) {
            pipe_put(world, end, bytes_text(&run->data[0]), run->data[0].length);
            pipe_shut_down(world, end);
        } else if (end) {
            end->collects = run->output_limit;
            end->collector = world;
        }
    }
    if (status == 0) {
        int64_t now = simulation_of(world)->now;
        bool has_deadline = run->timeout > 0 && run->timeout < (NEVER - now) / NS_PER_MS;
        status = await_end(&wait, has_deadline ? now + run->timeout * NS_PER_MS : NEVER, run->output_limit);
        if (status == -ETIMEDOUT || status == -ENOBUFS) {
            signal_send(world, wait.process, run->kill_signal);
            close_pipes(&wait);
            await_end(&wait, NEVER, SIZE_MAX);
        }
        run->pid = wait.process->pid;
        run->signal = wait.process->signal;
        run->status = run->signal ? 0 : wait.process->status & 0xff;
        stop_waiting(world, wait.process);
    }
    close_pipes(&wait);
    bytes_free(&wait.pipes);
    return status;
}
