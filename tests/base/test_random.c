// The generators, against values from PetaVision and from the C++ standard.
#include "tests/support/unit.h"

static void taus_gives_petavisions_stream(void **state) {
    (void)state;
    static const uint32_t outputs[] = {3154032058U, 1957327287U, 1207541891U};
    static const float uniforms[] = {0.73435533F, 0.45572576F, 0.28115276F};
    hc_taus whole = hc_taus_seeded(12345678), fraction = whole;
    for (int i = 0; i < HC_COUNT(outputs); i++) {
        assert_int_equal(hc_taus_next(&whole), outputs[i]);
        assert_true(hc_taus_uniform(&fraction) == uniforms[i]);
    }
}

static void taus_takes_seed_zero_as_one(void **state) {
    (void)state;
    hc_taus zero = hc_taus_seeded(0), one = hc_taus_seeded(1);
    assert_memory_equal(&zero, &one, sizeof zero);
}

static void twister_gives_the_standards_10000th_value(void **state) {
    (void)state;
    hc_twister generator;
    hc_twister_seed(&generator, 5489);
    for (int i = 1; i < 10000; i++)
        hc_twister_next(&generator);
    assert_int_equal(hc_twister_next(&generator), 4123659995U);
}

static void permutations_are_petavisions(void **state) {
    (void)state;
    static const int odd[] = {1, 2, 4, 0, 6, 3, 5}, even[] = {1, 2, 0, 4, 3, 5};
    int table[HC_COUNT(odd)];
    hc_permutation(table, HC_COUNT(odd), 143697400);
    assert_memory_equal(table, odd, sizeof odd);
    hc_permutation(table, HC_COUNT(even), 143697400);
    assert_memory_equal(table, even, sizeof even);
}

// The method changes above 65535 entries.
static void permutations_hold_each_entry_once(void **state) {
    (void)state;
    static const int counts[] = {1, 2, 3, 65534, 65535, 65536, 70001};
    for (const int *count = counts; count < counts + HC_COUNT(counts); count++) {
        int *table = zeroed(*count, sizeof *table), *seen = zeroed(*count, sizeof *seen);
        hc_permutation(table, *count, 7);
        for (int i = 0; i < *count; i++) {
            assert_in_range(table[i], 0, *count - 1);
            assert_int_equal(seen[table[i]]++, 0);
        }
        free(table);
        free(seen);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(taus_gives_petavisions_stream),
        cmocka_unit_test(taus_takes_seed_zero_as_one),
        cmocka_unit_test(twister_gives_the_standards_10000th_value),
        cmocka_unit_test(permutations_are_petavisions),
        cmocka_unit_test(permutations_hold_each_entry_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
