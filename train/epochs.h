// A trainer's epochs: how long they are, and the validation pass at the end of each.
#ifndef HC_TRAIN_EPOCHS_H
#define HC_TRAIN_EPOCHS_H

#include "train/loss.h"
#include "train/network.h"

typedef struct {
    hc_list layers; // that show samples: the network's sources, and the target
    int64_t samples, validation_samples;
    int64_t steps_per_batch;
    int64_t position_offset; // as hc_position_offset gives it
} hc_epochs;

bool hc_epochs_resolve(hc_epochs *epochs, const hc_network *network);
// Once the layers are initialised. Not collective.
bool hc_epochs_count(hc_epochs *epochs, const hc_network *network);
// The whole epochs that a run has been through after so many steps.
int64_t hc_epochs_after(const hc_epochs *epochs, int batch, int64_t steps);
// Collective. The layers show the last validation batch afterwards, until they next update. Fails
// only if a sample cannot be read, and may then be called again.
bool hc_validate(const hc_epochs *epochs, const hc_network *network, hc_loss *loss,
                 hc_errors *errors);

#endif
