// The checksum of TFRecord files, and .npy files that are written and read back.
#include "tests/support/unit.h"

#include "base/error.h"
#include "io/npy.h"
#include "io/tfrecord/checksum.h"

#include <stdlib.h>
#include <string.h>

static void both_checksums_agree_at_any_length_and_alignment(void **state) {
    (void)state;
    assert_int_equal(hc_crc32c_portable("123456789", 9), 0xE3069283U);
    unsigned char bytes[64];
    for (int i = 0; i < HC_COUNT(bytes); i++)
        bytes[i] = (unsigned char)(i * 167 + 13);
    for (size_t first = 0; first < 8; first++)
        for (size_t size = 0; first + size <= sizeof bytes; size++)
            assert_int_equal(hc_crc32c(bytes + first, size),
                             hc_crc32c_portable(bytes + first, size));
}

static void a_saved_array_loads_only_with_its_shape(void **state) {
    (void)state;
    char folder[] = "/tmp/hypercol-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    hc_path path = hc_path_join(folder, "a.npy");
    const float saved[6] = {1, -2, 3.5F, 4, 5, 6};
    float loaded[6] = {0};
    assert_true(hc_npy_save(path.text, (hc_npy_shape){1, {6}}, saved));
    assert_true(hc_npy_load(hc_comm_serial(), path.text, (hc_npy_shape){1, {6}}, loaded));
    assert_memory_equal(loaded, saved, sizeof saved);
    assert_false(hc_npy_load(hc_comm_serial(), path.text, (hc_npy_shape){2, {2, 3}}, loaded));
    assert_non_null(strstr(hc_error_message(), "a.npy has the shape (6,), but (2, 3) is needed"));
    hc_error_clear();
    assert_true(hc_remove_tree(folder));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_checksums_agree_at_any_length_and_alignment),
        cmocka_unit_test(a_saved_array_loads_only_with_its_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
