// NumPy's .npy files.
#ifndef HC_IO_NPY_H
#define HC_IO_NPY_H

#include "mpi/comm.h"

enum { HC_NPY_MOST_AXES = 8 };

typedef struct {
    int axes;
    int64_t size[HC_NPY_MOST_AXES];
} hc_npy_shape;

// Collective: rank 0 reads a file of exactly this shape, and all ranks get its values in C order.
bool hc_npy_load(hc_comm comm, const char *path, hc_npy_shape shape, float *values);
// Writes float32 in C order, under a temporary name first.
bool hc_npy_save(const char *path, hc_npy_shape shape, const float *values);

#endif
