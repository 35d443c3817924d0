// Where layers depart from PetaVision's.
#include "connections/pooling/indices.h"
#include "layers/input/frames/frame_layer.h"
#include "layers/transfer.h"
#include "layers/warp/warp.h"
#include "library/departures/rows.h"
#include "params/document.h"

#include <string.h>

static const char WARPS[] = "RotateLayer ScaleXLayer ScaleYLayer";

// As the file has it, for a parameter that its type corrects.
static float given_or(const hc_object *object, const char *param, double otherwise) {
    const hc_setting *given = hc_find_setting(object->settings, param);
    return (float)(given ? hc_setting_number(given) : otherwise);
}

static void note_borders(const hc_layer *layer) {
    const hc_object *o = &layer->object;
    const hc_layer *original = layer->original;
    note(o, is_type(o, WARPS) && hc_layer_has_halo(layer), NULL,
         "overruns its memory when a rotated or scaled layer has a border");
    if (!original || !(hc_layer_has_halo(layer) || hc_layer_has_halo(original)))
        return;
    note(o, is_type(o, "BackgroundLayer"), NULL,
         "shifts a BackgroundLayer if it or its original has a border");
    note(o,
         is_type(o, "BinningLayer") &&
             memcmp(layer->halo.at, original->halo.at, sizeof layer->halo.at) != 0,
         NULL, "misreads the original of a BinningLayer if their borders differ");
    note(o, is_choice(o, "rescaleMethod", "pointmeanstd pointResponseNormalization softmax"),
         "rescaleMethod", "shifts what it rescales pixel by pixel, if either layer has a border");
}

void hc_layer_departures_in_params(const hc_layer *layer) {
    const hc_object *o = &layer->object;
    const hc_frame_layer *frames = hc_as_frame_layer(layer);
    float deviation = given_or(o, "maxV", 1);
    note(o, is_type(o, "ConstantLayer") && layer->output.first != 0 && !hc_is_given(o, "writeStep"),
         "initialWriteTime", "ignores the initialWriteTime of a ConstantLayer without a writeStep");
    note(o, is_type(o, "ISTALayer") && isinf(hc_transfer_rule(layer).threshold), "VThresh",
         "lets V overflow in an ISTALayer without a threshold");
    note(o, value_of(o, "binSigma") != 0 && value_of(o, "binMin") != 0, "binSigma",
         "leaves binMin out of the centres of Gaussian bins");
    note(o, hc_find_binding(o, "sigmaV") && given_or(o, "sigmaV", deviation) != deviation, "sigmaV",
         "ignores sigmaV, and takes the width from maxV");
    note(o, is_type(o, "DropoutLayer") && given_or(o, "probability", 0) <= -1, "probability",
         "turns a negative probability into 99");
    note(o, is_type(o, "LIF LIFGap") && hc_bound_text(hc_find_binding(o, "method"))[0] == 'a',
         "method", "loses up to 0.15 mV to rounding in the \"arma\" method");
    note(o,
         frames && hc_jitter_moves(&frames->jitter) && !isinf(layer->period) &&
             is_choice(o, "jitterChangeIntervalUnit", "displayPeriod") &&
             (layer->period != 1 || o->column->dt != 1),
         "jitterChangeInterval", "does not count loads for a jitter interval in display periods");
    note_borders(layer);
}

static bool holds_nonzero_potential(const hc_layer *layer) {
    const hc_tensor *potential = &layer->potential_owner->potential;
    const float *values = hc_tensor_read(potential);
    bool found = false;
    for (int64_t i = 0, count = hc_shape_size(potential->shape); !found && i < count; i++)
        found = values[i] != 0;
    return hc_any(layer->object.column->grid.all, found);
}

static bool waits_for_halos(const hc_layer *layer) {
    HC_EACH (const hc_conn, conn, layer->inputs)
        if (hc_layer_has_halo(conn->pre))
            return true;
    return false;
}

static bool can_rest(const hc_layer *layer) {
    return layer->period == 0 || layer->period > layer->object.column->dt ||
           (layer->trigger.layer && layer->trigger_behavior == HC_UPDATE_ON_TRIGGER &&
            can_rest(layer->trigger.layer));
}

static bool updates_before_first_pooling(const hc_layer *indices) {
    const hc_layer *pooled = ((const hc_index_layer *)indices)->pooled;
    double next = indices->object.column->time + indices->object.column->dt;
    return !pooled || pooled->unchanging || pooled->phase > indices->phase ||
           (hc_layer_is_due(indices, next) && !hc_layer_is_due(pooled, next));
}

static void note_layout(const hc_layer *layer) {
    const hc_object *o = &layer->object;
    const hc_column *column = o->column;
    const hc_layer *original = layer->original;
    bool spikes = is_type(o, "Retina") && value_of(o, "spikingFlag") != 0;
    note(o,
         column->grid.size.b > 1 && !column->resuming &&
             is_choice(o, "InitVType", "UniformRandomV DiscreteUniformRandomV GaussianRandomV"),
         "InitVType", "draws other initial values when ranks divide the batch");
    note(o, holds_several_elements(column) && is_type(o, "GapLayer") && hc_layer_has_halo(original),
         NULL,
         "gives a GapLayer the wrong spikes if its original has a border and a rank holds several "
         "batch elements");
    note(o, holds_several_elements(column) && spikes, NULL,
         "mixes up a spiking Retina's clocks if a rank holds several batch elements");
    if (!is_split(column))
        return;
    note(o, spikes && hc_layer_has_halo(layer), NULL,
         "seeds a spiking Retina with a border differently when ranks divide it");
    note(o, is_type(o, WARPS) && column->next_seed != ((const hc_warp_layer *)layer)->next_seed,
         NULL, "gives ranks different seeds after a rotated or scaled layer");
    note(o, layer->domain.replicated, "broadcastFlag",
         "gives a broadcast layer a pixel for each rank along x and y");
    note(o,
         original && original->phase == layer->phase && original->object.index < o->index &&
             waits_for_halos(original),
         "originalLayerName",
         "can update a layer before an earlier one of its phase, if that one waits for a border "
         "from another rank");
}

static void note_resume(const hc_layer *layer) {
    const hc_object *o = &layer->object;
    bool is_noisy = value_of(o, "noiseAmpE") != 0 || value_of(o, "noiseAmpI") != 0 ||
                    value_of(o, "noiseAmpIB") != 0;
    note(o, layer->period == 0 && layer->init_v && layer->mirror && hc_layer_has_halo(layer),
         "mirrorBCflag", "loses the mirrored border of a ConstantLayer when it resumes");
    note(o, is_type(o, "DropoutLayer") && value_of(o, "probability") > 0, NULL,
         "repeats its first dropout masks when it resumes");
    note(o, is_noisy && o->column->grid.size.b > 1, NULL,
         "resumes with other noise when ranks divide the batch");
}

static void note_frames(const hc_layer *layer, const hc_frame_layer *frames) {
    const hc_object *o = &layer->object;
    bool resumes = o->column->resuming, moves = hc_jitter_moves(&frames->jitter);
    bool shuffles = !layer->unchanging && frames->order.method == HC_AT_RANDOM;
    note(o, resumes && (shuffles || (moves && !layer->unchanging)), NULL,
         "starts the jitter and the random order anew on resuming");
    note(o, o->column->grid.blocks.b > 1 && (shuffles || moves), NULL,
         "shuffles and jitters each I/O block of the batch alone");
    note(o,
         resumes && hc_layer_has_halo(layer) && !layer->mirror &&
             (layer->fills_border || layer->border_value != 0),
         NULL, "has 0 in an input layer's border after resuming");
}

void hc_layer_departures_in_run(const hc_layer *layer) {
    const hc_object *o = &layer->object;
    const hc_layer_type *type = hc_layer_type_of(layer);
    const hc_layer *owner = layer->potential_owner;
    note(o,
         layer->border_value != 0 && hc_layer_has_halo(layer) && !type->load &&
             !layer->fills_border,
         "valueBC", "reads valueBC but leaves the border at 0");
    note(o,
         owner && owner->object.index > o->index && !type->starts_silent && !o->column->resuming &&
             holds_nonzero_potential(layer),
         "originalLayerName", "shows 0 at time 0 in a layer that stands before its original");
    note(o, layer->sparse && layer->history.depth > 1 && can_rest(layer), "sparseLayer",
         "takes an older step's active neurons while a sparse layer that is read with a delay does "
         "not update");
    note(o, is_type(o, "GaussianNoiseLayer"), NULL,
         "draws other Gaussian noise, whatever randomSeed is");
    note(o, is_type(o, "PoolingIndexLayer") && updates_before_first_pooling(layer), NULL,
         "has the index 0 until the first pooling after a start");
    note_layout(layer);
    if (o->column->resuming)
        note_resume(layer);
    if (hc_as_frame_layer(layer))
        note_frames(layer, hc_as_frame_layer(layer));
}
