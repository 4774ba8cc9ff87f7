/* The trace page: the viewer, with the recordings as JSON in a script element. */
#include "base/base64.h"
#include "base/escape.h"
#include "schedule/explain.h"
#include "trace/export.h"

/* The build generates them from viewer/. */
extern const char viewer_before_data[], viewer_after_data[];

static void append_base64(Bytes *out, const Bytes *bytes)
{
    char *room = bytes_extend(out, base64_size(bytes->length));
    if (room)
        base64_encode((const uint8_t *)bytes->data, bytes->length, false, room);
}

static void append_field(Bytes *out, const char *name, const char *text)
{
    bytes_format(out, "\"%s\":", name);
    escape_json(out, text ? text : "", text ? strlen(text) : 0);
    bytes_append_text(out, ",");
}

/* Replaces the comma after the last item, if there is one. */
static void close_list(Bytes *out, const char *bracket)
{
    if (!out->failed && out->data[out->length - 1] == ',')
        out->length--;
    bytes_append_text(out, bracket);
}

static void append_operation(Bytes *out, const char *name, const Schedule *schedule, Cause cause)
{
    const Description *description = cause ? names_description(&schedule->names, cause) : NULL;
    bytes_format(out, "\"%s\":{", name);
    append_field(out, "kind", cause ? names_kind(&schedule->names, cause) : NULL);
    append_field(out, "place", description ? description->place : NULL);
    append_field(out, "aspect", description && description->about ? "the effect of" : NULL);
    close_list(out, "},");
}

static void append_departures(Bytes *out, const Schedule *schedule)
{
    static const char *const kinds[] = {
        [DEPARTURE_HOLD] = "hold", [DEPARTURE_CLOCK] = "clock", [DEPARTURE_VALUE] = "cut"};
    bytes_append_text(out, "\"departures\":[");
    for (size_t i = 0; schedule && i < BYTES_COUNT(&schedule->path.departures, Departure); i++) {
        const Departure *departure = &BYTES_ITEMS(&schedule->path.departures, Departure)[i];
        bytes_format(out, "{\"kind\":\"%s\",\"value\":%u,", kinds[departure->kind], departure->value);
        Bytes text = {0};
        explain_departure(&text, schedule, departure);
        append_field(out, "text", bytes_text(&text));
        bytes_free(&text);
        append_operation(out, "subject", schedule, departure->subject);
        append_operation(out, "until", schedule, departure->until);
        close_list(out, "},");
    }
    close_list(out, "],");
}

void export_run(const Recording *recording, const Loop *loop, int status, Bytes *out)
{
    static const char *const ends[] = {
        [END_EXIT] = "exit",   [END_IDLE] = "idle",       [END_LIMIT] = "limit",
        [END_STUCK] = "stuck", [END_REFUSED] = "refused",
    };
    const RecordingOptions *options = &recording->options;
    bytes_append_text(out, "{");
    append_field(out, "program", options->program);
    append_field(out, "host", options->host);
    append_field(out, "token", options->token);
    append_field(out, "world", options->real ? "real" : "simulated");
    append_field(out, "end", loop ? ends[loop->end] : "signal");
    bytes_append_text(out, "\"processes\":[");
    for (size_t i = 0; i < BYTES_COUNT(&recording->processes, int); i++)
        bytes_format(out, "%d,", BYTES_ITEMS(&recording->processes, int)[i]);
    close_list(out, "],");
    bytes_format(out, "\"status\":%d,\"maxSteps\":%llu,\"cutShort\":%s,", status,
                 (unsigned long long)options->max_steps, recording->full ? "true" : "false");
    append_departures(out, loop ? loop->world->schedule : NULL);

    bytes_append_text(out, "\"files\":[");
    const uint32_t *files = BYTES_ITEMS(&recording->files, uint32_t);
    for (size_t i = 0; i < BYTES_COUNT(&recording->files, uint32_t); i += 2)
        bytes_format(out, "[%u,%u],", files[i], files[i + 1]);
    close_list(out, "],\"texts\":[");
    bytes_append(out, recording->texts.data, recording->texts.length);
    close_list(out, "],\"events\":\"");
    append_base64(out, &recording->events);
    bytes_append_text(out, "\"}");
}

void export_page_start(Bytes *out)
{
    bytes_append_text(out, viewer_before_data);
    bytes_format(out, "{\"version\":%d,\"runs\":[", TRACE_VERSION);
}

void export_page_end(Bytes *out, const char *more)
{
    bytes_append_text(out, "]");
    bytes_append_text(out, more);
    bytes_append_text(out, "}");
    bytes_append_text(out, viewer_after_data);
}
