// How sparse codes are, and how close their reconstructions come to a reference.
#ifndef HC_APP_ENCODE_SCORE_H
#define HC_APP_ENCODE_SCORE_H

#include "base/tensor.h"

#include <math.h>

// Of one sample, or the sum of many. Starts as HC_NO_SCORE.
typedef struct {
    double samples, neurons, active;
    double compared, squared_error;
    double log_errors;      // the sum of log10 of each sample's mean squared error
    double lowest, highest; // in the reference
    double unfinished;      // solves that have ended above the tolerance
    double widest_gap;
    int64_t widest_gap_index;
} hc_score;

#define HC_NO_SCORE ((hc_score){.lowest = INFINITY, .highest = -INFINITY})

// Compares one sample, wherever `known`, which may be NULL, is not 0. All three have one size.
void hc_score_error(hc_score *score, const hc_tensor *reconstruction, const hc_tensor *reference,
                    const hc_tensor *known);
void hc_score_add(hc_score *total, const hc_score *more);

// Of the mean squared error of all values, in decibels.
double hc_psnr(const hc_score *score, double peak);
// The mean of each sample's own.
double hc_mean_psnr(const hc_score *score, double peak);

#endif
