#include "layers/lca/lca.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_lca_tau_params),
    HC_INCLUDE(hc_lca_probe_params),
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    if (!hc_lca_resolve(object))
        return false;
    return hc_threshold_of((hc_layer *)object) ||
           hc_fail_at(object, "verticesV",
                      "an ISTALayer shrinks V by VThresh, so it needs that in place of verticesV");
}

static void integrate(const hc_layer *layer, const hc_row *row) {
    float rate = (float)hc_lca_rate(layer, row);
    float threshold = hc_transfer_rule(layer).threshold;
    threshold = isinf(threshold) ? 0 : threshold; // a layer without one does not shrink
    for (int64_t i = 0; i < row->count; i++) {
        float sign = (float)((row->previous[i] > 0) - (row->previous[i] < 0));
        row->potential[i] += rate * (row->drive[i] - threshold * sign);
    }
}

const hc_layer_type hc_ista_layer = {
    .type = {"ISTALayer", HC_LAYER,
             "Iterative shrinkage: V follows its input, less VThresh where the neuron is active.",
             sizeof(hc_lca_base), params, .resolve = resolve, .allocate = hc_lca_allocate},
    .is_sparse_code = true,
    .integrate = integrate,
    .activate = hc_transfer_activate,
};
