#include "layers/input/frames/frame_layer.h"

#include "column/interface/departure.h"
#include "column/interface/probe.h"
#include "column/interface/state.h"
#include "layers/input/pairing.h"

#include <string.h>

enum { DEFAULT_SEED = 123456789 };

#define FIELD(member) HC_FIELD(hc_frame_layer, member)

const hc_param hc_frame_layer_params[] = {
    HC_INCLUDE(hc_layer_size_params),
    HC_INCLUDE(hc_layer_phase_params),
    {"valueBC", FIELD(unused_border), .when = {"mirrorBCflag", HC_UNSET},
     .help = "has no effect here: the border gets padValue"},
    {"triggerLayerName", FIELD(input.layer.trigger.layer), .flags = HC_FIXED,
     .help = "an input layer follows its displayPeriod"},
    {"displayPeriod", FIELD(input.display_period),
     .help = "the time for which a frame is shown; 0 keeps the first"},
    {"inputPath", FIELD(input.paths[HC_TRAINING_SET]), .flags = HC_REQUIRED,
     .help = "the file to read"},
    HC_INCLUDE_AT(hc_frame_layer, framing, hc_placement_params),
    HC_INCLUDE_AT(hc_frame_layer, jitter, hc_jitter_params),
    HC_INCLUDE_AT(hc_frame_layer, framing, hc_resizing_params),
    HC_INCLUDE_AT(hc_frame_layer, input.preprocessing, hc_preprocessing_params),
    HC_INCLUDE_AT(hc_frame_layer, framing, hc_padding_params),
    HC_INCLUDE_AT(hc_frame_layer, order, hc_batch_method_params),
    {"randomSeed", FIELD(seed), .number = DEFAULT_SEED, HC_BETWEEN(INT32_MIN, UINT32_MAX),
     .when = {"jitterChangeInterval", HC_POSITIVE},
     .help = "seeds the jitter, and with the column's seed the random order"},
    HC_INCLUDE_AT(hc_frame_layer, order, hc_frame_index_params),
    {"writeFrameToTimestamp", FIELD(writes_timestamps), .number = true,
     .when = {"displayPeriod", HC_POSITIVE}, .help = "record each load in timestamps/NAME.txt"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

bool hc_frame_layer_resolve(hc_object *object) {
    hc_frame_layer *self = (hc_frame_layer *)object;
    hc_layer *layer = &self->input.layer;
    int period = self->input.display_period;
    self->input.reader = &self->input;
    self->input.covers_border = self->framing.covers_border;
    layer->period = period > 0 ? period : (double)INFINITY;
    layer->fills_border = self->framing.covers_border && hc_border_of(layer) == HC_FIXED_BORDER;
    layer->border_value = self->framing.pad_value;
    if (period > object->column->dt)
        hc_warn_unless_whole_steps(object, "displayPeriod", period);
    if (self->jitter.interval <= 0)
        self->seed = DEFAULT_SEED;
    if (self->jitter.interval <= 0 && self->order.method == HC_AT_RANDOM &&
        hc_is_given(object, "randomSeed"))
        hc_warn_at(object, "randomSeed",
                   "randomSeed is read only with jitter, so it does not change the random order; "
                   "the column's randomSeed does");
    return hc_input_resolve(&self->input) && hc_jitter_resolve(&self->jitter, layer) &&
           hc_order_resolve(&self->order, object);
}

hc_frame_layer *hc_resolve_frame_layer(const hc_object *follower, const char *param,
                                       hc_layer *layer) {
    if (hc_as_frame_layer(layer))
        return hc_resolve(&layer->object) ? hc_as_frame_layer(layer) : NULL;
    hc_object_error(follower, param,
                    "%s = \"%s\" names a %s, but needs an ImageLayer, a PvpLayer or a PvpListLayer",
                    param, layer->object.name, layer->object.type->keyword);
    return NULL;
}

bool hc_frame_layer_allocate(hc_object *object) {
    hc_frame_layer *self = (hc_frame_layer *)object;
    hc_pool *pool = &object->column->pool;
    self->reach = hc_pool_alloc(pool, object->column->shape.nb, sizeof *self->reach);
    self->next_reach = hc_pool_alloc(pool, object->column->shape.nb, sizeof *self->next_reach);
    return self->reach && self->next_reach && hc_input_allocate(object) &&
           hc_order_allocate(&self->order, object) &&
           hc_jitter_allocate(&self->jitter, (uint32_t)self->seed) &&
           (!self->writes_timestamps ||
            hc_stream_declare_text(object, hc_pool_format(pool, "timestamps/%s.txt", object->name),
                                   hc_pool_format(pool, "%s_TimestampState", object->name), NULL,
                                   &self->timestamps));
}

bool hc_frame_layer_initialize(hc_object *object) {
    hc_frame_layer *self = (hc_frame_layer *)object;
    const hc_column *column = object->column;
    if (!hc_input_open(&self->input) ||
        !hc_agree(column->grid.all,
                  hc_order_start(&self->order, (int)self->input.counts[HC_TRAINING_SET],
                                 column->seed + (uint32_t)self->seed)))
        return false;
    hc_check_pairing(&self->input);
    return hc_show_first_batch(&self->input);
}

// PetaVision's checkpoints lack the border. That of the first frame stays right if it is for ever.
static void pad_lost_borders(hc_layer *layer) {
    if (!layer->stored_border || layer->stored_border->loaded || layer->object.column->step == 0)
        return;
    for (int slot = layer->unchanging; slot < layer->history.depth; slot++)
        hc_halo_fill_outside(layer->halo_plan, hc_history_slot(&layer->history, slot),
                             layer->border_value);
}

bool hc_frame_layer_restore(hc_object *object) {
    hc_frame_layer *self = (hc_frame_layer *)object;
    pad_lost_borders(&self->input.layer);
    if (hc_is_block_root(&object->column->grid) && !self->input.layer.unchanging)
        hc_jitter_catch_up(&self->jitter);
    return hc_input_restore(object) && hc_order_restore(&self->order, object);
}

void hc_frame_layer_release(hc_object *object) {
    hc_input_release(object);
    hc_buffer_free(&((hc_frame_layer *)object)->framing.resized.memory);
}

static int64_t batch_at(const hc_input_layer *input, int64_t step) {
    (void)step;
    return ((const hc_frame_layer *)input)->loads;
}

// Only one batch is prefetched, so the order and the jitter's poses stay as they are until it
// loads.
static void choose_frames(hc_input_layer *input, hc_batch batch, hc_request *requests) {
    hc_frame_layer *self = (hc_frame_layer *)input;
    if (batch.number > 0)
        hc_jitter_next_load(&self->jitter);
    for (int b = 0; b < input->window.shape.nb; b++)
        requests[b].index = hc_order_frame(&self->order, requests[b].element);
}

static uint64_t order_key(const hc_input_layer *input) {
    return hc_order_key(&((const hc_frame_layer *)input)->order);
}

// What a frame is fitted to: one element of the whole layer, and perhaps its border.
static hc_box target_of(const hc_input_layer *input) {
    hc_box box = {.shape = input->layer.domain.shape};
    return input->covers_border ? hc_box_with_halo(box, input->layer.halo) : box;
}

// Below this deviation, relative to the mean, one pass in single precision is visibly wrong.
static const double FAINT = 0.02;

// Leaves the padding as it is. A volume has none.
static bool preprocess_reach(hc_input_layer *input, hc_frame_reach reach, hc_sample *framed) {
    const hc_preprocessing *steps = &input->preprocessing;
    hc_tensor part = hc_sample_tensor((float *)framed->floats.data, framed->shape);
    part.origin += hc_tensor_offset(&part, 0, 0, reach.top, reach.left);
    part.shape.nx = reach.right - reach.left;
    part.shape.ny = (reach.bottom - reach.top) / part.shape.nz;
    if (!hc_preprocess(steps, &part, NULL, &input->removed))
        return false;
    const hc_level *level = (const hc_level *)input->removed.levels.data;
    if (steps->normalize && steps->to_unit_deviation && FAINT * fabs(level->zero * level->gain) > 1)
        framed->departure = HC_DEPARTS_BY_FAINTNESS;
    return true;
}

static bool fit_frame(hc_input_layer *input, int element, const hc_sample *read,
                      hc_sample *framed) {
    hc_frame_layer *self = (hc_frame_layer *)input;
    hc_box box = target_of(input);
    hc_image frame = hc_sample_image(read), target = hc_sample_image(framed);
    bool ok = hc_image_set_size(&target, box.shape.nx, box.shape.ny * box.shape.nz, box.shape.nf) &&
              hc_frame(&self->framing, &frame, self->jitter.poses[element], &target,
                       &self->next_reach[element]);
    hc_sample_set_image(framed, target);
    framed->origin = box.origin;
    framed->shape = box.shape;
    return ok && (!hc_preprocesses(&input->preprocessing) ||
                  preprocess_reach(input, self->next_reach[element], framed));
}

static void write_timestamp(const hc_frame_layer *self, const hc_request *request) {
    const hc_object *object = &self->input.layer.object;
    const hc_source *source = &self->input.sources[HC_TRAINING_SET];
    char line[2 * HC_PATH_SIZE];
    snprintf(line, sizeof line, "[%s] time: %.15g, batch element: %d, index: %d,%s\n", object->name,
             object->column->time, request->element, (int)request->index,
             source->is_listed ? hc_sample_name(source, request->index) : "");
    hc_stream_print(self->timestamps, line);
}

static void record_frame(hc_frame_layer *self, const hc_request *request) {
    hc_frame_reach *reach = &self->reach[request->element];
    const hc_frame_reach *next = &self->next_reach[request->element];
    if (request->samples->departure)
        hc_note_departure(&self->input.layer.object, "inputPath", request->samples->departure);
    if (self->loads > 0 && self->regions.count > 0 && memcmp(reach, next, sizeof *reach) != 0)
        hc_note_departure(self->regions.items[0], NULL, HC_DEPARTS_BY_MOVING_REGION);
    if (self->loads > 0 && self->timestamps)
        write_timestamp(self, request);
    *reach = *next;
}

static void draw_element(hc_layer *layer, int element, hc_frame_reach reach, hc_point corner) {
    hc_tensor *activity = hc_history_newest(&layer->history);
    hc_box box =
        layer->fills_border ? hc_box_with_halo(layer->subdomain, layer->halo) : layer->subdomain;
    hc_point subdomain = layer->subdomain.origin;
    int64_t features = box.shape.nf;
    int first = hc_max(0, reach.left + corner.x - box.origin.x);
    int end = hc_min(box.shape.nx, reach.right + corner.x - box.origin.x);
    for (int z = box.origin.z; z < box.origin.z + box.shape.nz; z++) {
        for (int y = box.origin.y; y < box.origin.y + box.shape.ny; y++) {
            float *row = hc_tensor_write(activity) +
                         hc_tensor_offset(activity, element, z - subdomain.z, y - subdomain.y,
                                          box.origin.x - subdomain.x);
            hc_fill(row, box.shape.nx * features, 0);
            if (first < end && y - corner.y >= reach.top && y - corner.y < reach.bottom)
                hc_fill(row + first * features, (end - first) * features, 1);
        }
    }
}

// An InputRegionLayer does nothing by itself. Each load makes its activity 1 within each batch
// element's rectangle, whose pixels count from `corner`, and 0 elsewhere.
static void draw_region(hc_layer *layer, const hc_frame_reach *rectangles, hc_point corner) {
    if (layer->object.column->step > 0) {
        hc_history_advance(&layer->history);
        layer->awaits_halo = true;
        HC_EACH (hc_probe, probe, layer->probes)
            probe->row_sums_are_current = false;
    }
    for (int b = 0; b < layer->subdomain.shape.nb; b++)
        draw_element(layer, b, rectangles[layer->subdomain.first_element + b], corner);
}

// The first step loads the frames of time 0 again.
static void after_load(hc_input_layer *input, const hc_request *requests) {
    hc_frame_layer *self = (hc_frame_layer *)input;
    const hc_column *column = input->layer.object.column;
    for (int b = 0; requests && b < input->window.shape.nb; b++)
        record_frame(self, &requests[b]);
    if (self->regions.count > 0)
        hc_broadcast(column->grid.block, self->reach,
                     (size_t)column->shape.nb * sizeof *self->reach);
    HC_EACH (hc_layer, region, self->regions)
        draw_region(region, self->reach, target_of(input).origin);
    if (self->loads++ > 0)
        hc_order_advance(&self->order);
}

const hc_input_policy hc_frame_policy = {
    "frame",
    "give both the same displayPeriod, batchMethod and frame indices",
    .order_key = order_key,
    .batch_at = batch_at,
    .choose_samples = choose_frames,
    .frame = fit_frame,
    .after_load = after_load};
