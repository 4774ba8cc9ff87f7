#include "schedule/explain.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/list.h"

static bool is_kind(const Names *names, Cause cause, const char *kind)
{
    return strcmp(names_kind(names, cause), kind) == 0;
}

void explain_place(Bytes *text, const char *place)
{
    bool is_url = strncmp(place, "file://", strlen("file://")) == 0;
    Bytes path = {0};
    for (const char *at = is_url ? place + strlen("file://") : place; *at; at++) {
        char byte = *at;
        is_url &= byte != ' ';
        if (is_url && byte == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        bytes_append(&path, &byte, 1);
    }
    char folder[PATH_MAX];
    const char *whole = bytes_text(&path);
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    bool is_inside = length && strncmp(whole, folder, length) == 0 && whole[length] == '/';
    bytes_append_text(text, is_inside ? whole + length + 1 : whole);
    bytes_free(&path);
}

static const Description *description_of(const Names *names, Cause cause)
{
    static const Description nothing;
    const Description *description = names_description(names, cause);
    return description ? description : &nothing;
}

static void append_place(Bytes *text, const Description *description)
{
    if (description->process)
        bytes_format(text, " in %s", description->process);
    if (!description->place)
        return;
    bytes_append_text(text, description->is_descendant ? " (from " : " (");
    explain_place(text, description->place);
    if (description->package)
        bytes_format(text, ", through %s", description->package);
    bytes_append_text(text, ")");
}

static const char *title_of(const Names *names, Cause cause)
{
    static const char *const titles[][2] = {
        {"call", "a synchronous call"}, {"thread", "a thread"},      {"key", "the next key"},
        {"input", "the user's input"},  {"frame", "the next frame"}, {"idle", "an idle period"},
        {"exit", "a worker's exit"},
    };
    const char *title = description_of(names, cause)->title, *kind = names_kind(names, cause);
    for (size_t i = 0; !title && i < COUNT_OF(titles); i++)
        title = strcmp(kind, titles[i][0]) == 0 ? titles[i][1] : NULL;
    return title ? title : kind;
}

/* A step stands for its operation. */
static Cause operation_of(const Names *names, Cause cause)
{
    Cause about = description_of(names, cause)->about;
    return about ? about : cause;
}

typedef struct Teller {
    const Schedule *schedule;
    const Names *names;
    bool numbers_all; /* Operations that look alike are numbered, even if they are not in one sentence. */
} Teller;

/* Texts that are equal are one pointer. */
static bool look_alike(const Names *names, Cause first, Cause second)
{
    const Description *one = description_of(names, first), *other = description_of(names, second);
    return first >> CAUSE_ID_BITS == second >> CAUSE_ID_BITS && one->title == other->title &&
           one->operand == other->operand && one->place == other->place && one->process == other->process &&
           !one->about == !other->about;
}

/* Its place, from 1, among those that look like it; 0 if there is no other. */
static size_t number_of(const Teller *teller, Cause cause)
{
    const Table *lists[] = {&teller->schedule->timeline.uses, &teller->schedule->path.held};
    uint64_t serial = description_of(teller->names, cause)->serial;
    Table seen = {0};
    size_t number = 1;
    for (size_t list = 0; serial && list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->capacity; i++) {
            Cause other = lists[list]->entries[i].key;
            uint64_t other_serial = description_of(teller->names, other)->serial;
            if (other_serial && other_serial != serial && look_alike(teller->names, cause, other) &&
                !table_find(&seen, other_serial) && table_put(&seen, other_serial))
                number += other_serial < serial;
        }
    }
    number = seen.count ? number : 0;
    table_free(&seen);
    return number;
}

static void append_name(Bytes *text, const Names *names, Cause cause, bool shows_path, size_t number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    const Description *description = description_of(names, cause);
    const char *title = title_of(names, cause);
    if (number) {
        bytes_format(text, "the %zu%s ", number, endings[number % 10 < 4 && number / 10 % 10 != 1 ? number % 10 : 0]);
        title += strncmp(title, "the ", 4) == 0 ? 4 : strncmp(title, "a ", 2) == 0 ? 2 : 0;
    }
    bytes_append_text(text, title);
    if (shows_path) {
        bytes_append_text(text, " of ");
        explain_place(text, description->path);
    } else if (description->operand) {
        bytes_format(text, " %s", description->operand);
    }
    append_place(text, description);
}

void explain_operation(Bytes *text, const Names *names, Cause cause)
{
    append_name(text, names, cause, false, 0);
}

static void append_one(Bytes *text, const Teller *teller, Cause cause)
{
    append_name(text, teller->names, cause, false, teller->numbers_all ? number_of(teller, cause) : 0);
}

/* Both names, in such a way that they can be told apart. */
static void append_pair(Bytes *text, const Teller *teller, Cause first, const char *between, Cause second)
{
    const Names *names = teller->names;
    const Description *one = description_of(names, first), *other = description_of(names, second);
    bool shows_paths = one->path && other->path && one->path != other->path && one->operand == other->operand;
    bool numbers = teller->numbers_all || (!shows_paths && look_alike(names, first, second));
    size_t number = numbers ? number_of(teller, first) : 0;
    /* The second may never have come up, and then the first has not counted it. */
    if (numbers && !number && look_alike(names, first, second))
        number = one->serial < other->serial ? 1 : 2;
    append_name(text, names, first, shows_paths, number);
    bytes_append_text(text, between);
    append_name(text, names, second, shows_paths, numbers ? number_of(teller, second) : 0);
}

static void explain_hold(Bytes *text, const Teller *teller, const Departure *hold)
{
    const Names *names = teller->names;
    Cause subject = operation_of(names, hold->subject), until = operation_of(names, hold->until);
    bool is_input = until && (is_kind(names, until, "input") || is_kind(names, until, "key"));
    Cause overtaken = is_kind(names, subject, "wait") ? description_of(names, subject)->other : subject;
    if (is_input && overtaken) {
        append_pair(text, teller, until, " came before ", overtaken);
    } else if (is_input) {
        append_one(text, teller, until);
        bytes_append_text(text, " came before the next timer or frame was due");
    } else if (until && (is_kind(names, subject, "poll") || is_kind(names, subject, "wait"))) {
        append_one(text, teller, until);
        bytes_append_text(text, is_kind(names, subject, "poll") ? " came before the loop left its poll phase"
                                                                : " came early");
    } else if (!until || is_kind(names, until, "poll") || is_kind(names, until, "wait")) {
        append_one(text, teller, subject);
        bytes_append_text(text, !until                          ? " waited until nothing else could run"
                                : is_kind(names, until, "poll") ? " waited for a later turn of the loop"
                                                                : " waited until the next timer was due");
    } else if (subject != hold->subject) {
        append_pair(text, teller, subject, " took effect only after ", until);
        bytes_append_text(text, until == hold->until ? " had run" : " had");
    } else {
        append_pair(text, teller, subject, " waited until ", until);
        bytes_append_text(text, until == hold->until ? " had run" : " had taken effect");
    }
}

static void explain_time(Bytes *text, const Teller *teller, const Departure *departure)
{
    const Names *names = teller->names;
    const Description *moment = description_of(names, departure->subject);
    if (departure->value == 0) {
        bytes_append_text(text, "the loop's first turn began before the 1 ms timers were due");
        return;
    }
    if (is_kind(names, departure->subject, "late")) {
        bytes_format(text, "the answer to %s", moment->title ? moment->title : "a request");
        append_place(text, moment);
        bytes_format(text, " came %u ms late", departure->value);
        return;
    }
    if (moment->other) {
        append_one(text, teller, moment->other);
        bytes_format(text, " took %u ms, which had passed when ", departure->value);
    } else if (is_kind(names, departure->subject, "stall")) {
        bytes_format(text, "%s stood still for %u ms just before ", moment->operand ? moment->operand : "the program",
                     departure->value);
    } else {
        bytes_format(text, "%u ms passed just before ", departure->value);
    }
    if (moment->title) {
        bytes_append_text(text, moment->title);
        append_place(text, moment);
    } else if (is_kind(names, departure->subject, "start")) {
        bytes_append_text(text, "a timer");
        append_place(text, moment);
        bytes_append_text(text, " was started");
    } else {
        bytes_append_text(text, "the loop looked at its timers");
    }
}

static void explain_value(Bytes *text, const Teller *teller, const Departure *departure)
{
    const Names *names = teller->names;
    /* The kind of an aside, and the words after its operation and after the other one. */
    static const char *const asides[][3] = {
        {"changed", " took its buffer only after the program had changed it"},
        {"filled", " had filled its buffer before that was changed"},
        {"shared", " had its buffer filled again, before its callback, by ", ""},
        {"overtaken", " was overtaken by ", ""},
        {"merged", " was merged with one that was still pending"},
        {"landed", " got a step further before its process was killed"},
        {"delayed", " settled only in a later callback"},
    };
    const Description *aside = description_of(names, departure->subject);
    for (size_t i = 0; i < COUNT_OF(asides); i++) {
        if (!is_kind(names, departure->subject, asides[i][0]))
            continue;
        if (asides[i][2]) {
            append_pair(text, teller, aside->about, asides[i][1], aside->other);
        } else {
            append_one(text, teller, aside->about);
            bytes_append_text(text, asides[i][1]);
        }
        return;
    }
    const char *kind = names_kind(names, departure->subject);
    if (is_kind(names, departure->subject, "chosen")) {
        append_one(text, teller, aside->about);
        bytes_format(text, " returned %u", departure->value);
        return;
    }
    /* A fault is named by its code. */
    if (*kind == 'E') {
        append_one(text, teller, aside->about);
        bytes_format(text,
                     departure->value > 1 ? " wrote half of its bytes, and the next write failed with %s"
                                          : " failed with %s",
                     kind);
        return;
    }
    bytes_append_text(text, "a read of ");
    append_one(text, teller, aside->about ? aside->about : departure->subject);
    bytes_format(text, " got only the first %u byte%s", departure->value, departure->value == 1 ? "" : "s");
}

static void tell(Bytes *text, const Teller *teller, const Departure *departure)
{
    if (departure->kind == DEPARTURE_HOLD)
        explain_hold(text, teller, departure);
    else if (departure->kind == DEPARTURE_CLOCK)
        explain_time(text, teller, departure);
    else
        explain_value(text, teller, departure);
}

void explain_departure(Bytes *text, const Schedule *schedule, const Departure *departure)
{
    tell(text, &(Teller){schedule, &schedule->names}, departure);
}

/* Whether this holds a step, and another departure says all that it would. */
static bool is_implied(const Schedule *schedule, const Departure *hold)
{
    const Departure *all = BYTES_ITEMS(&schedule->path.departures, Departure);
    for (size_t i = 0; hold->subject != hold->operation && i < BYTES_COUNT(&schedule->path.departures, Departure);
         i++) {
        bool is_same_pair = all[i].operation == hold->operation &&
                            operation_of(&schedule->names, all[i].until) == operation_of(&schedule->names, hold->until);
        if (is_same_pair && (all[i].subject == all[i].operation || &all[i] < hold))
            return true;
    }
    return false;
}

/* Returns whether two of the sentences would be the same. */
static bool tell_path(Bytes *sentences, const Teller *teller)
{
    const Bytes *departures = &teller->schedule->path.departures;
    Table said = {0};
    bool repeats = false;
    sentences->length = 0;
    for (size_t i = 0; i < BYTES_COUNT(departures, Departure); i++) {
        const Departure *departure = &BYTES_ITEMS(departures, Departure)[i];
        if (departure->kind == DEPARTURE_HOLD && is_implied(teller->schedule, departure))
            continue;
        size_t start = sentences->length;
        tell(sentences, teller, departure);
        TableEntry *times = table_put(&said, hash_text(bytes_text(sentences) + (sentences->failed ? 0 : start)) | 1);
        if (times && times->number++) {
            bytes_format(sentences, ", once more (%llu times in all)", (unsigned long long)times->number);
            repeats = true;
        }
        bytes_append(sentences, "", 1);
    }
    table_free(&said);
    return repeats;
}

void explain_path(Bytes *sentences, const Schedule *schedule)
{
    enum { MOST_NUMBERED = 64 };
    if (tell_path(sentences, &(Teller){schedule, &schedule->names}) &&
        BYTES_COUNT(&schedule->path.departures, Departure) <= MOST_NUMBERED)
        tell_path(sentences, &(Teller){schedule, &schedule->names, true});
}

void explain_misfit(Bytes *text, const Schedule *schedule, const Departure *departure)
{
    const Plan *plan = &schedule->plan;
    bytes_format(text, "departure %zu of %zu, \"", (size_t)(departure - BYTES_ITEMS(&plan->departures, Departure)) + 1,
                 BYTES_COUNT(&plan->departures, Departure));
    explain_departure(text, schedule, departure);
    if (table_find(&plan->pending, departure->subject) && !table_find(&schedule->path.held, departure->subject))
        bytes_format(text, "\": this run never came to that %s",
                     departure->kind == DEPARTURE_CLOCK ? "reading of the clock"
                                                        : names_kind(&schedule->names, departure->subject));
    else if (departure->kind == DEPARTURE_HOLD)
        bytes_format(text, "\": that %s did not come first", names_kind(&schedule->names, departure->until));
    else
        bytes_append_text(text, "\": that is no longer possible there");
}
