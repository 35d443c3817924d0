#include "base/text.h"
#include "column/interface/departure.h"
#include "io/blocks.h"
#include "io/source/list.h"
#include "layers/input/frames/frame_layer.h"

#include <string.h>

typedef struct {
    hc_layer layer;
    hc_layer *source;
    const char *class_path;
    float true_value, false_value;
    hc_layer unheeded; // takes the trigger parameters
    hc_list classes;
    float *pixels; // one for each batch element of the block
} filename_layer;

#define FIELD(member) HC_FIELD(filename_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    HC_INCLUDE_AT(filename_layer, unheeded, hc_layer_trigger_params),
    {"classList", FIELD(class_path),
     .help = "a text file with a class on each line; NULL for classes.txt in outputPath"},
    {"gtClassTrueValue", FIELD(true_value), .number = 1,
     .help = "the activity for a class that occurs in the name"},
    {"gtClassFalseValue", FIELD(false_value), .number = -1, .help = "and for one that does not"},
    HC_INCLUDE(hc_layer_output_params),
    {"inputLayerName", FIELD(source), .flags = HC_REQUIRED,
     .help = "the input layer whose file names are read"},
    HC_END,
};

static bool resolve(hc_object *object) {
    filename_layer *self = (filename_layer *)object;
    const hc_layer *source = self->source, *trigger = self->unheeded.trigger.layer;
    if (!hc_resolve_frame_layer(object, "inputLayerName", self->source))
        return false;
    if (self->layer.phase >= source->phase)
        return hc_fail_at(object, "phase", "phase is %d, but must be smaller than %s's, %d",
                          self->layer.phase, source->object.name, source->phase);
    if (trigger && (trigger != source || self->unheeded.trigger.offset != 0))
        hc_warn_at(object, "triggerLayerName",
                   "the trigger has no effect: the layer updates whenever %s does",
                   source->object.name);
    self->layer.period = source->period;
    return true;
}

static bool allocate(hc_object *object) {
    filename_layer *self = (filename_layer *)object;
    hc_shape window = hc_window_of(&object->column->grid, self->layer.domain).shape;
    self->pixels =
        hc_pool_alloc(&object->column->pool, hc_product(window.nb, window.nf), sizeof(float));
    return self->pixels != NULL;
}

static bool read_classes(filename_layer *self) {
    hc_column *column = self->layer.object.column;
    hc_path path = hc_is_empty(self->class_path)
                       ? hc_path_join(hc_own_block_folder(&column->grid, column->output_path).text,
                                      "classes.txt")
                       : hc_path_expand(self->class_path);
    bool is_untidy;
    if (!hc_read_list(path.text, NULL, &column->pool, &self->classes, &is_untidy))
        return false;
    if (is_untidy)
        hc_note_departure(&self->layer.object, "classList", HC_DEPARTS_BY_UNTIDY_CLASSES);
    return self->classes.count == self->layer.domain.shape.nf ||
           hc_fail("%s has %d classes, but nf is %d", path.text, self->classes.count,
                   self->layer.domain.shape.nf);
}

static bool initialize(hc_object *object) {
    return !hc_is_block_root(&object->column->grid) || read_classes((filename_layer *)object) ||
           hc_blame(object, "classList");
}

// The input layer has a later phase, so its positions are still those of this step's load.
static void match_classes(const filename_layer *self, hc_box window) {
    const hc_frame_layer *input = hc_as_frame_layer(self->source);
    float *value = self->pixels;
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        const char *name = hc_next_frame_name(input, b);
        HC_EACH (const char, class_name, self->classes)
            *value++ = strstr(name, class_name) ? self->true_value : self->false_value;
    }
}

static bool load(hc_layer *layer, hc_tensor *activity) {
    const filename_layer *self = (filename_layer *)layer;
    const hc_grid *grid = &layer->object.column->grid;
    hc_box window = hc_window_of(grid, layer->domain), subdomain = layer->subdomain;
    size_t pixel_size = (size_t)subdomain.shape.nf * sizeof(float);
    if (hc_is_block_root(grid))
        match_classes(self, window);
    hc_broadcast(grid->block, self->pixels, (size_t)window.shape.nb * pixel_size);
    for (int b = 0; b < subdomain.shape.nb; b++) {
        int64_t element = subdomain.first_element - window.first_element + b;
        for (int z = 0; z < subdomain.shape.nz; z++)
            for (int y = 0; y < subdomain.shape.ny; y++)
                for (int x = 0; x < subdomain.shape.nx; x++)
                    memcpy(hc_tensor_write(activity) + hc_tensor_offset(activity, b, z, y, x),
                           self->pixels + element * subdomain.shape.nf, pixel_size);
    }
    return true;
}

const hc_layer_type hc_filename_parsing_layer = {
    .type = {"FilenameParsingLayer", HC_LAYER,
             "Has a feature for each class, which says whether it occurs in the input's file name.",
             sizeof(filename_layer), params, resolve, allocate, .initialize = initialize},
    .load = load,
};
