#include "layers/input/input.h"

#include "base/text.h"
#include "column/state.h"

enum { DEFAULT_SEED = 123456789 };

#define FIELD(member) HC_FIELD(hc_input_layer, member)

const hc_param hc_input_params[] = {
    HC_INCLUDE(hc_layer_shape_params),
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
    return hc_jitter_resolve(&self->jitter, layer) && hc_order_resolve(&self->order, object);
}

// What a frame is fitted to: the whole layer, and perhaps its border.
static hc_box target_box(const hc_input_layer *self, int element) {
    hc_box box = {.first_element = element, .shape = self->layer.domain.shape};
    box.shape.nb = 1;
    return self->framing.covers_border ? hc_box_with_halo(box, self->layer.halo) : box;
}

bool hc_input_allocate(hc_object *object) {
    hc_input_layer *self = (hc_input_layer *)object;
    hc_pool *pool = &object->column->pool;
    hc_shape target = target_box(self, 0).shape;
    return hc_order_allocate(&self->order, object) &&
           hc_jitter_allocate(&self->jitter, (uint32_t)self->seed) &&
           (!hc_is_block_root(&object->column->grid) ||
            hc_image_set_size(&self->target, target.nx, target.ny * target.nz, target.nf)) &&
           (!self->writes_timestamps ||
            hc_stream_declare_text(object, hc_pool_format(pool, "timestamps/%s.txt", object->name),
                                   hc_pool_format(pool, "%s_TimestampState", object->name), NULL,
                                   &self->timestamps));
}

bool hc_input_read_list(hc_input_layer *input, const char *path) {
    hc_pool *pool = &input->layer.object.column->pool;
    hc_buffer text = {0};
    char *cursor = hc_text_read(path, &text) ? hc_pool_format(pool, "%s", text.data) : NULL;
    hc_buffer_free(&text);
    bool ok = cursor != NULL;
    for (char *line; ok && (line = hc_next_line(&cursor));)
        ok = line[0] == '\0' || hc_list_add(pool, &input->entries, line);
    return ok;
}

static const hc_input_type *type_of(const hc_input_layer *self) {
    return (const hc_input_type *)self->layer.object.type;
}

// The target holds the slices of a volume one below the other.
static void scatter_target(const hc_input_layer *self, hc_spread spread, int element) {
    hc_box slice = target_box(self, element);
    int depth = slice.shape.nz;
    slice.shape.nz = 1;
    const float *values = (const float *)self->target.memory.data;
    for (int z = 0; z < depth; z++, slice.origin.z++)
        hc_scatter_band(spread, slice, values ? values + z * hc_element_size(slice.shape) : NULL);
}

static bool show_frames(hc_input_layer *self, hc_tensor *activity) {
    hc_object *object = &self->layer.object;
    const hc_grid *grid = &object->column->grid;
    hc_spread spread = {grid, self->layer.domain, activity, self->framing.covers_border};
    hc_box window = hc_spread_window(spread);
    hc_jitter_begin_load(&self->jitter, object->column->step);
    bool ok = !hc_error_pending();
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        if (ok && hc_is_block_root(grid))
            ok = (type_of(self)->read(self, hc_order_frame(&self->order, b), &self->frame) &&
                  hc_frame(&self->framing, &self->frame, self->jitter.poses[b], &self->target)) ||
                 hc_blame(object, "inputPath");
        scatter_target(self, spread, b);
    }
    return hc_agree(grid->all, ok);
}

static bool count_frames(hc_input_layer *self, int *frames) {
    hc_object *object = &self->layer.object;
    const hc_grid *grid = &object->column->grid;
    hc_path path = hc_path_expand(self->path);
    int seen = 0;
    bool ok = !hc_is_block_root(grid) ||
              (type_of(self)->open(self, path.text, &seen) &&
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
    bool ok =
        count_frames(self, &frames) &&
        hc_order_start(&self->order, object, frames, object->column->seed + (uint32_t)self->seed);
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
    hc_jitter_catch_up(&self->jitter);
    pad_lost_borders(self);
    return hc_order_restore(&self->order, object);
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
    hc_buffer_free(&self->frame.memory);
    hc_buffer_free(&self->target.memory);
    hc_buffer_free(&self->framing.resized.memory);
}
