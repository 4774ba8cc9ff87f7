/* Cuts a failure down to the fewest and shortest departures that still cause it, and has them put in words. */
#include "explore/search/search.h"
#include "explore/token.h"

enum { MOST_TRIALS = 1500 };

typedef struct Shrinker {
    Search *search;
    uint64_t group;
    Bytes best;           /* Of Departure, as the last run that failed took them. */
    Bytes history, picks; /* Of that run, if it followed a plan. */
    bool ignores_parents;
    uint64_t first_moment;
    Bytes trial;
    int trials;
} Shrinker;

static size_t best_count(const Shrinker *shrinker)
{
    return BYTES_COUNT(&shrinker->best, Departure);
}

static void replace(Bytes *bytes, Span span)
{
    bytes->length = 0;
    bytes_append(bytes, span.data, span.length);
}

/* Runs the trial. If it fails in the same way with at most `most` departures, it becomes the best. */
static bool try_order(Shrinker *shrinker, OrderKind kind, size_t most)
{
    Search *search = shrinker->search;
    if (jobs_in_flight(search->jobs) || shrinker->trials++ >= MOST_TRIALS)
        return false;
    jobs_submit(search->jobs, &(Order){kind, 0, span_of(&shrinker->trial), shrinker->ignores_parents});
    const Result *reported = search_await(search, search->jobs);
    if (!reported || reported->crash_signal || reported->end == END_REFUSED)
        return false;
    Result result = *reported;
    if (!search_judge(search, &result) || failure_group(result.end, result.status, result.failure) != shrinker->group ||
        SPAN_COUNT(result.departures, Departure) > most)
        return false;
    if (!shrinker->ignores_parents)
        search_record(search, reported);
    replace(&shrinker->picks, result.picks);
    replace(&shrinker->best, result.departures);
    replace(&shrinker->history, result.history);
    shrinker->first_moment = result.first_moment;
    return true;
}

static bool try_plan(Shrinker *shrinker, size_t most)
{
    return try_order(shrinker, ORDER_PLAN, most);
}

static Departure *start_trial(Shrinker *shrinker, size_t without, size_t count)
{
    replace(&shrinker->trial, span_of(&shrinker->best));
    Departure *departures = BYTES_ITEMS(&shrinker->trial, Departure);
    count = without + count < best_count(shrinker) ? count : best_count(shrinker) - without;
    memmove(departures + without, departures + without + count,
            (best_count(shrinker) - without - count) * sizeof(Departure));
    shrinker->trial.length -= count * sizeof(Departure);
    return departures;
}

/* Delta debugging: leaves out ever smaller stretches. */
static bool drop_departures(Shrinker *shrinker)
{
    size_t before = best_count(shrinker);
    for (size_t stretch = (before + 1) / 2; stretch > 0; stretch = stretch > 1 ? (stretch + 1) / 2 : 0) {
        for (size_t at = 0; at < best_count(shrinker);) {
            start_trial(shrinker, at, stretch);
            at += try_plan(shrinker, best_count(shrinker) - 1) ? 0 : stretch;
        }
    }
    return best_count(shrinker) < before;
}

static Cause happened_at(const Shrinker *shrinker, uint64_t moment)
{
    uint64_t index = moment - shrinker->first_moment;
    return index < BYTES_COUNT(&shrinker->history, Cause) ? BYTES_ITEMS(&shrinker->history, Cause)[index] : 0;
}

/* Ends a hold as early as can be, so that it names the event that matters and not a bystander. */
static bool shorten_hold(Shrinker *shrinker, size_t index)
{
    const Departure first = BYTES_ITEMS(&shrinker->best, Departure)[index];
    bool shortened = false;
    for (uint32_t low = first.first_moment, high = first.last_moment; first.kind == DEPARTURE_HOLD && low < high;) {
        uint32_t middle = low + (high - low) / 2;
        Cause until = happened_at(shrinker, middle);
        start_trial(shrinker, 0, 0)[index].until = until;
        if (!until || !try_plan(shrinker, best_count(shrinker))) {
            low = middle + 1;
            continue;
        }
        shortened = true;
        const Departure *now = &BYTES_ITEMS(&shrinker->best, Departure)[index];
        if (index >= best_count(shrinker) || now->subject != first.subject)
            break;
        high = now->last_moment < middle ? now->last_moment : middle;
    }
    return shortened;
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
    if (!try_plan(shrinker, best_count(shrinker)))
        return false;
    /* A shorter hold no longer leans on bystanders, whose own departures can then go. */
    for (bool progress = true; progress;) {
        drop_departures(shrinker);
        progress = false;
        for (size_t i = 0; i < best_count(shrinker); i++)
            progress |= shorten_hold(shrinker, i);
        progress = progress && drop_departures(shrinker);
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

/* Replaces `departures` with the fewest that were found. */
static void shrink(Search *search, const Outcome *outcome, Bytes *departures)
{
    Shrinker shrinker = {search, failure_group(outcome->end, outcome->status, span_of(&outcome->error)), *departures};
    bool has_shrunk = shrink_best(&shrinker);
    *departures = (Bytes){0};
    replace(departures, span_of(&shrinker.best));
    /* What is left may matter only because it decides the parents, and so the names, of the operations that do. */
    if (has_shrunk && best_count(&shrinker) > 1 && rename_best(&shrinker) && shrink_best(&shrinker) &&
        shrinker.best.length < departures->length && rename_best(&shrinker) &&
        shrinker.best.length < departures->length)
        replace(departures, span_of(&shrinker.best));
    Bytes *lists[] = {&shrinker.best, &shrinker.history, &shrinker.picks, &shrinker.trial};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        bytes_free(lists[i]);
}

/* Places cost time to note, so a job of their own runs the few orders that need them. */
static void describe(Search *search, Jobs **describer, const Bytes *departures)
{
    if (!departures->length || (!*describer && !(*describer = jobs_start(&search->options->subject, 1, true))) ||
        jobs_in_flight(*describer))
        return;
    jobs_submit(*describer, &(Order){ORDER_PLAN, .payload = span_of(departures)});
    const Result *result = search_await(search, *describer);
    if (result && !result->crash_signal && result->end != END_REFUSED)
        search_record(search, result);
}

void search_explain(Search *search)
{
    Report *report = search->report;
    report_elect_leaders(report);
    Bytes shown = {0}; /* Of indices, since shrinking may add outcomes. */
    bool explains_outputs =
        search->options->explains_outputs && (report->stop != STOP_FAILURE || !report->failures.count);
    for (size_t i = 0, passing = 0; i < report_count(report); i++) {
        const Outcome *outcome = report_outcome(report, i);
        bool is_shown =
            outcome->failed ? report_leads_group(report, outcome) : explains_outputs && passing++ < MOST_SHOWN_OUTPUTS;
        if (is_shown && outcome->departures)
            bytes_append(&shown, &i, sizeof i);
    }

    jobs_cancel(search->jobs);
    while (shown.length && report->failures.count && jobs_in_flight(search->jobs) &&
           search_await(search, search->jobs)) {
    }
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
