// The samples to encode, their masks, or their references, as a data source that fits a dictionary.
#ifndef HC_APP_ENCODE_DATA_H
#define HC_APP_ENCODE_DATA_H

#include "io/npy.h"
#include "io/source/formats.h"

typedef struct {
    hc_source source; // all zeros while none is open
    hc_selection selection;
    hc_npy_shape array; // as one .npy, .npz or HDF5 file states it; otherwise it has no axes
} hc_data;

// Before opening, set the selection's key and channels_first.

// Opens samples with the features of the `atom`. With `is_exact` they must have its whole shape, if
// the format can tell. Close it even if this fails.
bool hc_data_open(hc_data *data, const char *path, hc_shape atom, bool is_exact);
// Opens masks for samples like this one: with their features if there are that many, or with one.
bool hc_data_open_masks(hc_data *data, const char *path, hc_shape sample);
void hc_data_close(hc_data *data);

// A source with one sample gives it for every index.
bool hc_data_read(hc_data *data, int64_t index, hc_sample *sample);
// The sample's file, followed by its index in brackets if the file may hold several.
hc_path hc_data_name(const hc_data *data, int64_t index);

static inline bool hc_data_is_open(const hc_data *data) {
    return data->source.format != NULL;
}

static inline bool hc_holds_pictures(const hc_data *data) {
    return data->source.format == &hc_picture_format;
}

#endif
