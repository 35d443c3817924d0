#include "layers/lca/lca.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_lca_params),
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static void integrate(const hc_layer *layer, const hc_row *row) {
    row->kernels->neurons.relax(row->count, (float)exp(-hc_lca_rate(layer, row)), row->drive,
                                ((const hc_lca_base *)layer)->self_interact, row->previous,
                                row->potential);
}

const hc_layer_type hc_lca_layer = {
    .type = {"HyPerLCALayer", HC_LAYER,
             "The locally competitive algorithm: V relaxes towards its input, and is thresholded.",
             sizeof(hc_lca_base), params, .resolve = hc_lca_resolve, .allocate = hc_lca_allocate},
    .is_sparse_code = true,
    .integrate = integrate,
    .activate = hc_transfer_activate,
};
