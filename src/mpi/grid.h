// The grid of ranks, its I/O blocks, and the part of a layer that each of them holds.
#ifndef HC_MPI_GRID_H
#define HC_MPI_GRID_H

#include "base/tensor.h"
#include "mpi/comm.h"

// A position or a count along the grid's columns, rows, planes and batch slices.
typedef struct {
    int x, y, z, b;
} hc_place;

#define HC_ONE_PART ((hc_place){1, 1, 1, 1})

static inline int hc_along(hc_place place, int axis) {
    return axis == HC_X ? place.x : axis == HC_Y ? place.y : place.z;
}

// The places in one slice of the batch.
static inline int hc_places_in_a_slice(hc_place size) {
    return size.x * size.y * size.z;
}

static inline int hc_place_count(hc_place size) {
    return hc_places_in_a_slice(size) * size.b;
}

// Places are numbered with x fastest and b slowest.
static inline int hc_place_index(hc_place size, hc_place at) {
    return at.x + size.x * (at.y + size.y * (at.z + size.z * at.b));
}

static inline hc_place hc_place_at(hc_place size, int index) {
    int row = index / size.x, plane = row / size.y;
    return (hc_place){index % size.x, row % size.y, plane % size.z, plane / size.z};
}

static inline bool hc_same_place(hc_place a, hc_place b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.b == b.b;
}

static inline bool hc_is_among(hc_place size, hc_place at) {
    return at.x < size.x && at.y < size.y && at.z < size.z && at.b < size.b;
}

static inline bool hc_is_first_in_slice(hc_place at) {
    return at.x == 0 && at.y == 0 && at.z == 0;
}

// How many cells make up a size, or which cell holds a place.
static inline hc_place hc_in_cells(hc_place place, hc_place cell) {
    return (hc_place){place.x / cell.x, place.y / cell.y, place.z / cell.z, place.b / cell.b};
}

// The place of member number `index` of the cell at `at`.
static inline hc_place hc_member_of(hc_place cell, hc_place at, int index) {
    hc_place in = hc_place_at(cell, index);
    return (hc_place){at.x * cell.x + in.x, at.y * cell.y + in.y, at.z * cell.z + in.z,
                      at.b * cell.b + in.b};
}

// The whole of a layer. One that is `replicated` is split along the batch only.
typedef struct {
    hc_shape shape;
    bool replicated;
    // Cuts fall on its multiples; 0 counts as 1. A layer has it once the column begins to allocate.
    hc_point grain;
} hc_domain;

// The part at `at` when the domain is cut into `parts`: a rank's subdomain or a block's window.
// Parts differ by at most one grain along an axis, and the first is among the largest. Where there
// are more parts than grains, some are empty: all their three extents are 0.
hc_box hc_share(hc_domain domain, hc_place parts, hc_place at);
// Where part number `index` begins along an axis.
int hc_cut(hc_domain domain, int axis, int parts, int index);

hc_box hc_box_with_halo(hc_box box, hc_point halo);

// Where one of `shards` near-equal parts of a data set begins.
static inline int64_t hc_shard_start(int64_t total, int shard, int shards) {
    return total * shard / shards;
}

typedef struct {
    hc_comm all, block, slice; // the last has the ranks that hold the same batch elements
    hc_comm across_batch;      // the ranks that hold the same pixels; none in a dry run
    hc_place size, at;         // of the ranks
    hc_place blocks, block_at; // of the I/O blocks
    hc_place cell;             // ranks in one block
} hc_grid;

// Collective over `world`. On a spare rank, which the grid does not need, `all.size` is 0.
hc_grid hc_grid_create(hc_comm world, hc_place size, hc_place cell);
// The grid as that rank would see it, with dry-run groups. Needs no MPI.
hc_grid hc_grid_for_dry_run(hc_place size, hc_place cell, int rank);
void hc_grid_free(hc_grid *grid);

// Only the root of a block writes files.
static inline bool hc_is_block_root(const hc_grid *grid) {
    return grid->block.rank == 0;
}

// Of the ranks that hold copies of a replicated layer, one counts it in sums.
static inline bool hc_counts_in_sums(const hc_grid *grid, hc_domain domain) {
    return !domain.replicated || grid->slice.rank == 0;
}

static inline hc_box hc_subdomain_of(const hc_grid *grid, hc_domain domain) {
    return hc_share(domain, grid->size, grid->at);
}

static inline hc_box hc_window_of(const hc_grid *grid, hc_domain domain) {
    return hc_share(domain, grid->blocks, grid->block_at);
}

#endif
