#include "schedule/explain.h"

#include <limits.h>
#include <unistd.h>

static bool is_kind(const Schedule *schedule, Cause cause, const char *kind)
{
    return strcmp(schedule_kind(schedule, cause), kind) == 0;
}

static const char *shorten(const char *place)
{
    char folder[PATH_MAX];
    if (strncmp(place, "file://", strlen("file://")) == 0)
        place += strlen("file://");
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    return length && strncmp(place, folder, length) == 0 && place[length] == '/' ? place + length + 1 : place;
}

static void append_place(Bytes *text, const Schedule *schedule, Cause cause)
{
    const Description *description = schedule_description(schedule, cause);
    if (description && description->place)
        bytes_format(text, " (%s)", shorten(description->place));
}

static void append_name(Bytes *text, const Schedule *schedule, Cause cause)
{
    const Description *description = schedule_description(schedule, cause);
    if (description && description->aspect)
        bytes_format(text, "%s ", description->aspect);
    bytes_append_text(text, is_kind(schedule, cause, "call")     ? "a synchronous call"
                            : is_kind(schedule, cause, "thread") ? "a thread"
                                                                 : schedule_kind(schedule, cause));
    if (description && description->detail)
        bytes_format(text, " of %s", description->detail);
    append_place(text, schedule, cause);
}

static void explain_hold(Bytes *text, const Schedule *schedule, const Departure *hold)
{
    if (hold->until && (is_kind(schedule, hold->subject, "poll") || is_kind(schedule, hold->subject, "wait"))) {
        append_name(text, schedule, hold->until);
        bytes_append_text(text, is_kind(schedule, hold->subject, "poll") ? " came before the loop left its poll phase"
                                                                         : " came early");
        return;
    }
    append_name(text, schedule, hold->subject);
    if (!hold->until) {
        bytes_append_text(text, " waited until nothing else could run");
    } else if (is_kind(schedule, hold->until, "poll")) {
        bytes_append_text(text, " waited for a later turn of the loop");
    } else if (is_kind(schedule, hold->until, "wait")) {
        bytes_append_text(text, " waited until the next timer was due");
    } else {
        const Description *until = schedule_description(schedule, hold->until);
        bytes_append_text(text, " waited until ");
        append_name(text, schedule, hold->until);
        bytes_append_text(text, until && until->aspect ? " had happened" : " had run");
    }
}

void explain_departure(Bytes *text, const Schedule *schedule, const Departure *departure)
{
    if (departure->kind == DEPARTURE_HOLD) {
        explain_hold(text, schedule, departure);
    } else if (departure->kind == DEPARTURE_CUT) {
        bytes_append_text(text, "a read");
        append_place(text, schedule, departure->subject);
        bytes_format(text, " got only the first %u bytes", departure->value);
    } else if (departure->value == 0) {
        bytes_append_text(text, "the loop's first turn began before the 1 ms timers were due");
    } else if (is_kind(schedule, departure->subject, "start")) {
        bytes_format(text, "%u ms passed just before a timer", departure->value);
        append_place(text, schedule, departure->subject);
        bytes_append_text(text, " was started");
    } else {
        bytes_format(text, "%u ms passed just before the loop looked at its timers", departure->value);
    }
}

void explain_misfit(Bytes *text, const Schedule *schedule, const Departure *departure)
{
    const Departure *plan = BYTES_ITEMS(&schedule->plan, Departure);
    bytes_format(text, "departure %zu of %zu, \"", (size_t)(departure - plan) + 1,
                 BYTES_COUNT(&schedule->plan, Departure));
    explain_departure(text, schedule, departure);
    bool came_up =
        !table_find(&schedule->planned, departure->subject) || table_find(&schedule->held, departure->subject);
    if (!came_up)
        bytes_format(text, "\": this run never came to that %s",
                     departure->kind == DEPARTURE_CLOCK ? "reading of the clock"
                                                        : schedule_kind(schedule, departure->subject));
    else if (departure->kind == DEPARTURE_HOLD)
        bytes_format(text, "\": that %s did not come first", schedule_kind(schedule, departure->until));
    else
        bytes_append_text(text, "\": that is no longer possible there");
}
