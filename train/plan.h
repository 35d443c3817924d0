// What the walks over a network do, and where their tensors lie, is settled before the first step.
//
// A gradient needs memory only from its first part until the layers before it have read it. So does
// an activity that is lent (column/interface/layer.h): until it has been delivered, and again for a
// moment when a connection learns from it. A deep network thus keeps little more than its V.
#ifndef HC_TRAIN_PLAN_H
#define HC_TRAIN_PLAN_H

#include "train/network.h"

// Once all layers have allocated.
bool hc_plan_walks(const hc_network *network);

#endif
