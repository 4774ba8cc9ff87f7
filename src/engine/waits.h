/* Which of the program's own functions wait on a promise: at an `await`, or as a callback of `then`. */
#pragma once

#include "engine/engine.h"

typedef struct Wait {
    uint64_t function; /* Hashes its file and its place there. */
    uint64_t name;     /* Hashes only the base name of its file and its own, which most edits leave alone. */
    uint64_t since;    /* The engine's count of checkpoints when it began. */
    bool is_abandoned; /* Whatever was waiting for its result has been settled without it, as by Promise.race. */
} Wait;

/* Starts to keep track. That keeps each pending promise alive which such a function waits on. */
bool waits_watch(Engine *engine);

/* Called as a reaction is attached. */
void waits_note(Engine *engine, JSValueConst promise, const JSValue *handlers, const JSValue *resolvers);

/* `text` says where it waits, and for what. That may take parsing a source map, so `is_wanted` is asked first. A
 * program that `was_stopped` with more to do has abandoned the round that an interval was in. */
void waits_visit_pending(Engine *engine, bool was_stopped, bool (*is_wanted)(void *data, uint64_t function),
                         void (*visit)(void *data, const Wait *wait, const char *text), void *data);

/* Has an entry for each function that has ever waited. NULL if the engine is not watched. */
const Table *waits_functions(const Engine *engine);
