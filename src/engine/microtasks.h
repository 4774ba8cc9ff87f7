/* What can be read off the engine's jobs and reactions. */
#pragma once

#include "engine/engine.h"

/* What a microtask is for. Traces store these numbers. */
typedef enum JobKind {
    JOB_OTHER,
    JOB_CALLBACK, /* Of queueMicrotask. */
    JOB_REACTION, /* Of `then`, `catch` or `finally`. */
    JOB_AWAIT,
    JOB_PASS,    /* It only hands a result on to another promise. */
    JOB_COMBINE, /* It counts a result for Promise.all or its like. */
    JOB_FOLLOW,  /* It calls the `then` of what a promise was resolved with. */
    JOB_WRAP,    /* JOB_FOLLOW and JOB_PASS, for the promise that Node 10's `await` adds. */
    JOB_UNWRAP,
    JOB_IMPORT,
    JOB_YIELD, /* An async generator has awaited what it yields or returns, and hands that over. */
} JobKind;

typedef struct Job {
    JobKind kind;
    bool is_rejection;
    bool was_settled;      /* The promise had its result before anything waited for it. */
    JSValueConst function; /* What it will call or resume, or undefined. */
} Job;

/* Call it from the queue's `find_label`. It runs no script. */
Job job_of(const QueuedCall *call);

/* The handler that was given for a reaction, from what the promise keeps. Borrowed. */
JSValue microtasks_handler(JSValueConst stored);

/* If the arguments of a reaction's job are those of an `await`, goes on with its function and returns true. */
bool microtasks_resume(JSContext *ctx, const JSValue *reaction);
