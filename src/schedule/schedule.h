/* The one door for chance. A simulated run is a function of the choices that are made here.
 *
 * With no departures and no strategy every choice takes its default. Replay plans departures; a search sets a
 * strategy. Either way the run writes down the departures that it took, and planning those gives the same run. */
#pragma once

#include "base/cause.h"
#include "engine/engine.h"

/* A choice offers at most this many options. More would make the search incomplete, and `truncated` says so. */
enum { MOST_OPTIONS = 32 };

typedef enum DepartureKind {
    DEPARTURE_HOLD,  /* `subject` does not happen until `until` has, unless nothing else can. */
    DEPARTURE_CLOCK, /* At the reading `subject`, `value` milliseconds have passed. */
    DEPARTURE_CUT,   /* The chunk `subject` is `value` bytes long. */
} DepartureKind;

typedef struct Departure {
    Cause subject, until;
    uint32_t kind, value;
    /* For a hold that was taken: the part of `history` during which it was passed over. */
    uint32_t first_moment, last_moment;
} Departure;

typedef struct Option {
    Cause cause;      /* Of a hold's choice. */
    uint32_t value;   /* Of the others. */
    uint64_t subject; /* What it is about, such as a path's hash, or 0. */
    uint64_t job;     /* For a step of a job, the job's cause. Otherwise the same as `cause`. */
    bool is_step;     /* Of a job; the others then are too. */
    bool delays;      /* Choosing it lets time pass while the others wait. */
    /* The rest is the schedule's. It renames `cause` if that has come up before. */
    Cause given;
    bool was_held; /* It has been passed over before, so doing so again is no new departure. */
} Option;

typedef struct Choice {
    DepartureKind kind;
    Cause subject; /* Unless it is a hold's. */
    Option options[MOST_OPTIONS];
    size_t count;
} Choice;

/* At the choice of this number, counting those with several options, take this option. */
typedef struct Pick {
    uint32_t choice, option;
} Pick;

/* What a report says of a name. */
typedef struct Description {
    char *place;        /* "file:line", or NULL. */
    char *detail;       /* What it is about, such as a file's name, or NULL. */
    const char *aspect; /* Words ahead of the kind, as in "the effect of", or NULL. */
} Description;

typedef struct Schedule Schedule;
struct Schedule {
    /* Optional. Called once, before the first choice that has more than one option: a search forks here. */
    void (*before_first_choice)(Schedule *schedule);
    /* Optional. Returns an index into the options, in place of the plan. */
    size_t (*strategy)(Schedule *schedule, const Choice *choice);
    /* Optional. Some job changes this subject. */
    void (*on_write)(Schedule *schedule, uint64_t subject);
    void *data;
    struct Shelf *shelf; /* Optional: see loop/forks.h. */
    bool forked;         /* `before_first_choice` has been called. */

    Bytes plan;    /* Of Departure. */
    Table planned; /* The index in `plan` of each subject that has yet to come up. */
    Table awaited; /* For each `until` of the plan, whether it has happened. */
    size_t misfit; /* One more than the index of a departure that came up and could not be followed. */

    Bytes taken; /* Of Departure. */
    Bytes picks; /* The same run as Picks, which depend on no name. */
    uint32_t choices;
    Table held;                         /* The index in `taken` of each subject. */
    uint32_t passed_over[MOST_OPTIONS]; /* Those that the last choice held, whose `until` is still moving on. */
    size_t passed_over_count;
    Table uses; /* How often each name has come up. */
    Cause last_event, last_chosen;
    uint64_t moments, moments_since_event;
    bool keeps_history;
    uint64_t first_kept_moment;
    Bytes history; /* Of Cause: all that has happened since then, in order. */

    uint64_t stamps;         /* Counts up, to tell which of two things was there first. */
    uint64_t callback_stamp; /* Its value when the last callback began. */
    uint64_t callbacks;
    uint64_t delay; /* Milliseconds that slow operations have added. */
    bool truncated, shares_memory;

    Table kinds; /* The word behind the top bits of each cause. */
    /* For shrinking: operations are named by their kind, their key and a count, so that they keep their names when
     * something else comes to be their parent, as the last of a Promise.all does. */
    bool ignores_parents;
    bool describes;
    Table descriptions;
};

void schedule_free(Schedule *schedule);

/* False if memory ran out. */
bool schedule_plan(Schedule *schedule, const Departure *departures, size_t count);

/* The first planned departure that the run did not follow, or NULL. Ask when the run has ended. */
const Departure *schedule_misfit(const Schedule *schedule);

/* If not, every choice takes its default, and need not be asked. It does not change during a run. */
static inline bool schedule_is_steered(const Schedule *schedule)
{
    return schedule->before_first_choice || schedule->plan.length;
}

/* Returns the index of the option that is taken. Call it even with one option, if that is an event. */
size_t schedule_choose(Schedule *schedule, Choice *choice);

/* A name for something that has no parent but the moment: the end of this poll phase, this reading of the clock. */
Cause schedule_moment(Schedule *schedule, const char *kind, JSContext *ctx);

void schedule_callback_runs(Schedule *schedule, Cause cause);

/* Tells the schedule of a new name. `kind` may be NULL if it is the parent's. With `ctx`, its place is that of the
 * running script; failing that, it is the parent's. */
void schedule_introduce(Schedule *schedule, Cause cause, const char *kind, Cause parent, JSContext *ctx);

/* Lets a report say what the operation is about, as in "readFile of prices.json". */
void schedule_detail(Schedule *schedule, Cause cause, const char *detail);

/* Keeps a copy of the word. False if memory ran out. */
bool schedule_learn_kind(Schedule *schedule, const char *kind);
const char *schedule_kind(const Schedule *schedule, Cause cause);

/* NULL unless `describes` was on. */
Description *schedule_description(const Schedule *schedule, Cause cause);
