/* Orders that are aimed by what earlier ones did, so that a race is not lost among hundreds of routine operations.
 *
 * A steered order follows an earlier one up to some choice, and makes one move there: it holds an operation back for as
 * long as it can, lets a held one go, or takes another value. Moves are tried cheapest first. One is cheap if what it
 * is about is rare in the run, and if it lets an operation go just after another that touches the same file or socket,
 * or was started by the same code. An order that reaches new code or a new output makes the moves that follow it cheap.
 */
#pragma once

#include "explore/jobs/order.h"

typedef struct Lead Lead;

enum { MOST_COST = 64 };

typedef struct Moves {
    Bytes list; /* Of Move, oldest first. */
    size_t taken;
} Moves;

typedef struct Steerer {
    uint32_t shard, shards; /* From 0. */
    Moves by_cost[MOST_COST];
    uint32_t ceiling; /* Moves that cost this much are not kept, for want of room. */
    size_t bytes;
    Table reached;       /* The sites and outputs of all its orders. */
    Table tallies, uses; /* For one run at a time. */
    Bytes picks;
} Steerer;

void steerer_init(Steerer *steerer, uint32_t shard, uint32_t shards);
void steerer_free(Steerer *steerer);

/* That of the next move, or MOST_COST. */
uint32_t steerer_least_cost(const Steerer *steerer);

/* Fills in the next order, whose payload lasts until the next call. NULL if there is none for now. */
Lead *steerer_take(Steerer *steerer, Order *order);

/* Adds the moves that can follow an order, and releases its lead. That is NULL for the default order. */
void steerer_expand(Steerer *steerer, Lead *lead, const Result *result);

/* For an order whose result will never come. */
void steerer_abandon(Steerer *steerer, Lead *lead);
