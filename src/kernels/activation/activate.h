// The passes over a row of a trainable layer: one forwards, and one or two backwards.
#ifndef HC_KERNELS_ACTIVATION_ACTIVATE_H
#define HC_KERNELS_ACTIVATION_ACTIVATE_H

#include "kernels/activation/functions.h"
#include "kernels/activation/softmax.h"

// As FOR_EACH_VECTOR, with the vector's first `feature`.
#define FOR_EACH_VECTOR_OF_PIXELS(count, features, ...)                                            \
    do {                                                                                           \
        const int advance = LANES % (features);                                                    \
        int feature = 0;                                                                           \
        FOR_EACH_VECTOR(count, {                                                                   \
            __VA_ARGS__;                                                                           \
            feature += feature + advance < (features) ? advance : advance - (features);            \
        });                                                                                        \
    } while (0)

KERNEL_INLINE vec mapped(hc_affine_map map, int feature, vec v) {
    return !map.gain ? v
                     : vec_fma(vec_load(map.gain + feature), v - vec_load(map.centre + feature),
                               vec_load(map.shift + feature));
}

KERNEL_INLINE tangent activation_at(const hc_activation *rule, const bool rectifies, int feature,
                                    vec v) {
    vec x = mapped(rule->map, feature, v);
    if (!rectifies) {
        tangent smooth = smooth_function_at(rule->function, x);
        return (tangent){rule->scale * smooth.value, rule->scale * smooth.slope};
    }
    vec below =
        rule->scales_below ? vec_load(rule->scales_below + feature) : vec_all(rule->scale_below);
    vec slope = vec_select_below(vec_all(0), x, vec_all(rule->scale), below);
    return (tangent){vec_fma(slope, x, vec_all(0)), slope}; // the sum turns -0 into 0
}

KERNEL_INLINE void activate_each(int64_t count, hc_activation rule, const bool rectifies,
                                 const float *v, float *activity) {
    FOR_EACH_VECTOR_OF_PIXELS(count, rule.features, {
        tangent found = activation_at(&rule, rectifies, feature, vec_load_some(v + at, lanes));
        vec_store_some(activity + at, found.value, lanes);
    });
}

static void activate(int64_t count, const hc_activation *rule, const float *v, float *activity) {
    if (rule->function == HC_RECTIFIER) {
        activate_each(count, *rule, true, v, activity);
    } else if (rule->function == HC_SOFTMAX) {
        activate(count, &(hc_activation){HC_RECTIFIER, rule->features, 1, 1, .map = rule->map}, v,
                 activity);
        softmax(count, rule->features, rule->scale, activity);
    } else {
        activate_each(count, *rule, false, v, activity);
    }
}

KERNEL_INLINE void backpropagate_each(int64_t count, hc_activation rule, const bool rectifies,
                                      const float *v, float *gradient) {
    FOR_EACH_VECTOR_OF_PIXELS(count, rule.features, {
        tangent found = activation_at(&rule, rectifies, feature, vec_load_some(v + at, lanes));
        vec_store_some(gradient + at, found.slope * vec_load_some(gradient + at, lanes), lanes);
    });
}

static void backpropagate(int64_t count, const hc_activation *rule, const float *v,
                          float *gradient) {
    if (rule->function == HC_RECTIFIER)
        backpropagate_each(count, *rule, true, v, gradient);
    else
        backpropagate_each(count, *rule, false, v, gradient);
}

static void scale_and_add_map(int64_t count, int features, const float *gains, hc_affine_map map,
                              const float *v, float *gradient) {
    FOR_EACH_VECTOR_OF_PIXELS(count, features, {
        vec added = mapped(map, feature, vec_load_some(v + at, lanes));
        vec sum = vec_fma(vec_load(gains + feature), vec_load_some(gradient + at, lanes), added);
        vec_store_some(gradient + at, sum, lanes);
    });
}

#endif
