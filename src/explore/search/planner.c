#include "explore/search/planner.h"

enum {
    /* A search that looks this small is finished before the other strategies could help. */
    SMALL_SEARCH = 8192,
    SMALL_FRONTIER = 16,
    /* With so few choices in a run the systematic search soon gets deep, and has most of the work. */
    FEW_CHOICES = 24,
    /* An order that starts at its last choice still costs this part of a whole run. */
    LEAST_WORK_DIVISOR = 8,
    LEAST_IN_FLIGHT = 8,
    PROMISING_COST = 8,
    MOST_OPENING = 600,
    WORK_UNIT = 12,
};

static const uint32_t SHARES[STRATEGY_COUNT] = {12, 3, 2}, SHARES_WITH_FEW_CHOICES[STRATEGY_COUNT] = {12, 2, 2};
static const Strategy OPENING[] = {STRATEGY_STEERED, STRATEGY_RANDOM, STRATEGY_STEERED, STRATEGY_SYSTEMATIC,
                                   STRATEGY_STEERED};

void planner_init(Planner *planner, uint32_t shard, uint32_t shards)
{
    frontier_init(&planner->frontier, shard, shards);
    steerer_init(&planner->steerer, shard, shards);
}

void planner_free(Planner *planner)
{
    for (uint64_t number = planner->taken; number < planner->submitted; number++) {
        frontier_abandon(&planner->frontier, planner->in_flight[number % ORDERS_IN_FLIGHT].node);
        steerer_abandon(&planner->steerer, planner->in_flight[number % ORDERS_IN_FLIGHT].lead);
    }
    frontier_free(&planner->frontier);
    steerer_free(&planner->steerer);
}

static bool is_large(const Planner *planner)
{
    const Frontier *frontier = &planner->frontier;
    return planner->taken > 0 && !planner->is_only_systematic && planner->submitted >= planner->systematic_only_until &&
           (frontier_size(frontier) > SMALL_FRONTIER || frontier->dropped_later || planner->submitted > SMALL_SEARCH);
}

static bool take(Planner *planner, Strategy strategy, Order *order)
{
    Asked *asked = &planner->in_flight[planner->submitted % ORDERS_IN_FLIGHT];
    *asked = (Asked){strategy};
    asked->node = strategy == STRATEGY_SYSTEMATIC ? frontier_take(&planner->frontier, order) : NULL;
    asked->lead = strategy == STRATEGY_STEERED ? steerer_take(&planner->steerer, order) : NULL;
    if (strategy != STRATEGY_RANDOM)
        return asked->node || asked->lead;
    order->kind = ORDER_RANDOM;
    order->seed =
        hash_combine(planner->seed, planner->random_orders++ * planner->frontier.shards + planner->frontier.shard);
    return true;
}

/* Work is counted in the choices that an order does not share, and never by the clock, so that a search repeats. */
static uint64_t work_of(const Planner *planner, const Asked *asked, uint32_t choices)
{
    uint32_t usual = planner->usual_choices,
             own = choices > asked->shared_choices ? choices - asked->shared_choices : 0;
    const uint32_t *shares = usual <= FEW_CHOICES ? SHARES_WITH_FEW_CHOICES : SHARES;
    return (uint64_t)(own + usual / LEAST_WORK_DIVISOR + 1) * WORK_UNIT / shares[asked->strategy];
}

static Strategy furthest_behind(const Planner *planner, unsigned excluded)
{
    Strategy least = STRATEGY_RANDOM;
    for (Strategy strategy = STRATEGY_RANDOM; strategy-- > 0;) {
        if (!(excluded >> strategy & 1) && planner->work[strategy] <= planner->work[least])
            least = strategy;
    }
    return least;
}

/* The first orders go by their number and not their work, since those that promise most are not the cheapest. */
static bool is_opening(const Planner *planner)
{
    return planner->opening < MOST_OPENING && steerer_least_cost(&planner->steerer) <= PROMISING_COST;
}

bool planner_next(Planner *planner, Order *order)
{
    if (planner->most_orders && planner->submitted >= planner->most_orders)
        return false;
    *order = planner->bounds;
    if (!is_large(planner)) {
        bool has_order = take(planner, STRATEGY_SYSTEMATIC, order);
        planner->submitted += has_order;
        return has_order;
    }
    if (is_opening(planner) && take(planner, OPENING[planner->opening++ % COUNT_OF(OPENING)], order)) {
        planner->submitted++;
        return true;
    }
    Strategy strategy;
    unsigned idle = 0;
    while (!take(planner, strategy = furthest_behind(planner, idle), order)) {
        /* Each longer hold is known only from the last, so a long queue would starve the systematic search. */
        if (strategy == STRATEGY_SYSTEMATIC && planner->submitted - planner->taken >= LEAST_IN_FLIGHT)
            return false;
        idle |= 1U << strategy;
    }
    /* One that has had nothing to run saves up no work for later. */
    for (Strategy other = 0; other < STRATEGY_COUNT; other++)
        planner->work[other] = idle >> other & 1 ? planner->work[strategy] : planner->work[other];
    Asked *asked = &planner->in_flight[planner->submitted++ % ORDERS_IN_FLIGHT];
    asked->shared_choices = order->shared_choices;
    asked->expected_work = work_of(planner, asked, planner->usual_choices);
    planner->work[strategy] += asked->expected_work;
    return true;
}

/* The product of the default order's options: right if every path is like it. */
static double estimate_size(Span branches)
{
    double size = 1;
    for (size_t i = 0; i < SPAN_COUNT(branches, Branch) && size <= SMALL_SEARCH; i++)
        size *= ((const Branch *)branches.data)[i].options;
    return size;
}

bool planner_learn(Planner *planner, const Result *result, uint64_t *new_orders)
{
    bool is_default = planner->taken == 0;
    if (is_default) {
        double size = estimate_size(result->branches);
        planner->usual_choices = (uint32_t)SPAN_COUNT(result->branches, Branch);
        planner->systematic_only_until = size <= SMALL_SEARCH ? (uint64_t)(2 * size) : 0;
        planner->frontier.starts_late = size > SMALL_SEARCH;
    }
    Asked *asked = &planner->in_flight[planner->taken++ % ORDERS_IN_FLIGHT];
    if (asked->expected_work)
        planner->work[asked->strategy] += work_of(planner, asked, result->choices) - asked->expected_work;
    /* A steered order knows nothing of bounds. */
    if (asked->lead || (is_default && !planner->is_only_systematic && !planner->bounds.is_bounded))
        steerer_expand(&planner->steerer, asked->lead, result);
    if (asked->node)
        *new_orders += frontier_expand(&planner->frontier, asked->node, result->branches);
    return asked->node;
}
