// The formats that are read through a data source.
#include "tests/fuzz/fuzz.h"

#include "io/arrays/nifti.h"
#include "io/source/arrays.h"
#include "io/source/formats.h"

enum { MOST_SAMPLES = 3, MOST_VALUES = 1 << 16 };

// From the last sample on, so that a compressed file is read backwards too.
static void read_source(const hc_format *format, const char *path, hc_selection selection) {
    hc_source source;
    hc_sample sample = {0};
    bool ok =
        hc_source_list(&source, format, path, &selection) && hc_source_open(&source, &selection);
    for (int64_t i = ok ? hc_min64(source.count, MOST_SAMPLES) - 1 : -1; ok && i >= 0; i--) {
        hc_shape shape = selection.shape;
        ok = !format->open_array || hc_arrays_shape(&source, i, &selection, &shape);
        if (ok && hc_element_size(shape) <= MOST_VALUES)
            ok = hc_source_read(&source, i, &selection, &sample) && hc_sample_floats(&sample);
    }
    fuzz_check(ok);
    hc_sample_free(&sample);
    hc_source_close(&source);
}

void fuzz_npz(fuzz_input input) {
    const char *path = fuzz_save("in.npz", input);
    read_source(&hc_npy_format, path, (hc_selection){.shape.nf = 1});
    read_source(&hc_npy_format, path,
                (hc_selection){.shape.nf = 3, .channels_first = true, .key = "x"});
}

void fuzz_nifti(fuzz_input input) {
    const char *path = fuzz_save("in.nii", input);
    read_source(&hc_nifti_format, path, (hc_selection){.shape.nf = 1});
    read_source(&hc_nifti_format, path, (hc_selection){.shape.nf = 2});
    HC_SCOPED(hc_buffer) header = {0};
    fuzz_check(hc_nifti_header_for((hc_shape){1, .extent = {2, 2, 3}, 1}, HC_U8, path, &header));
}

void fuzz_csv(fuzz_input input) {
    const char *path = fuzz_save("in.csv", input);
    const hc_source scans = {&hc_npy_format, .files = {(void *[]){"a.npy", "d/b.npy", NULL}, 2},
                             .per_file = 1};
    const hc_csv_selection tables[] = {
        {0}, {"x, y", .class_names = "a, b"}, {"x, y", "file", .has_decimal_comma = true}};
    for (int i = 0; i < HC_COUNT(tables); i++)
        read_source(&hc_csv_format, path,
                    (hc_selection){.shape.nf = 2, .table = tables[i], .partner = &scans});
}
