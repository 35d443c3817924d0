// ANNSquaredLayer, PtwiseProductLayer and PtwiseQuotientLayer, whose V is no sum of channels.
#include "column/interface/conn.h"
#include "layers/transfer.h"

typedef struct {
    hc_transfer_layer base;
    hc_array indices, coefficients;
} arithmetic_layer;

static const hc_param closing_params[] = {
    {"channelIndices", HC_FIELD(arithmetic_layer, indices), .flags = HC_UNPRINTED,
     .help = "ignored, with a warning"},
    {"channelCoefficients", HC_FIELD(arithmetic_layer, coefficients), .flags = HC_UNPRINTED,
     .help = "ignored, with a warning"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

static const hc_param params_with_transfer[] = {
    HC_INCLUDE(hc_transfer_layer_params),
    HC_INCLUDE(closing_params),
    HC_END,
};

static const hc_param quotient_params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_layer_init_params),
    HC_INCLUDE(closing_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    for (const hc_param *param = closing_params; param->name; param++)
        if (hc_is_given(object, param->name))
            hc_warn_at(object, param->name, "%s is ignored: a %s does not sum its channels",
                       param->name, object->type->keyword);
    return true;
}

static bool resolve_with_transfer(hc_object *object) {
    return resolve(object) && hc_transfer_resolve(object);
}

static bool check_second_operand(hc_layer *layer) {
    HC_EACH (const hc_conn, conn, layer->inputs)
        if (conn->channel == 1)
            return true;
    return hc_fail_at(&layer->object, NULL,
                      "a %s needs a connection into it with channelCode = 1, but has none",
                      layer->object.type->keyword);
}

static void square(const hc_layer *layer, const hc_row *row) {
    (void)layer;
    for (int64_t i = 0; i < row->count; i++)
        row->potential[i] = row->channel[0][i] * row->channel[0][i];
}

const hc_layer_type hc_ann_squared_layer = {
    .type = {"ANNSquaredLayer", HC_LAYER, "An ANNLayer whose V is the square of channel 0.",
             sizeof(arithmetic_layer), params_with_transfer, .resolve = resolve_with_transfer},
    .separate_channels = 1,
    .integrate = square,
    .activate = hc_transfer_activate,
};

static void multiply(const hc_layer *layer, const hc_row *row) {
    (void)layer;
    for (int64_t i = 0; i < row->count; i++)
        row->potential[i] = row->channel[0][i] * row->channel[1][i];
}

const hc_layer_type hc_product_layer = {
    .type = {"PtwiseProductLayer", HC_LAYER, "An ANNLayer whose V is channel 0 times channel 1.",
             sizeof(arithmetic_layer), params_with_transfer, .resolve = resolve_with_transfer},
    .separate_channels = 2,
    .check = check_second_operand,
    .integrate = multiply,
    .activate = hc_transfer_activate,
};

static void divide(const hc_layer *layer, const hc_row *row) {
    (void)layer;
    for (int64_t i = 0; i < row->count; i++)
        row->potential[i] = row->channel[0][i] / row->channel[1][i];
}

const hc_layer_type hc_quotient_layer = {
    .type = {"PtwiseQuotientLayer", HC_LAYER,
             "V and the activity are channel 0 divided by channel 1, even if that is zero.",
             sizeof(arithmetic_layer), quotient_params, .resolve = resolve},
    .separate_channels = 2,
    .check = check_second_operand,
    .integrate = divide,
};
