// A run's network, rebuilt from its printed params to be applied to other samples.
#ifndef HC_APP_PREDICT_MODEL_H
#define HC_APP_PREDICT_MODEL_H

#include "layers/input/input.h"
#include "params/document.h"
#include "train/trainer.h"

// Starts as zeros.
typedef struct {
    hc_pool pool;
    hc_path folder; // the run's output, or a checkpoint
    hc_document params;

    // The run's own column and trainer. They are resolved, and hold no values.
    hc_column *run;
    const hc_object *trainer;
    hc_list readers; // the input layers that lead to its output, in the order of the params

    // Only what leads from the readers to the output, whole on each rank, and frozen. Its batch
    // size depends on the run alone.
    hc_column *column;
    hc_network network;
    hc_layer *output;
} hc_model;

// Collective; rank 0 reads. `trainer` may be NULL if there is only one.
bool hc_model_read(hc_model *model, hc_comm comm, const char *run, const char *trainer);
// Whether a connection drops pixels at the edges, as with `padding = 0`, along an axis.
bool hc_model_trims(const hc_model *model, int axis);
// Makes the column. Its parameters must then be set, and hc_column_prepare called.
bool hc_model_build(hc_model *model, int threads);
// The activity that stands in for a reader's.
hc_tensor *hc_model_input(const hc_model *model, const hc_input_layer *reader);
// Computes the activity of `output` from the inputs.
void hc_model_apply(const hc_model *model);
void hc_model_free(hc_model *model);

#endif
