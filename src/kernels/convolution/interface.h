// The kernels for convolutions of any geometry (kernels/geometry.h). They are the parts from which
// the methods of src/convolution are built; other code should use a plan.
#ifndef HC_KERNELS_CONVOLUTION_INTERFACE_H
#define HC_KERNELS_CONVOLUTION_INTERFACE_H

#include "kernels/geometry.h"

// One batch element of a tensor. Its halo lies at negative coordinates and beyond its size.
typedef struct {
    float *origin;
    int64_t stride_z, stride_y;
} hc_field;

// The batch element with its origin moved to `corner`.
static inline hc_field hc_field_from(const hc_tensor *tensor, int element, hc_point corner) {
    return (hc_field){hc_array_at(tensor, 0) +
                          hc_tensor_offset(tensor, element, corner.z, corner.y, corner.x),
                      tensor->stride_z, tensor->stride_y};
}

static inline hc_field hc_field_of(const hc_tensor *tensor, int element) {
    return hc_field_from(tensor, element, (hc_point){.x = 0});
}

// The ny x nx pixels of slice z that start at (y, x). `values` points at the first of them.
typedef struct {
    float *values;
    int64_t stride_y;
    int z, y, x, ny, nx;
} hc_slice_box;

// Rows of floats that start `stride` apart.
typedef struct {
    const float *values;
    int64_t stride;
} hc_matrix;

// 1D Winograd along y, for patches of any size and stride. The rows of a patch fall into one filter
// for each phase of the stride, and each filter into groups of 3 or 4 taps. A group gives a
// Winograd tile of 4 output rows from 6 or 7 products, its points, in place of 12 or 16. Tiles
// start at multiples of 4.
enum { HC_WINOGRAD_ROWS = 4, HC_MOST_WINOGRAD_TAPS = 4, HC_MOST_POINTS = 7 };

typedef struct {
    hc_geometry geometry;
    hc_point size; // of the output, beyond which no input is read
    int taps, points;
    int patch_rows; // that one point has in each slice: groups x stride
    // The three transforms.
    float input[HC_MOST_POINTS][HC_MOST_POINTS], output[HC_WINOGRAD_ROWS][HC_MOST_POINTS];
    float weight[HC_MOST_POINTS][HC_MOST_WINOGRAD_TAPS];
} hc_winograd_1d;

enum { HC_MOST_DEPTH = 64 };

// All may read HC_TENSOR_SLACK floats past their weights and fields.
typedef struct {
    int panel_width; // the filters whose sums gather holds in registers

    // output += scale * (weights * input). Packed weights are
    // [cell pixel][panel][patch pixel][channel][filter], with the last panel padded to vectors.
    void (*gather)(const hc_geometry *geometry, const float *packed, hc_field input, float scale,
                   hc_slice_box output);
    // The same, or with `overwrites` as if the output were 0. Each panel of `transformed` has a
    // packed patch for each point.
    void (*winograd_1d)(const hc_winograd_1d *plan, const float *transformed, hc_field input,
                        float scale, hc_slice_box output, bool overwrites, float *scratch);
    int64_t (*winograd_1d_scratch)(const hc_winograd_1d *plan); // in floats
    // input += scale * (the filters of the non-zero outputs, each times its output)
    void (*scatter)(const hc_geometry *geometry, const float *weights, hc_field output, float scale,
                    hc_slice_box input);
    // c += scale * a b, where a is ny x depth and b is depth x nx, for a depth of at most
    // HC_MOST_DEPTH. Zeros in a cost little.
    void (*multiply)(hc_matrix a, hc_matrix b, int depth, float scale, hc_slice_box c);
    // Adds scale * output * input to the sums of some of the unit cell's filters, which start at
    // `sums`, for all pairs whose input is in the box. With `counts`, each output that is not zero
    // is taken as 1.
    void (*correlate)(const hc_geometry *geometry, hc_field output, hc_field input, hc_box box,
                      hc_span filters, bool counts, float scale, float *sums);
} hc_convolution_kernels;

#endif
