/* The cost of making a runtime, running a short program and freeing it. `make bench-embed` runs it.
 * Given a file, it runs that once, for bench/features. */
#include <stdio.h>
#include <time.h>

#include "rondo.h"

enum { ROUNDS = 2000 };

static double processor_microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static bool measure(const char *name, rondo_options options, const char *source)
{
    double start = processor_microseconds();
    for (int round = 0; round < ROUNDS; round++) {
        rondo *runtime = rondo_new(&options);
        bool ran = runtime && rondo_load_source(runtime, name, source) && rondo_run(runtime) == 0;
        rondo_free(runtime);
        if (!ran)
            return false;
    }
    printf("%-32s %6.0f µs\n", name, (processor_microseconds() - start) / ROUNDS);
    return true;
}

static int run_file(const char *path)
{
    rondo *runtime = rondo_new(NULL);
    int status = runtime && rondo_load_file(runtime, path, NULL) ? rondo_run(runtime) : 1;
    rondo_free(runtime);
    return status;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return run_file(argv[1]);
    const char *callbacks = "setTimeout(() => {}, 0); Promise.resolve().then(() => {}); process.nextTick(() => {})";
    return !(measure("node, empty", (rondo_options){0}, "") &&
             measure("node, three callbacks", (rondo_options){0}, callbacks) &&
             measure("node simulated, three callbacks", (rondo_options){.world = RONDO_WORLD_SIMULATED}, callbacks) &&
             measure("browser, a timer", (rondo_options){.host = RONDO_HOST_BROWSER}, "setTimeout(() => {})"));
}
