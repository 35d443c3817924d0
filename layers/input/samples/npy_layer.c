#include "layers/input/samples/sample_layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    {"key", HC_FIELD(hc_input_layer, selection.key), .flags = HC_PRINTED_IF_GIVEN,
     .help = "the array to show, if a .npz file has several"},
    HC_INCLUDE(hc_axis_order_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_npy_layer = HC_SAMPLE_LAYER_TYPE(
    "NpyLayer",
    "Shows the samples of a .npy or .npz file of shape (N, nz, ny, nx, nf), or (N, nf) "
    "for a broadcast layer; or a folder or .txt list of files with one sample each.",
    params, hc_npy_format);
