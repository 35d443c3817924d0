#include "app/encode/code_file.h"

#include "app/encode/npz.h"
#include "base/error.h"

#include <string.h>

struct hc_code_format {
    const char *extension;
    void (*begin)(hc_code_file *file);
    void (*append)(hc_code_file *file, const hc_pvp_sparse_entry *entries, int64_t count);
    void (*end)(hc_code_file *file); // optional
};

static void begin_array(hc_code_file *file) {
    hc_npy_shape array = {1, {file->count}};
    for (int a = HC_AXES - file->sides; a < HC_AXES; a++)
        array.size[array.axes++] = file->shape.extent[a];
    array.size[array.axes++] = file->shape.nf;
    hc_npy_write_header(&file->file, array);
    if (hc_buffer_resize(&file->dense, hc_element_size(file->shape), sizeof(float)))
        memset(file->dense.data, 0, file->dense.size);
}

static void append_to_array(hc_code_file *file, const hc_pvp_sparse_entry *entries, int64_t count) {
    float *values = (float *)file->dense.data;
    for (int64_t i = 0; i < count; i++)
        values[entries[i].index] = entries[i].value;
    hc_write(&file->file, values, file->dense.size);
    for (int64_t i = 0; i < count; i++)
        values[entries[i].index] = 0;
}

static void begin_pvp(hc_code_file *file) {
    if (file->count > INT32_MAX)
        hc_error_set("a PVP file cannot hold %lld frames", (long long)file->count);
    hc_pvp_header header = hc_pvp_layer_header(file->shape, true, (int)file->count);
    hc_write(&file->file, &header, sizeof header);
}

static void append_to_pvp(hc_code_file *file, const hc_pvp_sparse_entry *entries, int64_t count) {
    hc_pvp_write_sparse_frame(&file->file, (double)file->written, entries, (int32_t)count);
}

// A member of an archive is written in one piece, so the three that grow together wait in files.
static void begin_csr(hc_code_file *file) {
    const char *path = file->file.file.path.text;
    hc_writer_create(&file->values, hc_path_format("%s.v", path).text, false);
    hc_writer_create(&file->indices, hc_path_format("%s.i", path).text, false);
    hc_writer_create(&file->row_starts, hc_path_format("%s.r", path).text, false);
    hc_write(&file->row_starts, &file->nonzero, sizeof file->nonzero);
}

static void append_to_csr(hc_code_file *file, const hc_pvp_sparse_entry *entries, int64_t count) {
    enum { RUN = 1024 };
    for (int64_t first = 0; first < count; first += RUN) {
        float values[RUN];
        uint32_t indices[RUN];
        size_t length = (size_t)hc_min64(RUN, count - first);
        for (size_t i = 0; i < length; i++) {
            values[i] = entries[first + i].value;
            indices[i] = entries[first + i].index;
        }
        hc_write(&file->values, values, length * sizeof *values);
        hc_write(&file->indices, indices, length * sizeof *indices);
    }
    hc_write(&file->row_starts, &file->nonzero, sizeof file->nonzero);
}

static hc_npz_member member_from(hc_writer *scratch, const char *name, const char *type,
                                 int64_t count) {
    hc_writer_close(scratch);
    return (hc_npz_member){
        name, type, {1, {count}}, scratch->length, NULL, scratch->file.path.text};
}

static void end_csr(hc_code_file *file) {
    int64_t shape[] = {file->count, hc_element_size(file->shape)};
    hc_npz_member members[] = {member_from(&file->indices, "indices.npy", "<i4", file->nonzero),
                               member_from(&file->row_starts, "indptr.npy", "<i8", file->count + 1),
                               {"format.npy", "|S3", {0}, 3, "csr"},
                               {"shape.npy", "<i8", {1, {2}}, sizeof shape, shape},
                               member_from(&file->values, "data.npy", "<f4", file->nonzero)};
    if (!hc_error_pending())
        hc_write_npz(&file->file, members, HC_COUNT(members));
}

static const struct hc_code_format *format_of(const char *path) {
    static const struct hc_code_format formats[] = {{".npy", begin_array, append_to_array},
                                                    {".pvp", begin_pvp, append_to_pvp},
                                                    {".npz", begin_csr, append_to_csr, end_csr}};
    for (int i = 0; i < HC_COUNT(formats); i++)
        if (hc_has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

bool hc_is_code_file(const char *path) {
    return format_of(path) != NULL;
}

static bool create(hc_writer *writer, hc_outputs *outputs, const char *path) {
    return hc_outputs_add(outputs, path) &&
           hc_writer_create(writer, hc_temporary_output(path).text, false);
}

bool hc_code_file_open(hc_code_file *file, hc_outputs *outputs) {
    if (hc_element_size(file->shape) > INT32_MAX)
        return hc_fail("a code of %s has 2^31 values or more; cut the samples into parts",
                       hc_format_shape(file->shape).text);
    if (!create(&file->file, outputs, file->path) ||
        !create(&file->names, outputs, hc_path_format("%s.names.txt", file->path).text))
        return false;
    file->format = format_of(file->path);
    file->format->begin(file);
    return !hc_error_pending();
}

bool hc_code_file_append(hc_code_file *file, const char *name, const hc_pvp_sparse_entry *entries,
                         int64_t count) {
    file->nonzero += count;
    file->format->append(file, entries, count);
    file->written++;
    hc_write_name(&file->names, name);
    return !hc_error_pending();
}

bool hc_code_file_close(hc_code_file *file) {
    if (file->format && file->format->end)
        file->format->end(file);
    hc_buffer_free(&file->dense);
    hc_writer_close(&file->names);
    return hc_writer_close(&file->file);
}
