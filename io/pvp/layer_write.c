#include "io/pvp/layer.h"

#include "base/error.h"
#include "base/random.h"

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

int32_t hc_pvp_write_nonzero(hc_writer *writer, const float *values, int64_t count, int64_t first) {
    int32_t written = 0;
    for (int64_t i = 0; i < count; i++) {
        if (values[i] == 0)
            continue;
        hc_pvp_sparse_entry entry = {(uint32_t)(first + i), values[i]};
        hc_write(writer, &entry, sizeof entry);
        written++;
    }
    return written;
}

static void write_frame(hc_writer *writer, hc_spread layer, int element, bool sparse, float *band) {
    int64_t count_at = writer->length, first = 0;
    int32_t nonzero = 0;
    if (sparse)
        hc_write(writer, &nonzero, sizeof nonzero);
    for (hc_bands bands = hc_bands_of(hc_spread_window(layer), element); hc_next_band(&bands);) {
        int64_t count = hc_element_size(bands.band.shape);
        hc_gather_band(layer, bands.band, band);
        if (!sparse)
            hc_write(writer, band, (size_t)count * sizeof *band);
        else if (hc_is_block_root(layer.grid))
            nonzero += hc_pvp_write_nonzero(writer, band, count, first);
        first += count;
    }
    if (sparse)
        hc_rewrite(writer, count_at, &nonzero, sizeof nonzero);
}

void hc_pvp_write_frames(hc_writer *writer, hc_spread layer, double time, bool sparse,
                         float *band) {
    hc_box window = hc_spread_window(layer);
    for (int b = 0; b < window.shape.nb; b++) {
        hc_write(writer, &time, sizeof time);
        write_frame(writer, layer, window.first_element + b, sparse, band);
    }
}

void hc_pvp_set_frame_count(hc_writer *writer, int32_t frames) {
    hc_rewrite(writer, offsetof(hc_pvp_header, nbands), &frames, sizeof frames);
}
