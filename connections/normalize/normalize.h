// Normalisers that scale each kernel, which is all that one pre neuron sends, to a target size.
#ifndef HC_CONNECTIONS_NORMALIZE_NORMALIZE_H
#define HC_CONNECTIONS_NORMALIZE_NORMALIZE_H

#include "column/conn.h"

typedef struct {
    hc_method method;
    float strength;
    bool each_arbor, at_start, after_learning;
    float hole_x, hole_y, cutoff;
    bool nonnegative, per_post_neuron;
    float smallest_size; // a kernel no larger than this is left as it is
    bool has_warned;
} hc_normalizer;

// The weights that are scaled together: `patches` runs of `size` values, `stride` apart.
typedef struct {
    float *first;
    int patches;
    int64_t size, stride;
} hc_unit;

extern const hc_param hc_normalizer_params[];

void hc_normalize(hc_normalizer *self, hc_conn *conn,
                  double (*size_of)(const hc_kernels *kernels, hc_unit unit));

#endif
