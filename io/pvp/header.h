// The headers of PVP files, as they lie on disk. docs/formats.md describes the files.
#ifndef HC_IO_PVP_HEADER_H
#define HC_IO_PVP_HEADER_H

#include "base/file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read and written as they are");

enum { HC_PVP_BINARY = 2, HC_PVP_NONSHARED, HC_PVP_DENSE, HC_PVP_SHARED, HC_PVP_SPARSE };
enum { HC_PVP_BYTE = 1, HC_PVP_INT, HC_PVP_FLOAT, HC_PVP_GENERATOR = 5 };

typedef struct {
    int32_t header_size, num_params, file_type, nx, ny, nf, num_records, record_size;
    int32_t data_size, data_type, nx_procs, ny_procs, nx_extended, ny_extended, kx0, ky0;
    int32_t nbatch, nbands;
    double time;
} hc_pvp_header;

typedef struct {
    hc_pvp_header base;
    int32_t nxp, nyp, nfp;
    float min, max;
    int32_t patches;
} hc_pvp_weight_header;

typedef struct {
    uint32_t index;
    float value;
} hc_pvp_sparse_entry;

_Static_assert(sizeof(hc_pvp_header) == 80 && sizeof(hc_pvp_weight_header) == 104, "no padding");

static inline bool hc_pvp_holds_weights(const hc_pvp_header *header) {
    return header->file_type == HC_PVP_SHARED || header->file_type == HC_PVP_NONSHARED;
}

// Reads the first 80 bytes, and refuses what is not a PVP file of a known type.
bool hc_pvp_read_header(const hc_file *file, int64_t offset, hc_pvp_header *header);
// An empty file is one of shared weights that has had no frame.
bool hc_pvp_peek(const char *path, hc_pvp_header *header);

#endif
