// NIfTI-1 and NIfTI-2 volumes in one file, plain or gzip, in either byte order. The voxel indices
// i, j and k are x, y and z, whatever the orientation, and all further axes make the features.
#ifndef HC_IO_ARRAYS_NIFTI_H
#define HC_IO_ARRAYS_NIFTI_H

#include "io/arrays/array_file.h"

hc_array_opener hc_open_nifti;

// Appends all that precedes a volume's values. The volume takes its place in space from the NIfTI
// file `like`, which must have its size. Without that, its affine is the identity.
bool hc_nifti_header_for(hc_shape shape, hc_data_type type, const char *like, hc_buffer *bytes);

#endif
