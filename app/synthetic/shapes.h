// Synthetic volumes for `new unet` and `new classifier`: ellipsoids in noise. A volume depends only
// on its number.
#ifndef HC_APP_SYNTHETIC_SHAPES_H
#define HC_APP_SYNTHETIC_SHAPES_H

#include "base/common.h"

// Both write train.npy, and new.npy to predict, into a folder that exists.

// Bright balls (class 1) and dark rods (2). The labels are train-labels.npy and new-labels.npy, and
// the one new volume has another size.
bool hc_write_volumes_to_segment(const char *folder);
// One ball, rod or disc each. The labels are train-labels.csv and new-labels.csv.
bool hc_write_volumes_to_classify(const char *folder);

#endif
