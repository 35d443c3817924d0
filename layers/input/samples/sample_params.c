// The parameters of a sample layer, and what it takes from the layer that sameSamplesAs names.
#include "base/text.h"
#include "io/crc.h"
#include "layers/input/samples/sample_layer.h"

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
    *moves = hc_has_pixels(own) ? leader->augmentation.moves : (hc_moves){0};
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
    if (hc_has_moves(moves) && !hc_has_pixels(shape))
        return hc_fail_at(object, NULL,
                          "a layer of one pixel cannot be flipped, turned or cropped");
    if (moves.crops && !hc_input_type_of(input)->format->open_array)
        return hc_fail_at(
            object, "randomCrop",
            "randomCrop needs files that state their samples' sizes: .npy, .npz, HDF5 or NIfTI");
    for (int a = 0; a < HC_AXES; a++)
        if (moves.turned_axes >> a & 1 && shape.extent[a] == 1)
            return hc_fail_at(object, "turnAxes",
                              "turnAxes would turn samples out of the layer, which has one pixel "
                              "along %c; leave that axis out",
                              hc_axis_letter(a));
    for (int a = 0; a < HC_AXES && !moves.crops; a++)
        for (int b = 0; b < a; b++)
            if (moves.turned_axes >> a & moves.turned_axes >> b & 1 &&
                shape.extent[a] != shape.extent[b])
                return hc_fail_at(object, "turnAxes",
                                  "turnAxes needs randomCrop or equal sides, but the layer has %d "
                                  "pixels along %c and %d along %c",
                                  shape.extent[a], hc_axis_letter(a), shape.extent[b],
                                  hc_axis_letter(b));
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
