#include "io/pvp/weights.h"

#include "io/pvp/patches/write.h"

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

bool hc_weight_file_next(hc_weight_reader *reader) {
    hc_pvp_weight_header *header = &reader->header;
    const char *path = reader->file.path.text;
    if (!hc_pvp_read_header(&reader->file, reader->end, &header->base))
        return false;
    if (!hc_pvp_holds_weights(&header->base))
        return hc_fail("%s holds a layer's activity, where weights are wanted", path);
    if (!hc_file_read(&reader->file, reader->end, header, sizeof *header))
        return false;
    if (header->base.data_type != HC_PVP_BYTE && header->base.data_type != HC_PVP_FLOAT)
        return hc_fail("%s has dataType %d, but weights are bytes (1) or floats (3)", path,
                       header->base.data_type);
    if (header->nxp < 1 || header->nyp < 1 || header->nfp < 1 || header->patches < 1 ||
        header->base.num_records < 1)
        return hc_fail("%s is damaged: its header gives %d arbors of %d patches of %d x %d x %d",
                       path, header->base.num_records, header->patches, header->nxp, header->nyp,
                       header->nfp);
    reader->start = reader->end + (int64_t)sizeof *header;
    int64_t size =
        hc_product((int64_t)header->base.num_records * header->patches, patch_bytes(header));
    if (size > reader->file.size - reader->start)
        return hc_fail("%s has been cut short: it ends within frame %d", path, reader->frames);
    reader->end = reader->start + size;
    reader->frames++;
    return true;
}

// Stops after the frame that is asked for, or at the end of the file.
static bool seek_frame(hc_weight_reader *reader, int frame) {
    reader->frames = 0;
    for (reader->end = 0; reader->end < reader->file.size && reader->frames <= frame;)
        if (!hc_weight_file_next(reader))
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

bool hc_weight_file_count(hc_weight_reader *reader, const char *path, int *frames) {
    *reader = (hc_weight_reader){0};
    bool ok = hc_file_open(&reader->file, path, HC_FILE_READ) && seek_frame(reader, INT32_MAX);
    *frames = reader->frames;
    reader->end = reader->frames = 0;
    return ok;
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

bool hc_weight_file_read_from(const hc_weight_reader *reader, int64_t first, int64_t count,
                              float *values) {
    const hc_pvp_weight_header *header = &reader->header;
    int64_t size = patch_bytes(header), at_once = hc_max64(1, (1 << 18) / size);
    hc_buffer raw = {0};
    bool ok = true;
    for (int64_t done = 0; ok && done < count; done += at_once) {
        int64_t patches = hc_min64(at_once, count - done);
        ok = hc_buffer_resize(&raw, patches * size, 1) &&
             hc_file_read(&reader->file, reader->start + (first + done) * size, raw.data, raw.size);
        for (int64_t i = 0; ok && i < patches; i++)
            decode_patch(header, raw.data + i * size + sizeof(patch_header),
                         values + (done + i) * patch_values(header));
    }
    hc_buffer_free(&raw);
    return ok;
}

bool hc_weight_file_read(const hc_weight_reader *reader, int64_t count, float *values) {
    return hc_weight_file_read_from(reader, 0, count, values);
}

bool hc_check_patch_shape(const hc_weight_reader *reader, hc_shape patch, int arbors) {
    const hc_pvp_weight_header *header = &reader->header;
    const char *path = reader->file.path.text;
    if (header->nxp != patch.nx || header->nyp != patch.ny * patch.nz || header->nfp != patch.nf)
        return hc_fail("%s has patches of %d x %d x %d, but nxp x nyp x nfp is %s", path,
                       header->nxp, header->nyp, header->nfp, hc_format_shape(patch).text);
    int offered = hc_min(header->base.nbands, header->base.num_records);
    return offered >= arbors ||
           hc_fail("%s has %d arbors, but numAxonalArbors is %d", path, offered, arbors);
}

bool hc_check_kernels(const hc_weight_reader *reader, const hc_weights *weights) {
    const char *path = reader->file.path.text;
    int64_t kernels = hc_element_size(hc_cell_shape(&weights->geometry));
    if (reader->header.base.file_type != HC_PVP_SHARED)
        return hc_fail("%s holds weights that are not shared, but sharedWeights is true", path);
    return hc_check_patch_shape(reader, hc_patch_shape(&weights->geometry), weights->arbors) &&
           (reader->header.patches == kernels ||
            hc_fail("%s has %d kernels, but the connection has %lld", path, reader->header.patches,
                    (long long)kernels));
}

bool hc_pvp_load_weights(hc_comm comm, const char *path, int frame, hc_weights *weights) {
    hc_weight_reader reader = {0};
    float *values = hc_weights_write(weights, 0);
    bool ok = comm.rank > 0 ||
              (hc_weight_file_open(&reader, path, frame) && hc_check_kernels(&reader, weights) &&
               hc_weight_file_read(&reader, weights->arbors * weights->kernels, values));
    if (!hc_agree(comm, hc_file_close(&reader.file) && ok))
        return false;
    hc_broadcast(comm, values, (size_t)(weights->arbors * hc_arbor_size(weights)) * sizeof *values);
    return true;
}

hc_pvp_weight_header hc_pvp_weight_header_for(hc_shape kernels, hc_shape patch, int arbors,
                                              double time, bool compressed) {
    return (hc_pvp_weight_header){
        .base = {.header_size = sizeof(hc_pvp_weight_header),
                 .num_params = sizeof(hc_pvp_weight_header) / sizeof(int32_t),
                 .file_type = HC_PVP_SHARED,
                 .nx = kernels.nx,
                 .ny = kernels.ny * kernels.nz,
                 .nf = kernels.nf,
                 .num_records = arbors,
                 .data_size = compressed ? 1 : 4,
                 .data_type = compressed ? HC_PVP_BYTE : HC_PVP_FLOAT,
                 .nx_procs = 1,
                 .ny_procs = 1,
                 .nx_extended = kernels.nx,
                 .ny_extended = kernels.ny * kernels.nz,
                 .ky0 = patch.nz > 1 ? patch.nz : 0,
                 .nbatch = 1,
                 .nbands = arbors,
                 .time = time},
        .nxp = patch.nx,
        .nyp = patch.ny * patch.nz,
        .nfp = patch.nf,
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
    patch_header patch = {(uint16_t)header->nxp, (uint16_t)header->nyp, 0};
    hc_write(writer, &patch, sizeof patch);
    if (header->base.data_type == HC_PVP_BYTE)
        write_as_bytes(writer, values, patch_values(header), header->min, header->max);
    else
        hc_write(writer, values, (size_t)patch_values(header) * sizeof *values);
}

void hc_pvp_write_weights(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed) {
    if (weights->per_neuron) {
        hc_pvp_write_patches(writer, weights, time, compressed);
        return;
    }
    if (!writer->file.is_open)
        return;
    const float *values = hc_weights_read(weights, 0);
    hc_pvp_weight_header header = hc_pvp_weight_header_for(weights->held.shape, weights->part.shape,
                                                           weights->arbors, time, compressed);
    hc_pvp_widen_extremes(&header, values, weights->arbors * hc_arbor_size(weights));
    hc_write(writer, &header, sizeof header);
    for (int64_t k = 0; k < weights->arbors * weights->kernels; k++)
        hc_pvp_write_patch(writer, &header, values + k * weights->patch_size);
}
