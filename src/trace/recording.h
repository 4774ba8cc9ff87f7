/* What has been recorded so far, by all the threads of one run. */
#pragma once

#include <stdatomic.h>

#include "loop/loop.h"
#include "trace/format.h"
#include "trace/own_files.h"
#include "trace/secrets.h"

/* When either the events or the texts reach this size, recording ends, and the page says so. */
#define RECORDING_LIMIT ((size_t)16 << 20)

typedef struct RecordingOptions {
    const char *program, *host, *token;
    bool real;      /* Threads run at the same time. */
    bool packages;  /* Code under node_modules is traced by statement too. */
    bool durations; /* The end of each operation has a time, and not only its start. */
    uint64_t max_steps;
} RecordingOptions;

typedef struct Recording {
    RecordingOptions options;
    atomic_flag lock;
    Bytes events;
    uint64_t event_count;
    uint32_t thread; /* That of the last event. */
    atomic_uint thread_count;
    Bytes processes; /* Of int, by thread, once there is a simulated child: the pid of its main thread, or minus that of
                        its worker. 0 for the first process. */
    Bytes texts;     /* JSON strings, each with a comma after it. */
    Bytes text_ends; /* Of uint32_t. */
    Table text_numbers;
    Bytes files; /* Of uint32_t: a path and a source for each. */
    atomic_uint_fast64_t steps;
    atomic_bool full;
    bool closed;
    Table sent; /* The event at which each thread was started, by the cause of its script. */
    size_t departure_count;
    OwnFiles own_files;
    Secrets secrets;
    Bytes values;  /* Of ValueText, each followed by its bytes: the texts that may hold a secret. */
    Bytes sources; /* What the trace shows in any case. */
} Recording;

void recording_init(Recording *recording, const RecordingOptions *options);
void recording_free(Recording *recording);

/* The number of the text, which is the same each time. 0 is the empty text, and stands for any that did not fit. */
uint32_t recording_text(Recording *recording, const char *text, size_t length);

static inline uint32_t recording_word(Recording *recording, const char *text)
{
    return recording_text(recording, text, strlen(text));
}

/* The same for a text that comes from the program's data. Closing the recording masks the secrets in it. */
uint32_t recording_value(Recording *recording, const char *text, size_t length);

/* A value of the environment. */
void recording_add_secret(Recording *recording, const char *value);

/* What the program prints is no secret. */
void recording_note_output(Recording *recording, const char *text, size_t length);

uint32_t recording_file(Recording *recording, const char *path, const char *source, size_t length);

/* Returns the event's index in the run. */
uint64_t recording_add(Recording *recording, uint32_t thread, Event event, const uint64_t *fields, size_t count);

void recording_note_sent(Recording *recording, Cause cause, uint64_t event);
bool recording_take_sent(Recording *recording, Cause cause, uint64_t *event);

/* Nothing is added afterwards, so it can be read while threads still run. False if memory ran out. */
bool recording_close(Recording *recording);

/* A text as a JSON string, quotes included. */
const char *recording_json(const Recording *recording, uint64_t text, size_t *length);

/* Enough for every event of a fixed size. */
enum { EVENT_FIELDS_READ = 7 };

typedef struct EventReader {
    const uint8_t *next, *end;
    Event event;
    uint64_t fields[EVENT_FIELDS_READ];
} EventReader;

EventReader recording_reader(const Recording *recording);
bool recording_read(EventReader *reader);
