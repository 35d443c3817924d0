// A trainer's settings, under the names that MLPerf's log has for them.
#ifndef HC_TRAIN_HYPERPARAMETERS_H
#define HC_TRAIN_HYPERPARAMETERS_H

#include "train/epochs.h"
#include "train/optimizer.h"

void hc_mllog_hyperparameters(const hc_optimizer *optimizer, const hc_epochs *epochs,
                              const hc_network *network);

#endif
