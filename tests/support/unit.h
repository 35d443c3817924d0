// What the unit tests share: cmocka, repeatable random numbers, and a loop over kernel tables.
#ifndef HC_TESTS_SUPPORT_UNIT_H
#define HC_TESTS_SUPPORT_UNIT_H

#include "base/random.h"
#include "kernels/kernels.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// From `low` to `high`, both included.
static inline int random_int(hc_taus *random, int low, int high) {
    return low + (int)(hc_taus_next(random) % (uint32_t)(high - low + 1));
}

static inline float random_value(hc_taus *random) {
    return 2 * hc_taus_uniform(random) - 1;
}

static inline void *zeroed(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        abort();
    return memory;
}

// A share `density` of the values is not zero. The slack after them is NaN, which spoils any
// result that it gets into.
static inline float *random_values(hc_taus *random, int64_t count, float density) {
    float *values = zeroed(count + HC_TENSOR_SLACK, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = hc_taus_uniform(random) <= density ? random_value(random) : 0;
    hc_fill(values + count, HC_TENSOR_SLACK, NAN);
    return values;
}

static inline float *copy_values(const float *values, int64_t count) {
    size_t size = (size_t)(count + HC_TENSOR_SLACK) * sizeof *values;
    return memcpy(zeroed(count + HC_TENSOR_SLACK, sizeof *values), values, size);
}

// HYPERCOL_TRIALS_PERCENT shortens the tests, for an emulator.
static inline uint32_t trials(uint32_t usual) {
    const char *percent = getenv("HYPERCOL_TRIALS_PERCENT");
    return percent ? 1 + usual * (uint32_t)strtoul(percent, NULL, 10) / 100 : usual;
}

static inline int run_with_table(const hc_kernels *table, struct CMUnitTest *tests, int count) {
    for (int i = 0; i < count; i++)
        tests[i].initial_state = (void *)table;
    print_message("kernels: %s\n", table->name);
    return _cmocka_run_group_tests(table->name, tests, (size_t)count, NULL, NULL) != 0;
}

// Runs the tests with each table that this CPU has as their state, or with the one that is named.
static inline int run_for_each_table(struct CMUnitTest *tests, int count) {
#ifdef ONLY_TABLE
    extern const hc_kernels ONLY_TABLE;
    return run_with_table(&ONLY_TABLE, tests, count);
#else
    if (getenv("HYPERCOL_KERNELS"))
        return !hc_kernels_choose() || run_with_table(hc_kernels_choose(), tests, count);
    int failed = 0;
    for (const hc_kernels *const *table = hc_kernels_available(); *table; table++)
        failed |= run_with_table(*table, tests, count);
    return failed;
#endif
}

#endif
