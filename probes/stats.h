// Probes that write the sum, extremes, mean, deviation and count of a layer's values.
#ifndef HC_PROBES_STATS_H
#define HC_PROBES_STATS_H

#include "probes/text.h"

enum { HC_OF_ACTIVITY, HC_OF_POTENTIAL };
enum { HC_STATS_VALUES, HC_STATS_SQUARES, HC_STATS_COUNT, HC_STATS_SUMS };

typedef struct {
    hc_text_probe text;
    int buffer;
    float floor;
    bool writes_at_once;
} hc_stats_probe;

extern const hc_choice hc_stats_buffers[];
extern const hc_param hc_stats_floor_params[];

// Of one batch element. The count is of the magnitudes above the floor.
typedef struct {
    double sum, squares, count, least, greatest;
} hc_statistics;

void hc_stats_sum_row(const hc_probe *probe, const hc_row *row, hc_sum *sums);
hc_statistics hc_statistics_of(const hc_probe *probe, int element);
void hc_stats_report(hc_probe *probe);

#define HC_STATS_OPERATIONS                                                                        \
    .stage = HC_AFTER_LAYERS, .sum_row = hc_stats_sum_row, .sum_count = HC_STATS_SUMS,             \
    .report = hc_stats_report, .lacks_value = true

#endif
