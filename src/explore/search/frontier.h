/* The systematic search: every order exactly once, those with the fewest departures first.
 *
 * An order is its parent's picks and one more, at a later choice. The search goes level by level, a level being the
 * orders with so many departures: delay bounding (Emmi, Qadeer and Rakamaric, POPL 2011). Orders of later levels are
 * kept up to a limit. Past it they are dropped, and found again by running the earlier levels once more, so memory does
 * not grow with the search. */
#pragma once

#include "explore/jobs/order.h"

typedef struct Node Node;

typedef struct Frontier {
    uint32_t shard, shards; /* From 0. */
    uint32_t level;
    bool starts_late; /* Within a level, the orders that depart last come first. They share the most with the others. */
    Bytes current, later; /* Of Node pointers. */
    Bytes picks;
    bool dropped_later;
    size_t in_flight, nodes;
    bool lost_orders; /* Even the current level did not fit. */
} Frontier;

void frontier_init(Frontier *frontier, uint32_t shard, uint32_t shards);
void frontier_free(Frontier *frontier);

/* Fills in the next order, whose payload lasts until the next call. NULL if there is none until more results are in, or
 * none at all. */
Node *frontier_take(Frontier *frontier, Order *order);

/* Adds the orders that branch off this one, and releases it. Returns whether it counts for this shard and is new. */
bool frontier_expand(Frontier *frontier, Node *node, Span branches);

/* For an order whose result will never come. The level then stays unfinished. */
void frontier_abandon(Frontier *frontier, Node *node);

bool frontier_is_done(const Frontier *frontier);

/* How many orders are known and still to be run. */
size_t frontier_size(const Frontier *frontier);
