#include "column/probe.h"
#include "layers/transfer.h"

typedef struct {
    hc_transfer_layer base;
    double tau;
    bool self_interact;
    hc_probe *time_scales;
} lca_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_transfer_layer_params),
    {"timeConstantTau", HC_FIELD(lca_layer, tau), .number = 1, HC_ABOVE(0),
     .help = "the time constant of V"},
    {"selfInteract", HC_FIELD(lca_layer, self_interact), .number = true,
     .help = "add a neuron's own activity to its input"},
    {"adaptiveTimeScaleProbe", HC_FIELD(lca_layer, time_scales),
     .help = "the probe that gives each batch element its step"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    const hc_probe *probe = ((lca_layer *)object)->time_scales;
    if (probe && !hc_probe_type_of(probe)->gives_time_scales)
        return hc_fail_at(
            object, "adaptiveTimeScaleProbe",
            "adaptiveTimeScaleProbe = \"%s\" names a %s, which is no time-scale probe",
            probe->object.name, probe->object.type->keyword);
    return hc_transfer_resolve(object);
}

// Without a probe, dt enters twice. Params files are tuned to that.
static void integrate(const hc_layer *layer, const hc_row *row) {
    const lca_layer *self = (const lca_layer *)layer;
    double dt = layer->object.column->dt;
    double scale = self->time_scales
                       ? self->time_scales->values[layer->tile.first_element + row->element]
                       : dt;
    row->kernels->relax(row->count, (float)exp(-scale * dt / self->tau), row->drive,
                        self->self_interact, row->previous, row->potential);
}

const hc_layer_type hc_lca_layer = {
    .type = {"HyPerLCALayer", HC_LAYER,
             "The locally competitive algorithm: V relaxes towards its input, and is thresholded.",
             sizeof(lca_layer), params, .resolve = resolve},
    .integrate = integrate,
    .activate = hc_transfer_activate,
};
