// Writes a trainer's settings to the MLPerf log, with the names and meanings that the MLPerf HPC
// rules give them for CosmoFlow.
#ifndef HC_TRAIN_HYPERPARAMETERS_H
#define HC_TRAIN_HYPERPARAMETERS_H

#include "train/optimizer.h"
#include "train/schedule.h"

void hc_mllog_hyperparameters(const hc_optimizer *optimizer, const hc_schedule *schedule,
                              const hc_epochs *epochs, const hc_network *network);

#endif
