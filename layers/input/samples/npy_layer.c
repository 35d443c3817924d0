#include "layers/input/samples/sample_layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_npy_layer = HC_SAMPLE_LAYER_TYPE(
    "NpyLayer",
    "Shows the samples of a .npy file of shape (N, nz, ny, nx, nf), or (N, nf) "
    "for a broadcast layer.",
    params, hc_npy_format);
