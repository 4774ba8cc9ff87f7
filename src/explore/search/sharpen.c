/* Holding back any operation of a chain holds back all that follow, and the search tends to find the first. The one
 * that tells the user most is the last: it is the one that conflicts with what overtakes it. */
#include "explore/search/shrinker.h"

enum {
    MOST_HOLDS = 4,
    MOST_CANDIDATES = 48,
    /* If what overtakes the hold happens only then, as a timeout does, so many later operations are tried. */
    BLIND_CANDIDATES = 16,
};

/* A run's history, and one more than the place of each name in it. */
typedef struct History {
    Bytes items;
    Table places;
} History;

static void history_init(History *history, Span items)
{
    *history = (History){0};
    bytes_append(&history->items, items.data, items.length);
    for (size_t i = 0; i < BYTES_COUNT(&history->items, Past); i++) {
        TableEntry *entry = table_put(&history->places, BYTES_ITEMS(&history->items, Past)[i].cause);
        if (entry)
            entry->number = i + 1;
    }
}

static size_t history_count(const History *history)
{
    return BYTES_COUNT(&history->items, Past);
}

static const Past *history_at(const History *history, size_t index)
{
    return &BYTES_ITEMS(&history->items, Past)[index];
}

/* The count, if it never happened. */
static size_t history_find(const History *history, Cause cause)
{
    TableEntry *entry = table_find(&history->places, cause);
    return entry ? entry->number - 1 : history_count(history);
}

static void history_free(History *history)
{
    bytes_free(&history->items);
    table_free(&history->places);
}

/* An operation's steps and its callback count as one. */
static size_t weigh(Span span)
{
    const Departure *departures = span.data;
    size_t weight = 0;
    for (size_t i = 0; i < SPAN_COUNT(span, Departure); i++) {
        size_t first = 0;
        while (departures[first].operation != departures[i].operation)
            first++;
        weight += !departures[i].operation || first == i;
    }
    return weight;
}

static void start_trial_without(Shrinker *shrinker, Cause operation)
{
    shrinker->trial.length = 0;
    for (size_t i = 0; i < shrinker_count(shrinker); i++) {
        const Departure *departure = &BYTES_ITEMS(&shrinker->best, Departure)[i];
        if (departure->operation != operation)
            bytes_append(&shrinker->trial, departure, sizeof *departure);
    }
}

static const Departure *find_hold(const Shrinker *shrinker, Cause subject)
{
    for (size_t i = 0; i < shrinker_count(shrinker); i++) {
        if (BYTES_ITEMS(&shrinker->best, Departure)[i].subject == subject)
            return &BYTES_ITEMS(&shrinker->best, Departure)[i];
    }
    return NULL;
}

static bool try_in_place_of(Shrinker *shrinker, Cause operation, Departure hold)
{
    start_trial_without(shrinker, operation);
    bytes_append(&shrinker->trial, &hold, sizeof hold);
    const Result *result = shrinker_run(shrinker);
    return result && weigh(result->departures) <= weigh(span_of(&shrinker->best)) && shrinker_accept(shrinker, result);
}

/* Ends the hold, with its steps, at the first event that will do. */
static void shorten(Shrinker *shrinker, Departure hold)
{
    const Departure *taken = find_hold(shrinker, hold.subject);
    for (uint32_t low = taken ? taken->first_moment : 0, high = taken ? taken->last_moment : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        hold.until = shrinker_happened_at(shrinker, middle);
        if (!hold.until || !try_in_place_of(shrinker, hold.subject, hold))
            low = middle + 1;
        else if ((taken = find_hold(shrinker, hold.subject)))
            high = taken->last_moment < middle ? taken->last_moment : middle;
        else
            return;
    }
}

/* The last thing that came before this operation in the failing run, and not in the other; or 0. */
static Cause last_to_overtake(const History *failing, const History *passing, size_t index)
{
    for (size_t i = history_find(failing, history_at(passing, index)->cause); i-- > 0;) {
        const Past *past = history_at(failing, i);
        if (past->sort != HAPPENING_MOMENT && history_find(passing, past->cause) > index)
            return past->cause;
    }
    return 0;
}

static void move_downstream(Shrinker *shrinker, Cause operation, const History *failing, const History *passing)
{
    size_t first = history_find(passing, operation), last = first + BLIND_CANDIDATES;
    for (size_t i = 0; i < history_count(failing); i++) {
        size_t place = history_find(passing, history_at(failing, i)->cause);
        last = place > last && place < history_count(passing) ? place : last;
    }
    for (size_t index = last + 1, tried = 0; --index > first && tried < MOST_CANDIDATES;) {
        if (index >= history_count(passing) || history_at(passing, index)->sort != HAPPENING_DELIVERY)
            continue;
        Departure hold = {history_at(passing, index)->cause, last_to_overtake(failing, passing, index)};
        if (!hold.until || find_hold(shrinker, hold.subject))
            continue;
        tried++;
        bool fails = try_in_place_of(shrinker, operation, hold);
        hold.holds_steps = !fails && history_at(passing, index)->has_steps;
        if (fails || (hold.holds_steps && try_in_place_of(shrinker, operation, hold))) {
            shorten(shrinker, hold);
            shrinker_drop_departures(shrinker);
            return;
        }
    }
}

static void sharpen_hold(Shrinker *shrinker, Cause operation)
{
    start_trial_without(shrinker, operation);
    const Result *without = shrinker_run(shrinker);
    if (!without)
        return;
    History failing, passing;
    history_init(&failing, span_of(&shrinker->history));
    history_init(&passing, without->history);
    move_downstream(shrinker, operation, &failing, &passing);
    history_free(&failing);
    history_free(&passing);
}

void shrinker_sharpen(Shrinker *shrinker)
{
    Cause operations[MOST_HOLDS];
    size_t count = 0;
    for (size_t i = 0; i < shrinker_count(shrinker) && count < MOST_HOLDS; i++) {
        const Departure *departure = &BYTES_ITEMS(&shrinker->best, Departure)[i];
        if (departure->kind == DEPARTURE_HOLD && departure->subject == departure->operation)
            operations[count++] = departure->operation;
    }
    for (size_t i = 0; i < count; i++) {
        if (find_hold(shrinker, operations[i]))
            sharpen_hold(shrinker, operations[i]);
    }
}
