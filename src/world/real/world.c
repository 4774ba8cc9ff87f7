/* The real world's clock, chance and poll. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "world/real/internal.h"

static RealWorld *real_of(World *world)
{
    return CONTAINER_OF(world, RealWorld, world);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * NS_PER_MS + time.tv_nsec;
}

static int64_t elapsed(World *world)
{
    return read_clock(CLOCK_MONOTONIC) - real_of(world)->origin;
}

static int64_t wall_time(World *world)
{
    return read_clock(CLOCK_REALTIME);
}

/* Nanoseconds on the loop's clock. Its phase is set at the first reading, so that a short script does not straddle two
 * milliseconds. */
static int64_t loop_clock(RealWorld *real)
{
    int64_t now = elapsed(&real->world);
    if (real->phase < 0)
        real->phase = now % NS_PER_MS;
    return now - real->phase;
}

static int64_t loop_time(World *world, Reading reading, double delay)
{
    RealWorld *real = real_of(world);
    /* The first phase borrows a millisecond instead of sleeping for it. The clock then stands until it is repaid. */
    int64_t now = loop_clock(real) / NS_PER_MS, least = real->last_reading + (reading == READING_FIRST_PHASE);
    return real->last_reading = now > least ? now : least;
}

static int fill_random(World *world, void *bytes, size_t length)
{
    return uv_random(NULL, NULL, bytes, length, 0, NULL);
}

size_t real_memory_size(void)
{
    uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    const uint64_t limits[] = {uv_get_constrained_memory(), space.rlim_cur, data.rlim_cur};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        least = limits[i] && limits[i] < least ? limits[i] : least;
    return least;
}

int real_loop_init(uv_loop_t *uv)
{
    /* libuv aborts if there is none left for the pipe that it makes third and fourth. */
    enum { NEEDED = 4 };
    int descriptors[NEEDED], count = 0;
    while (count < NEEDED && (descriptors[count] = open("/", O_RDONLY | O_CLOEXEC)) >= 0)
        count++;
    int status = count < NEEDED && (errno == EMFILE || errno == ENFILE) ? -errno : 0;
    while (count > 0)
        close(descriptors[--count]);
    return status < 0 ? status : uv_loop_init(uv);
}

uv_loop_t *real_uv(World *world)
{
    RealWorld *real = real_of(world);
    if (real->has_uv)
        return &real->uv;
    int status = real_loop_init(&real->uv);
    if (status < 0) {
        errno = -status;
        return NULL;
    }
    real->has_uv = true;
    real->uv.data = world;
    uv_timer_init(&real->uv, &real->wake_up);
    return &real->uv;
}

static void wake(uv_timer_t *timer)
{
}

static void poll_world(World *world, int64_t deadline)
{
    RealWorld *real = real_of(world);
    int64_t wait = deadline <= real->last_reading ? 0
                   : deadline == NEVER            ? NEVER
                                                  : deadline * NS_PER_MS - loop_clock(real);
    if (pool_poll(real, wait > 0))
        return;
    bool watches = real->has_uv && uv_loop_alive(&real->uv);
    if (wait <= 0) {
        if (watches)
            uv_run(&real->uv, UV_RUN_NOWAIT);
        return;
    }

    if (real_threads_linger(world))
        return;
    real_flush(world);
    /* Rounding up, as libuv does, means that a timer's whole delay passes on the program's finer clocks too. */
    int64_t milliseconds = wait == NEVER ? INT32_MAX : (wait + NS_PER_MS - 1) / NS_PER_MS;
    if (!watches) {
        nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * NS_PER_MS}, NULL);
    } else if (wait == NEVER) {
        uv_run(&real->uv, UV_RUN_ONCE);
    } else {
        uv_update_time(&real->uv);
        uv_timer_start(&real->wake_up, wake, (uint64_t)milliseconds, 0);
        uv_run(&real->uv, UV_RUN_ONCE);
        uv_timer_stop(&real->wake_up);
    }
}

static size_t choose(World *world, const Candidate *candidates, size_t count)
{
    return 0;
}

static void interrupt(World *world)
{
}

static void settle(World *world)
{
    RealWorld *real = real_of(world);
    if (!real->has_uv)
        return;
    pool_settle(real);
    uv_run(&real->uv, UV_RUN_NOWAIT);
}

static void close_handle(uv_handle_t *handle, void *data)
{
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void free_world(World *world)
{
    RealWorld *real = real_of(world);
    parts_close(&world->parts);
    if (real->has_uv) {
        uv_walk(&real->uv, close_handle, NULL);
        uv_run(&real->uv, UV_RUN_DEFAULT);
        uv_loop_close(&real->uv);
    }
    pool_free(real->pool);
    parts_free(&world->parts);
    if (real->root == real)
        output_free(real->output);
    free(real);
}

static int write_output(World *world, int stream, const void *bytes, size_t length)
{
    RealWorld *root = real_of(world)->root;
    return root->options.write ? root->options.write(root->options.write_data, stream, bytes, length)
                               : output_write(root->output, stream, bytes, length);
}

static RealWorld *new_world(void)
{
    static const WorldCore core = {
        .elapsed = elapsed,
        .peek = elapsed,
        .wall_time = wall_time,
        .loop_time = loop_time,
        .random = fill_random,
        .write = write_output,
        .work = pool_submit,
        .poll = poll_world,
        .choose = choose,
        .interrupt = interrupt,
        .settle = settle,
        .free = free_world,
    };
    RealWorld *real = calloc(1, sizeof(RealWorld));
    if (!real)
        return NULL;
    real->world = (World){&core, &real_files, &real_network, &real_threads, &real_system};
    real->phase = -1;
    return real;
}

World *real_world_new(const RealOptions *options)
{
    RealWorld *real = new_world();
    if (!real || !(real->output = output_new(options->owns_process))) {
        free(real);
        return NULL;
    }
    real->root = real;
    real->options = *options;
    real->origin = read_clock(CLOCK_MONOTONIC);
    return &real->world;
}

World *real_world_new_child(World *parent)
{
    RealWorld *real = new_world();
    if (!real)
        return NULL;
    real->root = real_of(parent)->root;
    real->origin = real->root->origin;
    return &real->world;
}

const RealOptions *real_options(World *world)
{
    return &real_of(world)->root->options;
}

int real_flush(World *world)
{
    return output_flush(real_of(world)->root->output);
}

void real_signals_changed(World *world)
{
    output_guard_signals(real_of(world)->root->output);
}
