// Writes reconstructions in the kind of their samples: a picture for each picture, and one array or
// PVP file for the rest.
#ifndef HC_APP_ENCODE_RECONSTRUCTION_H
#define HC_APP_ENCODE_RECONSTRUCTION_H

#include "app/encode/data.h"
#include "app/encode/outputs.h"
#include "io/arrays/array_writer.h"

typedef enum { HC_TO_ARRAY, HC_TO_PVP, HC_TO_PICTURE, HC_TO_FOLDER } hc_reconstruction_kind;

// By the path's ending.
hc_reconstruction_kind hc_reconstruction_kind_of(const char *path);

// Clips and rounds the values of a picture to what a file like the one that it was read from holds.
void hc_round_like_picture(hc_tensor *values, hc_pixel_format stored);
// The bytes that hc_reconstructions_append wants for a sample. May run on many threads at once.
bool hc_pack_reconstruction(const char *path, const char *sample_name, const hc_tensor *values,
                            hc_pixel_format stored, hc_buffer *bytes);

typedef struct {
    const char *path;
    const hc_data *data;
    bool are_numbered; // since two pictures would get the same name
    hc_writer file;    // of PVP frames
    hc_array_writer array;
} hc_reconstructions;

// `shape` is that of all samples, or has nx = 0 if they differ. Close it even if this fails.
bool hc_reconstructions_open(hc_reconstructions *out, hc_shape shape, hc_outputs *outputs);
bool hc_reconstructions_append(hc_reconstructions *out, int64_t index, const hc_buffer *bytes);
bool hc_reconstructions_close(hc_reconstructions *out);

#endif
