#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/table.h"

/* Few keys and many removals, so that runs of neighbours form and are broken up. */
static void behaves_like_an_array(void **state)
{
    enum { KEYS = 200 };
    uint64_t model[KEYS] = {0}, random = 1;
    Table table = {0};
    for (uint64_t step = 1; step < 50000; step++) {
        uint64_t key = 1 + random_next(&random) % (KEYS - 1);
        const TableEntry *entry = table_find(&table, key);
        assert_int_equal(entry ? entry->number : 0, model[key]);
        if (random_next(&random) % 2) {
            table_put(&table, key)->number = model[key] = step;
        } else {
            table_remove(&table, key);
            model[key] = 0;
        }
    }
    size_t count = 0;
    for (size_t key = 0; key < KEYS; key++)
        count += model[key] != 0;
    assert_int_equal(table.count, count);
    table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(behaves_like_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
