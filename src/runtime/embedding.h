/* What a runtime needs beyond its loop when it is a guest in somebody else's process. */
#pragma once

#include <signal.h>

#include "runtime/inbox.h"
#include "runtime/runtime.h"
#include "schedule/schedule.h"

typedef struct Embedding {
    Schedule schedule; /* It has no plan, so a simulation takes its default order. */
    Inbox *inbox;
    Bytes exposed;      /* Of Exposed, in calls.c. */
    rondo_value result; /* Of the last rondo_call. */
    bool is_entered, has_ended, poll_can_be_woken;
    sigset_t outer_mask;
} Embedding;

/* Each public function that runs script is between these two. False if it must not run any. */
bool embedding_enter(Runtime *runtime);
void embedding_leave(Runtime *runtime);
