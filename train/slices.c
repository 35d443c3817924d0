#include "train/slices.h"

#include "io/npy.h"
#include "train/metrics.h"

#include <string.h>

enum { PICTURES = 6, MOST_SLICES = 3, LONGEST_SIDE = 128, LAYERS = 2 };

static size_t size_of(const hc_slices *slices) {
    return (size_t)hc_shape_size(slices->shape) * sizeof *slices->classes;
}

bool hc_slices_allocate(hc_slices *slices, const hc_loss *loss) {
    hc_shape whole = loss->output->domain.shape;
    int step = hc_ceil_div(hc_max(whole.ny, whole.nx), LONGEST_SIDE);
    int depth = hc_min(whole.nz, MOST_SLICES);
    *slices = (hc_slices){loss,
                          {.nb = PICTURES / depth,
                           .nz = depth,
                           .ny = hc_ceil_div(whole.ny, step),
                           .nx = hc_ceil_div(whole.nx, step),
                           .nf = LAYERS},
                          step};
    slices->classes = hc_pool_alloc(&loss->output->object.column->pool, 1, size_of(slices));
    return slices->classes != NULL;
}

// Returns where the next picture begins.
static float *take_picture(const hc_slices *slices, const hc_layer *layer, int element, int z,
                           float *to) {
    hc_box own = layer->subdomain;
    for (int y = 0; y < slices->shape.ny; y++) {
        for (int x = 0; x < slices->shape.nx; x++, to++) {
            hc_point at = {.z = z, .y = y * slices->step, .x = x * slices->step};
            if (hc_box_contains(own, at))
                *to = (float)hc_class_of(slices->loss, layer,
                                         hc_read_at(hc_working_activity(layer), element,
                                                    hc_point_minus(at, own.origin)));
        }
    }
    return to;
}

void hc_slices_take(const hc_slices *slices, int64_t first, int64_t elements) {
    const hc_layer *output = slices->loss->output;
    hc_box own = output->subdomain;
    if (first == 0)
        memset(slices->classes, 0, size_of(slices));
    int64_t end = hc_min64(hc_min64(elements, hc_end_element(own)), slices->shape.nb - first);
    for (int b = own.first_element; b < end; b++) {
        float *to = slices->classes + (first + b) * hc_element_size(slices->shape);
        for (int64_t i = 1; i <= slices->shape.nz; i++) {
            int z = (int)(i * output->domain.shape.nz / (slices->shape.nz + 1));
            to = take_picture(slices, output, b - own.first_element, z, to);
            to = take_picture(slices, slices->loss->target, b - own.first_element, z, to);
        }
    }
}

bool hc_slices_save(const hc_slices *slices, int64_t samples, const char *path) {
    hc_comm all = slices->loss->output->object.column->grid.all;
    hc_shape kept = slices->shape;
    hc_npy_shape shape = {5, {hc_min64(samples, kept.nb), kept.nz, LAYERS, kept.ny, kept.nx}};
    hc_or_bytes(all, slices->classes, size_of(slices));
    return hc_agree(all, all.rank > 0 || (hc_folder_create(hc_path_parent(path).text) &&
                                          hc_npy_save(path, shape, slices->classes)));
}
