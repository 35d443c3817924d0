// Writes samples one after the other into a .npy, HDF5 or NIfTI file, as the path's ending says.
// For a file for each sample, use a writer for each.
#ifndef HC_IO_ARRAYS_ARRAY_WRITER_H
#define HC_IO_ARRAYS_ARRAY_WRITER_H

#include "io/arrays/hdf5.h"

typedef enum { HC_NO_ARRAY, HC_NPY_ARRAY, HC_HDF5_ARRAY, HC_NIFTI_ARRAY } hc_array_kind;

hc_array_kind hc_array_kind_of(const char *path);

typedef struct {
    hc_shape sample;
    int64_t count;       // of the samples; 0 for one, in an array without an axis for them
    hc_data_type type;   // HC_F32, or for whole numbers that fit, HC_U8 or HC_I32
    bool channels_first; // NIfTI has its own order, and holds one sample
    const char *like;    // or NULL. If it and the path are NIfTI files, its affine is kept.
    // Optional, and only for .npy. By default the axes are (N, z, y, x, feature), without z for
    // flat samples, without all three for one pixel, and without the last for one whole number.
    hc_npy_shape axes;
} hc_array_plan;

// Starts as zeros.
typedef struct {
    hc_array_plan plan;
    hc_array_kind kind;
    int64_t appended;
    hc_writer file;
    hc_hdf5_writer hdf5;
    struct z_stream_s *gzip;
    hc_buffer converted, transposed;
    hc_list names;
    hc_pool pool;
} hc_array_writer;

// Close it even if this fails.
bool hc_array_writer_create(hc_array_writer *writer, const char *path, hc_array_plan plan);
// The values are in the order z, y, x, feature. An HDF5 file keeps the names, unless they are NULL.
bool hc_array_writer_append(hc_array_writer *writer, const float *values, const char *name);
// False if any error is pending, or if a sample is missing.
bool hc_array_writer_close(hc_array_writer *writer);

#endif
