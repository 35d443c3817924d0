// Probes that sum a function of a layer's activity, and may be terms of an energy.
#ifndef HC_PROBES_NORM_H
#define HC_PROBES_NORM_H

#include "probes/text.h"

typedef struct {
    hc_text_probe text;
    hc_layer *mask;
    float floor; // HC_COUNT_ABOVE counts the magnitudes above it
} hc_norm_probe;

typedef struct {
    hc_probe_type probe;
    hc_norm norm;
    double (*sum)(const hc_norm_probe *self, int64_t count, const float *values); // or this
} hc_norm_probe_type;

// A type's own parameters stand between the first two tables. The last is the whole table of an LCA
// probe, which takes its numbers from its target.
extern const hc_param hc_norm_params[], hc_energy_term_params[], hc_lca_norm_params[];

bool hc_norm_resolve(hc_object *object);
// Gets the thresholds of an LCA probe's target, where a ramp of negative width starts before
// VThresh.
bool hc_lca_thresholds(const hc_object *object, hc_threshold *rule);
void hc_norm_sum_row(const hc_probe *probe, const hc_row *row, hc_sum *sum);
void hc_norm_report(hc_probe *probe);

#define HC_NORM_OPERATIONS                                                                         \
    .probe.stage = HC_AFTER_LAYERS, .probe.sum_row = hc_norm_sum_row, .probe.sum_count = 1,        \
    .probe.report = hc_norm_report

#endif
