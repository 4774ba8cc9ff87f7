#include "explore/jobs/jobs.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "explore/jobs/board.h"

enum { BOARD_SIZE = 1 << 17, WAIT_MILLISECONDS = 4 };
#define MAPPING_SIZE (BOARD_SIZE + (size_t)ORDERS_IN_FLIGHT * SLOT_SIZE)
_Static_assert(sizeof(Board) <= BOARD_SIZE, "the slots follow the board");

struct Jobs {
    Board *board;
    uint64_t submitted, taken;
    Result lost; /* For a job that died before its first choice. */
    size_t count;
    pid_t processes[];
};

Span slot_keep(Slot *slot, const void *data, size_t length)
{
    size_t room = SLOT_SIZE - offsetof(Slot, data) - slot->used;
    Span span = {slot->data + slot->used, length < room ? length : room};
    if (span.length)
        memcpy(slot->data + slot->used, data, span.length);
    slot->used += (span.length + 7) & ~(size_t)7;
    return span;
}

Jobs *jobs_start(const Subject *subject, size_t count, bool describes)
{
    count = count < ORDERS_IN_FLIGHT ? count : ORDERS_IN_FLIGHT;
    Jobs *jobs = calloc(1, sizeof(Jobs) + count * sizeof(pid_t));
    Board *board = mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!jobs || board == MAP_FAILED) {
        free(jobs);
        return NULL;
    }
    jobs->board = board;
    board->slots = (char *)board + BOARD_SIZE;
    if (subject->baseline)
        board->baseline = *subject->baseline;
    sem_init(&board->work, true, 0);
    sem_init(&board->progress, true, 0);
    for (; jobs->count < count; jobs->count++) {
        pid_t process = fork();
        if (process == 0)
            job_main(board, jobs->count, subject, describes);
        if (process < 0) {
            int error = errno;
            jobs_stop(jobs);
            errno = error;
            return NULL;
        }
        jobs->processes[jobs->count] = process;
    }
    return jobs;
}

void jobs_stop(Jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++) {
        if (jobs->processes[i])
            kill(jobs->processes[i], SIGUSR1);
    }
    for (size_t i = 0; i < jobs->count; i++) {
        while (jobs->processes[i] && waitpid(jobs->processes[i], NULL, 0) < 0 && errno == EINTR) {
        }
    }
    munmap(jobs->board, MAPPING_SIZE);
    free(jobs);
}

const Baseline *jobs_baseline(const Jobs *jobs)
{
    return &jobs->board->baseline;
}

size_t jobs_in_flight(const Jobs *jobs)
{
    return jobs->submitted - jobs->taken;
}

void jobs_submit(Jobs *jobs, const Order *order)
{
    Slot *slot = board_slot(jobs->board, jobs->submitted++);
    slot->cancelled = slot->done = false;
    slot->used = 0;
    slot->result = (Result){0};
    slot->order = *order;
    slot->order.payload = slot_keep(slot, order->payload.data, order->payload.length);
    sem_post(&jobs->board->work);
}

void jobs_cancel(Jobs *jobs)
{
    for (uint64_t number = jobs->taken; number < jobs->submitted; number++)
        board_slot(jobs->board, number)->cancelled = true;
}

static void look_for_deaths(Jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++) {
        int status;
        if (jobs->processes[i] && waitpid(jobs->processes[i], &status, WNOHANG) > 0) {
            jobs->processes[i] = 0;
            jobs->lost.crash_signal = WIFSIGNALED(status) ? WTERMSIG(status) : SIGABRT;
        }
    }
}

const Result *jobs_next(Jobs *jobs)
{
    Board *board = jobs->board;
    Slot *oldest = board_slot(board, jobs->taken);
    if (!oldest->done) {
        /* Sleeping until half of the orders are done, and not just the oldest, leaves the cores to the jobs. */
        uint64_t awaited = jobs->taken + jobs_in_flight(jobs) / 2;
        if (board_slot(board, awaited)->done)
            awaited = jobs->taken;
        board->awaited = awaited;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += WAIT_MILLISECONDS * NS_PER_MS;
        until.tv_sec += until.tv_nsec / (1000 * NS_PER_MS);
        until.tv_nsec %= 1000 * NS_PER_MS;
        if (!board_slot(board, awaited)->done && sem_timedwait(&board->progress, &until) != 0)
            look_for_deaths(jobs);
    }
    if (!oldest->done && !jobs->lost.crash_signal)
        return NULL;
    jobs->taken++;
    return oldest->done ? &oldest->result : &jobs->lost;
}
