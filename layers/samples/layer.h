// What NpyLayer and TFRecordLayer have in common. A type says how to count and decode its samples,
// which only the root of an I/O block does.
#ifndef HC_LAYERS_SAMPLES_LAYER_H
#define HC_LAYERS_SAMPLES_LAYER_H

#include "layers/samples/ahead.h"

enum { HC_SAMPLE_SETS = 2 };

typedef struct hc_sample_layer {
    hc_layer layer;
    const char *paths[HC_SAMPLE_SETS];
    int display_period, transform;
    bool shuffles;
    hc_layer *same_samples_as;

    // Either may be the layer itself: the one whose order it follows, and the one that reads for
    // it.
    struct hc_sample_layer *leader, *source;
    uint32_t seed;
    int64_t counts[HC_SAMPLE_SETS];
    int value_size; // at most, on the way from the file
    float *band;

    // The first layer of a source to show a batch leaves the others their share here.
    hc_sample *held;
    hc_batch held_batch;
    bool is_holding;

    // Of a source.
    hc_list fed; // the layers that it reads for, itself first
    bool is_open, has_failed;
    hc_ahead ahead;
    int *order; // the permutation of one epoch; both belong to the decoding thread
    int64_t order_epoch;
} hc_sample_layer;

typedef struct {
    hc_layer_type layer;
    bool records_feed_many;
    bool (*open)(hc_sample_layer *source, hc_sample_set set, const char *path, int64_t *count);
    // Sets the numbers of the slot's samples, and blames a layer if it fails. On the other thread.
    bool (*decode)(hc_sample_layer *source, hc_sample_set set, int64_t index, hc_slot *slot);
} hc_sample_type;

static inline const hc_sample_type *hc_sample_type_of(const hc_sample_layer *layer) {
    return (const hc_sample_type *)layer->layer.object.type;
}

static inline const char *hc_sample_path_param(hc_sample_set set) {
    return set == HC_TRAINING_SET ? "inputPath" : "validationPath";
}

extern const hc_param hc_sample_params[];

bool hc_sample_resolve(hc_object *object);
bool hc_sample_allocate(hc_object *object);
bool hc_sample_initialize(hc_object *object);
// Stops the decoding thread, so a type closes its files after this.
void hc_sample_release(hc_object *object);
bool hc_sample_load(hc_layer *layer, hc_tensor *activity);

// Starts the decoding thread of a source whose files are open.
bool hc_sample_start_reading(hc_sample_layer *source);
// Collective.
bool hc_sample_show(hc_sample_layer *self, hc_batch batch, hc_tensor *activity);

#endif
