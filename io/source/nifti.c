// NIfTI volumes, one to a file.
#include "io/arrays/nifti.h"
#include "io/source/arrays.h"

static const char *const extensions[] = {".nii", ".nii.gz", NULL};

const hc_format hc_nifti_format = HC_ARRAY_FORMAT(extensions, hc_open_nifti);
