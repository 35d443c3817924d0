// The cost that a firm threshold minimises: like L1 near 0, and like L0 from VThresh + VWidth on.
#include "probes/norm.h"

enum { LANES = 8 };

typedef struct {
    hc_norm_probe base;
    float threshold, width;
} firm_cost_probe;

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    {"VThresh", HC_FIELD(firm_cost_probe, threshold), .help = "the threshold"},
    {"VWidth", HC_FIELD(firm_cost_probe, width), .help = "the width of its ramp"},
    HC_INCLUDE(hc_energy_term_params),
    HC_END,
};

// The parabola reaches limit / 2 at the limit, so clipping the magnitude covers both parts.
static inline double cost(float value, float limit, double curvature) {
    double clipped = fabsf(value) < limit ? fabsf(value) : limit;
    return clipped - clipped * clipped * curvature;
}

static double sum_costs(const hc_norm_probe *probe, int64_t count, const float *values) {
    const firm_cost_probe *self = (const firm_cost_probe *)probe;
    float limit = self->threshold + self->width;
    double curvature = limit == 0 ? 0 : 0.5 / limit, sums[LANES] = {0}, total = 0;
    for (; count >= LANES; count -= LANES, values += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += cost(values[lane], limit, curvature);
    }
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane] + (lane < count ? cost(values[lane], limit, curvature) : 0);
    return total;
}

static bool follow_target(hc_object *object) {
    firm_cost_probe *self = (firm_cost_probe *)object;
    hc_threshold rule;
    if (!hc_lca_thresholds(object, &rule))
        return false;
    self->threshold = rule.threshold;
    self->width = rule.width;
    self->base.text.probe.coefficient = rule.threshold;
    return true;
}

static bool resolve_from_target(hc_object *object) {
    return follow_target(object) && hc_norm_resolve(object);
}

const hc_norm_probe_type hc_firm_cost_probe = {
    .probe.type = {"FirmThresholdCostFnProbe", HC_PROBE,
                   "The cost that belongs to a firm threshold.", sizeof(firm_cost_probe), params,
                   hc_norm_resolve, .allocate = hc_layer_probe_allocate},
    HC_NORM_OPERATIONS,
    .sum = sum_costs,
};

const hc_norm_probe_type hc_firm_cost_lca_probe = {
    .probe
        .type = {"FirmThresholdCostFnLCAProbe", HC_PROBE,
                 "The firm cost for its layer's VThresh and VWidth, with the coefficient VThresh.",
                 sizeof(firm_cost_probe), hc_lca_norm_params, resolve_from_target,
                 .allocate = hc_layer_probe_allocate, .restore = follow_target},
    HC_NORM_OPERATIONS,
    .sum = sum_costs,
};
