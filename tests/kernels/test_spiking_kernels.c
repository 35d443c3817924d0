// Every table steps LIF neurons as the portable one does. The conformance cases tie one of them to
// PetaVision.
#include "tests/support/unit.h"

extern const hc_kernels hc_kernels_portable;

enum { NEURONS = 37, STEPS = 30 };

typedef struct {
    float conductance[HC_LIF_CONDUCTANCES][NEURONS], potential[NEURONS], threshold[NEURONS];
    float spikes[STEPS][NEURONS];
    hc_generator generators[NEURONS];
} population;

static population simulate(const hc_kernels *kernels, hc_lif_method method, bool has_gaps) {
    const hc_lif_rule rule = {method,
                              0.05F,
                              -70,
                              -55,
                              0.9F,
                              5,
                              1,
                              {0, -75, -90},
                              {0.37F, 0.82F, 0.9F},
                              {2, 0.3F, 0.1F},
                              {0.25F, 0.25F, 0.25F}};
    hc_taus random = hc_taus_seeded(12345678);
    population p = {0};
    float input[NEURONS], none[NEURONS] = {0}, gap_input[NEURONS];
    for (int i = 0; i < NEURONS; i++) {
        p.generators[i].taus = hc_taus_seeded(10000000 + (uint32_t)i);
        p.potential[i] = -70;
        p.threshold[i] = -55;
        input[i] = hc_taus_uniform(&random);
        gap_input[i] = -60 * input[i];
    }
    for (int step = 0; step < STEPS; step++) {
        hc_lif_neurons neurons = {{input, none, none},
                                  has_gaps ? gap_input : NULL,
                                  has_gaps ? input : NULL,
                                  {p.conductance[0], p.conductance[1], p.conductance[2]},
                                  p.potential,
                                  p.threshold,
                                  p.spikes[step],
                                  p.generators};
        kernels->neurons.integrate_and_fire(NEURONS, &rule, &neurons);
    }
    return p;
}

static void neurons_fire_as_with_the_portable_table(void **state) {
    for (int variant = 0; variant < 6; variant++) {
        hc_lif_method method = (hc_lif_method)(variant / 2);
        population found = simulate(*state, method, variant % 2);
        population expected = simulate(&hc_kernels_portable, method, variant % 2);
        assert_memory_equal(found.generators, expected.generators, sizeof found.generators);
        float spikes = 0;
        for (int i = 0; i < NEURONS; i++) {
            assert_true(fabsf(found.potential[i] - expected.potential[i]) < 1e-3F);
            for (int step = 0; step < STEPS; step++) {
                assert_true(found.spikes[step][i] == expected.spikes[step][i]);
                spikes += found.spikes[step][i];
            }
        }
        assert_true(spikes > NEURONS);
    }
}

int main(void) {
    struct CMUnitTest tests[] = {cmocka_unit_test(neurons_fire_as_with_the_portable_table)};
    return run_for_each_table(tests, HC_COUNT(tests));
}
