// The activations of trainable layers, each with the normalisation before it, and their gradients.
// All work on whole pixels.
#ifndef HC_KERNELS_ACTIVATION_INTERFACE_H
#define HC_KERNELS_ACTIVATION_INTERFACE_H

#include "base/tensor.h"

// A cycle is a value for each feature, and then the same again for HC_TENSOR_SLACK more floats. So
// a vector can begin at any feature, and pixels of any size fill all lanes.
static inline void hc_close_cycle(float *cycle, int features) {
    for (int i = 0; i < HC_TENSOR_SLACK; i++)
        cycle[features + i] = cycle[i];
}

// gain * (v - centre) + shift, from three cycles.
typedef struct {
    const float *centre, *gain, *shift;
} hc_affine_map;

typedef enum {
    HC_RECTIFIER,
    HC_TANH,
    HC_SIGMOID,
    HC_GELU,
    HC_GELU_TANH,
    HC_SILU,
    HC_SOFTMAX,
} hc_function;

// scale * function(map(v))
typedef struct {
    hc_function function;
    int features;
    float scale;
    // What a rectifier has below 0 in place of `scale`: the cycle, or without one the number.
    float scale_below;
    const float *scales_below;
    hc_affine_map map; // none if its cycles are NULL
} hc_activation;

typedef struct {
    // `v` may be the same memory as `activity`.
    void (*activate)(int64_t count, const hc_activation *rule, const float *v, float *activity);
    // Turns the gradient of the activity into that of map(v). Not for HC_SOFTMAX.
    void (*backpropagate)(int64_t count, const hc_activation *rule, const float *v,
                          float *gradient);
    // gradient = gains * gradient + map(v), where `gains` is a cycle.
    void (*scale_and_add_map)(int64_t count, int features, const float *gains, hc_affine_map map,
                              const float *v, float *gradient);
} hc_activation_kernels;

#endif
