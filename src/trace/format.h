/* The events of a trace. docs/trace.md describes the format, and viewer/format.ts reads it.
 * Stored traces outlive releases: add events and trailing fields, and never renumber. */
#pragma once

#include "loop/observer.h"

enum { TRACE_VERSION = 1 };

/* An event starts with a byte: its type in the low bits, and above them how many fields follow. */
enum { EVENT_TYPE_BITS = 5, EVENT_LONG = 7 };

/* Operations, frames and objects are numbered within their thread. An operation is named by how many were queued after
 * it. */
typedef enum Event {
    EVENT_THREAD,    /* thread: the events that follow are its own */
    EVENT_TIME,      /* microseconds since this thread's last */
    EVENT_PHASE,     /* phase, turns since the last */
    EVENT_QUEUED,    /* queue, kind, function's name, function's place, caller's place, deadline + 1,
                        and the operation + 1 that it goes on from */
    EVENT_READY,     /* operation */
    EVENT_CANCELLED, /* operation */
    EVENT_BEGIN,     /* operation, what it is about */
    EVENT_MICROTASK, /* how many events ago it was queued */
    EVENT_END,
    EVENT_OUTPUT,    /* stream, text, bytes left out, whether it is only handed on */
    EVENT_UNCAUGHT,  /* text, error, place */
    EVENT_ENTER,     /* file, start, end of its head, name, end */
    EVENT_STATEMENT, /* start, end */
    EVENT_RETURN,    /* start, end, value */
    EVENT_AWAIT,     /* start, end, value */
    EVENT_YIELD,     /* start, end, value */
    EVENT_RESUME,    /* frame */
    EVENT_SET_ASIDE, /* The top frame turns out to have been suspended. */
    EVENT_LEAVE,     /* frame, Leaving */
    EVENT_VARIABLES, /* frame, then for each scope its names and their values */
    EVENT_OBJECT,    /* object, title, entries left out, then keys and values */
    EVENT_FREED,     /* object */
    EVENT_DOM,       /* As EVENT_TREE, of the document's markup. Only the first release wrote it. */
    EVENT_COARSE,    /* No more statements are recorded. */
    EVENT_DEPARTURE, /* operation + 1 if one is held: the next of the run's departures is taken */
    EVENT_THREAD_END,
    EVENT_SENT,     /* kind, caller's place */
    EVENT_RECEIVED, /* how many events ago it was sent, operation + 1 unless it is the next to be queued */
    EVENT_JOB,      /* JobKind above the JOB_ flags, function's name, function's place: a microtask is queued */
    EVENT_ERROR,    /* ErrorNews, text, error, place */
    EVENT_TREE, /* length kept at the start of the outline, length kept at the end, text between; none once it stops */
} Event;

enum { JOB_IS_REJECTION = 1, JOB_WAS_SETTLED = 2, JOB_FLAG_BITS = 2 };

typedef enum Leaving { LEAVING_UNKNOWN, LEAVING_PLAINLY, LEAVING_BY_EXCEPTION } Leaving;

/* Events about the same thrown value give it the same number, while it is among the latest. 0 is none. */
typedef enum ErrorNews { ERROR_THROWN, ERROR_PASSES, ERROR_CAUGHT, ERROR_REJECTS, ERROR_UNHANDLED } ErrorNews;

/* The queues that are not among those of the loop. */
enum { TRACE_QUEUE_TICKS = 30, TRACE_QUEUE_MICROTASKS };

/* A value is a text's or an object's number, above two bits that say which. 0 is a variable with no value yet. */
typedef enum ValueTag { VALUE_PLAIN, VALUE_STRING, VALUE_FUNCTION, VALUE_OBJECT } ValueTag;

static inline uint64_t trace_value(ValueTag tag, uint32_t number)
{
    return (uint64_t)number << 2 | tag;
}
