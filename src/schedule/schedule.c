#include "schedule/schedule.h"

#include <assert.h>

const Departure *schedule_misfit(const Schedule *schedule)
{
    const Plan *plan = &schedule->plan;
    for (size_t i = 0; i < BYTES_COUNT(&plan->departures, Departure); i++) {
        const Departure *departure = &BYTES_ITEMS(&plan->departures, Departure)[i];
        if (plan->misfit == i + 1)
            return departure;
        /* A hold is still pending if the run ended during it, but then its event has at least been passed over. */
        if (table_find(&plan->pending, departure->subject) && !table_find(&schedule->path.held, departure->subject))
            return departure;
        if (departure->until && !table_find(&plan->awaited, departure->until)->number)
            return departure;
    }
    return NULL;
}

/* One operation can come up more than once, as when a response arrives and later its task runs. A departure must mean
 * just one of those, so each later one gets a name of its own. */
static Cause name_for_next_use(Schedule *schedule, Cause cause)
{
    TableEntry *uses = table_find(&schedule->timeline.uses, cause);
    if (!uses)
        return cause;
    Cause name = (cause & ~CAUSE_ID_MASK) | (hash_combine(~cause, uses->number) & CAUSE_ID_MASK);
    names_introduce(&schedule->names, name, NULL, cause, NULL);
    return name;
}

static void count_use(Schedule *schedule, Cause cause)
{
    TableEntry *uses = table_put(&schedule->timeline.uses, cause);
    if (uses)
        uses->number++;
}

static void happen(Schedule *schedule, Past past)
{
    Cause cause = past.cause;
    Timeline *timeline = &schedule->timeline;
    Path *path = &schedule->path;
    timeline->last_event = cause;
    timeline->moments++;
    timeline->moments_since_event = timeline->asides_since_event = 0;
    if (timeline->keeps_history)
        bytes_append(&timeline->history, &past, sizeof past);
    plan_note_happening(&schedule->plan, cause);
    /* Until the next choice nothing that was passed over can happen, so it might as well wait for this. */
    for (size_t i = path->passed_over_count; i-- > 0;) {
        assert(path->passed_over[i] < BYTES_COUNT(&path->departures, Departure));
        Departure *hold = &BYTES_ITEMS(&path->departures, Departure)[path->passed_over[i]];
        /* A browser runs its only task with no choice. */
        if (hold->subject == cause) {
            path->passed_over[i] = path->passed_over[--path->passed_over_count];
            continue;
        }
        hold->until = cause;
        hold->last_moment = (uint32_t)timeline->moments - 1;
    }
}

void schedule_callback_runs(Schedule *schedule, Cause cause)
{
    Timeline *timeline = &schedule->timeline;
    timeline->callbacks++;
    timeline->callback_stamp = schedule_stamp(schedule);
    /* The callback of what has just been chosen is the same event. */
    if (cause && cause != timeline->last_chosen && schedule_is_steered(schedule)) {
        happen(schedule, (Past){name_for_next_use(schedule, cause), HAPPENING_CALLBACK});
        count_use(schedule, cause);
        trail_add(&schedule->names.trail, (Sighting){cause, .choice = schedule->path.choices, .sight = SIGHT_EVENT});
    }
    timeline->last_chosen = 0;
    schedule->names.origin = NULL;
}

Cause schedule_moment(Schedule *schedule, const char *kind, JSContext *ctx)
{
    Timeline *timeline = &schedule->timeline;
    Cause cause = cause_make(kind, hash_combine(timeline->last_event, timeline->moments_since_event++));
    names_introduce(&schedule->names, cause, kind, timeline->last_event, ctx);
    return cause;
}

Cause schedule_aside(Schedule *schedule, const char *kind, Cause about, Cause other, JSContext *ctx)
{
    Timeline *timeline = &schedule->timeline;
    uint64_t id = about ? hash_combine(about, hash_text(kind))
                        : hash_combine(~timeline->last_event, timeline->asides_since_event++);
    Cause cause = cause_make(kind, id);
    names_introduce(&schedule->names, cause, kind, about ? about : timeline->last_event, ctx);
    Description *description = names_description(&schedule->names, cause);
    if (description) {
        description->about = about;
        description->other = other;
    }
    return cause;
}

size_t schedule_pick(Schedule *schedule, const char *kind, Cause about, Cause other, size_t count)
{
    if (!schedule_is_steered(schedule))
        return 0;
    Choice choice;
    choice_begin(&choice, DEPARTURE_VALUE, schedule_aside(schedule, kind, about, other, NULL));
    for (; choice.count < count; choice.count++)
        choice.options[choice.count] = (Option){.value = (uint32_t)choice.count};
    return schedule_choose(schedule, &choice);
}

static void record_holds(Schedule *schedule, const Choice *choice, size_t chosen)
{
    Path *path = &schedule->path;
    path->passed_over_count = 0;
    for (const Option *option = choice->options; option < choice->options + chosen; option++) {
        TableEntry *entry = table_put(&path->held, option->cause);
        if (entry && !option->was_held) {
            entry->number = BYTES_COUNT(&path->departures, Departure);
            Departure hold = {.subject = option->cause,
                              .operation = option->sort == HAPPENING_STEP ? option->operation : option->cause,
                              .first_moment = (uint32_t)schedule->timeline.moments};
            bytes_append(&path->departures, &hold, sizeof hold);
        }
        path->departures.failed |= !entry;
        if (!path->departures.failed)
            path->passed_over[path->passed_over_count++] = (uint32_t)entry->number;
    }
    const Option *taken = &choice->options[chosen];
    happen(schedule, (Past){taken->cause, taken->sort, taken->subject != 0});
    count_use(schedule, taken->given);
    if (taken->sort != HAPPENING_STEP)
        schedule->timeline.last_chosen = taken->given;
}

static void record_value(Schedule *schedule, const Choice *choice, size_t chosen)
{
    Departure departure = {.subject = choice->subject, .kind = choice->kind, .value = choice->options[chosen].value};
    departure.first_moment = departure.last_moment = (uint32_t)schedule->timeline.moments;
    bytes_append(&schedule->path.departures, &departure, sizeof departure);
}

static void name_options(Schedule *schedule, Choice *choice)
{
    for (size_t i = 0; choice->kind == DEPARTURE_HOLD && i < choice->count; i++) {
        Option *option = &choice->options[i];
        option->given = option->cause;
        option->cause = name_for_next_use(schedule, option->given);
        option->was_held = table_find(&schedule->path.held, option->cause) != NULL;
    }
    if (choice->kind == DEPARTURE_VALUE) {
        Cause subject = choice->subject;
        choice->subject = name_for_next_use(schedule, subject);
        count_use(schedule, subject);
    }
}

static void add_to_trail(Schedule *schedule, const Choice *choice, size_t chosen)
{
    const Option *taken = &choice->options[chosen];
    Sighting sighting = {choice->subject, .choice = schedule->path.choices, .options = (uint8_t)choice->count,
                         .chosen = (uint8_t)chosen, .sight = SIGHT_VALUE};
    if (choice->kind == DEPARTURE_HOLD) {
        bool is_routine = taken->delays || cause_make("poll", taken->given) == taken->given;
        bool is_step = taken->operation != taken->given;
        sighting.operation = taken->operation;
        sighting.subject = (uint32_t)taken->subject;
        sighting.sight = is_step ? SIGHT_STEP : is_routine ? SIGHT_MOMENT : SIGHT_EVENT;
    }
    trail_add(&schedule->names.trail, sighting);
}

void schedule_fork(Schedule *schedule)
{
    if (schedule->steering.before_first_choice && !schedule->steering.forked) {
        schedule->steering.forked = true;
        schedule->steering.before_first_choice(schedule);
    }
}

size_t schedule_choose(Schedule *schedule, Choice *choice)
{
    assert(choice->count > 0 && choice->count <= MOST_OPTIONS);
    Steering *steering = &schedule->steering;
    Path *path = &schedule->path;
    if (choice->count > 1)
        schedule_fork(schedule);
    name_options(schedule, choice);
    size_t chosen = steering->strategy && choice->count > 1 ? steering->strategy(schedule, choice)
                                                            : plan_follow(&schedule->plan, choice);
    assert(chosen < choice->count);

    if (schedule->names.trail.is_kept)
        add_to_trail(schedule, choice, chosen);
    if (chosen > 0)
        bytes_append(&path->picks, &(Pick){path->choices, (uint32_t)chosen}, sizeof(Pick));
    path->choices += choice->count > 1;
    /* What a value in a range needs is for the caller to say. */
    if (chosen > 0 && !choice->is_range)
        findings_need(&schedule->findings, choice->options[chosen].need);
    if (choice->kind == DEPARTURE_HOLD)
        record_holds(schedule, choice, chosen);
    else if (chosen > 0)
        record_value(schedule, choice, chosen);
    return chosen;
}

void schedule_free(Schedule *schedule)
{
    plan_free(&schedule->plan);
    bytes_free(&schedule->path.departures);
    bytes_free(&schedule->path.picks);
    table_free(&schedule->path.held);
    table_free(&schedule->timeline.uses);
    bytes_free(&schedule->timeline.history);
    names_free(&schedule->names);
    findings_free(&schedule->findings);
}
