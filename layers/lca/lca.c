#include "layers/lca/lca.h"

#include "column/interface/probe.h"
#include "layers/lca/silence.h"

const hc_param hc_lca_tau_params[] = {
    HC_INCLUDE(hc_transfer_layer_params),
    {"timeConstantTau", HC_FIELD(hc_lca_base, tau), .number = 1, HC_ABOVE(0),
     .flags = HC_CHANGEABLE, .help = "the time constant of V"},
    HC_END,
};

const hc_param hc_lca_probe_params[] = {
    {"adaptiveTimeScaleProbe", HC_FIELD(hc_lca_base, time_scales),
     .help = "the probe that gives each batch element its step"},
    HC_END,
};

const hc_param hc_lca_params[] = {
    HC_INCLUDE(hc_lca_tau_params),
    {"selfInteract", HC_FIELD(hc_lca_base, self_interact), .number = true,
     .help = "add a neuron's own activity to its input"},
    HC_INCLUDE(hc_lca_probe_params),
    HC_END,
};

bool hc_lca_resolve(hc_object *object) {
    const hc_probe *probe = ((hc_lca_base *)object)->time_scales;
    if (probe && !hc_probe_type_of(probe)->gives_time_scales)
        return hc_fail_at(
            object, "adaptiveTimeScaleProbe",
            "adaptiveTimeScaleProbe = \"%s\" names a %s, which is no time-scale probe",
            probe->object.name, probe->object.type->keyword);
    return hc_transfer_resolve(object);
}

bool hc_lca_allocate(hc_object *object) {
    const hc_lca_base *self = (hc_lca_base *)object;
    const hc_probe *probe = self->time_scales;
    object->remedy = hc_pool_format(&object->column->pool, "raise timeConstantTau of %s%s%s",
                                    object->name, probe ? ", or lower baseMin and baseMax of " : "",
                                    probe ? probe->object.name : "");
    // After three time constants, V is within 5% of where a steady drive takes it.
    return object->remedy &&
           hc_watch_for_silence((hc_layer *)object, 3 * self->tau / object->column->dt);
}

// Without a probe, dt enters twice. Params files are tuned to that.
double hc_lca_rate(const hc_layer *layer, const hc_row *row) {
    const hc_lca_base *self = (const hc_lca_base *)layer;
    double dt = layer->object.column->dt;
    double scale = self->time_scales
                       ? self->time_scales->values[layer->subdomain.first_element + row->element]
                       : dt;
    return scale * dt / self->tau;
}
