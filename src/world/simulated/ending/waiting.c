/* Functions that still wait when a run ends. That is a hang if the default order took every call of them to its end. */
#include <stdlib.h>

#include "engine/waits.h"
#include "schedule/explain.h"
#include "world/simulated/simulation.h"

/* A token's `awaits` has a hash of the function's name above a count. */
enum { COUNT_BITS = 8, MOST_COUNT = (1 << COUNT_BITS) - 1, NAME_BITS = 24, MOST_TOLD = 6 };

typedef struct Left {
    Wait wait;
    size_t text; /* Where it starts in `texts`. */
} Left;

/* Of all threads that have ended. */
typedef struct Waiting {
    Bytes left, texts;
    Table functions; /* All that have waited; the number is set if one still does. */
    uint64_t newest; /* While collecting: waits that began later are passing ones. */
    const Simulation *simulation;
} Waiting;

static void free_waiting(void *part)
{
    Waiting *waiting = part;
    bytes_free(&waiting->left);
    bytes_free(&waiting->texts);
    table_free(&waiting->functions);
}

static Waiting *waiting_of(Simulation *simulation)
{
    static const PartType type = {.size = sizeof(Waiting), .free = free_waiting};
    return parts_get(&simulation->parts, &type);
}

static bool was_finished(const Baseline *baseline, uint64_t function)
{
    for (size_t i = 0; baseline && baseline->is_known && i < baseline->finished_count; i++) {
        if (baseline->finished[i] == function)
            return true;
    }
    return false;
}

/* Returns whether that could be a hang. */
static bool note_waiting(void *data, uint64_t function)
{
    Waiting *waiting = data;
    TableEntry *entry = table_put(&waiting->functions, function);
    if (entry)
        entry->number = true;
    const Baseline *baseline = waiting->simulation->schedule->findings.baseline;
    return waiting->simulation->options.bounds.awaits || was_finished(baseline, function);
}

static bool is_in_bundle(Findings *findings, const char *place)
{
    for (const char *name = findings->bundles.length ? bytes_text(&findings->bundles) : ""; *name;) {
        size_t length = strcspn(name, "\n");
        if (strncmp(place, name, length) == 0 && place[length] == ':')
            return true;
        name += length + (name[length] != '\0');
    }
    return false;
}

static void add_wait(void *data, const Wait *wait, const char *text)
{
    Waiting *waiting = data;
    const char *place = strchr(text, '(') + 1;
    if (wait->is_abandoned || wait->since > waiting->newest ||
        is_in_bundle(&waiting->simulation->schedule->findings, place))
        return;
    Left left = {*wait, waiting->texts.length};
    bytes_append(&waiting->texts, text, (size_t)(place - text));
    explain_place(&waiting->texts, place);
    if (bytes_append(&waiting->texts, "", 1))
        bytes_append(&waiting->left, &left, sizeof left);
}

void waiting_collect(Simulation *simulation, Loop *loop, RunEnd end)
{
    const Table *functions = waits_functions(&loop->engine);
    Waiting *waiting = functions && functions->count ? waiting_of(simulation) : NULL;
    if (!waiting)
        return;
    for (size_t i = 0; i < functions->capacity; i++) {
        if (functions->entries[i].key)
            table_put(&waiting->functions, functions->entries[i].key);
    }
    waiting->newest = end == END_LIMIT ? loop->engine.checkpoints / 2 : UINT64_MAX;
    waiting->simulation = simulation;
    /* A token may have been stored for that very wait. */
    bool was_stopped = end == END_EXIT && loop_is_alive(loop) && !simulation->options.bounds.awaits;
    waits_visit_pending(&loop->engine, was_stopped, note_waiting, add_wait, waiting);
}

void waiting_set_baseline(Simulation *simulation, Baseline *baseline)
{
    const Waiting *waiting = waiting_of(simulation);
    for (size_t i = 0; waiting && i < waiting->functions.capacity; i++) {
        const TableEntry *entry = &waiting->functions.entries[i];
        if (!entry->key || entry->number)
            continue;
        if (baseline->finished_count < MOST_FINISHED)
            baseline->finished[baseline->finished_count++] = entry->key;
        else
            simulation->schedule->findings.facts.truncated = true;
    }
}

static uint64_t mark_of(const Waiting *waiting, const Wait *wait)
{
    uint64_t count = 0;
    for (size_t i = 0; i < BYTES_COUNT(&waiting->left, Left) && count < MOST_COUNT; i++)
        count += BYTES_ITEMS(&waiting->left, Left)[i].wait.name == wait->name;
    return wait->name % (1 << NAME_BITS) << COUNT_BITS | count;
}

static bool should_have_finished(const Simulation *simulation, const Waiting *waiting, const Baseline *baseline,
                                 const Left *left)
{
    const Wait *wait = &left->wait;
    /* Only its place shows that a function in a bundle is a package's. */
    if (was_finished(baseline, wait->function) && !strstr(waiting->texts.data + left->text, "node_modules/"))
        return true;
    uint64_t marked = simulation->options.bounds.awaits;
    return marked && wait->name % (1 << NAME_BITS) == marked >> COUNT_BITS && mark_of(waiting, wait) >= marked;
}

uint64_t waiting_describe(Simulation *simulation, const Baseline *baseline, Bytes *text)
{
    const Waiting *waiting = waiting_of(simulation);
    Table told = {0};
    uint64_t mark = 0;
    for (size_t i = 0; waiting && i < BYTES_COUNT(&waiting->left, Left) && told.count < MOST_TOLD; i++) {
        const Left *left = &BYTES_ITEMS(&waiting->left, Left)[i];
        if (table_find(&told, left->wait.function) || !should_have_finished(simulation, waiting, baseline, left))
            continue;
        table_put(&told, left->wait.function);
        bytes_format(text, "%s\n", waiting->texts.data + left->text);
        mark = mark ? mark : mark_of(waiting, &left->wait);
    }
    table_free(&told);
    return mark;
}
