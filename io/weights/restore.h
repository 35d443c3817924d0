// Reads weights that are not shared from the files that I/O blocks have written, on any layout.
#ifndef HC_IO_WEIGHTS_RESTORE_H
#define HC_IO_WEIGHTS_RESTORE_H

#include "io/pvp/reader.h"
#include "io/weights/window.h"

// The files that the I/O blocks of a checkpoint have for one set of weights.
typedef struct {
    const char *folder;
    hc_place blocks;
    hc_domain pre, post;         // as those blocks have cut them
    const char *name, *rim_name; // the second is NULL if there are no rims
    bool own_block_only;         // they are this column's blocks, and have rims
    bool beyond_layer;           // take the entries that end outside the layer from the rims
} hc_stored_patches;

// Collective. Entries that the files lack stay as they are.
bool hc_pvp_restore_patches(const hc_stored_patches *stored, hc_weights *weights);

// A frame in the open file of one I/O block, and the window that it should cover.
typedef struct {
    hc_patch_window window;
    hc_pvp_reader *reader;
    int frame;
} hc_patch_source;

// Checks that a file of weights has patches of this shape, and at least so many arbors.
bool hc_check_patch_shape(const hc_pvp_reader *reader, hc_shape patch, int arbors);
// Checks that it holds the kernels of the unit cell of these weights.
bool hc_check_kernels(const hc_pvp_reader *reader, const hc_weights *weights);
// Checks that the file holds the patches of the window.
bool hc_check_patch_source(const hc_patch_source *source);
// Copies what the source has of a piece of another window. `spare` has room for a piece.
bool hc_read_piece(const hc_patch_source *source, const hc_patch_window *window,
                   hc_patch_piece piece, float *values, float *spare);

#endif
