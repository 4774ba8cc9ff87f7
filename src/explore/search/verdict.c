/* What one run's result means for the report. */
#include "explore/search/search.h"
#include "explore/token.h"

static FailureKind kind_of(const Result *result, bool hangs)
{
    if (!result->departures.length)
        return KIND_ALWAYS;
    const Departure *departures = result->departures.data;
    for (size_t i = 0; !hangs && i < SPAN_COUNT(result->departures, Departure); i++) {
        if (departures[i].kind == DEPARTURE_VALUE && faults_include(departures[i].subject))
            return KIND_FAULT;
    }
    if (result->facts.need == NEED_NETWORK)
        return KIND_NETWORK;
    return hangs ? KIND_HANG : result->facts.need == NEED_TIME ? KIND_SLOW : KIND_RACE;
}

void search_judge(const Search *search, const Result *result, Verdict *verdict)
{
    verdict->count = 0;
    verdict->is_news = false;
    const char *text = result->failures.data, *end = text + result->failures.length;
    for (bool more = result->status != 0; more && verdict->count < MOST_FAILURES;) {
        Span error = {text, result->failures.length ? strnlen(text, (size_t)(end - text)) : 0};
        more = result->failures.length && (text += error.length + 1) < end;
        bool hangs = !more && result->facts.hangs;
        Failure failure = {error, failure_group(result->status, error), kind_of(result, hangs)};
        bool is_known = result->departures.length && table_find(&search->default_failures, failure.group);
        /* A test that fails often leaves its server up, which is no failure of its own. */
        if ((is_known && verdict->count) || (hangs && verdict->is_news && !failure_test(error).length))
            continue;
        if (is_known)
            failure.kind = KIND_ALWAYS;
        else if (!verdict->is_news)
            verdict->count = 0;
        verdict->is_news |= !is_known;
        verdict->failures[verdict->count++] = failure;
    }
}

static void write_token(Search *search, const Result *result, Bytes *text)
{
    for (size_t at = 0; at < result->kinds.length; at += strlen((const char *)result->kinds.data + at) + 1)
        names_learn_kind(&search->names, (const char *)result->kinds.data + at);
    Token token = {.bounds = search->report->bounds};
    token.departures = (Bytes){(char *)result->departures.data, result->departures.length};
    snprintf(token.host, sizeof token.host, "%s", search->subject.runtime.host->name);
    /* These matter only to some runs. */
    if (result->end != END_LIMIT)
        token.bounds.callback_limit = DEFAULT_BOUNDS.callback_limit;
    if (!result->facts.has_workers)
        token.bounds.stops = STOPS_BY_TEXT;
    token.bounds.is_still = !result->facts.has_motion;
    token.bounds.is_flat = !host_runs_pages(search->subject.runtime.host);
    token.bounds.must_exit = result->facts.must_exit;
    token.bounds.must_finish = result->facts.must_finish;
    token.bounds.awaits = result->facts.awaits;
    text->length = 0;
    token_write(text, &token, &search->names);
}

bool search_is_void(const Result *result)
{
    return result->crash_signal || result->end == END_REFUSED || result->facts.blames_lack;
}

void search_explain_void(Search *search, const Result *result, Bytes *text)
{
    static const char prefix[] = "rondo: ";
    if (result->crash_signal) {
        bytes_format(text, "a run was ended by a signal (%s). If memory was not short, this is a bug in rondo",
                     strsignal(result->crash_signal));
        return;
    }
    if (result->end == END_REFUSED && result->refusal.length >= sizeof prefix)
        bytes_append(text, (const char *)result->refusal.data + strlen(prefix), result->refusal.length - sizeof prefix);
    else
        bytes_append(text, result->lack.data, result->lack.length);
    if (result->end != END_REFUSED && result->failures.length)
        bytes_format(text, "\nThe run then failed:\n%.2000s", (const char *)result->failures.data);
    while (text->length && (text->data[text->length - 1] == '.' || text->data[text->length - 1] == '\n'))
        text->length--;
    if (result->departures.length) {
        Bytes token = {0};
        write_token(search, result, &token);
        bytes_format(text, "\nIt happens in the order %s", bytes_text(&token));
        bytes_free(&token);
    }
}

static size_t count_reasons(Span reasons)
{
    size_t count = 0;
    for (size_t at = 0; at < reasons.length; at++)
        count += ((const char *)reasons.data)[at] == '\0';
    return count;
}

static void replace(Bytes *bytes, Span span)
{
    bytes->length = 0;
    bytes_append(bytes, span.data, span.length);
}

static Outcome *record(Search *search, const Result *result, const Failure *failure)
{
    Outcome *outcome = report_find_outcome(search->report, result, failure ? &failure->error : NULL);
    Outcome run = {
        .reasons.length = result->reasons.length,
        .need = result->facts.need,
        .delay = result->facts.delay,
        .departures =
            result->reasons.length ? count_reasons(result->reasons) : SPAN_COUNT(result->departures, Departure),
    };
    if (!outcome || !outcome_is_plainer(&run, outcome))
        return outcome;
    outcome->need = run.need;
    outcome->delay = run.delay;
    outcome->departures = run.departures;
    outcome->is_shrunk = run.reasons.length;
    write_token(search, result, &outcome->token);
    replace(&outcome->reasons, result->reasons);
    if (failure) {
        outcome->kind = failure->kind;
        replace(&outcome->error, failure->error);
    }
    return outcome;
}

bool search_record(Search *search, const Result *result, bool counts)
{
    Report *report = search->report;
    Verdict verdict;
    search_judge(search, result, &verdict);
    for (size_t i = 0; i < verdict.count || i == 0; i++) {
        Outcome *outcome = record(search, result, verdict.count ? &verdict.failures[i] : NULL);
        *(outcome ? &outcome->runs : &report->runs_not_kept) += counts;
        if (verdict.count && !result->departures.length)
            table_put(&search->default_failures, verdict.failures[i].group);
    }
    return verdict.is_news || (report->must_agree && result->output_hash != report_outcome(report, 0)->output_hash);
}
