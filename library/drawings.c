// The drawings of `check` and `plot`, in a caller's memory.
#include "library/library.h"

#include "library/drawing/graph.h"
#include "library/drawing/sheet.h"

enum { SHEET_SIDE = 512 };

int64_t hypercol_draw_column(hypercol_column *column, char *svg, int64_t capacity) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    HC_SCOPED(hc_buffer) drawing = {0};
    bool ok = hc_graph_svg(column->driver.column, &drawing);
    return hc_leave_library(locale, ok) == 0 ? hc_give_bytes(&drawing, svg, capacity) : -1;
}

int64_t hypercol_draw_atoms(const float *atoms, const int64_t shape[5], char *png,
                            int64_t capacity) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    HC_SCOPED(hc_buffer) drawing = {0};
    hc_frames frames = {.memory = atoms};
    hc_picture picture = {0};
    bool ok = (atoms || hc_fail("the atoms are NULL")) &&
              hc_take_shape(shape, "the atoms", &frames.shape);
    frames.header.patches = frames.header.base.nf = frames.shape.nb;
    frames.header.base.num_records = 1;
    hc_sheet_style style = {SHEET_SIDE, .slice = HC_SPREAD_SLICES};
    ok = ok && hc_draw_kernels(&frames, 0, NULL, style, &picture) &&
         hc_picture_encode(&picture, &drawing);
    hc_buffer_free(&picture.pixels);
    return hc_leave_library(locale, ok) == 0 ? hc_give_bytes(&drawing, png, capacity) : -1;
}
