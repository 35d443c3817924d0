#include "mpi/transfer.h"

#include <string.h>

enum { BAND_TAG = 2 };

static int rows_in_a_band(hc_shape shape) {
    int64_t rows = HC_BAND_VALUES / hc_max64(1, (int64_t)shape.nx * shape.nf);
    return (int)hc_max64(1, hc_min64(rows, shape.ny));
}

int64_t hc_band_capacity(hc_box box) {
    return (int64_t)rows_in_a_band(box.shape) * box.shape.nx * box.shape.nf;
}

hc_bands hc_bands_of(hc_box box, int element) {
    hc_bands bands = {box, box};
    bands.band.first_element = element;
    bands.band.shape.nb = bands.band.shape.nz = 1;
    bands.band.shape.ny = 0;
    return bands;
}

bool hc_next_band(hc_bands *bands) {
    hc_box whole = bands->whole, *band = &bands->band;
    int end = whole.origin.y + whole.shape.ny;
    band->origin.y += band->shape.ny;
    if (band->origin.y == end) {
        band->origin.y = whole.origin.y;
        band->origin.z++;
    }
    band->shape.ny = hc_min(rows_in_a_band(whole.shape), end - band->origin.y);
    return !hc_box_is_empty(whole) && band->origin.z < whole.origin.z + whole.shape.nz;
}

static hc_box as_spread(hc_spread spread, hc_box box) {
    return spread.with_halo ? hc_box_with_halo(box, spread.subdomain->halo) : box;
}

hc_box hc_spread_window(hc_spread spread) {
    return as_spread(spread, hc_window_of(spread.grid, spread.domain));
}

// A rectangle of floats in memory.
typedef struct {
    float *first;
    int rows, length;
    int64_t stride;
} rectangle;

static rectangle in_band(hc_box band, float *values, hc_box part) {
    int64_t nf = band.shape.nf, stride = band.shape.nx * nf;
    values += (part.origin.y - band.origin.y) * stride + (part.origin.x - band.origin.x) * nf;
    return (rectangle){values, part.shape.ny, part.shape.nx * part.shape.nf, stride};
}

static rectangle in_subdomain(hc_spread spread, hc_box part) {
    hc_box mine = hc_subdomain_of(spread.grid, spread.domain);
    int64_t offset = hc_tensor_offset(spread.subdomain, part.first_element - mine.first_element,
                                      part.origin.z - mine.origin.z, part.origin.y - mine.origin.y,
                                      part.origin.x - mine.origin.x);
    return (rectangle){hc_tensor_write(spread.subdomain) + offset, part.shape.ny,
                       part.shape.nx * part.shape.nf, spread.subdomain->stride_y};
}

static void copy(rectangle from, rectangle to) {
    for (int y = 0; y < from.rows; y++)
        memcpy(to.first + y * to.stride, from.first + y * from.stride,
               (size_t)from.length * sizeof(float));
}

static void communicate(hc_comm block, int rank, rectangle data, bool sending) {
    MPI_Datatype type;
    MPI_Type_create_hvector(data.rows, data.length, data.stride * (MPI_Aint)sizeof(float),
                            MPI_FLOAT, &type);
    MPI_Type_commit(&type);
    // A synchronous send, or ranks that run ahead would pile their bands up in the root's memory.
    if (sending)
        HC_WAITING(MPI_Ssend(data.first, 1, type, rank, BAND_TAG, block.handle));
    else
        HC_WAITING(MPI_Recv(data.first, 1, type, rank, BAND_TAG, block.handle, MPI_STATUS_IGNORE));
    MPI_Type_free(&type);
}

// The part of the band that a rank of this block exchanges with the root.
static bool part_of(hc_spread spread, int rank, hc_box band, bool gathering, hc_box *part) {
    const hc_grid *grid = spread.grid;
    if (gathering && spread.domain.replicated &&
        !hc_is_first_in_slice(hc_place_at(grid->cell, rank)))
        return false;
    hc_place at = hc_member_of(grid->cell, grid->block_at, rank);
    return hc_box_intersect(band, as_spread(spread, hc_share(spread.domain, grid->size, at)), part);
}

static void transfer(hc_spread spread, hc_box band, float *values, bool gathering) {
    hc_comm block = spread.grid->block;
    hc_box part;
    if (block.rank > 0) {
        if (part_of(spread, block.rank, band, gathering, &part))
            communicate(block, 0, in_subdomain(spread, part), gathering);
        return;
    }
    for (int rank = 0; rank < block.size; rank++) {
        if (!part_of(spread, rank, band, gathering, &part))
            continue;
        if (rank > 0)
            communicate(block, rank, in_band(band, values, part), !gathering);
        else if (gathering)
            copy(in_subdomain(spread, part), in_band(band, values, part));
        else
            copy(in_band(band, values, part), in_subdomain(spread, part));
    }
}

void hc_gather_band(hc_spread spread, hc_box band, float *values) {
    transfer(spread, band, values, true);
}

void hc_scatter_band(hc_spread spread, hc_box band, const float *values) {
    transfer(spread, band, (float *)values, false);
}
