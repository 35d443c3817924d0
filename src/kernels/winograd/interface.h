// The kernels of Winograd's method, which src/convolution/winograd puts together.
//
// Along one axis, a scheme turns a tile's inputs, and a filter's taps, into values at some points.
// Their products, point by point, are turned into the tile's outputs.
#ifndef HC_KERNELS_WINOGRAD_INTERFACE_H
#define HC_KERNELS_WINOGRAD_INTERFACE_H

#include "kernels/kernels.h"

// The first three lead to the points, and the other two back. The weights' gradient is the
// convolution with outputs and taps exchanged.
typedef enum {
    HC_FROM_INPUTS,
    HC_FROM_TAPS,
    HC_FROM_OUTPUTS,
    HC_TO_OUTPUTS,
    HC_TO_TAPS,
    HC_TRANSFORMS,
} hc_transform;

// The distances between the values of one line, and between lines in two nested loops.
typedef struct {
    int64_t along, outer, inner;
} hc_line_strides;

// outer x inner runs of `length` neighbouring lines. A run is rounded up to whole vectors on both
// sides. The two sides may be the same memory.
typedef struct {
    const float *from;
    hc_line_strides from_strides;
    float *to;
    hc_line_strides to_strides;
    int outer, inner;
    int64_t length;
} hc_lines;

typedef struct {
    int taps, inputs, points, outputs;
    int step;     // from one tile's inputs to the next one's
    int parity;   // that the padding must have, if the outputs are the larger side
    float growth; // of rounding errors, over those of direct sums
} hc_scheme_shape;

typedef struct {
    hc_scheme_shape shape;
    void (*transform[HC_TRANSFORMS])(const hc_lines *lines);
} hc_scheme;

// A matrix for each point.
typedef struct {
    float *values;
    int64_t point_stride, row_stride;
} hc_matrices;

// c = a b at each point, or c += a b. A sum runs in the order of the depth, and may be continued by
// another call without changing a bit. The rows of c follow each other, and are whole vectors: at
// most one more than a panel has.
typedef struct {
    hc_matrices a, b, c;
    int points, rows, depth;
    bool adds;
} hc_products;

// to = scale * (from + bias), which may be added instead, for outer x inner runs of `length`
// values. With a pool, each is the largest of 2 x 2 x 2, of which `along` parts those in y. On the
// other side, `along` leads to what the next call writes, which is fetched meanwhile.
typedef struct {
    hc_lines runs;
    const float *bias; // may be NULL
    float scale;
    bool adds;
    uint8_t *argmax; // may be NULL
    hc_line_strides argmax_strides;
} hc_results;

// The scheme of one tap copies. The last is no transform either: with few channels one along x
// costs more than it saves, so the three taps count as features, and each pixel is a row of the
// products.
enum { HC_ONE_TAP, HC_DIRECT = 8, HC_SCHEMES };
enum { HC_DIRECT_TAPS = 3, HC_DIRECT_PIXELS = 8, HC_MOST_DIRECT_CHANNELS = 4 };

struct hc_winograd_kernels {
    hc_scheme schemes[HC_SCHEMES];
    int panel_vectors;
    void (*multiply)(const hc_products *products);  // the rows of b are as those of c
    void (*correlate)(const hc_products *products); // with a transposed
    // `multiply` for HC_DIRECT: the rows of a are pixels, and overlap.
    void (*convolve)(const hc_products *products);
    void (*store)(const hc_results *results);
    void (*store_maxima)(const hc_results *results);
    // For each of `outer` matrices of `inner` rows: its `length` columns become rows, which are
    // filled up with zeros. Their number is rounded up to whole vectors too.
    void (*transpose)(const hc_lines *matrices);
};

#endif
