// Transforms a convolution's weights along z and y, for winograd.h. A panel becomes
// [row][input feature][tap along x][output feature].
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_WEIGHTS_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_WEIGHTS_H

#include "kernels/conv3x3x3/winograd_transforms.h"

static int64_t row_weights(const hc_geometry *geometry) {
    return (int64_t)geometry->channels * TAPS * LANES;
}

// Reads a square of features by inputs, and leaves a vector of features for each input.
KERNEL_INLINE void load_transposed(const float *from, int64_t stride, int features, int inputs,
                                   vec *to) {
    vec rows[LANES], mixed[LANES];
    UNROLLED for (int f = 0; f < LANES; f++) {
        rows[f] = f < features ? vec_load_some(from + f * stride, inputs) : vec_all(0);
    }
    UNROLLED for (int round = 1; round < LANES; round *= 2) {
        UNROLLED for (int i = 0; i < LANES; i += 2) {
            vec_interleave(rows[i / 2], rows[(i + LANES) / 2], &mixed[i], &mixed[i + 1]);
        }
        UNROLLED for (int i = 0; i < LANES; i++) rows[i] = mixed[i];
    }
    UNROLLED for (int i = 0; i < LANES; i++) to[i] = rows[i];
}

typedef struct {
    vec of[TAPS * TAPS * TAPS][LANES];
} panel_taps;

// A point at a time along z, so that only SIDE streams are written at once.
KERNEL_INLINE void transform_taps(const panel_taps *taps, int inputs, const int point_z,
                                  int64_t row_stride, float *to) {
    for (int i = 0; i < inputs * TAPS; i++, to += LANES) {
        int input = i / TAPS, x = i % TAPS;
        vec along_y[SIDE], along_z[SIDE];
        UNROLLED for (int y = 0; y < TAPS; y++) {
            UNROLLED for (int z = 0; z < TAPS; z++) {
                along_z[z] = taps->of[(z * TAPS + y) * TAPS + x][input];
            }
            transform_weight_line(along_z, 1);
            along_y[y] = along_z[point_z];
        }
        transform_weight_line(along_y, 1);
        UNROLLED for (int y = 0; y < SIDE; y++) {
            vec_store(to + (point_z * SIDE + y) * row_stride, along_y[y]);
        }
    }
}

// A panel's weights for up to a vector's worth of input features, from `first` on.
static void transform_run(const hc_geometry *geometry, const float *weights, int panel, int first,
                          int64_t row_stride, float *to) {
    int64_t inputs = geometry->channels, patch = inputs * TAPS * TAPS * TAPS;
    int count = (int)hc_min64(LANES, inputs - first);
    panel_taps taps;
    int feature = panel * LANES;
    for (int tap = 0; tap < TAPS * TAPS * TAPS; tap++)
        load_transposed(weights + feature * patch + tap * inputs + first, patch,
                        geometry->filters - feature, count, taps.of[tap]);
    UNROLLED for (int z = 0; z < SIDE; z++) transform_taps(&taps, count, z, row_stride, to);
}

static void winograd_weights(const hc_geometry *geometry, const float *weights, int panel,
                             float *transformed) {
    transformed += row_weights(geometry) * BLOCK_ROWS * panel;
    for (int first = 0; first < geometry->channels; first += LANES)
        transform_run(geometry, weights, panel, first, row_weights(geometry),
                      transformed + (int64_t)first * TAPS * LANES);
}

#endif
