#include "io/pvp/header.h"

#include "base/error.h"
#include "base/random.h"

#include <math.h>

bool hc_pvp_check_shape(hc_shape shape, bool sparse) {
    return !sparse || hc_element_size(shape) <= INT32_MAX ||
           hc_fail("a sparse PVP frame holds at most 2^31 neurons, but this one would be %s; use "
                   "more I/O blocks, or dense output",
                   hc_format_shape(shape).text);
}

hc_pvp_header hc_pvp_layer_header(hc_shape shape, bool sparse, int frames) {
    int64_t size = hc_element_size(shape);
    return (hc_pvp_header){
        .header_size = sizeof(hc_pvp_header),
        .num_params = sizeof(hc_pvp_header) / sizeof(int32_t),
        .file_type = sparse ? HC_PVP_SPARSE : HC_PVP_DENSE,
        .nx = shape.nx,
        .ny = shape.ny * shape.nz,
        .nf = shape.nf,
        .num_records = 1,
        .record_size = sparse || size > INT32_MAX ? 0 : (int32_t)size,
        .data_size = sparse ? 8 : 4,
        .data_type = HC_PVP_FLOAT,
        .nx_procs = 1,
        .ny_procs = 1,
        .nx_extended = shape.nx,
        .ny_extended = shape.ny * shape.nz,
        .ky0 = shape.nz > 1 ? shape.nz : 0,
        .nbatch = 1,
        .nbands = frames,
    };
}

hc_pvp_header hc_pvp_generator_header(hc_shape words, int frames) {
    words.nf /= HC_GENERATOR_WORDS;
    hc_pvp_header header = hc_pvp_layer_header(words, false, frames);
    header.data_type = HC_PVP_GENERATOR;
    header.data_size = sizeof(hc_generator);
    return header;
}

hc_pvp_weight_header hc_pvp_weight_header_for(hc_shape kernels, hc_shape patch, int arbors,
                                              double time, bool compressed) {
    hc_pvp_header base = hc_pvp_layer_header(kernels, false, arbors);
    base.header_size = sizeof(hc_pvp_weight_header);
    base.num_params = sizeof(hc_pvp_weight_header) / sizeof(int32_t);
    base.file_type = HC_PVP_SHARED;
    base.num_records = arbors;
    base.record_size = 0;
    base.data_size = compressed ? 1 : 4;
    base.data_type = compressed ? HC_PVP_BYTE : HC_PVP_FLOAT;
    base.ky0 = patch.nz > 1 ? patch.nz : 0;
    base.time = time;
    return (hc_pvp_weight_header){base,
                                  patch.nx,
                                  patch.ny * patch.nz,
                                  patch.nf,
                                  .min = INFINITY,
                                  .max = -INFINITY,
                                  .patches = (int32_t)hc_element_size(kernels)};
}

void hc_pvp_widen_extremes(hc_pvp_weight_header *header, const float *values, int64_t count) {
    float min = header->min, max = header->max;
    for (int64_t i = 0; i < count; i++) {
        min = values[i] < min ? values[i] : min;
        max = values[i] > max ? values[i] : max;
    }
    header->min = min;
    header->max = max;
}

bool hc_pvp_read_header(const hc_file *file, int64_t offset, hc_pvp_header *header) {
    const char *path = file->path.text;
    if (file->size - offset < (int64_t)sizeof *header)
        return hc_fail("%s is too short to hold a PVP header", path);
    if (!hc_file_read(file, offset, header, sizeof *header))
        return false;
    size_t size = hc_pvp_holds_weights(header) ? sizeof(hc_pvp_weight_header) : sizeof *header;
    if (header->header_size != (int32_t)size)
        return hc_fail("%s is not a PVP file: its headerSize is %d, not %zu", path,
                       header->header_size, size);
    if (header->file_type < HC_PVP_BINARY || header->file_type > HC_PVP_SPARSE)
        return hc_fail("%s has PVP file type %d, but only types 2 to 6 can be read", path,
                       header->file_type);
    return true;
}

bool hc_pvp_peek(const char *path, hc_pvp_header *header) {
    hc_file file;
    *header = (hc_pvp_header){.file_type = HC_PVP_SHARED};
    bool ok = hc_file_open(&file, path, HC_FILE_READ) &&
              (file.size == 0 || hc_pvp_read_header(&file, 0, header));
    return hc_file_close(&file) && ok;
}
