// Input layers that go through whole samples in epochs, shuffled or not, as training needs them.
// A position counts the samples that the run has shown, so that divided by their number it is the
// epoch. It follows from the step alone, plus an offset that arises when a run is resumed with
// another number of samples or another displayPeriod, and keeps the epoch as it was.
#ifndef HC_LAYERS_INPUT_SAMPLES_SAMPLE_LAYER_H
#define HC_LAYERS_INPUT_SAMPLES_SAMPLE_LAYER_H

#include "layers/input/input.h"

typedef struct hc_sample_layer {
    hc_input_layer input;
    bool shuffles;
    double validation_share;
    hc_layer *same_samples_as;

    struct hc_sample_layer *leader; // itself, or the layer whose order it follows
    uint32_t seed;
    bool needs_seed; // it or a follower shuffles or augments
    struct {
        int64_t offset, count, period; // the latter two are those that the offset is meant for
    } position;
    bool is_open, has_failed;
    int *permutation; // of one epoch of this block's shard
    int64_t permuted_epoch;
} hc_sample_layer;

extern const hc_param hc_sample_params[], hc_axis_order_params[];
extern const hc_input_policy hc_sample_policy;

bool hc_sample_layer_resolve(hc_object *object);
bool hc_sample_layer_allocate(hc_object *object);
bool hc_sample_layer_initialize(hc_object *object);
bool hc_sample_layer_restore(hc_object *object);

// The offset of the layer's positions. Once the layer has its state, initial or loaded.
int64_t hc_position_offset(hc_sample_layer *layer);

// Defines a type: its keyword, help, parameter table and format.
#define HC_SAMPLE_LAYER_TYPE(keyword, help, params, source_format)                                 \
    {                                                                                              \
        .layer = {.type = {keyword, HC_LAYER, help, sizeof(hc_sample_layer), params,               \
                           hc_sample_layer_resolve, hc_sample_layer_allocate,                      \
                           hc_sample_layer_initialize, hc_sample_layer_restore, hc_input_release}, \
                  .load = hc_input_load},                                                          \
        .format = &(source_format), .policy = &hc_sample_policy                                    \
    }

// NULL if the layer is of another kind.
static inline hc_sample_layer *hc_as_sample_layer(const hc_layer *layer) {
    hc_input_layer *input = hc_as_input(layer);
    return input && hc_input_type_of(input)->policy == &hc_sample_policy ? (hc_sample_layer *)input
                                                                         : NULL;
}

#endif
