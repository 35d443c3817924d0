// The layer interface. A type says what happens to one row; the engine owns tiles, threads, halos,
// history and triggers.
#ifndef HC_COLUMN_LAYER_H
#define HC_COLUMN_LAYER_H

#include "column/column.h"
#include "column/history.h"
#include "column/schedule.h"
#include "column/state.h"
#include "mpi/halo.h"

enum { HC_CHANNELS = 5 };

// One row of this rank's tile, with all its features.
typedef struct {
    const hc_kernels *kernels;
    int element, z, y; // within the tile
    int64_t count;
    const float *drive;    // the sum G of the input channels
    const float *previous; // the activity before this update; may be the same memory as `activity`
    float *potential, *activity;
} hc_row;

static inline int64_t hc_row_offset(const hc_tensor *tensor, const hc_row *row) {
    return hc_tensor_offset(tensor, row->element, row->z, row->y, 0);
}

typedef struct {
    hc_type type;
    // These two run on many threads at once. Without `integrate` the potential is the drive, and
    // without `activate` the activity is the potential.
    void (*integrate)(const hc_layer *layer, const hc_row *row);
    void (*activate)(const hc_layer *layer, const hc_row *row);
    // Turns a row's gradient with respect to the activity into that with respect to the drive.
    void (*backpropagate)(const hc_layer *layer, const hc_row *row, float *gradient);
    // In their place, for a layer that has no potential: fills the whole activity. Collective.
    bool (*load)(hc_layer *layer, hc_tensor *activity);
} hc_layer_type;

enum { HC_UPDATE_ON_TRIGGER, HC_RESET_ON_TRIGGER, HC_IGNORE_TRIGGER };

struct hc_layer {
    hc_object object;
    hc_domain domain;
    float scale_x, scale_y, scale_z;
    int phase;
    bool mirror, sparse;
    float border_value;
    hc_trigger trigger;
    int trigger_behavior;
    hc_layer *reset_source;
    hc_method *init_v; // NULL if it has no potential
    hc_array channel_indices, channel_coefficients;
    hc_output_times output;

    // A type may change these when it resolves.
    double period;                 // between updates: 0 is never, INFINITY is once
    bool unchanging;               // an update leaves the activity as it is
    bool fills_border;             // `load` sets the halo outside the layer too
    const hc_threshold *threshold; // if its activity is such a function of its potential

    float channel_scale[HC_CHANNELS];
    double last_update;
    hc_point halo;
    hc_layer *halo_tie;
    hc_box tile;
    hc_tensor potential;
    hc_history history;
    hc_halo_plan *halo_plan;
    bool awaits_halo;
    bool is_training;              // a trainer learns from this update
    const hc_state *stored_border; // if it fills its own
    hc_list inputs, probes;
};

// A layer's table includes these in this order, with its own parameters between them.
extern const hc_param hc_layer_shape_params[], hc_layer_trigger_params[], hc_layer_init_params[],
    hc_layer_channel_params[], hc_layer_output_params[];

static inline const hc_layer_type *hc_layer_type_of(const hc_layer *layer) {
    return (const hc_layer_type *)layer->object.type;
}

static inline const hc_tensor *hc_published(const hc_layer *layer, int steps_ago) {
    return hc_history_slot(&layer->history, steps_ago);
}

static inline hc_field hc_field_of(const hc_tensor *tensor, int element) {
    return (hc_field){hc_tensor_read(tensor) + element * tensor->stride_b, tensor->stride_z,
                      tensor->stride_y};
}

bool hc_layer_is_due(const hc_layer *layer, double time);

// For connections, as they resolve. Tied layers all get the widest halo that one of them needs.
void hc_layer_claim_halo(hc_layer *layer, hc_point halo);
void hc_layer_tie_halos(hc_layer *a, hc_layer *b);

// For the engine.
bool hc_layer_resolve(hc_layer *layer);
void hc_layer_settle_halo(hc_layer *layer);
bool hc_layer_allocate(hc_layer *layer);
// Collective.
void hc_layer_fill_halo(hc_layer *layer, hc_tensor *activity);

#endif
