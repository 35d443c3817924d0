// The limits on what users give, as docs/limits.md states them. All are above anything real.
#ifndef HC_BASE_LIMITS_H
#define HC_BASE_LIMITS_H

enum {
    // In bytes.
    HC_LARGEST_PARAMS_FILE = 100 * 1000 * 1000, // and config file
    HC_LARGEST_TEXT_FILE = 2000 * 1000 * 1000,  // any other, and whatever comes from a pipe
    HC_LONGEST_LINE = 1000 * 1000,
    HC_LONGEST_NAME = 200, // leaves room for any suffix in a file name of 255
    HC_LONGEST_NPY_HEADER = 1 << 20,
    HC_LARGEST_RECORD = 2000 * 1000 * 1000, // of a TFRecord file, inflated

    HC_MOST_GROUPS = 100 * 1000,
    HC_MOST_SETTINGS = 256, // in one group
    HC_MOST_SWEEPS = 1000,
    HC_LONGEST_CHAIN = 10 * 1000, // of groups that each wait for the next to resolve

    HC_LONGEST_SIDE = 1 << 28, // of a layer, and nx x nf
    HC_LARGEST_BATCH = 1 << 20,
    HC_MOST_PHASES = 1 << 20,
    HC_MOST_ARBORS = 1 << 20,
    HC_LONGEST_DELAY = 1000, // in steps
    HC_MOST_PIXELS = 1 << 29,

    // Deflate cannot shrink anything by more, so a header that promises more is wrong.
    HC_BEST_COMPRESSION = 1032,
};

#endif
