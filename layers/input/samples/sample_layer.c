#include "layers/input/samples/sample_layer.h"

#include "base/random.h"
#include "base/text.h"
#include "io/crc.h"
#include "layers/input/pairing.h"
#include "layers/input/samples/held_out.h"
#include "layers/input/shard.h"

#include <string.h>

static const hc_choice transforms[] = {
    {"none", HC_NO_TRANSFORM}, {"log1p", HC_LOG1P}, {"divideByMean", HC_DIVIDE_BY_MEAN}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_sample_layer, member)

const hc_param hc_sample_params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    {"triggerLayerName", FIELD(input.layer.trigger.layer), .flags = HC_FIXED,
     .help = "an input layer follows its displayPeriod"},
    {"inputPath", FIELD(input.paths[HC_TRAINING_SET]), .help = "the samples to show"},
    {"validationPath", FIELD(input.paths[HC_VALIDATION_SET]),
     .help = "the samples that a trainer validates on"},
    {"validationShare", FIELD(validation_share), HC_BELOW_ONE, .flags = HC_PRINTED_IF_GIVEN,
     .help = "in its place: the share of inputPath's samples that is held out for that"},
    {"sameSamplesAs", FIELD(same_samples_as),
     .help = "the layer whose displayPeriod and order of samples this one follows"},
    {"displayPeriod", FIELD(input.display_period), .number = 1, HC_AT_LEAST(0),
     .help = "the steps for which a sample is shown; 0 keeps the first"},
    {"shuffle", FIELD(shuffles), .help = "give each epoch its own order, from the column's seed"},
    {"transform", FIELD(input.transform), .choices = transforms, .text = "none",
     .help = "what is done to each sample first"},
    HC_INCLUDE_AT(hc_sample_layer, input.preprocessing, hc_preprocessing_params),
    HC_INCLUDE_AT(hc_sample_layer, input.augmentation, hc_augmentation_params),
    HC_END,
};

const hc_param hc_axis_order_params[] = {
    {"channelsFirst", FIELD(input.selection.channels_first), .flags = HC_PRINTED_IF_GIVEN,
     .help = "the arrays have their features before z, y and x, as in PyTorch"},
    HC_END,
};

static bool names_no_other_files(const hc_input_layer *input, const hc_input_layer *reader) {
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        if (!hc_is_empty(input->paths[set]) &&
            (!reader->paths[set] || strcmp(input->paths[set], reader->paths[set]) != 0))
            return false;
    return true;
}

// One file may hold the arrays of both layers, and one table the labels of both sets.
static void take_paths(hc_input_layer *input, const hc_input_layer *other) {
    bool shares_files = hc_input_type_of(input)->format->open_array &&
                        input->layer.object.type == other->layer.object.type &&
                        !hc_is_empty(input->selection.key) &&
                        hc_is_empty(input->paths[HC_TRAINING_SET]);
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        if (hc_is_empty(input->paths[set]) && !hc_is_empty(other->paths[set]))
            input->paths[set] = shares_files ? other->paths[set]
                                : hc_is_empty(input->selection.table.name_column)
                                    ? NULL
                                    : input->paths[HC_TRAINING_SET];
}

static bool take_moves(hc_sample_layer *self) {
    hc_input_layer *input = &self->input;
    const hc_input_layer *leader = &self->leader->input;
    hc_moves *moves = &input->augmentation.moves;
    if (hc_has_moves(*moves) && !hc_same_moves(*moves, leader->augmentation.moves))
        return hc_fail_at(&input->layer.object, "sameSamplesAs",
                          "flipAxes, turnAxes and randomCrop are those of %s (sameSamplesAs); set "
                          "them there, or let that layer follow this one",
                          leader->layer.object.name);
    hc_shape own = input->layer.domain.shape, theirs = leader->layer.domain.shape;
    *moves = hc_element_size(own) > own.nf ? leader->augmentation.moves : (hc_moves){0};
    theirs.nf = own.nf;
    return !moves->crops || hc_same_element_shape(own, theirs) ||
           hc_fail_at(&input->layer.object, "sameSamplesAs",
                      "%s has randomCrop, so this layer must be %s too, and not %s",
                      leader->layer.object.name, hc_format_shape_against(theirs, own).text,
                      hc_format_shape_against(own, theirs).text);
}

static bool resolve_augmentation(hc_sample_layer *self) {
    hc_input_layer *input = &self->input;
    hc_object *object = &input->layer.object;
    hc_augmentation *augmentation = &input->augmentation;
    hc_moves moves = augmentation->moves;
    hc_shape shape = input->layer.domain.shape;
    if (hc_has_moves(moves) && hc_element_size(shape) == shape.nf)
        return hc_fail_at(object, NULL,
                          "a layer of one pixel cannot be flipped, turned or cropped");
    if (moves.crops && !hc_input_type_of(input)->format->open_array)
        return hc_fail_at(object, "randomCrop",
                          "randomCrop needs files that state their samples' "
                          "sizes: .npy, .npz, HDF5 or NIfTI");
    for (int a = 0; a < HC_AXES; a++)
        if (moves.turned_axes >> a & 1 && shape.extent[a] == 1)
            return hc_fail_at(object, "turnAxes",
                              "turnAxes would turn samples out of the layer, which has one pixel "
                              "along %c; leave that axis out",
                              "zyx"[a]);
    for (int a = 0; a < HC_AXES && !moves.crops; a++)
        for (int b = 0; b < a; b++)
            if (moves.turned_axes >> a & moves.turned_axes >> b & 1 &&
                shape.extent[a] != shape.extent[b])
                return hc_fail_at(object, "turnAxes",
                                  "turnAxes needs randomCrop or equal sides, but "
                                  "the layer has %d pixels along %c and %d along %c",
                                  shape.extent[a], "zyx"[a], shape.extent[b], "zyx"[b]);
    if (augmentation->pad_value != 0 && !moves.crops)
        return hc_fail_at(object, "padValue", "padValue needs randomCrop");
    input->selection.takes_any_size = moves.crops;
    augmentation->noise_salt = hc_crc(0, object->name, strlen(object->name));
    self->leader->needs_seed |= self->shuffles || hc_has_moves(moves) || augmentation->noise > 0;
    return true;
}

static bool follow(hc_sample_layer *self, hc_layer *named) {
    hc_input_layer *input = &self->input;
    hc_object *object = &input->layer.object;
    const hc_sample_layer *other = hc_as_sample_layer(named);
    const char *name = named->object.name;
    if (!other)
        return hc_fail_at(object, "sameSamplesAs",
                          "sameSamplesAs = \"%s\" must name an NpyLayer or a TFRecordLayer, or a "
                          "layer of their kind: Hdf5Layer, NiftiLayer, CsvLayer",
                          name);
    if (named->object.resolution == HC_RESOLVING)
        return hc_fail_at(object, "sameSamplesAs",
                          "sameSamplesAs = \"%s\" leads back to this layer", name);
    if (!hc_resolve(&named->object))
        return false;
    if (hc_is_given(object, "displayPeriod") &&
        input->display_period != other->input.display_period)
        return hc_fail_at(object, "displayPeriod",
                          "displayPeriod is %d, but that of %s (sameSamplesAs) is %d",
                          input->display_period, name, other->input.display_period);
    if (self->shuffles && !other->shuffles)
        return hc_fail_at(object, "shuffle", "shuffle is set, but not for %s (sameSamplesAs)",
                          name);
    input->display_period = other->input.display_period;
    self->shuffles = other->shuffles;
    self->leader = other->leader;
    if (hc_input_type_of(input)->format->read_feature && named->object.type == object->type &&
        names_no_other_files(input, other->input.reader))
        input->reader = other->input.reader;
    input->followed = other->input.reader;
    take_paths(input, &other->input);
    return take_moves(self);
}

static bool resolve_holding_out(hc_sample_layer *self) {
    hc_object *object = &self->input.layer.object;
    const char **paths = self->input.paths;
    double share = self->leader->validation_share;
    if (self->validation_share > 0 && self->validation_share != share)
        return hc_fail_at(object, "validationShare",
                          "validationShare is that of %s (sameSamplesAs); set it there",
                          self->leader->input.layer.object.name);
    if (share == 0)
        return true;
    if (!hc_is_empty(paths[HC_VALIDATION_SET]) &&
        (!paths[HC_TRAINING_SET] || strcmp(paths[HC_VALIDATION_SET], paths[HC_TRAINING_SET]) != 0))
        return hc_fail_at(object, "validationPath",
                          "give validationPath or validationShare, not both");
    paths[HC_VALIDATION_SET] = paths[HC_TRAINING_SET];
    return !object->column->reads_shards ||
           hc_fail_at(object, "validationShare", "with --shards, give a validationPath instead");
}

bool hc_sample_layer_resolve(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    hc_input_layer *input = &self->input;
    self->leader = self;
    input->reader = input;
    if (self->same_samples_as && !follow(self, self->same_samples_as))
        return false;
    if (hc_is_empty(input->reader->paths[HC_TRAINING_SET]))
        return hc_fail_at(object, "inputPath", "inputPath is required");
    input->layer.period =
        input->display_period > 0 ? input->display_period * object->column->dt : (double)INFINITY;
    return resolve_holding_out(self) && resolve_augmentation(self) && hc_input_resolve(input);
}

bool hc_sample_layer_allocate(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    self->seed = object->column->seed;
    self->permuted_epoch = -1;
    hc_state position = {HC_STATE_NUMBERS, HC_STATE_OURS, &self->position, HC_INT64,
                         .count = sizeof self->position / sizeof(int64_t)};
    bool leads = self->leader == self;
    return hc_input_allocate(object) &&
           (!leads || self->input.layer.unchanging || hc_declare(object, "_Position", position)) &&
           (!leads || !self->needs_seed ||
            hc_declare_number(object, "_ShuffleSeed", HC_UINT32, &self->seed, HC_STATE_OURS));
}

// The run keeps its whole epochs, and the fraction of the present one.
int64_t hc_position_offset(hc_sample_layer *layer) {
    hc_sample_layer *self = layer->leader;
    const hc_column *column = self->input.layer.object.column;
    int64_t count = self->input.counts[HC_TRAINING_SET], period = self->input.display_period;
    int64_t old_count = self->position.count, old_period = self->position.period;
    if (old_count > 0 && old_period > 0 && (old_count != count || old_period != period)) {
        int64_t was = column->step / old_period * column->shape.nb + self->position.offset;
        int64_t is = was / old_count * count + was % old_count * count / old_count;
        self->position.offset = is - column->step / period * column->shape.nb;
    }
    self->position.count = count;
    self->position.period = period;
    return self->position.offset;
}

bool hc_sample_layer_restore(hc_object *object) {
    hc_position_offset((hc_sample_layer *)object);
    return hc_input_restore(object);
}

static bool check_same_count(const hc_sample_layer *self, hc_sample_set set) {
    const hc_input_layer *input = &self->input, *leader = &self->leader->input;
    return input->counts[set] == leader->counts[set] || input->counts[set] == 0 ||
           leader->counts[set] == 0 ||
           hc_fail_at(&input->layer.object, hc_path_param(set),
                      "%s has %lld samples, but %s (sameSamplesAs) has %lld", input->paths[set],
                      (long long)input->counts[set], leader->layer.object.name,
                      (long long)leader->counts[set]);
}

static bool allocate_permutation(hc_sample_layer *self) {
    hc_column *column = self->input.layer.object.column;
    bool needs_one = self->shuffles && hc_reads_here(&self->input);
    self->permutation = hc_pool_alloc(
        &column->pool, needs_one ? self->input.counts[HC_TRAINING_SET] : 0, sizeof(int));
    return hc_agree(column->grid.all, self->permutation != NULL);
}

// Collective. With a validationShare, both sets open the same samples and then divide them.
static bool open_sets(hc_sample_layer *reader) {
    hc_input_layer *input = &reader->input;
    double share = reader->leader->validation_share;
    if (share == 0)
        return hc_input_open(input);
    input->lent[HC_VALIDATION_SET] = input->lent[HC_TRAINING_SET];
    if (!hc_input_open(input))
        return false;
    int64_t count = input->counts[HC_TRAINING_SET];
    input->counts[HC_VALIDATION_SET] = hc_held_out_count(count, share);
    input->counts[HC_TRAINING_SET] -= input->counts[HC_VALIDATION_SET];
    return count > 1 ||
           hc_fail_at(&input->layer.object, "validationShare",
                      "%s has one sample, so none can be held out", input->paths[HC_TRAINING_SET]);
}

// Collective. A layer may stand before those that it depends on. Only `check` goes on after a
// failure, and the layers that share the samples then share that mistake.
static bool open_reader(hc_sample_layer *reader) {
    if (reader->is_open)
        return !reader->has_failed || hc_fail_after(&reader->input.layer.object);
    reader->is_open = true;
    hc_sample_layer *followed = (hc_sample_layer *)reader->input.followed;
    reader->has_failed = (followed && !open_reader(followed)) || !open_sets(reader) ||
                         !check_same_count(reader, HC_TRAINING_SET) ||
                         !check_same_count(reader, HC_VALIDATION_SET) ||
                         !allocate_permutation(reader);
    return !reader->has_failed;
}

bool hc_sample_layer_initialize(hc_object *object) {
    hc_input_layer *input = (hc_input_layer *)object;
    hc_sample_layer *reader = (hc_sample_layer *)input->reader;
    if (!open_reader(reader))
        return false;
    hc_check_pairing(input);
    if (!hc_check_partners(input))
        return false;
    // A checkpoint brings the activity, and the seed that the first batch depends on.
    reader->has_failed = !object->column->resuming && !hc_show_first_batch(input);
    return !reader->has_failed;
}

// Step 1 shows the batch of time 0 again.
static int64_t batch_at(const hc_input_layer *input, int64_t step) {
    return (step - 1) / input->display_period;
}

static uint32_t epoch_seed(uint32_t seed, int64_t epoch) {
    return (uint32_t)hc_mix_bits(((uint64_t)seed << 32) + (uint64_t)epoch);
}

// A shard is gone through like a data set of its own, by its own elements of the batch.
static int64_t sample_index(hc_sample_layer *self, hc_batch batch, int element, int64_t *epoch) {
    const hc_column *column = self->input.layer.object.column;
    int64_t count = self->input.counts[batch.set];
    if (batch.set == HC_VALIDATION_SET)
        return (batch.number * column->shape.nb + element) % count;
    hc_data_shard shard = hc_data_shard_of(column, count, element);
    int64_t first = batch.number * column->shape.nb + self->leader->position.offset;
    int64_t position = hc_max64(0, first) / shard.shards + element - shard.first_element;
    *epoch = position / shard.count;
    if (!self->shuffles)
        return shard.first + position % shard.count;
    if (*epoch != self->permuted_epoch)
        hc_permutation(self->permutation, (int)shard.count,
                       epoch_seed(self->leader->seed, *epoch * shard.shards + shard.index));
    self->permuted_epoch = *epoch;
    return shard.first + self->permutation[position % shard.count];
}

static void choose_samples(hc_input_layer *input, hc_batch batch, hc_request *requests) {
    hc_sample_layer *self = (hc_sample_layer *)input;
    for (int b = 0; b < input->window.shape.nb; b++) {
        int64_t epoch = 0, index = sample_index(self, batch, requests[b].element, &epoch);
        if (self->leader->validation_share > 0)
            index = hc_index_among_all(input->counts, batch.set, index);
        requests[b].index = index;
        requests[b].draw = hc_scramble(
            hc_scramble(hc_mix_bits(self->leader->seed), (uint64_t)epoch), (uint64_t)index);
    }
}

// All layers shuffle by the column's seed.
static uint64_t order_key(const hc_input_layer *input) {
    return ((const hc_sample_layer *)input)->shuffles;
}

const hc_input_policy hc_sample_policy = {"sample",
                                          "have one name the other in sameSamplesAs",
                                          .order_key = order_key,
                                          .may_prefetch_two_batches = true,
                                          .batch_at = batch_at,
                                          .choose_samples = choose_samples};
