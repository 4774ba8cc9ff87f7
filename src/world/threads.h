/* Threads that run script, and the one way in which they call on each other. */
#pragma once

#include <stdatomic.h>

#include "world/world.h"

/* Any thread rings it, and its owner hears that in a poll phase. What the ring is about travels in memory that the two
 * share. One thread's rings to another are heard in order. */
typedef struct Bell Bell;
struct Bell {
    World *owner;
    void (*heard)(Bell *bell, size_t rings); /* On the owner's thread. It must not run script. */
    /* The rest is the world's, and starts zeroed. */
    atomic_size_t rings;
    Link link;
};

typedef struct WorldThreads {
    /* Runs `main` on a new thread with a world of its own, and a stack on which script may use `stack_size`. */
    int (*start)(World *parent, Cause cause, size_t stack_size, void (*main)(World *world, void *data), void *data,
                 World **thread);
    /* Waits until `main` has returned, which it has been told to do, and frees the thread's world. */
    void (*join)(World *parent, World *thread);

    /* The bell is another thread's. `cause` names this ring alone. If nobody `listens` for it, the ring may be heard
     * as late as the next one, so that a simulation has one event less to order. */
    void (*ring)(World *world, Bell *bell, Cause cause, bool listens);
    /* Forgets the rings that have not been heard. Its owner calls this once nobody can ring the bell any more. */
    void (*silence)(Bell *bell);
    /* Hears every ring so far, outside a poll phase. */
    void (*collect)(World *world);

    /* Blocks until `wake`, and returns true; or for `timeout` nanoseconds, which may be NEVER. A `wake` that came
     * earlier may count too. */
    bool (*block)(World *world, int64_t timeout);
    /* Ends another thread's `block` or poll. */
    void (*wake)(World *thread);

    /* These two are NULL where threads really run at once. */
    void (*yield)(World *world);        /* CHOICE: another thread may run here. */
    void (*share_memory)(World *world); /* From now on threads can race in ways that no choice covers. */

    /* NULL in a simulation. Lets an embedder's threads `wake` this world from a `block`. With `polls`, which costs
     * descriptors, they can also end its poll and ring its bells. */
    int (*admit_outsiders)(World *world, bool polls);
} WorldThreads;
