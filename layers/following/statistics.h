// The mean, spread and range of a layer's working activity, for each batch element. Rows are summed
// alone and added in order, so threads never change them.
#ifndef HC_LAYERS_FOLLOWING_STATISTICS_H
#define HC_LAYERS_FOLLOWING_STATISTICS_H

#include "column/interface/layer.h"

typedef struct {
    hc_layer *layer;
    hc_partial_sum *rows;
    // For each batch element of this rank. The squares are those of the distances from its centre.
    hc_partial_sum *elements;
    double *centres;
} hc_statistics;

// Of some values, with the squares of their distances from `centre`.
hc_partial_sum hc_sum_values(const float *values, int64_t count, double centre);

bool hc_statistics_create(hc_statistics *statistics, hc_layer *layer);
// The centre is 0, or the mean, which takes a second pass. Collective.
void hc_statistics_gather(hc_statistics *statistics, bool about_the_mean);

#endif
