#include "explore/token.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/list.h"

#define VERSION "r1"

enum { DIGIT_BITS = 5, ID_DIGITS = CAUSE_ID_BITS / DIGIT_BITS, CHECK_DIGITS = 4, LONGEST_KIND = 63 };

static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";

static const struct {
    const char *name;
    size_t field;
} settings[] = {
    {"seed", offsetof(Bounds, seed)},
    {"latency", offsetof(Bounds, latency)},
    {"jitter", offsetof(Bounds, jitter)},
    {"callbacks", offsetof(Bounds, callback_limit)},
    {"stuck", offsetof(Bounds, stuck_after)},
    {"split", offsetof(Bounds, split_writes)},
    {"anysource", offsetof(Bounds, any_source)},
    {"eager", offsetof(Bounds, eager_input)},
    {"prompt", offsetof(Bounds, prompt_input)},
    {"still", offsetof(Bounds, is_still)},
    {"flat", offsetof(Bounds, is_flat)},
    {"early", offsetof(Bounds, early_input)},
    {"mustexit", offsetof(Bounds, must_exit)},
    {"stall", offsetof(Bounds, stall)},
    {"local", offsetof(Bounds, local_network)},
    {"stops", offsetof(Bounds, stops)},
    {"mustfinish", offsetof(Bounds, must_finish)},
    {"awaits", offsetof(Bounds, awaits)},
    {"faults", offsetof(Bounds, faults)},
    {"unpruned", offsetof(Bounds, no_pruning)},
};

/* What a setting is when a token leaves it out. */
static Bounds unsaid_bounds(void)
{
    Bounds bounds = DEFAULT_BOUNDS;
    bounds.stops = STOPS_BY_TEXT;
    bounds.is_still = bounds.is_flat = true;
    return bounds;
}

static uint64_t *setting_in(const Bounds *bounds, size_t index)
{
    return (uint64_t *)(void *)((char *)bounds + settings[index].field);
}

static void write_digits(Bytes *text, uint64_t number, int count)
{
    while (count-- > 0)
        bytes_append(text, &digits[number >> count * DIGIT_BITS & 31], 1);
}

static void write_cause(Bytes *text, Cause cause, const Names *names)
{
    for (const char *letter = names_kind(names, cause); *letter; letter++) {
        if (isalnum((unsigned char)*letter))
            bytes_append(text, letter, 1);
        else
            bytes_format(text, "%%%02x", (unsigned char)*letter);
    }
    bytes_append_text(text, "-");
    write_digits(text, cause, ID_DIGITS);
}

static uint64_t checksum(const char *text, size_t length)
{
    return hash_scramble(hash_bytes(text, length)) & ((1U << CHECK_DIGITS * DIGIT_BITS) - 1);
}

void token_write(Bytes *text, const Token *token, const Names *names)
{
    size_t start = text->length;
    const Bounds unsaid = unsaid_bounds();
    bytes_format(text, VERSION ".%s.", token->host);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (*setting_in(&token->bounds, i) != *setting_in(&unsaid, i))
            bytes_format(text, "%s:%llu.", settings[i].name, (unsigned long long)*setting_in(&token->bounds, i));
    }
    for (size_t i = 0; i < BYTES_COUNT(&token->departures, Departure); i++) {
        const Departure *departure = &BYTES_ITEMS(&token->departures, Departure)[i];
        write_cause(text, departure->subject, names);
        if (departure->kind != DEPARTURE_HOLD) {
            bytes_format(text, "%c%u", departure->kind == DEPARTURE_CLOCK ? '+' : '=', departure->value);
        } else if (departure->until) {
            bytes_append_text(text, "_");
            write_cause(text, departure->until, names);
        }
        bytes_append_text(text, ".");
    }
    if (!text->failed)
        write_digits(text, checksum(text->data + start, text->length - start), CHECK_DIGITS);
}

/* Each reader moves `*text` past what it has read. */
static bool read_digits(const char **text, int count, uint64_t *number)
{
    for (*number = 0; count-- > 0; ++*text) {
        const char *digit = **text ? strchr(digits, **text) : NULL;
        if (!digit)
            return false;
        *number = *number << DIGIT_BITS | (uint64_t)(digit - digits);
    }
    return true;
}

static bool read_number(const char **text, uint64_t most, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, (char **)text, 10);
    return errno == 0 && *number <= most;
}

static bool read_character(const char **text, char character)
{
    return **text == character && ++*text;
}

static bool read_cause(const char **text, Cause *cause, Names *names)
{
    char kind[LONGEST_KIND + 1] = "";
    for (size_t length = 0; length < LONGEST_KIND; length++) {
        const char *at = *text;
        if (isalnum((unsigned char)at[0]))
            kind[length] = at[0];
        else if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))
            kind[length] = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
        else
            break;
        *text += at[0] == '%' ? 3 : 1;
    }
    uint64_t id;
    if (!read_character(text, '-') || !read_digits(text, ID_DIGITS, &id))
        return false;
    *cause = cause_make(kind, id);
    return names_learn_kind(names, kind);
}

static bool read_departure(const char **text, Token *token, Names *names)
{
    Departure departure = {0};
    uint64_t value = 0;
    if (!read_cause(text, &departure.subject, names))
        return false;
    departure.kind = read_character(text, '+')   ? DEPARTURE_CLOCK
                     : read_character(text, '=') ? DEPARTURE_VALUE
                                                 : DEPARTURE_HOLD;
    if (departure.kind != DEPARTURE_HOLD ? !read_number(text, UINT32_MAX, &value)
                                         : read_character(text, '_') && !read_cause(text, &departure.until, names))
        return false;
    departure.value = (uint32_t)value;
    return bytes_append(&token->departures, &departure, sizeof departure);
}

static bool read_part(const char **text, Token *token, Names *names)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        size_t length = strlen(settings[i].name);
        if (strncmp(*text, settings[i].name, length) == 0 && (*text)[length] == ':') {
            *text += length + 1;
            uint64_t most = settings[i].field == offsetof(Bounds, jitter) ? MOST_JITTER : (uint64_t)1 << 53;
            return read_number(text, most, setting_in(&token->bounds, i));
        }
    }
    return read_departure(text, token, names);
}

bool token_read(const char *text, Token *token, Names *names, Bytes *problem)
{
    *token = (Token){.bounds = unsaid_bounds()};
    size_t version_length = strcspn(text, ".");
    if (strncmp(text, VERSION ".", sizeof VERSION) != 0) {
        bool is_later = text[0] == 'r' && version_length > 1 && strspn(text + 1, "0123456789") == version_length - 1;
        bytes_append_text(problem, is_later && text[version_length] ? "it was written by a later version of rondo"
                                                                    : "it does not start with '" VERSION ".'");
        return false;
    }

    const char *at = text + sizeof VERSION, *check = strrchr(text, '.') + 1;
    size_t host_length = strcspn(at, ".");
    bool is_well_formed = host_length < sizeof token->host && at < check;
    if (is_well_formed) {
        memcpy(token->host, at, host_length);
        at += host_length + 1;
    }
    while (is_well_formed && at < check)
        is_well_formed = read_part(&at, token, names) && read_character(&at, '.');
    uint64_t sum = 0;
    if (!is_well_formed || !read_digits(&at, CHECK_DIGITS, &sum) || *at) {
        bytes_format(problem, "it is cut short or changed at character %zu", (size_t)(at - text) + 1);
        return false;
    }
    if (sum != checksum(text, (size_t)(check - text))) {
        bytes_format(problem, "its checksum, from character %zu on, does not match the rest",
                     (size_t)(check - text) + 1);
        return false;
    }
    return true;
}
