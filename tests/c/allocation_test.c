/* Runs a program again and again, meeting the heap's limit at a later allocation each time. No run may crash or leak.
 *
 * By default it tries a spread of allocations. `allocation_test [--null] STEP [FILE...]` tries every STEP-th.
 * With --null the allocator refuses small blocks too, which it otherwise never does. That reaches every error path of
 * ours, but also faults inside QuickJS, so its list of crashes is for reading and not for CI. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "runtime/runtime.h"

enum { TRIES_BY_DEFAULT = 25, SURVIVED = 42, SECONDS_TO_HANG = 20 };

static const char *const sample[] = {
    "tests/cases/node/children/stdin-to-cat.js",
    "tests/cases/node/modules/esm-cycle.mjs",
    "tests/cases/node/timers/overdue-list-runs-whole.js",
    "tests/cases/node/races/lost-update.js",
    "tests/cases/node/net/close-in-reverse.js",
    "tests/cases/node/workers/channel-keeps-draining.js",
    "tests/cases/browser/dom/selectors.html",
    "tests/cases/browser/messages/transfer-port.js",
    NULL,
};

static const char *const *files = sample;
static long step;
static bool refuses_small_blocks;

static int discard(void *data, int stream, const void *bytes, size_t length)
{
    return 0;
}

/* Returns how many allocations were made, if none of them was the one to fail. */
static long run(const char *path, rondo_world world, long failing)
{
    rondo_host host = strstr(path, "/browser/") ? RONDO_HOST_BROWSER : RONDO_HOST_NODE;
    rondo *runtime = rondo_new(&(rondo_options){.host = host, .world = world, .write = discard});
    /* A program that has lost a callback may wait for ever. */
    rondo_set_time_limit(runtime, 2000);
    runtime->loop->engine.allocations_until_failure = failing;
    runtime->loop->engine.refuses_small_blocks = refuses_small_blocks;
    rondo_load_file(runtime, path, NULL);
    rondo_run(runtime);
    long made = failing - runtime->loop->engine.allocations_until_failure;
    rondo_free(runtime);
    return made;
}

static bool survives(const char *path, rondo_world world, long failing)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
        for (size_t i = 0; i < COUNT_OF(crashes); i++)
            signal(crashes[i], SIG_DFL);
        alarm(SECONDS_TO_HANG);
        run(path, world, failing);
        _exit(SURVIVED);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) && WEXITSTATUS(status) == SURVIVED;
}

static void fail_allocations(rondo_world world)
{
    int crashes = 0;
    for (const char *const *path = files; *path; path++) {
        assert_int_equal(access(*path, R_OK), 0);
        long count = run(*path, world, INT32_MAX);
        for (long failing = 1; failing <= count; failing += step ? step : count / TRIES_BY_DEFAULT) {
            if (survives(*path, world, failing))
                continue;
            printf("%s crashed when allocation %ld of %ld failed\n", *path, failing, count);
            crashes++;
        }
    }
    assert_int_equal(crashes, 0);
}

static void in_the_real_world(void **state)
{
    fail_allocations(RONDO_WORLD_REAL);
}

static void in_a_simulation(void **state)
{
    fail_allocations(RONDO_WORLD_SIMULATED);
}

int main(int argc, char **argv)
{
    refuses_small_blocks = argc > 1 && strcmp(argv[1], "--null") == 0;
    argc -= refuses_small_blocks;
    argv += refuses_small_blocks;
    if (argc > 1)
        step = strtol(argv[1], NULL, 10);
    if (argc > 2)
        files = (const char *const *)argv + 2;
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_the_real_world), cmocka_unit_test(in_a_simulation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
