// Probes that sum a function of a layer's activity, and may be terms of an energy.
#ifndef HC_PROBES_NORM_H
#define HC_PROBES_NORM_H

#include "probes/text.h"

typedef struct hc_norm_probe {
    hc_text_probe text;
    hc_layer *mask;
    hc_norm norm;
    float floor;
    // In place of the kernels' norm, if it is set.
    double (*sum)(const struct hc_norm_probe *self, int64_t count, const float *values);
} hc_norm_probe;

// A type's own parameters stand between the first two tables. The last is the whole table of an LCA
// probe, which takes its numbers from its target.
extern const hc_param hc_norm_params[], hc_energy_term_params[], hc_lca_norm_params[];

bool hc_norm_resolve(hc_object *object, hc_norm norm);
// Gets the thresholds of an LCA probe's target, where a ramp of negative width starts before
// VThresh.
bool hc_lca_thresholds(const hc_object *object, hc_threshold *rule);
bool hc_norm_allocate(hc_object *object);
hc_partial_sum hc_norm_sum_row(const hc_probe *probe, const hc_row *row);
void hc_norm_report(hc_probe *probe);

#define HC_NORM_OPERATIONS                                                                         \
    .stage = HC_AFTER_LAYERS, .sum_row = hc_norm_sum_row, .report = hc_norm_report

#endif
