#include "column/setup/layout.h"

#include "base/log.h"
#include "column/interface/layer.h"

static bool divides_all(const hc_column *column, int columns, int rows) {
    HC_EACH (const hc_layer, layer, column->layers) {
        hc_shape shape = layer->domain.shape;
        if (!layer->domain.replicated && (shape.nx % columns != 0 || shape.ny % rows != 0))
            return false;
    }
    return true;
}

// PetaVision's columns and rows for so many ranks in a plane, if they divide all layers. Otherwise
// the squarest that do, of exactly so many; on a tie, the wider.
static bool find_even_grid(const hc_column *column, int ranks, hc_place *size) {
    for (int most = (int)sqrt(ranks), side = most; side >= 1; side--) {
        bool is_exact = ranks % side == 0;
        bool is_wide = (is_exact || side == most) && divides_all(column, ranks / side, side);
        if (is_wide || (is_exact && divides_all(column, side, ranks / side))) {
            size->x = is_wide ? ranks / side : side;
            size->y = is_wide ? side : ranks / side;
            return true;
        }
    }
    return false;
}

bool hc_grid_is_open(const hc_column *column, int ranks, hc_place request) {
    int plane = ranks / hc_max(1, request.b) / hc_max(1, request.z);
    return request.x <= 0 && request.y <= 0 && plane > 0 &&
           !find_even_grid(column, plane, &request);
}

static bool agrees(int count, int wanted, int cell) {
    return (wanted <= 0 || count == wanted) && (cell <= 0 || count % cell == 0);
}

static bool is_candidate(hc_place size, hc_layout request, hc_point most) {
    bool ok = agrees(size.b, request.size.b, request.cell.b);
    for (int a = 0; a < HC_AXES; a++)
        ok = ok && (hc_along(size, a) <= most.at[a] || hc_along(request.size, a) > 0) &&
             agrees(hc_along(size, a), hc_along(request.size, a), hc_along(request.cell, a));
    return ok;
}

// Adds those with the slices and planes of `size`, and so many ranks in a plane.
static bool add_grids(hc_place size, int ranks, hc_layout request, hc_point most, hc_pool *pool,
                      hc_list *grids) {
    for (size.y = ranks; size.y >= 1; size.y--) {
        size.x = ranks / size.y;
        if (ranks % size.y != 0 || !is_candidate(size, request, most))
            continue;
        hc_place *added = hc_list_new(pool, grids, sizeof *added);
        if (!added)
            return false;
        *added = size;
    }
    return true;
}

static bool list_within(int batch, int ranks, hc_layout request, hc_point most, hc_pool *pool,
                        hc_list *grids) {
    bool ok = true;
    for (int b = hc_min(ranks, batch); b >= 1; b--)
        for (int z = ranks % b == 0 && batch % b == 0 ? ranks / b : 0; z >= 1; z--)
            if (ranks / b % z == 0)
                ok = ok && add_grids((hc_place){.z = z, .b = b}, ranks / b / z, request, most, pool,
                                     grids);
    return ok;
}

bool hc_list_grids(const hc_column *column, int ranks, hc_layout request, hc_pool *pool,
                   hc_list *grids) {
    hc_point most = {.at = {1, 1, 1}};
    HC_EACH (const hc_layer, layer, column->layers)
        for (int a = 0; a < HC_AXES; a++)
            most.at[a] = hc_max(most.at[a], layer->domain.shape.extent[a]);
    hc_point any_rows = {.z = most.z, .y = ranks, .x = most.x};
    return list_within(column->shape.nb, ranks, request, most, pool, grids) &&
           (grids->count > 0 ||
            list_within(column->shape.nb, ranks, request, any_rows, pool, grids));
}

static bool is_within_ranks(const char *option, int value, int ranks) {
    return value <= ranks ||
           hc_fail("%s is %d, but only %d processes are there for it; start more with mpiexec -n",
                   option, value, ranks);
}

static hc_path in_words(hc_place size) {
    return size.z == 1
               ? hc_path_format("%d columns x %d rows x batch width %d", size.x, size.y, size.b)
               : hc_path_format("%d columns x %d rows x %d planes x batch width %d", size.x, size.y,
                                size.z, size.b);
}

static bool complete_size(const hc_column *column, int ranks, hc_place *size) {
    *size =
        (hc_place){hc_max(0, size->x), hc_max(0, size->y), hc_max(1, size->z), hc_max(1, size->b)};
    double needed = (double)size->x * size->y * size->z * size->b;
    if (needed > ranks)
        return hc_fail("%s needs %.0f processes, but %d were started; use mpiexec -n %.0f",
                       in_words(*size).text, needed, ranks, needed);
    int plane = ranks / size->b / size->z;
    if (!is_within_ranks("-batchwidth (BatchWidth)", size->b, ranks) ||
        !is_within_ranks("-planes (NumPlanes)", size->z, ranks / size->b) ||
        !is_within_ranks("-rows (NumRows)", size->y, plane) ||
        !is_within_ranks("-columns (NumColumns)", size->x, plane))
        return false;
    bool is_free = size->x == 0 && size->y == 0;
    if (size->y == 0)
        size->y = is_free ? (int)sqrt(plane) : plane / size->x;
    if (size->x == 0)
        size->x = plane / size->y;
    if (is_free)
        find_even_grid(column, plane, size);
    return true;
}

static bool complete_cell(const char *key, const char *extent_name, int extent, int *cell) {
    if (*cell <= 0)
        *cell = extent;
    return extent % *cell == 0 ||
           hc_fail("%s is %d, which does not divide the grid's %s, %d; it is the size of one I/O "
                   "block in ranks",
                   key, *cell, extent_name, extent);
}

bool hc_complete_layout(const hc_column *column, int ranks, hc_layout *layout) {
    hc_place *size = &layout->size, *cell = &layout->cell;
    if (!complete_size(column, ranks, size) ||
        !complete_cell("CheckpointCellNumColumns", "columns", size->x, &cell->x) ||
        !complete_cell("CheckpointCellNumRows", "rows", size->y, &cell->y) ||
        !complete_cell("CheckpointCellNumPlanes", "planes", size->z, &cell->z) ||
        !complete_cell("CheckpointCellBatchDimension", "batch width", size->b, &cell->b))
        return false;
    if (column->shape.nb % size->b != 0)
        return hc_fail_at(&column->object, "nbatch",
                          "nbatch = %d cannot be divided by the batch width, %d; choose a divisor, "
                          "and give the other ranks to -rows, -columns or -planes",
                          column->shape.nb, size->b);
    if (hc_place_count(*size) < ranks)
        hc_warn("%d of the %d ranks sit out: the grid is %s", ranks - hc_place_count(*size), ranks,
                in_words(*size).text);
    return true;
}

hc_path hc_layout_flags(hc_place size) {
    hc_path planes = hc_path_format(" -planes %d", size.z);
    return hc_path_format("-columns %d -rows %d%s -batchwidth %d", size.x, size.y,
                          size.z > 1 ? planes.text : "", size.b);
}
