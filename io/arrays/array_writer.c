#include "io/arrays/array_writer.h"

#include "base/error.h"
#include "io/arrays/nifti.h"

#include <string.h>
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, DEFAULT_MEMORY = 8, PIECE = 1 << 16 };

hc_array_kind hc_array_kind_of(const char *path) {
    if (hc_has_extension(path, ".nii") || hc_has_extension(path, ".nii.gz"))
        return HC_NIFTI_ARRAY;
    if (hc_has_extension(path, ".h5") || hc_has_extension(path, ".hdf5"))
        return HC_HDF5_ARRAY;
    return hc_has_extension(path, ".npy") ? HC_NPY_ARRAY : HC_NO_ARRAY;
}

static hc_npy_shape default_axes(const hc_array_plan *plan) {
    hc_shape sample = plan->sample;
    bool has_features = sample.nf > 1 || plan->type == HC_F32;
    hc_npy_shape array = {plan->count > 0, {plan->count}};
    if (has_features && plan->channels_first)
        array.size[array.axes++] = sample.nf;
    for (int a = sample.nz > 1 ? HC_Z : HC_Y; a < HC_AXES && hc_has_pixels(sample); a++)
        array.size[array.axes++] = sample.extent[a];
    if (has_features && !plan->channels_first)
        array.size[array.axes++] = sample.nf;
    return array;
}

static void deflate_piece(hc_array_writer *writer, const char *bytes, size_t size, int flush) {
    unsigned char packed[PIECE];
    z_stream *gzip = writer->gzip;
    gzip->next_in = (unsigned char *)bytes;
    gzip->avail_in = (uInt)size;
    do {
        gzip->next_out = packed;
        gzip->avail_out = sizeof packed;
        deflate(gzip, flush);
        hc_write(&writer->file, packed, sizeof packed - gzip->avail_out);
    } while (gzip->avail_out == 0);
    gzip->next_out = NULL;
}

static bool put(hc_array_writer *writer, const char *bytes, size_t size) {
    if (!writer->gzip)
        hc_write(&writer->file, bytes, size);
    for (size_t at = 0; writer->gzip && at < size; at += PIECE)
        deflate_piece(writer, bytes + at, size - at < PIECE ? size - at : PIECE, Z_NO_FLUSH);
    return !hc_error_pending();
}

static bool start_gzip(hc_array_writer *writer) {
    writer->gzip = hc_pool_alloc(&writer->pool, 1, sizeof(z_stream));
    if (writer->gzip && deflateInit2(writer->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                     DEFAULT_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        writer->gzip = NULL;
    return writer->gzip || hc_fail("out of memory");
}

static bool create_nifti(hc_array_writer *writer, const char *path) {
    hc_array_plan *plan = &writer->plan;
    if (plan->count > 1)
        return hc_fail("%s can hold one volume, but there are %lld", hc_path_name(path),
                       (long long)plan->count);
    bool has_place = plan->like && hc_array_kind_of(plan->like) == HC_NIFTI_ARRAY;
    plan->channels_first = true;
    HC_SCOPED(hc_buffer) header = {0};
    return hc_nifti_header_for(plan->sample, plan->type,
                               has_place ? hc_path_expand(plan->like).text : NULL, &header) &&
           hc_writer_create(&writer->file, path, false) &&
           (!hc_has_extension(path, ".gz") || start_gzip(writer)) &&
           put(writer, header.data, header.size);
}

bool hc_array_writer_create(hc_array_writer *writer, const char *path, hc_array_plan plan) {
    writer->kind = hc_array_kind_of(path);
    if (plan.axes.axes == 0 || writer->kind != HC_NPY_ARRAY)
        plan.axes = default_axes(&plan);
    writer->plan = plan;
    writer->appended = 0;
    if (writer->kind == HC_NO_ARRAY)
        return hc_fail("%s must end in .npy, .h5, .hdf5, .nii or .nii.gz", hc_path_name(path));
    if (writer->kind == HC_NIFTI_ARRAY)
        return create_nifti(writer, path);
    if (writer->kind == HC_HDF5_ARRAY)
        return hc_hdf5_create(&writer->hdf5, path, plan.axes, plan.type);
    char type[8];
    snprintf(type, sizeof type, "<%s", hc_npy_type_code(plan.type));
    hc_npy_header header = hc_npy_header_for(type, plan.axes);
    return hc_writer_create(&writer->file, path, false) &&
           put(writer, (const char *)&header, sizeof header);
}

// A sample in the file's type and order, or NULL.
static const char *as_stored(hc_array_writer *writer, const float *values) {
    const hc_array_plan *plan = &writer->plan;
    int64_t count = hc_element_size(plan->sample), pixels = count / plan->sample.nf;
    int size = hc_data_size(plan->type);
    const char *bytes = (const char *)values;
    if (plan->type != HC_F32) {
        if (!hc_buffer_resize(&writer->converted, count, (size_t)size))
            return NULL;
        for (int64_t i = 0; i < count; i++)
            hc_number_store(plan->type, values[i], writer->converted.data + i * size);
        bytes = writer->converted.data;
    }
    if (!plan->channels_first || plan->sample.nf == 1)
        return bytes;
    if (!hc_buffer_resize(&writer->transposed, count, (size_t)size))
        return NULL;
    hc_transpose(bytes, (hc_npy_shape){2, {pixels, plan->sample.nf}}, size,
                 (const int64_t[]){1, pixels}, writer->transposed.data);
    return writer->transposed.data;
}

bool hc_array_writer_append(hc_array_writer *writer, const float *values, const char *name) {
    const hc_array_plan *plan = &writer->plan;
    const char *bytes = as_stored(writer, values);
    hc_slab slab = {plan->axes, {writer->appended++}};
    if (plan->count > 0)
        slab.shape.size[0] = 1;
    if (bytes && writer->kind == HC_HDF5_ARRAY)
        return hc_hdf5_write(&writer->hdf5, &slab, bytes) &&
               (!name || hc_list_add_text(&writer->pool, &writer->names, name));
    return bytes &&
           put(writer, bytes, (size_t)(hc_element_size(plan->sample) * hc_data_size(plan->type)));
}

bool hc_array_writer_close(hc_array_writer *writer) {
    int64_t planned = hc_max64(1, writer->plan.count);
    if (writer->kind != HC_NO_ARRAY && writer->appended != planned)
        hc_error_set("%lld of %lld samples were written", (long long)writer->appended,
                     (long long)planned);
    if (writer->gzip) {
        deflate_piece(writer, NULL, 0, Z_FINISH);
        deflateEnd(writer->gzip);
    }
    hc_hdf5_close(&writer->hdf5, writer->names);
    bool ok = hc_writer_close(&writer->file);
    hc_buffer_free(&writer->converted);
    hc_buffer_free(&writer->transposed);
    hc_pool_free(&writer->pool);
    memset(writer, 0, sizeof *writer);
    return ok;
}
