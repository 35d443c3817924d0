// The headers of PVP files, as they lie on disk. docs/formats.md describes the files.
#ifndef HC_IO_PVP_HEADER_H
#define HC_IO_PVP_HEADER_H

#include "base/file.h"
#include "base/tensor.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read and written as they are");

enum { HC_PVP_BINARY = 2, HC_PVP_NONSHARED, HC_PVP_DENSE, HC_PVP_SHARED, HC_PVP_SPARSE };
enum { HC_PVP_BYTE = 1, HC_PVP_INT, HC_PVP_FLOAT, HC_PVP_GENERATOR = 5 };

// A file of layers begins with one of these. A volume is stored as its slices one below the other,
// and `ky0` gives their number.
typedef struct {
    int32_t header_size, num_params, file_type, nx, ny, nf, num_records, record_size;
    int32_t data_size, data_type, nx_procs, ny_procs, nx_extended, ny_extended, kx0, ky0;
    int32_t nbatch, nbands;
    double time;
} hc_pvp_header;

// Each frame of weights begins with one of these. The patches of `num_records` arbors follow.
typedef struct {
    hc_pvp_header base;
    int32_t nxp, nyp, nfp;
    float min, max;
    int32_t patches;
} hc_pvp_weight_header;

// Comes before the values of each patch.
typedef struct {
    uint16_t nx, ny;
    uint32_t offset;
} hc_pvp_patch_header;

typedef struct {
    uint32_t index;
    float value;
} hc_pvp_sparse_entry;

_Static_assert(sizeof(hc_pvp_header) == 80 && sizeof(hc_pvp_weight_header) == 104, "no padding");

static inline bool hc_pvp_holds_weights(const hc_pvp_header *header) {
    return header->file_type == HC_PVP_SHARED || header->file_type == HC_PVP_NONSHARED;
}

// A checkpoint's random number generators: four words for each neuron, which are no values.
static inline bool hc_holds_generators(const hc_pvp_header *header) {
    return header->file_type == HC_PVP_DENSE && header->data_type == HC_PVP_GENERATOR;
}

// Whether frames of this shape can be stored, whose indices have 32 bits if they are sparse.
bool hc_pvp_check_shape(hc_shape shape, bool sparse);
hc_pvp_header hc_pvp_layer_header(hc_shape shape, bool sparse, int frames);
// `words` has a feature for each word of each generator.
hc_pvp_header hc_pvp_generator_header(hc_shape words, int frames);
// The header of shared weights with these kernels, whose extremes have yet to be widened.
hc_pvp_weight_header hc_pvp_weight_header_for(hc_shape kernels, hc_shape patch, int arbors,
                                              double time, bool compressed);
void hc_pvp_widen_extremes(hc_pvp_weight_header *header, const float *values, int64_t count);

// Reads the first 80 bytes, and refuses what is not a PVP file of a known type.
bool hc_pvp_read_header(const hc_file *file, int64_t offset, hc_pvp_header *header);
// Opens a file only to read its header. An empty file is one of shared weights that has had no
// frame.
bool hc_pvp_peek(const char *path, hc_pvp_header *header);

#endif
