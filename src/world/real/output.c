/* Standard output and standard error. Writes block, so none is ever lost to a slow pipe.
 *
 * A program that writes much has its output batched, where nobody can tell: a thread writes each batch within a few
 * milliseconds, a change of stream writes it at once, and so do a wait, a call that another process could
 * notice, and a signal that is about to end the process. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "world/real/internal.h"

enum { WRITES_BEFORE_BATCHING = 64, BATCH_SIZE = 64 * 1024, BATCH_MILLISECONDS = 3, SECONDS_TO_DIE = 2 };

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

struct Output {
    pthread_mutex_t lock;
    bool may_batch;
    unsigned direct_writes;
    int errors[3]; /* For each stream: what became of a batch, until the program hears of it. */

    char *batch; /* NULL until batching starts. */
    int stream;
    atomic_size_t length;
    pthread_t flusher;
    sem_t has_work;
    bool flusher_is_awake, closing;
    /* A signal handler cannot take the lock, so whoever writes the batch holds this as well. */
    atomic_flag writing;
    atomic_int fatal_signal;
};

/* Signals belong to the process, and a handler has no argument. Only an Output that owns the process is put here. */
static Output *_Atomic guarded;

static int write_all(int stream, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t written = write(stream, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){stream, POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return -errno;
        }
    }
    return 0;
}

static void write_batch_and_die(Output *output)
{
    write_all(output->stream, output->batch, output->length);
    int number = output->fatal_signal;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    raise(number);
}

static void on_fatal_signal(int number)
{
    Output *output = guarded;
    output->fatal_signal = number;
    /* A reader that has stalled must not keep the process from ending. */
    alarm(SECONDS_TO_DIE);
    if (!atomic_flag_test_and_set(&output->writing))
        write_batch_and_die(output);
}

static void set_handlers(void (*from)(int), void (*to)(int))
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == from)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESTART}, NULL);
    }
}

void output_guard_signals(Output *output)
{
    if (guarded == output)
        set_handlers(SIG_DFL, on_fatal_signal);
}

/* Call with the lock. */
static void write_batch(Output *output)
{
    if (!output->length)
        return;
    /* If it is taken, a handler on another thread is ending the process. */
    while (atomic_flag_test_and_set(&output->writing))
        pause();
    int status = write_all(output->stream, output->batch, output->length);
    if (status < 0)
        output->errors[output->stream] = status;
    output->length = 0;
    atomic_flag_clear(&output->writing);
    if (output->fatal_signal && !atomic_flag_test_and_set(&output->writing))
        write_batch_and_die(output);
}

static void *run_flusher(void *data)
{
    Output *output = data;
    for (bool closing = false; !closing;) {
        sem_wait(&output->has_work);
        nanosleep(&(struct timespec){0, BATCH_MILLISECONDS * NS_PER_MS}, NULL);
        pthread_mutex_lock(&output->lock);
        write_batch(output);
        output->flusher_is_awake = false;
        closing = output->closing;
        pthread_mutex_unlock(&output->lock);
    }
    return NULL;
}

static void start_batching(Output *output)
{
    output->may_batch = false;
    output->batch = malloc(BATCH_SIZE);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    if (output->batch && pthread_create(&output->flusher, NULL, run_flusher, output) == 0) {
        guarded = output;
        output_guard_signals(output);
    } else {
        free(output->batch);
        output->batch = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

int output_write(Output *output, int stream, const void *bytes, size_t length)
{
    pthread_mutex_lock(&output->lock);
    size_t batched = atomic_load_explicit(&output->length, memory_order_relaxed);
    if (stream != output->stream || length > BATCH_SIZE - batched) {
        write_batch(output);
        batched = 0;
        output->stream = stream;
    }
    int status = output->errors[stream];
    if (status < 0) {
        output->errors[stream] = 0;
    } else if (output->batch && length < BATCH_SIZE) {
        memcpy(output->batch + batched, bytes, length);
        atomic_store_explicit(&output->length, batched + length, memory_order_release);
        if (!output->flusher_is_awake) {
            output->flusher_is_awake = true;
            sem_post(&output->has_work);
        }
    } else {
        status = write_all(stream, bytes, length);
        if (status == 0 && output->may_batch && ++output->direct_writes == WRITES_BEFORE_BATCHING)
            start_batching(output);
    }
    pthread_mutex_unlock(&output->lock);
    return status;
}

int output_flush(Output *output)
{
    pthread_mutex_lock(&output->lock);
    write_batch(output);
    int status = output->errors[1] ? output->errors[1] : output->errors[2];
    pthread_mutex_unlock(&output->lock);
    return status;
}

Output *output_new(bool may_batch)
{
    Output *output = calloc(1, sizeof(Output));
    if (!output)
        return NULL;
    pthread_mutex_init(&output->lock, NULL);
    sem_init(&output->has_work, 0, 0);
    output->may_batch = may_batch;
    return output;
}

void output_free(Output *output)
{
    if (output->batch) {
        pthread_mutex_lock(&output->lock);
        output->closing = true;
        pthread_mutex_unlock(&output->lock);
        sem_post(&output->has_work);
        pthread_join(output->flusher, NULL);
        set_handlers(on_fatal_signal, SIG_DFL);
        guarded = NULL;
    }
    sem_destroy(&output->has_work);
    pthread_mutex_destroy(&output->lock);
    free(output->batch);
    free(output);
}
