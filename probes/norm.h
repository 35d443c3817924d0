// Probes that sum a function of a layer's activity, and may be terms of an energy.
#ifndef HC_PROBES_NORM_H
#define HC_PROBES_NORM_H

#include "probes/text.h"

typedef struct {
    hc_text_probe text;
    hc_layer *mask;
    hc_norm norm;
    float floor;
} hc_norm_probe;

// A type's own parameters stand between these. The last leaves out the coefficient.
extern const hc_param hc_norm_params[], hc_energy_term_params[], hc_energy_name_params[];

bool hc_norm_resolve(hc_object *object, hc_norm norm);
bool hc_norm_allocate(hc_object *object);
double hc_norm_sum_row(const hc_probe *probe, const hc_row *row);
void hc_norm_report(hc_probe *probe);

#define HC_NORM_OPERATIONS                                                                         \
    .stage = HC_AFTER_LAYERS, .sum_row = hc_norm_sum_row, .report = hc_norm_report

#endif
