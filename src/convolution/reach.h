// Which pixels of one side of a layer's convolution a box of the other side is joined to.
#ifndef HC_CONVOLUTION_REACH_H
#define HC_CONVOLUTION_REACH_H

#include "convolution/problem.h"

// The box of the other side that a pass reads for a box of its result, or backward-weights for a
// box of the output. It may reach beyond the layer.
hc_box hc_conv_reach(const hc_conv_problem *problem, hc_pass pass, hc_point grain, hc_box box);
// The halo of that side which holds all that direct sums read, if the ranks' parts line up.
hc_point hc_conv_halo(const hc_conv_problem *problem, hc_pass pass);

#endif
