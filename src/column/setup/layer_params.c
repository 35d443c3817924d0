// The parameters that layer types share.
#include "column/interface/layer.h"

#include "base/limits.h"

const hc_param hc_layer_size_params[] = {
    HC_INCLUDE(hc_initial_state_params),
    {"broadcastFlag", HC_FIELD(hc_layer, domain.replicated),
     .help = "the layer is 1 x 1 x nf, whatever the column's size"},
    {"nxScale", HC_FIELD(hc_layer, scale_x), .number = 1, HC_ABOVE(0),
     .when = {"broadcastFlag", HC_UNSET}, .help = "width relative to the column"},
    {"nyScale", HC_FIELD(hc_layer, scale_y), .number = 1, HC_ABOVE(0),
     .when = {"broadcastFlag", HC_UNSET}, .help = "height relative to the column"},
    {"nzScale", HC_FIELD(hc_layer, scale_z), .number = 1, .flags = HC_PRINTED_IF_GIVEN, HC_ABOVE(0),
     .when = {"broadcastFlag", HC_UNSET}, .help = "depth relative to the column"},
    {"nf", HC_FIELD(hc_layer, domain.shape.nf), .number = 1, HC_BETWEEN(1, HC_LONGEST_SIDE),
     .help = "features"},
    HC_END,
};

const hc_param hc_layer_phase_params[] = {
    {"phase", HC_FIELD(hc_layer, phase), HC_BETWEEN(0, HC_MOST_PHASES),
     .help = "layers update in rising order of phase"},
    {"mirrorBCflag", HC_FIELD(hc_layer, mirror), .help = "mirror the layer into its border"},
    {"periodicBCflag", HC_FIELD(hc_layer, periodic), .flags = HC_PRINTED_IF_GIVEN,
     .help = "the border continues the layer from its opposite edge"},
    HC_END,
};

const hc_param hc_layer_shape_params[] = {
    HC_INCLUDE(hc_layer_size_params),
    HC_INCLUDE(hc_layer_phase_params),
    {"valueBC", HC_FIELD(hc_layer, border_value), .when = {"mirrorBCflag", HC_UNSET},
     .help = "the value in the border"},
    HC_END,
};

static const hc_choice trigger_behaviors[] = {{"updateOnlyOnTrigger", HC_UPDATE_ON_TRIGGER},
                                              {"resetStateOnTrigger", HC_RESET_ON_TRIGGER},
                                              {"ignore", HC_IGNORE_TRIGGER},
                                              {NULL, 0}};

const hc_param hc_layer_trigger_params[] = {
    {"triggerLayerName", HC_FIELD(hc_layer, trigger.layer),
     .help = "the layer whose updates fire the trigger"},
    {"triggerOffset", HC_FIELD(hc_layer, trigger.offset), .when = {"triggerLayerName", HC_SET},
     .help = "how much earlier the trigger fires"},
    {"triggerBehavior", HC_FIELD(hc_layer, trigger_behavior), .choices = trigger_behaviors,
     .text = "updateOnlyOnTrigger", .when = {"triggerLayerName", HC_SET},
     .help = "what the trigger does"},
    {"triggerResetLayerName", HC_FIELD(hc_layer, reset_source),
     .flags = HC_REQUIRED | HC_MAY_BE_NULL,
     .when = {"triggerBehavior", HC_EQUAL_TO, "resetStateOnTrigger"},
     .help = "the layer that V is reset from; NULL for the trigger layer"},
    HC_END,
};

const hc_param hc_layer_init_params[] = {
    {"InitVType", HC_FIELD(hc_layer, init_v), .family = HC_INIT_V, .text = "ConstantV",
     .help = "how V starts"},
    HC_END,
};

const hc_param hc_layer_channel_params[] = {
    {"channelIndices", HC_FIELD(hc_layer, channel_indices), HC_BETWEEN(-INFINITY, HC_CHANNELS - 1),
     .help = "channels whose coefficient in the summed input is replaced"},
    {"channelCoefficients", HC_FIELD(hc_layer, channel_coefficients),
     .help = "their coefficients, in place of 1, -1, 0, 0, 0"},
    HC_END,
};

const hc_param hc_layer_gpu_params[] = {
    {"updateGpu", HC_FIELD(hc_object, wants_gpu), .help = "accepted; the layer runs on the CPU"},
    HC_END,
};

const hc_param hc_layer_file_params[] = {
    {"sparseLayer", HC_FIELD(hc_layer, sparse),
     .help = "most values are zero: write a sparse file, and deliver only the others"},
    HC_INCLUDE_AT(hc_layer, output, hc_output_time_params),
    HC_END,
};

const hc_param hc_layer_output_params[] = {
    HC_INCLUDE(hc_layer_gpu_params),
    HC_INCLUDE(hc_layer_file_params),
    HC_END,
};

const hc_param hc_layer_original_params[] = {
    {"originalLayerName", HC_FIELD(hc_layer, original), .flags = HC_REQUIRED,
     .help = "the layer that it follows"},
    HC_END,
};

const hc_param hc_layer_head_params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    HC_INCLUDE(hc_layer_trigger_params),
    HC_END,
};

const hc_param hc_layer_tail_params[] = {
    HC_INCLUDE(hc_layer_channel_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_param hc_layer_init_and_tail_params[] = {
    HC_INCLUDE(hc_layer_init_params),
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

const hc_param hc_follower_tail_params[] = {
    HC_INCLUDE(hc_layer_output_params),
    HC_INCLUDE(hc_layer_original_params),
    HC_END,
};
