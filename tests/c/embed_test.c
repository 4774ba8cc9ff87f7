/* rondo.h, used as an embedder would use it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "rondo.h"

typedef struct Printed {
    char text[3][4096];
} Printed;

static int keep_output(void *data, int stream, const void *bytes, size_t length)
{
    char *text = ((Printed *)data)->text[stream];
    size_t used = strlen(text);
    snprintf(text + used, 4096 - used, "%.*s", (int)length, (const char *)bytes);
    return 0;
}

static rondo *open_runtime(Printed *printed, rondo_options options)
{
    *printed = (Printed){0};
    options.write = keep_output;
    options.write_data = printed;
    return rondo_new(&options);
}

static int run_source(Printed *printed, rondo_options options, const char *source)
{
    rondo *runtime = open_runtime(printed, options);
    if (!runtime)
        return -1;
    rondo_load_source(runtime, "test.js", source);
    int status = rondo_run(runtime);
    rondo_free(runtime);
    return status;
}

static void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in: %s", part, text ? text : "NULL");
}

static void each_host_has_its_order(void **state)
{
    const char *source = "setTimeout(() => { console.log('a'); Promise.resolve().then(() => console.log('then')) }, 5);"
                         "setTimeout(() => console.log('b', typeof window), 5);";
    const char *expected[] = {"a\nthen\nb undefined\n", "a\nb undefined\nthen\n", "a\nthen\nb object\n"};
    for (rondo_host host = RONDO_HOST_NODE; host <= RONDO_HOST_BROWSER; host++) {
        Printed printed;
        assert_int_equal(run_source(&printed, (rondo_options){.host = host, .world = RONDO_WORLD_SIMULATED}, source),
                         0);
        assert_string_equal(printed.text[1], expected[host]);
    }
}

static void bad_options_are_refused(void **state)
{
    assert_null(rondo_new(&(rondo_options){.host = (rondo_host)9}));
    assert_int_equal(errno, EINVAL);
    assert_null(rondo_new(&(rondo_options){.memory_limit = 1}));
    assert_int_equal(errno, ENOMEM);
}

static void a_seed_decides_a_simulation(void **state)
{
    const char *source = "setTimeout(() => console.log(Math.random(), Date.now(), process.pid), 50000)";
    Printed runs[3];
    for (int i = 0; i < 3; i++)
        run_source(&runs[i], (rondo_options){.world = RONDO_WORLD_SIMULATED, .seed = 5 + i / 2}, source);
    assert_string_equal(runs[0].text[1], runs[1].text[1]);
    assert_string_not_equal(runs[0].text[1], runs[2].text[1]);
}

static void exit_ends_only_the_runtime(void **state)
{
    Printed printed;
    const char *source = "process.on('exit', (code) => console.log('exit', code));"
                         "(async () => process.exit(7))().catch(() => console.log('caught')); console.log('after')";
    assert_int_equal(run_source(&printed, (rondo_options){0}, source), 7);
    assert_string_equal(printed.text[1], "exit 7\n");
}

static void errors_can_be_read(void **state)
{
    Printed printed;
    rondo *runtime = open_runtime(&printed, (rondo_options){0});
    assert_true(rondo_load_source(runtime, "first.js", "function fail() { throw new TypeError('no good') }"));
    assert_null(rondo_error(runtime));
    assert_false(rondo_load_source(runtime, "second.js", "fail()"));
    assert_contains(rondo_error(runtime), "TypeError: no good");
    assert_contains(rondo_error(runtime), "first.js:1");
    assert_false(rondo_load_source(runtime, "third.js", "console.log('ran')"));
    assert_int_equal(rondo_run(runtime), 1);
    assert_string_equal(printed.text[1], "");
    rondo_free(runtime);

    runtime = open_runtime(&printed, (rondo_options){0});
    assert_false(rondo_load_file(runtime, "no-such-file.js", NULL));
    assert_contains(rondo_error(runtime), "no-such-file.js");
    assert_int_equal(rondo_status(runtime), 2);
    rondo_free(runtime);
}

static void a_file_gets_its_arguments(void **state)
{
    Printed printed;
    rondo *runtime = open_runtime(&printed, (rondo_options){0});
    assert_true(rondo_load_file(runtime, "tests/c/fixtures/arguments.mjs", (const char *[]){"one", "two words", NULL}));
    assert_int_equal(rondo_run(runtime), 0);
    assert_string_equal(printed.text[1], "one|two words\n");
    rondo_free(runtime);
}

static void echo(rondo_reply *reply, const rondo_value *args, size_t count, void *data)
{
    rondo_return(reply, rondo_text(RONDO_JSON, "not json"));
    rondo_return(reply, args[count - 1]);
}

static void values_cross_both_ways(void **state)
{
    Printed printed;
    rondo *runtime = open_runtime(&printed, (rondo_options){0});
    assert_true(rondo_expose(runtime, "echo", echo, NULL));
    rondo_load_source(runtime, "test.js",
                      "const assert = require('assert');"
                      "for (const value of [undefined, null, true, false, -1.5, '', 'a\\0é😀', [1], { a: { b: 2 } }])"
                      "  assert.deepStrictEqual(echo(0, value), value);"
                      "assert.deepStrictEqual(echo(Buffer.from('abc').subarray(1)), Uint8Array.of(98, 99));"
                      "assert.strictEqual(echo(() => {}), undefined);"
                      "assert.throws(() => echo(new RangeError('sent')), { message: 'sent' });"
                      "assert.throws(() => echo('kept', { toJSON() { throw new Error('getter') } }), /getter/);"
                      "assert.throws(() => echo(1n), TypeError);"
                      "function pair(a, b) { process.nextTick(console.log, 'tick'); return [a, b] }"
                      "function fail() { throw new Error('thrown') }");
    assert_string_equal(printed.text[2], "");

    rondo_value result =
        rondo_call(runtime, "pair", (rondo_value[]){rondo_number(1), rondo_text(RONDO_STRING, "x")}, 2);
    assert_int_equal(result.type, RONDO_JSON);
    assert_string_equal(result.data, "[1,\"x\"]");
    assert_string_equal(printed.text[1], "tick\n");
    assert_string_equal(rondo_call(runtime, "pair", &result, 1).data, "[[1,\"x\"],null]");

    result = rondo_call(runtime, "fail", NULL, 0);
    assert_int_equal(result.type, RONDO_ERROR);
    assert_string_equal(result.data, "thrown");
    assert_contains(rondo_call(runtime, "absent", NULL, 0).data, "absent");
    assert_int_equal(rondo_run(runtime), 0);
    assert_contains(rondo_call(runtime, "pair", NULL, 0).data, "ended");
    rondo_free(runtime);
}

static void reenter(rondo_reply *reply, const rondo_value *args, size_t count, void *runtime)
{
    rondo_run(runtime);
    if (!rondo_turn(runtime) && !rondo_load_source(runtime, "inner.js", "console.log('inner')"))
        rondo_return(reply, rondo_call(runtime, "String", NULL, 0));
}

static void a_function_cannot_reenter(void **state)
{
    Printed printed;
    rondo *runtime = open_runtime(&printed, (rondo_options){0});
    rondo_expose(runtime, "reenter", reenter, runtime);
    rondo_load_source(runtime, "test.js",
                      "setTimeout(console.log, 1, 'timer'); try { reenter() } catch (e) { console.log(e.message) }");
    assert_int_equal(rondo_run(runtime), 0);
    assert_string_equal(printed.text[1], "the runtime is running script already\ntimer\n");
    rondo_free(runtime);
}

typedef struct Promises {
    rondo_promise *made[2];
    int count;
} Promises;

static void defer(rondo_reply *reply, const rondo_value *args, size_t count, void *data)
{
    Promises *promises = data;
    promises->made[promises->count++] = rondo_return_promise(reply);
}

static void *settle_both(void *data)
{
    Promises *promises = data;
    rondo_settle(promises->made[1], rondo_text(RONDO_ERROR, "failed"));
    rondo_settle(promises->made[0], rondo_text(RONDO_STRING, "done"));
    return NULL;
}

static rondo *open_with_promises(Printed *printed, rondo_options options, Promises *promises)
{
    rondo *runtime = open_runtime(printed, options);
    rondo_expose(runtime, "defer", defer, promises);
    rondo_load_source(runtime, "test.js", "defer().then(console.log); defer().catch((e) => console.log(e.message))");
    return runtime;
}

static void turn_until_idle(rondo *runtime)
{
    while (rondo_turn(runtime))
        poll(&(struct pollfd){rondo_descriptor(runtime), POLLIN}, 1, rondo_timeout(runtime));
}

static void another_thread_settles_promises(void **state)
{
    for (rondo_host host = RONDO_HOST_NODE; host <= RONDO_HOST_BROWSER; host++) {
        Printed printed;
        Promises promises = {0};
        rondo *runtime = open_with_promises(&printed, (rondo_options){.host = host}, &promises);
        pthread_t thread;
        pthread_create(&thread, NULL, settle_both, &promises);
        if (host != RONDO_HOST_NODE10)
            turn_until_idle(runtime);
        assert_int_equal(rondo_run(runtime), 0);
        pthread_join(thread, NULL);
        assert_string_equal(printed.text[1], "failed\ndone\n");
        rondo_free(runtime);
    }
}

static void settling_may_race_with_freeing(void **state)
{
    for (int round = 0; round < 50; round++) {
        Printed printed;
        Promises promises = {0};
        rondo *runtime = open_with_promises(&printed, (rondo_options){0}, &promises);
        pthread_t thread;
        if (round % 2)
            rondo_free(runtime);
        pthread_create(&thread, NULL, settle_both, &promises);
        if (round % 2 == 0)
            rondo_free(runtime);
        pthread_join(thread, NULL);
        assert_string_equal(printed.text[1], "");
    }
}

static void a_simulation_refuses_outside_work(void **state)
{
    Printed printed;
    Promises promises = {0};
    rondo *runtime = open_with_promises(&printed, (rondo_options){.world = RONDO_WORLD_SIMULATED}, &promises);
    assert_null(promises.made[0]);
    assert_int_equal(rondo_run(runtime), 2);
    assert_contains(rondo_error(runtime), "cannot be simulated");
    rondo_free(runtime);
}

static void turns_never_wait_and_never_end_the_program(void **state)
{
    Printed printed;
    rondo *runtime = open_runtime(&printed, (rondo_options){0});
    rondo_load_source(runtime, "test.js",
                      "process.on('exit', () => console.log('exit')); globalThis.timer = setTimeout(() => {}, 1e7)");
    assert_true(rondo_turn(runtime));
    assert_int_in_range(rondo_timeout(runtime), 1000000, 10000000);
    rondo_load_source(runtime, "test.js",
                      "clearTimeout(timer); require('fs').stat('.', () => setTimeout(console.log, 3, 'timer'))");
    turn_until_idle(runtime);
    assert_string_equal(printed.text[1], "timer\n");
    assert_int_equal(rondo_timeout(runtime), -1);
    assert_int_equal(rondo_run(runtime), 0);
    assert_string_equal(printed.text[1], "timer\nexit\n");
    rondo_free(runtime);
}

static const char *const endless_programs[] = {
    "for (;;) {}",
    "for (;;) try { for (;;); } catch {}",
    "for (;;) (async () => { for (;;); })()",
    "(function again() { Promise.resolve().then(again) })()",
    "setInterval(() => {}, 1e7)",
    "require('net').createServer().listen(0, '127.0.0.1')",
    "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
    "/(a*)*b/.test('a'.repeat(64))",
};

static void a_time_limit_ends_anything(void **state)
{
    for (size_t i = 0; i < sizeof endless_programs / sizeof *endless_programs; i++) {
        Printed printed;
        rondo *runtime = open_runtime(&printed, (rondo_options){0});
        rondo_set_time_limit(runtime, 30);
        rondo_load_source(runtime, "test.js", endless_programs[i]);
        assert_int_equal(rondo_run(runtime), 2);
        assert_contains(rondo_error(runtime), "time limit");
        rondo_free(runtime);
    }
}

static void *stop_soon(void *runtime)
{
    usleep(20000);
    rondo_stop(runtime);
    return NULL;
}

static void another_thread_stops_anything(void **state)
{
    for (size_t i = 0; i < sizeof endless_programs / sizeof *endless_programs; i++) {
        Printed printed;
        rondo *runtime = open_runtime(&printed, (rondo_options){0});
        pthread_t thread;
        pthread_create(&thread, NULL, stop_soon, runtime);
        rondo_load_source(runtime, "test.js", endless_programs[i]);
        assert_int_equal(rondo_run(runtime), 1);
        pthread_join(thread, NULL);
        rondo_free(runtime);
    }
}

static void a_memory_limit_is_named(void **state)
{
    Printed printed;
    const char *source = "const kept = []; for (;;) kept.push({ index: kept.length })";
    assert_int_equal(run_source(&printed, (rondo_options){.memory_limit = 8 << 20}, source), 2);
    assert_contains(printed.text[2], "8 MB");
}

static void *recurse(void *printed)
{
    run_source(printed, (rondo_options){0}, "try { (function f() { f() })() } catch (e) { console.log(e.name) }");
    return NULL;
}

static void recursion_fits_any_stack(void **state)
{
    Printed printed;
    recurse(&printed);
    assert_string_equal(printed.text[1], "RangeError\n");

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_t thread;
    pthread_create(&thread, &attributes, recurse, &printed);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_string_equal(printed.text[1], "RangeError\n");
}

static void signals_are_left_alone(void **state)
{
    struct sigaction before[NSIG] = {0}, after;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);

    int ends[2], saved = dup(STDOUT_FILENO);
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    fflush(stdout);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    rondo *runtime = rondo_new(NULL);
    rondo_load_source(runtime, "test.js",
                      "process.stdout.on('error', (error) => (process.exitCode = error.code === 'EPIPE' ? 5 : 6));"
                      "for (let i = 0; i < 200; i++) process.stdout.write('lost'); require('fs').stat('.', () => {})");
    int status = rondo_run(runtime);
    dup2(saved, STDOUT_FILENO);
    close(saved);

    assert_int_equal(status, 5);
    for (int number = 1; number < NSIG; number++)
        assert_true(sigaction(number, NULL, &after) < 0 || after.sa_handler == before[number].sa_handler);
    rondo_free(runtime);
}

static void *run_several(void *failures)
{
    const char *source = "const { readFile } = require('fs/promises'); globalThis.count = (globalThis.count ?? 0) + 1;"
                         "const { port1, port2 } = new MessageChannel();"
                         "port1.once('message', async (bytes) => {"
                         "  await readFile('LICENSE'); await require('timers/promises').setTimeout(1);"
                         "  console.log(count, require('zlib').gunzipSync(bytes).toString(), new URL('a:b').href) });"
                         "port2.postMessage(require('zlib').gzipSync('text'))";
    for (int i = 0; i < 10; i++) {
        Printed printed;
        int status = run_source(&printed, (rondo_options){.host = i % 2, .world = i / 2 % 2}, source);
        *(int *)failures += status != 0 || strcmp(printed.text[1], "1 text a:b\n") != 0;
    }
    return NULL;
}

static void threads_have_runtimes_of_their_own(void **state)
{
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    int failures[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run_several, &failures[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_memory_equal(failures, (int[THREADS]){0}, sizeof failures);
}

static long resident_pages(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    /* Less those of files, which the system drops and reads again as it likes. */
    char *rest;
    long resident = strtol(strchr(line, ' '), &rest, 10);
    return resident - strtol(rest, NULL, 10);
}

static int first_free_descriptor(void)
{
    int descriptor = open("/dev/null", O_RDONLY);
    close(descriptor);
    return descriptor;
}

/* A sanitizer finds a leak in one run, and holds on to freed memory, so under one the size says nothing. */
/* The allocator takes and returns pages by the clock, but only a leak grows in nearly every stretch. */
static void runtimes_in_a_row_leak_nothing(void **state)
{
#ifdef RONDO_SYSTEM_MALLOC
    const int rounds = 50, most_pages = INT32_MAX;
#else
    const int rounds = 2000, most_pages = 13;
#endif
    enum { STRETCHES = 5 };
    int descriptor = 0, flat_stretches = 0;
    for (int stretch = -1; stretch < STRETCHES; stretch++) {
        long pages = resident_pages();
        for (int round = 0; round < rounds; round++) {
            Printed printed;
            assert_int_equal(run_source(&printed, (rondo_options){0}, "setImmediate(console.log, 'done')"), 0);
        }
        if (stretch < 0)
            descriptor = first_free_descriptor();
        else
            flat_stretches += resident_pages() - pages < most_pages;
    }
    assert_int_equal(first_free_descriptor(), descriptor);
    assert_true(flat_stretches >= 2);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_host_has_its_order),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(a_seed_decides_a_simulation),
        cmocka_unit_test(exit_ends_only_the_runtime),
        cmocka_unit_test(errors_can_be_read),
        cmocka_unit_test(a_file_gets_its_arguments),
        cmocka_unit_test(values_cross_both_ways),
        cmocka_unit_test(a_function_cannot_reenter),
        cmocka_unit_test(another_thread_settles_promises),
        cmocka_unit_test(settling_may_race_with_freeing),
        cmocka_unit_test(a_simulation_refuses_outside_work),
        cmocka_unit_test(turns_never_wait_and_never_end_the_program),
        cmocka_unit_test(a_time_limit_ends_anything),
        cmocka_unit_test(another_thread_stops_anything),
        cmocka_unit_test(a_memory_limit_is_named),
        cmocka_unit_test(recursion_fits_any_stack),
        cmocka_unit_test(signals_are_left_alone),
        cmocka_unit_test(threads_have_runtimes_of_their_own),
        cmocka_unit_test(runtimes_in_a_row_leak_nothing),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
