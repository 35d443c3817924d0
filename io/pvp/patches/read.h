// Reads weights that are not shared.
#ifndef HC_IO_PVP_PATCHES_READ_H
#define HC_IO_PVP_PATCHES_READ_H

#include "io/pvp/patches/window.h"
#include "io/pvp/weights.h"

// The files that the I/O blocks of a checkpoint have for one set of weights.
typedef struct {
    const char *folder;
    hc_place blocks;
    const char *name, *rim_name; // the second is NULL if there are no rims
    bool own_block_only;         // they are this column's blocks, and have rims
    bool beyond_layer;           // take the entries that end outside the layer from the rims
} hc_stored_patches;

// Collective. Entries that the files lack stay as they are.
bool hc_pvp_restore_patches(const hc_stored_patches *stored, hc_weights *weights);

// One block's frame, open.
typedef struct {
    hc_patch_window window;
    hc_weight_reader reader;
} hc_patch_source;

bool hc_check_patch_source(const hc_patch_source *source);
// Copies what the source has of a piece of another window. `spare` has room for a piece.
bool hc_read_piece(const hc_patch_source *source, const hc_patch_window *window,
                   hc_patch_piece piece, float *values, float *spare);

#endif
