// The input pipeline, which every layer that shows a data source shares.
//
// The root of each I/O block opens the source, and a thread there decodes the block's next batch
// while the present one is shown. Before a step that loads, all ranks wait until that batch is
// whole, so a bad file ends the run between two steps. The load then scatters it. Large samples of
// array files are not scattered if all ranks see the files: each does all that for its own part.
//
// A type names a format, and a policy: which samples make a batch, and how they are fitted to the
// layer. PetaVision's policy is in frames/, and that of epochs and shuffles is in samples/.
#ifndef HC_LAYERS_INPUT_INPUT_H
#define HC_LAYERS_INPUT_INPUT_H

#include "column/interface/layer.h"
#include "io/source/augment.h"
#include "io/source/formats.h"
#include "io/source/preprocessing.h"
#include "layers/input/prefetch.h"

typedef enum { HC_TRAINING_SET, HC_VALIDATION_SET, HC_SAMPLE_SETS } hc_sample_set;

typedef struct {
    hc_sample_set set;
    int64_t number;
} hc_batch;

// One element of a batch that is being prefetched.
typedef struct {
    int element;
    int64_t index;      // in the source
    uint64_t draw;      // decides the augmentation of a training sample
    hc_sample *samples; // one for each of the reader's consumers
} hc_request;

// What tells a data set from the one that a checkpoint was written with.
typedef struct {
    int64_t count, checksum_of_names;
} hc_fingerprint;

typedef struct hc_input_layer hc_input_layer;

typedef struct {
    const char *noun, *pairing_advice; // for messages: one sample, and how two layers keep in step
    bool may_prefetch_two_batches;
    // The number of the training batch that a load in this step shows. Time 0 shows number 0.
    int64_t (*batch_at)(const hc_input_layer *input, int64_t step);
    // Sets the indices of the block's requests. Only on a rank that reads.
    void (*choose_samples)(hc_input_layer *input, hc_batch batch, hc_request *requests);
    // Is the same for two layers that go through equally many samples in the same order, and 0 for
    // the order in which the samples are stored.
    uint64_t (*order_key)(const hc_input_layer *input);
    // Optional. Fits a sample of any size to the layer and preprocesses it, on the prefetch thread.
    bool (*frame)(hc_input_layer *input, int element, const hc_sample *read, hc_sample *framed);
    // Optional, and collective. Follows each load of a training batch; the root has the requests.
    void (*after_load)(hc_input_layer *input, const hc_request *requests);
} hc_input_policy;

typedef struct {
    hc_layer_type layer;
    const hc_format *format;
    const hc_input_policy *policy;
} hc_input_type;

struct hc_input_layer {
    hc_layer layer;
    const char *paths[HC_SAMPLE_SETS];
    hc_lent_samples *lent[HC_SAMPLE_SETS]; // a caller's, which stand in for those paths
    int display_period, transform;
    hc_preprocessing preprocessing; // follows the transform
    hc_removed removed;             // of the sample that was decoded last
    hc_augmentation augmentation;
    hc_selection selection;
    bool is_large, reads_own_part; // the second unless some rank cannot see the files
    hc_input_layer *followed;      // the reader whose samples go with this layer's, or NULL
    hc_list partners;              // the other input layers that a trainer pairs it with
    bool covers_border;            // a framed sample fills the layer's halo too
    hc_input_layer *reader; // itself, or the layer from whose records it takes another feature
    hc_box window;          // what this rank's block shows, or with `reads_own_part` this rank
    float *band;
    hc_sample_set shown_set;
    int64_t *shown; // on a block's root, the indices of the samples in the window

    // The rest is that of a reader.
    hc_list consumers; // the layers that it reads for, itself first
    int64_t counts[HC_SAMPLE_SETS];
    hc_fingerprint fingerprints[HC_SAMPLE_SETS], checkpointed[HC_SAMPLE_SETS];
    hc_batch front; // the batch that is shown next
    bool is_ready;  // all ranks know that it is whole
    int times_shown;

    // And this is on the ranks that read.
    hc_source sources[HC_SAMPLE_SETS];
    hc_prefetcher prefetcher; // its tasks are the requests, numbered through the batches
    hc_request *requests;     // a ring of `depth` batches
    int depth;
    int64_t requested;                  // the number of the first batch that has not been
    hc_sample unframed;                 // or a band of a sample that is being measured
    hc_buffer measures[HC_SAMPLE_SETS]; // what those bands have told of each sample
};

// A type's stages, or their common parts. The first needs `reader`, and the layer's period.
bool hc_input_resolve(hc_input_layer *input);
bool hc_input_allocate(hc_object *object);
// Collective. Opens a reader's sources, and counts their samples.
bool hc_input_open(hc_input_layer *reader);
bool hc_input_restore(hc_object *object);
void hc_input_release(hc_object *object);
bool hc_input_load(hc_layer *layer, hc_tensor *activity);

// Both are collective. The second gives element b validation sample (first + b) mod their count.
bool hc_show_first_batch(hc_input_layer *input);
bool hc_show_validation(hc_layer *layer, int64_t first, hc_tensor *activity);
// Fills a request for all of the reader's consumers. May run on the prefetch thread.
bool hc_decode(hc_input_layer *reader, hc_sample_set set, const hc_request *request);
// Collective, where ranks read their own parts: tells them what was measured of a batch's samples.
void hc_share_measures(const hc_input_layer *reader, const hc_request *requests);
// Reads one sample for all of a reader's consumers, and fails as a run would. Only on a block's
// root, and before hc_input_restore has started the prefetch thread.
bool hc_input_try_sample(hc_input_layer *reader, hc_sample_set set, int64_t index);

// Between steps: has the next batch read again, since the samples have changed.
static inline void hc_input_forget_batch(hc_input_layer *reader) {
    reader->front.number = INT64_MAX;
}

// Fails with the complaint, after the name of the sample that a batch element of any layer shows,
// or has its values from. Collective.
bool hc_refuse_shown_sample(const hc_layer *layer, int element, const char *complaint);

// NULL if the layer shows no data source.
static inline hc_input_layer *hc_as_input(const hc_layer *layer) {
    return hc_layer_type_of(layer)->load == hc_input_load ? (hc_input_layer *)layer : NULL;
}

static inline const hc_input_type *hc_input_type_of(const hc_input_layer *input) {
    return (const hc_input_type *)input->layer.object.type;
}

// Known on all ranks once the layer is initialised; 0 for a validation set that is not given.
static inline int64_t hc_sample_count(const hc_layer *layer, hc_sample_set set) {
    return hc_as_input(layer)->reader->counts[set];
}

static inline bool hc_reads_here(const hc_input_layer *reader) {
    return reader->reads_own_part || hc_is_block_root(&reader->layer.object.column->grid);
}

static inline const char *hc_path_param(hc_sample_set set) {
    return set == HC_TRAINING_SET ? "inputPath" : "validationPath";
}

#endif
