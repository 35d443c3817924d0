// The softmax over each pixel's features, in place. The largest is taken from all, so that no
// exponential overflows.
#ifndef HC_KERNELS_ACTIVATION_SOFTMAX_H
#define HC_KERNELS_ACTIVATION_SOFTMAX_H

#include "kernels/simd/elementary.h"

enum { FEW_CLASSES = 2 * LANES };

// Each lane takes a pixel.
static void softmax_of_few(int pixels, int features, float scale, float *values) {
    vec classes[FEW_CLASSES], largest = vec_all(-INFINITY), sum = vec_all(0);
    for (int f = 0; f < features; f++) {
        vec gathered = vec_all(0);
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            gathered[lane] = values[hc_min(lane, pixels - 1) * features + f];
        }
        largest = vec_max(largest, classes[f] = gathered);
    }
    for (int f = 0; f < features; f++)
        sum += classes[f] = vec_exp(classes[f] - largest);
    for (int f = 0; f < features; f++) {
        vec shares = classes[f] / sum * scale;
        for (int lane = 0; lane < pixels; lane++)
            values[lane * features + f] = shares[lane];
    }
}

static void softmax_of_many(int features, float scale, float *values) {
    float largest = values[0], sum = 0;
#pragma omp simd reduction(max : largest)
    for (int f = 0; f < features; f++)
        largest = values[f] > largest ? values[f] : largest;
    vec sums = vec_all(0);
    FOR_EACH_VECTOR(features, {
        vec_store_some(values + at, vec_exp(vec_load_some(values + at, lanes) - largest), lanes);
        sums += vec_load_some(values + at, lanes);
    });
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    FOR_EACH_VECTOR(
        features,
        vec_store_some(values + at, vec_load_some(values + at, lanes) / sum * scale, lanes));
}

static void softmax(int64_t count, int features, float scale, float *values) {
    int64_t pixels = count / features;
    if (features > FEW_CLASSES)
        for (int64_t pixel = 0; pixel < pixels; pixel++)
            softmax_of_many(features, scale, values + pixel * features);
    else
        for (int64_t pixel = 0; pixel < pixels; pixel += LANES)
            softmax_of_few((int)hc_min64(LANES, pixels - pixel), features, scale,
                           values + pixel * features);
}

#endif
