// The pass over the validation set at the end of each epoch, its files, and what it decides: which
// weights are the best, and whether the run has gone far enough.
#ifndef HC_TRAIN_VALIDATION_H
#define HC_TRAIN_VALIDATION_H

#include "train/best.h"
#include "train/epochs.h"
#include "train/metrics.h"
#include "train/slices.h"

typedef struct {
    const char *log_file, *confusion_file, *slices_file, *best_folder;
    double target_error;
    int patience;
    bool keeps_best;

    const hc_network *network;
    const hc_epochs *epochs;
    hc_loss *loss;
    hc_stream *log, *confusion_log;
    hc_metrics metrics; // these two stay zeros where they do not apply
    hc_slices slices;
    hc_best best;

    double mean_loss, least_loss;
    int stale_epochs; // since the one with the least loss
    // Infinite before the first validation, and NaN while an epoch that has ended still lacks one.
    double error;
} hc_validation;

extern const hc_param hc_validation_params[];

bool hc_validation_allocate(hc_validation *validation, const hc_network *network,
                            const hc_epochs *epochs, hc_loss *loss);
// Once the epochs have been counted: refuses what needs a validation set, if there is none.
bool hc_validation_check(const hc_validation *validation);
// Collective. The layers show the last validation batch afterwards, until they next update. If it
// fails, as when a sample cannot be read, it may be called again.
bool hc_validate(hc_validation *validation, int64_t epoch);
// Collective, between two steps. Does nothing without keepBest.
bool hc_export_best(hc_validation *validation);

static inline bool hc_owes_validation(const hc_validation *validation) {
    return isnan(validation->error) && validation->epochs->validation_samples > 0;
}

#endif
