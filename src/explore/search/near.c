/* Looks for an old failure again, after the program has been changed to mend it. */
#include "explore/search/search.h"
#include "explore/token.h"

static bool fails(Search *search, const Departure *departures, size_t count)
{
    if (jobs_in_flight(search->jobs))
        return false;
    jobs_submit(search->jobs, &(Order){ORDER_PLAN, .payload = {departures, count * sizeof(Departure)}});
    const Result *result = search_await(search, search->jobs);
    return result && !search_is_void(result) && result->status != 0 && search_record(search, result, false);
}

bool search_near(Search *search)
{
    Token token;
    Bytes problem = {0};
    size_t count = token_read(search->options->near, &token, &search->names, &problem)
                       ? BYTES_COUNT(&token.departures, Departure)
                       : 0;
    Departure *departures = BYTES_ITEMS(&token.departures, Departure);
    bool found = count && fails(search, departures, count);
    for (size_t i = 0; i < count && !found; i++) {
        /* What it waited for may be gone, so it waits for as long as it can. */
        Departure kept = departures[i];
        departures[i].until = 0;
        found = fails(search, departures, count) || fails(search, &departures[i], 1);
        departures[i] = kept;
    }
    bytes_free(&token.departures);
    bytes_free(&problem);
    return found;
}
