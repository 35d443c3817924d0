#include "layers/input/samples/sample_layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_nifti_layer = HC_SAMPLE_LAYER_TYPE(
    "NiftiLayer",
    "Shows a NIfTI volume, those in a folder, or those that a .txt file lists. Their axes are x, "
    "y, z and the features.",
    params, hc_nifti_format);
