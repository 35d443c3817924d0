// A trainer's view of a sample layer: validation batches between training steps.
#include "tests/support/unit.h"

#include "io/npy.h"
#include "layers/input/input.h"
#include "library/types.h"
#include "params/build.h"

static const char params[] =
    "HyPerCol \"column\" = { nx = 1; ny = 1; nbatch = 2; stopTime = 9; randomSeed = 12345678; };"
    "NpyLayer \"x\" = { broadcastFlag = true; shuffle = true;"
    "                   inputPath = \"train.npy\"; validationPath = \"validation.npy\"; };"
    "NpyLayer \"twin\" = { broadcastFlag = true; inputPath = \"train.npy\"; sameSamplesAs = \"x\"; "
    "};";

static hc_column *start_column(void) {
    assert_true(hc_npy_save("train.npy", (hc_npy_shape){2, {5, 1}}, (float[]){0, 1, 2, 3, 4}));
    assert_true(hc_npy_save("validation.npy", (hc_npy_shape){2, {3, 1}}, (float[]){10, 11, 12}));
    hc_options options = {.params_file = "validation.params"};
    int runs;
    hc_column *column = hc_build_column(
        (hc_column_spec){.text = params, .options = &options, .registry = hc_built_in_types()},
        &runs);
    assert_non_null(column);
    hc_place one = HC_ONE_PART;
    column->grid = hc_grid_create(hc_comm_serial(), one, one);
    assert_true(hc_column_allocate(column, 1) && hc_column_initialize(column) &&
                hc_column_prepare(column));
    return column;
}

static float shown(const hc_layer *layer, int element) {
    const hc_tensor *activity = hc_published(layer, 0);
    return hc_tensor_read(activity)[hc_tensor_offset(activity, element, 0, 0, 0)];
}

static void validation_is_in_order_and_leaves_training_as_it_is(void **state) {
    (void)state;
    char folder[] = "/tmp/hypercol-test-XXXXXX";
    assert_true(mkdtemp(folder) && hc_folder_enter(folder));
    hc_column *column = start_column();
    hc_layer *x = column->layers.items[0], *twin = column->layers.items[1];
    assert_int_equal(hc_sample_count(x, HC_TRAINING_SET), 5);
    assert_int_equal(hc_sample_count(x, HC_VALIDATION_SET), 3);
    assert_int_equal(hc_sample_count(twin, HC_VALIDATION_SET), 0);
    for (int step = 0; step < 9; step++) {
        assert_true(hc_column_step(column));
        assert_true(shown(x, 0) == shown(twin, 0) && shown(x, 1) == shown(twin, 1));
        for (int first = 0; first < 4; first += 2) {
            assert_true(hc_show_validation(x, first, hc_history_newest(&x->history)));
            assert_true(shown(x, 0) == 10 + first && shown(x, 1) == 10 + (first + 1) % 3);
        }
    }
    hc_column_free(column);
    assert_true(hc_remove_tree(folder));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validation_is_in_order_and_leaves_training_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
