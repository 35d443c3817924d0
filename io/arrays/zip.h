// NumPy's .npz files, which are ZIP archives of .npy files as PKWARE's APPNOTE describes them.
#ifndef HC_IO_ARRAYS_ZIP_H
#define HC_IO_ARRAYS_ZIP_H

#include "io/arrays/array_file.h"

enum {
    HC_ZIP_LOCAL_HEADER = 0x04034b50,
    HC_ZIP_CENTRAL_HEADER = 0x02014b50,
    HC_ZIP64_END = 0x06064b50,
    HC_ZIP64_LOCATOR = 0x07064b50,
    HC_ZIP_END = 0x06054b50,
    HC_ZIP64_FIELD = 1,
};

// Opens a .npy file, or an array of a .npz file, stored or deflated. The content decides which.
hc_array_opener hc_open_numpy;

#endif
