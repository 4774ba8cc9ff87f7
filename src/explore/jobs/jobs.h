/* The processes that run orders for a search. Results come back in the order of asking, however many there are, so a
 * search that is bounded by a number of runs is the same each time. */
#pragma once

#include "explore/jobs/order.h"

enum { ORDERS_IN_FLIGHT = 64 };

typedef struct Jobs Jobs;

/* Jobs that describe know the place of every operation, and are slower. NULL, with errno set, on failure. */
Jobs *jobs_start(const Subject *subject, size_t count, bool describes);

/* Leaves no process behind. */
void jobs_stop(Jobs *jobs);

/* The first order must be the default, and its result must be in before another is submitted. It fills this in. */
const Baseline *jobs_baseline(const Jobs *jobs);

size_t jobs_in_flight(const Jobs *jobs);
void jobs_submit(Jobs *jobs, const Order *order);

/* The oldest order's result, valid until the next jobs_submit. NULL if it is not there within a few milliseconds. */
const Result *jobs_next(Jobs *jobs);

/* The orders in flight need not be run. Their results are still to be taken, and mean nothing. */
void jobs_cancel(Jobs *jobs);
