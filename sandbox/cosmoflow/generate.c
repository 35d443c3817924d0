// cosmoflow-generate: a synthetic data set in the form of MLPerf HPC's CosmoFlow.
#include "app/synthetic/set.h"
#include "app/synthetic/universe.h"
#include "base/error.h"
#include "params/flags.h"

#include <stdio.h>
#include <string.h>

enum { SUCCESS, FAILURE, MISUSE };
enum { SMALLEST_SIDE = 4, LARGEST_SIDE = 512 };

static const char help[] =
    "usage: cosmoflow-generate --folder DIR [--count N] [--side N] [--seed N]\n\n"
    "Writes synthetic universes as gzip TFRecords in the schema of MLPerf's CosmoFlow, one a "
    "file.\n"
    "x is side^3 x 4 int16 counts, drawn from a log-normal density field. y is the four numbers\n"
    "from -1 to 1 that shaped it: amplitude, slope, cut-off and growth.\n\n"
    "  --folder DIR  where synthetic-0000000.tfrecord and the rest go\n"
    "  --count N     samples (default 64)\n"
    "  --side N      voxels along each axis, a power of two from 4 to 512 (default 128)\n"
    "  --seed N      give a validation set another one (default 1)\n\n"
    "OMP_NUM_THREADS sets the threads, and has no effect on the files.\n";

static bool read_flags(hc_universe_set *wanted, int count, char **arguments) {
    int samples = 64, side = 128;
    uint32_t seed = 1;
    const hc_flag flags[] = {
        {"--folder", .text = &wanted->folder},
        {"--count", .integer = &samples, .low = 1, .high = HC_MOST_UNIVERSES},
        {"--side", .integer = &side, .low = SMALLEST_SIDE, .high = LARGEST_SIDE},
        {"--seed", .seed = &seed},
        {NULL}};
    if (!hc_read_command_line((hc_syntax){.operands = "see --help", .flags = flags}, &count,
                              arguments))
        return false;
    *wanted = (hc_universe_set){wanted->folder, samples, side, seed};
    if ((side & (side - 1)) != 0)
        return hc_fail("--side must be a power of two, not %d", side);
    return wanted->folder || hc_fail("--folder DIR is required; see --help");
}

static int report(int status) {
    fprintf(stderr, "error: %s\n", hc_error_message());
    return status;
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++)
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0) {
            fputs(help, stdout);
            return SUCCESS;
        }
    hc_universe_set wanted = {0};
    if (!read_flags(&wanted, count - 1, arguments + 1))
        return report(MISUSE);
    if (!hc_write_universes(&wanted))
        return report(FAILURE);
    printf("Wrote %lld synthetic samples of %lld^3 x %d to %s\n", (long long)wanted.count,
           (long long)wanted.side, HC_UNIVERSE_CHANNELS, wanted.folder);
    return SUCCESS;
}
