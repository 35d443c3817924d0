#include "io/pvp/writer.h"

hc_pvp_frame hc_pvp_begin_frame(hc_writer *writer, double time, bool sparse) {
    hc_write(writer, &time, sizeof time);
    hc_pvp_frame frame = {writer, sparse, .count_at = writer->length};
    if (sparse)
        hc_write(writer, &frame.nonzero, sizeof frame.nonzero);
    return frame;
}

void hc_pvp_append(hc_pvp_frame *frame, const float *values, int64_t count) {
    if (!frame->sparse)
        hc_write(frame->writer, values, (size_t)count * sizeof *values);
    for (int64_t i = 0, end = frame->sparse ? count : 0; i < end; i++) {
        if (values[i] == 0)
            continue;
        hc_pvp_sparse_entry entry = {(uint32_t)(frame->values + i), values[i]};
        hc_write(frame->writer, &entry, sizeof entry);
        frame->nonzero++;
    }
    frame->values += count;
}

void hc_pvp_end_frame(const hc_pvp_frame *frame) {
    if (frame->sparse)
        hc_rewrite(frame->writer, frame->count_at, &frame->nonzero, sizeof frame->nonzero);
}

void hc_pvp_write_sparse_frame(hc_writer *writer, double time, const hc_pvp_sparse_entry *entries,
                               int32_t count) {
    hc_write(writer, &time, sizeof time);
    hc_write(writer, &count, sizeof count);
    hc_write(writer, entries, (size_t)count * sizeof *entries);
}

void hc_pvp_write_frames(hc_writer *writer, hc_spread layer, double time, bool sparse,
                         float *band) {
    hc_box window = hc_spread_window(layer);
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        hc_pvp_frame frame = hc_pvp_begin_frame(writer, time, sparse);
        for (hc_bands bands = hc_bands_of(window, b); hc_next_band(&bands);) {
            hc_gather_band(layer, bands.band, band);
            if (hc_is_block_root(layer.grid))
                hc_pvp_append(&frame, band, hc_element_size(bands.band.shape));
        }
        hc_pvp_end_frame(&frame);
    }
}

void hc_pvp_set_frame_count(hc_writer *writer, int32_t frames) {
    hc_rewrite(writer, offsetof(hc_pvp_header, nbands), &frames, sizeof frames);
}

static void write_as_bytes(hc_writer *writer, const float *values, int64_t count, float min,
                           float max) {
    uint8_t bytes[1024];
    for (int64_t first = 0; first < count; first += HC_COUNT(bytes)) {
        int64_t size = hc_min64(HC_COUNT(bytes), count - first);
        for (int64_t i = 0; i < size; i++) {
            float level = 255 * (values[first + i] - min) / (max - min) + 0.5F;
            bytes[i] = level >= 0 && level < 256 ? (uint8_t)level : 0;
        }
        hc_write(writer, bytes, (size_t)size);
    }
}

void hc_pvp_write_patch(hc_writer *writer, const hc_pvp_weight_header *header,
                        const float *values) {
    hc_pvp_patch_header patch = {(uint16_t)header->nxp, (uint16_t)header->nyp, 0};
    int64_t count = (int64_t)header->nxp * header->nyp * header->nfp;
    hc_write(writer, &patch, sizeof patch);
    if (header->base.data_type == HC_PVP_BYTE)
        write_as_bytes(writer, values, count, header->min, header->max);
    else
        hc_write(writer, values, (size_t)count * sizeof *values);
}
