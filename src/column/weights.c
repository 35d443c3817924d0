#include "column/weights.h"

#include "base/error.h"

#include <limits.h>

static bool create_arbors(hc_tensor *tensor, hc_pool *pool, int arbors, int64_t rows,
                          int64_t row_size) {
    if (rows > INT_MAX || row_size > INT_MAX)
        return hc_fail("%.4g weights are too many", (double)rows * (double)row_size * arbors);
    hc_shape shape = {.nb = arbors, .nz = 1, .ny = 1, .nx = (int)rows, .nf = (int)row_size};
    return hc_tensor_create(tensor, pool, shape, (hc_point){.x = 0});
}

bool hc_weights_allocate(hc_weights *weights, hc_pool *pool, const hc_kernels *kernels) {
    weights->kernels = hc_element_size(hc_cell_shape(&weights->geometry));
    weights->patch_size = hc_element_size(hc_patch_shape(&weights->geometry));
    int64_t vectors = hc_packed_size(kernels, &weights->geometry) / kernels->lanes;
    return create_arbors(&weights->values, pool, weights->arbors, weights->kernels,
                         weights->patch_size) &&
           (!weights->needs_packing ||
            create_arbors(&weights->packed, pool, weights->arbors, vectors, kernels->lanes));
}

void hc_weights_refresh(hc_weights *weights, const hc_kernels *kernels) {
    hc_weights *source = weights->transpose_of;
    if (source)
        hc_weights_refresh(source, kernels);
    if (source && weights->source_version != source->version) {
        for (int arbor = 0; arbor < weights->arbors; arbor++)
            hc_transpose_weights(&source->geometry, hc_weights_read(source, arbor),
                                 hc_weights_write(weights, arbor));
        weights->source_version = source->version;
    }
    if (weights->needs_packing && weights->packed_version != weights->version) {
        for (int arbor = 0; arbor < weights->arbors; arbor++)
            hc_pack_weights(kernels, &weights->geometry, hc_weights_read(weights, arbor),
                            hc_tensor_write(&weights->packed) + arbor * weights->packed.stride_b);
        weights->packed_version = weights->version;
    }
}
