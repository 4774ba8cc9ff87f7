/* Numbers the jobs of a thread in the order they are queued, and finds the number of a cause that has yet to run. */
#pragma once

#include "base/bytes.h"
#include "base/cause.h"
#include "base/table.h"

#define NO_JOB SIZE_MAX

/* Zeroed is empty. */
typedef struct Jobs {
    Bytes causes;   /* Of Cause, by job. 0 once it has begun. */
    size_t last;    /* The job that was found last. */
    Table by_cause; /* Those below `indexed` that had not begun when the search came to them. */
    size_t indexed;
} Jobs;

static inline size_t jobs_count(const Jobs *jobs)
{
    return BYTES_COUNT(&jobs->causes, Cause);
}

/* False if memory ran out. */
static inline bool jobs_add(Jobs *jobs, Cause cause)
{
    return bytes_append(&jobs->causes, &cause, sizeof cause);
}

static inline void jobs_begin(Jobs *jobs, size_t job)
{
    BYTES_ITEMS(&jobs->causes, Cause)[job] = 0;
}

size_t jobs_find(Jobs *jobs, Cause cause);
void jobs_free(Jobs *jobs);
