/* rondo.h: making a runtime, loading code and turning its loop. */
#include "runtime/embedding.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime/exchange.h"
#include "world/system.h"
#include "world/threads.h"

/* A write raises these, and by default they end the process. */
static const int write_signals[] = {SIGPIPE, SIGXFSZ};

const char *rondo_version(void)
{
    return RONDO_VERSION;
}

/* What script may use of the stack below the caller. The rest is for natives, which the engine does not check. */
static size_t stack_for_script(void)
{
    /* Asking is slow on the main thread, and the answer never changes. */
    static _Thread_local void *bottom;
    pthread_attr_t attributes;
    size_t size;
    if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = bottom ? (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom : (size_t)1 << 20;
    size_t spare = left / 8 + ((size_t)192 << 10);
    size = left > 2 * spare ? left - spare : left / 2;
    return size < ENGINE_MAIN_STACK ? size : ENGINE_MAIN_STACK;
}

bool embedding_enter(Runtime *runtime)
{
    Embedding *embedding = runtime->embedding;
    if (embedding->is_entered || embedding->has_ended || runtime->loop->stopped)
        return false;
    embedding->is_entered = true;
    JS_UpdateStackTop(runtime->loop->engine.rt);
    engine_set_stack_size(&runtime->loop->engine, stack_for_script());

    /* Threads that start meanwhile inherit the mask. */
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &embedding->outer_mask);
    if (runtime->loop->engine.exhausted)
        loop_abort_for_memory(runtime->loop);
    loop_check_limits(runtime->loop);
    return true;
}

void embedding_leave(Runtime *runtime)
{
    Embedding *embedding = runtime->embedding;
    sigset_t raised;
    sigemptyset(&raised);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++) {
        if (!sigismember(&embedding->outer_mask, write_signals[i]))
            sigaddset(&raised, write_signals[i]);
    }
    while (sigtimedwait(&raised, NULL, &(struct timespec){0}) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &embedding->outer_mask, NULL);
    embedding->is_entered = false;
}

static bool is_simulated(const Runtime *runtime)
{
    return runtime->world != runtime->real;
}

static void free_embedding(Embedding *embedding)
{
    schedule_free(&embedding->schedule);
    bytes_free(&embedding->exposed);
    exchange_free(&embedding->result);
    free(embedding);
}

rondo *rondo_new(const rondo_options *options)
{
    static const char *const hosts[] = {"node", "node10", "browser"};
    const rondo_options given = options ? *options : (rondo_options){0};
    if ((unsigned)given.host >= COUNT_OF(hosts) || (unsigned)given.world > RONDO_WORLD_SIMULATED) {
        errno = EINVAL;
        return NULL;
    }
    Embedding *embedding = calloc(1, sizeof *embedding);
    if (!embedding)
        return NULL;
    RuntimeOptions setup = {
        .host = runtime_find_host(hosts[given.host]),
        .real = {.write = given.write, .write_data = given.write_data},
        .simulation.bounds = DEFAULT_BOUNDS,
        .simulation.schedule = given.world == RONDO_WORLD_SIMULATED ? &embedding->schedule : NULL,
        .memory_limit = given.memory_limit,
        .stack_size = stack_for_script(),
    };
    if (given.seed)
        setup.simulation.bounds.seed = given.seed;

    Runtime *runtime = runtime_new(&setup);
    bool can_be_woken =
        runtime && (is_simulated(runtime) || runtime->world->threads->admit_outsiders(runtime->world, false) == 0);
    if (can_be_woken && (embedding->inbox = inbox_new(runtime->loop))) {
        runtime->embedding = embedding;
        return runtime;
    }
    if (runtime)
        runtime_free(runtime);
    free_embedding(embedding);
    errno = ENOMEM;
    return NULL;
}

void rondo_free(rondo *runtime)
{
    if (!runtime)
        return;
    Embedding *embedding = runtime->embedding;
    if (embedding)
        inbox_close(embedding->inbox);
    runtime_free(runtime);
    if (embedding)
        free_embedding(embedding);
}

static bool load(Runtime *runtime, const Program *program)
{
    if (!embedding_enter(runtime))
        return false;
    runtime_start(runtime, program);
    embedding_leave(runtime);
    return !runtime->loop->stopped;
}

bool rondo_load_file(rondo *runtime, const char *path, const char *const *args)
{
    Program program = {.path = path, .args = args};
    while (args && args[program.arg_count])
        program.arg_count++;
    return load(runtime, &program);
}

bool rondo_load_source(rondo *runtime, const char *name, const char *source)
{
    return load(runtime, &(Program){.path = name, .source = source, .source_length = strlen(source)});
}

/* Lets rondo_settle and rondo_stop end a poll, which takes descriptors. False if there are none left. */
static bool let_others_wake_poll(Runtime *runtime)
{
    Embedding *embedding = runtime->embedding;
    if (!embedding->poll_can_be_woken)
        embedding->poll_can_be_woken =
            is_simulated(runtime) || runtime->world->threads->admit_outsiders(runtime->world, true) == 0;
    return embedding->poll_can_be_woken;
}

/* A program that does no I/O waits here and not in its poll, so that it needs no descriptor at all. */
static bool turn_and_wait(Runtime *runtime)
{
    Loop *loop = runtime->loop;
    World *world = runtime->world;
    bool waits_in_poll = world->system->watches_io(world) && let_others_wake_poll(runtime);
    inbox_collect(runtime->embedding->inbox);
    if (!loop_turn(loop, waits_in_poll))
        return false;
    if (waits_in_poll || world->system->watches_io(world) || !loop_is_alive(loop))
        return true;
    /* An `Atomics.wait` in the turn may have used up a wake. */
    inbox_collect(runtime->embedding->inbox);
    int timeout = rondo_timeout(runtime);
    if (timeout != 0)
        world->threads->block(world, timeout < 0 ? NEVER : timeout * NS_PER_MS);
    return true;
}

int rondo_run(rondo *runtime)
{
    if (!runtime->embedding) {
        while (loop_turn(runtime->loop, true)) {
        }
        runtime->loop->status = loop_conclude(runtime->loop, runtime->loop->status);
    } else if (embedding_enter(runtime)) {
        while (turn_and_wait(runtime)) {
        }
        runtime->embedding->has_ended = true;
        embedding_leave(runtime);
    }
    return runtime->loop->status;
}

bool rondo_turn(rondo *runtime)
{
    Loop *loop = runtime->loop;
    if (!embedding_enter(runtime))
        return false;
    let_others_wake_poll(runtime);
    inbox_collect(runtime->embedding->inbox);
    /* A simulation waits by moving its clock. */
    if (loop_is_alive(loop) && !loop_turn(loop, is_simulated(runtime)))
        runtime->embedding->has_ended = true;
    /* The turn's poll may have used up a wake. */
    inbox_collect(runtime->embedding->inbox);
    embedding_leave(runtime);
    return !runtime->embedding->has_ended && !loop->stopped && loop_is_alive(loop);
}

int rondo_descriptor(rondo *runtime)
{
    return runtime->world->system->poll_descriptor(runtime->world);
}

int rondo_timeout(rondo *runtime)
{
    /* A page's frames and idle periods have deadlines that only its turn knows. */
    enum { PAGE_MILLISECONDS = 2 };
    Loop *loop = runtime->loop;
    World *world = runtime->world;
    if (loop->stopped || atomic_load(&loop->stop_requested) || loop_backlog(loop).is_ready ||
        world->system->needs_poll(world))
        return 0;
    int64_t now = world->core->loop_time(world, READING_PLAIN, 0);
    int64_t deadline = timers_next_deadline(&loop->timers);
    if (loop_backlog(loop).is_timed && deadline > now + PAGE_MILLISECONDS)
        deadline = now + PAGE_MILLISECONDS;
    if (loop->time_limit != NEVER && deadline > loop->time_limit / NS_PER_MS)
        deadline = loop->time_limit / NS_PER_MS + 1;
    if (deadline == NEVER)
        return -1;
    return deadline <= now ? 0 : deadline - now < INT_MAX ? (int)(deadline - now) : INT_MAX;
}

void rondo_set_time_limit(rondo *runtime, uint64_t milliseconds)
{
    World *world = runtime->world;
    bool is_limit = milliseconds > 0 && milliseconds < NEVER / NS_PER_MS / 2;
    runtime->loop->time_limit = is_limit ? world->core->peek(world) + (int64_t)milliseconds * NS_PER_MS : NEVER;
}

void rondo_stop(rondo *runtime)
{
    loop_request_stop(runtime->loop);
    if (!is_simulated(runtime))
        runtime->world->threads->wake(runtime->world);
}

int rondo_status(const rondo *runtime)
{
    return runtime->loop->status;
}

const char *rondo_error(rondo *runtime)
{
    return runtime->loop->failure.length ? bytes_text(&runtime->loop->failure) : NULL;
}
