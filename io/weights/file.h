// Reads a connection's weights from one file that holds all of them: a PVP file, or a .npy array.
//
// An array has the shape (frames, arbors, patches, nzp, nyp, nxp, nfp), which `hypercol convert`
// writes, or is one such frame. Its axes of length 1 do not matter.
#ifndef HC_IO_WEIGHTS_FILE_H
#define HC_IO_WEIGHTS_FILE_H

#include "column/interface/weights.h"

// Collective. Rank 0 reads a frame, which must fit the weights, and all ranks get what they hold.
// A negative `frame` counts from the end. Rank 0 gets the number of the file's frames in `frames`,
// which may be NULL.
bool hc_load_weights(hc_comm comm, const char *path, int frame, hc_weights *weights, int *frames);
// Collective. Whether it is a PVP file, or an array with the axes of one, for these weights.
bool hc_has_weight_frames(hc_comm comm, const char *path, const hc_weights *weights);

#endif
