// Writes codes one after another, and their names: as a dense .npy array, a sparse PVP file, or a
// CSR matrix in a .npz file as scipy.sparse saves it.
#ifndef HC_APP_ENCODE_CODE_FILE_H
#define HC_APP_ENCODE_CODE_FILE_H

#include "app/encode/outputs.h"
#include "io/pvp/writer.h"

typedef struct {
    const char *path;
    hc_shape shape; // of a code
    int sides;      // the axes of an array between codes and features: 0, 2 or 3
    int64_t count;

    const struct hc_code_format *format;
    int64_t written, nonzero;
    hc_writer file, names;
    hc_writer values, indices, row_starts; // the scratch files of a CSR matrix
    hc_buffer dense;
} hc_code_file;

// Whether the path has the ending of one of the formats.
bool hc_is_code_file(const char *path);

// The caller sets the first four members, and zeroes the rest. Close it even if this fails.
bool hc_code_file_open(hc_code_file *file, hc_outputs *outputs);
// The entries are the code's values that are not 0, in order.
bool hc_code_file_append(hc_code_file *file, const char *name, const hc_pvp_sparse_entry *entries,
                         int64_t count);
// Does nothing to a file that is all zeros.
bool hc_code_file_close(hc_code_file *file);

#endif
