// What the writer of results writes is read back. tests/app/test_encode_arrays.py has h5py and
// nibabel open such files.
#include "tests/support/unit.h"

#include "io/arrays/array_writer.h"
#include "io/source/formats.h"

static char folder[] = "/tmp/hypercol-test-XXXXXX";

enum { VALUES = 2 * 3 * 4 * 5 };

static void write_and_read(const char *path, hc_array_plan plan) {
    float values[VALUES + 1];
    for (int i = 0; i <= VALUES; i++)
        values[i] = (float)(2 * i);
    hc_array_writer writer = {0};
    int64_t count = hc_max64(1, plan.count);
    assert_true(hc_array_writer_create(&writer, path, plan));
    for (int i = 0; i < count; i++)
        assert_true(hc_array_writer_append(&writer, values + i, NULL));
    assert_true(hc_array_writer_close(&writer));

    hc_selection selection = {plan.sample, .channels_first = plan.channels_first};
    hc_source source;
    hc_sample sample = {0};
    assert_true(hc_source_list(&source, hc_format_of(path), path, &selection) &&
                hc_source_open(&source, &selection));
    assert_int_equal(source.count, count);
    for (int i = 0; i < count; i++) {
        assert_true(hc_source_read(&source, i, &selection, &sample));
        assert_int_equal(sample.numbers.type, plan.type);
        assert_memory_equal(hc_sample_floats(&sample), values + i,
                            (size_t)hc_element_size(plan.sample) * sizeof(float));
    }
    hc_sample_free(&sample);
    hc_source_close(&source);
}

static void every_kind_type_and_order(void **state) {
    (void)state;
    const char *const paths[] = {"a.npy", "a.h5", "a.nii", "a.nii.gz"};
    const hc_data_type types[] = {HC_F32, HC_U8, HC_I32};
    const hc_shape shapes[] = {
        {1, .extent = {2, 3, 4}, 5}, {1, .extent = {1, 3, 4}, 1}, {1, .extent = {1, 1, 1}, 1}};
    for (int p = 0; p < HC_COUNT(paths); p++)
        for (int t = 0; t < HC_COUNT(types); t++)
            for (int s = 0; s < HC_COUNT(shapes); s++)
                for (int count = 0; count <= (hc_array_kind_of(paths[p]) == HC_NIFTI_ARRAY ? 1 : 2);
                     count++)
                    write_and_read(paths[p],
                                   (hc_array_plan){shapes[s], count, types[t], (count + t) % 2});
}

static void a_missing_sample_is_an_error(void **state) {
    (void)state;
    hc_array_writer writer = {0};
    assert_true(hc_array_writer_create(&writer, "b.npy",
                                       (hc_array_plan){{1, .extent = {1, 1, 1}, 1}, 2, HC_F32}));
    assert_true(hc_array_writer_append(&writer, (float[]){1}, NULL));
    assert_false(hc_array_writer_close(&writer));
    assert_string_equal(hc_error_take().text, "1 of 2 samples were written");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_type_and_order),
        cmocka_unit_test(a_missing_sample_is_an_error),
    };
    if (!mkdtemp(folder) || !hc_folder_enter(folder))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return !hc_remove_tree(folder) || failed;
}
