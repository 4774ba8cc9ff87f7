/* CHOICE: a read takes all that has come, or stops where a write did, or inside a character; under --split-writes,
 * anywhere. */
#include "base/utf8.h"
#include "world/simulated/simulation.h"

enum { MOST_CUTS = 64, LONGEST_CHARACTER = 4 };

typedef struct Cuts {
    Simulation *simulation;
    Choice choice;
} Cuts;

static void add_cut(Cuts *cuts, size_t length, Need need)
{
    Choice *choice = &cuts->choice;
    const Bounds *bounds = &cuts->simulation->options.bounds;
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->options[i].value == length)
            return;
    }
    if (need == NEED_NETWORK && bounds->local_network && !bounds->split_writes)
        schedule_leave_alone(cuts->simulation->schedule, CHANCE_NETWORK);
    else if (choice->count == MOST_OPTIONS)
        cuts->simulation->schedule->findings.facts.truncated = true;
    else
        choice->options[choice->count++] = (Option){.value = (uint32_t)length, .need = need};
}

/* Before the last byte of the first character of each size, and of the last character of all. Compressed or encrypted
 * bytes, in which characters turn up by accident, get none. */
static void add_characters(Cuts *cuts, const Readable *readable)
{
    size_t ends[LONGEST_CHARACTER + 1] = {0}, invalid = 0;
    for (size_t at = 0; at < readable->length;) {
        int size = readable->bytes[at] < 0x80 ? 1 : utf8_measure_sequence(readable->bytes + at, readable->length - at);
        invalid += size < 0;
        at += (size_t)(size < 0 ? -size : size);
        if (size > 1) {
            ends[0] = at;
            ends[size] = ends[size] ? ends[size] : at;
        }
    }
    for (size_t i = COUNT_OF(ends); invalid <= 2 + readable->length / 8 && i-- > 0;) {
        if (ends[i] && cuts->choice.count < MOST_OPTIONS)
            add_cut(cuts, ends[i] - 1, readable->inside_write);
    }
}

static Cause name_cut(World *world, Cause read)
{
    Cause cut = read ? sim_cause(world, read, "chunk", 0)
                     : schedule_aside(world->schedule, "chunk", 0, 0, world->loop ? world->loop->ctx : NULL);
    Description *description = names_description(&world->schedule->names, cut);
    if (description) {
        description->about = read;
        description->title = "standard input";
    }
    return cut;
}

size_t sim_cut(World *world, const Readable *readable)
{
    Simulation *simulation = simulation_of(world);
    if (readable->length < 2 || !schedule_is_steered(world->schedule))
        return readable->length;
    Cuts cuts;
    cuts.simulation = simulation;
    choice_begin(&cuts.choice, DEPARTURE_VALUE, 0);
    add_cut(&cuts, readable->length, NEED_ORDER);
    for (size_t i = 0; i < readable->write_count; i++)
        add_cut(&cuts, readable->write_ends[i], readable->between_writes);

    size_t first_character = MOST_OPTIONS;
    if (simulation->options.bounds.split_writes) {
        size_t first_write = readable->write_count ? readable->write_ends[0] : readable->length;
        size_t stride = first_write / (MOST_CUTS - readable->write_count) + 1;
        for (size_t length = 1; length < first_write; length += stride)
            add_cut(&cuts, length, readable->inside_write);
    } else {
        schedule_leave_alone(world->schedule, CHANCE_CUTS);
    }
    /* One such cut shows that a program decodes each chunk by itself, and more would multiply the orders. */
    if (!simulation->has_cut_character) {
        first_character = cuts.choice.count;
        add_characters(&cuts, readable);
    }
    if (cuts.choice.count == 1)
        return readable->length;
    cuts.choice.subject = name_cut(world, readable->cause);
    size_t chosen = schedule_choose(world->schedule, &cuts.choice);
    simulation->has_cut_character |= chosen >= first_character;
    return cuts.choice.options[chosen].value;
}
