// Data sources as a subcommand uses them: chosen by the path, and read without a column.
#include "tests/support/unit.h"

#include "io/npy.h"
#include "io/source/formats.h"

static char folder[] = "/tmp/hypercol-test-XXXXXX";

static void write_text(const char *path, const char *text) {
    assert_true(hc_file_write_all(path, text, strlen(text)));
}

static hc_source open_by_path(const char *path, const hc_selection *selection) {
    hc_source source;
    const hc_format *format = hc_format_of(path);
    assert_non_null(format);
    assert_true(hc_source_list(&source, format, path, selection) &&
                hc_source_open(&source, selection));
    return source;
}

static void the_path_chooses_the_format(void **state) {
    (void)state;
    write_text("records.TXT", "a.tfrecord\n");
    write_text("frames.txt", "// a comment\na.pvp\n");
    write_text("notes.txt", "nothing to read\n");
    assert_ptr_equal(hc_format_of("a.NPY"), &hc_npy_format);
    assert_ptr_equal(hc_format_of("a.pvp"), &hc_pvp_format);
    assert_ptr_equal(hc_format_of("a.Jpeg"), &hc_picture_format);
    assert_ptr_equal(hc_format_of("records.TXT"), &hc_tfrecord_format);
    assert_ptr_equal(hc_format_of("frames.txt"), &hc_pvp_list_format);
    assert_null(hc_format_of("notes.txt"));
    assert_non_null(strstr(hc_error_message(), "notes.txt"));
    hc_error_clear();
}

static void pictures_have_their_own_names_and_sizes(void **state) {
    (void)state;
    assert_true(hc_folder_create("photos"));
    write_text("photos/b.PGM", "P5 1 3 255 \xff\x33\xff");
    write_text("photos/a.pgm", "P5 2 1 255 ab");
    hc_selection grey = {.shape.nf = 1};
    hc_source source = open_by_path("photos", &grey);
    hc_sample sample = {0};
    assert_int_equal(source.count, 2);
    assert_string_equal(hc_sample_name(&source, 1), "photos/b.PGM");
    assert_true(hc_source_read(&source, 0, &grey, &sample));
    assert_string_equal(hc_format_shape(sample.shape).text, "2 x 1 x 1");
    assert_true(hc_source_read(&source, 1, &grey, &sample));
    assert_string_equal(hc_format_shape(sample.shape).text, "1 x 3 x 1");
    float values[2];
    hc_sample_values(&sample, (hc_point){.y = 1}, (hc_shape){.nz = 1, .ny = 2, .nx = 1, .nf = 1},
                     values);
    assert_true(values[0] == 0.2F && values[1] == 1);
    hc_sample_free(&sample);
    hc_source_close(&source);
}

static void any_box_of_an_array_is_read_alone(void **state) {
    (void)state;
    enum { N = 2, NZ = 3, NY = 4, NX = 5, NF = 2 };
    float stored[N][NZ][NY][NX][NF], values[NZ * NY * NX * NF];
    for (int i = 0; i < N * NZ * NY * NX * NF; i++)
        memcpy((char *)stored + i * sizeof(float), &(float){(float)i}, sizeof(float));
    assert_true(hc_npy_save("x.npy", (hc_npy_shape){5, {N, NZ, NY, NX, NF}}, (float *)stored));
    hc_selection box = {.shape.nf = NF, .part.nf = NF};
    hc_source source = open_by_path("x.npy", &box);
    assert_int_equal(source.count, N);
    hc_sample sample = {0};
    hc_taus random = hc_taus_seeded(1);
    for (int trial = 0; trial < 200; trial++) {
        for (int a = 0; a < HC_AXES; a++) {
            int size = (int[]){NZ, NY, NX}[a];
            box.part_origin.at[a] = random_int(&random, 0, size - 1);
            box.part.extent[a] = random_int(&random, 1, size - box.part_origin.at[a]);
        }
        hc_point at = box.part_origin;
        assert_true(hc_source_read(&source, trial % N, &box, &sample));
        assert_int_equal(sample.numbers.count, box.part.nz * box.part.ny * box.part.nx * NF);
        hc_sample_values(&sample, at, box.part, values);
        int64_t length = (int64_t)box.part.nx * NF;
        for (int row = 0; row < box.part.nz * box.part.ny; row++)
            assert_memory_equal(
                values + row * length,
                stored[trial % N][at.z + row / box.part.ny][at.y + row % box.part.ny][at.x],
                (size_t)length * sizeof(float));
    }
    hc_sample_free(&sample);
    hc_source_close(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_chooses_the_format),
        cmocka_unit_test(pictures_have_their_own_names_and_sizes),
        cmocka_unit_test(any_box_of_an_array_is_read_alone),
    };
    if (!mkdtemp(folder) || !hc_folder_enter(folder))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return !hc_remove_tree(folder) || failed;
}
