#include "trace/recording.h"

#include <sched.h>
#include <unistd.h>

#include "base/escape.h"

enum { LONGEST_NUMBER = 10 };

typedef struct ValueText {
    uint32_t number, length;
} ValueText;

/* It is held for a few instructions, several times in each task, and hardly ever contended. */
static void lock(Recording *recording)
{
    while (recording->options.real && atomic_flag_test_and_set_explicit(&recording->lock, memory_order_acquire))
        sched_yield();
}

static void unlock(Recording *recording)
{
    atomic_flag_clear_explicit(&recording->lock, memory_order_release);
}

static void set_full(Recording *recording)
{
    recording->closed = true;
    atomic_store(&recording->full, true);
}

void recording_init(Recording *recording, const RecordingOptions *options)
{
    *recording = (Recording){.options = *options, .lock = ATOMIC_FLAG_INIT};
    recording_word(recording, "");
    for (char **entry = environ; *entry; entry++) {
        if (strchr(*entry, '='))
            secrets_add(&recording->secrets, strchr(*entry, '=') + 1);
    }
}

void recording_free(Recording *recording)
{
    bytes_free(&recording->events);
    bytes_free(&recording->processes);
    bytes_free(&recording->texts);
    bytes_free(&recording->text_ends);
    bytes_free(&recording->files);
    bytes_free(&recording->values);
    bytes_free(&recording->sources);
    secrets_free(&recording->secrets);
    table_free(&recording->text_numbers);
    table_free(&recording->sent);
}

static uint32_t add_text(Recording *recording, uint64_t key, const char *text, size_t length)
{
    size_t start = recording->texts.length;
    escape_json(&recording->texts, text, length);
    bytes_append_text(&recording->texts, ",");
    uint32_t end = (uint32_t)recording->texts.length;
    uint32_t number = (uint32_t)BYTES_COUNT(&recording->text_ends, uint32_t);
    TableEntry *entry = table_put(&recording->text_numbers, key);
    if (!entry || recording->texts.failed || end > RECORDING_LIMIT ||
        !bytes_append(&recording->text_ends, &end, sizeof end)) {
        recording->texts.length = start;
        set_full(recording);
        return 0;
    }
    entry->number = number;
    return number;
}

/* A value never shares its number with another text, which a mask must leave alone. */
static uint32_t number_text(Recording *recording, const char *text, size_t length, bool is_value)
{
    uint64_t key = (hash_bytes(text, length) | 3) ^ (is_value ? 2 : 0);
    lock(recording);
    const TableEntry *known = table_find(&recording->text_numbers, key);
    uint32_t number = known ? (uint32_t)known->number : recording->closed ? 0 : add_text(recording, key, text, length);
    if (!known && number && is_value) {
        char *copy = bytes_extend(&recording->values, sizeof(ValueText) + length);
        if (copy) {
            memcpy(mempcpy(copy, &(ValueText){number, (uint32_t)length}, sizeof(ValueText)), text, length);
        } else {
            recording->texts.length = BYTES_ITEMS(&recording->text_ends, uint32_t)[number - 1];
            recording->text_ends.length -= sizeof(uint32_t);
            table_remove(&recording->text_numbers, key);
            number = 0;
            set_full(recording);
        }
    }
    unlock(recording);
    return number;
}

uint32_t recording_text(Recording *recording, const char *text, size_t length)
{
    return number_text(recording, text, length, false);
}

uint32_t recording_value(Recording *recording, const char *text, size_t length)
{
    return number_text(recording, text, length, length > 0);
}

void recording_add_secret(Recording *recording, const char *value)
{
    lock(recording);
    secrets_add(&recording->secrets, value);
    unlock(recording);
}

void recording_note_output(Recording *recording, const char *text, size_t length)
{
    lock(recording);
    secrets_note_shown(&recording->secrets, text, length);
    unlock(recording);
}

uint32_t recording_file(Recording *recording, const char *path, const char *source, size_t length)
{
    uint32_t file[] = {recording_word(recording, path), recording_text(recording, source, length)};
    lock(recording);
    if (!recording->closed) {
        bytes_format(&recording->sources, "%s\n", path);
        bytes_append(&recording->sources, source, length);
    }
    size_t offset = 0;
    while (offset < recording->files.length && memcmp(recording->files.data + offset, file, sizeof file) != 0)
        offset += sizeof file;
    if (offset == recording->files.length && !recording->closed && !bytes_append(&recording->files, file, sizeof file))
        set_full(recording);
    unlock(recording);
    return (uint32_t)(offset / sizeof file);
}

static uint8_t *write_number(uint8_t *next, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *next++ = (uint8_t)(number | 0x80);
    *next++ = (uint8_t)number;
    return next;
}

static inline void add_event(Recording *recording, Event event, const uint64_t *fields, size_t count)
{
    Bytes *events = &recording->events;
    size_t most = 1 + (count + 1) * LONGEST_NUMBER;
    uint8_t *next = (uint8_t *)events->data + events->length;
    if (js_unlikely(events->length + most > events->capacity))
        next = bytes_extend(events, most);
    if (!next) {
        set_full(recording);
        return;
    }
    *next++ = (uint8_t)(event | (count < EVENT_LONG ? count : EVENT_LONG) << EVENT_TYPE_BITS);
    if (count >= EVENT_LONG)
        next = write_number(next, count);
    for (size_t i = 0; i < count; i++)
        next = write_number(next, fields[i]);
    events->length = (size_t)(next - (uint8_t *)events->data);
    recording->event_count++;
    if (events->length > RECORDING_LIMIT)
        set_full(recording);
}

uint64_t recording_add(Recording *recording, uint32_t thread, Event event, const uint64_t *fields, size_t count)
{
    lock(recording);
    if (thread != recording->thread && !recording->closed) {
        recording->thread = thread;
        add_event(recording, EVENT_THREAD, &(uint64_t){thread}, 1);
    }
    uint64_t index = recording->event_count;
    /* The recorder knows an index, and the format holds a distance, which is shorter. */
    uint64_t copy[EVENT_FIELDS_READ];
    if (event == EVENT_MICROTASK || event == EVENT_RECEIVED) {
        for (size_t i = 0; i < count; i++)
            copy[i] = i ? fields[i] : index - fields[0];
        fields = copy;
    }
    if (!recording->closed)
        add_event(recording, event, fields, count);
    unlock(recording);
    return index;
}

void recording_note_sent(Recording *recording, Cause cause, uint64_t event)
{
    lock(recording);
    TableEntry *entry = recording->closed ? NULL : table_put(&recording->sent, cause);
    if (entry)
        entry->number = event;
    unlock(recording);
}

bool recording_take_sent(Recording *recording, Cause cause, uint64_t *event)
{
    lock(recording);
    const TableEntry *entry = table_find(&recording->sent, cause);
    if (entry) {
        *event = entry->number;
        table_remove(&recording->sent, cause);
    }
    unlock(recording);
    return entry != NULL;
}

static void append_masked(Recording *recording, const char *text, size_t length, Bytes *texts)
{
    Bytes masked = {0};
    if (secrets_hold(&recording->secrets, text, length) &&
        !memmem(bytes_text(&recording->sources), recording->sources.length, text, length))
        bytes_append_text(&masked, SECRET_MASK);
    else
        secrets_mask(&recording->secrets, text, length, &masked);
    escape_json(texts, bytes_text(&masked), masked.failed ? 0 : masked.length);
    bytes_append_text(texts, ",");
    bytes_free(&masked);
}

/* Only at the end is it known what the program has printed, and what it has added to its environment. */
static void mask_values(Recording *recording)
{
    secrets_note_shown(&recording->secrets, bytes_text(&recording->sources), recording->sources.length);
    Bytes texts = {0};
    uint32_t *ends = BYTES_ITEMS(&recording->text_ends, uint32_t), start = 0;
    size_t at = 0;
    for (uint32_t number = 0; number < BYTES_COUNT(&recording->text_ends, uint32_t); number++) {
        ValueText next = {0};
        if (at < recording->values.length)
            memcpy(&next, recording->values.data + at, sizeof next);
        if (next.length && next.number == number) {
            append_masked(recording, recording->values.data + at + sizeof next, next.length, &texts);
            at += sizeof next + next.length;
        } else {
            bytes_append(&texts, recording->texts.data + start, ends[number] - start);
        }
        start = ends[number];
        ends[number] = (uint32_t)texts.length;
    }
    bytes_free(&recording->texts);
    bytes_free(&recording->values);
    recording->texts = texts;
}

bool recording_close(Recording *recording)
{
    lock(recording);
    recording->closed = true;
    mask_values(recording);
    unlock(recording);
    return !recording->texts.failed;
}

const char *recording_json(const Recording *recording, uint64_t text, size_t *length)
{
    const uint32_t *ends = BYTES_ITEMS(&recording->text_ends, uint32_t);
    uint32_t start = text ? ends[text - 1] : 0;
    *length = ends[text] - start - strlen(",");
    return recording->texts.data + start;
}

EventReader recording_reader(const Recording *recording)
{
    const uint8_t *events = (const uint8_t *)(recording->events.data ? recording->events.data : "");
    return (EventReader){.next = events, .end = events + recording->events.length};
}

static uint64_t read_number(EventReader *reader)
{
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *reader->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

bool recording_read(EventReader *reader)
{
    if (reader->next == reader->end)
        return false;
    uint8_t head = *reader->next++;
    reader->event = (Event)(head & ((1 << EVENT_TYPE_BITS) - 1));
    uint64_t count = head >> EVENT_TYPE_BITS == EVENT_LONG ? read_number(reader) : head >> EVENT_TYPE_BITS;
    memset(reader->fields, 0, sizeof reader->fields);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t field = read_number(reader);
        if (i < EVENT_FIELDS_READ)
            reader->fields[i] = field;
    }
    return true;
}
