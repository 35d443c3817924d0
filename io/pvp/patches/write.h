// Writes weights that are not shared.
#ifndef HC_IO_PVP_PATCHES_WRITE_H
#define HC_IO_PVP_PATCHES_WRITE_H

#include "io/pvp/patches/window.h"
#include "io/pvp/weights.h"

// Both are collective over an I/O block. A frame has zeros for the entries that end outside the
// block's window. The second writes the patches of the rim whole, as one row.
void hc_pvp_write_patches(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed);
void hc_pvp_write_rim(hc_writer *writer, const hc_weights *weights, double time);

// The steps of writing a frame. The header's extremes are left to the caller.
hc_pvp_weight_header hc_patch_file_header(const hc_patch_window *window, double time,
                                          bool compressed);
// `spare` has room for a patch.
void hc_write_piece(hc_writer *writer, const hc_pvp_weight_header *header,
                    const hc_patch_window *window, hc_patch_piece piece, const float *values,
                    float *spare);

#endif
