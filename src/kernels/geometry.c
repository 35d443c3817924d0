#include "kernels/geometry.h"

hc_axis hc_centred_axis(int shrink, int stretch, int patch) {
    return (hc_axis){shrink, stretch, patch, (patch - stretch) * shrink / 2};
}

bool hc_is_3x3x3(const hc_geometry *geometry) {
    for (const hc_axis *axis = geometry->axis; axis < geometry->axis + HC_AXES; axis++)
        if (axis->patch != 3 || axis->shrink != 1 || axis->stretch != 1)
            return false;
    return true;
}

hc_geometry hc_reverse_geometry(const hc_geometry *geometry) {
    hc_geometry back = {.filters = geometry->channels, .channels = geometry->filters};
    for (int a = 0; a < HC_AXES; a++)
        back.axis[a] = hc_reverse_axis(geometry->axis[a]);
    return back;
}

hc_point hc_geometry_halo(const hc_geometry *geometry) {
    hc_point halo;
    for (int a = 0; a < HC_AXES; a++)
        halo.at[a] = -hc_sources(geometry->axis[a], 0, 1).first;
    return halo;
}

hc_shape hc_cell_shape(const hc_geometry *geometry) {
    hc_shape shape = {.nb = 1, .nf = geometry->filters};
    for (int a = 0; a < HC_AXES; a++)
        shape.extent[a] = geometry->axis[a].shrink;
    return shape;
}

hc_shape hc_patch_shape(const hc_geometry *geometry) {
    hc_shape shape = {.nb = 1, .nf = geometry->channels};
    for (int a = 0; a < HC_AXES; a++)
        shape.extent[a] = geometry->axis[a].patch;
    return shape;
}

int64_t hc_weight_count(const hc_geometry *geometry) {
    return hc_product(hc_element_size(hc_cell_shape(geometry)),
                      hc_element_size(hc_patch_shape(geometry)));
}

hc_point hc_point_at(hc_shape shape, int64_t index) {
    return (hc_point){.z = (int)(index / shape.nx / shape.ny),
                      .y = (int)(index / shape.nx % shape.ny),
                      .x = (int)(index % shape.nx)};
}

int64_t hc_reverse_weight_at(const hc_geometry *geometry, hc_point input, hc_point tap) {
    hc_point output;
    int64_t entry = 0;
    for (int a = 0; a < HC_AXES; a++) {
        hc_axis axis = geometry->axis[a];
        output.at[a] = hc_sources(axis, input.at[a], 1).first + tap.at[a];
        entry = entry * axis.patch + input.at[a] - hc_head(axis, output.at[a]);
    }
    return hc_first_kernel(geometry, output) * hc_element_size(hc_patch_shape(geometry)) +
           entry * geometry->channels;
}

void hc_transpose_weights(const hc_geometry *geometry, const float *weights, float *transposed) {
    hc_geometry back = hc_reverse_geometry(geometry);
    hc_shape cell = hc_cell_shape(&back), window = hc_patch_shape(&back);
    int64_t patch_size = hc_element_size(hc_patch_shape(geometry));
    int64_t window_size = hc_element_size(window);
    for (int64_t phase = 0; phase < hc_element_size(cell) / cell.nf; phase++) {
        for (int64_t tap = 0; tap < window_size / window.nf; tap++) {
            const float *from = weights + hc_reverse_weight_at(geometry, hc_point_at(cell, phase),
                                                               hc_point_at(window, tap));
            float *to = transposed + phase * cell.nf * window_size + tap * window.nf;
            for (int g = 0; g < cell.nf; g++)
                for (int f = 0; f < window.nf; f++)
                    to[g * window_size + f] = from[f * patch_size + g];
        }
    }
}
