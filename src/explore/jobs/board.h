/* The memory that the search shares with its jobs: a ring of slots, each an order and then its result. */
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "explore/jobs/jobs.h"
#include "explore/jobs/random_orders.h"

enum { SLOT_SIZE = 4 << 20 };

typedef struct Slot {
    atomic_bool cancelled, done;
    Order order;
    Result result;
    /* What the spans point to. The mapping is at one address in every process. */
    size_t used;
    _Alignas(8) char data[];
} Slot;

typedef struct Board {
    sem_t work, progress;
    /* Orders are numbered from 0, and order n is in slot n modulo ORDERS_IN_FLIGHT. */
    atomic_uint_fast64_t next, awaited;
    atomic_uint_fast64_t running[ORDERS_IN_FLIGHT]; /* For each job, one more than its order's number, or 0. */
    char *slots;
    Profile profile;
    Baseline baseline;
} Board;

static inline Slot *board_slot(const Board *board, uint64_t number)
{
    return (Slot *)(void *)(board->slots + number % ORDERS_IN_FLIGHT * SLOT_SIZE);
}

/* Copies as much as fits. */
Span slot_keep(Slot *slot, const void *data, size_t length);

/* The life of a job's process. It runs the program to its first choice, and each order from there. */
_Noreturn void job_main(Board *board, size_t index, const Subject *subject, bool describes);
