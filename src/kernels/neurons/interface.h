// The kernels that update neurons: a potential v from its input, and an activity from v.
#ifndef HC_KERNELS_NEURONS_INTERFACE_H
#define HC_KERNELS_NEURONS_INTERFACE_H

#include "base/random.h"

// Below `threshold` the result is `low`; over the next `width` it rises to meet v - shift.
typedef struct {
    float threshold, width, low, high, shift;
} hc_threshold;

// From `v` on, up to the next segment, the result is a + slope (value - v).
typedef struct {
    float v, a, slope;
} hc_segment;

// The conductances of a leaky integrate-and-fire neuron: excitation, inhibition and slow
// inhibition, which a spike also raises.
enum { HC_LIF_E, HC_LIF_I, HC_LIF_IB, HC_LIF_CONDUCTANCES };

typedef enum { HC_LIF_ORIGINAL, HC_LIF_BEGINNING, HC_LIF_ARMA } hc_lif_method;

// The constants of a layer of such neurons. Decays and chances are those of one step.
typedef struct {
    hc_lif_method method;
    float step; // dt in membrane time constants
    float rest, threshold_rest, threshold_decay, threshold_rise, conductance_rise;
    float reversal[HC_LIF_CONDUCTANCES], decay[HC_LIF_CONDUCTANCES];
    float noise_size[HC_LIF_CONDUCTANCES], noise_chance[HC_LIF_CONDUCTANCES];
} hc_lif_rule;

typedef struct {
    const float *input[HC_LIF_CONDUCTANCES];
    const float *gap_input, *gap_strength; // both NULL without gap junctions
    float *conductance[HC_LIF_CONDUCTANCES];
    float *potential, *threshold, *activity;
    hc_generator *generators;
} hc_lif_neurons;

typedef struct {
    // v = decay * v + (1 - decay) * (drive + feedback * activity)
    void (*relax)(int64_t count, float decay, const float *drive, float feedback,
                  const float *activity, float *v);
    void (*threshold)(int64_t count, const hc_threshold *rule, const float *v, float *activity);
    // The first segment also serves all values below its start.
    void (*piecewise)(int64_t count, const hc_segment *segments, int segment_count, const float *v,
                      float *activity);
    void (*integrate_and_fire)(int64_t count, const hc_lif_rule *rule,
                               const hc_lif_neurons *neurons);
} hc_neuron_kernels;

#endif
