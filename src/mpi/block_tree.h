// The plan of a block sum (mpi/block_sum.h): its blocks, and which of the tree's terms, additions
// and messages fall to a rank.
#ifndef HC_MPI_BLOCK_TREE_H
#define HC_MPI_BLOCK_TREE_H

#include "base/term.h"
#include "mpi/shard.h"

// None of this may depend on the layout.
typedef struct {
    hc_domain domain;
    hc_shape block;      // blocks at the layer's far edges are smaller; nf is not used
    int filters;         // the result has so many rows,
    int64_t width;       // of so many values
    int filter_multiple; // a term's first filter is a multiple of this
} hc_block_sum_shape;

// A block of at least `least` pixels, or all of the layer: about a cube whose sides are `multiple`
// times a power of two, and of several batch elements only if it holds whole ones.
hc_shape hc_choose_block(hc_shape layer, hc_point multiple, int64_t least);
// The box of all blocks that overlap the subdomain of the rank at `place`: what its terms cover.
hc_box hc_blocks_of_rank(const hc_block_sum_shape *shape, const hc_grid *grid, hc_place place);

// The filters of one of the ranks that share a block. Where all ranks do, `index` is the rank.
hc_span hc_divide_filters(const hc_block_sum_shape *shape, int index, int sharers);

// In these three types, offsets count floats within the one array that holds all of a sum's values.
typedef struct {
    int64_t to, from;
} hc_tree_addition;

typedef struct {
    int64_t at, from, count; // `from` only for a message that a rank has for itself
    int rank;
} hc_tree_message;

typedef struct {
    hc_comm comm;
    int64_t count;  // of the whole result
    hc_shard shard; // this rank's part of it
    hc_buffer terms, term_offsets;
    hc_buffer own_additions, last_additions; // within the subdomain, and of the shard after those
    hc_buffer sends, receives, copies;
    int64_t size, total; // of the array, and the offset of the result
} hc_block_tree;

// Fills a tree that has its first three members, and is otherwise zeros. Not collective.
bool hc_block_tree_plan(hc_block_tree *tree, const hc_grid *grid, const hc_block_sum_shape *shape);
void hc_block_tree_free(hc_block_tree *tree);

#endif
