// The parameters and the set-up of a sample layer.
#include "layers/samples/layer.h"

#include "base/path.h"
#include "base/text.h"
#include "io/output/claims.h"

#include <string.h>

static const hc_choice transforms[] = {
    {"none", HC_NO_TRANSFORM}, {"log1p", HC_LOG1P}, {"divideByMean", HC_DIVIDE_BY_MEAN}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_sample_layer, member)

const hc_param hc_sample_params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    {"triggerLayerName", FIELD(layer.trigger.layer), .flags = HC_FIXED,
     .help = "an input layer follows its displayPeriod"},
    {"inputPath", FIELD(paths[HC_TRAINING_SET]), .help = "the samples to show"},
    {"validationPath", FIELD(paths[HC_VALIDATION_SET]),
     .help = "the samples that a trainer validates on"},
    {"sameSamplesAs", FIELD(same_samples_as),
     .help = "the layer whose displayPeriod and order of samples this one follows"},
    {"displayPeriod", FIELD(display_period), .number = 1, HC_AT_LEAST(0),
     .help = "the steps for which a sample is shown; 0 keeps the first"},
    {"shuffle", FIELD(shuffles), .help = "give each epoch its own order, from the column's seed"},
    {"transform", FIELD(transform), .choices = transforms, .text = "none",
     .help = "what is done to each sample"},
    HC_END,
};

bool hc_is_sample_layer(const hc_layer *layer) {
    return hc_layer_type_of(layer)->load == hc_sample_load;
}

int64_t hc_sample_count(const hc_layer *layer, hc_sample_set set) {
    return ((const hc_sample_layer *)layer)->source->counts[set];
}

static bool names_no_other_files(const hc_sample_layer *self, const hc_sample_layer *source) {
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        if (!hc_is_empty(self->paths[set]) &&
            (!source->paths[set] || strcmp(self->paths[set], source->paths[set]) != 0))
            return false;
    return true;
}

static bool follow(hc_sample_layer *self, hc_layer *named) {
    hc_object *object = &self->layer.object;
    const char *name = named->object.name;
    if (!hc_is_sample_layer(named))
        return hc_fail_at(object, "sameSamplesAs",
                          "sameSamplesAs = \"%s\" must name an NpyLayer or a TFRecordLayer", name);
    if (named->object.resolution == HC_RESOLVING)
        return hc_fail_at(object, "sameSamplesAs",
                          "sameSamplesAs = \"%s\" leads back to this layer", name);
    if (!hc_resolve(&named->object))
        return false;
    const hc_sample_layer *other = (hc_sample_layer *)named;
    if (hc_is_given(object, "displayPeriod") && self->display_period != other->display_period)
        return hc_fail_at(object, "displayPeriod",
                          "displayPeriod is %d, but that of %s (sameSamplesAs) is %d",
                          self->display_period, name, other->display_period);
    if (self->shuffles && !other->shuffles)
        return hc_fail_at(object, "shuffle", "shuffle is set, but not for %s (sameSamplesAs)",
                          name);
    self->display_period = other->display_period;
    self->shuffles = other->shuffles;
    self->leader = other->leader;
    if (hc_sample_type_of(self)->records_feed_many && named->object.type == object->type &&
        names_no_other_files(self, other->source))
        self->source = other->source;
    return true;
}

bool hc_sample_resolve(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    hc_layer *layer = &self->layer;
    self->leader = self->source = self;
    if (self->same_samples_as && !follow(self, self->same_samples_as))
        return false;
    if (hc_is_empty(self->source->paths[HC_TRAINING_SET]))
        return hc_fail_at(object, "inputPath", "inputPath is required");
    layer->unchanging = self->display_period == 0;
    layer->period =
        layer->unchanging ? (double)INFINITY : self->display_period * object->column->dt;
    return hc_list_add(&object->column->pool, &self->source->fed, self);
}

bool hc_sample_allocate(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    hc_column *column = object->column;
    hc_box whole = {.shape = self->layer.domain.shape};
    self->seed = column->seed;
    self->band = hc_pool_alloc(&column->pool, hc_band_capacity(whole), sizeof *self->band);
    self->held = hc_pool_alloc(&column->pool, whole.shape.nb, sizeof *self->held);
    return self->band && self->held &&
           (!self->shuffles || self->leader != self ||
            hc_declare_number(object, "_ShuffleSeed", HC_UINT32, &self->seed, HC_STATE_OURS));
}

static bool check_count(const char *path, int64_t count) {
    return (count > 0 || hc_fail("%s is empty: it has no samples to show", path)) &&
           (count <= INT32_MAX || hc_fail("%s has more than %d samples", path, INT32_MAX));
}

static bool count_samples(hc_sample_layer *self, hc_sample_set set) {
    hc_object *object = &self->layer.object;
    const hc_grid *grid = &object->column->grid;
    const char *param = hc_sample_path_param(set);
    hc_path path = hc_path_expand(self->paths[set]);
    int64_t seen = 0, *count = &self->counts[set], leaders = self->leader->counts[set];
    bool ok = !hc_is_block_root(grid) ||
              (hc_check_unclaimed(object->column, path.text) &&
               hc_sample_type_of(self)->open(self, set, path.text, &seen) &&
               check_count(path.text, seen)) ||
              hc_blame(object, param);
    if (!hc_agree(grid->all, ok))
        return false;
    *count = seen;
    hc_broadcast(grid->all, count, sizeof *count);
    if (hc_is_block_root(grid) && seen != *count)
        ok =
            hc_fail_at(object, param, "%s has %lld samples for one I/O block, and %lld for another",
                       path.text, (long long)*count, (long long)seen);
    if (leaders > 0 && leaders != *count)
        ok = hc_fail_at(object, param, "%s has %lld samples, but %s (sameSamplesAs) has %lld",
                        path.text, (long long)*count, self->leader->layer.object.name,
                        (long long)leaders);
    return hc_agree(grid->all, ok);
}

static bool open_files(hc_sample_layer *source) {
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        if (!hc_is_empty(source->paths[set]) && !count_samples(source, (hc_sample_set)set))
            return false;
    const hc_grid *grid = &source->layer.object.column->grid;
    return hc_agree(grid->all, !hc_is_block_root(grid) || hc_sample_start_reading(source));
}

// Collective. A layer may stand before those that it depends on. Only `check` goes on after a
// failure, and the layers that share the samples then share that mistake.
static bool open_source(hc_sample_layer *source) {
    if (source->is_open)
        return !source->has_failed || hc_fail_after(&source->layer.object);
    source->is_open = true;
    source->has_failed = !open_source(source->leader) || !open_files(source);
    return !source->has_failed;
}

bool hc_sample_initialize(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    if (!open_source(self->source))
        return false;
    // Step 1 shows the same batch again. A checkpoint brings the activity, and the seed.
    self->source->has_failed =
        !object->column->resuming && !hc_sample_show(self, (hc_batch){HC_TRAINING_SET, 0, 0},
                                                     hc_history_newest(&self->layer.history));
    return !self->source->has_failed;
}

bool hc_sample_load(hc_layer *layer, hc_tensor *activity) {
    hc_sample_layer *self = (hc_sample_layer *)layer;
    int64_t size = layer->domain.shape.nb;
    int64_t first = (layer->object.column->step - 1) / self->display_period * size;
    return hc_sample_show(self, (hc_batch){HC_TRAINING_SET, first, first + size}, activity);
}

bool hc_show_validation(hc_layer *layer, int64_t first, hc_tensor *activity) {
    if (hc_sample_count(layer, HC_VALIDATION_SET) == 0)
        return hc_fail_at(&layer->object, "validationPath", "validation needs validationPath");
    hc_batch batch = {HC_VALIDATION_SET, first, first + layer->domain.shape.nb};
    return hc_sample_show((hc_sample_layer *)layer, batch, activity);
}

void hc_sample_release(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    hc_ahead_stop(&self->ahead);
    for (int b = 0; self->held && b < self->layer.domain.shape.nb; b++)
        hc_buffer_free(&self->held[b].memory);
}
