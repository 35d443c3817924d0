// What the kernels share for the gradient behind a max-pool. Each pooled value has one argmax, so
// the list of non-zero gradients is known without looking, and the rest is never visited.
#ifndef HC_KERNELS_CONV_LAYER_ARGMAX_H
#define HC_KERNELS_CONV_LAYER_ARGMAX_H

#include "kernels/simd/vector.h"

KERNEL_INLINE float *pixel_of(hc_field field, int64_t features, hc_point at) {
    return field.origin + at.z * field.stride_z + at.y * field.stride_y + at.x * features;
}

KERNEL_INLINE const float *gradient_at(const hc_pooled_gradient *gradient, hc_point at) {
    return pixel_of(gradient->values, gradient->geometry->filters, at);
}

KERNEL_INLINE const uint8_t *argmax_at(const hc_pooled_gradient *gradient, hc_point at) {
    return (const uint8_t *)pixel_of(gradient->argmax,
                                     hc_argmax_floats(gradient->geometry->filters), at);
}

#endif
