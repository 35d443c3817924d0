// A trainer's epochs: the layers that show samples, and how many those have.
#ifndef HC_TRAIN_EPOCHS_H
#define HC_TRAIN_EPOCHS_H

#include "train/network.h"

typedef struct {
    hc_list layers; // that show samples: the network's sources, and the target
    int64_t samples, validation_samples;
    int64_t steps_per_batch;
    int64_t position_offset; // as hc_position_offset gives it
} hc_epochs;

bool hc_epochs_resolve(hc_epochs *epochs, const hc_network *network, hc_layer *target);
// Once the layers are initialised. Not collective.
bool hc_epochs_count(hc_epochs *epochs, const hc_network *network);
// The whole epochs that a run has been through after so many steps.
int64_t hc_epochs_after(const hc_epochs *epochs, int batch, int64_t steps);

#endif
