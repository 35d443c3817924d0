// The PVP decoder gives any run of values that the encoder has written, without a column.
#include "tests/support/unit.h"

#include "base/error.h"
#include "io/pvp/reader.h"
#include "io/pvp/writer.h"

#include <stdlib.h>

// More values than the decoder converts at once, in patches that do not divide that number.
enum { PATCHES = 5000, PATCH = 15, SIZE = PATCHES * PATCH, FRAMES = 2 };

static const hc_shape kernels = {.nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = PATCHES};
static const hc_shape patch = {.nb = 1, .nz = 1, .ny = 1, .nx = 5, .nf = 3};
static float written[FRAMES][SIZE], found[SIZE];
static hc_writer writer;

// Whole numbers from 0 to 255, which compression keeps; every other one is 0.
static hc_path begin_file(void) {
    for (int frame = 0; frame < FRAMES; frame++)
        for (int i = 0; i < SIZE; i++)
            written[frame][i] = (float)(i % 2 * ((i / 2 + frame) % 256));
    char folder[] = "/tmp/hypercol-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    hc_path path = hc_path_join(folder, "frames.pvp");
    assert_true(hc_writer_create(&writer, path.text, false));
    return path;
}

static void assert_read_back(const char *path, int options) {
    static const int runs[][2] = {{0, SIZE}, {0, 1}, {14, 2}, {7, 70000}, {SIZE - 16, 16}};
    hc_pvp_reader reader;
    assert_true(hc_pvp_open(&reader, path, options));
    assert_int_equal(reader.shape.nb, FRAMES);
    assert_int_equal(reader.size, SIZE);
    for (int frame = FRAMES - 1; frame >= 0; frame--) {
        double time = -1;
        assert_true(hc_pvp_read_time(&reader, frame, &time) && time == 10 * frame);
        for (int i = 0; i < HC_COUNT(runs); i++) {
            assert_true(hc_pvp_read_values(&reader, frame, runs[i][0], runs[i][1], found));
            for (int at = 0; at < runs[i][1]; at++)
                assert_float_equal(found[at], written[frame][runs[i][0] + at], 1e-4);
        }
    }
    hc_pvp_close(&reader);
}

static void layers_are_read_in_any_run(void **state) {
    (void)state;
    hc_shape shape = {.nb = 1, .nz = 1, .ny = PATCHES, .nx = PATCH, .nf = 1};
    for (int sparse = 0; sparse <= 1; sparse++) {
        hc_path path = begin_file();
        hc_pvp_header header = hc_pvp_layer_header(shape, sparse, FRAMES);
        hc_write(&writer, &header, sizeof header);
        for (int i = 0; i < FRAMES; i++) {
            hc_pvp_frame frame = hc_pvp_begin_frame(&writer, 10 * i, sparse);
            hc_pvp_append(&frame, written[i], 100);
            hc_pvp_append(&frame, written[i] + 100, SIZE - 100);
            hc_pvp_end_frame(&frame);
        }
        assert_true(hc_writer_close(&writer));
        assert_read_back(path.text, HC_PVP_LAYERS);
        assert_true(hc_remove_tree(hc_path_parent(path.text).text));
    }
}

static void weights_may_change_compression_and_be_growing(void **state) {
    (void)state;
    hc_path path = begin_file();
    for (int i = 0; i < FRAMES; i++) {
        hc_pvp_weight_header header = hc_pvp_weight_header_for(kernels, patch, 1, 10 * i, i == 0);
        hc_pvp_widen_extremes(&header, written[i], SIZE);
        hc_write(&writer, &header, sizeof header);
        for (int at = 0; at < SIZE; at += PATCH)
            hc_pvp_write_patch(&writer, &header, written[i] + at);
    }
    hc_write(&writer, "the next frame", 14);
    assert_true(hc_writer_close(&writer));
    assert_read_back(path.text, HC_PVP_WEIGHTS | HC_PVP_GROWING);
    hc_pvp_reader reader;
    assert_false(hc_pvp_open(&reader, path.text, HC_PVP_WEIGHTS));
    assert_non_null(strstr(hc_error_message(), "it ends within frame 2"));
    hc_error_clear();
    hc_pvp_close(&reader);
    assert_true(hc_remove_tree(hc_path_parent(path.text).text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_are_read_in_any_run),
        cmocka_unit_test(weights_may_change_compression_and_be_growing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
