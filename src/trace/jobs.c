#include "trace/jobs.h"

enum { NEAR = 32 };

static size_t look_up(Jobs *jobs, Cause cause)
{
    const Cause *causes = BYTES_ITEMS(&jobs->causes, Cause);
    for (; jobs->indexed < jobs_count(jobs); jobs->indexed++) {
        TableEntry *entry = causes[jobs->indexed] ? table_put(&jobs->by_cause, causes[jobs->indexed]) : NULL;
        if (entry)
            entry->number = jobs->indexed;
    }
    const TableEntry *entry = table_find(&jobs->by_cause, cause);
    return entry && causes[entry->number] == cause ? entry->number : NO_JOB;
}

/* Jobs mostly run in about the order they were queued, and a large table costs more than a short job does. */
size_t jobs_find(Jobs *jobs, Cause cause)
{
    const Cause *causes = BYTES_ITEMS(&jobs->causes, Cause);
    size_t count = jobs_count(jobs);
    if (!cause || !count)
        return NO_JOB;
    if (causes[count - 1] == cause)
        return count - 1;
    for (size_t job = jobs->last; job < count && job < jobs->last + NEAR; job++) {
        if (causes[job] == cause)
            return jobs->last = job;
    }
    size_t job = look_up(jobs, cause);
    if (job != NO_JOB)
        jobs->last = job;
    return job;
}

void jobs_free(Jobs *jobs)
{
    bytes_free(&jobs->causes);
    table_free(&jobs->by_cause);
}
