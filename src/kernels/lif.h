// What the kernel for leaky integrate-and-fire neurons is given.
#ifndef HC_KERNELS_LIF_H
#define HC_KERNELS_LIF_H

#include "base/random.h"

// Excitation, inhibition and slow inhibition, which a spike also raises.
enum { HC_LIF_E, HC_LIF_I, HC_LIF_IB, HC_LIF_CONDUCTANCES };

typedef enum { HC_LIF_ORIGINAL, HC_LIF_BEGINNING, HC_LIF_ARMA } hc_lif_method;

// The constants of a layer. Decays and chances are those of one step.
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

#endif
