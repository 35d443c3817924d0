// The input's gradient behind a max-pool. One stretch of one row of the weights of 64 features
// stays in the first cache while it is scattered from a run of pooled pixels.
#ifndef HC_KERNELS_CONVOLUTION_ARGMAX_SCATTER_H
#define HC_KERNELS_CONVOLUTION_ARGMAX_SCATTER_H

#include "kernels/convolution/argmax.h"
#include "kernels/simd/nonzero.h"

enum { GROUP_FEATURES = 64, STRETCH_VECTORS = 96 / LANES > 12 ? 12 : 96 / LANES, MOST_JOBS = 256 };

// The features of one pooled pixel whose maximum is at one place, as a bit for each.
typedef struct {
    uint64_t features;
    const float *values;
    int64_t patch; // where the place's patch starts in the input
} place_job;

typedef struct {
    const backward_plan *plan;
    const float *weights; // of the group's first feature
    hc_field input;
    hc_span taps; // along z
    int count;
    place_job jobs[MOST_JOBS];
} scatter_queue;

KERNEL_INLINE void scatter_stretch(const scatter_queue *queue, const float *weights, float *input,
                                   int last_lanes, const int vectors) {
    int64_t patch_size = queue->plan->patch_size;
    vec scale = vec_all(queue->plan->gradient->scale);
    for (const place_job *job = queue->jobs, *end = job + queue->count; job < end; job++) {
        vec sum[STRETCH_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) sum[v] = vec_all(0);
        for (uint64_t bits = job->features; bits; bits &= bits - 1) {
            int64_t f = __builtin_ctzll(bits);
            vec value = vec_all(job->values[f]);
            const float *from = weights + f * patch_size;
            UNROLLED for (int v = 0; v < vectors; v++, from += LANES) sum[v] =
                vec_fma(value, vec_load(from), sum[v]);
        }
        float *to = input + job->patch;
        UNROLLED for (int v = 0; v < vectors; v++, to += LANES) {
            vec_add_scaled(scale, sum[v], to, v == vectors - 1 ? last_lanes : LANES);
        }
    }
}

static __attribute__((noinline)) void scatter_weight_row(const scatter_queue *queue,
                                                         const float *weights, float *input) {
    int64_t run = queue->plan->run, most = (int64_t)STRETCH_VECTORS * LANES;
    for (int64_t start = 0; start < run; start += most) {
        int length = (int)hc_min64(most, run - start), needed = hc_ceil_div(length, LANES);
        UNROLLED for (int vectors = STRETCH_VECTORS; vectors >= 1; vectors--) {
            if (needed == vectors)
                scatter_stretch(queue, weights + start, input + start,
                                length - (vectors - 1) * LANES, vectors);
        }
    }
}

static void drain(scatter_queue *queue) {
    const backward_plan *plan = queue->plan;
    for (int z = queue->taps.first; z < queue->taps.end; z++)
        for (int y = 0; y < plan->gradient->geometry->axis[HC_Y].patch; y++)
            scatter_weight_row(queue, queue->weights + z * plan->slice_size + y * plan->run,
                               queue->input.origin + z * plan->stride_z + y * plan->stride_y);
    queue->count = 0;
}

// Everything that lies at one depth of the pooling windows of one slice.
static void scatter_depth(scatter_queue *queue, int z, int depth, hc_span features) {
    const backward_plan *plan = queue->plan;
    const hc_pooled_gradient *gradient = plan->gradient;
    int area = gradient->pool * gradient->pool;
    for (hc_point at = {.z = z}; at.y < gradient->size.y; at.y++) {
        for (at.x = 0; at.x < gradient->size.x; at.x++) {
            pooled_pixel pixel = pooled_pixel_at(plan, at);
            for (int place = depth * area; place < (depth + 1) * area; place++) {
                uint64_t bits = features_at(pixel.argmax + features.first,
                                            features.end - features.first, place);
                queue->jobs[queue->count] = (place_job){bits, pixel.values + features.first,
                                                        pixel.corner + plan->place_offset[place]};
                queue->count += bits != 0;
            }
            if (queue->count + area > MOST_JOBS)
                drain(queue);
        }
    }
    drain(queue);
}

static void argmax_scatter(const hc_pooled_gradient *gradient, const float *weights, hc_field input,
                           hc_span slices) {
    backward_plan plan = plan_backward(gradient, input.stride_z, input.stride_y);
    hc_axis along_z = gradient->geometry->axis[HC_Z];
    scatter_queue queue = {&plan, .input = input};
    for (int first = 0; first < plan.features; first += GROUP_FEATURES) {
        queue.weights = weights + first * plan.patch_size;
        for (int z = 0; z < gradient->size.z * gradient->pool; z++) {
            queue.taps =
                clip_patch(along_z, hc_head(along_z, z), slices.first, slices.end - slices.first);
            if (queue.taps.first < queue.taps.end)
                scatter_depth(&queue, z / gradient->pool, z % gradient->pool,
                              (hc_span){first, hc_min(plan.features, first + GROUP_FEATURES)});
        }
    }
}

#endif
