// What the formats of array files share: a path is one file whose first axis numbers the samples,
// or a folder or list of files that hold one each. Only the box that is needed is read.
#ifndef HC_IO_SOURCE_ARRAYS_H
#define HC_IO_SOURCE_ARRAYS_H

#include "io/source/axes.h"

typedef struct {
    hc_array_file array; // of the file that was used last
    const char *name;    // of that file, or NULL
    hc_axes axes;
    hc_buffer untransposed;
} hc_array_source;

bool hc_arrays_open(hc_source *source, const hc_selection *selection);
bool hc_arrays_read(hc_source *source, int64_t index, const hc_selection *selection,
                    hc_sample *sample);
void hc_arrays_close(hc_source *source);
// The whole shape of a sample, from its file's header.
bool hc_arrays_shape(hc_source *source, int64_t index, const hc_selection *selection,
                     hc_shape *shape);

#define HC_ARRAY_FORMAT(endings, opener)                                                           \
    {                                                                                              \
        (endings), HC_FILE_FOLDER_OR_LIST,                                                         \
            .has_one_sample_per_file = true, .open_array = (opener),                               \
            .state_size = sizeof(hc_array_source), .open = hc_arrays_open, .read = hc_arrays_read, \
            .close = hc_arrays_close                                                               \
    }

#endif
