/* The cost of making a runtime, running a short program and freeing it. `make bench-embed` runs it. */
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

int main(void)
{
    const char *callbacks = "setTimeout(() => {}, 0); Promise.resolve().then(() => {}); process.nextTick(() => {})";
    return !(measure("node, empty", (rondo_options){0}, "") &&
             measure("node, three callbacks", (rondo_options){0}, callbacks) &&
             measure("node simulated, three callbacks", (rondo_options){.world = RONDO_WORLD_SIMULATED}, callbacks) &&
             measure("browser, a timer", (rondo_options){.host = RONDO_HOST_BROWSER}, "setTimeout(() => {})"));
}
