#include "layers/input/samples/sample_layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    {"datasetName", HC_FIELD(hc_input_layer, selection.key),
     .help = "the dataset to show, such as \"train/images\", if a file has several"},
    HC_INCLUDE(hc_axis_order_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_hdf5_layer = HC_SAMPLE_LAYER_TYPE(
    "Hdf5Layer",
    "Shows the samples of an HDF5 dataset of shape (N, nz, ny, nx, nf), or a folder or .txt list "
    "of files with one sample each.",
    params, hc_hdf5_format);
