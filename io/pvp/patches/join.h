// Joins the files that I/O blocks have written for weights that are not shared.
#ifndef HC_IO_PVP_PATCHES_JOIN_H
#define HC_IO_PVP_PATCHES_JOIN_H

#include "io/writer.h"
#include "mpi/grid.h"

// If the weights come from a broadcast layer, the blocks have cut each patch, not the pre layer.
bool hc_pvp_join_patches(const char *folder, hc_place blocks, const char *name, bool are_cut,
                         hc_writer *writer);

#endif
