/* The name of an operation or a callback: a hash of its kind and of its causal parent's name.
 *
 * It depends on no line number and no global count, so a replay token outlives unrelated edits. The top bits
 * hash the kind alone, which lets a report print it. 0 means that nobody is watching this run. */
#pragma once

#include "base/hash.h"

typedef uint64_t Cause;

enum { CAUSE_ID_BITS = 40 };
#define CAUSE_ID_MASK (((uint64_t)1 << CAUSE_ID_BITS) - 1)

static inline Cause cause_make(const char *kind, uint64_t id)
{
    return (hash_text(kind) | 1) << CAUSE_ID_BITS | (id & CAUSE_ID_MASK);
}

/* The next in a series, such as the runs of an interval or the chunks of a socket. */
static inline Cause cause_next(Cause cause)
{
    return cause ? (cause & ~CAUSE_ID_MASK) | (hash_combine(cause, 0) & CAUSE_ID_MASK) : 0;
}
