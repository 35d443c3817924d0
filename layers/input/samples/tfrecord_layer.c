#include "layers/input/samples/sample_layer.h"

static const hc_choice data_types[] = {
    {"none", HC_NO_DATA_TYPE}, {"uint8", HC_U8},    {"int16", HC_I16}, {"uint16", HC_U16},
    {"int32", HC_I32},         {"float32", HC_F32}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_input_layer, selection.member)

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    {"featureKey", FIELD(key), .flags = HC_REQUIRED, .help = "the feature of each record to show"},
    {"dataType", FIELD(string_type), .choices = data_types, .text = "none",
     .help = "the numbers that the feature holds, if it is a byte string"},
    {"samplesPerFile", FIELD(samples_per_file), HC_AT_LEAST(0),
     .help = "the records in every file, which spares counting them at start-up; 0 counts"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_tfrecord_layer = HC_SAMPLE_LAYER_TYPE(
    "TFRecordLayer",
    "Shows one feature of the tf.train.Examples in a TFRecord file, a folder of "
    "such files or a .txt list of them.",
    params, hc_tfrecord_format);
