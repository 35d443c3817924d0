#include "layers/input/input.h"

#include "column/interface/state.h"
#include "io/output/claims.h"
#include "layers/input/region.h"

#include <string.h>

enum { DEFAULT_SEED = 123456789 };

#define FIELD(member) HC_FIELD(hc_input_layer, member)

const hc_param hc_input_params[] = {
    HC_INCLUDE(hc_layer_size_params),
    HC_INCLUDE(hc_layer_phase_params),
    {"valueBC", FIELD(unused_border), .when = {"mirrorBCflag", HC_UNSET},
     .help = "has no effect here: the border gets padValue"},
    {"triggerLayerName", FIELD(layer.trigger.layer), .flags = HC_FIXED,
     .help = "an input layer follows its displayPeriod"},
    {"displayPeriod", FIELD(display_period),
     .help = "the time for which a frame is shown; 0 keeps the first"},
    {"inputPath", FIELD(path), .flags = HC_REQUIRED, .help = "the file to read"},
    HC_INCLUDE_AT(hc_input_layer, framing, hc_placement_params),
    HC_INCLUDE_AT(hc_input_layer, jitter, hc_jitter_params),
    HC_INCLUDE_AT(hc_input_layer, framing, hc_framing_params),
    HC_INCLUDE_AT(hc_input_layer, order, hc_batch_method_params),
    {"randomSeed", FIELD(seed), .number = DEFAULT_SEED, HC_BETWEEN(INT32_MIN, UINT32_MAX),
     .when = {"jitterChangeInterval", HC_POSITIVE},
     .help = "seeds the jitter, and with the column's seed the random order"},
    HC_INCLUDE_AT(hc_input_layer, order, hc_frame_index_params),
    {"writeFrameToTimestamp", FIELD(writes_timestamps), .number = true,
     .when = {"displayPeriod", HC_POSITIVE}, .help = "record each load in timestamps/NAME.txt"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

bool hc_input_resolve(hc_object *object) {
    hc_input_layer *self = (hc_input_layer *)object;
    hc_layer *layer = &self->layer;
    layer->unchanging = self->display_period <= 0;
    layer->period = layer->unchanging ? (double)INFINITY : self->display_period;
    layer->fills_border = self->framing.covers_border && !layer->mirror;
    layer->border_value = self->framing.pad_value;
    if (self->display_period > object->column->dt)
        hc_warn_unless_whole_steps(object, "displayPeriod", self->display_period);
    if (self->jitter.interval <= 0)
        self->seed = DEFAULT_SEED;
    if (self->jitter.interval <= 0 && self->order.method == HC_AT_RANDOM &&
        hc_is_given(object, "randomSeed"))
        hc_warn_at(object, "randomSeed",
                   "randomSeed is read only with jitter, so it does not change the random order; "
                   "the column's randomSeed does");
    return hc_jitter_resolve(&self->jitter, layer) && hc_order_resolve(&self->order, object);
}

hc_input_layer *hc_resolve_input(const hc_object *follower, const char *param, hc_layer *layer) {
    if (hc_layer_type_of(layer)->load == hc_input_load)
        return hc_resolve(&layer->object) ? (hc_input_layer *)layer : NULL;
    hc_object_error(follower, param,
                    "%s = \"%s\" names a %s, but needs an ImageLayer, a PvpLayer or a PvpListLayer",
                    param, layer->object.name, layer->object.type->keyword);
    return NULL;
}

hc_box hc_input_target(const hc_input_layer *input) {
    hc_box box = {.shape = input->layer.domain.shape};
    box.shape.nb = 1;
    return input->framing.covers_border ? hc_box_with_halo(box, input->layer.halo) : box;
}

static void note_departures(const hc_input_layer *self) {
    const hc_object *object = &self->layer.object;
    const hc_column *column = object->column;
    bool moves = hc_jitter_moves(&self->jitter), changes = !self->layer.unchanging;
    bool shuffles = changes && self->order.method == HC_AT_RANDOM;
    if (column->resuming && (shuffles || (moves && changes)))
        hc_note_departure(object, NULL, "starts the jitter and the random order anew on resuming");
    if (column->grid.blocks.b > 1 && (shuffles || moves))
        hc_note_departure(object, NULL, "shuffles and jitters each I/O block of the batch alone");
    if (column->resuming && hc_layer_has_halo(&self->layer) && !self->layer.mirror &&
        (self->layer.fills_border || self->layer.border_value != 0))
        hc_note_departure(object, NULL, "has 0 in an input layer's border after resuming");
}

bool hc_input_allocate(hc_object *object) {
    hc_input_layer *self = (hc_input_layer *)object;
    hc_pool *pool = &object->column->pool;
    self->valid = hc_pool_alloc(pool, object->column->shape.nb, sizeof *self->valid);
    return self->valid && hc_order_allocate(&self->order, object) &&
           hc_jitter_allocate(&self->jitter, (uint32_t)self->seed) &&
           (!self->writes_timestamps ||
            hc_stream_declare_text(object, hc_pool_format(pool, "timestamps/%s.txt", object->name),
                                   hc_pool_format(pool, "%s_TimestampState", object->name), NULL,
                                   &self->timestamps));
}

// Collective over the block. A root that has failed still sends.
static void scatter(const hc_input_layer *self, hc_spread spread, int element,
                    const float *values) {
    hc_box slice = hc_input_target(self);
    int depth = slice.shape.nz;
    slice.first_element = element;
    slice.shape.nz = 1;
    for (int z = 0; z < depth; z++, slice.origin.z++)
        hc_scatter_band(spread, slice, values ? values + z * hc_element_size(slice.shape) : NULL);
}

static void take_note(hc_input_layer *self, int element, const hc_shot *shot) {
    const hc_object *object = &self->layer.object;
    if (shot->departure)
        hc_note_departure(object, "inputPath", shot->departure);
    if (self->regions.count > 0 && object->column->step > 0 &&
        memcmp(&self->valid[element], &shot->valid, sizeof shot->valid) != 0)
        hc_note_departure(self->regions.items[0], NULL, "keeps the input region of time 0");
    self->valid[element] = shot->valid;
}

static bool show_frames(hc_input_layer *self, hc_tensor *activity) {
    hc_object *object = &self->layer.object;
    const hc_grid *grid = &object->column->grid;
    hc_spread spread = {grid, self->layer.domain, activity, self->framing.covers_border};
    hc_box window = hc_spread_window(spread);
    bool ok = !hc_error_pending();
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        const hc_shot *shot = NULL;
        if (ok && hc_is_block_root(grid)) {
            shot = hc_feed_take(&self->feed, b);
            ok = shot || hc_blame(object, "inputPath");
        }
        scatter(self, spread, b, shot ? shot->values : (const float *)self->feed.values.data);
        if (shot) {
            take_note(self, b, shot);
            hc_feed_give_back(&self->feed, b);
        }
    }
    hc_draw_regions(self);
    return hc_agree(grid->all, ok);
}

static bool count_frames(hc_input_layer *self, int *frames) {
    hc_object *object = &self->layer.object;
    const hc_grid *grid = &object->column->grid;
    hc_path path = hc_path_expand(self->path);
    int seen = 0;
    bool ok = !hc_is_block_root(grid) ||
              (hc_check_unclaimed(object->column, path.text) &&
               hc_input_type_of(self)->open(self, path.text, &seen) &&
               (seen > 0 || hc_fail("%s is empty: it has no frames to show", path.text))) ||
              hc_blame(object, "inputPath");
    if (!hc_agree(grid->all, ok))
        return false;
    *frames = seen;
    hc_broadcast(grid->all, frames, sizeof *frames);
    return !hc_is_block_root(grid) || seen == *frames ||
           hc_fail_at(object, "inputPath", "%s has %d frames for one I/O block, and %d for another",
                      path.text, *frames, seen);
}

bool hc_input_initialize(hc_object *object) {
    hc_input_layer *self = (hc_input_layer *)object;
    int frames;
    self->reads_ahead = true;
    note_departures(self);
    bool ok =
        count_frames(self, &frames) &&
        hc_order_start(&self->order, object, frames, object->column->seed + (uint32_t)self->seed) &&
        (!hc_is_block_root(&object->column->grid) || hc_feed_open(&self->feed, self));
    return hc_agree(object->column->grid.all, ok) &&
           show_frames(self, hc_history_newest(&self->layer.history));
}

// PetaVision's checkpoints lack the border. That of the first frame stays right if it is for ever.
static void pad_lost_borders(hc_input_layer *self) {
    hc_layer *layer = &self->layer;
    if (!layer->stored_border || layer->stored_border->loaded || layer->object.column->step == 0)
        return;
    for (int slot = layer->unchanging; slot < layer->history.depth; slot++)
        hc_halo_fill_outside(layer->halo_plan, hc_history_slot(&layer->history, slot),
                             layer->border_value);
}

bool hc_input_restore(hc_object *object) {
    hc_input_layer *self = (hc_input_layer *)object;
    pad_lost_borders(self);
    return hc_order_restore(&self->order, object) &&
           (!hc_is_block_root(&object->column->grid) || hc_feed_start(&self->feed));
}

static void write_timestamps(const hc_input_layer *self) {
    const hc_column *column = self->layer.object.column;
    hc_box window = hc_window_of(&column->grid, self->layer.domain);
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        int frame = hc_order_frame(&self->order, b);
        char line[2 * HC_PATH_SIZE];
        snprintf(line, sizeof line, "[%s] time: %.15g, batch element: %d, index: %d,%s\n",
                 self->layer.object.name, column->time, b, frame,
                 self->entries.count > 0 ? (const char *)self->entries.items[frame] : "");
        hc_stream_print(self->timestamps, line);
    }
}

bool hc_input_load(hc_layer *layer, hc_tensor *activity) {
    hc_input_layer *self = (hc_input_layer *)layer;
    if (!show_frames(self, activity))
        return false;
    if (self->timestamps)
        write_timestamps(self);
    hc_order_advance(&self->order);
    return true;
}

void hc_input_release(hc_object *object) {
    hc_input_layer *self = (hc_input_layer *)object;
    hc_feed_close(&self->feed);
    hc_buffer_free(&self->framing.resized.memory);
}
