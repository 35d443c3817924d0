#include "mpi/grid.h"

// A cut depends on index / parts alone, so a block's window is the union of its ranks' subdomains.
int hc_cut(hc_domain domain, int axis, int parts, int index) {
    int extent = domain.shape.extent[axis], grain = hc_max(1, domain.grain.at[axis]);
    int64_t grains = hc_ceil_div64((int64_t)hc_ceil_div(extent, grain) * index, parts);
    return (int)hc_min64(extent, grains * grain);
}

hc_box hc_share(hc_domain domain, hc_place parts, hc_place at) {
    hc_box box = {.shape = domain.shape};
    box.shape.nb /= parts.b;
    box.first_element = at.b * box.shape.nb;
    for (int a = 0; !domain.replicated && a < HC_AXES; a++) {
        int count = hc_along(parts, a), index = hc_along(at, a);
        box.origin.at[a] = hc_cut(domain, a, count, index);
        box.shape.extent[a] = hc_cut(domain, a, count, index + 1) - box.origin.at[a];
    }
    if (box.shape.nx == 0 || box.shape.ny == 0 || box.shape.nz == 0)
        box.shape.nx = box.shape.ny = box.shape.nz = 0;
    return box;
}

hc_box hc_box_with_halo(hc_box box, hc_point halo) {
    if (box.shape.nx == 0)
        return box;
    box.shape = hc_shape_with_halo(box.shape, halo);
    for (int a = 0; a < HC_AXES; a++)
        box.origin.at[a] -= halo.at[a];
    return box;
}

hc_grid hc_grid_for_dry_run(hc_place size, hc_place cell, int rank) {
    hc_place at = hc_place_at(size, rank);
    hc_place in_cell = {at.x % cell.x, at.y % cell.y, at.z % cell.z, at.b % cell.b};
    int slice = hc_places_in_a_slice(size);
    return (hc_grid){.all = {MPI_COMM_NULL, rank, hc_place_count(size)},
                     .block = {MPI_COMM_NULL, hc_place_index(cell, in_cell), hc_place_count(cell)},
                     .slice = {MPI_COMM_NULL, rank % slice, slice},
                     .size = size,
                     .at = at,
                     .blocks = hc_in_cells(size, cell),
                     .block_at = hc_in_cells(at, cell),
                     .cell = cell};
}

hc_grid hc_grid_create(hc_comm world, hc_place size, hc_place cell) {
    hc_comm all = hc_comm_split(world, world.rank < hc_place_count(size) ? 0 : -1);
    if (all.size == 0)
        return (hc_grid){.all = all, .size = size, .cell = cell};
    hc_grid grid = hc_grid_for_dry_run(size, cell, all.rank);
    grid.all = all;
    grid.block = hc_comm_split(all, hc_place_index(grid.blocks, grid.block_at));
    grid.slice = hc_comm_split(all, grid.at.b);
    grid.across_batch = hc_comm_split(all, grid.slice.rank);
    return grid;
}

void hc_grid_free(hc_grid *grid) {
    hc_comm_free(&grid->across_batch);
    hc_comm_free(&grid->slice);
    hc_comm_free(&grid->block);
    hc_comm_free(&grid->all);
}
