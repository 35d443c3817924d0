#include "column/interface/layer.h"
#include "io/checkpoint/origins.h"
#include "io/pvp/reader.h"
#include "mpi/transfer.h"

typedef struct {
    hc_method method;
    const char *path;
    int frame;
} file_v;

static const hc_param params[] = {
    {"Vfilename", HC_FIELD(file_v, path), .flags = HC_REQUIRED,
     .help = "a PVP file of the layer's size"},
    {"frameNumber", HC_FIELD(file_v, frame),
     .help = "batch element b gets frame frameNumber * nbatch + b, wrapping round; -1 is the last"},
    HC_END,
};

static bool check(hc_method *method, hc_object *owner) {
    const char *path = ((file_v *)method)->path;
    return hc_has_extension(path, ".pvp") ||
           hc_fail_at(owner, "Vfilename",
                      "Vfilename = \"%s\" must end in .pvp; hypercol convert makes such a file of "
                      "an array",
                      path);
}

static bool open_file(hc_pvp_reader *reader, const char *path, hc_shape layer) {
    if (!hc_pvp_open(reader, path, HC_PVP_LAYERS))
        return false;
    hc_shape found = reader->shape;
    if (found.nx != layer.nx || found.ny != (int64_t)layer.ny * layer.nz || found.nf != layer.nf)
        return hc_fail("%s is %s, but the layer is %s", path,
                       hc_format_shape_against(hc_pvp_volume_shape(reader), layer).text,
                       hc_format_shape_against(layer, hc_pvp_volume_shape(reader)).text);
    return found.nb > 0 || hc_fail("%s has no frames", path);
}

static bool read_band(const file_v *self, hc_pvp_reader *reader, hc_shape whole, hc_box band,
                      float *values) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): open_file refuses a file without frames
    int frame = (int)(((int64_t)self->frame * whole.nb + band.first_element) % reader->shape.nb);
    if (frame < 0)
        frame += reader->shape.nb;
    int64_t length = (int64_t)band.shape.nx * whole.nf;
    for (int y = 0; y < band.shape.ny; y++) {
        int64_t row = (int64_t)band.origin.z * whole.ny + band.origin.y + y;
        if (!hc_pvp_read_values(reader, frame, (row * whole.nx + band.origin.x) * whole.nf, length,
                                values + y * length))
            return false;
    }
    return true;
}

static bool read_window(const file_v *self, hc_pvp_reader *reader, hc_spread spread, float *band) {
    hc_box window = hc_spread_window(spread);
    bool ok = true;
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        for (hc_bands bands = hc_bands_of(window, b); hc_next_band(&bands);) {
            if (ok && hc_is_block_root(spread.grid))
                ok = read_band(self, reader, spread.domain.shape, bands.band, band);
            hc_scatter_band(spread, bands.band, band);
        }
    }
    return ok;
}

static bool apply(hc_method *method, hc_object *owner) {
    const file_v *self = (file_v *)method;
    if (hc_is_superseded(owner->column, self->path))
        return true;
    hc_layer *layer = (hc_layer *)owner;
    const hc_grid *grid = &owner->column->grid;
    hc_spread spread = {grid, layer->domain, &layer->potential, false};
    hc_pvp_reader reader = {0};
    hc_pool pool = {0};
    float *band = NULL;
    bool ok = true;
    if (hc_is_block_root(grid)) {
        band = hc_pool_alloc(&pool, hc_band_capacity(hc_spread_window(spread)), sizeof *band);
        ok = band && open_file(&reader, self->path, layer->domain.shape);
    }
    if (ok && reader.shape.nb > layer->domain.shape.nb && !hc_is_given(owner, "frameNumber"))
        hc_warn_at(owner, "Vfilename",
                   "%s has %d frames, and the first %d are taken; set frameNumber = -1 for the "
                   "last, or 0 for the first",
                   self->path, reader.shape.nb, layer->domain.shape.nb);
    ok = hc_agree(grid->all, ok) && hc_agree(grid->all, read_window(self, &reader, spread, band));
    hc_pvp_close(&reader);
    hc_pool_free(&pool);
    return ok || hc_blame(owner, "Vfilename");
}

const hc_method_type hc_file_v = {
    .type = {"InitVFromFile", HC_INIT_V, "Frames of a PVP file.", sizeof(file_v), .params = params},
    .check = check,
    .apply = apply,
};
