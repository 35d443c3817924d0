// How the solver divides a code, so that its result depends on neither threads nor ranks.
//
// The code is cut into blocks at fixed global places. They are coloured like a chessboard, with up
// to two colours along each axis, and are so large that the atoms of two blocks of one colour never
// overlap. Those can then be updated at once, in any order. A rank owns the blocks that start in
// its subdomain, which may be none; one rank of a slice owns all of a broadcast code.
#ifndef HC_SOLVER_COLOURING_H
#define HC_SOLVER_COLOURING_H

#include "kernels/geometry.h"
#include "mpi/grid.h"

enum { HC_MOST_COLOURS = 1 << HC_AXES };

typedef struct {
    hc_domain code;
    hc_point side;     // positions in a block; those at the far faces may have fewer
    hc_point colours;  // along each axis: 1 or 2
    bool is_separable; // no two positions overlap, so each is a problem of its own
} hc_colouring;

// The smallest blocks whose sides are multiples of `unit`, before any dictionary is known.
hc_colouring hc_colouring_start(hc_domain code, hc_point unit);
// Makes the blocks large enough for a dictionary. Returns whether they have changed, in which case
// the other dictionaries must be fitted again.
bool hc_colouring_fit(hc_colouring *colouring, const hc_geometry *dictionary, hc_point unit);

static inline int hc_colour_count(const hc_colouring *colouring) {
    return colouring->colours.z * colouring->colours.y * colouring->colours.x;
}

// The blocks of one rank. Its boxes have one batch element, number 0.
typedef struct {
    const hc_colouring *colouring;
    hc_box positions;
    hc_shape blocks; // how many there are along each axis
} hc_territory;

hc_territory hc_territory_of(const hc_colouring *colouring, hc_place grid_size, hc_place at);
// The positions of `count` blocks along x, from the territory's block at `first`.
hc_box hc_positions_of(const hc_territory *territory, hc_point first, int count);
int64_t hc_blocks_of_colour(const hc_territory *territory, int colour);
// The place in the territory of the block number `index` among those of a colour.
hc_point hc_block_of_colour(const hc_territory *territory, int colour, int64_t index);

// The pixels of an input, those beyond its edge too, under the atoms at some positions.
hc_box hc_reach_of(const hc_geometry *dictionary, hc_box positions);
// The pixels that whole blocks answer for in sums. Each pixel of an input belongs to one block.
hc_box hc_pixels_of(const hc_geometry *dictionary, hc_box positions);

#endif
