// A trainer learns the parameters of a layer as it does those of a connection.
#include "tests/support/unit.h"

#include "io/weights/parameter.h"
#include "library/types.h"
#include "params/build.h"
#include "train/loss.h"

// A layer of one pixel whose activity is its input times a learned gain for each feature.
typedef struct {
    hc_layer layer;
    hc_parameter gain;
} gain_layer;

static const float *gains(const hc_layer *layer) {
    return hc_weights_read(&((const gain_layer *)layer)->gain.values, 0);
}

static bool resolve(hc_object *object) {
    gain_layer *self = (gain_layer *)object;
    self->gain = hc_feature_parameter(self->layer.domain.shape.nf);
    return hc_add_parameter(object, &self->gain, "_gain", false);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    for (int64_t f = 0; f < row->count; f++)
        row->activity[f] = gains(layer)[f] * row->potential[f];
}

static void backpropagate(const hc_layer *layer, const hc_row *row, float *gradient) {
    float *sums = hc_gradient_of(&((gain_layer *)layer)->gain);
    for (int64_t f = 0; f < row->count; f++) {
        sums[f] = gradient[f] * row->potential[f];
        gradient[f] *= gains(layer)[f];
    }
}

static const hc_param params[] = {HC_INCLUDE(hc_layer_shape_params),
                                  HC_INCLUDE(hc_layer_init_params), HC_END};

static const hc_layer_type gain_type = {
    .type = {"GainLayer", HC_LAYER, "", sizeof(gain_layer), params, resolve,
             hc_allocate_parameters},
    .activate = activate,
    .backpropagate = backpropagate,
};

static const char text[] =
    "HyPerCol \"column\" = { nx = 1; ny = 1; stopTime = 9; randomSeed = 12345678; };"
    "ConstantLayer \"In\" = { nf = 2; valueV = 2; };"
    "ConstantLayer \"Goal\" = { nf = 2; valueV = 6; };"
    "GainLayer \"Out\" = { nf = 2; phase = 1; };"
    "IdentConn \"InToOut\" = { channelCode = 0; };"
    "BackpropTrainer \"T\" = { outputLayerName = \"Out\"; targetLayerName = \"Goal\";"
    "    learningRate = 0.125; logFile = NULL; };";

static bool is_state(const hc_column *column, const char *name) {
    HC_EACH (const hc_state, state, column->states)
        if (strcmp(state->name, name) == 0)
            return true;
    return false;
}

static void a_gain_halves_its_distance_from_the_optimum_with_each_step(void **state) {
    (void)state;
    const hc_type *types[256] = {&gain_type.type};
    for (int i = 0; hc_built_in_types()[i]; i++)
        types[i + 1] = hc_built_in_types()[i];
    hc_options options = {.params_file = "gain.params"};
    int runs;
    hc_column *column = hc_build_column(
        (hc_column_spec){.text = text, .options = &options, .registry = types}, &runs);
    assert_non_null(column);
    hc_place one = HC_ONE_PART;
    column->grid = hc_grid_create(hc_comm_serial(), one, one);
    assert_true(hc_column_allocate(column, 1) && hc_column_initialize(column) &&
                hc_column_prepare(column));
    assert_true(is_state(column, "Out_gain") && is_state(column, "Out_gain_velocity"));
    const hc_layer *out = (hc_layer *)hc_column_find(column, "Out", HC_LAYER);
    for (int step = 1; step <= 3; step++) {
        assert_true(hc_column_advance(column, 1));
        float expected = 3 - 3.F / (float)(1 << step);
        assert_true(gains(out)[0] == expected && gains(out)[1] == expected);
    }
    hc_column_free(column);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gain_halves_its_distance_from_the_optimum_with_each_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
