#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "explore/search/frontier.h"

/* A program of CHOICES choices between two options has an order for each number of that many bits. Its middle levels
 * are far wider than the frontier keeps, so they must be found again. */
enum { CHOICES = 18, ORDERS = 1 << CHOICES };

static void search(uint32_t shard, uint32_t shards, uint8_t *seen)
{
    Branch branches[CHOICES];
    for (size_t i = 0; i < CHOICES; i++)
        branches[i] = (Branch){.options = 2};
    Frontier frontier;
    frontier_init(&frontier, shard, shards);
    Order asked = {0};
    size_t last_departures = 0;
    for (Node *node; (node = frontier_take(&frontier, &asked));) {
        size_t departures = SPAN_COUNT(asked.payload, Pick), order = 0, made = 0;
        for (size_t i = 0; i < departures; i++) {
            made = ((const Pick *)asked.payload.data)[i].choice + 1;
            order |= (size_t)1 << (made - 1);
        }
        if (frontier_expand(&frontier, node, (Span){branches, (CHOICES - made) * sizeof(Branch)})) {
            seen[order]++;
            assert_true(departures >= last_departures);
            last_departures = departures;
        }
        assert_true(frontier.nodes < ORDERS / 2);
    }
    assert_true(frontier_is_done(&frontier));
    assert_int_equal(frontier.nodes, 0);
    frontier_free(&frontier);
}

static void runs_each_order_once_fewest_departures_first(void **state)
{
    for (uint32_t shards = 1; shards <= 3; shards += 2) {
        uint8_t *seen = test_calloc(ORDERS, 1);
        for (uint32_t shard = 0; shard < shards; shard++)
            search(shard, shards, seen);
        for (size_t order = 0; order < ORDERS; order++)
            assert_int_equal(seen[order], 1);
        test_free(seen);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_each_order_once_fewest_departures_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
