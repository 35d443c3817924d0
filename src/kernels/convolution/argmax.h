// What correlate and scatter share for the gradient behind a max-pool. Each pooled value has one
// argmax, so the list of non-zero gradients is known without looking, and the rest is never
// visited.
#ifndef HC_KERNELS_CONVOLUTION_ARGMAX_H
#define HC_KERNELS_CONVOLUTION_ARGMAX_H

#include "kernels/simd/vector.h"

// What both kernels derive from a convolution's description.
typedef struct {
    const hc_pooled_gradient *gradient;
    int features, places; // of the output, and in a pooling window
    int64_t input_features, stride_z, stride_y, run, slice_size, patch_size;
    int64_t place_offset[HC_MOST_POOL_PLACES];
} backward_plan;

static int64_t input_offset(const backward_plan *plan, hc_point at) {
    return at.z * plan->stride_z + at.y * plan->stride_y + at.x * plan->input_features;
}

static backward_plan plan_backward(const hc_pooled_gradient *gradient, int64_t stride_z,
                                   int64_t stride_y) {
    const hc_geometry *geometry = gradient->geometry;
    int pool = gradient->pool;
    backward_plan plan = {gradient,           geometry->filters, pool * pool * pool,
                          geometry->channels, stride_z,          .stride_y = stride_y};
    plan.run = geometry->axis[HC_X].patch * plan.input_features;
    plan.slice_size = plan.run * geometry->axis[HC_Y].patch;
    plan.patch_size = plan.slice_size * geometry->axis[HC_Z].patch;
    for (int place = 0; place < plan.places; place++) {
        hc_point at = {.z = place / pool / pool, .y = place / pool % pool, .x = place % pool};
        for (int a = 0; a < HC_AXES; a++)
            at.at[a] *= geometry->axis[a].stretch;
        plan.place_offset[place] = input_offset(&plan, at);
    }
    return plan;
}

KERNEL_INLINE const uint8_t *argmax_at(const hc_pooled_gradient *gradient, hc_point at) {
    hc_argmax argmax = gradient->argmax;
    return argmax.origin + at.z * argmax.stride_z + at.y * argmax.stride_y +
           (int64_t)at.x * gradient->geometry->filters;
}

// One pooled pixel: its gradients, its argmax, and where the patch of its first place starts.
typedef struct {
    const float *values;
    const uint8_t *argmax;
    int64_t corner;
} pooled_pixel;

KERNEL_INLINE pooled_pixel pooled_pixel_at(const backward_plan *plan, hc_point at) {
    const hc_pooled_gradient *gradient = plan->gradient;
    hc_field field = gradient->values;
    hc_point corner;
    for (int a = 0; a < HC_AXES; a++)
        corner.at[a] = hc_head(gradient->geometry->axis[a], at.at[a] * gradient->pool);
    return (pooled_pixel){field.origin + at.z * field.stride_z + at.y * field.stride_y +
                              (int64_t)at.x * plan->features,
                          argmax_at(gradient, at), input_offset(plan, corner)};
}

// A bit for each of up to 64 features, set if its maximum is at the place.
// Compares eight bytes at a time. Places are below 128, so no sum carries into the next byte.
static uint64_t features_at(const uint8_t *argmax, int count, int place) {
    const uint64_t ones = 0x0101010101010101U, gather_top_bits = 0x0002040810204081U;
    uint64_t bits = 0;
    int f = 0;
#if defined(__AVX2__) && !defined(HC_GENERIC_LANES)
    for (; f + 32 <= count; f += 32) {
        __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(argmax + f)),
                                          _mm256_set1_epi8((char)place));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << f;
    }
#endif
    for (; f + 8 <= count; f += 8) {
        uint64_t eight;
        memcpy(&eight, argmax + f, sizeof eight);
        uint64_t equal = ~((eight ^ ones * (uint64_t)place) + ones * 0x7F) & ones * 0x80;
        bits |= equal * gather_top_bits >> 56 << f;
    }
    for (; f < count; f++)
        bits |= (uint64_t)(argmax[f] == place) << f;
    return bits;
}

#endif
