// What others may ask of a BackpropTrainer that has resolved.
#ifndef HC_TRAIN_TRAINER_H
#define HC_TRAIN_TRAINER_H

#include "train/loss.h"
#include "train/network.h"

const hc_network *hc_network_of(const hc_object *object);
const hc_loss *hc_loss_of(const hc_object *object);

#endif
