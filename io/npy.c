#include "io/npy.h"

#include "base/error.h"

#include <string.h>

enum { PREFIX_SIZE = 10 };

hc_npy_shape_text hc_npy_format_shape(hc_npy_shape shape) {
    hc_npy_shape_text out = {"("};
    size_t used = 1;
    for (int axis = 0; axis < shape.axes; axis++) {
        char size[21] = "N";
        if (shape.size[axis] != HC_NPY_ANY_SIZE)
            snprintf(size, sizeof size, "%lld", (long long)shape.size[axis]);
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%s", axis ? ", " : "",
                                 size);
    }
    snprintf(out.text + used, sizeof out.text - used, "%s)", shape.axes == 1 ? "," : "");
    return out;
}

int64_t hc_npy_count(hc_npy_shape shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape.axes; axis++)
        count = hc_product(count, shape.size[axis]);
    return count;
}

static hc_npy_shape squeeze(hc_npy_shape shape) {
    hc_npy_shape squeezed = {0};
    for (int axis = 0; axis < shape.axes; axis++)
        if (shape.size[axis] != 1)
            squeezed.size[squeezed.axes++] = shape.size[axis];
    return squeezed;
}

hc_shape hc_npy_trailing_shape(hc_npy_shape array, int axes) {
    const int64_t *size = array.size + array.axes - axes;
    hc_shape shape = {
        .nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = axes == 0 || axes == 2 ? 1 : (int)size[axes - 1]};
    if (axes == 4)
        shape.nz = (int)*size++;
    if (axes > 1) {
        shape.ny = (int)size[0];
        shape.nx = (int)size[1];
    }
    return shape;
}

bool hc_npy_has_shape(const hc_npy_reader *reader, hc_npy_shape wanted) {
    hc_npy_shape found = squeeze(reader->shape);
    wanted = squeeze(wanted);
    bool is_open_ended = wanted.axes > 0 && wanted.size[0] == HC_NPY_ANY_SIZE;
    int fixed = wanted.axes - is_open_ended;
    return found.axes >= fixed && found.axes <= wanted.axes &&
           memcmp(found.size + found.axes - fixed, wanted.size + is_open_ended,
                  (size_t)fixed * sizeof *found.size) == 0;
}

// Axes of length 1 change no value's place, in C order or in Fortran's.
bool hc_npy_match_shape(hc_npy_reader *reader, hc_npy_shape wanted) {
    if (!hc_npy_has_shape(reader, wanted))
        return hc_fail("%s has the shape %s, but %s is needed", reader->content.file.path.text,
                       hc_npy_format_shape(reader->shape).text, hc_npy_format_shape(wanted).text);
    if (wanted.size[0] == HC_NPY_ANY_SIZE) {
        wanted.size[0] = 1;
        wanted.size[0] = hc_npy_count(reader->shape) / hc_npy_count(wanted);
    }
    reader->shape = wanted;
    return true;
}

static bool read_numbers(hc_npy_reader *reader, hc_slab slab, hc_buffer *memory,
                         hc_numbers *numbers) {
    int64_t count = hc_npy_count(slab.shape);
    if (!hc_buffer_resize(memory, count, (size_t)hc_data_size(reader->type)))
        return false;
    *numbers = (hc_numbers){reader->type, memory->data, count};
    return hc_npy_read_slab(reader, &slab, memory->data);
}

bool hc_npy_read_sample(hc_npy_reader *reader, int64_t index, hc_buffer *memory,
                        hc_numbers *sample) {
    hc_slab slab = {reader->shape, {index}};
    slab.shape.size[0] = 1;
    return read_numbers(reader, slab, memory, sample);
}

static bool read_floats(const char *path, hc_npy_shape shape, float *values) {
    hc_npy_reader reader;
    HC_SCOPED(hc_buffer) memory = {0};
    hc_numbers array;
    bool ok = hc_npy_open(&reader, path) && hc_npy_match_shape(&reader, shape) &&
              read_numbers(&reader, (hc_slab){shape}, &memory, &array);
    if (ok)
        hc_numbers_to_floats(array, 0, array.count, values);
    hc_npy_close(&reader);
    return ok;
}

bool hc_npy_load(hc_comm comm, const char *path, hc_npy_shape shape, float *values) {
    if (!hc_agree(comm, comm.rank > 0 || read_floats(path, shape, values)))
        return false;
    hc_broadcast(comm, values, (size_t)hc_npy_count(shape) * sizeof *values);
    return true;
}

hc_npy_header hc_npy_header_for(const char *type, hc_npy_shape shape) {
    enum { LENGTH = sizeof(hc_npy_header) - PREFIX_SIZE };
    hc_npy_header header = {{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, LENGTH % 256, LENGTH / 256}};
    char *text = (char *)header.bytes + PREFIX_SIZE;
    int used = snprintf(text, LENGTH, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                        type, hc_npy_format_shape(shape).text);
    memset(text + used, ' ', (size_t)(LENGTH - used));
    text[LENGTH - 1] = '\n';
    return header;
}

void hc_npy_write_header(hc_writer *writer, hc_npy_shape shape) {
    hc_npy_header header = hc_npy_header_for("<f4", shape);
    hc_write(writer, &header, sizeof header);
}

bool hc_npy_save(const char *path, hc_npy_shape shape, const float *values) {
    hc_writer writer;
    bool ok = hc_writer_create_temporary(&writer, path);
    hc_npy_write_header(&writer, shape);
    hc_write(&writer, values, (size_t)hc_npy_count(shape) * sizeof *values);
    return hc_writer_commit(&writer, path, ok);
}
