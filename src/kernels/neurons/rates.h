// The updates of neurons with a graded activity: leaky integration and transfer functions.
#ifndef HC_KERNELS_NEURONS_RATES_H
#define HC_KERNELS_NEURONS_RATES_H

#include "kernels/simd/vector.h"

static void relax(int64_t count, float decay, const float *drive, float feedback,
                  const float *activity, float *v) {
    vec keep = vec_all(decay), gain = vec_all(1 - decay), self = vec_all(feedback);
    FOR_EACH_VECTOR(count, {
        vec target =
            vec_fma(self, vec_load_some(activity + at, lanes), vec_load_some(drive + at, lanes));
        vec_store_some(v + at, vec_fma(keep, vec_load_some(v + at, lanes), gain * target), lanes);
    });
}

// A NaN fails every comparison, and so stays a NaN.
KERNEL_INLINE void apply_threshold(int64_t count, hc_threshold rule, const bool has_ramp,
                                   const float *v, float *activity) {
    vec start = vec_all(rule.threshold), top = vec_all(rule.threshold + rule.width);
    vec low = vec_all(rule.low), high = vec_all(rule.high), shift = vec_all(rule.shift);
    float rise = rule.threshold + rule.width - rule.shift - rule.low;
    vec slope = vec_all(has_ramp ? rise / rule.width : 0);
    FOR_EACH_VECTOR(count, {
        vec value = vec_load_some(v + at, lanes);
        vec result = value - shift;
        if (has_ramp)
            result = vec_select_below(value, top, vec_fma(slope, value - start, low), result);
        result = vec_select_below(value, start, low, result);
        vec_store_some(activity + at, vec_select_below(high, result, high, result), lanes);
    });
}

static void threshold(int64_t count, const hc_threshold *rule, const float *v, float *activity) {
    if (rule->width > 0)
        apply_threshold(count, *rule, true, v, activity);
    else
        apply_threshold(count, *rule, false, v, activity);
}

KERNEL_INLINE vec along_segment(hc_segment segment, vec value) {
    return vec_fma(vec_all(segment.slope), value - vec_all(segment.v), vec_all(segment.a));
}

static void piecewise(int64_t count, const hc_segment *segments, int segment_count, const float *v,
                      float *activity) {
    FOR_EACH_VECTOR(count, {
        vec value = vec_load_some(v + at, lanes);
        vec result = along_segment(segments[0], value);
        for (int i = 1; i < segment_count; i++)
            result = vec_select_below(value, vec_all(segments[i].v), result,
                                      along_segment(segments[i], value));
        vec_store_some(activity + at, result, lanes);
    });
}

#endif
