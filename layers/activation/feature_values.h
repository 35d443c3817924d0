// A parameter of a layer that has a value for each feature, and starts from a file or a number.
#ifndef HC_LAYERS_ACTIVATION_FEATURE_VALUES_H
#define HC_LAYERS_ACTIVATION_FEATURE_VALUES_H

#include "base/path.h"
#include "base/text.h"
#include "column/interface/layer.h"
#include "io/weights/parameter.h"

typedef struct {
    hc_parameter parameter;
    const char *file;
} hc_feature_values;

// Weight decay leaves it alone.
static inline bool hc_add_feature_values(hc_layer *layer, hc_feature_values *values, int count,
                                         const char *suffix, bool is_frozen) {
    values->parameter = hc_feature_parameter(count);
    values->parameter.is_bias = true;
    return hc_add_parameter(&layer->object, &values->parameter, suffix, is_frozen);
}

// `param` is what names the file. Collective.
static inline bool hc_start_feature_values(hc_feature_values *values, const char *param,
                                           float otherwise) {
    hc_parameter *parameter = &values->parameter;
    hc_fill(hc_weights_write(&parameter->values, 0), hc_arbor_size(&parameter->values), otherwise);
    return hc_is_empty(values->file) ||
           hc_import_parameter(parameter, hc_path_expand(values->file).text) ||
           hc_blame(parameter->owner, param);
}

static inline const float *hc_values_of(const hc_feature_values *values) {
    return hc_weights_read(&values->parameter.values, 0);
}

#endif
