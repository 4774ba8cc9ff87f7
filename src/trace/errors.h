/* Follows thrown values, so that the page can lead from where an error ends up to where it began. */
#pragma once

#include "trace/format.h"

enum { ERRORS_KEPT = 64 };

/* Zeroed is empty. */
typedef struct Errors {
    JSValue latest[ERRORS_KEPT]; /* A WeakRef for an object, and the number of its text for a primitive. */
    uint32_t count;
} Errors;

struct Recorder;

void errors_note(struct Recorder *recorder, ErrorNews news, JSValueConst error);
void errors_note_uncaught(struct Recorder *recorder, JSValueConst error);
void errors_free(struct Recorder *recorder);
