// Correlate and scatter for the gradient behind a max-pool. Each pooled value has one winner, so
// the list of non-zero gradients is known without looking for it, and the rest is never visited.
#ifndef HC_KERNELS_SIMD_BACKWARD_H
#define HC_KERNELS_SIMD_BACKWARD_H

#include "kernels/simd/vector.h"

enum { BLOCK_ROWS = 3, BLOCK_VECTORS = GATHER_VECTORS + 2, LONGEST_LIST = 64 };

// The sum over a list of value * (the rectangle of floats at an offset).
typedef struct {
    int count;
    int64_t offset[LONGEST_LIST];
    float value[LONGEST_LIST];
} term_list;

typedef struct {
    const float *from;
    float *to;
    int64_t from_stride, to_stride;
    int rows;
    int64_t length;
} rectangle_sum;

KERNEL_INLINE void sum_block(const term_list *terms, const rectangle_sum *job, int row,
                             int64_t start, const int rows, const int vectors) {
    vec sum[BLOCK_ROWS][BLOCK_VECTORS];
    UNROLLED for (int r = 0; r < rows; r++) {
        UNROLLED for (int v = 0; v < vectors; v++) sum[r][v] = vec_all(0);
    }
    const float *first = job->from + row * job->from_stride + start;
    for (int i = 0; i < terms->count; i++) {
        vec value = vec_all(terms->value[i]);
        UNROLLED for (int r = 0; r < rows; r++) {
            const float *from = first + terms->offset[i] + r * job->from_stride;
            UNROLLED for (int v = 0; v < vectors; v++, from += LANES) {
                sum[r][v] = vec_fma(value, vec_load(from), sum[r][v]);
            }
        }
    }
    int last_lanes = (int)hc_min64(LANES, job->length - start - (int64_t)(vectors - 1) * LANES);
    UNROLLED for (int r = 0; r < rows; r++) {
        float *to = job->to + (row + r) * job->to_stride + start;
        UNROLLED for (int v = 0; v < vectors; v++, to += LANES) {
            int lanes = v == vectors - 1 ? last_lanes : LANES;
            vec_store_some(to, sum[r][v] + vec_load_some(to, lanes), lanes);
        }
    }
}

KERNEL_INLINE void sum_rows(const term_list *terms, const rectangle_sum *job, int row,
                            const int rows) {
    for (int64_t start = 0; start < job->length; start += (int64_t)BLOCK_VECTORS * LANES) {
        int needed = (int)hc_min64(BLOCK_VECTORS, (job->length - start + LANES - 1) / LANES);
        UNROLLED for (int vectors = BLOCK_VECTORS; vectors >= 1; vectors--) {
            if (needed == vectors)
                sum_block(terms, job, row, start, rows, vectors);
        }
    }
}

static void add_terms(const term_list *terms, const rectangle_sum *job) {
    int row = 0;
    for (; row + BLOCK_ROWS <= job->rows; row += BLOCK_ROWS)
        sum_rows(terms, job, row, BLOCK_ROWS);
    for (; row < job->rows; row++)
        sum_rows(terms, job, row, 1);
}

// What both kernels derive from a convolution's description.
typedef struct {
    const hc_pooled_gradient *gradient;
    int features, places; // of the output, and in a pooling block
    int64_t input_features, stride_z, stride_y, run, slice_size, patch_size;
    int64_t place_offset[HC_MOST_POOL_PLACES];
} backward_plan;

static int64_t input_offset(const backward_plan *plan, hc_point at) {
    return at.z * plan->stride_z + at.y * plan->stride_y + at.x * plan->input_features;
}

static backward_plan plan_backward(const hc_pooled_gradient *gradient, int64_t stride_z,
                                   int64_t stride_y) {
    const hc_geometry *window = gradient->window;
    int pool = gradient->pool;
    backward_plan plan = {gradient, window->pre_features, pool * pool * pool, window->post_features,
                          stride_z, .stride_y = stride_y};
    plan.run = window->axis[HC_X].patch * plan.input_features;
    plan.slice_size = plan.run * window->axis[HC_Y].patch;
    plan.patch_size = plan.slice_size * window->axis[HC_Z].patch;
    for (int place = 0; place < plan.places; place++) {
        hc_point at = {.z = place / pool / pool, .y = place / pool % pool, .x = place % pool};
        for (int a = 0; a < HC_AXES; a++)
            at.at[a] *= window->axis[a].stretch;
        plan.place_offset[place] = input_offset(&plan, at);
    }
    return plan;
}

// One pooled pixel: its gradients, its winners, and where the window of its first place starts.
typedef struct {
    const float *values;
    const uint8_t *winners;
    int64_t corner;
} pooled_pixel;

static pooled_pixel pooled_pixel_at(const backward_plan *plan, hc_point at) {
    const hc_pooled_gradient *gradient = plan->gradient;
    hc_field field = gradient->values;
    int64_t index = ((int64_t)at.z * gradient->size.y + at.y) * gradient->size.x + at.x;
    hc_point corner;
    for (int a = 0; a < HC_AXES; a++)
        corner.at[a] = hc_head(gradient->window->axis[a], at.at[a] * gradient->pool);
    return (pooled_pixel){field.origin + at.z * field.stride_z + at.y * field.stride_y +
                              (int64_t)at.x * plan->features,
                          gradient->winners + index * plan->features, input_offset(plan, corner)};
}

static void correlate_pixels(const backward_plan *plan, const pooled_pixel *pixels, int count,
                             hc_field input, hc_span features, float *sums) {
    const hc_axis *axis = plan->gradient->window->axis;
    float scale = plan->gradient->scale;
    rectangle_sum job = {.from_stride = plan->stride_y,
                         .to_stride = plan->run,
                         .rows = axis[HC_Y].patch,
                         .length = plan->run};
    term_list terms;
    terms.count = count;
    for (int f = features.first; f < features.end; f++) {
        for (int i = 0; i < count; i++) {
            terms.offset[i] = pixels[i].corner + plan->place_offset[pixels[i].winners[f]];
            terms.value[i] = scale * pixels[i].values[f];
        }
        for (int z = 0; z < axis[HC_Z].patch; z++) {
            job.from = input.origin + z * plan->stride_z;
            job.to = sums + f * plan->patch_size + z * plan->slice_size;
            add_terms(&terms, &job);
        }
    }
}

// One output feature's patch stays in registers along a stretch of pooled pixels.
static void correlate_pooled(const hc_pooled_gradient *gradient, hc_field input, hc_span features,
                             float *sums) {
    backward_plan plan = plan_backward(gradient, input.stride_z, input.stride_y);
    pooled_pixel pixels[LONGEST_LIST];
    int count = 0;
    hc_point at;
    for (at.z = 0; at.z < gradient->size.z; at.z++) {
        for (at.y = 0; at.y < gradient->size.y; at.y++) {
            for (at.x = 0; at.x < gradient->size.x; at.x++) {
                pixels[count++] = pooled_pixel_at(&plan, at);
                if (count == LONGEST_LIST) {
                    correlate_pixels(&plan, pixels, count, input, features, sums);
                    count = 0;
                }
            }
        }
    }
    if (count > 0)
        correlate_pixels(&plan, pixels, count, input, features, sums);
}

// Sorts some features of a pixel by their winner, as a bit for each feature.
static void sort_by_place(const backward_plan *plan, const uint8_t *winners, int count,
                          uint64_t *at_place) {
    memset(at_place, 0, (size_t)plan->places * sizeof *at_place);
    for (int i = 0; i < count; i++)
        at_place[winners[i]] |= (uint64_t)1 << i;
}

// One slice of the weights of some features, for the places of one pooled slice.
static void scatter_slice(const backward_plan *plan, int z, hc_span places, hc_span features,
                          rectangle_sum job) {
    const hc_pooled_gradient *gradient = plan->gradient;
    float *origin = job.to;
    for (hc_point at = {.z = z}; at.y < gradient->size.y; at.y++) {
        for (at.x = 0; at.x < gradient->size.x; at.x++) {
            pooled_pixel pixel = pooled_pixel_at(plan, at);
            uint64_t at_place[HC_MOST_POOL_PLACES];
            sort_by_place(plan, pixel.winners + features.first, features.end - features.first,
                          at_place);
            for (int place = places.first; place < places.end; place++) {
                term_list terms;
                terms.count = 0;
                for (uint64_t bits = at_place[place]; bits; bits &= bits - 1, terms.count++) {
                    int f = features.first + __builtin_ctzll(bits);
                    terms.offset[terms.count] = f * plan->patch_size;
                    terms.value[terms.count] = gradient->scale * pixel.values[f];
                }
                job.to = origin + pixel.corner + plan->place_offset[place];
                if (terms.count > 0)
                    add_terms(&terms, &job);
            }
        }
    }
}

static void scatter_pooled(const hc_pooled_gradient *gradient, const float *weights,
                           hc_writable_field input, hc_span slices) {
    backward_plan plan = plan_backward(gradient, input.stride_z, input.stride_y);
    hc_axis along_z = gradient->window->axis[HC_Z];
    int pool = gradient->pool;
    rectangle_sum job = {.from_stride = plan.run,
                         .to_stride = plan.stride_y,
                         .rows = gradient->window->axis[HC_Y].patch,
                         .length = plan.run};
    for (int first = 0; first < plan.features; first += LONGEST_LIST) {
        hc_span features = {first, hc_min(plan.features, first + LONGEST_LIST)};
        for (int tap = 0; tap < along_z.patch; tap++) {
            job.from = weights + tap * plan.slice_size;
            job.to = input.origin + tap * plan.stride_z;
            for (int z = 0; z < gradient->size.z; z++) {
                // The depths in the pooling block from which this tap reaches the slices.
                int reach = hc_head(along_z, z * pool) + tap, step = along_z.stretch;
                int from = hc_max(0, -hc_floor_div(reach - slices.first, step));
                int to = hc_min(pool, -hc_floor_div(reach - slices.end, step));
                if (from < to)
                    scatter_slice(&plan, z, (hc_span){from * pool * pool, to * pool * pool},
                                  features, job);
            }
        }
    }
}

#endif
