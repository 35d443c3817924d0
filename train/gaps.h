// Warns of connections that look as if a trainer trained them, but that its gradient does not
// reach, or reaches along only some of the paths to the output.
#ifndef HC_TRAIN_GAPS_H
#define HC_TRAIN_GAPS_H

#include "train/network.h"

// Once the network has resolved.
bool hc_warn_of_gaps(const hc_network *network);

#endif
