#include "io/frames/part.h"

#include "base/error.h"
#include "io/pvp/weights.h"

#include <string.h>

enum { PATCH_HEAD = 8, SPARSE_HEAD = 12, BUNCH = 4096 };

static bool holds_weights(const hc_part *part) {
    return hc_pvp_holds_weights(&part->reader.header);
}

static int64_t start_of(const hc_part *part, int frame) {
    return ((const int64_t *)part->reader.starts.data)[frame];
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

static bool index_weights(hc_part *part, bool may_be_growing) {
    const hc_file *file = &part->reader.file;
    int64_t patches = part->size / hc_element_size(part->shape), at = 0;
    for (hc_pvp_weight_header header; file->size - at >= (int64_t)sizeof header; part->shape.nb++) {
        if (!hc_file_read(file, at, &header, sizeof header))
            return false;
        if (!continues(&part->weights, &header))
            return hc_fail("%s is damaged: frame %d has another shape than the first",
                           file->path.text, part->shape.nb);
        int64_t bytes =
            (int64_t)sizeof header + patches * PATCH_HEAD + part->size * bytes_of_a_weight(&header);
        if (bytes > file->size - at)
            break;
        if (!hc_buffer_append(&part->reader.starts, &at, sizeof at))
            return false;
        at += bytes;
    }
    return at == file->size || may_be_growing ||
           hc_fail("%s has been cut short: it ends within frame %d", file->path.text,
                   part->shape.nb);
}

static bool open_weights(hc_part *part, const char *path, bool may_be_growing) {
    if (part->reader.header.header_size == 0) // empty: it has had no write
        return true;
    hc_weight_reader first;
    bool ok = hc_weight_file_open(&first, path, 0);
    part->reader.file = first.file;
    if (!ok)
        return false;
    const hc_pvp_weight_header *header = &first.header;
    int depth = header->base.ky0 > 1 && header->nyp % header->base.ky0 == 0 ? header->base.ky0 : 1;
    part->weights = *header;
    part->shape =
        (hc_shape){.nz = depth, .ny = header->nyp / depth, .nx = header->nxp, .nf = header->nfp};
    part->size = hc_element_size(part->shape) * header->patches * header->base.num_records;
    return index_weights(part, may_be_growing);
}

bool hc_part_open(hc_part *part, const char *path, bool may_be_growing) {
    *part = (hc_part){.checked_frame = -1};
    if (!hc_pvp_peek(path, &part->reader.header))
        return false;
    if (holds_weights(part))
        return open_weights(part, path, may_be_growing);
    if (!(may_be_growing ? hc_pvp_open_growing : hc_pvp_open)(&part->reader, path))
        return false;
    part->shape = hc_pvp_volume_shape(&part->reader);
    part->size = hc_element_size(part->shape);
    return part->reader.header.file_type == HC_PVP_DENSE || part->size <= UINT32_MAX ||
           hc_fail("%s is damaged: a sparse frame's indices cannot reach across %s neurons", path,
                   hc_format_shape(part->shape).text);
}

void hc_part_close(hc_part *part) {
    hc_pvp_close(&part->reader);
}

bool hc_part_time(const hc_part *part, int frame, double *time) {
    if (!holds_weights(part))
        return hc_pvp_read_time(&part->reader, frame, time);
    int64_t at = start_of(part, frame) + (int64_t)offsetof(hc_pvp_header, time);
    return hc_file_read(&part->reader.file, at, time, sizeof *time);
}

static bool read_weights(hc_part *part, int frame, int64_t first, int64_t count, float *values) {
    hc_pvp_reader *reader = &part->reader;
    hc_pvp_weight_header header;
    if (!hc_file_read(&reader->file, start_of(part, frame), &header, sizeof header))
        return false;
    int64_t patch = hc_element_size(part->shape), size = bytes_of_a_weight(&header);
    int64_t at = start_of(part, frame) + (int64_t)sizeof header + (first / patch + 1) * PATCH_HEAD +
                 first * size;
    int64_t heads = (first + count - 1) / patch - first / patch;
    if (!hc_buffer_resize(&reader->raw, count * size + heads * PATCH_HEAD, 1) ||
        !hc_file_read(&reader->file, at, reader->raw.data, reader->raw.size))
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

static int64_t count_entries(const hc_part *part, int frame) {
    return (start_of(part, frame + 1) - start_of(part, frame) - SPARSE_HEAD) /
           part->reader.header.data_size;
}

static bool read_entries(hc_part *part, int frame, int64_t first, int count, float *values,
                         int64_t *places) {
    char raw[BUNCH * sizeof(hc_pvp_sparse_entry)];
    int64_t size = part->reader.header.data_size;
    if (!hc_file_read(&part->reader.file, start_of(part, frame) + SPARSE_HEAD + first * size, raw,
                      (size_t)(count * size)))
        return false;
    for (int i = 0; i < count; i++) {
        hc_pvp_sparse_entry entry = {.value = 1}; // a binary file has only the indices
        memcpy(&entry, raw + i * size, (size_t)size);
        if (entry.index >= part->size)
            return hc_fail("%s: frame %d has the index %u, beyond its %lld neurons",
                           part->reader.file.path.text, frame, entry.index, (long long)part->size);
        values[i] = entry.value;
        places[i] = entry.index;
    }
    return true;
}

static bool is_sparse(const hc_part *part) {
    return !holds_weights(part) && part->reader.header.file_type != HC_PVP_DENSE;
}

static bool read_dense(hc_part *part, int frame, int64_t first, int64_t count, float *values) {
    return holds_weights(part) ? read_weights(part, frame, first, count, values)
                               : hc_pvp_read_values(&part->reader, frame, first, count, values);
}

// Visits the stored values from number `first` up to `end`.
static bool scan(hc_part *part, int frame, int64_t first, int64_t end, hc_value_visitor *visit,
                 void *context) {
    float values[BUNCH];
    int64_t places[BUNCH];
    for (; first < end; first += BUNCH) {
        int count = (int)hc_min64(BUNCH, end - first);
        for (int i = 0; i < count; i++)
            places[i] = first + i;
        if (!(is_sparse(part) ? read_entries(part, frame, first, count, values, places)
                              : read_dense(part, frame, first, count, values)))
            return false;
        visit(values, places, count, context);
    }
    return true;
}

bool hc_part_scan(hc_part *part, int frame, hc_value_visitor *visit, void *context) {
    int64_t end = is_sparse(part) ? count_entries(part, frame) : part->size;
    return scan(part, frame, 0, end, visit, context);
}

// The context is the last place, and INT64_MAX once the order has been broken.
static void follow_order(const float *values, const int64_t *places, int count, void *context) {
    (void)values;
    int64_t *last = context;
    for (int i = 0; i < count; i++)
        *last = places[i] >= *last ? places[i] : INT64_MAX;
}

// The number of entries before a place, in a sorted frame.
static bool bisect(hc_part *part, int frame, int64_t place, int64_t *before) {
    *before = 0;
    for (int64_t end = count_entries(part, frame); *before < end;) {
        int64_t middle = (*before + end) / 2, found = 0;
        float value;
        if (!read_entries(part, frame, middle, 1, &value, &found))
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
static bool read_sparse(hc_part *part, int frame, window w) {
    int64_t first = 0, end = count_entries(part, frame), last = 0;
    hc_fill(w.values, w.count, 0);
    if (w.count == part->size)
        return scan(part, frame, first, end, fill_window, &w);
    if (part->checked_frame != frame) {
        if (!scan(part, frame, first, end, follow_order, &last))
            return false;
        part->checked_frame = frame;
        part->is_sorted = last != INT64_MAX;
    }
    return (!part->is_sorted || (bisect(part, frame, w.first, &first) &&
                                 bisect(part, frame, w.first + w.count, &end))) &&
           scan(part, frame, first, end, fill_window, &w);
}

bool hc_part_read(hc_part *part, int frame, int64_t first, int64_t count, float *values) {
    return is_sparse(part) ? read_sparse(part, frame, (window){first, count, values})
                           : read_dense(part, frame, first, count, values);
}
