// Builds a column from params, and where it is small runs one step of it, output and all.
#include "tests/fuzz/fuzz.h"

#include "app/measure.h"
#include "base/file.h"
#include "base/host.h"
#include "base/text.h"
#include "io/pvp/header.h"
#include "library/driver/driver.h"
#include "library/types.h"

#include <fcntl.h>
#include <string.h>

enum { SMALL_COLUMN_BYTES = 4 << 20, SIDE = 8, FEATURES = 3 };

static int (*open_confined)(const char *path, int flags);

static fuzz_input text_of(const char *text) {
    return (fuzz_input){text, strlen(text)};
}

static const char *stand_in_layer(void) {
    struct {
        hc_pvp_header header;
        double time;
        float values[SIDE * SIDE * FEATURES];
    } file = {hc_pvp_layer_header(
        (hc_shape){.nb = 1, .nz = 1, .ny = SIDE, .nx = SIDE, .nf = FEATURES}, false, 1)};
    for (int i = 0; i < HC_COUNT(file.values); i++)
        file.values[i] = (float)(i % 3);
    return fuzz_save("stand-in.pvp", (fuzz_input){(const char *)&file, sizeof file});
}

// Most params name input files, and would otherwise end there.
static int open_with_stand_ins(const char *path, int flags) {
    int descriptor = open_confined(path, flags);
    if (descriptor >= 0 || flags != O_RDONLY)
        return descriptor;
    return open_confined(hc_ends_with(path, ".pvp") ? stand_in_layer()
                         : hc_ends_with(path, ".txt")
                             ? fuzz_save("stand-in.txt", text_of("a.png\nb.png\nc.png\nd.png\n"))
                             : fuzz_save("stand-in.pgm", text_of("P5 3 2 255 abcdef")),
                         flags);
}

static bool step_once(hc_column *column, const hc_options *options) {
    hc_launch launch = {.options = *options, .files = {"", "", ""}, .threads = 1};
    hc_driver driver = {column, &launch};
    column->stop_time = fmin(column->stop_time, column->dt);
    open_confined = hc_system.open;
    hc_system.open = open_with_stand_ins;
    return hc_driver_close(&driver,
                           hc_driver_open(&driver) && hc_driver_advance(&driver, INT64_MAX));
}

static bool step_if_small(hc_column *column, hc_column_spec spec) {
    hc_layout alone = {HC_ONE_PART, HC_ONE_PART};
    int64_t bytes;
    column->grid = hc_grid_for_dry_run(alone.size, alone.cell, 0);
    if (hc_memory_of_layers(column) > fmin(hc_physical_memory().amount, hc_cgroup_memory().amount))
        return hc_check_memory(spec, column, 1);
    return hc_memory_of_layers(column) > SMALL_COLUMN_BYTES ||
           (hc_measure_memory(spec, alone, 1, &bytes) &&
            (bytes > SMALL_COLUMN_BYTES || step_once(column, spec.options)));
}

void fuzz_column(fuzz_input input) {
    hc_options options = {.params_file = fuzz_save("in.params", input)};
    hc_buffer text = {0};
    int runs;
    bool ok = hc_text_read(options.params_file, &text);
    hc_column_spec spec = {text.data, &options, hc_built_in_types(),
                           .default_seed = HC_SMALLEST_SEED};
    hc_column *column = ok ? hc_build_column(spec, &runs) : NULL;
    fuzz_check(column && step_if_small(column, spec));
    hc_column_free(column);
    hc_buffer_free(&text);
}
