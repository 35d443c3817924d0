// The kernel table: all heavy arithmetic, on plain arrays, for one instruction set.
//
// A kernel runs on the calling thread. What it computes for one output never depends on the range
// that it was asked for, so callers may cut the work among threads as they like.
#ifndef HC_KERNELS_KERNELS_H
#define HC_KERNELS_KERNELS_H

#include "kernels/brick.h"
#include "kernels/lif.h"
#include "kernels/patch_row.h"
#include "kernels/strips.h"
#include "kernels/window.h"

// One batch element of a layer. Its halo lies at negative coordinates and beyond the size.
typedef struct {
    const float *origin;
    int64_t stride_z, stride_y;
} hc_field;

typedef struct {
    float *origin;
    int64_t stride_z, stride_y;
} hc_writable_field;

// Whole rows y .. y + count - 1 of slice z of a layer, one after the other in memory.
typedef struct {
    float *values;
    int z, y, count, nx;
} hc_rows;

// Below `threshold` the result is `low`; over the next `width` it rises to meet v - shift.
typedef struct {
    float threshold, width, low, high, shift;
} hc_threshold;

// From `v` on, up to the next segment, the result is a + slope (value - v).
typedef struct {
    float v, a, slope;
} hc_segment;

typedef enum { HC_SUM_OF_MAGNITUDES, HC_SUM_OF_SQUARES, HC_COUNT_ABOVE } hc_norm;

// A convolution is described by its `window`, the geometry by which each output pixel reaches its
// inputs: the stretch is the stride, and weights are [output feature][z][y][x][input feature].
// This is one batch element's gradient behind a max over blocks of `pool` outputs a side.
enum { HC_LARGEST_POOL = 4, HC_MOST_POOL_PLACES = 64 };

typedef struct {
    const hc_geometry *window;
    int pool;
    hc_point size; // pooled
    hc_field values;
    float scale;
    const uint8_t *winners; // for each value, without gaps: the place in its block, x fastest
} hc_pooled_gradient;

static inline hc_point hc_unpooled_size(const hc_pooled_gradient *gradient) {
    hc_point size = gradient->size;
    for (int a = 0; a < HC_AXES; a++)
        size.at[a] *= gradient->pool;
    return size;
}

// One batch element of a 3 x 3 x 3 convolution of stride 1, with a pool of 1 or 2.
typedef struct {
    const hc_geometry *window;
    int pool;
    hc_point size;        // before pooling
    bool are_transformed; // by winograd_weights, which pays if they serve several calls
    const float *weights, *bias;
    hc_field pre;
    float *values;    // without gaps
    uint8_t *winners; // likewise, if it pools
} hc_cube_convolution;

typedef struct {
    float rate, decay, momentum;
    float mean_gain, square_gain, deviation_scale, epsilon; // for Adam
} hc_descent;

typedef struct {
    float kept; // the share of the momentum that an update keeps
    float l1_decay, l2_decay;
} hc_momentum;

typedef struct {
    const char *name;
    int lanes;       // floats in a vector
    int panel_width; // post features that gather holds in registers

    // Both add scale * (the delivery from pre) to the rows. Gather reads weights from
    // hc_pack_weights and suits dense input; scatter visits only the non-zero inputs, and may read
    // HC_TENSOR_SLACK floats past the weights.
    void (*gather)(const hc_geometry *geometry, const float *packed, hc_field pre, float scale,
                   hc_rows post);
    void (*scatter)(const hc_geometry *geometry, const float *weights, hc_field pre, float scale,
                    hc_rows post);
    // Gather with fewer products and a little more rounding, from weights that
    // hc_transform_for_strips has made. It reads the inputs of whole strips, in a layer of `ny`
    // rows, and may read HC_TENSOR_SLACK floats past them. If it `overwrites`, the rows count as 0.
    int64_t (*strip_scratch)(const hc_strips *plan, int nx);
    void (*gather_strips)(const hc_strips *plan, const float *transformed, hc_field pre,
                          float scale, hc_rows post, bool overwrites, int ny, float *scratch);
    // Adds pre * post, for all pairs with post inside `post_size`, to the kernels of a span of pre
    // features. With `count_only`, each pre value that is not zero is taken as 1.
    void (*correlate)(const hc_geometry *geometry, hc_field pre, hc_field post, hc_point post_size,
                      hc_span features, bool count_only, float *sums);

    // For weights that are not shared: post += pre * weights, and weights += rate * pre * post.
    void (*spread_patches)(const hc_patch_row *row, const float *pre, const float *weights,
                           float *post);
    void (*imprint_patches)(const hc_patch_row *row, float rate, const float *pre,
                            const float *post, float *weights);
    // momentum = (1 - kept) change + kept momentum - decay; weights += momentum
    void (*apply_momentum)(int64_t count, hc_momentum rule, const float *change, float *momentum,
                           float *weights);

    // Gather for a convolution, with weights from hc_pack_window_panel.
    void (*convolve)(const hc_geometry *window, const float *packed, hc_field pre, float scale,
                     hc_rows post);
    // Takes one slice, at `depth` in its blocks, into their maxima and the places of those.
    void (*pool_slice)(hc_rows slice, int features, int side, int depth, float *best,
                       float *places);
    // All of that at once and faster, for up to HC_MOST_BRICKS bricks and some panels of `lanes`
    // output features. It needs winograd_scratch floats, and may read HC_TENSOR_SLACK floats past
    // the input.
    void (*winograd_weights)(const hc_geometry *window, const float *weights, int panel,
                             float *transformed);
    int64_t (*winograd_scratch)(const hc_geometry *window);
    void (*winograd)(const hc_cube_convolution *job, hc_bricks bricks, hc_span panels,
                     float *scratch);
    // They add to the weight gradient of some output features, and to some slices of the input's
    // gradient, halo included. Both may read HC_TENSOR_SLACK floats past the input or the weights.
    void (*correlate_pooled)(const hc_pooled_gradient *gradient, hc_field input, hc_span features,
                             float *sums);
    void (*scatter_pooled)(const hc_pooled_gradient *gradient, const float *weights,
                           hc_writable_field input, hc_span slices);
    // The first of those, faster, for a 3 x 3 x 3 window of stride 1 and a pool of 2: the part that
    // some bricks give to one vector of the input features. The first also adds to the bias's, if
    // any.
    void (*correlate_cube)(const hc_pooled_gradient *gradient, hc_field input, hc_bricks bricks,
                           int vector, hc_span features, float *sums, float *bias_sums);
    // Likewise the second, for some of the input features.
    void (*scatter_cube)(const hc_pooled_gradient *gradient, const float *weights,
                         hc_writable_field input, hc_span slices, hc_span inputs);
    // One step of SGD with momentum, and of Adam. Both leave the gradient as zeros.
    void (*descend)(int64_t count, const hc_descent *step, float *weights, float *gradient,
                    float *velocity);
    void (*descend_adam)(int64_t count, const hc_descent *step, float *weights, float *gradient,
                         float *mean, float *square);

    hc_pool_row *pool_row;

    float (*dot)(int64_t count, const float *a, const float *b);
    // to += scale * from
    void (*add_scaled)(int64_t count, float scale, const float *from, float *to);
    // v = decay * v + (1 - decay) * (drive + feedback * activity)
    void (*relax)(int64_t count, float decay, const float *drive, float feedback,
                  const float *activity, float *v);
    void (*threshold)(int64_t count, const hc_threshold *rule, const float *v, float *activity);
    // The first segment also serves all values below its start.
    void (*piecewise)(int64_t count, const hc_segment *segments, int segment_count, const float *v,
                      float *activity);
    void (*integrate_and_fire)(int64_t count, const hc_lif_rule *rule,
                               const hc_lif_neurons *neurons);
    // Summed in double. `floor` is the magnitude that HC_COUNT_ABOVE counts from.
    double (*norm)(int64_t count, const float *values, hc_norm norm, float floor);
} hc_kernels;

// The tables that this CPU can run, fastest first, ended by NULL.
const hc_kernels *const *hc_kernels_available(void);
// The fastest table, or the one that the environment variable HYPERCOL_KERNELS names.
const hc_kernels *hc_kernels_choose(void);

// Packed weights are [post cell pixel][panel][window pixel][pre feature][feature in the panel],
// with the last panel padded to whole vectors.
int64_t hc_packed_size(const hc_kernels *kernels, const hc_geometry *geometry);
void hc_pack_weights(const hc_kernels *kernels, const hc_geometry *geometry, const float *weights,
                     float *packed);

int64_t hc_strip_weights_size(const hc_kernels *kernels, const hc_strips *plan);
void hc_transform_for_strips(const hc_kernels *kernels, const hc_strips *plan, const float *packed,
                             float *transformed);

// Packing for a convolution, a panel at a time. The padding must be zeros already.
int64_t hc_packed_window_size(const hc_kernels *kernels, const hc_geometry *window);
void hc_pack_window_panel(const hc_kernels *kernels, const hc_geometry *window,
                          const float *weights, int panel, float *packed);

// The floats that winograd_weights makes of all panels.
int64_t hc_winograd_size(const hc_kernels *kernels, const hc_geometry *window);

// Whether gather is expected to beat scatter when this share of the inputs is not zero.
bool hc_gather_is_faster(const hc_kernels *kernels, const hc_geometry *geometry, double density);

#endif
