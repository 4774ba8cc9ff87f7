/* Memory that script can pile up outside any heap: shared buffers, queued messages, pending requests, codecs.
 * All threads of a runtime draw on one allowance, since such memory often outlives the thread that asked for it. */
#pragma once

#include <quickjs.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct Allowance {
    atomic_size_t used;
    size_t limit;
} Allowance;

/* One holder's part of it. Zeroed is empty. */
typedef struct Claim {
    Allowance *allowance;
    size_t size;
} Claim;

/* Throws past the limit. It may collect cycles first, so hold no lock. */
bool claim_grow(JSContext *ctx, Claim *claim, size_t size);

/* As much again. This cannot fail: if it passes the limit, the next growth does. */
Claim claim_copy(const Claim *claim);

/* On any thread. */
void claim_release(Claim *claim);
