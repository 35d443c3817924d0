// Datasets of HDF5 files, through libhdf5. Any thread may call these. A build without the library
// refuses the format by name.
#ifndef HC_IO_ARRAYS_HDF5_H
#define HC_IO_ARRAYS_HDF5_H

#include "io/arrays/array_file.h"

// For a program of which all HDF5 files are ours, before any other call: libhdf5's own clean-up at
// exit crashes if it has failed to close a file, as on a full disk.
void hc_hdf5_skip_cleanup(void);

// The key is a dataset's path within the file.
hc_array_opener hc_open_hdf5;

// A new file with the dataset "data". Starts as zeros.
typedef struct {
    int64_t file, dataset;
    hc_path path;
} hc_hdf5_writer;

// Close it even if this fails.
bool hc_hdf5_create(hc_hdf5_writer *writer, const char *path, hc_npy_shape shape,
                    hc_data_type type);
bool hc_hdf5_write(hc_hdf5_writer *writer, const hc_slab *slab, const char *bytes);
// Adds the dataset "names" first, if there are any.
bool hc_hdf5_close(hc_hdf5_writer *writer, hc_list names);

#endif
