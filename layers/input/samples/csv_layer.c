#include "layers/input/samples/sample_layer.h"

#define FIELD(member) HC_FIELD(hc_input_layer, selection.table.member)

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    {"columns", FIELD(columns),
     .help = "the columns to show, such as \"age, mass\"; by default, all"},
    {"nameColumn", FIELD(name_column),
     .help = "the column that names the files of sameSamplesAs; without it, row i is sample i"},
    {"classNames", FIELD(class_names),
     .help = "such as \"cat, dog\": cells hold these words, which become 0, 1, ..."},
    {"decimalComma", FIELD(has_decimal_comma), .help = "numbers are written as 1,5 and not 1.5"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_csv_layer = HC_SAMPLE_LAYER_TYPE(
    "CsvLayer", "Shows labels from a CSV file, by row or by the name of each sample's file.",
    params, hc_csv_format);
