#include "layers/lca/lca.h"

typedef struct {
    hc_lca_base base;
    float momentum;
    hc_tensor last_push;
} momentum_lca_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_lca_params),
    {"LCAMomentumRate", HC_FIELD(momentum_lca_layer, momentum),
     .help = "the share of the last step's drive that is added again"},
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static bool allocate(hc_object *object) {
    return hc_lca_allocate(object) &&
           hc_layer_add_field((hc_layer *)object, "_prevDrive",
                              &((momentum_lca_layer *)object)->last_push);
}

static void integrate(const hc_layer *layer, const hc_row *row) {
    const momentum_lca_layer *self = (const momentum_lca_layer *)layer;
    float decay = (float)exp(-hc_lca_rate(layer, row));
    float feedback = self->base.self_interact, momentum = self->momentum;
    float *last_push = hc_writable_row_in(&self->last_push, row);
    for (int64_t i = 0; i < row->count; i++) {
        float push = (1 - decay) * (row->drive[i] + feedback * row->previous[i]);
        row->potential[i] = decay * row->potential[i] + push + momentum * last_push[i];
        last_push[i] = push;
    }
}

const hc_layer_type hc_momentum_lca_layer = {
    .type = {"MomentumLCALayer", HC_LAYER, "A HyPerLCALayer whose V has momentum.",
             sizeof(momentum_lca_layer), params, .resolve = hc_lca_resolve, .allocate = allocate},
    .is_sparse_code = true,
    .integrate = integrate,
    .activate = hc_transfer_activate,
};
