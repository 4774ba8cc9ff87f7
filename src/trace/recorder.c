#include "trace/recorder.h"

#include "base/utf8.h"
#include "engine/microtasks.h"
#include "loop/door.h"
#include "schedule/schedule.h"
#include "trace/frames.h"
#include "world/system.h"

enum {
    PLACES_PER_SORT = 100,
    /* In microseconds. The page shows nothing finer. */
    CLOCK_STEP = 50,
    LONGEST_OUTPUT = 16384,
};

/* The loop's clock can be ahead, by the millisecond that its first turn borrows. */
void recorder_note_time(Recorder *recorder)
{
    const Loop *loop = recorder->loop;
    int64_t time = loop->world->core->peek(loop->world) / 1000, least = loop->timers.last_reading * 1000;
    if (!recorder->recording->options.durations)
        time -= time % CLOCK_STEP;
    time = time > least ? time : least;
    if (time > recorder->time) {
        recorder_add(recorder, EVENT_TIME, RECORDER_FIELDS((uint64_t)(time - recorder->time)));
        recorder->time = time;
    }
}

uint64_t recorder_add(Recorder *recorder, Event event, const uint64_t *fields, size_t count)
{
    return recording_add(recorder->recording, recorder->thread, event, fields, count);
}

/* For events that hot loops make: fields at the end that are 0 are left off. */
static uint64_t add_short(Recorder *recorder, Event event, const uint64_t *fields, size_t count)
{
    while (count && !fields[count - 1])
        count--;
    return recorder_add(recorder, event, fields, count);
}

/* The schedule knows what each operation is about, at a cost. A replay may have to tell two late ones apart. */
static void ask_for_operands(Recorder *recorder)
{
    Schedule *schedule = recorder->loop->world->schedule;
    const RecordingOptions *options = &recorder->recording->options;
    if (schedule)
        schedule->names.describes = options->token || recorder->recording->steps < options->max_steps;
}

void recorder_drop_detail(Recorder *recorder)
{
    recorder_add(recorder, EVENT_COARSE, NULL, 0);
    ask_for_operands(recorder);
}

static void end_operation(Loop *loop)
{
    Recorder *recorder = loop->observer_data;
    if (recorder->detailed)
        frames_end_operation(recorder);
    if (loop->scope == SCOPE_WINDOW)
        trace_dom(recorder);
    if (recorder->recording->options.durations)
        recorder_note_time(recorder);
    recorder_add(recorder, EVENT_END, NULL, 0);
}

static uint64_t queue_microtask(const QueuedCall *call)
{
    Recorder *recorder = recorder_of(loop_of(call->realm));
    if (recorder->recording->full)
        return 0;
    /* The ticks' labels are still origins, if those are followed. */
    uint64_t (*find_origin)(const QueuedCall *) = recorder->loop->ticks.find_label;
    Job job = job_of(call);
    if (recorder->detailed)
        frames_refresh(recorder);
    /* Only a function in script has a label that is kept, and so is cheap. */
    bool wants_label = recorder->detailed || !JS_IsUndefined(values_code_of(job.function));
    FunctionLabel label = wants_label ? heap_function_label(&recorder->heap, job.function) : (FunctionLabel){0};
    uint64_t kind = job.kind << JOB_FLAG_BITS | job.is_rejection * JOB_IS_REJECTION | job.was_settled * JOB_WAS_SETTLED;
    uint64_t event = add_short(recorder, EVENT_JOB, RECORDER_FIELDS(kind, label.name, label.place));
    TableEntry *origin = find_origin ? table_put(&recorder->origins, event + 1) : NULL;
    if (origin)
        origin->number = find_origin(call);
    return event;
}

static void microtask_begin(Loop *loop, uint64_t label)
{
    Recorder *recorder = loop->observer_data;
    if (loop->ticks.find_label) {
        const TableEntry *origin = table_find(&recorder->origins, label + 1);
        loop_enter_origin(loop, origin ? origin->number : 0);
    }
    recorder_add(recorder, EVENT_MICROTASK, &label, 1);
}

/* --- Tasks and ticks. --- */

static uint32_t kind_text(Recorder *recorder, Cause cause, const char *kind)
{
    /* A cause's top bits are a hash of its kind, so this also names a later cause that nobody announces. */
    TableEntry *entry = table_put(&recorder->kinds, cause >> CAUSE_ID_BITS | 1);
    if (entry && !entry->number)
        entry->number = recording_word(recorder->recording, kind);
    return entry ? (uint32_t)entry->number : 0;
}

/* Finding the line that queued an operation costs more than a short operation does. It is done only for the first of
 * each sort, which leaves out hot loops and keeps what is rare. While a frame is traced, its statement stands in for
 * the line. */
static bool wants_place(Recorder *recorder, uint32_t kind, FunctionLabel label)
{
    uint64_t sort = ((uint64_t)label.place << 40 ^ (uint64_t)label.name << 20 ^ kind) + 1;
    if (recorder->detailed && !recorder->stack.length)
        return true;
    if (sort == recorder->spent_sort)
        return false;
    TableEntry *seen = table_put(&recorder->sorts, sort);
    if (seen && ++seen->number >= PLACES_PER_SORT)
        recorder->spent_sort = sort;
    return seen && seen->number <= PLACES_PER_SORT;
}

static uint32_t caller_place(Recorder *recorder, uint32_t kind, FunctionLabel label)
{
    if (!wants_place(recorder, kind, label))
        return 0;
    Bytes place = {0};
    recorder->loop->muted++;
    bool found = values_place(recorder->loop->ctx, &place) && !place.failed;
    recorder->loop->muted--;
    uint32_t text = found ? recording_text(recorder->recording, place.data, place.length) : 0;
    bytes_free(&place);
    return text;
}

static uint64_t operations_since(const Recorder *recorder, size_t operation)
{
    return operations_count(&recorder->operations) - 1 - operation;
}

/* Returns its number, or NO_OPERATION. */
static size_t add_operation(Recorder *recorder, Cause cause, int queue, uint32_t kind, JSValueConst function,
                            int64_t deadline)
{
    if (recorder->recording->full)
        return NO_OPERATION;
    if (recorder->detailed)
        frames_refresh(recorder);
    uint64_t previous = recorder->previous == NO_OPERATION ? 0 : operations_since(recorder, recorder->previous) + 1;
    recorder->previous = NO_OPERATION;
    if (!operations_add(&recorder->operations, cause))
        return NO_OPERATION;
    FunctionLabel label = heap_function_label(&recorder->heap, function);
    uint64_t due = deadline == NEVER ? 0 : (uint64_t)deadline + 1;
    uint32_t place = previous ? 0 : caller_place(recorder, kind, label);
    add_short(recorder, EVENT_QUEUED,
              RECORDER_FIELDS((uint64_t)queue, kind, label.name, label.place, place, due, previous));
    return operations_count(&recorder->operations) - 1;
}

/* It stays among the operations: a task that is ready has a copy of its callback, and may still run. */
static void cancelled(Loop *loop, Cause cause)
{
    Recorder *recorder = loop->observer_data;
    size_t operation = operations_find(&recorder->operations, cause);
    if (operation != NO_OPERATION)
        recorder_add(recorder, EVENT_CANCELLED, RECORDER_FIELDS(operations_since(recorder, operation)));
}

static void continues(Loop *loop, Cause previous)
{
    Recorder *recorder = loop->observer_data;
    const TableEntry *known = table_find(&recorder->of_system, previous);
    recorder->previous = previous == recorder->last_cause ? recorder->last_task
                         : known                          ? known->number
                                                          : operations_find(&recorder->operations, previous);
}

static Ticket sent(Loop *loop, const char *kind, Cause script)
{
    Recorder *recorder = loop->observer_data;
    if (kind && recorder->stack.length)
        frames_refresh(recorder);
    uint32_t text = kind ? recording_word(recorder->recording, kind) : 0;
    uint32_t place = kind ? caller_place(recorder, text, (FunctionLabel){0}) : 0;
    uint64_t event = add_short(recorder, EVENT_SENT, RECORDER_FIELDS(text, place));
    if (script)
        recording_note_sent(recorder->recording, script, event);
    return event + 1;
}

static void received(Loop *loop, Cause cause, Ticket ticket)
{
    Recorder *recorder = loop->observer_data;
    size_t operation = operations_find(&recorder->operations, cause);
    if (operation != NO_OPERATION)
        recorder_add(recorder, EVENT_RECEIVED, RECORDER_FIELDS(ticket - 1, operations_since(recorder, operation) + 1));
}

static void queued(Loop *loop, Cause cause, Queue queue, const char *kind, JSValueConst function, int64_t deadline)
{
    Recorder *recorder = loop->observer_data;
    /* Until its script begins, a thread's current cause is that of its creation. */
    uint64_t event;
    if (queue == QUEUE_SCRIPT && !recorder->last_cause &&
        recording_take_sent(recorder->recording, loop->current, &event))
        recorder_add(recorder, EVENT_RECEIVED, &event, 1);
    size_t operation = add_operation(recorder, cause, (int)queue, kind_text(recorder, cause, kind), function, deadline);
    TableEntry *entry =
        queue == QUEUE_SYSTEM && operation != NO_OPERATION ? table_put(&recorder->of_system, cause) : NULL;
    if (entry)
        entry->number = operation;
}

/* A handle may deliver more often than it was announced. */
static size_t find_operation(Recorder *recorder, Cause cause)
{
    size_t operation = operations_find(&recorder->operations, cause);
    if (operation != NO_OPERATION)
        return operation;
    const TableEntry *kind = table_find(&recorder->kinds, cause >> CAUSE_ID_BITS | 1);
    return add_operation(recorder, cause, QUEUE_SYSTEM, kind ? (uint32_t)kind->number : 0, JS_UNDEFINED, NEVER);
}

static void ready(Loop *loop, Cause cause)
{
    Recorder *recorder = loop->observer_data;
    size_t operation = find_operation(recorder, cause);
    if (recorder->detailed)
        recorder_note_time(recorder);
    if (operation != NO_OPERATION)
        recorder_add(recorder, EVENT_READY, RECORDER_FIELDS(operations_since(recorder, operation)));
}

static void note_departures(Recorder *recorder, const Schedule *schedule)
{
    size_t *noted = &recorder->recording->departure_count;
    for (; *noted < BYTES_COUNT(&schedule->path.departures, Departure); ++*noted) {
        size_t held =
            operations_find(&recorder->operations, BYTES_ITEMS(&schedule->path.departures, Departure)[*noted].subject);
        recorder_add(recorder, EVENT_DEPARTURE,
                     RECORDER_FIELDS(held == NO_OPERATION ? 0 : operations_since(recorder, held) + 1));
    }
}

/* What a report would say that it is about, without the word that joins that to its kind. */
static uint32_t operand_text(Recorder *recorder, Cause cause)
{
    const Schedule *schedule = recorder->loop->world->schedule;
    const Description *description =
        schedule && schedule->names.describes ? names_description(&schedule->names, cause) : NULL;
    const char *text = description && description->operand ? description->operand : "";
    if (strncmp(text, "of ", 3) == 0 || strncmp(text, "to ", 3) == 0 || strncmp(text, "for ", 4) == 0)
        text = strchr(text, ' ') + 1;
    return *text ? recording_value(recorder->recording, text, strlen(text)) : 0;
}

static void begin_operation(Recorder *recorder, size_t operation, uint32_t operand)
{
    if (operation == NO_OPERATION)
        return;
    operations_begin(&recorder->operations, operation);
    add_short(recorder, EVENT_BEGIN, RECORDER_FIELDS(operations_since(recorder, operation), operand));
}

/* Most phases of most turns are empty, so a phase is written only once something runs in it. */
static void enter_phase(Loop *loop, Phase phase)
{
    Recorder *recorder = loop->observer_data;
    recorder->phase = phase;
    recorder->phase_is_new = true;
}

static void begin_task(Loop *loop, Cause cause)
{
    Recorder *recorder = loop->observer_data;
    recorder_note_time(recorder);
    if (recorder->phase_is_new) {
        recorder_add(recorder, EVENT_PHASE, RECORDER_FIELDS(recorder->phase, loop->turns - recorder->turns));
        recorder->phase_is_new = false;
        recorder->turns = loop->turns;
    }
    if (loop->world->schedule)
        note_departures(recorder, loop->world->schedule);
    recorder->last_cause = cause;
    recorder->last_task = find_operation(recorder, cause);
    begin_operation(recorder, recorder->last_task, operand_text(recorder, cause));
}

static void queue_tick(Loop *loop, JSValueConst function)
{
    Recorder *recorder = loop->observer_data;
    size_t operation = add_operation(recorder, 0, TRACE_QUEUE_TICKS, 0, function, NEVER);
    if (operation != NO_OPERATION)
        bytes_append(&recorder->ticks, &operation, sizeof operation);
}

static void begin_tick(Loop *loop)
{
    Recorder *recorder = loop->observer_data;
    if (loop->ticks.find_label)
        loop_enter_origin(loop, calls_first(&loop->ticks)->label);
    if (recorder->next_tick < BYTES_COUNT(&recorder->ticks, size_t))
        begin_operation(recorder, BYTES_ITEMS(&recorder->ticks, size_t)[recorder->next_tick++], 0);
    if (recorder->next_tick == BYTES_COUNT(&recorder->ticks, size_t))
        recorder->ticks.length = recorder->next_tick = 0;
}

/* --- What the program says. --- */

static void uncaught(Loop *loop, JSValueConst error)
{
    errors_note_uncaught(loop->observer_data, error);
}

static void unhandled(Loop *loop, JSValueConst reason)
{
    errors_note(loop->observer_data, ERROR_UNHANDLED, reason);
}

static void rejected(JSContext *ctx, JSValueConst reason)
{
    Recorder *recorder = recorder_of(loop_of(ctx));
    if (recorder->detailed)
        frames_refresh(recorder);
    if (recorder->detailed)
        errors_note(recorder, ERROR_REJECTS, reason);
}

/* The length without a last character that has only begun. */
static size_t whole_characters(const uint8_t *bytes, size_t length)
{
    for (size_t tail = 1; tail < 4 && tail <= length; tail++) {
        const uint8_t *lead = bytes + length - tail;
        if (*lead >= 0xc2 && *lead <= 0xf4 && utf8_measure_sequence(lead, tail) == -(int)tail)
            return length - tail;
    }
    return length;
}

static void add_output(Recorder *recorder, int stream, const void *bytes, size_t length, bool is_handed_on)
{
    if (!is_handed_on)
        recording_note_output(recorder->recording, bytes, length);
    size_t kept = length <= LONGEST_OUTPUT ? length : whole_characters(bytes, LONGEST_OUTPUT);
    uint32_t text = (is_handed_on ? recording_value : recording_text)(recorder->recording, bytes, kept);
    if (recorder->detailed)
        frames_refresh(recorder);
    if (recorder->loop->scope == SCOPE_WINDOW)
        trace_dom(recorder);
    add_short(recorder, EVENT_OUTPUT, RECORDER_FIELDS((uint64_t)stream, text, length - kept, is_handed_on));
}

/* A character that is cut between two writes shows with the second, as on a terminal. */
static void output(Loop *loop, int stream, const void *bytes, size_t length, bool is_handed_on)
{
    Recorder *recorder = loop->observer_data;
    if (recorder->recording->full)
        return;
    Bytes *unfinished = &recorder->unfinished[stream == 2][is_handed_on], joined = *unfinished;
    *unfinished = (Bytes){0};
    if (joined.length && bytes_append(&joined, bytes, length)) {
        bytes = joined.data;
        length = joined.length;
    }
    size_t whole = whole_characters(bytes, length);
    if (whole < length)
        bytes_append(unfinished, (const char *)bytes + whole, length - whole);
    if (whole || !length)
        add_output(recorder, stream, bytes, whole, is_handed_on);
    bytes_free(&joined);
}

/* --- Its life. It is a part of the engine, since the finalizers of frames outlast the loop. --- */

static void free_recorder(void *part)
{
    Recorder *recorder = part;
    operations_free(&recorder->operations);
    table_free(&recorder->origins);
    table_free(&recorder->kinds);
    table_free(&recorder->sorts);
    table_free(&recorder->of_system);
    for (size_t i = 0; i < 4; i++)
        bytes_free(&recorder->unfinished[i / 2][i % 2]);
    bytes_free(&recorder->ticks);
    bytes_free(&recorder->stack);
    outline_free(&recorder->outline);
}

static const PartType recorder_type = {.size = sizeof(Recorder), .free = free_recorder};

static void note_process(Recording *recording, const Loop *loop, uint32_t thread)
{
    int pid = (int)loop->world->system->number(loop->world, SYSTEM_PID);
    while (BYTES_COUNT(&recording->processes, int) < thread &&
           bytes_append(&recording->processes, &(int){0}, sizeof pid)) {
    }
    bytes_append(&recording->processes, &(int){loop->is_worker ? -pid : pid}, sizeof pid);
}

static void attach(Loop *loop)
{
    Recording *recording = loop->setup->observer_data;
    Recorder *recorder = engine_part(loop->ctx, &recorder_type);
    if (recorder) {
        *recorder = (Recorder){.recording = recording, .loop = loop, .previous = NO_OPERATION};
        list_init(&recorder->delegating);
        recorder->thread = atomic_fetch_add(&recording->thread_count, 1);
        if (loop->setup->is_child)
            note_process(recording, loop, recorder->thread);
        recorder->probes = JS_UNDEFINED;
        loop->observer_data = recorder;
        loop->muted++;
        bool attached = heap_init(&recorder->heap, recorder) && frames_init(recorder) &&
                        !JS_IsException(library_call(loop->ctx, "trace/rewrite", "install", 0, NULL));
        loop->muted--;
        own_files_watch(&recording->own_files, loop->world);
        if (attached) {
            /* So that a departure names the same lines as in the report. */
            if (recording->options.token && loop->world->schedule)
                loop_follow_origins(loop);
            loop->engine.microtasks.find_label = queue_microtask;
            loop->engine.on_rejection = rejected;
            ask_for_operands(recorder);
            return;
        }
    } else {
        loop->observer = NULL;
    }
    JS_FreeValue(loop->ctx, JS_GetException(loop->ctx));
    loop_abort_for_memory(loop);
}

static void detach(Loop *loop)
{
    Recorder *recorder = loop->observer_data;
    recorder_add(recorder, EVENT_THREAD_END, NULL, 0);
    loop->ticks.find_label = loop->engine.microtasks.find_label = NULL;
    loop->engine.on_rejection = NULL;
    errors_free(recorder);
    heap_free(&recorder->heap);
    JS_FreeValue(loop->ctx, recorder->probes);
    recorder->detailed = false;
    recorder->loop = NULL;
}

const LoopObserver recorder_observer = {
    .attach = attach,
    .detach = detach,
    .phase = enter_phase,
    .queued = queued,
    .continues = continues,
    .sent = sent,
    .received = received,
    .ready = ready,
    .cancelled = cancelled,
    .task_begin = begin_task,
    .task_end = end_operation,
    .tick_queued = queue_tick,
    .tick_begin = begin_tick,
    .tick_end = end_operation,
    .microtask_begin = microtask_begin,
    .microtask_end = end_operation,
    .uncaught = uncaught,
    .unhandled = unhandled,
    .output = output,
};
