// Joins the files that I/O blocks have written for weights that are not shared.
#ifndef HC_APP_MERGE_PATCHES_H
#define HC_APP_MERGE_PATCHES_H

#include "io/writer.h"
#include "library/frames/frames.h"

// If the weights come from a broadcast layer, the blocks have cut each patch, not the pre layer.
bool hc_join_patches(const hc_frames *frames, bool are_cut, hc_writer *writer);

#endif
