// Probes that write the sum, extremes, mean, deviation and count of a layer's values.
#ifndef HC_PROBES_STATS_H
#define HC_PROBES_STATS_H

#include "probes/text.h"

enum { HC_OF_ACTIVITY, HC_OF_POTENTIAL };

typedef struct {
    hc_text_probe text;
    int buffer;
    float floor;
    bool writes_at_once;
} hc_stats_probe;

extern const hc_choice hc_stats_buffers[];
extern const hc_param hc_stats_floor_params[];

hc_partial_sum hc_stats_sum_row(const hc_probe *probe, const hc_row *row);
void hc_stats_report(hc_probe *probe);

#define HC_STATS_OPERATIONS                                                                        \
    .stage = HC_AFTER_LAYERS, .sum_row = hc_stats_sum_row, .report = hc_stats_report,              \
    .lacks_value = true

#endif
