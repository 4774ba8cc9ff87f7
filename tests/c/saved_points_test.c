/* An order starts from the latest point that it shares, with memory as it was there. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "explore/jobs/rewind.h"
#include "explore/jobs/saved_points.h"

enum { CHOICES = 8, NO_REWINDING = 77, LONGER_THAN_A_GAP_US = 30000 };

static const struct {
    Pick picks[2];
    size_t count;
    uint32_t first_choice; /* That which it should start at. */
} ORDERS[] = {
    {{{6, 1}}, 1, 0},         /* Saves points along the default order, */
    {{{6, 2}}, 1, 6},         /* for this one, */
    {{{3, 1}, {6, 1}}, 2, 3}, /* and this, which leaves it earlier. */
    {{{3, 1}, {5, 1}}, 2, 5}, {{{3, 2}, {5, 1}}, 2, 3}, {{{0, 1}}, 1, 0},
};

typedef struct Record {
    size_t order;
    uint32_t first_choices[COUNT_OF(ORDERS)];
    uint64_t sums[COUNT_OF(ORDERS)];
} Record;

static Order order_at(size_t index)
{
    return (Order){ORDER_PICKS, .payload = {ORDERS[index].picks, ORDERS[index].count * sizeof(Pick)},
                   .shared_choices = ORDERS[index].picks[ORDERS[index].count - 1].choice};
}

static uint32_t option_at(size_t index, uint32_t choice)
{
    for (size_t i = 0; i < ORDERS[index].count; i++) {
        if (ORDERS[index].picks[i].choice == choice)
            return ORDERS[index].picks[i].option;
    }
    return 0;
}

/* Its sum is kept in memory that is mapped after the mark, as a thread's stack is. */
static _Noreturn void run_orders(volatile Record *record)
{
    SavedPoints *points = saved_points_new();
    rewind_mark();
    if (!rewind_has(0))
        _exit(NO_REWINDING);
    uint64_t *sum = mmap(NULL, sizeof *sum, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (Path path = {0}; path.choices < CHOICES; path.choices++) {
        if (path.choices <= order_at(record->order).shared_choices && saved_points_pass(points, &path, CHOICES))
            record->first_choices[record->order] = path.choices;
        Pick pick = {path.choices, option_at(record->order, path.choices)};
        if (pick.option)
            bytes_append(&path.picks, &pick, sizeof pick);
        *sum = *sum * 10 + pick.option;
        usleep(LONGER_THAN_A_GAP_US);
    }
    record->sums[record->order] = *sum;
    if (++record->order == COUNT_OF(ORDERS))
        _exit(0);
    Order next = order_at(record->order);
    saved_points_resume(points, &next);
    _exit(1);
}

static void starts_from_the_latest_shared_point(void **state)
{
    Record *record = mmap(NULL, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    rewind_prepare();
    pid_t child = fork();
    if (child == 0)
        run_orders(record);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WEXITSTATUS(status) == NO_REWINDING)
        skip();
    assert_int_equal(status, 0);
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        uint64_t sum = 0;
        for (uint32_t choice = 0; choice < CHOICES; choice++)
            sum = sum * 10 + option_at(i, choice);
        assert_int_equal(record->sums[i], sum);
        assert_int_equal(record->first_choices[i], ORDERS[i].first_choice);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(starts_from_the_latest_shared_point)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
