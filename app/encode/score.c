#include "app/encode/score.h"

#include "column/interface/layer.h"

void hc_score_error(hc_score *score, const hc_tensor *reconstruction, const hc_tensor *reference,
                    const hc_tensor *known) {
    hc_shape shape = reference->shape;
    int spread = known ? shape.nf / known->shape.nf : 1;
    for (hc_row row = {0}; row.z < shape.nz; row.z++) {
        for (row.y = 0; row.y < shape.ny; row.y++) {
            const float *found = hc_row_in(reconstruction, &row);
            const float *wanted = hc_row_in(reference, &row);
            const float *counts = known ? hc_row_in(known, &row) : NULL;
            for (int i = 0; i < shape.nx * shape.nf; i++) {
                if (counts && counts[i / spread] == 0)
                    continue;
                double value = wanted[i], error = found[i] - value;
                score->compared++;
                score->squared_error += error * error;
                score->lowest = value < score->lowest ? value : score->lowest;
                score->highest = value > score->highest ? value : score->highest;
            }
        }
    }
    score->log_errors = log10(score->squared_error / score->compared);
}

void hc_score_add(hc_score *total, const hc_score *more) {
    total->samples += more->samples;
    total->neurons += more->neurons;
    total->active += more->active;
    total->compared += more->compared;
    total->squared_error += more->squared_error;
    total->log_errors += more->log_errors;
    total->lowest = fmin(total->lowest, more->lowest);
    total->highest = fmax(total->highest, more->highest);
    total->unfinished += more->unfinished;
    if (more->widest_gap > total->widest_gap) {
        total->widest_gap = more->widest_gap;
        total->widest_gap_index = more->widest_gap_index;
    }
}

double hc_psnr(const hc_score *score, double peak) {
    return 20 * log10(peak) - 10 * log10(score->squared_error / score->compared);
}

double hc_mean_psnr(const hc_score *score, double peak) {
    return 20 * log10(peak) - 10 * score->log_errors / score->samples;
}
