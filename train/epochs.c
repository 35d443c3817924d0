#include "train/epochs.h"

#include "layers/input/pairing.h"
#include "layers/input/samples/sample_layer.h"

bool hc_epochs_resolve(hc_epochs *epochs, const hc_network *network, hc_layer *target) {
    hc_column *column = network->trainer->column;
    hc_input_layer *truth = hc_as_input(hc_origin_of(network, target));
    HC_EACH (const hc_layer, layer, network->inputs)
        if (truth && hc_as_input(layer) && !hc_pair_inputs(hc_as_input(layer), truth))
            return false;
    HC_EACH (hc_layer, layer, column->layers)
        if (hc_as_sample_layer(layer) && hc_list_find(network->inputs, layer) >= 0 &&
            !hc_list_add(&column->pool, &epochs->layers, layer))
            return false;
    return true;
}

static bool check_validation(const hc_epochs *epochs, const hc_network *network,
                             const hc_layer *layer) {
    if (layer->period == 0) // a constant
        return true;
    if (!hc_as_sample_layer(layer))
        return hc_fail_at(network->trainer, NULL,
                          "%s feeds the network or its target, but is a %s, which cannot show "
                          "validation samples; read its data with an NpyLayer or TFRecordLayer, or "
                          "remove validationPath from the other inputs",
                          layer->object.name, layer->object.type->keyword);
    int64_t count = hc_sample_count(layer, HC_VALIDATION_SET);
    if (count != epochs->validation_samples)
        return hc_fail_at(
            network->trainer, NULL,
            "there are %lld validation samples, but %s has %lld; every input and the target "
            "need a validationPath with the same number",
            (long long)epochs->validation_samples, layer->object.name, (long long)count);
    return layer->period <= layer->object.column->dt ||
           hc_fail_at(&layer->object, "displayPeriod",
                      "with a validationPath, displayPeriod must be one step");
}

bool hc_epochs_count(hc_epochs *epochs, const hc_network *network) {
    const hc_column *column = network->trainer->column;
    HC_EACH (const hc_layer, layer, epochs->layers) {
        if (epochs->samples == 0 && isfinite(layer->period)) {
            epochs->samples = hc_sample_count(layer, HC_TRAINING_SET);
            epochs->position_offset = hc_position_offset(hc_as_sample_layer(layer));
            epochs->steps_per_batch = hc_max64(1, llrint(layer->period / column->dt));
        }
        epochs->validation_samples =
            hc_max64(epochs->validation_samples, hc_sample_count(layer, HC_VALIDATION_SET));
    }
    HC_EACH (const hc_layer, layer, column->layers)
        if (epochs->validation_samples > 0 && hc_list_find(network->inputs, layer) >= 0 &&
            !check_validation(epochs, network, layer))
            return false;
    return true;
}

int64_t hc_epochs_after(const hc_epochs *epochs, int batch, int64_t steps) {
    int64_t position = epochs->samples > 0 ? steps / epochs->steps_per_batch * batch : 0;
    return (position + epochs->position_offset) / hc_max64(1, epochs->samples);
}
