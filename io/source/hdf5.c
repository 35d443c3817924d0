// The dataset of HDF5 files that the key names.
#include "io/arrays/hdf5.h"
#include "io/source/arrays.h"

static const char *const extensions[] = {".h5", ".hdf5", ".hdf", ".he5", NULL};

const hc_format hc_hdf5_format = HC_ARRAY_FORMAT(extensions, hc_open_hdf5);
