/* The one door for chance. A simulated run is a function of the choices that are made here.
 *
 *   operation   Something that the program has started, and that will call back. Its name is a Cause (names.h).
 *   step        One system call's worth of an operation's effect.
 *   moment      Something with no parent but what happened last, such as the end of a poll phase.
 *   choice      A point with several options (choice.h). The first is the default.
 *   aside       A choice that leaves every other name as it is, whichever way it goes.
 *   departure   A choice that did not take its default. A hold keeps an option back until something has happened.
 *   plan        Departures to take, as from a token (plan.h).
 *   path        The departures that were taken. Planning them gives the same run.
 *   findings    What the run has shown, for its verdict (findings.h).
 */
#pragma once

#include <stdio.h>

#include "schedule/findings.h"
#include "schedule/names.h"
#include "schedule/plan.h"

typedef struct Schedule Schedule;

/* How a search steers a run. Zeroed, every choice follows the plan. */
typedef struct Steering {
    /* Called once, before the first choice that has more than one option: a search forks here. */
    void (*before_first_choice)(Schedule *schedule);
    /* Optional. Returns an index into the options, in place of the plan. */
    size_t (*strategy)(Schedule *schedule, const Choice *choice);
    /* Optional. Some operation changes this subject. */
    void (*on_write)(Schedule *schedule, uint64_t subject);
    void *data;
    bool forked;         /* `before_first_choice` has been called. */
    struct Loads *loads; /* Optional: see loop/forks.h. */
} Steering;

typedef struct Path {
    Bytes departures; /* Of Departure. */
    Bytes picks;      /* The same run as Picks, which depend on no name. */
    uint32_t choices;
    Table held;                         /* The index in `departures` of each subject. */
    uint32_t passed_over[MOST_OPTIONS]; /* Those that the last choice held, whose `until` is still moving on. */
    size_t passed_over_count;
} Path;

typedef struct Past {
    Cause cause;
    Happening sort;
    bool has_steps;
} Past;

/* What has happened so far, from which moments get their names. */
typedef struct Timeline {
    Table uses; /* How often each name has come up. */
    Cause last_event, last_chosen;
    uint64_t moments, moments_since_event, asides_since_event;
    bool keeps_history;
    uint64_t first_kept_moment;
    Bytes history; /* Of Past: all that has happened since then, in order. */

    uint64_t stamps;         /* Counts up, to tell which of two things was there first. */
    uint64_t callback_stamp; /* Its value when the last callback began. */
    uint64_t callbacks;
} Timeline;

struct Schedule {
    struct Shelf *shelf; /* Optional: see loop/forks.h. */
    bool shares_shelf;   /* With other runs, so it is of use before a fork too. */
    Steering steering;
    Plan plan;
    Path path;
    Timeline timeline;
    Names names;
    Findings findings;
    FILE *journal; /* Optional: see journal.h. */
};

void schedule_free(Schedule *schedule);

/* The first planned departure that the run did not follow, or NULL. Ask when the run has ended. */
const Departure *schedule_misfit(const Schedule *schedule);

/* If not, every choice takes its default, and need not be asked. It does not change during a run. */
static inline bool schedule_is_steered(const Schedule *schedule)
{
    return schedule->steering.before_first_choice || schedule->plan.departures.length;
}

static inline uint64_t schedule_stamp(Schedule *schedule)
{
    return ++schedule->timeline.stamps;
}

static inline void schedule_leave_alone(Schedule *schedule, Chance chance)
{
    schedule->findings.facts.left_alone |= chance;
}

/* What follows can differ from order to order, so a search forks here if it has not yet. */
void schedule_fork(Schedule *schedule);

/* Returns the index of the option that is taken. Call it even with one option, if that is an event. */
size_t schedule_choose(Schedule *schedule, Choice *choice);

/* Names a moment: the end of this poll phase, this reading of the clock. */
Cause schedule_moment(Schedule *schedule, const char *kind, JSContext *ctx);

/* Names an aside after the operation that it is about, or with 0 after the moment. `other` is for the report. */
Cause schedule_aside(Schedule *schedule, const char *kind, Cause about, Cause other, JSContext *ctx);

/* CHOICE: which of `count` ways that aside goes. By default it is the first, 0. */
size_t schedule_pick(Schedule *schedule, const char *kind, Cause about, Cause other, size_t count);

/* CHOICE: whether that aside happens. By default it does not. */
static inline bool schedule_ask(Schedule *schedule, const char *kind, Cause about, Cause other)
{
    return schedule_pick(schedule, kind, about, other, 2);
}

void schedule_callback_runs(Schedule *schedule, Cause cause);
