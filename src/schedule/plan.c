#include "schedule/plan.h"

#include <assert.h>

bool plan_set(Plan *plan, const Departure *departures, size_t count)
{
    assert(plan->departures.length == 0);
    for (size_t i = 0; i < count; i++) {
        TableEntry *entry = table_put(&plan->pending, departures[i].subject);
        if (!entry || (departures[i].until && !table_put(&plan->awaited, departures[i].until)))
            return false;
        entry->number = i;
    }
    return bytes_append(&plan->departures, departures, count * sizeof(Departure));
}

void plan_note_happening(Plan *plan, Cause cause)
{
    TableEntry *awaited = table_find(&plan->awaited, cause);
    if (awaited)
        awaited->number = true;
}

static const Departure *pending_for(const Plan *plan, Cause subject)
{
    TableEntry *entry = table_find(&plan->pending, subject);
    return entry ? &BYTES_ITEMS(&plan->departures, Departure)[entry->number] : NULL;
}

static bool is_in_force(const Plan *plan, const Departure *hold)
{
    return hold && !(hold->until && table_find(&plan->awaited, hold->until)->number);
}

static bool is_held(const Plan *plan, const Option *option)
{
    const Departure *whole = option->sort == HAPPENING_STEP ? pending_for(plan, option->operation) : NULL;
    return is_in_force(plan, pending_for(plan, option->cause)) ||
           (whole && whole->holds_steps && is_in_force(plan, whole));
}

static void settle(Plan *plan, Cause subject, bool followed)
{
    TableEntry *entry = table_find(&plan->pending, subject);
    if (!entry)
        return;
    if (!followed && !plan->misfit)
        plan->misfit = entry->number + 1;
    table_remove(&plan->pending, subject);
}

/* If all are held, nothing else can run, and the first goes after all. */
static size_t follow_holds(Plan *plan, const Choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (!is_held(plan, &choice->options[i])) {
            settle(plan, choice->options[i].cause, true);
            return i;
        }
    }
    const Departure *first = pending_for(plan, choice->options[0].cause);
    settle(plan, choice->options[0].cause, first && !first->until);
    return 0;
}

static size_t follow_value(Plan *plan, Choice *choice)
{
    const Departure *departure = pending_for(plan, choice->subject);
    if (!departure)
        return 0;
    size_t index = 0, last = choice->count - 1;
    while (index <= last && choice->options[index].value != departure->value)
        index++;
    if (index > last && choice->is_range && departure->value < choice->options[last].value)
        choice->options[index = last].value = departure->value;
    settle(plan, choice->subject, index <= last);
    return index <= last ? index : 0;
}

size_t plan_follow(Plan *plan, Choice *choice)
{
    if (!plan->pending.count)
        return 0;
    return choice->kind == DEPARTURE_HOLD ? follow_holds(plan, choice) : follow_value(plan, choice);
}

void plan_free(Plan *plan)
{
    bytes_free(&plan->departures);
    table_free(&plan->pending);
    table_free(&plan->awaited);
}
