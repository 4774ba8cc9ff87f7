/* A track for each thread, a slice for each task, tick and microtask, and a flow to it from where it was queued. */
#include <stdlib.h>

#include "base/escape.h"
#include "trace/export.h"

/* When an event happened, in nanoseconds, and whether a slice was open after it, where a flow can start. */
typedef struct Moment {
    uint64_t time;
    uint32_t thread;
    bool in_slice;
} Moment;

typedef struct Operation {
    Moment queued;
    uint32_t queue, kind, name, defined, place;
    Moment began;
} Operation;

typedef struct Track {
    Bytes operations; /* Of Operation. */
    Moment sent;      /* That of the next operation, if it comes from another thread. */
    uint64_t clock;
    Bytes open_slices; /* Of Operation. */
} Track;

typedef struct Exporter {
    const Recording *recording;
    Bytes *out;
    Track *tracks;
    uint32_t thread;
    uint64_t time, flows;
    Bytes moments;
} Exporter;

static const char *queue_name(uint32_t queue)
{
    static const char *const names[] = {
        [QUEUE_SCRIPT] = "script",   [QUEUE_TIMERS] = "timers",        [QUEUE_IMMEDIATES] = "immediates",
        [QUEUE_POOL] = "pool",       [QUEUE_NETWORK] = "network",      [QUEUE_SYSTEM] = "system",
        [QUEUE_PENDING] = "pending", [QUEUE_CLOSING] = "closing",      [QUEUE_MESSAGES] = "messages",
        [QUEUE_DOM] = "dom",         [QUEUE_INPUT] = "input",          [QUEUE_FRAMES] = "frames",
        [QUEUE_IDLE] = "idle",       [TRACE_QUEUE_TICKS] = "nextTick", [TRACE_QUEUE_MICROTASKS] = "microtask",
    };
    return names[queue];
}

static Moment now(const Exporter *exporter)
{
    return (Moment){exporter->time, exporter->thread, exporter->tracks[exporter->thread].open_slices.length > 0};
}

static const Moment *moment_before(const Exporter *exporter, uint64_t events)
{
    return BYTES_ITEMS(&exporter->moments, Moment) + (BYTES_COUNT(&exporter->moments, Moment) - events);
}

static Operation *operation_before(const Track *track, uint64_t operations)
{
    return BYTES_ITEMS(&track->operations, Operation) + (BYTES_COUNT(&track->operations, Operation) - 1 - operations);
}

static void open_event(Exporter *exporter, const char *type, uint32_t thread, uint64_t time)
{
    bytes_format(exporter->out, ",\n{\"ph\":\"%s\",\"pid\":1,\"tid\":%u,\"ts\":%llu.%03u", type, thread + 1,
                 (unsigned long long)(time / 1000), (unsigned)(time % 1000));
}

static void append_text(Exporter *exporter, const char *before, uint64_t text)
{
    size_t length;
    const char *json = recording_json(exporter->recording, text, &length);
    bytes_append_text(exporter->out, before);
    bytes_append(exporter->out, json, length);
}

/* Chrome's DevTools want the name at both ends of a slice. */
static void open_edge(Exporter *exporter, const char *type, const Operation *operation)
{
    Bytes *out = exporter->out;
    open_event(exporter, type, exporter->thread, exporter->time);
    if (operation->kind)
        append_text(exporter, ",\"name\":", operation->kind);
    else
        bytes_format(out, ",\"name\":\"%s\"", queue_name(operation->queue));
    bytes_format(out, ",\"cat\":\"%s\"", queue_name(operation->queue));
}

static void begin_slice(Exporter *exporter, const Operation *operation)
{
    Bytes *out = exporter->out;
    out->failed |= !bytes_append(&exporter->tracks[exporter->thread].open_slices, operation, sizeof *operation);
    open_edge(exporter, "B", operation);
    bytes_format(out, ",\"args\":{\"queue\":\"%s\"", queue_name(operation->queue));
    if (operation->defined) {
        append_text(exporter, ",\"function\":", operation->name);
        append_text(exporter, ",\"defined at\":", operation->defined);
    }
    if (operation->place)
        append_text(exporter, ",\"queued at\":", operation->place);
    bytes_append_text(out, "}}");
    if (!operation->queued.in_slice)
        return;
    static const char flow[] = ",\"name\":\"queued\",\"cat\":\"flow\",\"bp\":\"e\",\"id\":";
    unsigned long long number = ++exporter->flows;
    open_event(exporter, "s", operation->queued.thread, operation->queued.time);
    bytes_format(out, "%s%llu}", flow, number);
    open_event(exporter, "f", exporter->thread, exporter->time);
    bytes_format(out, "%s%llu}", flow, number);
}

static void end_slice(Exporter *exporter)
{
    Bytes *open = &exporter->tracks[exporter->thread].open_slices;
    open->length -= sizeof(Operation);
    open_edge(exporter, "E", BYTES_ITEMS(open, Operation) + BYTES_COUNT(open, Operation));
    bytes_append_text(exporter->out, "}");
}

static void add_instant(Exporter *exporter, const char *name, uint64_t text)
{
    open_event(exporter, "i", exporter->thread, exporter->time);
    bytes_format(exporter->out, ",\"s\":\"t\",\"cat\":\"output\",\"name\":\"%s\"", name);
    append_text(exporter, ",\"args\":{\"text\":", text);
    bytes_append_text(exporter->out, "}}");
}

/* Returns false if memory ran out. */
static bool export_event(Exporter *exporter, Event event, const uint64_t *fields)
{
    Track *track = &exporter->tracks[exporter->thread];
    switch (event) {
    case EVENT_THREAD:
        exporter->thread = (uint32_t)fields[0];
        break;
    case EVENT_TIME:
        track->clock += fields[0] * 1000;
        if (track->clock > exporter->time)
            exporter->time = track->clock;
        break;
    case EVENT_RECEIVED: {
        const Moment *sent = moment_before(exporter, fields[0]);
        if (!fields[1])
            track->sent = *sent;
        else if (sent->in_slice)
            operation_before(track, fields[1] - 1)->queued = *sent;
        break;
    }
    case EVENT_QUEUED: {
        Operation operation = {track->sent.in_slice ? track->sent : now(exporter),
                               (uint32_t)fields[0],
                               (uint32_t)fields[1],
                               (uint32_t)fields[2],
                               (uint32_t)fields[3],
                               (uint32_t)fields[4]};
        track->sent = (Moment){0};
        if (fields[6]) {
            const Operation *previous = operation_before(track, fields[6] - 1);
            operation.queued = previous->began.in_slice ? previous->began : previous->queued;
            operation.place = previous->place;
        }
        return bytes_append(&track->operations, &operation, sizeof operation);
    }
    case EVENT_BEGIN:
        begin_slice(exporter, operation_before(track, fields[0]));
        operation_before(track, fields[0])->began = now(exporter);
        break;
    case EVENT_MICROTASK:
        begin_slice(exporter, &(Operation){*moment_before(exporter, fields[0]), TRACE_QUEUE_MICROTASKS});
        break;
    case EVENT_END:
        if (track->open_slices.length)
            end_slice(exporter);
        break;
    case EVENT_OUTPUT:
        if (!fields[3])
            add_instant(exporter, fields[0] == 1 ? "stdout" : "stderr", fields[1]);
        break;
    case EVENT_UNCAUGHT:
        add_instant(exporter, "uncaught", fields[0]);
        break;
    case EVENT_ERROR:
        if (fields[0] == ERROR_UNHANDLED)
            add_instant(exporter, "unhandled rejection", fields[1]);
        break;
    default:
        break;
    }
    return true;
}

void export_perfetto(const Recording *recording, Bytes *out)
{
    uint32_t thread_count = recording->thread_count;
    Exporter exporter = {recording, out, calloc(thread_count + 1, sizeof(Track))};
    bytes_append_text(out, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"ts\":0,\"cat\":\"__metadata\","
                           "\"name\":\"process_name\",\"args\":{\"name\":");
    escape_json(out, recording->options.program, strlen(recording->options.program));
    bytes_append_text(out, "}}");
    for (uint32_t thread = 0, workers = 0; thread < thread_count; thread++) {
        open_event(&exporter, "M", thread, 0);
        bytes_append_text(out, ",\"cat\":\"__metadata\",\"name\":\"thread_name\",\"args\":{\"name\":");
        int pid =
            thread < BYTES_COUNT(&recording->processes, int) ? BYTES_ITEMS(&recording->processes, int)[thread] : 0;
        if (pid)
            bytes_format(out, "\"%sprocess %d\"}}", pid < 0 ? "a worker of " : "", abs(pid));
        else if (thread)
            bytes_format(out, "\"worker %u\"}}", ++workers);
        else
            bytes_append_text(out, "\"main\"}}");
    }

    /* Simulated code takes no time, so each event is given a little, to keep slices apart and wide enough to see. */
    uint64_t least_gap = recording->options.real ? 1 : 1000;
    bool complete = exporter.tracks != NULL;
    for (EventReader reader = recording_reader(recording); complete && recording_read(&reader);) {
        exporter.time += least_gap;
        complete = export_event(&exporter, reader.event, reader.fields);
        Moment moment = now(&exporter);
        complete &= bytes_append(&exporter.moments, &moment, sizeof moment);
    }
    exporter.time += least_gap;
    for (exporter.thread = 0; exporter.tracks && exporter.thread < thread_count; exporter.thread++) {
        while (exporter.tracks[exporter.thread].open_slices.length)
            end_slice(&exporter);
        bytes_free(&exporter.tracks[exporter.thread].open_slices);
        bytes_free(&exporter.tracks[exporter.thread].operations);
    }
    bytes_format(out, "\n],\"otherData\":{\"cutShort\":%s}}\n", recording->full ? "true" : "false");
    out->failed |= !complete;
    free(exporter.tracks);
    bytes_free(&exporter.moments);
}
