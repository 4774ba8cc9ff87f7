/* A point at which a run can go more than one way, and what it means to leave the default there. */
#pragma once

#include <stdbool.h>

#include "base/cause.h"

/* A choice offers at most this many options. More would make the search incomplete, and `truncated` says so. */
enum { MOST_OPTIONS = 32 };

typedef enum DepartureKind {
    DEPARTURE_HOLD,  /* `subject` does not happen until `until` has, unless nothing else can. */
    DEPARTURE_CLOCK, /* At the moment `subject`, `value` milliseconds pass. */
    DEPARTURE_VALUE, /* The chunk `subject` is `value` bytes long; or, with 1, the aside `subject` happens. */
} DepartureKind;

/* What the real world must do for an order to come about, least first. */
typedef enum Need {
    NEED_ORDER,   /* Things happen in another order, with no delay beyond the jitter. */
    NEED_TIME,    /* Something takes longer than that. */
    NEED_NETWORK, /* Data on loopback comes later than the next poll, or in pieces. */
} Need;

typedef enum Happening {
    HAPPENING_DELIVERY, /* An operation that could have been held back completes. */
    HAPPENING_STEP,     /* A system call of an operation takes effect. */
    HAPPENING_MOMENT,   /* A poll phase ends, time passes, or a thread goes on. */
    HAPPENING_CALLBACK, /* A callback runs that was no option of a choice, such as a timer's. */
} Happening;

typedef struct Departure {
    Cause subject, until;
    uint32_t kind, value;
    /* For a hold that was taken: the operation that `subject` is, or is a step of, and the part of the history during
     * which it was passed over. */
    Cause operation;
    uint32_t first_moment, last_moment;
    /* For a hold in a plan: the operation's steps wait too. */
    bool holds_steps;
} Departure;

typedef struct Option {
    Cause cause;      /* Of a hold's choice. */
    uint32_t value;   /* Of the others. */
    uint64_t subject; /* What it is about, such as a path's hash, or 0. */
    Cause operation;  /* For a step or its effect, their operation. Otherwise the same as `cause`. */
    Happening sort;   /* If one option is a step, all are. */
    Need need;
    bool delays; /* Choosing it lets time pass while the others wait. */
    /* The rest is the schedule's. It renames `cause` if that has come up before. */
    Cause given;
    bool was_held; /* It has been passed over before, so doing so again is no new departure. */
} Option;

typedef struct Choice {
    DepartureKind kind;
    Cause subject; /* Unless it is a hold's. */
    /* Any value up to the last option's is legal, and a plan may put one in that option's place. */
    bool is_range;
    Option options[MOST_OPTIONS];
    size_t count;
} Choice;

/* Leaves the options unset, which are many. */
static inline void choice_begin(Choice *choice, DepartureKind kind, Cause subject)
{
    choice->kind = kind;
    choice->subject = subject;
    choice->is_range = false;
    choice->count = 0;
}

/* At the choice of this number, counting those with several options, take this option. */
typedef struct Pick {
    uint32_t choice, option;
} Pick;
