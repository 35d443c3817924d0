#include "io/npy.h"

#include "base/error.h"

#include <string.h>

// Values further apart than a page are cheaper to fetch one by one than with all between them.
enum { CHUNK_BYTES = 1 << 20, WIDEST_GAP = 4096 };
enum { PREFIX_SIZE = 10 };

typedef struct {
    char text[24 * HC_NPY_MOST_AXES];
} shape_text;

// As Python prints a tuple.
static shape_text format_shape(hc_npy_shape shape) {
    shape_text out = {"("};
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

static int64_t count_values(hc_npy_shape shape) {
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
        return hc_fail("%s has the shape %s, but %s is needed", reader->file.path.text,
                       format_shape(reader->shape).text, format_shape(wanted).text);
    if (wanted.size[0] == HC_NPY_ANY_SIZE) {
        wanted.size[0] = 1;
        wanted.size[0] = count_values(reader->shape) / count_values(wanted);
    }
    reader->shape = wanted;
    return true;
}

// Walks a shape with its first axis fastest, and keeps the place that C order gives the value.
typedef struct {
    hc_npy_shape shape;
    int64_t at[HC_NPY_MOST_AXES], stride[HC_NPY_MOST_AXES], place;
} fortran_walk;

static fortran_walk start_walk(hc_npy_shape shape) {
    fortran_walk walk = {.shape = shape};
    int64_t stride = 1;
    for (int axis = shape.axes - 1; axis >= 0; axis--) {
        walk.stride[axis] = stride;
        stride *= shape.size[axis];
    }
    return walk;
}

static void step_walk(fortran_walk *walk) {
    for (int axis = 0; axis < walk->shape.axes; axis++) {
        walk->place += walk->stride[axis];
        if (++walk->at[axis] < walk->shape.size[axis])
            return;
        walk->place -= walk->at[axis] * walk->stride[axis];
        walk->at[axis] = 0;
    }
}

// In Fortran order the samples are interleaved: each has every `samples`-th value of the file.
static bool read_interleaved(hc_npy_reader *reader, hc_npy_shape shape, int64_t index,
                             int64_t samples, char *bytes) {
    int64_t size = hc_data_size(reader->type), gap = samples * size, count = count_values(shape);
    int64_t at_once = gap > WIDEST_GAP ? 1 : CHUNK_BYTES / gap;
    fortran_walk walk = start_walk(shape);
    for (int64_t first = 0; first < count; first += at_once) {
        int64_t taken = hc_min64(at_once, count - first);
        if (!hc_buffer_resize(&reader->chunk, (taken - 1) * gap + size, 1) ||
            !hc_file_read(&reader->file, reader->data_start + index * size + first * gap,
                          reader->chunk.data, reader->chunk.size))
            return false;
        for (int64_t i = 0; i < taken; i++, step_walk(&walk))
            memcpy(bytes + walk.place * size, reader->chunk.data + i * gap, (size_t)size);
    }
    return true;
}

static void swap_bytes(hc_buffer *memory, int size) {
    for (char *number = memory->data; number < memory->data + memory->size; number += size)
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            char held = number[low];
            number[low] = number[high];
            number[high] = held;
        }
}

// Reads one of the file's `samples` arrays of this shape.
static bool read_array(hc_npy_reader *reader, hc_npy_shape shape, int64_t index, int64_t samples,
                       hc_buffer *memory, hc_numbers *array) {
    int size = hc_data_size(reader->type);
    if (!hc_buffer_resize(memory, count_values(shape), (size_t)size))
        return false;
    *array = (hc_numbers){reader->type, memory->data, count_values(shape)};
    bool ok = reader->fortran_order
                  ? read_interleaved(reader, shape, index, samples, memory->data)
                  : hc_file_read(&reader->file, reader->data_start + index * (int64_t)memory->size,
                                 memory->data, memory->size);
    if (ok && reader->big_endian)
        swap_bytes(memory, size);
    return ok;
}

bool hc_npy_read_sample(hc_npy_reader *reader, int64_t index, hc_buffer *memory,
                        hc_numbers *sample) {
    hc_npy_shape shape = {.axes = reader->shape.axes - 1};
    for (int axis = 0; axis < shape.axes; axis++)
        shape.size[axis] = reader->shape.size[axis + 1];
    return read_array(reader, shape, index, reader->shape.size[0], memory, sample);
}

static bool read_floats(const char *path, hc_npy_shape shape, float *values) {
    hc_npy_reader reader;
    HC_SCOPED(hc_buffer) memory = {0};
    hc_numbers array;
    bool ok = hc_npy_open(&reader, path) && hc_npy_match_shape(&reader, shape) &&
              read_array(&reader, shape, 0, 1, &memory, &array);
    if (ok)
        hc_numbers_to_floats(array, 0, array.count, values);
    hc_npy_close(&reader);
    return ok;
}

bool hc_npy_load(hc_comm comm, const char *path, hc_npy_shape shape, float *values) {
    if (!hc_agree(comm, comm.rank > 0 || read_floats(path, shape, values)))
        return false;
    hc_broadcast(comm, values, (size_t)count_values(shape) * sizeof *values);
    return true;
}

hc_npy_header hc_npy_header_for(const char *type, hc_npy_shape shape) {
    enum { LENGTH = sizeof(hc_npy_header) - PREFIX_SIZE };
    hc_npy_header header = {{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, LENGTH % 256, LENGTH / 256}};
    char *text = (char *)header.bytes + PREFIX_SIZE;
    int used = snprintf(text, LENGTH, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                        type, format_shape(shape).text);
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
    hc_write(&writer, values, (size_t)count_values(shape) * sizeof *values);
    return hc_writer_commit(&writer, path, ok);
}
