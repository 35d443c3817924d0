#include "column/setup/layout.h"

#include "base/log.h"
#include "column/interface/layer.h"

enum { MOST_SUGGESTIONS = 6 };

static const hc_layer *first_misfit(const hc_column *column, hc_place size) {
    HC_EACH (const hc_layer, layer, column->layers) {
        hc_shape shape = layer->domain.shape;
        if (!layer->domain.replicated && (shape.nx % size.x != 0 || shape.ny % size.y != 0))
            return layer;
    }
    return NULL;
}

// The squarest grid of exactly this many ranks that divides all layers; on a tie, the wider one.
static bool find_squarest(const hc_column *column, int ranks, hc_place *size) {
    for (int side = (int)sqrt(ranks); side >= 1; side--) {
        hc_place shapes[] = {{ranks / side, side, 1, size->b}, {side, ranks / side, 1, size->b}};
        for (int i = 0; ranks % side == 0 && i < HC_COUNT(shapes); i++) {
            if (!first_misfit(column, shapes[i])) {
                *size = shapes[i];
                return true;
            }
        }
    }
    return false;
}

static int list_layouts(const hc_column *column, int ranks, hc_buffer *text) {
    int found = 0;
    for (int slices = hc_min(ranks, column->shape.nb); slices >= 1; slices--) {
        if (ranks % slices != 0 || column->shape.nb % slices != 0)
            continue;
        for (int rows = 1; rows <= ranks / slices && found < MOST_SUGGESTIONS; rows++) {
            hc_place size = {ranks / slices / rows, rows, 1, slices};
            if (hc_place_count(size) == ranks && !first_misfit(column, size)) {
                hc_buffer_format(text, "\n  -columns %d -rows %d -batchwidth %d", size.x, size.y,
                                 size.b);
                found++;
            }
        }
    }
    return found;
}

// Appends to the pending error what would work on these ranks, or on the most that anything does.
static bool suggest_layouts(const hc_column *column, int ranks) {
    hc_buffer message = {0}, layouts = {0};
    int usable = ranks;
    while (list_layouts(column, usable, &layouts) == 0)
        usable--;
    hc_buffer_format(&message, "%s. ", hc_error_message());
    if (usable < ranks)
        hc_buffer_format(&message, "No layout of %d ranks fits. ", ranks);
    hc_error_clear();
    hc_error_set("%sThese work on %d:%s", hc_buffer_text(&message), usable,
                 hc_buffer_text(&layouts));
    hc_buffer_free(&message);
    hc_buffer_free(&layouts);
    return false;
}

static bool is_within_ranks(const char *option, int value, int ranks) {
    return value <= ranks ||
           hc_fail("%s is %d, but only %d processes are there for it; start more with mpiexec -n",
                   option, value, ranks);
}

static bool complete_size(const hc_column *column, int ranks, hc_place *size) {
    *size =
        (hc_place){hc_max(0, size->x), hc_max(0, size->y), hc_max(1, size->z), hc_max(1, size->b)};
    double needed = (double)size->x * size->y * size->z * size->b;
    if (needed > ranks)
        return hc_fail("%d columns x %d rows x batch width %d needs %.0f processes, but %d were "
                       "started; use mpiexec -n %.0f",
                       size->x, size->y, size->b, needed, ranks, needed);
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
    if (is_free && first_misfit(column, *size))
        find_squarest(column, plane, size);
    return true;
}

static bool check_fit(const hc_column *column, hc_place size) {
    if (column->shape.nb % size.b != 0)
        return hc_fail_at(&column->object, "nbatch",
                          "nbatch = %d cannot be divided by the batch width, %d", column->shape.nb,
                          size.b);
    const hc_layer *layer = first_misfit(column, size);
    if (!layer)
        return true;
    hc_shape shape = layer->domain.shape;
    if (shape.nx % size.x != 0)
        return hc_fail_at(&layer->object, "nxScale",
                          "its width, %d, cannot be divided among %d columns of ranks", shape.nx,
                          size.x);
    return hc_fail_at(&layer->object, "nyScale",
                      "its height, %d, cannot be divided among %d rows of ranks", shape.ny, size.y);
}

static bool complete_cell(const char *key, const char *extent_name, int extent, int *cell) {
    if (*cell <= 0)
        *cell = extent;
    return extent % *cell == 0 ||
           hc_fail("%s is %d, which does not divide the grid's %s, %d; it is the size of one I/O "
                   "block in ranks",
                   key, *cell, extent_name, extent);
}

bool hc_choose_layout(const hc_column *column, int ranks, hc_layout *layout) {
    hc_place *size = &layout->size, *cell = &layout->cell;
    if (!complete_size(column, ranks, size) ||
        !complete_cell("CheckpointCellNumColumns", "columns", size->x, &cell->x) ||
        !complete_cell("CheckpointCellNumRows", "rows", size->y, &cell->y) ||
        !complete_cell("CheckpointCellNumPlanes", "planes", size->z, &cell->z) ||
        !complete_cell("CheckpointCellBatchDimension", "batch width", size->b, &cell->b))
        return false;
    if (!check_fit(column, *size))
        return suggest_layouts(column, ranks);
    if (hc_place_count(*size) < ranks)
        hc_warn("%d of the %d ranks sit out: the grid is %d columns x %d rows x batch width %d",
                ranks - hc_place_count(*size), ranks, size->x, size->y, size->b);
    return true;
}
