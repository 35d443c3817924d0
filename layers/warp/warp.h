// Layers whose activity is their potential, sampled through a linear map about the centre. Each
// batch element draws the map's one number afresh at each update. A volume is warped slice by
// slice.
#ifndef HC_LAYERS_WARP_WARP_H
#define HC_LAYERS_WARP_WARP_H

#include "base/random.h"
#include "column/interface/layer.h"
#include "io/output/stream.h"
#include "mpi/view.h"

// The pixel at (x, y) from the centre shows the potential at (xx x + xy y, yx x + yy y).
typedef struct {
    float xx, xy, yx, yy;
} hc_warp;

typedef struct {
    hc_layer layer;
    float min, max;
    const char *log_name;

    float unit; // multiplies what is drawn between min and max; the type sets it as it resolves
    hc_generator *generators; // for the whole batch, on every rank
    uint32_t next_seed;       // the column's, after this layer's block
    hc_stream *log;
    // The potential in the whole of each slice that this rank's subdomain and halo cross.
    hc_view *view;
    hc_tensor slices;
} hc_warp_layer;

typedef struct {
    hc_layer_type layer;
    hc_warp (*warp_for)(float number);
    const char *log_suffix; // of the log's checkpoint entry
} hc_warp_type;

// Swaps min and max, which these parameters give, if they are the wrong way round.
void hc_warp_order_range(hc_warp_layer *self, const char *min_param, const char *max_param);

bool hc_warp_check(hc_layer *layer);
bool hc_warp_allocate(hc_object *object);
void hc_warp_pre_pass(hc_layer *layer);
void hc_warp_activate(const hc_layer *layer, const hc_row *row);

#define HC_WARP_OPERATIONS                                                                         \
    .layer.check = hc_warp_check, .layer.pre_pass = hc_warp_pre_pass,                              \
    .layer.activate = hc_warp_activate

#endif
