// The fuzz targets. Each hands some bytes to a reader, which may refuse them but must say why.
#ifndef HC_TESTS_FUZZ_FUZZ_H
#define HC_TESTS_FUZZ_FUZZ_H

#include "base/memory.h"

typedef struct {
    const char *bytes;
    size_t size;
} fuzz_input;

typedef void fuzz_target(fuzz_input input);

fuzz_target fuzz_params, fuzz_config, fuzz_list, fuzz_manifest;
fuzz_target fuzz_pvp, fuzz_npy, fuzz_tfrecord, fuzz_image;
fuzz_target fuzz_npz, fuzz_nifti, fuzz_csv;
fuzz_target fuzz_column;

// NULL if there is none of that name.
fuzz_target *fuzz_find_target(const char *name);
// Runs it silently in an empty scratch folder, outside which it can neither read nor write.
void fuzz_run(fuzz_target *target, fuzz_input input);

// Writes a file into the scratch folder, and returns its name.
const char *fuzz_save(const char *name, fuzz_input content);
// Aborts unless there is a message for a failure and none for a success. Clears it, and returns
// `ok`.
bool fuzz_check(bool ok);

// Makes one change that keeps to the grammar. False leaves the change to libFuzzer.
bool fuzz_mutate_params(const char *text, uint32_t seed, hc_buffer *out);

#endif
