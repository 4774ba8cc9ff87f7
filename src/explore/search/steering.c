#include "explore/search/steering.h"

#include <stdlib.h>

/* Two more of cost stand for half the promise. */
enum {
    COST_OF_LONE_SUBJECT = 1, /* Nothing else touches what it does. */
    COST_OF_RELEASE = 1,
    COST_OF_OTHER_SUBJECT = 2,
    COST_OF_OTHER_FILE = 2,
    COST_OF_VALUE = 3,
    COST_OF_DEPTH = 5,   /* For a departure on top of another, */
    COST_AFTER_NEWS = 2, /* unless that has reached something new. A move about the new thing itself starts afresh. */

    USUAL_USES = 8,
    MOST_BYTES = 8 << 20,
    MOST_REACHED = 1 << 18,
};

/* A steered order, and once it has run, the path that its moves branch off. */
struct Lead {
    uint32_t references, cost, from;
    Holds holds;
    Bytes picks;
};

typedef enum MoveKind { MOVE_HOLD, MOVE_RELEASE, MOVE_FREE_STEPS, MOVE_PICK } MoveKind;

typedef struct Move {
    Lead *lead;
    Held about;
    uint32_t choice;
    uint8_t kind, option;
    uint8_t ended; /* As bits: the lead's holds that are over by then. */
} Move;

/* A site's part in one run. */
typedef struct Tally {
    uint16_t count, seen;
    bool is_new; /* No earlier order has reached it. */
} Tally;

/* The same for a subject. */
typedef struct Use {
    uint32_t count;
    uint32_t origins; /* A bit for each call of the program's that touches it, by its hash. */
} Use;

_Static_assert(MOST_SIGHTINGS <= UINT16_MAX, "counts fit");

void steerer_init(Steerer *steerer, uint32_t shard, uint32_t shards)
{
    *steerer = (Steerer){shard, shards, .ceiling = MOST_COST};
}

void steerer_abandon(Steerer *steerer, Lead *lead)
{
    if (!lead || --lead->references)
        return;
    steerer->bytes -= lead->picks.length;
    bytes_free(&lead->picks);
    free(lead);
}

static void drop_moves(Steerer *steerer, Moves *moves)
{
    for (; moves->taken < BYTES_COUNT(&moves->list, Move); moves->taken++)
        steerer_abandon(steerer, BYTES_ITEMS(&moves->list, Move)[moves->taken].lead);
    steerer->bytes -= moves->list.length;
    bytes_free(&moves->list);
    *moves = (Moves){0};
}

void steerer_free(Steerer *steerer)
{
    for (size_t cost = 0; cost < MOST_COST; cost++)
        drop_moves(steerer, &steerer->by_cost[cost]);
    table_free(&steerer->reached);
    table_free(&steerer->tallies);
    table_free(&steerer->uses);
    bytes_free(&steerer->picks);
}

static Holds holds_after(const Move *move)
{
    Holds holds = {0};
    for (size_t i = 0; i < move->lead->holds.count; i++) {
        Held held = move->lead->holds.items[i];
        bool is_moved = held.operation == move->about.operation;
        held.has_steps &= !is_moved;
        if (!(move->ended >> i & 1) && !(is_moved && move->kind == MOVE_RELEASE))
            holds.items[holds.count++] = held;
    }
    if (move->kind == MOVE_HOLD)
        holds.items[holds.count++] = move->about;
    return holds;
}

uint32_t steerer_least_cost(const Steerer *steerer)
{
    uint32_t cost = 0;
    while (cost < MOST_COST && !steerer->by_cost[cost].list.length)
        cost++;
    return cost;
}

Lead *steerer_take(Steerer *steerer, Order *order)
{
    uint32_t cost = steerer_least_cost(steerer);
    Lead *lead = cost < MOST_COST ? malloc(sizeof(Lead)) : NULL;
    if (!lead)
        return NULL;
    Moves *moves = &steerer->by_cost[cost];
    Move move = BYTES_ITEMS(&moves->list, Move)[moves->taken++];
    *lead = (Lead){1, cost, move.choice + (move.kind == MOVE_PICK), holds_after(&move)};

    const Pick *picks = BYTES_ITEMS(&move.lead->picks, Pick);
    size_t count = 0;
    while (count < BYTES_COUNT(&move.lead->picks, Pick) && picks[count].choice < move.choice)
        count++;
    steerer->picks.length = 0;
    bytes_append(&steerer->picks, picks, count * sizeof(Pick));
    if (move.kind == MOVE_PICK)
        bytes_append(&steerer->picks, &(Pick){move.choice, move.option}, sizeof(Pick));
    order->kind = ORDER_STEERED;
    order->payload = span_of(&steerer->picks);
    order->shared_choices = move.choice;
    order->holds = lead->holds;

    steerer_abandon(steerer, move.lead);
    if (moves->taken == BYTES_COUNT(&moves->list, Move))
        drop_moves(steerer, moves);
    return lead;
}

static void add_move(Steerer *steerer, uint32_t cost, Move move)
{
    if (cost >= steerer->ceiling || !bytes_append(&steerer->by_cost[cost].list, &move, sizeof move))
        return;
    move.lead->references++;
    steerer->bytes += sizeof move;
}

static void keep_within_bounds(Steerer *steerer)
{
    if (steerer->bytes < MOST_BYTES / 4)
        steerer->ceiling = MOST_COST;
    while (steerer->bytes > MOST_BYTES && steerer->ceiling > 0)
        drop_moves(steerer, &steerer->by_cost[--steerer->ceiling]);
}

/* Returns whether no earlier order has. */
static bool reach(Steerer *steerer, uint64_t key)
{
    size_t known = steerer->reached.count;
    return known < MOST_REACHED && table_put(&steerer->reached, key | 1) && steerer->reached.count > known;
}

static Use use_of(const Steerer *steerer, const Sighting *sighting)
{
    Use use = {0};
    const TableEntry *entry = sighting->subject ? table_find(&steerer->uses, sighting->subject) : NULL;
    if (entry)
        memcpy(&use, &entry->number, sizeof use);
    return use;
}

static void count_use(Steerer *steerer, const Sighting *sighting)
{
    Use use = use_of(steerer, sighting);
    use = (Use){use.count + 1, use.origins | 1U << sighting->site.origin % 32};
    TableEntry *entry = table_put(&steerer->uses, sighting->subject);
    if (entry)
        memcpy(&entry->number, &use, sizeof use);
}

/* Operations are alike if they come from one site, and the same calls touch their subjects. So the read of a file that
 * is also written is not lost among a hundred others. NULL if memory ran out. */
static Tally *tally_of(Steerer *steerer, const Sighting *sighting)
{
    uint64_t key = hash_combine(sighting->site.call, use_of(steerer, sighting).origins) | 1;
    TableEntry *entry = table_put(&steerer->tallies, key);
    return entry ? (Tally *)(void *)&entry->number : NULL;
}

/* Returns whether the run has reached something new. */
static bool take_stock(Steerer *steerer, const Sighting *trail, size_t count, uint64_t output_hash)
{
    table_clear(&steerer->uses);
    table_clear(&steerer->tallies);
    for (const Sighting *sighting = trail; sighting < trail + count; sighting++) {
        if (sighting->subject && sighting->sight == SIGHT_EVENT)
            count_use(steerer, sighting);
    }
    bool is_new = reach(steerer, output_hash);
    for (const Sighting *sighting = trail; sighting < trail + count; sighting++) {
        Tally *tally = sighting->sight == SIGHT_STEP ? NULL : tally_of(steerer, sighting);
        if (tally && tally->count++ == 0 && sighting->sight == SIGHT_EVENT)
            is_new |= tally->is_new = reach(steerer, (uint64_t)sighting->site.call << 1);
    }
    return is_new;
}

static uint32_t bits_of(uint64_t number)
{
    return 63 - (uint32_t)__builtin_clzll(number | 1);
}

/* The first of many stands for the others, and is still less likely to matter than one that is alone. */
static uint32_t cost_of_routine(Tally *tally, const Sighting *sighting)
{
    tally->seen += sighting->sight != SIGHT_STEP;
    uint64_t place = tally->seen ? tally->seen : 1;
    return bits_of(place * place * tally->count);
}

static uint32_t cost_of_distance(const Held *held, const Sighting *other)
{
    if (held->subject && held->subject == other->subject)
        return 0;
    /* What is no choice, such as a timer, is mostly a deadline for something. */
    return COST_OF_OTHER_SUBJECT + (held->file == other->site.file || !other->options ? 0 : COST_OF_OTHER_FILE);
}

typedef struct Waiting {
    uint32_t release_cost; /* The least, by what has happened since it was last passed over. */
    bool has_freed_steps;
} Waiting;

/* Goes along the trail of a lead's run. */
typedef struct Walk {
    Steerer *steerer;
    Lead *lead;
    uint32_t further; /* What one more departure costs, at the least. */
    uint8_t ended;    /* As in Move. */
    Waiting held[MOST_HELD];
} Walk;

static void offer(Walk *walk, uint32_t cost, const Sighting *at, MoveKind kind, Held about, uint8_t option)
{
    Steerer *steerer = walk->steerer;
    bool is_first = !walk->lead->from && !walk->lead->holds.count;
    if (!is_first || hash_combine(at->choice, option) % steerer->shards == steerer->shard)
        add_move(steerer, cost, (Move){walk->lead, about, at->choice, kind, option, walk->ended});
}

/* Returns whether the sighting is of a held operation. */
static bool offer_releases(Walk *walk, const Sighting *sighting, uint32_t routine)
{
    bool is_held = false;
    for (size_t i = 0; i < walk->lead->holds.count; i++) {
        Held hold = walk->lead->holds.items[i];
        Waiting *held = &walk->held[i];
        if (sighting->operation == hold.operation) {
            is_held = true;
            walk->ended |= (sighting->sight != SIGHT_STEP) << i;
        }
        if (walk->ended >> i & 1 || sighting->sight == SIGHT_VALUE)
            continue;
        uint32_t cost = walk->lead->cost + COST_OF_RELEASE + routine + cost_of_distance(&hold, sighting);
        if (sighting->chosen) {
            offer(walk, held->release_cost, sighting, MOVE_RELEASE, hold, 0);
            held->release_cost = MOST_COST;
        }
        /* It may have taken effect in time, and only its callback be late. */
        if (sighting->chosen && sighting->sight == SIGHT_STEP && hold.has_steps && !held->has_freed_steps) {
            held->has_freed_steps = true;
            offer(walk, walk->lead->cost, sighting, MOVE_FREE_STEPS, hold, 0);
        }
        if (sighting->sight != SIGHT_MOMENT && cost < held->release_cost)
            held->release_cost = cost;
    }
    return is_held;
}

static void offer_departures(Walk *walk, const Sighting *sighting, uint32_t cost)
{
    if (sighting->sight == SIGHT_VALUE || sighting->sight == SIGHT_STEP) {
        cost += (sighting->sight == SIGHT_VALUE ? COST_OF_VALUE : 0) + 2 * bits_of(sighting->options - 1U);
        for (uint8_t option = sighting->chosen + 1; option < sighting->options; option++)
            offer(walk, cost, sighting, MOVE_PICK, (Held){0}, option);
    }
    size_t still_held = walk->lead->holds.count - (size_t)__builtin_popcount(walk->ended);
    bool can_wait = sighting->sight == SIGHT_EVENT || sighting->sight == SIGHT_STEP;
    if (can_wait && sighting->chosen + 1 < sighting->options && still_held < MOST_HELD) {
        /* The first turn of a loop has a stack of its own, but the loop's file or socket. */
        Use use = use_of(walk->steerer, sighting);
        cost += (__builtin_popcount(use.origins) > 1 ? 0 : COST_OF_LONE_SUBJECT) + bits_of(use.count / USUAL_USES);
        offer(walk, cost, sighting, MOVE_HOLD,
              (Held){sighting->operation, sighting->subject, sighting->site.file, true}, 0);
    }
}

static void add_moves(Walk *walk, const Sighting *trail, size_t count)
{
    const Lead *lead = walk->lead;
    for (size_t i = 0; i < lead->holds.count; i++)
        walk->held[i].release_cost = MOST_COST;
    for (const Sighting *sighting = trail; sighting < trail + count; sighting++) {
        Tally *tally = tally_of(walk->steerer, sighting);
        if (!tally)
            return;
        uint32_t routine = cost_of_routine(tally, sighting);
        if (sighting->choice >= lead->from && !offer_releases(walk, sighting, routine) && sighting->options > 1)
            offer_departures(walk, sighting, routine + (tally->is_new ? 0 : walk->further));
    }
}

void steerer_expand(Steerer *steerer, Lead *lead, const Result *result)
{
    const Sighting *trail = result->trail.data;
    size_t count = SPAN_COUNT(result->trail, Sighting);
    bool is_new = take_stock(steerer, trail, count, result->output_hash);
    uint32_t further = !lead ? 0 : is_new ? lead->cost / 2 + COST_AFTER_NEWS : lead->cost + COST_OF_DEPTH;
    if (!lead && (lead = calloc(1, sizeof(Lead))))
        lead->references = 1;
    if (!lead)
        return;
    if (bytes_append(&lead->picks, result->picks.data, result->picks.length)) {
        steerer->bytes += lead->picks.length;
        add_moves(&(Walk){steerer, lead, further}, trail, count);
    }
    steerer_abandon(steerer, lead);
    keep_within_bounds(steerer);
}
