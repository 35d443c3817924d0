// Lays weights out in the order in which the gather kernel reads them.
#include "kernels/kernels.h"

#include <string.h>

static int whole_vectors(const hc_kernels *kernels, int features) {
    return hc_ceil_div(features, kernels->lanes) * kernels->lanes;
}

int64_t hc_packed_window_size(const hc_kernels *kernels, const hc_geometry *window) {
    hc_shape cell = hc_cell_shape(window);
    cell.nf = whole_vectors(kernels, cell.nf);
    return hc_product(hc_element_size(cell), hc_element_size(hc_patch_shape(window)));
}

int64_t hc_packed_size(const hc_kernels *kernels, const hc_geometry *geometry) {
    hc_geometry back = hc_reverse_geometry(geometry);
    return hc_packed_window_size(kernels, &back);
}

int64_t hc_winograd_size(const hc_kernels *kernels, const hc_geometry *window) {
    enum { FOR_EACH_PAIR = (HC_BRICK_SIDE + 2) * (HC_BRICK_SIDE + 2) * 3 };
    int64_t panels = hc_ceil_div(window->pre_features, kernels->lanes);
    return hc_product(panels * kernels->lanes * FOR_EACH_PAIR, window->post_features);
}

void hc_pack_window_panel(const hc_kernels *kernels, const hc_geometry *window,
                          const float *weights, int panel, float *packed) {
    enum { TAPS_AT_ONCE = 64 }; // so that the lines being written stay in the first cache
    int first = panel * kernels->panel_width;
    int features = hc_min(kernels->panel_width, window->pre_features - first);
    int64_t taps = hc_element_size(hc_patch_shape(window)),
            padded = whole_vectors(kernels, features);
    weights += first * taps;
    packed += first * taps;
    for (int64_t start = 0; start < taps; start += TAPS_AT_ONCE)
        for (int f = 0; f < features; f++)
            for (int64_t tap = start; tap < hc_min64(taps, start + TAPS_AT_ONCE); tap++)
                packed[tap * padded + f] = weights[f * taps + tap];
}

static float *pack_panel(const hc_geometry *geometry, const float *weights, hc_point post,
                         int features, int padded, float *packed) {
    hc_geometry back = hc_reverse_geometry(geometry);
    hc_shape window = hc_patch_shape(&back);
    int64_t patch_size = hc_element_size(hc_patch_shape(geometry));
    for (int64_t tap = 0; tap < hc_element_size(window) / window.nf; tap++) {
        const float *from = weights + hc_synapse_at(geometry, post, hc_point_at(window, tap));
        for (int f = 0; f < window.nf; f++, packed += padded) {
            memcpy(packed, from + f * patch_size, (size_t)features * sizeof *packed);
            hc_fill(packed + features, padded - features, 0);
        }
    }
    return packed;
}

void hc_pack_weights(const hc_kernels *kernels, const hc_geometry *geometry, const float *weights,
                     float *packed) {
    hc_geometry back = hc_reverse_geometry(geometry);
    hc_shape cell = hc_cell_shape(&back);
    for (int64_t phase = 0; phase < hc_element_size(cell) / cell.nf; phase++) {
        for (int first = 0; first < cell.nf; first += kernels->panel_width) {
            int features = hc_min(kernels->panel_width, cell.nf - first);
            packed = pack_panel(geometry, weights + first, hc_point_at(cell, phase), features,
                                whole_vectors(kernels, features), packed);
        }
    }
}
