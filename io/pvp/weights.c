#include "io/pvp/weights.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

typedef struct {
    uint16_t nx, ny;
    uint32_t offset;
} patch_header;

static int64_t patch_values(const hc_pvp_weight_header *header) {
    return hc_product((int64_t)header->nxp * header->nyp, header->nfp);
}

static int64_t patch_bytes(const hc_pvp_weight_header *header) {
    int64_t bytes = hc_product(patch_values(header), header->base.data_type == HC_PVP_BYTE ? 1 : 4);
    return (int64_t)sizeof(patch_header) + hc_min64(bytes, INT64_MAX / 2);
}

// Reads the header at *at, and moves on to the next frame.
static bool pass_frame(hc_weight_reader *reader, int64_t *at) {
    hc_pvp_weight_header *header = &reader->header;
    const char *path = reader->file.path.text;
    if (!hc_pvp_read_header(&reader->file, *at, &header->base))
        return false;
    if (!hc_pvp_holds_weights(&header->base))
        return hc_fail("%s holds a layer's activity, where weights are wanted", path);
    if (!hc_file_read(&reader->file, *at, header, sizeof *header))
        return false;
    if (header->base.data_type != HC_PVP_BYTE && header->base.data_type != HC_PVP_FLOAT)
        return hc_fail("%s has dataType %d, but weights are bytes (1) or floats (3)", path,
                       header->base.data_type);
    if (header->nxp < 1 || header->nyp < 1 || header->nfp < 1 || header->patches < 1 ||
        header->base.num_records < 1)
        return hc_fail("%s is damaged: its header gives %d arbors of %d patches of %d x %d x %d",
                       path, header->base.num_records, header->patches, header->nxp, header->nyp,
                       header->nfp);
    reader->start = *at + (int64_t)sizeof *header;
    int64_t size =
        hc_product((int64_t)header->base.num_records * header->patches, patch_bytes(header));
    if (size > reader->file.size - reader->start)
        return hc_fail("%s has been cut short: it ends within frame %d", path, reader->frames);
    *at = reader->start + size;
    reader->frames++;
    return true;
}

// Stops after the frame that is asked for, or at the end of the file.
static bool seek_frame(hc_weight_reader *reader, int frame) {
    reader->frames = 0;
    for (int64_t at = 0; at < reader->file.size && reader->frames <= frame;)
        if (!pass_frame(reader, &at))
            return false;
    return true;
}

bool hc_weight_file_open(hc_weight_reader *reader, const char *path, int frame) {
    *reader = (hc_weight_reader){0};
    if (!hc_file_open(&reader->file, path, HC_FILE_READ) ||
        !seek_frame(reader, frame < 0 ? INT32_MAX : frame))
        return false;
    if (reader->frames == 0 || frame >= reader->frames)
        return hc_fail("%s has %d frames of weights, so there is no frame %d", path, reader->frames,
                       frame);
    return frame >= 0 || seek_frame(reader, hc_floor_mod(frame, reader->frames));
}

static void decode_patch(const hc_pvp_weight_header *header, const char *bytes, float *values) {
    int64_t count = patch_values(header);
    if (header->base.data_type == HC_PVP_FLOAT) {
        memcpy(values, bytes, (size_t)count * sizeof *values);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        values[i] = header->min + (header->max - header->min) * ((float)(uint8_t)bytes[i] / 255);
}

bool hc_weight_file_read(const hc_weight_reader *reader, int64_t count, float *values) {
    const hc_pvp_weight_header *header = &reader->header;
    int64_t size = patch_bytes(header), at_once = hc_max64(1, (1 << 18) / size);
    hc_buffer raw = {0};
    bool ok = true;
    for (int64_t first = 0; ok && first < count; first += at_once) {
        int64_t patches = hc_min64(at_once, count - first);
        ok = hc_buffer_resize(&raw, patches * size, 1) &&
             hc_file_read(&reader->file, reader->start + first * size, raw.data, raw.size);
        for (int64_t i = 0; ok && i < patches; i++)
            decode_patch(header, raw.data + i * size + sizeof(patch_header),
                         values + (first + i) * patch_values(header));
    }
    hc_buffer_free(&raw);
    return ok;
}

static bool check_fit(const hc_weight_reader *reader, const hc_weights *weights) {
    const hc_pvp_weight_header *header = &reader->header;
    const char *path = reader->file.path.text;
    hc_shape patch = hc_patch_shape(&weights->geometry);
    if (header->base.file_type != HC_PVP_SHARED)
        return hc_fail("%s holds weights that are not shared, but sharedWeights is true", path);
    if (header->nxp != patch.nx || header->nyp != patch.ny * patch.nz || header->nfp != patch.nf)
        return hc_fail("%s has patches of %d x %d x %d, but nxp x nyp x nfp is %s", path,
                       header->nxp, header->nyp, header->nfp, hc_format_shape(patch).text);
    if (header->patches != weights->kernels)
        return hc_fail("%s has %d kernels, but the connection has %lld", path, header->patches,
                       (long long)weights->kernels);
    int arbors = hc_min(header->base.nbands, header->base.num_records);
    return arbors >= weights->arbors ||
           hc_fail("%s has %d arbors, but numAxonalArbors is %d", path, arbors, weights->arbors);
}

bool hc_pvp_load_weights(hc_comm comm, const char *path, int frame, hc_weights *weights) {
    hc_weight_reader reader = {0};
    float *values = hc_weights_write(weights, 0);
    bool ok = comm.rank > 0 ||
              (hc_weight_file_open(&reader, path, frame) && check_fit(&reader, weights) &&
               hc_weight_file_read(&reader, weights->arbors * weights->kernels, values));
    if (!hc_agree(comm, hc_file_close(&reader.file) && ok))
        return false;
    hc_broadcast(comm, values, (size_t)(weights->arbors * hc_arbor_size(weights)) * sizeof *values);
    return true;
}

static hc_pvp_weight_header header_for(const hc_weights *weights, double time, bool compressed) {
    hc_shape cell = hc_cell_shape(&weights->geometry), patch = hc_patch_shape(&weights->geometry);
    hc_pvp_weight_header header = {.base = {.header_size = sizeof header,
                                            .num_params = sizeof header / sizeof(int32_t),
                                            .file_type = HC_PVP_SHARED,
                                            .nx = cell.nx,
                                            .ny = cell.ny * cell.nz,
                                            .nf = cell.nf,
                                            .num_records = weights->arbors,
                                            .data_size = compressed ? 1 : 4,
                                            .data_type = compressed ? HC_PVP_BYTE : HC_PVP_FLOAT,
                                            .nx_procs = 1,
                                            .ny_procs = 1,
                                            .nx_extended = cell.nx,
                                            .ny_extended = cell.ny * cell.nz,
                                            .ky0 = patch.nz > 1 ? patch.nz : 0,
                                            .nbatch = 1,
                                            .nbands = weights->arbors,
                                            .time = time},
                                   .nxp = patch.nx,
                                   .nyp = patch.ny * patch.nz,
                                   .nfp = patch.nf,
                                   .min = INFINITY,
                                   .max = -INFINITY,
                                   .patches = (int32_t)weights->kernels};
    const float *values = hc_weights_read(weights, 0);
    for (int64_t i = 0; i < weights->arbors * hc_arbor_size(weights); i++) {
        header.min = values[i] < header.min ? values[i] : header.min;
        header.max = values[i] > header.max ? values[i] : header.max;
    }
    return header;
}

static void write_as_bytes(hc_writer *writer, const float *values, int64_t count, float min,
                           float max) {
    for (int64_t i = 0; i < count; i++) {
        float level = floorf(255 * (values[i] - min) / (max - min) + 0.5F);
        uint8_t byte = level >= 0 && level <= 255 ? (uint8_t)level : 0;
        hc_write(writer, &byte, 1);
    }
}

void hc_pvp_write_weights(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed) {
    if (!writer->file.is_open)
        return;
    hc_pvp_weight_header header = header_for(weights, time, compressed);
    patch_header patch = {(uint16_t)header.nxp, (uint16_t)header.nyp, 0};
    hc_write(writer, &header, sizeof header);
    const float *values = hc_weights_read(weights, 0);
    for (int64_t k = 0; k < weights->arbors * weights->kernels;
         k++, values += weights->patch_size) {
        hc_write(writer, &patch, sizeof patch);
        if (compressed)
            write_as_bytes(writer, values, weights->patch_size, header.min, header.max);
        else
            hc_write(writer, values, (size_t)weights->patch_size * sizeof *values);
    }
}
