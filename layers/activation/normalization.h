// Batch, instance and group normalisation of a layer's potential, over all ranks.
//
// Either way it takes two passes. The first adds each row to sums that have no order, and the
// second applies a map of each feature that follows from them. The squares are exact and their sums
// have the precision of a double, so a mean far from 0 does not spoil the variance.
#ifndef HC_LAYERS_ACTIVATION_NORMALIZATION_H
#define HC_LAYERS_ACTIVATION_NORMALIZATION_H

#include "layers/activation/feature_values.h"
#include "mpi/sums.h"

enum { HC_NO_NORMALIZATION, HC_BATCH_NORM, HC_INSTANCE_NORM, HC_GROUP_NORM };

typedef struct {
    int kind, groups;
    double epsilon, momentum;
    bool is_affine;
    hc_feature_values scale, shift, mean, variance; // the last two are the running ones

    hc_layer *layer;
    bool is_frozen;
    // A set is the batch elements that share statistics: all, or one of this rank's.
    int sets;
    hc_sums sums;
    struct hc_moments *moments; // for each set and feature
    hc_tensor cycles;
    hc_sum *parameter_sums;
} hc_normalization;

extern const hc_param hc_normalization_params[];

// The stages of set-up. For HC_NO_NORMALIZATION, call none of this file's functions.
bool hc_normalization_resolve(hc_normalization *self, hc_layer *layer, bool is_frozen);
bool hc_normalization_check(const hc_normalization *self);
bool hc_normalization_allocate(hc_normalization *self);
bool hc_normalization_initialize(hc_normalization *self);

// Forwards: each row's potential, then the collective step, and then the map of any row.
void hc_survey_potential(const hc_normalization *self, const hc_row *row);
void hc_find_statistics(hc_normalization *self);
hc_affine_map hc_normalizing_map(const hc_normalization *self, const hc_row *row);

// Backwards: each row of the map's gradient, and then the collective step, which turns that into
// the gradient of the potential and sets those of the scale and the shift.
void hc_survey_gradient(const hc_normalization *self, const hc_row *row, const float *gradient);
void hc_backpropagate_normalization(hc_normalization *self, hc_tensor *gradient);

#endif
