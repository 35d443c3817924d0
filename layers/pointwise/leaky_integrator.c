#include "layers/transfer.h"

typedef struct {
    hc_transfer_layer base;
    float integration_time, decay;
} leaky_integrator;

static const hc_param params[] = {
    HC_INCLUDE(hc_transfer_layer_params),
    {"integrationTime", HC_FIELD(leaky_integrator, integration_time), .number = HC_INFINITY,
     .help = "the time constant with which V decays"},
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    leaky_integrator *self = (leaky_integrator *)object;
    self->decay = (float)exp(-object->column->dt / self->integration_time);
    return hc_transfer_resolve(object);
}

static void integrate(const hc_layer *layer, const hc_row *row) {
    float decay = ((const leaky_integrator *)layer)->decay;
    for (int64_t i = 0; i < row->count; i++)
        row->potential[i] = decay * row->potential[i] + row->drive[i];
}

const hc_layer_type hc_leaky_integrator = {
    .type = {"LeakyIntegrator", HC_LAYER, "An ANNLayer whose V adds up its input, and decays.",
             sizeof(leaky_integrator), params, .resolve = resolve},
    .integrate = integrate,
    .activate = hc_transfer_activate,
};
