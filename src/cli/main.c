#include <alloca.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/commands.h"

/* A stack that finds the address space full when it has to grow ends the process, so it takes its share at once. */
static __attribute__((noinline)) void reserve_stack(size_t size)
{
    *(volatile char *)alloca(size) = 0;
}

/* The main thread's stack grows on demand up to this limit, so raising it costs nothing. Returns what script may use.
 */
static size_t raise_stack_limit(void)
{
    const rlim_t wanted = ENGINE_MAIN_STACK + ENGINE_STACK_SPARE;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    if (limit.rlim_cur < wanted) {
        struct rlimit raised = {wanted < limit.rlim_max ? wanted : limit.rlim_max, limit.rlim_max};
        if (setrlimit(RLIMIT_STACK, &raised) == 0)
            limit = raised;
    }
    rlim_t size = limit.rlim_cur < wanted ? limit.rlim_cur : wanted;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        size = size < limit.rlim_cur / 8 ? size : limit.rlim_cur / 8;
        reserve_stack(size / 8 * 7);
    }
    return size == wanted ? ENGINE_MAIN_STACK : size / 4 * 3;
}

/* A server needs a descriptor for each socket. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* If one were closed, the next file to be opened would take its number, and the program's output with it. */
static void open_standard_streams(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            _exit(2);
    }
}

int main(int argc, char **argv)
{
    open_standard_streams();
    raise_descriptor_limit();
    /* A closed pipe and a file that is too large are errors for the program to hear of. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    static Options options;
    options_parse(&options, argc, argv);
    options.stack_size = raise_stack_limit();
    switch (options.command) {
    case COMMAND_TRACE:
        return command_trace(&options);
    case COMMAND_EXPLORE:
        return command_explore(&options);
    case COMMAND_COMPARE:
        return command_compare(&options);
    case COMMAND_TEST:
        return command_test(&options);
    case COMMAND_PLAY:
        return command_play(&options);
    case COMMAND_REPRO:
        return command_repro(&options);
    case COMMAND_MERGE:
        return command_merge(&options);
    default:
        return command_run(&options);
    }
}
