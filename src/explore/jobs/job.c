/* Inside a job: runs the program up to its first choice once, and then each order from there or from a later point. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/shelf.h"
#include "explore/jobs/board.h"
#include "explore/jobs/restart.h"
#include "explore/jobs/rewind.h"
#include "explore/jobs/saved_points.h"
#include "explore/jobs/shared_input.h"
#include "loop/door.h"
#include "loop/forks.h"
#include "schedule/explain.h"
#include "world/simulated/tests.h"

/* Marking so much of the heap takes about as long as a fork does. */
enum { HEAP_PER_FORK = 3 << 20 };

typedef struct Job {
    Board *board;
    size_t index;
    const Subject *subject;
    Runtime *runtime;
    Schedule *schedule;
    Bytes output, input;
    bool has_input, output_is_cut;
    uint64_t output_hash;
    Profile profile; /* Of this run, in case it turns out to be the default order. */
    Bytes taken;     /* The same: of Option. */

    SavedPoints *points;
    bool saves_points;

    Slot *slot;
    size_t picks_made;
    Bytes branches;
    RandomOrder random;
} Job;

static int capture(void *data, int stream, const void *bytes, size_t length)
{
    Job *job = data;
    if (stream != STDOUT_FILENO)
        return 0;
    for (size_t i = 0; i < length; i++)
        job->output_hash =
            (job->output_hash + ((const uint8_t *)bytes)[i] + 1) * 0x9e3779b97f4a7c15U ^ job->output_hash >> 31;
    size_t room = MOST_OUTPUT - job->output.length;
    job->output_is_cut |= length > room;
    bytes_append(&job->output, bytes, length < room ? length : room);
    return 0;
}

static const char *read_input(void *data, size_t *length)
{
    Job *job = data;
    int status = job->has_input ? 0 : shared_input_read(job->subject->input, &job->input);
    job->has_input = true;
    if (status < 0)
        loop_abort(job->runtime->loop, END_REFUSED, 2, "cannot read standard input: %s.", strerror(-status));
    *length = job->input.length;
    return bytes_text(&job->input);
}

static bool is_default_order(const Slot *slot)
{
    return slot->order.kind == ORDER_PICKS && slot->order.payload.length == 0;
}

static void note_write(Schedule *schedule, uint64_t subject)
{
    Job *job = schedule->steering.data;
    if (!job->slot || is_default_order(job->slot))
        profile_note_write(&job->profile, subject);
}

static bool is_too_far_out(const Schedule *schedule)
{
    return BYTES_COUNT(&schedule->path.departures, Departure) + MOST_OPTIONS > MOST_DEPARTURES;
}

static bool is_barred(const Job *job, const Choice *choice, size_t index)
{
    return index > 0 && job->slot->order.is_bounded && choice->options[index].need > job->slot->order.most_need;
}

static void note_branch(Job *job, const Choice *choice)
{
    if (BYTES_COUNT(&job->branches, Branch) == MOST_BRANCHES || is_too_far_out(job->schedule)) {
        job->schedule->findings.facts.truncated = true;
        return;
    }
    /* Any value but the default is one departure, as if only the first option cost anything to pass over. */
    Branch branch = {(uint32_t)choice->count, choice->kind == DEPARTURE_HOLD ? 0 : ~1U};
    for (size_t i = 0; i < choice->count; i++) {
        branch.free_options |= (uint32_t)choice->options[i].was_held << i;
        branch.barred |= (uint32_t)is_barred(job, choice, i) << i;
    }
    bytes_append(&job->branches, &branch, sizeof branch);
}

static bool is_held(const Holds *holds, const Option *option)
{
    for (const Held *held = holds->items; held < holds->items + holds->count; held++) {
        if (held->operation == option->given || (held->has_steps && held->operation == option->operation))
            return true;
    }
    return false;
}

static size_t keep_holding(const Job *job, const Choice *choice)
{
    for (size_t i = 0; choice->kind == DEPARTURE_HOLD && i < choice->count; i++) {
        if (!is_held(&job->slot->order.holds, &choice->options[i]))
            return i;
    }
    return 0;
}

static Slot *running_slot(const Job *job)
{
    return board_slot(job->board, job->board->running[job->index] - 1);
}

static size_t follow_picks(Schedule *schedule, const Choice *choice)
{
    Job *job = schedule->steering.data;
    uint32_t number = schedule->path.choices, usual = job->board->profile.holds + job->board->profile.values;
    if (job->saves_points && job->slot->order.shared_choices && number <= job->slot->order.shared_choices &&
        saved_points_pass(job->points, &schedule->path, usual)) {
        job->slot = running_slot(job);
        sim_renew_patience(job->runtime->world);
        job->picks_made = BYTES_COUNT(&schedule->path.picks, Pick);
    }
    const Pick *picks = job->slot->order.payload.data;
    if (job->picks_made < SPAN_COUNT(job->slot->order.payload, Pick)) {
        const Pick *next = &picks[job->picks_made];
        job->picks_made += next->choice == number;
        return next->choice == number && next->option < choice->count ? next->option : 0;
    }
    if (job->slot->order.kind == ORDER_STEERED)
        return number < job->slot->order.shared_choices || is_too_far_out(schedule) ? 0 : keep_holding(job, choice);
    note_branch(job, choice);
    /* No later order starts from here on. */
    schedule->names.trail.is_kept &= is_default_order(job->slot);
    if (is_default_order(job->slot)) {
        ++*(choice->kind == DEPARTURE_HOLD ? &job->profile.holds : &job->profile.values);
        if (choice->kind == DEPARTURE_HOLD && choice->options[0].sort != HAPPENING_STEP)
            bytes_append(&job->taken, &choice->options[0], sizeof(Option));
    }
    return 0;
}

static size_t choose_at_random(Schedule *schedule, const Choice *choice)
{
    Job *job = schedule->steering.data;
    size_t chosen = is_too_far_out(schedule) ? 0 : random_order_choose(&job->random, choice);
    return is_barred(job, choice, chosen) ? 0 : chosen;
}

static void hand_back(Board *board, size_t index)
{
    uint64_t number = board->running[index] - 1;
    board->running[index] = 0;
    board_slot(board, number)->done = true;
    if (board->awaited == number)
        sem_post(&board->progress);
}

/* In the process that the runs are forks of. */
static void after_child(void *data, int signal)
{
    Job *job = data;
    if (!signal) {
        runtime_load_ahead(job->runtime);
        return;
    }
    if (!job->board->running[job->index])
        _exit(1);
    running_slot(job)->result = (Result){.crash_signal = signal};
    hand_back(job->board, job->index);
}

/* It has one already if that was taken ahead of a rewind. */
static Slot *await_order(Job *job)
{
    Board *board = job->board;
    while (!board->running[job->index]) {
        while (sem_wait(&board->work) != 0) {
        }
        board->running[job->index] = ++board->next;
        if (running_slot(job)->cancelled)
            hand_back(board, job->index);
    }
    return running_slot(job);
}

/* Returns once for each order. */
static void take_order(Schedule *schedule)
{
    Job *job = schedule->steering.data;
    Board *board = job->board;
    /* A collection that is nearly due would otherwise be held again in every order. */
    engine_postpone_collection(&job->runtime->loop->engine);
    schedule->names.trail.sightings.length = 0;
    restart_from_here(after_child, job, 1 + job->runtime->loop->engine.heap_size / HEAP_PER_FORK);
    job->slot = await_order(job);
    sim_renew_patience(job->runtime->world);
    const Order *order = &job->slot->order;
    schedule->names.ignores_parents = order->ignores_parents;
    if (order->kind == ORDER_PICKS || order->kind == ORDER_STEERED) {
        schedule->steering.strategy = follow_picks;
    } else if (order->kind == ORDER_RANDOM) {
        random_order_init(&job->random, &board->profile, &schedule->names.trail, order->seed);
        schedule->steering.strategy = choose_at_random;
    } else {
        plan_set(&schedule->plan, order->payload.data, SPAN_COUNT(order->payload, Departure));
        schedule->timeline.first_kept_moment = schedule->timeline.moments;
        schedule->timeline.keeps_history = true;
        schedule->names.trail.is_kept = false;
    }
}

static Span keep(Job *job, const Bytes *bytes)
{
    return slot_keep(job->slot, bytes->data, bytes->length);
}

static Span keep_kinds(Job *job)
{
    Bytes kinds = {0};
    const Table *table = &job->schedule->names.kinds;
    for (size_t i = 0; job->schedule->path.departures.length && i < table->capacity; i++) {
        if (table->entries[i].key)
            bytes_append(&kinds, table->entries[i].pointer, strlen(table->entries[i].pointer) + 1);
    }
    return keep(job, &kinds);
}

static Span keep_reasons(Job *job)
{
    Bytes reasons = {0};
    if (job->schedule->names.describes)
        explain_path(&reasons, job->schedule);
    return keep(job, &reasons);
}

static _Noreturn void finish(Loop *loop, void *data)
{
    Job *job = data;
    Schedule *schedule = job->schedule;
    schedule_fork(schedule);
    if (job->taken.length && !job->board->profile.class_count) {
        profile_classify(&job->profile, &schedule->names.trail, BYTES_ITEMS(&job->taken, Option),
                         BYTES_COUNT(&job->taken, Option));
        job->board->profile = job->profile;
    } else if (job->profile.values && !job->board->profile.values) {
        job->board->profile.values = job->profile.values;
    }

    Result *result = &job->slot->result;
    *result = (Result){
        .end = loop->end,
        .status = loop->status & 0xff,
        .facts = schedule->findings.facts,
        .choices = schedule->path.choices,
        .output_hash = job->output_hash,
        .output_is_cut = job->output_is_cut,
        .misfits = schedule_misfit(schedule) != NULL,
    };
    result->departures = keep(job, &schedule->path.departures);
    result->kinds = keep_kinds(job);
    OrderKind kind = job->slot->order.kind;
    if (kind == ORDER_PLAN || kind == ORDER_STEERED)
        result->picks = keep(job, &schedule->path.picks);
    result->branches = keep(job, &job->branches);
    result->refusal = loop->end == END_REFUSED ? keep(job, &loop->failure) : (Span){0};
    result->failures = keep(job, &schedule->findings.failures);
    result->lack = keep(job, &schedule->findings.lack);
    result->never_fired = keep(job, &schedule->findings.never_fired);
    result->shortfall = keep(job, &schedule->findings.shortfall);
    result->output = keep(job, &job->output);
    result->reasons = keep_reasons(job);
    result->history = keep(job, &schedule->timeline.history);
    result->first_moment = schedule->timeline.first_kept_moment;
    if (kind == ORDER_STEERED || is_default_order(job->slot))
        result->trail = keep(job, &schedule->names.trail.sightings);
    hand_back(job->board, job->index);
    if (rewind_has(0))
        saved_points_resume(job->points, &await_order(job)->order);
    else
        runtime_note_loads(job->runtime);
    _exit(0);
}

static _Noreturn void go_on(Job *job, Start *start)
{
    job->runtime = start->runtime;
    job->runtime->setup.stopped = finish;
    job->runtime->setup.stopped_data = job;
    job->schedule->path.choices = 0;
    if (job->schedule->names.describes)
        loop_follow_origins(job->runtime->loop);
    sim_set_bounds(job->runtime->world, &job->subject->runtime.simulation.bounds);
    /* The frame that holds it is about to go. */
    job->subject = NULL;
    longjmp(start->place, 1);
}

void job_main(Board *board, size_t index, const Subject *subject, bool describes)
{
    /* The search hears the terminal's signals, and ends its jobs itself. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    restart_die_with_parent();
    rewind_prepare();

    Job *job = calloc(1, sizeof(Job));
    if (!job)
        _exit(1);
    Start *start = subject->start;
    Schedule own = {0}, *schedule = start ? start->runtime->world->schedule : &own;
    *job = (Job){board,
                 index,
                 subject,
                 .schedule = schedule,
                 .points = saved_points_new(),
                 .saves_points = !subject->saves_no_points};
    if (!job->points)
        _exit(1);
    schedule->steering =
        (Steering){.before_first_choice = take_order, .on_write = note_write, .data = job, .loads = loads_new()};
    schedule->shelf = schedule->shelf ? schedule->shelf : shelf_open(NULL);
    schedule->names.describes = describes;
    schedule->names.trail.is_kept = !describes;
    schedule->findings.baseline = &board->baseline;
    if (start)
        go_on(job, start);
    RuntimeOptions options = subject->runtime;
    options.real.owns_process = true;
    options.simulation.arguments = subject->program.args;
    options.simulation.argument_count = subject->program.arg_count;
    options.simulation.schedule = schedule;
    options.simulation.write = capture;
    options.simulation.read_input = read_input;
    options.simulation.data = options.stopped_data = job;
    options.stopped = finish;
    if (!(job->runtime = runtime_new(&options)))
        _exit(1);
    runtime_start(job->runtime, &subject->program);
    rondo_run(job->runtime);
    finish(job->runtime->loop, job);
}
