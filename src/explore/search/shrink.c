/* Cuts a failure down to the fewest and shortest departures that still cause it, and has them put in words. */
#include "explore/search/shrinker.h"
#include "explore/token.h"

enum { MOST_TRIALS = 1500, TIME_TO_DESCRIBE = 2000 };

static void replace(Bytes *bytes, Span span)
{
    bytes->length = 0;
    bytes_append(bytes, span.data, span.length);
}

static const Result *run_order(Shrinker *shrinker, OrderKind kind)
{
    Search *search = shrinker->search;
    if (jobs_in_flight(search->jobs) || shrinker->trials++ >= MOST_TRIALS)
        return NULL;
    jobs_submit(search->jobs, &(Order){kind, 0, span_of(&shrinker->trial), shrinker->ignores_parents});
    const Result *result = search_await(search, search->jobs);
    return result && !search_is_void(result) ? result : NULL;
}

const Result *shrinker_run(Shrinker *shrinker)
{
    return run_order(shrinker, ORDER_PLAN);
}

bool shrinker_accept(Shrinker *shrinker, const Result *result)
{
    Verdict verdict;
    search_judge(shrinker->search, result, &verdict);
    size_t index = 0;
    while (index < verdict.count && verdict.failures[index].group != shrinker->group)
        index++;
    const Outcome *outcome = shrinker->outcome;
    if (outcome && (result->output_hash != outcome->output_hash || result->status != outcome->status ||
                    result->end != outcome->end))
        return false;
    if ((index == verdict.count && (!outcome || outcome->failed)) || result->facts.need > shrinker->need)
        return false;
    if (!shrinker->ignores_parents)
        search_record(shrinker->search, result, false);
    replace(&shrinker->picks, result->picks);
    replace(&shrinker->best, result->departures);
    replace(&shrinker->history, result->history);
    shrinker->first_moment = result->first_moment;
    shrinker->need = result->facts.need;
    return true;
}

static bool try_order(Shrinker *shrinker, OrderKind kind, size_t most)
{
    const Result *result = run_order(shrinker, kind);
    return result && SPAN_COUNT(result->departures, Departure) <= most && shrinker_accept(shrinker, result);
}

static bool try_plan(Shrinker *shrinker, size_t most)
{
    return try_order(shrinker, ORDER_PLAN, most);
}

static Departure *start_trial(Shrinker *shrinker, size_t without, size_t count)
{
    replace(&shrinker->trial, span_of(&shrinker->best));
    Departure *departures = BYTES_ITEMS(&shrinker->trial, Departure);
    count = without + count < shrinker_count(shrinker) ? count : shrinker_count(shrinker) - without;
    if (count)
        memmove(departures + without, departures + without + count,
                (shrinker_count(shrinker) - without - count) * sizeof(Departure));
    shrinker->trial.length -= count * sizeof(Departure);
    return departures;
}

/* Delta debugging: leaves out ever smaller stretches. */
bool shrinker_drop_departures(Shrinker *shrinker)
{
    size_t before = shrinker_count(shrinker);
    for (size_t stretch = (before + 1) / 2; stretch > 0; stretch = stretch > 1 ? (stretch + 1) / 2 : 0) {
        for (size_t at = 0; at < shrinker_count(shrinker);) {
            start_trial(shrinker, at, stretch);
            at += try_plan(shrinker, shrinker_count(shrinker) - 1) ? 0 : stretch;
        }
    }
    return shrinker_count(shrinker) < before;
}

Cause shrinker_happened_at(const Shrinker *shrinker, uint64_t moment)
{
    uint64_t index = moment - shrinker->first_moment;
    return index < BYTES_COUNT(&shrinker->history, Past) ? BYTES_ITEMS(&shrinker->history, Past)[index].cause : 0;
}

/* Ends a hold as early as can be, so that it names the event that matters and not a bystander. */
static bool shorten_hold(Shrinker *shrinker, size_t index)
{
    const Departure first = BYTES_ITEMS(&shrinker->best, Departure)[index];
    bool shortened = false;
    for (uint32_t low = first.first_moment, high = first.last_moment; first.kind == DEPARTURE_HOLD && low < high;) {
        uint32_t middle = low + (high - low) / 2;
        Cause until = shrinker_happened_at(shrinker, middle);
        start_trial(shrinker, 0, 0)[index].until = until;
        if (!until || !try_plan(shrinker, shrinker_count(shrinker))) {
            low = middle + 1;
            continue;
        }
        shortened = true;
        const Departure *now = &BYTES_ITEMS(&shrinker->best, Departure)[index];
        if (index >= shrinker_count(shrinker) || now->subject != first.subject)
            break;
        high = now->last_moment < middle ? now->last_moment : middle;
    }
    return shortened;
}

/* Finds the least time that will do. */
static void shorten_delay(Shrinker *shrinker, size_t index)
{
    const Departure first = BYTES_ITEMS(&shrinker->best, Departure)[index];
    for (uint32_t low = 1, high = first.value; first.kind == DEPARTURE_CLOCK && low < high;) {
        uint32_t middle = low + (high - low) / 2;
        start_trial(shrinker, 0, 0)[index].value = middle;
        if (!try_plan(shrinker, shrinker_count(shrinker)))
            low = middle + 1;
        else if (index < shrinker_count(shrinker) &&
                 BYTES_ITEMS(&shrinker->best, Departure)[index].subject == first.subject)
            high = middle;
        else
            return;
    }
}

static bool read_departures(Search *search, const Outcome *outcome, Bytes *departures)
{
    Token token;
    Bytes text = {0}, problem = {0};
    bytes_append(&text, outcome->token.data, outcome->token.length);
    bool read = token_read(bytes_text(&text), &token, &search->names, &problem);
    *departures = token.departures;
    bytes_free(&text);
    bytes_free(&problem);
    return read;
}

static bool shrink_best(Shrinker *shrinker)
{
    start_trial(shrinker, 0, 0);
    if (!try_plan(shrinker, shrinker_count(shrinker)))
        return false;
    /* A shorter hold no longer leans on bystanders, whose own departures can then go. */
    for (bool progress = true; progress;) {
        shrinker_drop_departures(shrinker);
        progress = false;
        for (size_t i = 0; i < shrinker_count(shrinker); i++)
            progress |= shorten_hold(shrinker, i);
        progress = progress && shrinker_drop_departures(shrinker);
    }
    return true;
}

/* Runs the best order again under the other way of naming. */
static bool rename_best(Shrinker *shrinker)
{
    replace(&shrinker->trial, span_of(&shrinker->picks));
    shrinker->ignores_parents = !shrinker->ignores_parents;
    return try_order(shrinker, ORDER_PICKS, MOST_DEPARTURES);
}

static void shrinker_free(Shrinker *shrinker)
{
    Bytes *lists[] = {&shrinker->best, &shrinker->history, &shrinker->picks, &shrinker->trial};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        bytes_free(lists[i]);
}

/* Replaces `departures` with the plainest that were found. */
static void shrink(Search *search, const Outcome *outcome, Bytes *departures)
{
    Shrinker shrinker = {search, failure_group(outcome->status, span_of(&outcome->error)), outcome->need};
    replace(&shrinker.best, span_of(departures));
    if (shrink_best(&shrinker)) {
        replace(departures, span_of(&shrinker.best));
        Need need = shrinker.need;
        /* What is left may matter only because it decides the parents, and so the names, of the operations that do. */
        bool is_shorter = shrinker_count(&shrinker) > 1 && rename_best(&shrinker) && shrink_best(&shrinker) &&
                          shrinker.best.length < departures->length && rename_best(&shrinker) &&
                          shrinker.best.length < departures->length;
        shrinker.ignores_parents = false;
        shrinker.need = is_shorter ? shrinker.need : need;
        replace(&shrinker.trial, span_of(is_shorter ? &shrinker.best : departures));
        if (try_plan(&shrinker, MOST_DEPARTURES)) {
            shrinker_sharpen(&shrinker);
            for (size_t i = 0; i < shrinker_count(&shrinker); i++)
                shorten_hold(&shrinker, i);
            for (size_t i = 0; i < shrinker_count(&shrinker); i++)
                shorten_delay(&shrinker, i);
            replace(departures, span_of(&shrinker.best));
        }
    }
    shrinker_free(&shrinker);
}

/* Places cost time to note, so a job of their own runs the few orders that need them. */
static void describe(Search *search, Jobs **describer, const Bytes *departures)
{
    if (!departures->length || (!*describer && !(*describer = jobs_start(&search->subject, 1, true))) ||
        jobs_in_flight(*describer))
        return;
    jobs_submit(*describer, &(Order){ORDER_PLAN, .payload = span_of(departures)});
    /* Shrinking may have used up the time, and is of little use without words. */
    int64_t deadline = search->deadline;
    search->deadline = deadline == NEVER ? NEVER : deadline + TIME_TO_DESCRIBE;
    const Result *result = search_await(search, *describer);
    search->deadline = deadline;
    if (result && !search_is_void(result))
        search_record(search, result, false);
}

static void explain(Search *search, bool of_failures)
{
    Report *report = search->report;
    report_elect_leaders(report);
    Bytes shown = {0}; /* Of indices, since shrinking may add outcomes. */
    for (size_t i = 0, passing = 0; i < report_count(report); i++) {
        const Outcome *outcome = report_outcome(report, i);
        bool is_shown =
            of_failures ? report_leads_group(report, outcome) : !outcome->failed && passing++ < MOST_SHOWN_OUTPUTS;
        if (is_shown && outcome->departures && !outcome->is_shrunk)
            bytes_append(&shown, &i, sizeof i);
    }
    if (of_failures && shown.length)
        search_clear(search);

    Jobs *describer = NULL;
    for (size_t i = 0; i < BYTES_COUNT(&shown, size_t); i++) {
        const Outcome *outcome = report_outcome(report, BYTES_ITEMS(&shown, size_t)[i]);
        Bytes departures;
        if (read_departures(search, outcome, &departures)) {
            /* Each trial of a run that never ends would take as long as its limit. */
            if (outcome->failed && outcome->end != END_STUCK)
                shrink(search, outcome, &departures);
            describe(search, &describer, &departures);
        }
        bytes_free(&departures);
    }
    if (describer)
        jobs_stop(describer);
    bytes_free(&shown);
    report_elect_leaders(report);
}

void search_make_plain(Search *search)
{
    for (size_t i = 0; i < search->options->plain_outcomes && i < report_count(search->report); i++) {
        Outcome outcome = *report_outcome(search->report, i); /* A copy, since the report may grow. */
        Shrinker shrinker = {search, failure_group(outcome.status, span_of(&outcome.error)), outcome.need, &outcome};
        if (outcome.departures > 1 && !outcome.is_shrunk && outcome.end != END_STUCK && search_clear(search) &&
            read_departures(search, &outcome, &shrinker.best))
            shrink_best(&shrinker);
        shrinker_free(&shrinker);
    }
}

void search_explain_failures(Search *search)
{
    explain(search, true);
}

void search_explain_outputs(Search *search)
{
    jobs_cancel(search->jobs);
    explain(search, false);
}
