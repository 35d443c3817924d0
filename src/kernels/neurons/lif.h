// One step of leaky integrate-and-fire neurons: noise, integration, threshold and spike.
#ifndef HC_KERNELS_NEURONS_LIF_H
#define HC_KERNELS_NEURONS_LIF_H

#include "kernels/neurons/interface.h"
#include "kernels/simd/elementary.h"

#define LARGEST_CONDUCTANCE 10
// One that decays for long would become subnormal, which is many times slower to compute with.
#define SMALLEST_CONDUCTANCE 1e-30F

// A generator in each lane.
typedef struct {
    vec_bits word[3];
} lane_generators;

KERNEL_INLINE vec draw_fractions(lane_generators *generators) {
    vec_bits *z = generators->word;
    HC_TAUS_ADVANCE(z);
    return __builtin_convertvector(z[0] ^ z[1] ^ z[2], vec) * 0x1p-32F;
}

// All lanes draw the size of an event, and those that have none take that draw back.
KERNEL_INLINE vec draw_event(lane_generators *generators, float chance, float size) {
    vec_int happens = draw_fractions(generators) < chance;
    lane_generators later = *generators;
    vec event = size * draw_fractions(&later);
    UNROLLED for (int w = 0; w < 3; w++) generators->word[w] =
        bits_where(happens, later.word[w], generators->word[w]);
    return vec_where(happens, event, vec_all(0));
}

typedef struct {
    vec of[HC_LIF_CONDUCTANCES];
} conductances;

KERNEL_INLINE conductances draw_noise(const hc_lif_rule *rule, hc_generator *stored, int lanes) {
    uint32_t words[3][LANES] = {0};
    for (int lane = 0; lane < lanes; lane++)
        for (int w = 0; w < 3; w++)
            words[w][lane] = stored[lane].taus.word[w];
    lane_generators generators;
    memcpy(&generators, words, sizeof words);
    conductances noise;
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) noise.of[c] =
        draw_event(&generators, rule->noise_chance[c], rule->noise_size[c]);
    memcpy(words, &generators, sizeof words);
    for (int lane = 0; lane < lanes; lane++) {
        uint32_t a = words[0][lane], b = words[1][lane], c = words[2][lane];
        stored[lane] = (hc_generator){a ^ b ^ c, {{a, b, c}}};
    }
    return noise;
}

KERNEL_INLINE conductances summed(conductances a, conductances b) {
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) a.of[c] += b.of[c];
    return a;
}

KERNEL_INLINE conductances capped(conductances g) {
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) g.of[c] =
        vec_where(g.of[c] > LARGEST_CONDUCTANCE, vec_all(LARGEST_CONDUCTANCE), g.of[c]);
    return g;
}

KERNEL_INLINE conductances decayed(const hc_lif_rule *rule, conductances g) {
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) {
        vec_int is_gone = (g.of[c] < SMALLEST_CONDUCTANCE) & (g.of[c] > -SMALLEST_CONDUCTANCE);
        g.of[c] = vec_where(is_gone, vec_all(0), g.of[c]) * rule->decay[c];
    }
    return g;
}

// V changes by current - conductance V in a time constant.
typedef struct {
    vec conductance, current;
} membrane;

KERNEL_INLINE membrane opened(const hc_lif_rule *rule, membrane leak, conductances g) {
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) {
        leak.conductance += g.of[c];
        leak.current += g.of[c] * rule->reversal[c];
    }
    return leak;
}

// The exact solution for conductances that stay as they are.
KERNEL_INLINE vec step_exactly(float step, membrane m, vec v) {
    return v + (v - m.current / m.conductance) * vec_expm1(-step * m.conductance);
}

// Heun's method.
KERNEL_INLINE vec step_by_slopes(float step, membrane start, membrane end, vec v) {
    vec slope = start.current - start.conductance * v;
    return v + step / 2 * (slope + (end.current - end.conductance * (v + step * slope)));
}

// The exact solution for a time constant and a resting point that move along straight lines.
// `last_conductance` sets the time constant at the end, and `ratio` is that over the first.
KERNEL_INLINE vec step_arma(float step, membrane start, membrane end, vec last_conductance, vec v) {
    vec length = step * start.conductance, ratio = start.conductance / last_conductance;
    vec growth = ratio - 1;
    vec mean_speed = vec_where(growth == 0, vec_all(1), vec_log(ratio) / growth);
    vec moved = -vec_expm1(-length * mean_speed), divisor = length + growth;
    vec early = (length - moved) / divisor;
    if (vec_nonzero_bits(vec_where(divisor == 0, vec_all(1), vec_all(0))))
        early = vec_where(divisor == 0, vec_log(1 + ratio) / length, early);
    vec first_goal = start.current / start.conductance, last_goal = end.current / end.conductance;
    return v + moved * (last_goal - v) + early * (first_goal - last_goal);
}

// `g` comes as the conductances of the last step, and leaves as those of this one.
KERNEL_INLINE vec integrate_membrane(const hc_lif_rule *rule, membrane leak, bool has_gaps,
                                     conductances input, conductances *g, vec v) {
    if (rule->method == HC_LIF_ORIGINAL) {
        *g = capped(summed(input, decayed(rule, *g)));
        return step_exactly(rule->step, opened(rule, leak, *g), v);
    }
    conductances raised = summed(*g, input), limited = capped(raised);
    *g = decayed(rule, limited);
    membrane end = opened(rule, leak, *g);
    if (rule->method == HC_LIF_BEGINNING)
        return step_by_slopes(rule->step, opened(rule, leak, limited), end, v);
    // Without gap junctions, PetaVision's last time constant has the slow inhibition undecayed.
    conductances timing = *g;
    if (!has_gaps)
        timing.of[HC_LIF_IB] = limited.of[HC_LIF_IB];
    return step_arma(rule->step, opened(rule, leak, raised), end,
                     opened(rule, leak, timing).conductance, v);
}

KERNEL_INLINE void step_neurons(const hc_lif_rule *rule, const hc_lif_neurons *neurons, int64_t at,
                                int lanes) {
    conductances input = draw_noise(rule, neurons->generators + at, lanes), g;
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) {
        input.of[c] += vec_load_some(neurons->input[c] + at, lanes);
        g.of[c] = vec_load_some(neurons->conductance[c] + at, lanes);
    }
    membrane leak = {vec_all(1), vec_all(rule->rest)};
    if (neurons->gap_strength) {
        leak.conductance += vec_load_some(neurons->gap_strength + at, lanes);
        leak.current += vec_load_some(neurons->gap_input + at, lanes);
    }
    vec v = integrate_membrane(rule, leak, neurons->gap_strength != NULL, input, &g,
                               vec_load_some(neurons->potential + at, lanes));
    vec excess = vec_load_some(neurons->threshold + at, lanes) - rule->threshold_rest;
    vec threshold = rule->threshold_rest + excess * rule->threshold_decay;
    vec_int fires = v > threshold;
    vec spike = vec_where(fires, vec_all(1), vec_all(0));
    g.of[HC_LIF_IB] += spike * rule->conductance_rise;
    UNROLLED for (int c = 0; c < HC_LIF_CONDUCTANCES; c++)
        vec_store_some(neurons->conductance[c] + at, g.of[c], lanes);
    vec_store_some(neurons->potential + at, vec_where(fires, vec_all(rule->rest), v), lanes);
    vec_store_some(neurons->threshold + at, threshold + spike * rule->threshold_rise, lanes);
    vec_store_some(neurons->activity + at, spike, lanes);
}

static void integrate_and_fire(int64_t count, const hc_lif_rule *rule,
                               const hc_lif_neurons *neurons) {
    FOR_EACH_VECTOR(count, step_neurons(rule, neurons, at, lanes));
}

#endif
