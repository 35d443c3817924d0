// Writes a connection's weights, shared or not, as a frame of a PVP file.
#ifndef HC_IO_WEIGHTS_WRITE_H
#define HC_IO_WEIGHTS_WRITE_H

#include "io/pvp/writer.h"
#include "io/weights/window.h"

// Collective over an I/O block. Weights that are not shared get zeros for the entries that end
// outside the block's window.
void hc_pvp_write_weights(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed);
// Collective over an I/O block. Writes the patches of the window's rim whole, as one row.
void hc_pvp_write_rim(hc_writer *writer, const hc_weights *weights, double time);

// The steps of writing a frame of weights that are not shared. The header's extremes are left to
// the caller.
hc_pvp_weight_header hc_patch_file_header(const hc_patch_window *window, double time,
                                          bool compressed);
// `spare` has room for a patch.
void hc_write_piece(hc_writer *writer, const hc_pvp_weight_header *header,
                    const hc_patch_window *window, hc_patch_piece piece, const float *values,
                    float *spare);

#endif
