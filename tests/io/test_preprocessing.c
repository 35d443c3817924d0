// Preprocessing can be undone, and takes no notice of what a mask hides.
#include "tests/support/unit.h"

#include "io/source/preprocessing.h"

static void known_values_come_back_whatever_the_others_are(void **state) {
    (void)state;
    hc_removed removed = {0};
    for (uint32_t trial = 0; trial < 200; trial++) {
        hc_taus random = hc_taus_seeded(trial);
        hc_preprocessing steps = {trial & 1, trial & 2, trial & 4, trial & 8 ? 1.5F : 0};
        hc_shape shape = {.nb = 1, .nf = random_int(&random, 1, 3)};
        for (int axis = 0; axis < HC_AXES; axis++)
            shape.extent[axis] = random_int(&random, 1, 6);
        hc_shape mask_shape = shape;
        mask_shape.nf = trial & 16 ? 1 : shape.nf;
        int64_t size = hc_element_size(shape), per_mask = shape.nf / mask_shape.nf;
        float *original = random_values(&random, size, 1);
        float *known = random_values(&random, size, 0.6F);
        hc_tensor mask = hc_sample_tensor(known, mask_shape);
        hc_tensor whole = hc_sample_tensor(copy_values(original, size), shape);
        hc_tensor holed = hc_sample_tensor(copy_values(original, size), shape);
        for (int64_t i = 0; i < size; i++)
            holed.origin[i] = known[i / per_mask] != 0 ? original[i] : NAN;

        assert_true(hc_preprocess(&steps, &whole, &mask, &removed));
        assert_true(hc_preprocess(&steps, &holed, &mask, &removed));
        assert_memory_equal(whole.origin, holed.origin, (size_t)size * sizeof(float));
        hc_undo_preprocessing(&removed, &holed);
        for (int64_t i = 0; i < size; i++)
            assert_true(known[i / per_mask] != 0 ? fabsf(holed.origin[i] - original[i]) < 1e-6F
                                                 : fabsf(holed.origin[i]) <= 2);
        free(original);
        free(known);
        free(whole.origin);
        free(holed.origin);
    }
    hc_removed_free(&removed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_come_back_whatever_the_others_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
