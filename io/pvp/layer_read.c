#include "io/pvp/layer.h"

#include "base/error.h"
#include "base/random.h"

#include <string.h>

enum { SPARSE_FRAME_HEAD = sizeof(double) + sizeof(int32_t) };

static bool check_data_type(const hc_pvp_reader *reader) {
    const hc_pvp_header *header = &reader->header;
    int size = header->data_size, type = header->data_type;
    bool known = header->file_type == HC_PVP_SPARSE   ? size == 8
                 : header->file_type == HC_PVP_BINARY ? size == 4
                 : type == HC_PVP_BYTE                ? size == 1
                                       : size == 4 && (type == HC_PVP_FLOAT || type == HC_PVP_INT);
    return known || hc_fail("%s holds no activities: its dataType is %d and its dataSize %d",
                            reader->file.path.text, type, size);
}

static bool cut_short(hc_pvp_reader *reader, int64_t whole_frames) {
    if (reader->may_be_growing) {
        reader->shape.nb = (int)whole_frames;
        return true;
    }
    return hc_fail("%s has been cut short: its header promises %d frames, but it holds %lld",
                   reader->file.path.text, reader->shape.nb, (long long)whole_frames);
}

static int64_t dense_frame_size(const hc_pvp_reader *reader) {
    int64_t bytes = hc_product(hc_element_size(reader->shape), reader->header.data_size);
    return (int64_t)sizeof(double) + hc_min64(bytes, INT64_MAX / 2);
}

static int64_t frame_start(const hc_pvp_reader *reader, int frame) {
    if (reader->header.file_type == HC_PVP_DENSE)
        return reader->header.header_size + frame * dense_frame_size(reader);
    return ((const int64_t *)reader->starts.data)[frame];
}

static bool index_sparse_frames(hc_pvp_reader *reader) {
    int64_t at = reader->header.header_size;
    for (int frame = 0; frame < reader->shape.nb; frame++) {
        int32_t count;
        if (!hc_buffer_append(&reader->starts, &at, sizeof at))
            return false;
        if (reader->file.size - at < SPARSE_FRAME_HEAD)
            return cut_short(reader, frame);
        if (!hc_file_read(&reader->file, at + (int64_t)sizeof(double), &count, sizeof count))
            return false;
        at += SPARSE_FRAME_HEAD + (int64_t)count * reader->header.data_size;
        if (count < 0 || at > reader->file.size)
            return cut_short(reader, frame);
    }
    return hc_buffer_append(&reader->starts, &at, sizeof at);
}

static bool open_file(hc_pvp_reader *reader, const char *path) {
    *reader = (hc_pvp_reader){0};
    return hc_file_open(&reader->file, path, HC_FILE_READ) &&
           hc_pvp_read_header(&reader->file, 0, &reader->header);
}

static bool check_frames(hc_pvp_reader *reader, const char *path) {
    const hc_pvp_header *header = &reader->header;
    if (hc_pvp_holds_weights(header))
        return hc_fail("%s holds weights, where a layer's activity is wanted", path);
    if (header->nx < 1 || header->ny < 1 || header->nf < 1 || header->nbands < 0)
        return hc_fail("%s is damaged: its header gives %d frames of %d x %d x %d", path,
                       header->nbands, header->nx, header->ny, header->nf);
    reader->shape = (hc_shape){
        .nb = header->nbands, .nz = 1, .ny = header->ny, .nx = header->nx, .nf = header->nf};
    if (!check_data_type(reader))
        return false;
    if (header->file_type != HC_PVP_DENSE)
        return index_sparse_frames(reader);
    int64_t whole_frames = (reader->file.size - header->header_size) / dense_frame_size(reader);
    return whole_frames >= header->nbands || cut_short(reader, whole_frames);
}

bool hc_pvp_open(hc_pvp_reader *reader, const char *path) {
    return open_file(reader, path) && check_frames(reader, path);
}

bool hc_pvp_open_generators(hc_pvp_reader *reader, const char *path) {
    hc_pvp_header *header = &reader->header;
    if (!open_file(reader, path))
        return false;
    if (header->data_type != HC_PVP_GENERATOR || header->data_size != sizeof(hc_generator) ||
        header->nf < 1 || header->nf > INT32_MAX / HC_GENERATOR_WORDS)
        return hc_fail("%s holds no random generators: its dataType is %d, its dataSize %d and its "
                       "nf %d",
                       path, header->data_type, header->data_size, header->nf);
    header->nf *= HC_GENERATOR_WORDS;
    header->data_type = HC_PVP_FLOAT;
    header->data_size = sizeof(float);
    return check_frames(reader, path);
}

bool hc_pvp_open_growing(hc_pvp_reader *reader, const char *path) {
    bool ok = open_file(reader, path);
    reader->may_be_growing = true;
    return ok && check_frames(reader, path);
}

void hc_pvp_close(hc_pvp_reader *reader) {
    hc_file_close(&reader->file);
    hc_buffer_free(&reader->starts);
    hc_buffer_free(&reader->raw);
}

hc_shape hc_pvp_volume_shape(const hc_pvp_reader *reader) {
    hc_shape shape = reader->shape;
    int depth = reader->header.ky0;
    shape.nz = depth > 1 && shape.ny % depth == 0 ? depth : 1;
    shape.ny /= shape.nz;
    return shape;
}

bool hc_pvp_read_time(const hc_pvp_reader *reader, int frame, double *time) {
    return hc_file_read(&reader->file, frame_start(reader, frame), time, sizeof *time);
}

bool hc_pvp_count_batch(const hc_pvp_reader *reader, int *elements) {
    for (*elements = 1; *elements < reader->shape.nb; ++*elements) {
        double first, time;
        if (!hc_pvp_read_time(reader, 0, &first) || !hc_pvp_read_time(reader, *elements, &time))
            return false;
        if (time != first)
            break;
    }
    return true;
}

static bool read_raw(hc_pvp_reader *reader, int64_t offset, int64_t size) {
    return hc_buffer_resize(&reader->raw, size, 1) &&
           hc_file_read(&reader->file, offset, reader->raw.data, reader->raw.size);
}

bool hc_pvp_read_values(hc_pvp_reader *reader, int frame, int64_t first, int64_t count,
                        float *values) {
    int size = reader->header.data_size;
    int64_t offset = frame_start(reader, frame) + (int64_t)sizeof(double) + first * size;
    if (reader->header.data_type == HC_PVP_FLOAT)
        return hc_file_read(&reader->file, offset, values, (size_t)(count * size));
    if (!read_raw(reader, offset, count * size))
        return false;
    const void *raw = reader->raw.data;
    for (int64_t i = 0; i < count; i++)
        values[i] = size == 1 ? (float)((const uint8_t *)raw)[i] : (float)((const int32_t *)raw)[i];
    return true;
}

bool hc_pvp_read_frame(hc_pvp_reader *reader, int frame, float *values) {
    int64_t size = hc_element_size(reader->shape);
    if (reader->header.file_type == HC_PVP_DENSE)
        return hc_pvp_read_values(reader, frame, 0, size, values);
    int64_t start = frame_start(reader, frame) + SPARSE_FRAME_HEAD;
    if (!read_raw(reader, start, frame_start(reader, frame + 1) - start))
        return false;
    hc_fill(values, size, 0);
    for (size_t at = 0; at < reader->raw.size; at += (size_t)reader->header.data_size) {
        hc_pvp_sparse_entry entry = {.value = 1}; // a binary file has only the indices
        memcpy(&entry, reader->raw.data + at, (size_t)reader->header.data_size);
        if (entry.index >= size)
            return hc_fail("%s: frame %d has the index %u, beyond its %lld neurons",
                           reader->file.path.text, frame, entry.index, (long long)size);
        values[entry.index] = entry.value;
    }
    return true;
}
