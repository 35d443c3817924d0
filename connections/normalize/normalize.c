#include "connections/normalize/normalize.h"

#include "connections/normalize/group.h"

#define FIELD(member) HC_FIELD(hc_normalizer, member)

const hc_param hc_normalizer_params[] = {
    {"strength", FIELD(strength), .number = 1, .flags = HC_PRINTED_EARLY,
     .help = "the size that each kernel gets"},
    {"normalizeArborsIndividually", FIELD(each_arbor), .help = "each arbor by itself"},
    {"normalizeOnInitialize", FIELD(at_start), .number = true, .help = "normalise at time 0"},
    {"normalizeOnWeightUpdate", FIELD(after_learning), .number = true,
     .help = "normalise after each update"},
    HC_END,
};

const hc_param hc_constrained_normalizer_params[] = {
    HC_INCLUDE(hc_normalizer_params),
    {"rMinX", FIELD(hole_x), .help = "half the width of a central block that becomes 0, at any z"},
    {"rMinY", FIELD(hole_y), .help = "half its height; both must exceed 0.5"},
    {"nonnegativeConstraintFlag", FIELD(nonnegative), .help = "negative weights become 0"},
    {"normalize_cutoff", FIELD(cutoff), .help = "weights below this share of the largest become 0"},
    {"normalizeFromPostPerspective", FIELD(per_post_neuron),
     .help = "multiply strength by the ratio of post to pre neurons"},
    HC_END,
};

bool hc_normalizer_check(hc_method *method, hc_object *owner) {
    hc_normalizer *self = (hc_normalizer *)method;
    hc_conn *conn = (hc_conn *)owner;
    if (self->per_post_neuron && conn->weights->per_neuron)
        return hc_fail_at(owner, "normalizeFromPostPerspective",
                          "normalizeFromPostPerspective = true needs sharedWeights = true");
    return hc_normalizer_add(self, conn) && hc_join_group(owner);
}

bool hc_normalize(hc_method *method, hc_object *owner) {
    hc_normalizer *self = (hc_normalizer *)method;
    const hc_conn *head = (hc_conn *)owner;
    const hc_column *column = owner->column;
    if (column->step < self->next_step ||
        !(column->step == 0 ? self->at_start : self->after_learning))
        return true;
    self->next_step = column->step + 1;
    double target = self->strength;
    if (self->per_post_neuron)
        target *= (double)hc_element_size(head->post->domain.shape) /
                  (double)hc_element_size(head->pre->domain.shape);
    bool left_some = hc_rescale_units(self, target);
    if (!self->has_warned && hc_max_over_holders(head->weights, left_some) > 0) {
        hc_warn_at(owner, "normalizeMethod",
                   "at t = %g, some kernels are too small to normalise, and stay as they are",
                   column->time);
        self->has_warned = true;
    }
    return true;
}
