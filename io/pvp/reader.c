#include "io/pvp/reader.h"

#include "base/error.h"
#include "base/random.h"
#include "io/numbers.h"

#include <string.h>

enum { SPARSE_HEAD = sizeof(double) + sizeof(int32_t), PATCH_HEAD = sizeof(hc_pvp_patch_header) };
// Values are converted, and visited, so many at a time.
enum { CHUNK = 1 << 16, BUNCH = 4096 };

static bool holds_weights(const hc_pvp_reader *reader) {
    return hc_pvp_holds_weights(&reader->header);
}

static bool is_sparse(const hc_pvp_reader *reader) {
    return !holds_weights(reader) && reader->header.file_type != HC_PVP_DENSE;
}

// Saturates well below the limit, so that a header's size can still be added.
static int64_t bytes_of(int64_t count, int size) {
    return hc_min64(hc_product(count, size), INT64_MAX / 4);
}

static int64_t dense_frame_size(const hc_pvp_reader *reader) {
    return (int64_t)sizeof(double) + bytes_of(reader->size, reader->header.data_size);
}

static int64_t frame_start(const hc_pvp_reader *reader, int frame) {
    if (reader->header.file_type == HC_PVP_DENSE)
        return reader->header.header_size + frame * dense_frame_size(reader);
    return ((const int64_t *)reader->starts.data)[frame];
}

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
    if (reader->options & HC_PVP_GROWING) {
        reader->shape.nb = (int)whole_frames;
        return true;
    }
    return hc_fail("%s has been cut short: its header promises %d frames, but it holds %lld",
                   reader->file.path.text, reader->shape.nb, (long long)whole_frames);
}

static bool index_sparse_frames(hc_pvp_reader *reader) {
    if (reader->size > UINT32_MAX)
        return hc_fail("%s is damaged: a sparse frame's indices cannot reach across %s neurons",
                       reader->file.path.text, hc_format_shape(reader->shape).text);
    int64_t at = reader->header.header_size;
    for (int frame = 0; frame < reader->shape.nb; frame++) {
        int32_t count;
        if (!hc_buffer_append(&reader->starts, &at, sizeof at))
            return false;
        if (reader->file.size - at < SPARSE_HEAD)
            return cut_short(reader, frame);
        if (!hc_file_read(&reader->file, at + (int64_t)sizeof(double), &count, sizeof count))
            return false;
        at += SPARSE_HEAD + (int64_t)count * reader->header.data_size;
        if (count < 0 || at > reader->file.size)
            return cut_short(reader, frame);
    }
    return hc_buffer_append(&reader->starts, &at, sizeof at);
}

static bool open_empty_window(const hc_pvp_reader *reader) {
    return (reader->options & HC_PVP_WINDOW) ||
           hc_fail("%s holds no values: it is damaged, or of an I/O block that has no part of its "
                   "layer; hypercol merge joins the blocks' files",
                   reader->file.path.text);
}

static bool open_layer(hc_pvp_reader *reader) {
    const hc_pvp_header *header = &reader->header;
    if (header->nx == 0 && header->ny == 0)
        return open_empty_window(reader);
    if (header->nx < 1 || header->ny < 1 || header->nf < 1 || header->nbands < 0)
        return hc_fail("%s is damaged: its header gives %d frames of %d x %d x %d",
                       reader->file.path.text, header->nbands, header->nx, header->ny, header->nf);
    reader->shape = (hc_shape){
        .nb = header->nbands, .nz = 1, .ny = header->ny, .nx = header->nx, .nf = header->nf};
    reader->size = hc_element_size(reader->shape);
    if (!check_data_type(reader))
        return false;
    if (is_sparse(reader))
        return index_sparse_frames(reader);
    int64_t whole_frames = (reader->file.size - header->header_size) / dense_frame_size(reader);
    return whole_frames >= header->nbands || cut_short(reader, whole_frames);
}

static bool open_generators(hc_pvp_reader *reader) {
    hc_pvp_header *header = &reader->header;
    if (header->data_type != HC_PVP_GENERATOR || header->data_size != sizeof(hc_generator) ||
        header->nf < 1 || header->nf > INT32_MAX / HC_GENERATOR_WORDS)
        return hc_fail("%s holds no random generators: its dataType is %d, its dataSize %d and its "
                       "nf %d",
                       reader->file.path.text, header->data_type, header->data_size, header->nf);
    header->nf *= HC_GENERATOR_WORDS;
    header->data_type = HC_PVP_FLOAT;
    header->data_size = sizeof(float);
    return open_layer(reader);
}

static int bytes_of_a_weight(const hc_pvp_weight_header *header) {
    return header->base.data_type == HC_PVP_BYTE ? 1 : (int)sizeof(float);
}

// A resumed run may have changed the compression, but nothing else.
static bool continues(const hc_pvp_weight_header *first, const hc_pvp_weight_header *next) {
    return next->base.header_size == first->base.header_size && next->nxp == first->nxp &&
           next->nyp == first->nyp && next->nfp == first->nfp && next->patches == first->patches &&
           next->base.num_records == first->base.num_records &&
           (next->base.data_type == HC_PVP_BYTE || next->base.data_type == HC_PVP_FLOAT);
}

static bool index_weight_frames(hc_pvp_reader *reader) {
    const hc_file *file = &reader->file;
    int64_t at = 0, patches = reader->size / hc_element_size(reader->shape);
    hc_pvp_weight_header next = reader->weights;
    for (; file->size - at >= (int64_t)sizeof next; reader->shape.nb++) {
        if (!hc_file_read(file, at, &next, sizeof next))
            return false;
        int64_t bytes = (int64_t)sizeof next + bytes_of(patches, PATCH_HEAD) +
                        bytes_of(reader->size, bytes_of_a_weight(&next));
        if (!continues(&reader->weights, &next) || bytes > file->size - at)
            break;
        if (!hc_buffer_append(&reader->starts, &at, sizeof at))
            return false;
        at += bytes;
    }
    if (at == file->size || ((reader->options & HC_PVP_GROWING) && at > 0))
        return true;
    return continues(&reader->weights, &next)
               ? hc_fail("%s has been cut short: it ends within frame %d", file->path.text,
                         reader->shape.nb)
               : hc_fail("%s is damaged: frame %d has another shape than the first",
                         file->path.text, reader->shape.nb);
}

static bool open_weights(hc_pvp_reader *reader) {
    hc_pvp_weight_header *header = &reader->weights;
    if (!hc_file_read(&reader->file, 0, header, sizeof *header))
        return false;
    if (header->base.data_type != HC_PVP_BYTE && header->base.data_type != HC_PVP_FLOAT)
        return hc_fail("%s has dataType %d, but weights are bytes (1) or floats (3)",
                       reader->file.path.text, header->base.data_type);
    if ((header->nxp == 0 && header->nyp == 0) || (header->patches == 0 && header->base.nx == 0))
        return open_empty_window(reader);
    if (header->nxp < 1 || header->nyp < 1 || header->nfp < 1 || header->patches < 1 ||
        header->base.num_records < 1)
        return hc_fail("%s is damaged: its header gives %d arbors of %d patches of %d x %d x %d",
                       reader->file.path.text, header->base.num_records, header->patches,
                       header->nxp, header->nyp, header->nfp);
    reader->shape = (hc_shape){.nz = 1, .ny = header->nyp, .nx = header->nxp, .nf = header->nfp};
    reader->size = hc_product(hc_element_size(reader->shape),
                              (int64_t)header->patches * header->base.num_records);
    return index_weight_frames(reader);
}

bool hc_pvp_open(hc_pvp_reader *reader, const char *path, int options) {
    *reader = (hc_pvp_reader){.options = options, .checked_frame = -1};
    if (!hc_file_open(&reader->file, path, HC_FILE_READ))
        return false;
    if (reader->file.size == 0 && (options & HC_PVP_WEIGHTS)) { // a run has yet to write a frame
        reader->header.file_type = HC_PVP_SHARED;
        return true;
    }
    if (!hc_pvp_read_header(&reader->file, 0, &reader->header))
        return false;
    if (holds_weights(reader))
        return options & HC_PVP_WEIGHTS
                   ? open_weights(reader)
                   : hc_fail("%s holds weights, where a layer's activity is wanted", path);
    if (options & HC_PVP_GENERATORS)
        return open_generators(reader);
    return options & HC_PVP_LAYERS
               ? open_layer(reader)
               : hc_fail("%s holds a layer's activity, where weights are wanted", path);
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
    int64_t within = holds_weights(reader) ? offsetof(hc_pvp_header, time) : 0;
    return hc_file_read(&reader->file, frame_start(reader, frame) + within, time, sizeof *time);
}

bool hc_pvp_read_weight_header(const hc_pvp_reader *reader, int frame,
                               hc_pvp_weight_header *header) {
    return hc_file_read(&reader->file, frame_start(reader, frame), header, sizeof *header);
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

static bool read_dense(hc_pvp_reader *reader, int frame, int64_t first, int64_t count,
                       float *values) {
    int size = reader->header.data_size;
    int64_t offset = frame_start(reader, frame) + (int64_t)sizeof(double) + first * size;
    if (reader->header.data_type == HC_PVP_FLOAT)
        return hc_file_read(&reader->file, offset, values, (size_t)(count * size));
    if (!read_raw(reader, offset, count * size))
        return false;
    hc_numbers_to_floats((hc_numbers){size == 1 ? HC_U8 : HC_I32, reader->raw.data, count}, 0,
                         count, values);
    return true;
}

static bool read_weights(hc_pvp_reader *reader, int frame, int64_t first, int64_t count,
                         float *values) {
    hc_pvp_weight_header header;
    if (!hc_pvp_read_weight_header(reader, frame, &header))
        return false;
    int64_t patch = hc_element_size(reader->shape), size = bytes_of_a_weight(&header);
    int64_t heads_before = first / patch + 1,
            heads_within = (first + count - 1) / patch - first / patch;
    int64_t offset = frame_start(reader, frame) + (int64_t)sizeof header;
    if (!read_raw(reader, offset + heads_before * PATCH_HEAD + first * size,
                  heads_within * PATCH_HEAD + count * size))
        return false;
    const uint8_t *raw = (const uint8_t *)reader->raw.data;
    for (int64_t done = 0, run; done < count; done += run) {
        run = hc_min64(count - done, patch - (first + done) % patch);
        raw += done > 0 ? PATCH_HEAD : 0;
        if (size > 1)
            memcpy(values + done, raw, (size_t)(run * size));
        for (int64_t i = 0; size == 1 && i < run; i++)
            values[done + i] = header.min + (header.max - header.min) * ((float)raw[i] / 255);
        raw += run * size;
    }
    return true;
}

static int64_t count_entries(const hc_pvp_reader *reader, int frame) {
    return (frame_start(reader, frame + 1) - frame_start(reader, frame) - SPARSE_HEAD) /
           reader->header.data_size;
}

static bool read_entries(hc_pvp_reader *reader, int frame, int64_t first, int count, float *values,
                         int64_t *places) {
    char raw[BUNCH * sizeof(hc_pvp_sparse_entry)];
    int64_t size = reader->header.data_size;
    if (!hc_file_read(&reader->file, frame_start(reader, frame) + SPARSE_HEAD + first * size, raw,
                      (size_t)(count * size)))
        return false;
    for (int i = 0; i < count; i++) {
        hc_pvp_sparse_entry entry = {.value = 1}; // a binary file has only the indices
        memcpy(&entry, raw + i * size, (size_t)size);
        if (entry.index >= reader->size)
            return hc_fail("%s: frame %d has the index %u, beyond its %lld neurons",
                           reader->file.path.text, frame, entry.index, (long long)reader->size);
        values[i] = entry.value;
        places[i] = entry.index;
    }
    return true;
}

// Visits the stored values from number `first` up to `end`.
static bool scan(hc_pvp_reader *reader, int frame, int64_t first, int64_t end,
                 hc_value_visitor *visit, void *context) {
    float values[BUNCH];
    int64_t places[BUNCH];
    for (; first < end; first += BUNCH) {
        int count = (int)hc_min64(BUNCH, end - first);
        for (int i = 0; i < count; i++)
            places[i] = first + i;
        if (!(is_sparse(reader) ? read_entries(reader, frame, first, count, values, places)
                                : hc_pvp_read_values(reader, frame, first, count, values)))
            return false;
        visit(values, places, count, context);
    }
    return true;
}

bool hc_pvp_scan(hc_pvp_reader *reader, int frame, hc_value_visitor *visit, void *context) {
    int64_t end = is_sparse(reader) ? count_entries(reader, frame) : reader->size;
    return scan(reader, frame, 0, end, visit, context);
}

// The context is the last place, and INT64_MAX once the order has been broken.
static void follow_order(const float *values, const int64_t *places, int count, void *context) {
    (void)values;
    int64_t *last = context;
    for (int i = 0; i < count; i++)
        *last = places[i] >= *last ? places[i] : INT64_MAX;
}

// The number of entries before a place, in a sorted frame.
static bool bisect(hc_pvp_reader *reader, int frame, int64_t place, int64_t *before) {
    *before = 0;
    for (int64_t end = count_entries(reader, frame); *before < end;) {
        int64_t middle = (*before + end) / 2, found = 0;
        float value;
        if (!read_entries(reader, frame, middle, 1, &value, &found))
            return false;
        if (found < place)
            *before = middle + 1;
        else
            end = middle;
    }
    return true;
}

typedef struct {
    int64_t first, count;
    float *values;
} window;

static void fill_window(const float *values, const int64_t *places, int count, void *context) {
    const window *w = context;
    for (int i = 0; i < count; i++)
        if (places[i] >= w->first && places[i] < w->first + w->count)
            w->values[places[i] - w->first] = values[i];
}

// Other programs may write the indices in any order, and then all of them must be looked at.
static bool read_sparse(hc_pvp_reader *reader, int frame, window w) {
    int64_t first = 0, end = count_entries(reader, frame), last = 0;
    hc_fill(w.values, w.count, 0);
    if (w.count == reader->size || end <= BUNCH)
        return scan(reader, frame, first, end, fill_window, &w);
    if (reader->checked_frame != frame) {
        if (!scan(reader, frame, first, end, follow_order, &last))
            return false;
        reader->checked_frame = frame;
        reader->is_sorted = last != INT64_MAX;
    }
    return (!reader->is_sorted || (bisect(reader, frame, w.first, &first) &&
                                   bisect(reader, frame, w.first + w.count, &end))) &&
           scan(reader, frame, first, end, fill_window, &w);
}

bool hc_pvp_read_values(hc_pvp_reader *reader, int frame, int64_t first, int64_t count,
                        float *values) {
    if (is_sparse(reader))
        return read_sparse(reader, frame, (window){first, count, values});
    bool ok = true;
    for (int64_t done = 0; ok && done < count; done += CHUNK)
        ok = (holds_weights(reader) ? read_weights : read_dense)(
            reader, frame, first + done, hc_min64(CHUNK, count - done), values + done);
    return ok;
}
