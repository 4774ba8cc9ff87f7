/* Shares a search's work among its three strategies. Only the systematic one decides what is complete. */
#pragma once

#include "explore/jobs/jobs.h"
#include "explore/search/frontier.h"
#include "explore/search/steering.h"

typedef enum Strategy { STRATEGY_SYSTEMATIC, STRATEGY_STEERED, STRATEGY_RANDOM, STRATEGY_COUNT } Strategy;

typedef struct Asked {
    Strategy strategy;
    Node *node; /* Of a systematic order. */
    Lead *lead; /* Of a steered one. */
    uint32_t shared_choices;
    uint64_t expected_work;
} Asked;

/* One pass over the orders. */
typedef struct Planner {
    Order bounds;         /* What all of its orders have in common. */
    uint64_t most_orders; /* Or 0. */
    uint64_t seed;
    bool is_only_systematic;

    /* The rest is its own, and starts zeroed. */
    Frontier frontier;
    Steerer steerer;
    Asked in_flight[ORDERS_IN_FLIGHT];
    uint64_t submitted, taken, opening, random_orders, systematic_only_until;
    uint32_t usual_choices; /* Those of the default order. */
    uint64_t work[STRATEGY_COUNT];
} Planner;

/* `shard` is from 0. */
void planner_init(Planner *planner, uint32_t shard, uint32_t shards);
void planner_free(Planner *planner);

/* Fills in the next order, whose payload lasts until the next call. False if there is none for now. */
bool planner_next(Planner *planner, Order *order);

/* Takes the oldest order's result. Returns whether it was a systematic one, and counts it if it is new. */
bool planner_learn(Planner *planner, const Result *result, uint64_t *new_orders);
