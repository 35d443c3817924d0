// What one file holds of weights that are not shared, and the pieces in which it is read and
// written, so that a root never holds all of them. Positions are global.
//
// The file of an I/O block joins the block's window of the pre layer, with its margin, to its
// window of the post layer. The patches that reach beyond that are the window's *rim*.
#ifndef HC_IO_WEIGHTS_WINDOW_H
#define HC_IO_WEIGHTS_WINDOW_H

#include "column/interface/weights.h"

typedef struct {
    const hc_weights *weights;
    hc_place parts, at;
    hc_box held, part; // as in hc_weights
    hc_box post;
    hc_box core; // the pixels of `held` that are not in the rim
    int64_t patch_size;
} hc_patch_window;

hc_patch_window hc_patch_window_of(const hc_weights *weights, hc_place parts, hc_place at);
// The entries of a pixel's patches that end in a box of the post layer. False if there are none.
bool hc_entries_within(const hc_patch_window *window, hc_point pixel, hc_box post, hc_box *entries);
// Copies some entries from a patch that is stored as `from_part` to one stored as `to_part`.
void hc_copy_entries(hc_box entries, hc_box from_part, const float *from, hc_box to_part,
                     float *to);

// What follows the name of a checkpoint's weights in that of the file with their rim.
#define HC_RIM_ENDING "Rim.pvp"

// The patches of an arbor's rim, and how many of them come before a pixel's.
int64_t hc_rim_size(const hc_patch_window *window);
int64_t hc_rim_before(const hc_patch_window *window, hc_point pixel);

// Patches that follow one another in one row of the pre layer, numbered x * nf + feature.
typedef struct {
    int arbor, z, y;
    int64_t first, end;
} hc_patch_piece;

// Cuts the piece down to the pixels of a box. False if nothing is left.
bool hc_clip_piece(hc_patch_piece *piece, hc_box box);
hc_point hc_pixel_of(const hc_patch_window *window, hc_patch_piece piece, int64_t patch);
// The index of the piece's first patch among those of `held`, over all arbors.
int64_t hc_piece_index(hc_patch_piece piece, hc_box held);

// Visits the window, or only its rim, in file order. A piece has at most hc_piece_capacity values.
typedef void hc_piece_visitor(hc_patch_piece piece, void *context);
void hc_visit_pieces(const hc_patch_window *window, bool only_rim, hc_piece_visitor *visit,
                     void *context);

// The ranks of a window: those of an I/O block, or all. Both functions are collective over them,
// and use the start of the root's `staging` for the piece.
typedef struct {
    hc_patch_window window;
    hc_comm comm;
    hc_place ranks;
} hc_patch_group;

hc_patch_group hc_patch_group_of(const hc_weights *weights, bool whole_column);
// The pixels whose patches a rank of the group answers for. False if there are none.
bool hc_owned_pixels(const hc_patch_group *group, int rank, hc_box *owned);
void hc_gather_piece(const hc_patch_group *group, hc_patch_piece piece);
void hc_scatter_piece(const hc_patch_group *group, hc_patch_piece piece, float *values);

#endif
