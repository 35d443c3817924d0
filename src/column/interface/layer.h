// The layer interface. A type says what happens to one row; the engine owns tiles, threads, halos,
// history and triggers.
//
// A layer's connections deliver to its input channels, whose weighted sum is the drive. An update
// integrates the drive into the potential V, and turns that into the activity A. At the end of the
// layer's phase the activity is published, and from then on connections read it.
#ifndef HC_COLUMN_INTERFACE_LAYER_H
#define HC_COLUMN_INTERFACE_LAYER_H

#include "base/limits.h"
#include "column/interface/column.h"
#include "column/interface/history.h"
#include "column/interface/schedule.h"
#include "column/interface/state.h"
#include "mpi/halo.h"

enum { HC_CHANNELS = 5 };

// One row of this rank's subdomain, with all its features.
typedef struct {
    const hc_kernels *kernels;
    int element, z, y; // within the subdomain
    int64_t count;
    // The sum G of the input channels, or each alone if the type asks for that. It is NULL at
    // time 0, and `activate` can count on it only in a type that has no potential or integrates it.
    union {
        const float *drive, *channel[HC_CHANNELS];
    };
    const float *previous; // the activity before this update; may be the same memory as `activity`
    float *potential, *activity;
    int64_t index; // among the rows of the subdomain, in memory order
    int thread;    // that works on it
    int x;         // its first pixel, if it is only part of a row
} hc_row;

static inline int64_t hc_row_offset(const hc_tensor *tensor, const hc_row *row) {
    return hc_tensor_offset(tensor, row->element, row->z, row->y, row->x);
}

// The same row of any tensor that has this layer's pixels.
static inline const float *hc_row_in(const hc_tensor *tensor, const hc_row *row) {
    return hc_tensor_read(tensor) + hc_row_offset(tensor, row);
}

static inline float *hc_writable_row_in(const hc_tensor *tensor, const hc_row *row) {
    hc_tensor view = *tensor;
    return hc_tensor_write(&view) + hc_row_offset(tensor, row);
}

typedef void hc_row_work(void *context, const hc_row *row);

// Work on all of a layer's rows, which whoever makes their values may do while those are in cache.
typedef struct {
    hc_layer *layer;
    hc_row_work *work;
    void *context;
    bool is_taken; // someone calls hc_pass_over_box for each pixel
} hc_row_pass;

// A kind of layer. One that reads InitVType has a potential and input channels. Any other has
// neither, unless it says so here.
typedef struct {
    hc_type type;
    int separate_channels;  // if not 0, rows have so many channels in place of the drive
    bool takes_input;       // it has input channels although it has no potential
    bool borrows_potential; // its rows show its original's, which it must leave as it is
    bool starts_silent;     // the activity of time 0 is zero, and `activate` is not asked
    bool is_sparse_code;    // its activity is a code that it finds for its input
    bool saves_only_delays; // a checkpoint has no NAME_A.pvp
    bool forgets_potential; // an update replaces V whole, so a checkpoint need not have it
    // `survey`, `activate` and `backpropagate` work on any run of pixels.
    bool takes_parts_of_rows;
    // After all groups have resolved, when its halo and its inputs are known.
    bool (*check)(hc_layer *layer);
    // Before each update. Collective.
    void (*prepare)(hc_layer *layer);
    // Once the whole potential is ready, for an `activate` that looks beyond one row. Collective.
    void (*pre_pass)(hc_layer *layer);
    // Before that, each row once, while its potential is in cache. Runs on many threads at once.
    void (*survey)(const hc_layer *layer, const hc_row *row);
    // These two run on many threads at once. Without `integrate` the potential is the sum of the
    // channels, if the type takes that, and without `activate` the activity is the potential.
    void (*integrate)(const hc_layer *layer, const hc_row *row);
    void (*activate)(const hc_layer *layer, const hc_row *row);
    // Turns a row's gradient with respect to the activity into that with respect to the drive.
    void (*backpropagate)(const hc_layer *layer, const hc_row *row, float *gradient);
    // After that has seen all rows, for what takes sums over them: the gradients of the type's
    // parameters, and of a normalisation. Collective.
    void (*finish_backpropagation)(hc_layer *layer, hc_tensor *gradient);
    // In place of `integrate` and `activate`, for a layer that has no potential: fills the whole
    // activity. Collective.
    bool (*load)(hc_layer *layer, hc_tensor *activity);
} hc_layer_type;

// An event that fires whenever a layer updates.
typedef struct {
    hc_layer *layer;
    double offset; // how much earlier than the layer's update it fires
} hc_trigger;

enum { HC_UPDATE_ON_TRIGGER, HC_RESET_ON_TRIGGER, HC_IGNORE_TRIGGER };

struct hc_layer {
    hc_object object;

    // From the params file; setup/layer_params.c names the parameter of each.
    hc_domain domain;
    float scale_x, scale_y, scale_z;
    int phase;
    bool mirror, periodic, sparse;
    float border_value;
    hc_trigger trigger;
    int trigger_behavior;
    hc_layer *reset_source;
    hc_method *init_v; // NULL if it has no potential
    hc_array channel_indices, channel_coefficients;
    hc_output_times output;
    hc_layer *original; // the layer that it follows

    // A type may change these when it resolves.
    double period;       // between updates: 0 is never, INFINITY is once
    bool unchanging;     // an update leaves the activity as it is
    bool skips_pre_pass; // it needs neither its type's `survey` nor its `pre_pass`
    bool fills_border;   // the type sets the halo outside the layer too
    // And these in `check`. If nothing else reads it, V may lie in the activity, which replaces it.
    // Or a trainer may lend the activity's memory, since `activate` can make it again from V.
    bool can_spare_potential, can_spare_activity;

    // The engine's own.
    float channel_scale[HC_CHANNELS]; // each channel's weight in the drive
    hc_trigger root_trigger;          // its trigger, followed to the end of the chain
    double last_update;
    hc_point halo;
    hc_layer *halo_tie; // leads to a layer that must have the same halo
    hc_box subdomain;
    hc_tensor potential;
    hc_layer *potential_owner; // itself, the layer that it borrows from, or NULL
    hc_history history;
    hc_halo_plan *halo_plan;
    bool awaits_halo;              // it has updated, and its halo exchange has not begun
    bool needs_gradient;           // something that a trainer learns leads to it
    bool feeds_only_its_network;   // only connections that one trainer walks through read it
    hc_row_pass *after_potential;  // while a connection sets V, what it may go on to; or NULL
    const hc_layer *read_beside;   // a broadcast layer whose rows read this one's only pixel
    bool is_training;              // a trainer learns from this update
    const hc_state *stored_border; // the checkpoint entry with the halo, if fills_border
    hc_list incoming; // the connections to it, in the order in which they begin to resolve
    hc_list inputs;   // those of them that deliver, once the column has resolved
    hc_list probes;
};

// A layer's table includes these in this order, with its own parameters between them.
extern const hc_param hc_layer_shape_params[], hc_layer_trigger_params[], hc_layer_init_params[],
    hc_layer_channel_params[], hc_layer_output_params[], hc_layer_original_params[];
// Common runs of them: shape and trigger; channels and output; the same after InitVType; and output
// and original.
extern const hc_param hc_layer_head_params[], hc_layer_tail_params[],
    hc_layer_init_and_tail_params[], hc_follower_tail_params[];
// Pieces of those tables, for types that leave something out or put something between.
extern const hc_param hc_layer_size_params[], hc_layer_phase_params[], hc_layer_gpu_params[],
    hc_layer_file_params[];

static inline const hc_layer_type *hc_layer_type_of(const hc_layer *layer) {
    return (const hc_layer_type *)layer->object.type;
}

// The activity that connections read, with its halo.
static inline const hc_tensor *hc_published(const hc_layer *layer, int steps_ago) {
    return hc_history_slot(&layer->history, steps_ago);
}

// The activity as it is now, even if it has not yet been published.
static inline const hc_tensor *hc_working_activity(const hc_layer *layer) {
    return hc_history_newest(&layer->history);
}

static inline int64_t hc_row_count(hc_shape shape) {
    return (int64_t)shape.nb * shape.nz * shape.ny;
}

// Sets the pointers of a row from its position. Its activity is the working activity.
static inline void hc_point_row_at_data(hc_layer *layer, hc_row *row) {
    hc_tensor *activity = hc_history_newest(&layer->history);
    int64_t offset = hc_row_offset(activity, row);
    row->activity = hc_tensor_write(activity) + offset;
    row->previous = hc_tensor_read(hc_published(layer, 0)) + offset;
    if (layer->potential_owner)
        row->potential = hc_writable_row_in(&layer->potential_owner->potential, row);
}

// Row number `index` of this rank's subdomain, counted over batch elements, slices and rows.
hc_row hc_row_at(hc_layer *layer, int64_t index);
// Calls `work` for each row of this rank's subdomain, on the engine's threads.
void hc_for_each_row(hc_layer *layer, hc_row_work *work, void *context);
// Does an hc_row_pass's work for a box in global coordinates, on the calling thread.
void hc_pass_over_box(void *pass, hc_box box, int thread);

// The whole layer with its halo, over all ranks.
static inline hc_box hc_extended_layer(const hc_layer *layer) {
    return hc_box_with_halo((hc_box){.shape = layer->domain.shape}, layer->halo);
}

static inline bool hc_layer_takes_input(const hc_layer *layer) {
    return layer->init_v || hc_layer_type_of(layer)->takes_input;
}

static inline hc_border hc_border_of(const hc_layer *layer) {
    return layer->mirror     ? HC_MIRRORED_BORDER
           : layer->periodic ? HC_PERIODIC_BORDER
                             : HC_FIXED_BORDER;
}

// The parameter that keeps its border from being 0, or NULL. A type may still fill the border.
static inline const char *hc_border_param(const hc_layer *layer) {
    return layer->mirror              ? "mirrorBCflag"
           : layer->periodic          ? "periodicBCflag"
           : layer->border_value != 0 ? "valueBC"
                                      : NULL;
}

static inline bool hc_layer_has_halo(const hc_layer *layer) {
    return layer->halo.x > 0 || layer->halo.y > 0 || layer->halo.z > 0;
}

// Compares two `hc_layer **` by the order of their updates, as qsort does.
int hc_compare_layers(const void *a, const void *b);
// The place of the row's first value in the whole layer.
int64_t hc_row_start(const hc_layer *layer, const hc_row *row);

// Whether the layer updates in the step that ends at `time`.
bool hc_layer_is_due(const hc_layer *layer, double time);
// Resolves the trigger's layer, if it has one, and refuses one that never updates.
bool hc_trigger_resolve(const hc_object *owner, hc_trigger trigger);
bool hc_trigger_fires(hc_trigger trigger, double time);

// For types, as they resolve. The other layer, which `param` names, must have this one's pixels,
// and `features` features unless that is 0. Only its shape is resolved.
bool hc_layer_match(hc_layer *layer, const char *param, hc_layer *other, int features);
// Says that whatever works on a row of `layer` reads the same row of `other`, which has its pixels.
void hc_layer_read_beside(const hc_layer *layer, hc_layer *other);
// Has `source` keep what it published so many steps ago, for a reader in this phase.
void hc_layer_keep_published(hc_layer *source, int steps_ago, int phase);
// For types, as they allocate: a value for each neuron, at first 0, saved as NAME<suffix>.pvp.
bool hc_layer_add_field(hc_layer *layer, const char *suffix, hc_tensor *field);

// For connections, as they resolve. Tied layers all get the widest halo that one of them needs.
void hc_layer_claim_halo(hc_layer *layer, hc_point halo);
void hc_layer_tie_halos(hc_layer *a, hc_layer *b);

// For the engine: the steps of set-up that all layers share. The second ends the ties of halos.
bool hc_layer_resolve(hc_layer *layer);
void hc_layer_settle_halo(hc_layer *layer);
bool hc_layer_allocate(hc_layer *layer);
// Fills the halo of an activity from other ranks and the boundary condition. Collective.
void hc_layer_fill_halo(hc_layer *layer, hc_tensor *activity);
// Begins to fill the halo of the working activity, which is complete after hc_await_halo.
void hc_layer_start_halo(hc_layer *layer);
void hc_await_halo(hc_column *column);

#endif
