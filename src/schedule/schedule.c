#include "schedule/schedule.h"

#include <stdlib.h>

static Departure *departure_at(const Bytes *departures, uint64_t index)
{
    return &BYTES_ITEMS(departures, Departure)[index];
}

bool schedule_plan(Schedule *schedule, const Departure *departures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        TableEntry *entry = table_put(&schedule->planned, departures[i].subject);
        if (!entry || (departures[i].until && !table_put(&schedule->awaited, departures[i].until)))
            return false;
        entry->number = i;
    }
    return bytes_append(&schedule->plan, departures, count * sizeof(Departure));
}

const Departure *schedule_misfit(const Schedule *schedule)
{
    for (size_t i = 0; i < BYTES_COUNT(&schedule->plan, Departure); i++) {
        const Departure *departure = departure_at(&schedule->plan, i);
        if (schedule->misfit == i + 1)
            return departure;
        /* A hold is still planned if the run ended during it, but then its event has at least been passed over. */
        if (table_find(&schedule->planned, departure->subject) && !table_find(&schedule->held, departure->subject))
            return departure;
        if (departure->until && !table_find(&schedule->awaited, departure->until)->number)
            return departure;
    }
    return NULL;
}

/* One operation can come up more than once, as when a response arrives and later its task runs. A departure must mean
 * just one of those, so each later one gets a name of its own. */
static Cause name_for_next_use(Schedule *schedule, Cause cause)
{
    TableEntry *uses = table_find(&schedule->uses, cause);
    if (!uses)
        return cause;
    Cause name = (cause & ~CAUSE_ID_MASK) | (hash_combine(~cause, uses->number) & CAUSE_ID_MASK);
    schedule_introduce(schedule, name, NULL, cause, NULL);
    return name;
}

static void count_use(Schedule *schedule, Cause cause)
{
    TableEntry *uses = table_put(&schedule->uses, cause);
    if (uses)
        uses->number++;
}

static void happen(Schedule *schedule, Cause cause)
{
    schedule->last_event = cause;
    schedule->moments++;
    schedule->moments_since_event = 0;
    if (schedule->keeps_history)
        bytes_append(&schedule->history, &cause, sizeof cause);
    TableEntry *awaited = table_find(&schedule->awaited, cause);
    if (awaited)
        awaited->number = true;
    /* Until the next choice nothing that was passed over can happen, so it might as well wait for this. */
    for (size_t i = 0; i < schedule->passed_over_count; i++) {
        Departure *hold = departure_at(&schedule->taken, schedule->passed_over[i]);
        hold->until = cause;
        hold->last_moment = (uint32_t)schedule->moments - 1;
    }
}

void schedule_callback_runs(Schedule *schedule, Cause cause)
{
    schedule->callbacks++;
    schedule->callback_stamp = ++schedule->stamps;
    /* The callback of what has just been chosen is the same event. */
    if (cause && cause != schedule->last_chosen && schedule_is_steered(schedule)) {
        happen(schedule, name_for_next_use(schedule, cause));
        count_use(schedule, cause);
    }
    schedule->last_chosen = 0;
}

Cause schedule_moment(Schedule *schedule, const char *kind, JSContext *ctx)
{
    Cause cause = cause_make(kind, hash_combine(schedule->last_event, schedule->moments_since_event++));
    schedule_introduce(schedule, cause, kind, schedule->last_event, ctx);
    return cause;
}

static const Departure *planned_for(const Schedule *schedule, Cause subject)
{
    TableEntry *entry = table_find(&schedule->planned, subject);
    return entry ? departure_at(&schedule->plan, entry->number) : NULL;
}

static bool is_held(const Schedule *schedule, Cause cause)
{
    const Departure *hold = planned_for(schedule, cause);
    return hold && !(hold->until && table_find(&schedule->awaited, hold->until)->number);
}

static void settle_plan(Schedule *schedule, Cause subject, bool followed)
{
    TableEntry *entry = table_find(&schedule->planned, subject);
    if (!entry)
        return;
    if (!followed && !schedule->misfit)
        schedule->misfit = entry->number + 1;
    table_remove(&schedule->planned, subject);
}

/* If all are held, nothing else can run, and the first goes after all. */
static size_t follow_holds(Schedule *schedule, const Choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (!is_held(schedule, choice->options[i].cause)) {
            settle_plan(schedule, choice->options[i].cause, true);
            return i;
        }
    }
    settle_plan(schedule, choice->options[0].cause, !planned_for(schedule, choice->options[0].cause)->until);
    return 0;
}

static size_t follow_value(Schedule *schedule, const Choice *choice)
{
    const Departure *departure = planned_for(schedule, choice->subject);
    for (size_t i = 0; departure && i < choice->count; i++) {
        if (choice->options[i].value == departure->value) {
            settle_plan(schedule, choice->subject, true);
            return i;
        }
    }
    settle_plan(schedule, choice->subject, false);
    return 0;
}

static void record_holds(Schedule *schedule, const Choice *choice, size_t chosen)
{
    schedule->passed_over_count = 0;
    for (size_t i = 0; i < chosen; i++) {
        TableEntry *entry = table_put(&schedule->held, choice->options[i].cause);
        if (entry && !choice->options[i].was_held) {
            entry->number = BYTES_COUNT(&schedule->taken, Departure);
            Departure hold = {.subject = choice->options[i].cause, .first_moment = (uint32_t)schedule->moments};
            bytes_append(&schedule->taken, &hold, sizeof hold);
        }
        schedule->taken.failed |= !entry;
        if (!schedule->taken.failed)
            schedule->passed_over[schedule->passed_over_count++] = (uint32_t)entry->number;
    }
    happen(schedule, choice->options[chosen].cause);
}

size_t schedule_choose(Schedule *schedule, Choice *choice)
{
    if (choice->count > 1 && schedule->before_first_choice && !schedule->forked) {
        schedule->forked = true;
        schedule->before_first_choice(schedule);
    }
    for (size_t i = 0; choice->kind == DEPARTURE_HOLD && i < choice->count; i++) {
        Option *option = &choice->options[i];
        option->given = option->cause;
        option->cause = name_for_next_use(schedule, option->given);
        option->was_held = table_find(&schedule->held, option->cause) != NULL;
    }
    if (choice->kind == DEPARTURE_CUT) {
        Cause subject = choice->subject;
        choice->subject = name_for_next_use(schedule, subject);
        count_use(schedule, subject);
    }

    size_t chosen = 0;
    if (schedule->strategy && choice->count > 1)
        chosen = schedule->strategy(schedule, choice);
    else if (schedule->planned.count)
        chosen = (choice->kind == DEPARTURE_HOLD ? follow_holds : follow_value)(schedule, choice);

    if (chosen > 0 && schedule->keeps_history)
        bytes_append(&schedule->picks, &(Pick){schedule->choices, (uint32_t)chosen}, sizeof(Pick));
    schedule->choices += choice->count > 1;
    if (choice->kind == DEPARTURE_HOLD) {
        record_holds(schedule, choice, chosen);
        count_use(schedule, choice->options[chosen].given);
        if (!choice->options[chosen].is_step)
            schedule->last_chosen = choice->options[chosen].given;
    } else if (chosen > 0) {
        Departure departure = {
            .subject = choice->subject, .kind = choice->kind, .value = choice->options[chosen].value};
        departure.first_moment = departure.last_moment = (uint32_t)schedule->moments;
        bytes_append(&schedule->taken, &departure, sizeof departure);
    }
    return chosen;
}

void schedule_free(Schedule *schedule)
{
    for (size_t i = 0; i < schedule->kinds.capacity; i++) {
        if (schedule->kinds.entries[i].key)
            free(schedule->kinds.entries[i].pointer);
    }
    for (size_t i = 0; i < schedule->descriptions.capacity; i++) {
        Description *description = schedule->descriptions.entries[i].pointer;
        if (schedule->descriptions.entries[i].key && description) {
            free(description->place);
            free(description->detail);
            free(description);
        }
    }
    Table *tables[] = {&schedule->planned, &schedule->awaited, &schedule->held,
                       &schedule->uses,    &schedule->kinds,   &schedule->descriptions};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        table_free(tables[i]);
    bytes_free(&schedule->plan);
    bytes_free(&schedule->taken);
    bytes_free(&schedule->picks);
    bytes_free(&schedule->history);
}
