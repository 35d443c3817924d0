// Writes NumPy's .npz files: ZIP archives of .npy files, here without compression and of any size.
#ifndef HC_APP_ENCODE_NPZ_H
#define HC_APP_ENCODE_NPZ_H

#include "io/npy.h"

typedef struct {
    const char *name, *type; // such as "data.npy" and "<f4"
    hc_npy_shape shape;
    int64_t size;       // of the values, in bytes
    const void *values; // or NULL if they are all that `file` holds
    const char *file;
} hc_npz_member;

// Writes the whole archive to a writer that is still empty.
bool hc_write_npz(hc_writer *writer, const hc_npz_member *members, int count);

#endif
